//! Hosted statements, which PE 0 runs alone before it sends the others what has changed:
//!
//! ```text
//! here = true
//! apart = host_begin()          false on one PE, in a shared loop, and within a hosted statement
//! if apart: host_watch(x, ...) for all that the statement touches; here = host_here()
//! if here:  the statement
//! if apart: host_end()
//! ```
//!
//! The statement is a foreign call, or a loop of calls that would each have to look through a large array.

use std::collections::BTreeSet;

use oxyc_analysis::alias_classes::{AliasClassId, Loc};
use oxyc_analysis::cfg;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::exposure::Marks;
use oxyc_ir::build;
use oxyc_ir::library::{self, codes::HostUse};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Dim, Effect, Expr, LabelId, Place, PrimaryMap, Stmt, StmtKind,
    Storage, Type, Unit, UnitId, Var, VarId, visit,
};

use super::lending::{is_borrowed, is_on_stack};
use crate::spmd::runtime as rt;

/// Looking through this much static storage costs more than a call's message.
const LARGE: u64 = 64 << 10;
/// A loop with fewer iterations does not repay sending all that it writes.
const FEWEST_TRIPS: i64 = 16;

/// What a statement does, by itself or through the units that it calls.
#[derive(Clone, Copy, Default, PartialEq)]
struct Nature {
    /// It holds a call that runs once.
    calls_host: bool,
    /// Such a call looks through far more than it is likely to change.
    is_costly: bool,
    /// It needs all PEs.
    is_collective: bool,
}

struct Hosting<'a, 'p> {
    effects: &'a Effects<'p>,
    natures: &'a PrimaryMap<UnitId, Nature>,
    id: UnitId,
    /// The unit that is being made.
    unit: Unit,
    /// The variables of the loops around the statement in hand.
    indices: Vec<VarId>,
    watched: &'a mut Marks<()>,
}

/// The units that have hosted statements, as they become. The dummies that those watch are marked.
pub fn units(effects: &Effects, watched: &mut Marks<()>) -> Vec<(UnitId, Unit)> {
    let program = effects.program;
    let mut natures: PrimaryMap<UnitId, Nature> = program.units.values().map(|_| Nature::default()).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in effects.calls.groups.iter().flatten() {
            let found = nature(effects, &natures, id, &program.units[id].body);
            changed |= std::mem::replace(&mut natures[id], found) != found;
        }
    }
    let make = |(id, unit): (UnitId, &Unit)| {
        let mut hosting =
            Hosting { effects, natures: &natures, id, unit: unit.clone(), indices: Vec::new(), watched };
        let body = hosting.block(&unit.body);
        (id, Unit { body, ..hosting.unit })
    };
    program.units.iter().filter(|&(id, _)| natures[id].calls_host).map(make).collect()
}

fn nature(effects: &Effects, natures: &PrimaryMap<UnitId, Nature>, id: UnitId, block: &[Stmt]) -> Nature {
    let mut all = Nature::default();
    visit::stmts(block, &mut |stmt| {
        let StmtKind::Call(call) = &stmt.kind else { return };
        if let Callee::Runtime(function) = call.callee {
            // What these two ask for is there already.
            let only_fetches = [&rt::NEED_ELEMENT, &rt::NEED_SECTION].contains(&function);
            all.is_collective |= function.effect == Effect::Communicate && !only_fetches;
            return;
        }
        let targets = effects.calls.targets(id, &call.callee);
        let mut calls_host = effects.calls.runs_once(effects.program, id, call);
        for callee in targets.units {
            calls_host |= natures[callee].calls_host;
            all.is_costly |= natures[callee].is_costly;
            all.is_collective |= natures[callee].is_collective;
        }
        let reached = targets.externals.iter().flat_map(|routine| effects.reach_of(routine).1);
        let reached: u64 = reached
            .filter_map(|class| effects.classes.all[class].extent.as_ref())
            .map(|(_, at)| at.end - at.start)
            .sum();
        let is_element_of_large = |place: &Place| {
            let array = &effects.program.units[id].vars[place.var];
            !place.is_whole()
                && (array.storage == Storage::Dummy || array.bytes().is_none_or(|bytes| bytes > LARGE / 16))
        };
        all.calls_host |= calls_host;
        all.is_costly |= calls_host
            && (reached > LARGE || call.args.iter().filter_map(Arg::place).any(is_element_of_large));
    });
    all
}

/// Whether it transfers items for a statement that goes on outside it.
fn is_implied_do(block: &[Stmt]) -> bool {
    let (mut has_items, mut has_end) = (false, false);
    visit::stmts(block, &mut |stmt| {
        if let StmtKind::Call(Call { callee: Callee::Runtime(function), .. }) = &stmt.kind {
            has_items |= ["read_", "write_"].iter().any(|verb| function.name.starts_with(verb));
            has_end |= [&library::IO_END, &library::IO_END_INTERNAL].contains(function);
        }
    });
    has_items && !has_end
}

impl<'p> Hosting<'_, 'p> {
    fn block(&mut self, block: &'p [Stmt]) -> Block {
        let mut out = Block::new();
        for stmt in block {
            match &stmt.kind {
                StmtKind::Call(call) if self.effects.calls.runs_once(self.effects.program, self.id, call) => {
                    // Our own code may replace what is dead, and so differs between the PEs.
                    let may_be_ours = !self.effects.calls.targets(self.id, &call.callee).units.is_empty();
                    self.host(stmt, stmt.clone(), may_be_ours, &mut out);
                }
                StmtKind::Do(_) | StmtKind::While(..) if self.is_worth_hosting(stmt) => {
                    let inner = self.rebuilt(stmt);
                    self.host(stmt, inner, true, &mut out);
                }
                _ => out.push(self.rebuilt(stmt)),
            }
        }
        out
    }

    fn rebuilt(&mut self, stmt: &'p Stmt) -> Stmt {
        let (mut copy, depth) = (stmt.clone(), self.indices.len());
        if let StmtKind::Do(counted) = &stmt.kind {
            self.indices.push(counted.var);
        }
        copy.blocks_mut().zip(stmt.blocks()).for_each(|(new, old)| *new = self.block(old));
        self.indices.truncate(depth);
        copy
    }

    fn is_worth_hosting(&self, stmt: &Stmt) -> bool {
        let alone = std::slice::from_ref(stmt);
        let Nature { is_costly, is_collective, .. } = nature(self.effects, self.natures, self.id, alone);
        let is_short = matches!(&stmt.kind, StmtKind::Do(counted) if cfg::constant_trips(counted).is_some_and(|trips| trips < FEWEST_TRIPS));
        let mut moves_storage = false;
        visit::stmts(alone, &mut |inner| {
            moves_storage |= matches!(inner.kind, StmtKind::Allocate(var) if !self.unit.vars[var].temporary)
        });
        // What PE 0 alone allocates or points at has no address on the others.
        let has_addresses = self.effects.classes.addressed.is_some();
        is_costly && !has_addresses && !is_collective && !is_short && !moves_storage && !is_implied_do(alone)
    }

    /// `inner` is what becomes of `stmt`. With `entire`, what it writes is sent though PE 0 sees no change.
    fn host(&mut self, stmt: &Stmt, inner: Stmt, entire: bool, out: &mut Block) {
        let span = stmt.span;
        let new = |kind| Stmt::new(span, kind);
        let (mut before, mut body, mut after) = (Block::new(), Block::new(), Block::new());
        let exits = self.without_exits(inner, &mut body);
        let mut touched = self.touched(stmt);
        touched.extend(exits.as_ref().map(|(chosen, _)| (*chosen, true)));
        after.push(build::call(span, &library::HOST_END, [], None));
        for (mut var, is_written) in touched {
            let declared = &self.unit.vars[var];
            let is_plain = is_on_stack(&self.unit, var) && !declared.is_array() && declared.ty.is_value();
            if is_plain && (!is_written || self.indices.contains(&var)) {
                continue;
            }
            // A copy is watched, so that the variable can stay in a register.
            if is_plain {
                let copy = self.unit.new_temporary("sent", self.unit.vars[var].ty);
                body.push(new(StmtKind::Assign(Place::of(copy), self.unit.load(var))));
                after.push(new(StmtKind::Assign(Place::of(var), self.unit.load(copy))));
                var = copy;
            }
            let mut how = HostUse::WRITTEN.when(is_written);
            if entire || self.effects.program.foreign.gets_scratch || is_on_stack(&self.unit, var) {
                how |= HostUse::ENTIRE;
            }
            let size = if is_borrowed(&self.unit, var) {
                how |= HostUse::BORROWED;
                self.watched.entry((self.id, var)).or_default().insert(());
                self.unit.descriptor(var).element_bytes()
            } else {
                self.unit.descriptor(var).bytes().expect("storage of its own has a size")
            };
            let args = vec![Arg::Ref(Place::of(var)), Arg::Value(size), Arg::Value(Expr::long(how.bits()))];
            before.push(build::call(span, &library::HOST_WATCH, args, None));
        }
        let [here, apart] = ["here", "apart"].map(|name| self.unit.new_temporary(name, Type::BOOL));
        before.push(build::call(span, &library::HOST_HERE, [], Some(here)));
        out.push(new(StmtKind::Assign(Place::of(here), Expr::bool(true))));
        out.push(build::call(span, &library::HOST_BEGIN, [], Some(apart)));
        let parts = [(apart, before), (here, body), (apart, after)];
        out.extend(parts.map(|(test, block)| new(StmtKind::If(self.unit.load(test), block, Block::new()))));
        out.extend(exits.into_iter().flat_map(|(_, taken)| taken));
    }

    /// Puts a statement into `body` so that it always comes to its end. If it had other ways out, this gives the
    /// variable that tells which one it chose, and the code that takes it.
    fn without_exits(&mut self, stmt: Stmt, body: &mut Block) -> Option<(VarId, Block)> {
        let span = stmt.span;
        let new = |kind| Stmt::new(span, kind);
        body.push(stmt);
        cfg::escape(body)?;
        let mut own = BTreeSet::new();
        visit::stmts(body, &mut |inner| {
            if let StmtKind::Label(label) = inner.kind {
                own.insert(label);
            }
        });
        // Each exit leads to a new label behind the statement. `None` stands for `RETURN`.
        let mut exits: Vec<(Option<LabelId>, LabelId)> = Vec::new();
        let mut detour = |to: Option<LabelId>| match exits.iter().find(|exit| exit.0 == to) {
            _ if to.is_some_and(|label| own.contains(&label)) => to.expect("it is a label"),
            Some(exit) => exit.1,
            None => {
                exits.push((to, self.unit.new_label()));
                exits[exits.len() - 1].1
            }
        };
        visit::stmts_mut(body, &mut |inner| match &mut inner.kind {
            StmtKind::Return => inner.kind = StmtKind::Goto(detour(None)),
            StmtKind::Goto(label) => *label = detour(Some(*label)),
            StmtKind::Switch(_, cases) => cases.iter_mut().for_each(|case| case.1 = detour(Some(case.1))),
            _ => {}
        });
        let (chosen, end) = (self.unit.new_temporary("exit", Type::LONG), self.unit.new_label());
        let choose =
            |number| [StmtKind::Assign(Place::of(chosen), Expr::long(number)), StmtKind::Goto(end)].map(new);
        body.extend(choose(0));
        let mut taken = Block::new();
        for ((to, label), number) in exits.into_iter().zip(1..) {
            body.push(new(StmtKind::Label(label)));
            body.extend(choose(number));
            let test = Expr::binary(BinaryOp::Eq, self.unit.load(chosen), Expr::long(number));
            taken.push(new(StmtKind::If(
                test,
                vec![new(to.map_or(StmtKind::Return, StmtKind::Goto))],
                Block::new(),
            )));
        }
        body.push(new(StmtKind::Label(end)));
        Some((chosen, taken))
    }

    /// A variable for each piece of storage that the statement touches, and whether it may be written.
    fn touched(&mut self, stmt: &Stmt) -> Vec<(VarId, bool)> {
        let (effects, alone) = (self.effects, std::slice::from_ref(stmt));
        let mod_ref = effects.of_block(self.id, alone);
        let mut made_within = BTreeSet::new();
        visit::stmts(alone, &mut |inner| {
            if let StmtKind::Allocate(var) = inner.kind {
                made_within.insert(var);
            }
        });
        let var_of = |(loc, is_written)| match loc {
            Loc::Var(var) => (!made_within.contains(&var)).then_some((var, is_written)),
            Loc::Class(class) => Some((self.var_over(class)?, is_written)),
        };
        mod_ref.all().map(|loc| (loc, mod_ref.writes.contains(&loc))).filter_map(var_of).collect()
    }

    /// `None` for another unit's local array, which holds nothing between its calls.
    fn var_over(&mut self, class: AliasClassId) -> Option<VarId> {
        let class = &self.effects.classes.all[class];
        let own = class.members.iter().find(|member| member.0 == self.id).map(|member| member.1);
        let Some((area, at)) = class.extent.as_ref().filter(|_| own.is_none() || !class.uniform) else {
            return own;
        };
        let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long((at.end - at.start) as i64)) }];
        let var =
            Var { dims, storage: Storage::Area(*area, at.start), ..Var::temporary("reached", Type::Int(1)) };
        let known = self.unit.vars.keys().find(|&known| self.unit.vars[known] == var);
        Some(known.unwrap_or_else(|| self.unit.vars.push(var)))
    }
}
