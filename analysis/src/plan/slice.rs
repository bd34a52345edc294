//! The symbol handler's code: the backward slice of an iteration that computes the subscripts of
//! some references, and the conditions that those depend on.
//!
//! A condition that decides only whether elements are touched is left out, since fetching too much
//! is harmless. The schedule then stands when the data in the condition change.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Callee, Expr, LabelId, Place, Stmt, StmtId, StmtKind, Type, VarId};

use crate::alias_classes::Loc;
use crate::cfg::tangles;
use crate::footprint::section::{Ranges, Section};
use crate::footprint::{Footprint, Purpose, Reference};
use crate::instance::Instance;
use crate::operands::{is_text_buffer, loads};

#[derive(Clone)]
pub enum Step<'p> {
    Touch(Touch<'p>),
    /// An assignment, a call, a label or a jump.
    Run(&'p Stmt),
    If(&'p Stmt, Vec<Step<'p>>, Vec<Step<'p>>),
    /// A branch that is taken whatever its condition. It may go out of bounds.
    Perhaps(Vec<Step<'p>>),
    /// A `DO` or a `DO WHILE`.
    Loop(&'p Stmt, Vec<Step<'p>>),
    /// The program would end here.
    End,
}

#[derive(Clone)]
pub struct Touch<'p> {
    pub target: Touched<'p>,
    pub writes: bool,
    /// Whether every element is replaced.
    pub entire: bool,
}

#[derive(Clone)]
pub enum Touched<'p> {
    Element(&'p Place),
    /// What a call touches, in terms of the values before it, and whether it may spill.
    Section(Section, Vec<[Expr; 3]>, bool),
}

#[derive(Default)]
pub struct Slice<'p> {
    pub steps: Vec<Step<'p>>,
    /// The scalars whose values it takes from outside an iteration.
    pub inputs: BTreeSet<VarId>,
    pub assigned: BTreeSet<VarId>,
    /// The arrays whose values it reads.
    pub index_arrays: BTreeSet<VarId>,
    /// The arrays that calls in it read, and those that they write.
    pub(super) read_by_calls: BTreeSet<VarId>,
    pub(super) written_by_calls: BTreeSet<VarId>,
    /// Whether it holds a call that may print, stop or run foreign code.
    pub(super) has_effects: bool,
    /// The arrays of which a call may touch any element in the last dimension.
    pub(super) loose: BTreeSet<VarId>,
    /// The arrays for which it reports writes that may not happen.
    pub(super) perhaps_written: BTreeSet<VarId>,
}

/// A reference that the slice is to report.
pub(super) struct Interest<'f, 'p> {
    pub reference: &'f Reference<'p>,
    /// Whether it is worth evaluating the integer conditions around it.
    pub exact: bool,
}

/// The locations whose values the rest of the slice needs.
type Wanted = BTreeSet<Loc>;

pub(super) struct Slicer<'a, 'p> {
    instance: &'a Instance<'a, 'p>,
    touches: HashMap<StmtId, Vec<Touch<'p>>>,
    exact: HashSet<VarId>,
    /// The labels whose jumps matter, with what is wanted at each.
    labels: HashMap<LabelId, Wanted>,
    /// Whether an error exit may be all that ends a loop.
    keeps_exits: bool,
}

impl Slice<'_> {
    /// Whether data decide how long it takes. Nothing could end it in an iteration that the serial loop never reaches.
    pub(super) fn may_run_long(&self) -> bool {
        let is_found = |place: &Place| !place.is_whole() || self.assigned.contains(&place.var);
        let (mut may, mut labels) = (false, HashSet::new());
        each_step(&self.steps, false, &mut |step, _| {
            let (Step::Run(stmt) | Step::Loop(stmt, _)) = step else { return };
            may |= match &stmt.kind {
                StmtKind::Do(counted) => {
                    [&counted.start, &counted.end, &counted.step].into_iter().flat_map(loads).any(is_found)
                }
                StmtKind::While(..) => true,
                StmtKind::Call(call) => !matches!(call.callee, Callee::Runtime(_)),
                _ => stmt.targets().iter().any(|target| labels.contains(target)),
            };
            if let StmtKind::Label(label) = stmt.kind {
                labels.insert(label);
            }
        });
        may
    }
}

impl Touch<'_> {
    pub fn var(&self) -> VarId {
        match &self.target {
            Touched::Element(place) => place.var,
            Touched::Section(section, ..) => section.var,
        }
    }

    /// What must be evaluated to report it.
    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.target {
            Touched::Element(place) => place.subscripts().iter().collect(),
            Touched::Section(section, ranges, _) => section.exprs().chain(ranges.iter().flatten()).collect(),
        }
    }
}

/// A write that may not happen replaces nothing, so its elements must be fetched too.
fn perhaps(mut steps: Vec<Step>) -> Step {
    fn doubt(steps: &mut [Step]) {
        for step in steps {
            match step {
                Step::Touch(touch) => touch.entire = false,
                Step::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|inner| doubt(inner)),
                Step::Loop(_, body) => doubt(body),
                Step::Run(_) | Step::Perhaps(_) | Step::End => {}
            }
        }
    }
    doubt(&mut steps);
    Step::Perhaps(steps)
}

/// Every step, with whether it lies in a [`Step::Perhaps`].
pub fn each_step<'s, 'p>(steps: &'s [Step<'p>], perhaps: bool, f: &mut impl FnMut(&'s Step<'p>, bool)) {
    for step in steps {
        f(step, perhaps);
        match step {
            Step::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|inner| each_step(inner, perhaps, f))
            }
            Step::Loop(_, body) => each_step(body, perhaps, f),
            Step::Perhaps(body) => each_step(body, true, f),
            _ => {}
        }
    }
}

impl<'a, 'p> Slicer<'a, 'p> {
    pub fn run(
        instance: &'a Instance<'a, 'p>,
        body: &'p [Stmt],
        interests: &[Interest<'_, 'p>],
        keeps_exits: bool,
    ) -> Slice<'p> {
        let exact = interests.iter().filter(|each| each.exact).map(|each| each.reference.var).collect();
        let mut slicer =
            Slicer { instance, touches: HashMap::new(), exact, labels: HashMap::new(), keeps_exits };
        let mut slice = Slice::default();
        let mut followed = HashSet::new();
        for Interest { reference, .. } in interests {
            let touches = slicer.touches.entry(reference.stmt.id).or_default();
            match reference.place {
                Some(place) => touches.push(Touch {
                    target: Touched::Element(place),
                    writes: reference.writes,
                    entire: reference.replaces,
                }),
                None if followed.insert((reference.stmt.id, reference.var)) => {
                    touches.extend(touches_of_call(instance, reference.stmt, reference.var, &mut slice));
                }
                None => {}
            }
        }
        let wanted = loop {
            let (before, mut wanted) = (slicer.labels.clone(), Wanted::new());
            slice.steps = slicer.block(body, &mut wanted);
            if slicer.labels == before {
                break wanted;
            }
        };
        slice.inputs = wanted
            .into_iter()
            .flat_map(|loc| slicer.vars(loc))
            .filter(|&var| {
                !instance.unit().vars[var].is_array() && !is_text_buffer(&instance.unit().vars[var])
            })
            .collect();
        slicer.summarise(&mut slice);
        slice
    }

    fn vars(&self, loc: Loc) -> Vec<VarId> {
        match loc {
            Loc::Var(var) => vec![var],
            Loc::Class(class) => self.instance.vars_of(class).to_vec(),
        }
    }

    fn summarise(&self, slice: &mut Slice) {
        let (instance, steps) = (self.instance, std::mem::take(&mut slice.steps));
        let is_array = |var: &VarId| instance.unit().vars[*var].is_array();
        each_step(&steps, false, &mut |step, perhaps| match step {
            Step::Touch(touch) => {
                slice.index_arrays.extend(
                    touch.exprs().into_iter().flat_map(loads).map(|place| place.var).filter(is_array),
                );
                slice.perhaps_written.extend(Some(touch.var()).filter(|_| touch.writes && perhaps));
            }
            Step::Run(stmt) | Step::If(stmt, ..) | Step::Loop(stmt, _) => {
                let touches = instance.effects.of_stmt(instance.id, stmt);
                let [reads, writes] = [touches.reads, touches.writes]
                    .map(|locs| locs.into_iter().flat_map(|loc| self.vars(loc)).collect::<Vec<_>>());
                slice.index_arrays.extend(reads.iter().copied().filter(is_array));
                slice.assigned.extend(writes.iter().copied().filter(|var| !is_array(var)));
                if let StmtKind::Call(_) = stmt.kind {
                    let side_effects = instance.effects.side_effects_of(instance.id, stmt);
                    slice.has_effects |= side_effects
                        .error_exit
                        .or(side_effects.output)
                        .or(side_effects.outside)
                        .or(side_effects.foreign)
                        .is_some();
                    slice.read_by_calls.extend(reads.into_iter().filter(is_array));
                    slice.written_by_calls.extend(writes.into_iter().filter(is_array));
                }
            }
            Step::Perhaps(_) | Step::End => {}
        });
        slice.steps = steps;
    }

    /// The steps of a block. `wanted` goes from what holds after it to what holds before.
    fn block(&mut self, block: &'p [Stmt], wanted: &mut Wanted) -> Vec<Step<'p>> {
        let (mut parts, mut end) = (Vec::new(), block.len());
        for (tangle, _) in tangles(block).into_iter().rev() {
            parts.push(self.run_of(&block[tangle.end..end], wanted));
            let steps = self.run_of(&block[tangle.clone()], wanted);
            // The jumps matter once there is something among them. The next pass follows them.
            for stmt in block[tangle.clone()].iter().filter(|_| !steps.is_empty()) {
                if let StmtKind::Label(label) = stmt.kind {
                    self.labels.entry(label).or_default();
                }
            }
            parts.push(steps);
            end = tangle.start;
        }
        parts.push(self.run_of(&block[..end], wanted));
        parts.into_iter().rev().flatten().collect()
    }

    fn run_of(&mut self, stmts: &'p [Stmt], wanted: &mut Wanted) -> Vec<Step<'p>> {
        let parts: Vec<Vec<Step>> = stmts.iter().rev().map(|stmt| self.stmt(stmt, wanted)).collect();
        parts.into_iter().rev().flatten().collect()
    }

    fn want(&self, exprs: Vec<&Expr>, wanted: &mut Wanted) {
        wanted.extend(exprs.into_iter().flat_map(loads).map(|place| self.instance.loc(place.var)));
    }

    fn touches_of(&self, stmt: &Stmt, wanted: &mut Wanted) -> Vec<Step<'p>> {
        let mut touches = self.touches.get(&stmt.id).cloned().unwrap_or_default();
        touches.iter().for_each(|touch| self.want(touch.exprs(), wanted));
        touches.sort_by_key(|touch| touch.writes);
        touches.into_iter().map(Step::Touch).collect()
    }

    /// Whether a statement itself writes anything that is wanted.
    fn provides(&self, stmt: &Stmt, wanted: &Wanted) -> bool {
        let writes = self.instance.effects.of_stmt(self.instance.id, stmt).writes;
        writes.into_iter().any(|loc| {
            self.instance.context.overlaps.partners(loc).chain([loc]).any(|name| wanted.contains(&name))
        })
    }

    fn keep(&self, stmt: &Stmt, wanted: &mut Wanted) {
        let touches = self.instance.effects.of_stmt(self.instance.id, stmt);
        wanted.retain(|loc| !touches.overwritten.contains(loc));
        wanted.extend(touches.exposed);
    }

    fn stmt(&mut self, stmt: &'p Stmt, wanted: &mut Wanted) -> Vec<Step<'p>> {
        let steps = match &stmt.kind {
            StmtKind::ParBlock(body) | StmtKind::On(_, body) => self.block(body, wanted),
            StmtKind::If(condition, then, otherwise) => {
                self.branch(stmt, condition, [then, otherwise], wanted)
            }
            StmtKind::Do(_) | StmtKind::While(..) => self.repeat(stmt, wanted),
            StmtKind::Label(label) => {
                let known = self.labels.get_mut(label).map(|known| known.extend(wanted.iter()));
                known.map(|()| Step::Run(stmt)).into_iter().collect()
            }
            StmtKind::Goto(_) | StmtKind::Switch(..) => {
                let targets = stmt.targets();
                if targets.iter().any(|label| self.labels.contains_key(label)) {
                    if matches!(stmt.kind, StmtKind::Goto(_)) {
                        wanted.clear();
                    }
                    targets
                        .into_iter()
                        .for_each(|label| wanted.extend(self.labels.entry(label).or_default().iter()));
                    self.keep(stmt, wanted);
                    vec![Step::Run(stmt)]
                } else {
                    Vec::new()
                }
            }
            _ if self.instance.effects.never_returns(self.instance.id, stmt) => {
                self.keeps_exits.then_some(Step::End).into_iter().collect()
            }
            StmtKind::Assign(..) | StmtKind::Call(_) | StmtKind::Allocate(_)
                if self.provides(stmt, wanted) =>
            {
                self.keep(stmt, wanted);
                vec![Step::Run(stmt)]
            }
            _ => Vec::new(),
        };
        [self.touches_of(stmt, wanted), steps].concat()
    }

    fn branch(
        &mut self,
        stmt: &'p Stmt,
        condition: &Expr,
        blocks: [&'p [Stmt]; 2],
        wanted: &mut Wanted,
    ) -> Vec<Step<'p>> {
        let [(then, before_then), (otherwise, before_otherwise)] = blocks.map(|block| {
            let mut before = wanted.clone();
            (self.block(block, &mut before), before)
        });
        let mut is_plain = true;
        visit::exprs(Part::Expr(condition), &mut |part| {
            is_plain &= !matches!(part.ty, Type::Real(_) | Type::Complex(_))
        });
        let mut matters = false;
        for (steps, later) in [(&then, &before_otherwise), (&otherwise, &*wanted)] {
            each_step(steps, false, &mut |step, _| {
                matters |= match step {
                    Step::Touch(touch) => is_plain && self.exact.contains(&touch.var()),
                    Step::Run(stmt) | Step::Loop(stmt, _) => {
                        let is_safe = matches!(&stmt.kind, StmtKind::Assign(place, _) if place.is_whole())
                            || matches!(stmt.kind, StmtKind::Do(_));
                        !is_safe || self.provides(stmt, later) || self.provides(stmt, wanted)
                    }
                    Step::End => true,
                    Step::If(..) | Step::Perhaps(_) => false,
                }
            });
        }
        if matters {
            *wanted = &before_then | &before_otherwise;
            self.want(vec![condition], wanted);
            return vec![Step::If(stmt, then, otherwise)];
        }
        wanted.extend(before_then.into_iter().chain(before_otherwise));
        [then, otherwise].into_iter().filter(|steps| !steps.is_empty()).map(perhaps).collect()
    }

    fn repeat(&mut self, stmt: &'p Stmt, wanted: &mut Wanted) -> Vec<Step<'p>> {
        let (body, is_while) =
            (stmt.blocks().next().map_or(&[][..], Vec::as_slice), matches!(stmt.kind, StmtKind::While(..)));
        let mut round = wanted.clone();
        loop {
            let mut before = round.clone();
            // A `DO WHILE` tests its condition again after each iteration.
            let again = if is_while { self.touches_of(stmt, &mut before) } else { Vec::new() };
            let steps = [self.block(body, &mut before), again].concat();
            if steps.is_empty() && !self.provides(stmt, wanted) {
                return Vec::new();
            }
            if is_while {
                self.keep(stmt, &mut before);
            }
            if before.is_subset(&round) {
                *wanted = round;
                self.keep(stmt, wanted);
                return vec![Step::Loop(stmt, steps)];
            }
            round.extend(before);
        }
    }
}

fn touches_of_call<'p>(
    instance: &Instance<'_, 'p>,
    call: &'p Stmt,
    var: VarId,
    slice: &mut Slice,
) -> Vec<Touch<'p>> {
    let footprint = Footprint::with_purpose(instance, std::slice::from_ref(call), Purpose::Handler);
    let mut touches: Vec<Touch> = Vec::new();
    let own = || footprint.references.values().filter(|each| each.var == var && each.place.is_none());
    // Bundles lose the order of the references, which counts only beside a write.
    let bundles = match own().any(|each| each.writes) {
        true => own().flat_map(|each| footprint.bundles([each].into_iter())).collect(),
        false => footprint.bundles(own()),
    };
    for bundle in bundles {
        let (reference, mut ranges) = (bundle.first, Ranges::default());
        let section = footprint.section_of_bundle(&bundle, &mut ranges);
        let (writes, is_sure) = (reference.writes, reference.certain && section.exact);
        slice.loose.extend(Some(var).filter(|_| section.subscripts.last().is_some_and(Option::is_none)));
        slice.perhaps_written.extend(Some(var).filter(|_| writes && !is_sure));
        let is_same = |known: &Touch| {
            known.writes == writes
                && matches!(&known.target, Touched::Section(other, over, _) if *other == section && *over == ranges.all)
        };
        if !touches.iter().any(is_same) {
            touches.push(Touch {
                target: Touched::Section(section, ranges.all, reference.spills),
                writes,
                entire: is_sure && reference.replaces,
            });
        }
    }
    touches
}
