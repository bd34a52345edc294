//! Fits the [ordered sums](crate::arrays::schedules::terms) of a nest's loops to its plan.

use std::rc::Rc;

use super::plan::Plan;
use super::{Active, Run, contention, current};
use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::operator::Operator;
use crate::arrays::schedules::Nests;
use crate::arrays::schedules::terms::{Course, Sums};
use crate::arrays::sets::runs::Runs;
use crate::grid::Team;
use crate::interface::codes::Mode;
use crate::pe::collective;

/// PEs that wait for one another within an iteration look for full logs after this many.
const BETWEEN_LOOKS: i64 = 64;

/// Those of a running nest.
#[derive(Default)]
pub struct Ordered {
    /// By the number of their loop.
    loops: Vec<Option<Sums>>,
    /// The PEs that share this one's outer iterations, if they must come to a round together.
    partners: Option<Team>,
    /// The outer iterations that must defer their terms for arrays, unless all must.
    contested: Option<Rc<Runs>>,
    /// Whether the run at hand need not.
    is_free: bool,
}

/// How compiled code describes a loop that has ordered sums.
pub struct Opening<'a> {
    pub number: usize,
    /// Its own axes, and those of the loops in it.
    pub axes: u8,
    /// The axes along which the PEs merge scalars in the middle of its iterations.
    pub merging: u8,
    pub is_batch: bool,
    pub stamp_length: usize,
    /// The operator of each scalar.
    pub scalars: &'a [i64],
}

/// The PEs that have iterations of a loop, in serial order, if each has one stretch of them.
fn stretches(cx: &Nests, of: &Loop) -> Option<Vec<usize>> {
    let sets = cx.team(of.axes()).members().map(|pe| (of.on(pe), pe)).filter(|each| !each.0.is_empty());
    let mut ends = Vec::from_iter(sets.map(|(set, pe)| (set.lo(), set.hi(), pe)));
    ends.sort_unstable();
    ends.windows(2).all(|pair| pair[0].1 < pair[1].0).then_some(())?;
    if of.step < 0 {
        ends.reverse();
    }
    Some(ends.into_iter().map(|each| each.2).collect())
}

impl Active {
    fn new_sums(&mut self, cx: &Nests, opening: &Opening) -> Sums {
        let (plan, is_outer): (&Plan, _) = (&self.plan, opening.number == 0);
        let (own, team) = (&plan.loops[opening.number], cx.team(opening.axes & plan.axes()));
        let levels = self.schedule.as_ref().and_then(|each| each.stages.as_ref());
        let is_in_order = !is_outer || levels.unwrap_or(&plan.stages).len() <= 1;
        // Otherwise a PE may be waiting at a checkpoint for this one.
        let is_plain = !is_outer
            || levels.is_none()
                && is_in_order
                && !plan.accesses.iter().any(|access| access.is(Mode::CARRIED));
        let merges = cx.team(opening.merging & plan.axes()).len() > 1;
        if is_outer && is_plain && merges {
            self.ordered.partners = Some(cx.team(plan.axes() & !own.axes()));
        }
        let has_stretches = cx.team(own.axes()).len() > 1;
        let course = Course {
            team,
            stretches: has_stretches.then(|| stretches(cx, own)).flatten(),
            is_innermost: cx.team(own.axes()).len() == team.len(),
            is_in_order,
            may_pause: is_plain && !merges && !opening.is_batch,
            is_batch: opening.is_batch,
            stamp_length: opening.stamp_length,
        };
        let exchanges = [Some(&plan.exchange), self.schedule.as_ref().map(|each| &each.exchange)];
        let arrays = exchanges.into_iter().flatten().filter(|_| is_outer).flat_map(|each| each.committers());
        let arrays = Vec::from_iter(arrays);
        if is_outer && course.may_pause {
            let known = self.schedule.as_ref().map_or(&plan.contested, |schedule| &schedule.contested);
            let find = || Rc::new(contention::contested_iterations(plan, self.schedule.as_deref(), &arrays));
            self.ordered.contested = Some(known.get_or_init(find).clone());
        }
        Sums::new(course, opening.scalars.iter().map(|&each| Operator(each).bytes()), arrays)
    }

    /// Follows the last iteration on this PE, or the one that it `has_left`.
    pub(super) fn close_sums(&mut self, cx: &Nests, has_left: bool) {
        if let Some(Some(sums)) = self.ordered.loops.first_mut() {
            sums.close(cx, has_left, &mut cx.spare_logs.borrow_mut());
        }
    }
}

impl Ordered {
    /// Comes before a run of the outer loop, and says how much of that to run. Partners join their rounds here.
    pub(super) fn before_run(&mut self, cx: &Nests, run: Run) -> Option<Run> {
        if let Some(contested) = &self.contested {
            let (part, is_contested) = contention::first_part(contested, run);
            self.is_free = !is_contested;
            return (part != run).then_some(part);
        }
        let (partners, sums) = (self.partners?, self.loops[0].as_mut()?);
        loop {
            let mut is_full = [u8::from(sums.is_full())];
            collective::overlay(cx, partners, &mut is_full);
            if is_full[0] == 0 {
                return Some(Run {
                    last: run.first + (run.count().min(BETWEEN_LOOKS) - 1) * run.step,
                    ..run
                });
            }
            sums.pause(cx);
        }
    }
}

/// Comes before a loop of the running nest. It says whether this PE is to make its updates itself.
pub fn open(cx: &Nests, opening: Opening) -> bool {
    current(cx, |active| {
        let loops = &mut active.ordered.loops;
        loops.resize_with(loops.len().max(opening.number + 1), || None);
        let sums = loops[opening.number].take().unwrap_or_else(|| active.new_sums(cx, &opening));
        active.ordered.loops[opening.number].insert(sums).open(cx, &mut cx.spare_logs.borrow_mut())
    })
}

/// Whether the outer loop's run at hand adds to no element that another PE adds to.
pub fn is_free(cx: &Nests) -> bool {
    current(cx, |active| active.ordered.is_free)
}

#[inline]
pub fn with<R>(cx: &Nests, number: i64, action: impl FnOnce(&mut Sums) -> R) -> R {
    current(cx, |active| action(active.ordered.loops[number as usize].as_mut().expect("its sums are open")))
}

/// Follows an inner loop. The sums of the outer one are closed when it has no more runs.
pub fn close(cx: &Nests, number: i64) {
    with(cx, number, |sums| sums.close(cx, false, &mut cx.spare_logs.borrow_mut()));
}
