//! Runs a nest of shared loops, or an `ON` block, which is a nest of one iteration.
//!
//! Compiled code describes the nest, starts it, lets the symbol handler run if its schedule is
//! stale, asks for runs of iterations until there are none, and ends it.

pub(crate) mod access;
pub(crate) mod announce;
mod description;
pub mod error_exit;
pub mod fusion;
mod out_of_bounds;
mod pipeline;
pub(crate) mod plan;
pub(crate) mod schedule;
mod snapshot;
pub(crate) mod stage;
mod tiling;

use std::rc::Rc;

pub use crate::arrays::coherence::loops::Run;
use description::{Description, Item};
use plan::Plan;
use snapshot::Snapshot;
use stage::Stage;
use tiling::Tile;

use super::merge;
use crate::arrays::coherence::region::Storage;
use crate::arrays::coherence::transfer;
use crate::arrays::sets::indices::Indices;
use crate::interface::codes::nest;
use crate::trace::{self, Phase};
use crate::{collective, pe, per_pe, stats};
use schedule::Schedule;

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
    has_fetched: bool,
    has_settled: bool,
}

per_pe!(static DESCRIPTION: Description = Description::default());
per_pe!(pub(crate) static NESTS: Vec<Active> = Vec::new());

pub(crate) fn current<R>(action: impl FnOnce(&mut Active) -> R) -> R {
    NESTS.with(|nests| action(nests.last_mut().expect("a nest is running")))
}

/// `ranges` has a start, an end and a step for each loop that sections name. The first is the
/// outer loop. `axes` are those of the PEs that take part.
pub fn begin(site: i64, flags: i64, axes: i64, ranges: &[i64]) {
    DESCRIPTION.with(|description| description.begin(site, flags, axes, ranges));
}

/// Distributes a loop's own range.
pub fn distribute(number: i64, distribution: i64) {
    DESCRIPTION
        .with(|description| description.add(Item::Distribution, None, &[], &[&[number, distribution]]));
}

/// Makes a loop follow an array. `place` is a distribution, a dimension, a scale and a shift.
pub fn place(number: i64, array: Storage, shape: &[i64], place: &[i64]) {
    DESCRIPTION.with(|description| description.add(Item::Place, Some(array), shape, &[&[number], place]));
}

pub fn access(array: Storage, mode: i64, shape: &[i64], section: &[i64]) {
    DESCRIPTION.with(|description| description.add(Item::Access, Some(array), shape, &[&[mode], section]));
}

/// Fetches the sections that the nest reads.
pub fn start() {
    let plan = DESCRIPTION.with(|description| description.plan());
    plan.exchange.fetch();
    let outer_phase = trace::phase(plan.phase());
    activate(plan, outer_phase, true);
}

/// Starts a nest in a [`fusion`] behind the last, and leaves the fetching until that one has settled.
pub fn start_behind() {
    activate(DESCRIPTION.with(|description| description.plan()), current(|active| active.outer_phase), false);
}

fn activate(plan: Rc<Plan>, outer_phase: Phase, has_fetched: bool) {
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
        has_fetched,
        has_settled: false,
    };
    error_exit::start(&active);
    NESTS.with(|nests| nests.push(active));
}

/// The outer loop's next run on this PE, after any checkpoint that is due.
pub fn next() -> Option<Run> {
    pe::speculation::end();
    current(|active| {
        if active.stages.is_none() {
            active.open();
        }
        let (plan, stages) = (&active.plan, active.stages.as_deref().unwrap_or_default());
        loop {
            let Some(stage) = stages.get(active.stage) else {
                if active.tile.take().is_some_and(|tile| tile.is_last) {
                    plan.exchange.settle();
                    active.has_settled = true;
                }
                return None;
            };
            if let Some(run) =
                stage.work.next(&mut active.position, plan.loops[0].step, plan.has(nest::STRIDED))
            {
                // A pipeline comes back to the same iterations for each strip.
                let is_again =
                    |earlier: &Stage| earlier.strip.as_ref().is_some_and(|strip| !strip.is_empty());
                if plan.has(nest::COUNTED)
                    && !(stage.strip.is_some() && stages[..active.stage].iter().any(is_again))
                {
                    stats::add_shared_iterations(run.count() as u64);
                }
                if plan.has(nest::MAY_BREAK_OFF) && pe::count() > 1 {
                    error_exit::speculate();
                }
                return Some(run);
            }
            (active.stage, active.position) = (active.stage + 1, None);
            let transfers = [Some(&stage.after), stages.get(active.stage).map(|next| &next.before)];
            transfers
                .into_iter()
                .flatten()
                .filter(|each| !each.is_empty())
                .for_each(|each| transfer::run(&[each]));
        }
    })
}

fn with_own<R>(number: i64, action: impl FnOnce(&Indices, i64) -> R) -> R {
    current(|active| {
        let stage = active.stages.as_ref().and_then(|stages| stages.get(active.stage));
        let strip = stage.and_then(|stage| stage.strip.as_ref()).filter(|_| number == 1);
        action(strip.unwrap_or(&active.plan.own[number as usize]), active.plan.loops[number as usize].step)
    })
}

/// All of an inner loop's values on this PE, which are evenly spaced. The run may be empty.
pub fn inner_values(number: i64) -> Run {
    with_own(number, |own, step| {
        let from = if step > 0 { own.lo() } else { own.hi() };
        Run::next_in(own, from, step, true).unwrap_or(Run { first: step.signum(), last: 0, step })
    })
}

/// The first run on this PE of an inner loop that goes from `from` to `end` by `step`.
pub fn inner_next(number: i64, from: i64, end: i64, step: i64) -> Option<Run> {
    with_own(number, |own, _| {
        Run::next_in(&own.intersect(&Indices::of_loop(from, end, step)), from, step, false)
    })
}

/// Whether this PE is the one whose repeated work counts, of those along some axes.
pub fn is_first(axes: i64) -> bool {
    pe::grid().team(pe::me(), in_use(axes)).member(0) == pe::me()
}

/// Merges the scalars that have been offered for an inner loop.
pub fn merge_across(axes: i64) {
    merge::across(in_use(axes));
}

/// Those of some axes that the running nest has not had to give up.
fn in_use(axes: i64) -> u8 {
    axes as u8 & current(|active| active.plan.axes())
}

/// Settles the arrays that the nest wrote, and merges the scalars that have been offered.
pub fn end() {
    let active = NESTS.with(Vec::pop).expect("a nest is running");
    error_exit::check(&active);
    let plan = &active.plan;
    if !active.has_settled {
        plan.exchange.settle();
    }
    active.schedule.iter().for_each(|schedule| schedule.exchange.settle());
    snapshot::settle(plan, &active.snapshots);
    if plan.has(nest::MAY_FAIL) {
        collective::barrier(pe::grid().team(pe::me(), plan.axes()));
    }
    match plan.has(nest::ON_BLOCK) {
        true => merge::adopt(plan.sole_runner(), plan.loops[0].axes()),
        false => merge::across(plan.axes()),
    }
    trace::phase(active.outer_phase);
}

impl Active {
    fn taking(self, tile: Tile) -> Active {
        trace::phase(self.plan.phase());
        Active { tile: Some(tile), stages: None, stage: 0, position: None, ..self }
    }

    fn open(&mut self) {
        if let Some(tile) = &self.tile {
            if tile.is_last && !self.has_fetched {
                self.plan.exchange.fetch();
            }
            self.stages = Some(tile.stages.clone());
            return;
        }
        let exchanges =
            || std::iter::once(&self.plan.exchange).chain(self.schedule.as_ref().map(|each| &each.exchange));
        exchanges().skip(1).for_each(|exchange| exchange.fetch());
        exchanges().for_each(|exchange| exchange.open_sums());
        let stages =
            self.schedule.as_ref().and_then(|schedule| schedule.stages.as_ref()).unwrap_or(&self.plan.stages);
        stages
            .iter()
            .take(1)
            .filter(|first| !first.before.is_empty())
            .for_each(|first| transfer::run(&[&first.before]));
        self.stages = Some(stages.clone());
    }

    /// Passes the remaining checkpoints without running an iteration or storing a value.
    fn abandon(&mut self) {
        for (number, stage) in
            self.stages.iter().flat_map(|stages| stages.iter().enumerate()).skip(self.stage)
        {
            if number > self.stage {
                stage.before.run_and_discard();
            }
            stage.after.run_and_discard();
        }
    }
}
