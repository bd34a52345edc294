//! Makes a schedule of what the slice has reported.

use std::rc::Rc;

use super::levels::{self, References};
use super::tracker::Tracker;
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::uses::Kind;
use crate::arrays::schedules::nest::access::Access;
use crate::arrays::schedules::nest::announce;
use crate::arrays::schedules::nest::plan::Plan;
use crate::arrays::schedules::nest::schedule::{Schedule, Span};
use crate::arrays::sets::runs::Runs;
use crate::interface::codes::Mode;

pub fn build(cx: &Arrays, plan: &Plan, trackers: &[Tracker], log: References, spans: Vec<Span>) -> Schedule {
    let mut sets: Vec<[Runs; 2]> =
        trackers.iter().map(|each| [each.reads.to_runs(), each.writes.to_runs()]).collect();
    let ordered = trackers.iter().zip(&sets).filter(|(each, _)| each.ordered);
    let in_levels = ordered.map(|(each, [_, writes])| each.region.places_of(each.offsets(writes))).collect();
    let stages = trackers
        .iter()
        .any(|each| each.ordered)
        .then(|| levels::stages(cx, plan, trackers, log, &mut sets).into());
    let mut own = Vec::new();
    for (tracker, [reads, writes]) in trackers.iter().zip(sets).filter(|(tracker, _)| tracker.inspected) {
        let same = |access: &&Access| Rc::ptr_eq(&access.section.view.region, &tracker.region);
        let is_written = plan.accesses.iter().filter(same).any(|access| access.is(Mode::WRITE));
        if tracker.operator.is_none() && !plan.scope.inside {
            own.push((tracker.region.clone(), Kind::Read, tracker.offsets(&reads)));
        }
        if is_written {
            own.push((
                tracker.region.clone(),
                tracker.operator.map_or(Kind::Write, Kind::Sum),
                tracker.offsets(&writes),
            ));
        }
    }
    Schedule {
        exchange: announce::exchange(cx, plan, own),
        stages,
        in_levels,
        spans,
        contested: Default::default(),
    }
}
