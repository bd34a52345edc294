//! Gives a `LOOP` with [switches](oxyc_analysis::switches) a version without what they guard, for while they are off.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::footprint::Purpose;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::neighbours::Overruns;
use oxyc_analysis::operands::loads;
use oxyc_analysis::switches::{Cuts, Reach, Switched, Switches};
use oxyc_ir::build::{self, Code};
use oxyc_ir::{Block, Call, Callee, Do, Expr, Program, Stmt, StmtId, StmtKind, Unit, UnitId, VarId, visit};

use crate::apart::{self, ApartTest};
use crate::copies::Copies;

/// A loop that gets a second version.
struct Versioned {
    unit: UnitId,
    switched: Switched,
    /// That no array which the loop writes runs on into a switch.
    apart: ApartTest,
    /// Those of its `REDUCE` variables that only the switched code updates.
    idle: Vec<VarId>,
    /// Whether the loop may change what its end and its step were worked out from.
    moves_range: bool,
}

pub fn version(program: &mut Program, analyses: &Analyses) {
    let found = find(program, analyses);
    if found.is_empty() {
        return;
    }
    // Cuts name statements as they are now, so every copy is made before any loop changes.
    let (mut cutter, mut bodies) = (Cutter::default(), HashMap::new());
    for (id, each) in &found {
        cutter.copy_callees(program, &each.switched.cuts);
        visit::stmts(&program.units[each.unit].body, &mut |stmt| {
            let body = stmt.blocks().next().filter(|_| stmt.id == *id);
            bodies.extend(body.map(|body| (*id, cutter.cut(body, &each.switched.cuts))));
        });
    }
    let mut found: HashMap<StmtId, Versioned> = found.into_iter().collect();
    for unit in program.units.values_mut() {
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |stmt, block| match (found.remove(&stmt.id), stmt.kind) {
            (Some(each), StmtKind::Do(counted)) => {
                let mut code = Code::new(stmt.span);
                each.choose(unit, *counted, bodies.remove(&stmt.id).unwrap_or_default(), &mut code);
                block.extend(code.block);
            }
            (_, kind) => block.push(Stmt { kind, ..stmt }),
        });
        unit.body = body;
    }
}

/// For the advisor: takes out of the program the brief branches that some loop has switches for. That leaves each loop as it
/// would run with a `LOOP`, and in the unit where it is written.
pub fn turn_off(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let aliases = Aliases::new(&effects);
    let (switches, mut pending) = (Switches::new(&effects, &aliases, Reach::Brief), Vec::new());
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::Do(counted) = &stmt.kind {
                pending.extend(switches.of(id, counted).map(|switched| Rc::new(switched.cuts)));
            }
        });
    }
    let (mut all, mut seen, mut next) = (Cuts::default(), HashSet::new(), 0);
    while let Some(cuts) = pending.get(next).cloned() {
        all.taken.extend(cuts.taken.clone());
        pending.extend(
            cuts.calls.values().map(|call| call.1.clone()).filter(|inner| seen.insert(Rc::as_ptr(inner))),
        );
        next += 1;
    }
    for unit in program.units.values_mut().filter(|_| !all.taken.is_empty()) {
        unit.body = Cutter::default().cut(&unit.body, &all);
    }
}

fn find(program: &Program, analyses: &Analyses) -> Vec<(StmtId, Versioned)> {
    let effects = analyses.effects(program);
    let aliases = Aliases::new(&effects);
    let (switches, mut found) = (Switches::new(&effects, &aliases, Reach::All), Vec::new());
    for (unit, body) in program.units.iter().map(|(id, unit)| (id, &unit.body)) {
        visit::stmts(body, &mut |stmt| {
            if let StmtKind::Do(counted) = &stmt.kind
                && counted.directive.is_some()
                && let Some(switched) = switches.of(unit, counted)
            {
                let neighbours =
                    apart::neighbours(&effects, &aliases, unit, &switched.tested, &switched.writes);
                found.push((unit, stmt, counted, switched, neighbours));
            }
        });
    }
    let classes = found.iter().flat_map(|each| &each.4).map(|(_, [class, _])| *class);
    let overruns = Overruns::in_areas(
        &effects,
        &aliases,
        &classes.filter_map(|class| effects.classes.area(class)).collect(),
    );
    let versioned = found.into_iter().filter_map(|(unit, stmt, counted, switched, neighbours)| {
        let context =
            CallingContext { overlaps: aliases.overlaps[unit].clone(), ..CallingContext::default() };
        let (instance, alone) = (Instance::new(&effects, unit, &context), std::slice::from_ref(stmt));
        let open = neighbours.iter().filter(|(_, [a, b])| overruns.joins(*a, *b));
        let apart =
            ApartTest::new(&instance, alone, open.map(|(pair, _)| *pair).collect(), Purpose::Replicated)?;
        let reduced =
            counted.directive.iter().flat_map(|directive| &directive.reductions).map(|clause| clause.var);
        let idle = reduced.filter(|&var| !switched.writes.contains(&instance.loc(var))).collect();
        let written = instance.written_by(alone);
        let mut inputs = [&counted.end, &counted.step].into_iter().flat_map(loads);
        let moves_range = inputs.any(|place| written.contains(&instance.loc(place.var)));
        Some((stmt.id, Versioned { unit, switched, apart, idle, moves_range }))
    });
    versioned.collect()
}

impl Versioned {
    /// Adds the loop as it is `written`, and a version with another body.
    fn choose(self, unit: &mut Unit, mut written: Do, mut body: Block, code: &mut Code) {
        build::relabel(unit, &mut body);
        let [start, end, step] = build::range(&written);
        let (directive, reductions) = (written.directive.clone(), std::mem::take(&mut written.reductions));
        let mut cut = Do { var: written.var, start, end, step, body, directive, reductions };
        if let Some(directive) = &mut cut.directive {
            directive.reductions.retain(|clause| !self.idle.contains(&clause.var));
        }
        let (span, tests) = (code.span, [Some(self.switched.guard), self.apart.condition(unit, code)]);
        let guard = build::all(tests.into_iter().flatten().filter(|test| *test != Expr::bool(true)));
        let alone = |counted: Do| vec![Stmt::new(span, StmtKind::Do(Box::new(counted)))];
        if guard == Expr::bool(true) {
            return code.block.extend(alone(cut));
        }
        if !self.switched.resets {
            let mut otherwise = alone(written);
            visit::stmts_mut(&mut otherwise, &mut |stmt| {
                if let StmtKind::Do(counted) = &mut stmt.kind {
                    counted.directive.iter_mut().for_each(|directive| directive.quiet = true);
                }
            });
            return code.push(StmtKind::If(guard, alone(cut), otherwise));
        }
        // Iterations run as they are written until one has turned the switch off.
        if self.moves_range {
            for (own, other) in [(&mut written.end, &mut cut.end), (&mut written.step, &mut cut.step)] {
                *own = code.hold(unit, "range", own.clone());
                *other = own.clone();
            }
        }
        let [rest, done] = [unit.new_label(), unit.new_label()];
        written
            .body
            .splice(..0, build::guarded(span, vec![guard], vec![Stmt::new(span, StmtKind::Goto(rest))]));
        let mut first = alone(written);
        build::strip_directives(&mut first);
        code.block.extend(first);
        code.push(StmtKind::Goto(done));
        code.push(StmtKind::Label(rest));
        cut.start = code.hold(unit, "from", unit.load(cut.var));
        code.block.extend(alone(cut));
        code.push(StmtKind::Label(done));
    }
}

/// Copies code without what is cut off.
#[derive(Default)]
struct Cutter {
    copies: Copies,
    made: HashMap<*const Cuts, UnitId>,
}

impl Cutter {
    fn copy_callees(&mut self, program: &mut Program, cuts: &Cuts) {
        for (callee, own) in cuts.calls.values() {
            if !self.made.contains_key(&Rc::as_ptr(own)) {
                self.copy_callees(program, own);
                let body = self.cut(&program.units[*callee].body, own);
                let copy = self.copies.edited(program, *callee, "off", |unit| unit.body = body);
                self.made.insert(Rc::as_ptr(own), copy);
            }
        }
    }

    fn cut(&self, block: &[Stmt], cuts: &Cuts) -> Block {
        let (mut kept, mut lost) = (Block::new(), HashSet::new());
        for stmt in block {
            if lost.contains(&stmt.id) {
                continue;
            }
            if let Some(taken) = cuts.taken.get(&stmt.id) {
                kept.extend(stmt.blocks().nth(taken.way).into_iter().flat_map(|arm| self.cut(arm, cuts)));
                kept.extend(
                    stmt.targets().get(taken.way).map(|&to| Stmt::new(stmt.span, StmtKind::Goto(to))),
                );
                lost.extend(taken.lost.iter().copied());
            } else if let (StmtKind::Call(call), Some((_, own))) = (&stmt.kind, cuts.calls.get(&stmt.id)) {
                let callee = Callee::Unit(self.made[&Rc::as_ptr(own)]);
                kept.push(Stmt::new(stmt.span, StmtKind::Call(Call { callee, ..call.clone() })));
            } else {
                let mut copy = stmt.clone();
                copy.blocks_mut().zip(stmt.blocks()).for_each(|(new, old)| *new = self.cut(old, cuts));
                kept.push(copy);
            }
        }
        kept
    }
}
