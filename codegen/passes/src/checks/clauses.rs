//! Verifies `PRIVATE` and `INDEPENDENT`. Each loop with such a clause loses its directive and reports
//! what it touches, so the verdict is that of the serial loop, on any grid.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Root;
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::{arg_exprs, guarded_loads, intent};
use oxyc_analysis::plan::claims::{Claim, claims};
use oxyc_ir::build::{self, Code};
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, Block, Callee, Expr, Intent, Place, Program, Stmt, StmtId, StmtKind, Storage, Text, Type, UnitId,
    VarId, library,
};

use crate::normalise;
use crate::spmd::code;
use crate::spmd::words::{self, address, number};

/// Whether any loop has a clause that is taken on trust.
pub fn has_clauses(program: &Program) -> bool {
    let mut found = false;
    for unit in program.units.values().filter(|unit| unit.flags.check) {
        visit::stmts(&unit.body, &mut |stmt| found |= is_trusted(stmt));
    }
    found
}

fn is_trusted(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Do(counted) if counted.directive.as_ref().is_some_and(|directive| directive.independent || !directive.private.is_empty()))
}

struct Watcher<'a, 'p> {
    effects: &'a Effects<'p>,
    aliases: &'a Aliases,
    sources: &'a Sources,
    loops: HashMap<StmtId, Vec<(VarId, Claim)>>,
    /// The storage that clauses make claims of, and that of it which is watched after its loops too.
    watched: BTreeSet<Root>,
    private: BTreeSet<Root>,
    /// The units that the loops call themselves.
    called: BTreeSet<UnitId>,
}

pub fn clauses(program: &mut Program, sources: &Sources, analyses: &Analyses) {
    normalise::run(program, analyses, true);
    let (effects, context) = (analyses.effects(program), CallingContext::default());
    let aliases = Aliases::new(&effects);
    let mut watcher = Watcher {
        effects: &effects,
        aliases: &aliases,
        sources,
        loops: HashMap::new(),
        watched: BTreeSet::new(),
        private: BTreeSet::new(),
        called: BTreeSet::new(),
    };
    for (id, unit) in program.units.iter().filter(|(_, unit)| unit.flags.check) {
        visit::stmts(&unit.body, &mut |stmt| {
            if is_trusted(stmt) {
                let claims = claims(&Instance::new(&effects, id, &context), stmt);
                for &(var, claim) in claims.iter().filter(|each| each.1 != Claim::Nothing) {
                    let roots = watcher.roots(id, var);
                    watcher.private.extend(roots.iter().filter(|_| claim == Claim::Private));
                    watcher.watched.extend(roots);
                }
                visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
                    if let StmtKind::Call(call) = &inner.kind {
                        watcher.called.extend(effects.calls.targets(id, &call.callee).units);
                    }
                });
                watcher.loops.insert(stmt.id, claims);
            }
        });
    }
    let is_reached = |id: UnitId| watcher.called.iter().any(|&callee| effects.calls.reaches(callee, id));
    let bodies: Vec<Block> =
        program.units.iter().map(|(id, unit)| watcher.block(id, &unit.body, is_reached(id), false)).collect();
    let watched = watcher.watched;
    program.units.values_mut().zip(bodies).for_each(|(unit, body)| unit.body = body);
    // Elements are known by their addresses, which must stay their own.
    for root in watched {
        if let Root::Local(unit, var) = root
            && !program.units[unit].recursive
            && program.units[unit].vars[var].storage == Storage::Local
            && program.units[unit].result != Some(var)
        {
            program.units[unit].vars[var].storage = Storage::Static(Vec::new());
        }
    }
}

fn text(text: &str) -> Arg {
    Arg::Text(Text::Literal(text.as_bytes().to_vec()))
}

impl Watcher<'_, '_> {
    fn at(&self, span: Span) -> Arg {
        text(&format!("{}:{}", self.sources.origin(span), self.sources.line_column(span).0))
    }

    fn roots(&self, unit: UnitId, var: VarId) -> BTreeSet<Root> {
        self.aliases.roots(self.effects, unit, self.effects.classes.loc(unit, var))
    }

    /// The most bytes that a variable may have.
    fn bytes(&self, id: UnitId, var: VarId) -> Expr {
        let (program, unit) = (self.effects.program, &self.effects.program.units[id]);
        if unit.vars[var].dims.iter().all(|dim| dim.upper.is_some()) {
            return (0..unit.vars[var].dims.len())
                .map(|dim| words::extent(unit, var, dim))
                .fold(unit.descriptor(var).element_bytes(), build::mul);
        }
        let members = |root| match root {
            Root::Local(unit, var) => vec![(unit, var)],
            Root::Class(class) => self.effects.classes.all[class].members.clone(),
        };
        let sizes = self
            .roots(id, var)
            .into_iter()
            .flat_map(members)
            .map(|(unit, var)| program.units[unit].vars[var].bytes().unwrap_or(1 << 30));
        Expr::long(sizes.max().unwrap_or(0) as i64)
    }

    /// `is_reached` says whether a watched loop may be running, and `is_inside` whether one is round the block.
    fn block(&self, id: UnitId, block: &[Stmt], is_reached: bool, is_inside: bool) -> Block {
        let (unit, mut all) = (&self.effects.program.units[id], Block::new());
        for stmt in block {
            let (mut before, mut after) = (Code::new(stmt.span), Code::new(stmt.span));
            self.touches(id, stmt, if is_reached { &self.watched } else { &self.private }, &mut before);
            let claims =
                self.loops.get(&stmt.id).filter(|_| stmt.blocks().all(|body| cfg::escape(body).is_none()));
            let mut copy = stmt.clone();
            for (new, old) in copy.blocks_mut().zip(stmt.blocks()) {
                *new = self.block(id, old, is_reached || claims.is_some(), is_inside || claims.is_some());
                new.extend(before.block.iter().filter(|_| matches!(stmt.kind, StmtKind::While(..))).cloned());
            }
            if let (StmtKind::Do(counted), Some(claims)) = (&mut copy.kind, claims) {
                let directive = counted.directive.take().map_or(stmt.span, |directive| directive.span);
                before.call(&library::WATCH_LOOP, [self.at(directive), text(&unit.vars[counted.var].name)]);
                for &(var, claim) in claims {
                    let (bytes, shape) =
                        (Arg::Value(self.bytes(id, var)), Arg::Words(words::shape(unit, var)));
                    before.call(
                        &library::WATCH_VARIABLE,
                        [address(var), bytes, number(claim as i64), text(&unit.vars[var].name), shape],
                    );
                }
                let mut body = Code::new(stmt.span);
                body.call(&library::WATCH_ITERATION, [Arg::Value(unit.load(counted.var).to(Type::LONG))]);
                counted.body.splice(..0, body.block);
                after.call(&library::WATCH_END, []);
            }
            let own = if is_inside { code::serial(&[copy]) } else { vec![copy] };
            all.extend([before.block, own, after.block].concat());
        }
        all
    }

    /// Reports what a statement itself reads, and then what it writes.
    fn touches(&self, id: UnitId, stmt: &Stmt, watched: &BTreeSet<Root>, code: &mut Code) {
        let (mut read, mut used): (Vec<&Expr>, Vec<(Place, bool)>) = (Vec::new(), Vec::new());
        let mut stretch = None;
        match &stmt.kind {
            StmtKind::Call(call) => {
                read.extend(call.args.iter().flat_map(arg_exprs));
                if let Callee::Runtime(function) = call.callee {
                    let places = call.args.iter().zip(function.params).filter_map(|(arg, &param)| {
                        Some((arg.place()?.clone(), intent(param, arg) != Intent::In))
                    });
                    used.extend(places);
                    stretch = library::stretch(function, &call.args);
                } else if self.effects.calls.targets(id, &call.callee).foreign {
                    // What foreign code does is not seen, but it may be what fills a private array.
                    let is_private =
                        |var: VarId| self.loops.values().flatten().any(|each| *each == (var, Claim::Private));
                    used.extend(
                        call.args
                            .iter()
                            .filter_map(Arg::place)
                            .filter(|place| is_private(place.var))
                            .map(|place| (Place::of(place.var), true)),
                    );
                }
                used.extend(call.result.map(|result| (Place::of(result), true)));
            }
            StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {}
            kind => {
                for part in visit::parts(stmt) {
                    match part {
                        Part::Expr(expr) => read.push(expr),
                        Part::Place(place) => {
                            read.extend(place.indices());
                            used.push((place.clone(), true));
                        }
                    }
                }
                used.extend(if let StmtKind::Do(counted) = kind {
                    Some((Place::of(counted.var), true))
                } else {
                    None
                });
            }
        }
        used.sort_by_key(|each| each.1);
        let loads =
            read.into_iter().flat_map(guarded_loads).map(|(guard, place)| (guard, place.clone(), false));
        for (guard, place, writes) in
            loads.chain(used.into_iter().map(|(place, writes)| (None, place, writes)))
        {
            if self.roots(id, place.var).is_disjoint(watched) {
                continue;
            }
            let unit = &self.effects.program.units[id];
            let size = unit.descriptor(place.var).element_bytes();
            let [skip, count] = match stretch {
                _ if place.subscripts().len() == unit.vars[place.var].dims.len() => {
                    [Expr::long(0), Expr::long(1)]
                }
                Some(stretch) => stretch.map(Expr::clone),
                None => [
                    Expr::long(0),
                    build::div(self.bytes(id, place.var), build::max(size.clone(), Expr::long(1))),
                ],
            };
            let values = [size, skip, count, Expr::bool(writes)].map(Arg::Value);
            code.when(guard, |code| {
                code.call(
                    &library::WATCH_TOUCH,
                    [&[Arg::Ref(place.without_components())][..], &values, &[self.at(stmt.span)]].concat(),
                )
            });
        }
    }
}
