//! Goes through a loop and the routines that it calls, and cuts off the branches that hold obstacles.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use oxyc_ir::{Call, Expr, LabelId, Stmt, StmtKind, Type, UnitId};

use super::jumps::{self, Ways};
use super::values::{Bindings, Frame, Values};
use super::{Cuts, Reach, Taken};
use crate::alias_classes::Loc;
use crate::effects::{Effects, SideEffects};
use crate::operands::loads;
use crate::{cfg, reduction};

/// A routine is walked for this many sets of arguments, and after that for unknown ones.
const MOST_CALLS: usize = 16;
/// Past this many, clauses lose their alternatives. There can be one for each path of calls.
const MOST_CLAUSES: usize = 64;

/// What is left of some code once it is cut. Locations are those of its own unit.
#[derive(Clone, Default)]
pub struct Remains {
    pub cuts: Cuts,
    /// The cuts are right if one test of each list holds.
    pub clauses: Vec<Vec<Expr>>,
    pub writes: BTreeSet<Loc>,
    /// The scalars to which a branch that was cut off gives a fixed value.
    pub resets: BTreeSet<Loc>,
    has_obstacle: bool,
    /// Whether it works out any value of the program's own, and whether it does so in a loop.
    pub computes: bool,
    has_work: bool,
}

impl Remains {
    fn join(&mut self, other: Remains) {
        self.cuts.taken.extend(other.cuts.taken);
        self.cuts.calls.extend(other.cuts.calls);
        other.clauses.into_iter().for_each(|clause| self.require(clause));
        self.writes.extend(other.writes);
        self.resets.extend(other.resets);
        self.has_obstacle |= other.has_obstacle;
        self.computes |= other.computes;
        self.has_work |= other.has_work;
    }

    fn require(&mut self, mut clause: Vec<Expr>) {
        let implies = |a: &[Expr], b: &[Expr]| a.iter().all(|test| b.contains(test));
        if clause.contains(&Expr::bool(true)) || self.clauses.iter().any(|known| implies(known, &clause)) {
            return;
        }
        if self.clauses.len() >= MOST_CLAUSES {
            clause.truncate(1);
        }
        self.clauses.retain(|known| !implies(&clause, known));
        self.clauses.push(clause);
    }
}

pub struct Walker<'a, 'p> {
    pub values: Values<'a, 'p>,
    pub reach: Reach,
    /// The labels in the loop.
    pub labels: &'a HashSet<LabelId>,
    /// The static storage that one iteration may write and the next read.
    pub carried: &'a BTreeSet<Loc>,
    /// Tests that the guard has anyway. What they rule out is cut off too, obstacle or not.
    pub assumed: &'a [Expr],
    /// The units that have a loop, themselves or through calls.
    pub looping: &'a HashSet<UnitId>,
    pub walked: HashMap<UnitId, HashMap<Bindings, (Remains, Rc<Cuts>)>>,
}

fn has_obstacle(side_effects: SideEffects) -> bool {
    side_effects.output.or(side_effects.outside).or(side_effects.impure).is_some()
}

/// Takes the remains at some positions of a block. `later` has those of its last statements, the last first.
fn take_all(later: &mut [Remains], block: &[Stmt], positions: &[usize]) -> Remains {
    let mut all = Remains::default();
    positions.iter().for_each(|at| all.join(std::mem::take(&mut later[block.len() - 1 - at])));
    all
}

impl<'a, 'p> Walker<'a, 'p> {
    fn effects(&self) -> &'a Effects<'p> {
        self.values.instance.effects
    }

    pub fn block(&mut self, frame: &Frame, block: &'p [Stmt]) -> Remains {
        let exits = self.effects().error_exits(frame.unit, block);
        // The last first, because an `IF` that jumps decides on what follows it.
        let mut later: Vec<Remains> = Vec::new();
        for (at, stmt) in block.iter().enumerate().rev() {
            let alone = &block[at..=at];
            let is_search = stmt.blocks().next().is_some() && reduction::update(stmt).is_some();
            let remains = match &stmt.kind {
                _ if is_search || exits.iter().any(|exit| exit.contains(&at)) => Remains {
                    writes: self.effects().of_block(frame.unit, alone).writes,
                    computes: is_search,
                    ..Remains::default()
                },
                StmtKind::If(condition, then, otherwise) => {
                    self.branch(frame, (block, at), condition, [then, otherwise], &mut later)
                }
                StmtKind::Switch(value, cases) if let Some(value) = self.values.constant(frame, value) => {
                    self.dispatch(
                        frame,
                        (block, at),
                        cases.iter().position(|case| case.0 == value),
                        &mut later,
                    )
                }
                StmtKind::Call(call) if let Some(remains) = self.call(frame, stmt, call) => remains,
                _ => self.plain(frame, stmt),
            };
            later.push(remains);
        }
        let mut all = Remains::default();
        later.into_iter().rev().for_each(|remains| all.join(remains));
        all
    }

    fn plain(&mut self, frame: &Frame, stmt: &'p Stmt) -> Remains {
        let (effects, unit) = (self.effects(), frame.unit);
        let mut own = Remains { writes: effects.of_stmt(unit, stmt).writes, ..Remains::default() };
        stmt.blocks().for_each(|inner| own.join(self.block(frame, inner)));
        match &stmt.kind {
            StmtKind::Assign(place, _) => {
                own.computes = !effects.program.units[unit].vars[place.var].temporary;
                own.has_obstacle = self.carried.contains(&effects.classes.loc(unit, place.var))
                    && place.is_whole()
                    && reduction::update(stmt).is_none();
            }
            StmtKind::Call(call) => {
                let targets = effects.calls.targets(unit, &call.callee);
                own.has_obstacle = has_obstacle(effects.side_effects_of(unit, stmt));
                own.computes = !targets.units.is_empty() || targets.foreign && !own.has_obstacle;
                own.has_work = targets.units.iter().any(|callee| self.looping.contains(callee));
            }
            StmtKind::Do(_) | StmtKind::While(..) => {
                own.has_work |= own.computes && cfg::escape(std::slice::from_ref(stmt)).is_none()
            }
            StmtKind::Return => own.has_obstacle = frame.is_loop(),
            _ => {
                own.has_obstacle |=
                    frame.is_loop() && stmt.targets().iter().any(|to| !self.labels.contains(to))
            }
        }
        own.has_work |= stmt.has_directive();
        own
    }

    /// `None` if the call is not worth following, or cannot be followed.
    fn call(&mut self, frame: &Frame, stmt: &Stmt, call: &Call) -> Option<Remains> {
        let effects = self.effects();
        let callee = frame.procedure(&call.callee).filter(|&callee| {
            let may_hinder = has_obstacle(effects[callee].side_effects)
                || !effects[callee].mod_ref.writes.is_disjoint(self.carried);
            may_hinder && !effects.calls.is_recursive(callee)
        })?;
        let (declared, mut bindings) =
            (&effects.program.units[callee], self.values.bindings(frame, call, callee));
        let known = self.walked.entry(callee).or_default();
        if known.len() >= MOST_CALLS && !known.contains_key(&bindings) {
            bindings.clear();
        }
        let (mut remains, cuts) = known.get(&bindings).cloned().unwrap_or_else(|| {
            let mut remains = self.block(&self.values.of_call(callee, bindings.clone()), &declared.body);
            let cuts = Rc::new(std::mem::take(&mut remains.cuts));
            self.walked.entry(callee).or_default().entry(bindings).or_insert((remains, cuts)).clone()
        });
        let here = |loc: &Loc| {
            let Loc::Var(var) = *loc else { return Some(*loc) };
            let actual = call.args.get(declared.params.iter().position(|&param| param == var)?)?;
            Some(effects.classes.loc(frame.unit, actual.place()?.var))
        };
        for locs in [&mut remains.writes, &mut remains.resets] {
            *locs = locs.iter().filter_map(here).collect();
        }
        remains.writes.extend(call.result.map(|result| effects.classes.loc(frame.unit, result)));
        remains.cuts.calls.extend((!cuts.is_empty()).then_some((stmt.id, (callee, cuts))));
        Some(remains)
    }

    /// `later` has the statements after the `IF`, the last first.
    fn branch(
        &mut self,
        frame: &Frame,
        (block, at): (&'p [Stmt], usize),
        condition: &Expr,
        blocks: [&'p [Stmt]; 2],
        later: &mut [Remains],
    ) -> Remains {
        let mut arms = blocks.map(|arm| self.block(frame, arm));
        // After `IF (.NOT. timing) RETURN`, the rest is as good as part of the other branch.
        let ways = blocks.map(Ways::of);
        let lost = [0, 1].map(|kept| {
            let may_part = ways[0] != ways[1] && self.values.ensuring(frame, condition, kept == 0).is_some();
            if may_part { jumps::lost(block, at, &ways[kept]) } else { Vec::new() }
        });
        (0..2).for_each(|kept| arms[1 - kept].join(take_all(later, block, &lost[kept])));
        let tested: BTreeSet<Loc> =
            loads(condition).iter().map(|place| self.effects().classes.loc(frame.unit, place.var)).collect();
        let is_logical = loads(condition).iter().all(|place| {
            matches!(self.effects().program.units[frame.unit].vars[place.var].ty, Type::Logical(_))
        });
        for (kept, other) in [(1, 0), (0, 1)] {
            let skipped = lost[kept].iter().map(|&at| &block[at]);
            let resets = self.resets(frame, blocks[other].iter().chain(skipped.clone()), &tested);
            let hinders = arms[other].has_obstacle || !resets.is_empty();
            if !hinders && arms[other].clauses.is_empty() && self.assumed.is_empty() {
                continue;
            }
            let Some(test) = self.values.ensuring(frame, condition, kept == 0) else { continue };
            let is_sure = test == Expr::bool(true);
            let helps = hinders && (is_sure || !arms[kept].has_obstacle) || self.assumed.contains(&test);
            // Real work under a test such as `n .GT. 0` is meant to run.
            let is_optional = !arms[other].has_work
                || self.reach == Reach::All && (is_logical || is_sure || !resets.is_empty());
            if helps && is_optional {
                let mut left = std::mem::take(&mut arms[kept]);
                left.cuts
                    .taken
                    .insert(block[at].id, Taken { way: kept, lost: skipped.map(|stmt| stmt.id).collect() });
                left.require(vec![test]);
                left.resets.extend(resets);
                return left;
            }
            for mut clause in std::mem::take(&mut arms[other].clauses) {
                clause.extend((!clause.contains(&test)).then(|| test.clone()));
                arms[other].require(clause);
            }
        }
        let [mut all, other] = arms;
        all.join(other);
        all
    }

    /// A jump by a constant, such as that to an `ENTRY`, which takes this case or none.
    fn dispatch(
        &mut self,
        frame: &Frame,
        (block, at): (&'p [Stmt], usize),
        case: Option<usize>,
        later: &mut [Remains],
    ) -> Remains {
        let (targets, mut own) = (block[at].targets(), self.plain(frame, &block[at]));
        let ways =
            Ways { labels: case.map(|case| targets[case]).into_iter().collect(), runs_on: case.is_none() };
        let lost = jumps::lost(block, at, &ways);
        let others = take_all(later, block, &lost);
        if (others.has_obstacle || !others.clauses.is_empty())
            && (self.reach == Reach::All || !others.has_work)
        {
            let lost = lost.into_iter().map(|at| block[at].id).collect();
            own.cuts.taken.insert(block[at].id, Taken { way: case.unwrap_or(targets.len()), lost });
        } else {
            own.join(others);
        }
        own
    }

    /// Those of the tested scalars that a branch sets outright, as it does a first-call flag.
    fn resets(
        &self,
        frame: &Frame,
        arm: impl Iterator<Item = &'p Stmt>,
        tested: &BTreeSet<Loc>,
    ) -> BTreeSet<Loc> {
        let is_fixed = |stmt: &&Stmt| match &stmt.kind {
            StmtKind::Assign(_, value) => value.as_const().is_some(),
            kind => matches!(kind, StmtKind::Call(_)),
        };
        let set = |stmt: &Stmt| {
            let mod_ref = self.effects().of_stmt(frame.unit, stmt);
            &(&mod_ref.overwritten & tested) - &mod_ref.exposed
        };
        arm.filter(is_fixed).flat_map(set).collect()
    }
}
