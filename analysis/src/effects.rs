//! Side effects: what calling each unit reads, writes and does to the world.

use std::collections::BTreeSet;
use std::ops::{Index, Range};

use oxyc_ir::source::Span;
use oxyc_ir::visit;
use oxyc_ir::{Arg, Callee, Effect, PrimaryMap, Program, Stmt, StmtKind, Storage, UnitId, VarId};

use crate::call_graph::{CallGraph, Surroundings};
use crate::cells::{Cells, Loc};
use crate::cfg;
use crate::liveness::Liveness;
use crate::reach::Reaches;
use crate::touches::{Touches, is_text_buffer, loads, shape_exprs};

/// What code does besides computing. Each field gives one place where it happens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conduct {
    /// Output that is no part of an error exit.
    pub output: Option<Span>,
    /// Input, or any other dealing with the outside.
    pub outside: Option<Span>,
    /// A call of code that we did not compile.
    pub foreign: Option<Span>,
    /// Such a call that may do more than compute on its arguments.
    pub impure: Option<Span>,
    pub error_exit: Option<Span>,
    /// A directive that shares work or moves data.
    pub directive: Option<Span>,
}

impl Conduct {
    fn join(&mut self, other: Conduct) {
        self.output = self.output.or(other.output);
        self.outside = self.outside.or(other.outside);
        self.foreign = self.foreign.or(other.foreign);
        self.impure = self.impure.or(other.impure);
        self.error_exit = self.error_exit.or(other.error_exit);
        self.directive = self.directive.or(other.directive);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// Of its dummies and of cells.
    pub touches: Touches,
    pub conduct: Conduct,
    pub never_returns: bool,
    /// Its local scalars that may be read before they are written.
    pub unset: Vec<VarId>,
}

pub struct Effects<'p> {
    pub program: &'p Program,
    pub cells: Cells,
    pub calls: CallGraph,
    pub reaches: Reaches,
    summaries: PrimaryMap<UnitId, Summary>,
}

impl Index<UnitId> for Effects<'_> {
    type Output = Summary;
    fn index(&self, unit: UnitId) -> &Summary {
        &self.summaries[unit]
    }
}

impl<'p> Effects<'p> {
    pub fn new(program: &'p Program, surroundings: &Surroundings) -> Self {
        let cells = Cells::new(program);
        let calls = CallGraph::new(program, surroundings);
        let summaries = program.units.values().map(|_| Summary::default()).collect();
        let mut this = Effects { program, cells, calls, reaches: Reaches::default(), summaries };
        // What foreign code reaches by calling back depends on the summaries, and they on it.
        loop {
            let reaches = Reaches::new(&this, surroundings);
            if reaches == this.reaches {
                break;
            }
            this.reaches = reaches;
            this.summarise_all();
        }
        this
    }

    fn summarise_all(&mut self) {
        for group in self.calls.groups.clone() {
            let recursive = self.calls.is_recursive(group[0]);
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &unit in &group {
                    let mut summary = self.summarise(unit);
                    if recursive {
                        // Keep to facts that only grow, so that the iteration ends.
                        summary.touches.exposed = summary.touches.reads.clone();
                        summary.touches.overwritten.clear();
                        summary.never_returns = false;
                        let mut conduct = self[unit].conduct;
                        conduct.join(summary.conduct);
                        summary.conduct = conduct;
                        changed |= summary != self[unit];
                    }
                    self.summaries[unit] = summary;
                }
            }
        }
    }

    fn summarise(&self, id: UnitId) -> Summary {
        let unit = &self.program.units[id];
        let mut touches = self.of_block(id, &unit.body);
        let liveness = Liveness::new(self, id, &unit.body, &BTreeSet::new());
        touches.exposed = liveness.at_entry();
        touches.overwritten = liveness.overwritten();
        for place in unit.params.iter().flat_map(|&param| shape_exprs(&unit.vars[param])).flat_map(loads) {
            touches.reads.insert(self.cells.loc(id, place.var));
            touches.exposed.insert(self.cells.loc(id, place.var));
        }
        let unset_result = unit.result.map(Loc::Var).filter(|result| !touches.overwritten.contains(result));
        let local_scalar = |loc: Loc| match loc {
            Loc::Var(var) if is_text_buffer(&unit.vars[var]) => None,
            Loc::Var(var) if unit.vars[var].storage == Storage::Local && !unit.vars[var].is_array() => {
                Some(var)
            }
            _ => None,
        };
        let unset: BTreeSet<VarId> =
            touches.exposed.iter().copied().chain(unset_result).filter_map(local_scalar).collect();
        for set in [&mut touches.reads, &mut touches.writes, &mut touches.exposed, &mut touches.overwritten] {
            set.retain(|loc| match *loc {
                Loc::Var(var) => unit.vars[var].storage == Storage::Dummy,
                Loc::Cell(_) => true,
            });
        }
        let mut conduct = self.conduct(id, &unit.body);
        let own = unit.vars.iter().filter(|&(var, _)| self.cells.loc(id, var) == Loc::Var(var));
        let stated = own.filter_map(|(_, var)| Some(var.distribution.as_ref()?.span)).next();
        conduct.directive = conduct.directive.or(stated);
        Summary {
            touches,
            conduct,
            never_returns: self.always_stops(id, &unit.body),
            unset: unset.into_iter().collect(),
        }
    }

    /// Whether the statement is a call that ends the program.
    pub fn never_returns(&self, unit: UnitId, stmt: &Stmt) -> bool {
        let StmtKind::Call(call) = &stmt.kind else { return false };
        let targets = self.calls.targets(unit, &call.callee);
        match call.callee {
            Callee::Runtime(function) => function.effect == Effect::Stop,
            _ => {
                !targets.foreign
                    && !targets.units.is_empty()
                    && targets.units.iter().all(|&to| self[to].never_returns)
            }
        }
    }

    fn stops(&self, unit: UnitId, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::If(_, then, otherwise) => {
                self.always_stops(unit, then) && self.always_stops(unit, otherwise)
            }
            _ => self.never_returns(unit, stmt),
        }
    }

    fn always_stops(&self, unit: UnitId, block: &[Stmt]) -> bool {
        block
            .iter()
            .position(|stmt| self.stops(unit, stmt))
            .is_some_and(|at| cfg::escape(&block[..=at]).is_none())
    }

    /// The block's own error exits: runs of statements that may print and then always stop.
    /// Each starts at its first output, and nothing jumps into or out of it.
    pub fn error_exits(&self, unit: UnitId, block: &[Stmt]) -> Vec<Range<usize>> {
        let mut exits = Vec::new();
        for last in (0..block.len()).filter(|&at| self.stops(unit, &block[at])) {
            let mut first = None;
            for at in (exits.last().map_or(0, |exit: &Range<usize>| exit.end)..=last).rev() {
                let conduct = self.conduct_of(unit, &block[at]);
                let leaves =
                    cfg::escape(&block[at..=at]).is_some() || matches!(block[at].kind, StmtKind::Label(_));
                if leaves || conduct.outside.or(conduct.foreign).is_some() {
                    break;
                }
                if at == last || conduct.output.is_some() {
                    first = Some(at);
                }
            }
            exits.extend(first.map(|first| first..last + 1));
        }
        exits
    }

    pub fn conduct(&self, unit: UnitId, block: &[Stmt]) -> Conduct {
        let exits = self.error_exits(unit, block);
        let mut all = Conduct::default();
        for (at, stmt) in block.iter().enumerate() {
            let conduct = self.conduct_of(unit, stmt);
            match exits.iter().any(|exit| exit.contains(&at)) {
                true => all.join(Conduct { output: None, error_exit: Some(stmt.span), ..conduct }),
                false => all.join(conduct),
            }
        }
        all
    }

    pub fn conduct_of(&self, unit: UnitId, stmt: &Stmt) -> Conduct {
        let mut conduct = Conduct::default();
        let here = Some(stmt.span);
        match &stmt.kind {
            StmtKind::Call(call) => {
                match &call.callee {
                    Callee::Runtime(function) if function.effect == Effect::Output => conduct.output = here,
                    Callee::Runtime(function)
                        if matches!(function.effect, Effect::Outside | Effect::Watch) =>
                    {
                        conduct.outside = here
                    }
                    _ => {}
                }
                let targets = self.calls.targets(unit, &call.callee);
                let foreign = &self.program.foreign;
                if targets.externals.iter().any(|name| foreign.host.contains(name)) {
                    conduct.outside = here;
                }
                conduct.foreign = here.filter(|_| targets.foreign);
                conduct.impure = conduct.foreign.filter(|_| {
                    !targets.externals.iter().all(|name| foreign.is_pure(name))
                        || call.args.iter().any(|arg| matches!(arg, Arg::Procedure(..)))
                });
                targets.units.iter().for_each(|&callee| conduct.join(self[callee].conduct));
            }
            StmtKind::Do(counted) => {
                conduct.directive = counted.directive.as_ref().map(|directive| directive.span)
            }
            StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_) => conduct.directive = here,
            _ => {}
        }
        stmt.blocks().for_each(|block| conduct.join(self.conduct(unit, block)));
        conduct
    }

    /// The first statement in the block that itself, or by a call, does what `test` looks for.
    pub fn find<'b>(
        &self,
        unit: UnitId,
        block: &'b [Stmt],
        test: impl Fn(&Touches) -> bool,
    ) -> Option<&'b Stmt> {
        let mut found = None;
        visit::stmts(block, &mut |stmt| {
            found = found.or_else(|| test(&self.of_stmt(unit, stmt)).then_some(stmt))
        });
        found
    }
}
