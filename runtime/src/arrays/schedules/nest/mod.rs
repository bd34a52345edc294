//! Runs a nest of shared loops, or an `ON` block, which is a nest of one iteration.
//!
//! Compiled code describes the nest, starts it, lets the symbol handler run if its schedule is
//! stale, asks for runs of iterations until there are none, and ends it.

pub(crate) mod access;
pub(crate) mod announce;
mod cheap_terms;
mod contention;
mod description;
pub mod error_exit;
pub mod fusion;
mod out_of_bounds;
pub(super) mod overlap;
mod pipeline;
pub(crate) mod plan;
mod relay;
pub mod rollback;
pub(crate) mod schedule;
pub mod shadows;
mod snapshot;
pub(crate) mod stage;
pub mod sums;
pub mod tentative;
mod tiling;
pub mod tries;

use std::rc::Rc;

pub use crate::arrays::coherence::loops::Run;
use description::Item;
pub(super) use description::{Description, Plans};
use plan::Plan;
use snapshot::Snapshot;
use stage::Stage;
use tiling::Tile;

use super::merge;
use crate::arrays::coherence::region::Storage;
use crate::arrays::coherence::transfer;
use crate::arrays::schedules::Nests;
use crate::arrays::sets::indices::Indices;
use crate::interface::codes::{Mode, NestFlags};
use crate::pe::collective;
use crate::trace::Phase;
use schedule::Schedule;

use crate::io::ahead;
use tentative::Outcome;

/// A nest that is running.
pub(crate) struct Active {
    pub plan: Rc<Plan>,
    pub schedule: Option<Rc<Schedule>>,
    /// The executor's script, once it has begun.
    stages: Option<Rc<[Stage]>>,
    /// The stage that has done its receiving, and how far its work has got.
    stage: usize,
    position: Option<i64>,
    stamp: error_exit::Stamp,
    snapshots: Vec<Snapshot>,
    /// The phase of the code round it.
    outer_phase: Phase,
    /// What it is to do for now, in a fusion.
    tile: Option<Tile>,
    /// Whether it has copied what it may overwrite.
    can_undo: bool,
    has_fetched: bool,
    has_settled: bool,
    standing: Standing,
    /// The PE's count of shared iterations when it started.
    iterations_before: u64,
    ordered: sums::Ordered,
}

/// How a speculative nest is going on this PE.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Running,
    GivenUp,
    /// All PEs know that one has given up.
    Lost,
}

pub(crate) fn current<R>(cx: &Nests, action: impl FnOnce(&mut Active) -> R) -> R {
    action(cx.running.borrow_mut().last_mut().expect("a nest is running"))
}

/// `ranges` has a start, an end and a step for each loop that sections name. The first is the
/// outer loop. `axes` are those of the PEs that take part.
pub fn begin(cx: &Nests, site: i64, flags: NestFlags, axes: i64, ranges: &[i64]) {
    cx.description.borrow_mut().begin(site, flags, axes, ranges);
}

/// Distributes a loop's own range.
pub fn distribute(cx: &Nests, number: i64, distribution: i64) {
    cx.description.borrow_mut().add(cx, Item::Distribution, None, &[], &[&[number, distribution]]);
}

/// Makes a loop follow an array. `place` is a distribution, a dimension, a scale and a shift.
pub fn place(cx: &Nests, number: i64, array: Storage, shape: &[i64], place: &[i64]) {
    cx.description.borrow_mut().add(cx, Item::Place, Some(array), shape, &[&[number], place]);
}

pub fn access(cx: &Nests, array: Storage, mode: Mode, shape: &[i64], section: &[i64]) {
    cx.description.borrow_mut().add(cx, Item::Access, Some(array), shape, &[&[mode.bits()], section]);
}

/// Fetches the sections that the nest reads.
pub fn start(cx: &Nests) {
    let plan = cx.description.borrow().plan(cx);
    plan.exchange.fetch(cx);
    let outer_phase = cx.trace.phase(plan.phase());
    activate(cx, plan, outer_phase, true);
}

/// Starts a nest in a [`fusion`] behind the last, and leaves the fetching until that one has settled.
pub fn start_behind(cx: &Nests) {
    let plan = cx.description.borrow().plan(cx);
    activate(cx, plan, current(cx, |active| active.outer_phase), false);
}

fn activate(cx: &Nests, plan: Rc<Plan>, outer_phase: Phase, has_fetched: bool) {
    let snapshots = Snapshot::take_all(&plan);
    let active = Active {
        plan,
        schedule: None,
        stages: None,
        stage: 0,
        position: None,
        stamp: [i64::MIN; 3],
        snapshots,
        outer_phase,
        tile: None,
        can_undo: false,
        has_fetched,
        has_settled: false,
        standing: Standing::Running,
        iterations_before: cx.stats.shared_iterations(),
        ordered: sums::Ordered::default(),
    };
    cx.speculation.start_nest(&active.plan);
    cx.running.borrow_mut().push(active);
}

/// The outer loop's next run on this PE, after any checkpoint that is due.
pub fn next(cx: &Nests) -> Option<Run> {
    next_run(cx, false)
}

/// With `is_short`, it has just one iteration where the rest can follow as a run of their own.
fn next_run(cx: &Nests, is_short: bool) -> Option<Run> {
    cx.speculation.end();
    current(cx, |active| {
        if active.stages.is_none() {
            if active.is_refused() {
                return None;
            }
            active.open(cx);
        }
        if active.standing != Standing::Running {
            return None;
        }
        let (plan, stages) = (&active.plan, active.stages.as_deref().unwrap_or_default());
        loop {
            let Some(stage) = stages.get(active.stage) else {
                if active.tile.take().is_some_and(|tile| tile.is_last) {
                    plan.exchange.settle(cx);
                    active.has_settled = true;
                }
                active.close_sums(cx, false);
                return None;
            };
            if let Some(mut run) =
                stage.work.next(&mut active.position, plan.loops[0].step, plan.has(NestFlags::STRIDED))
            {
                if let Some(part) = active.ordered.before_run(cx, run) {
                    (run, active.position) = (part, Some(part.last + part.step.signum()));
                }
                if is_short {
                    stage.work.shorten(&mut run, &mut active.position);
                }
                if plan.has(NestFlags::COUNTED) && !stage.is_again {
                    cx.stats.add_shared_iterations(run.count() as u64);
                }
                if plan.has(NestFlags::MAY_BREAK_OFF) && cx.count() > 1 {
                    cx.speculation.begin(cx);
                }
                return Some(run);
            }
            (active.stage, active.position) = (active.stage + 1, None);
            let transfers = [Some(&stage.after), stages.get(active.stage).map(|next| &next.before)];
            transfers
                .into_iter()
                .flatten()
                .filter(|each| !each.is_empty())
                .for_each(|each| transfer::run(cx, &[each]));
        }
    })
}

fn with_own<R>(cx: &Nests, number: i64, action: impl FnOnce(&Indices, i64) -> R) -> R {
    current(cx, |active| {
        let stage = active.stages.as_ref().and_then(|stages| stages.get(active.stage));
        let strip = stage.and_then(|stage| stage.strip.as_ref()).filter(|_| number == 1);
        action(strip.unwrap_or(&active.plan.own[number as usize]), active.plan.loops[number as usize].step)
    })
}

/// All of an inner loop's values on this PE, which are evenly spaced. The run may be empty.
pub fn inner_values(cx: &Nests, number: i64) -> Run {
    with_own(cx, number, |own, step| {
        let from = if step > 0 { own.lo() } else { own.hi() };
        Run::next_in(own, from, step, true).unwrap_or(Run { first: step.signum(), last: 0, step })
    })
}

/// The first run on this PE of an inner loop that goes from `from` to `end` by `step`.
pub fn inner_next(cx: &Nests, number: i64, from: i64, end: i64, step: i64) -> Option<Run> {
    with_own(cx, number, |own, _| {
        Run::next_in(&own.intersect(&Indices::of_loop(from, end, step)), from, step, false)
    })
}

/// Whether this PE is the one whose repeated work counts, of those along some axes.
pub fn is_first(cx: &Nests, axes: i64) -> bool {
    cx.team(in_use(cx, axes)).member(0) == cx.me()
}

/// Merges the scalars that have been offered for an inner loop.
pub fn merge_across(cx: &Nests, axes: i64) {
    merge::across(cx, in_use(cx, axes));
}

/// Those of some axes that the running nest has not had to give up.
fn in_use(cx: &Nests, axes: i64) -> u8 {
    axes as u8 & current(cx, |active| active.plan.axes())
}

/// Comes where a subscript is past a bound that is believed. It says whether the PE is to leave the running nest.
pub fn give_up(cx: &Nests) -> bool {
    let mut running = cx.running.borrow_mut();
    let Some(active) = running.last_mut().filter(|active| active.can_undo) else { return false };
    cx.speculation.end();
    if active.standing == Standing::Running {
        active.standing = Standing::GivenUp;
    }
    true
}

#[inline]
pub fn has_given_up(cx: &Nests) -> bool {
    cx.running.borrow().last().is_some_and(|active| active.standing != Standing::Running)
}

/// Has a scalar get back its present value if the running nest is undone.
pub fn keep(cx: &Nests, variable: Storage) {
    cx.undo.borrow_mut().add_variable(variable);
}

/// Has the PEs vote on a tentative nest, if one is running and they have not, and says whether it stands.
pub(super) fn stands_so_far(cx: &Nests) -> bool {
    let mut running = cx.running.borrow_mut();
    let is_open = |active: &&mut Active| !active.is_refused() && cx.attempt.outcome.get() == Outcome::Refused;
    if let Some(active) = running.last_mut().filter(is_open) {
        active.abandon(cx);
        let (may_fail, has_given_up) = (
            active.plan.has(NestFlags::SPECULATIVE),
            active.standing != Standing::Running || ahead::has_failed(),
        );
        cx.attempt.vote(cx, &active.plan, may_fail, has_given_up);
        if cx.attempt.outcome.get() == Outcome::Stands && !shadows::stand(cx, &active.plan) {
            cx.attempt.outcome.set(Outcome::LostAt(None));
        }
        if cx.attempt.outcome.get() == Outcome::LostAt(None)
            && active.plan.has(NestFlags::SHADOWS | NestFlags::CLAIMED)
        {
            tries::note_lost_chunk(cx);
        }
    }
    cx.attempt.outcome.get() == Outcome::Stands
}

/// Follows the iterations of a speculative nest, and says whether they stand. If not, the nest is undone, and over.
pub fn commit(cx: &Nests) -> bool {
    let stands = current(cx, |active| active.plan.has(NestFlags::TENTATIVE)).then(|| stands_so_far(cx));
    let mut active = cx.running.borrow_mut().pop().expect("a nest is running");
    let mut is_lost = || {
        active.standing == Standing::Lost
            || active.plan.has(NestFlags::SPECULATIVE) && error_exit::is_lost(cx, &mut active)
    };
    if !stands.unwrap_or_else(|| !is_lost()) {
        if stands.is_some() {
            cx.stats.take_back_shared_iterations(active.iterations_before);
        }
        cx.shadows.borrow_mut().put_back(cx);
        cx.undo.borrow_mut().put_back();
        cx.trace.phase(active.outer_phase);
        return false;
    }
    cx.undo.borrow_mut().discard();
    cx.running.borrow_mut().push(active);
    true
}

/// Settles the arrays that the nest wrote, and merges the scalars that have been offered.
pub fn end(cx: &Nests) {
    let active = cx.running.borrow_mut().pop().expect("a nest is running");
    error_exit::check(cx, &active);
    let plan = &active.plan;
    if !active.has_settled {
        plan.exchange.settle(cx);
    }
    active.schedule.iter().for_each(|schedule| schedule.exchange.settle(cx));
    snapshot::settle(cx, plan, &active.snapshots);
    if plan.has(NestFlags::SHADOWS) {
        shadows::settle(cx, plan);
    }
    if plan.has(NestFlags::MAY_FAIL) {
        collective::barrier(cx, cx.team(plan.axes()));
    }
    match plan.has(NestFlags::ON_BLOCK) {
        true => merge::adopt(cx, plan.sole_runner(cx), plan.loops[0].axes()),
        false => merge::across(cx, plan.axes()),
    }
    cx.trace.phase(active.outer_phase);
}

impl Active {
    /// Whether it is tentative, and has turned out not to be fit to share out.
    fn is_refused(&self) -> bool {
        self.plan.has(NestFlags::TENTATIVE) && self.plan.axes() == 0
    }

    fn taking(self, cx: &Nests, tile: Tile) -> Active {
        cx.trace.phase(self.plan.phase());
        Active { tile: Some(tile), stages: None, stage: 0, position: None, ..self }
    }

    fn open(&mut self, cx: &Nests) {
        if let Some(tile) = &self.tile {
            if tile.is_last && !self.has_fetched {
                self.plan.exchange.fetch(cx);
            }
            self.stages = Some(tile.stages.clone());
            return;
        }
        // A replicated plan knows nothing of what is shadowed, and a claim that seems false is to be watched.
        if self.plan.has(NestFlags::SHADOWS) && (self.plan.axes() == 0 || cx.shadows.borrow().are_blind)
            || self.plan.belies_claim.get() && tries::is_unwatched(cx)
        {
            (self.stages, self.standing) = (Some(Rc::default()), Standing::Lost);
            return;
        }
        let exchanges =
            || std::iter::once(&self.plan.exchange).chain(self.schedule.as_ref().map(|each| &each.exchange));
        exchanges().skip(1).for_each(|exchange| exchange.fetch(cx));
        let stages =
            self.schedule.as_ref().and_then(|schedule| schedule.stages.as_ref()).unwrap_or(&self.plan.stages);
        let shadows = cx.shadows.borrow();
        self.can_undo =
            self.plan.has(NestFlags::SPECULATIVE) && (self.plan.has_beliefs || shadows.may_fail());
        if self.can_undo {
            let mut undo = cx.undo.borrow_mut();
            let is_alike = self.plan.has(NestFlags::CHECKS_ALIKE) && shadows.are_alike();
            undo.add_nest(cx, &self.plan, exchanges(), stages, is_alike);
            self.schedule.iter().for_each(|schedule| undo.add(schedule.in_levels.clone()));
        }
        exchanges().for_each(|exchange| exchange.open_sums(cx));
        stages
            .iter()
            .take(1)
            .filter(|first| !first.before.is_empty())
            .for_each(|first| transfer::run(cx, &[&first.before]));
        self.stages = Some(stages.clone());
    }

    /// Passes the remaining checkpoints without running an iteration or storing a value.
    fn abandon(&mut self, cx: &Nests) {
        for (number, stage) in
            self.stages.iter().flat_map(|stages| stages.iter().enumerate()).skip(self.stage)
        {
            if number > self.stage {
                stage.before.run_and_discard(cx);
            }
            stage.after.run_and_discard(cx);
        }
        self.stage = usize::MAX;
        self.close_sums(cx, true);
    }
}
