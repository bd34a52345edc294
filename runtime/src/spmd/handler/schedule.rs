//! Schedules: what an irregular loop fetches and sends back, and in what order it runs.

use std::rc::Rc;

use super::levels::{self, Log};
use super::tracker::Tracker;
use crate::spmd::codes::mode;
use crate::spmd::exchange::{Exchange, Kind};
use crate::spmd::nest::announce;
use crate::spmd::nest::plan::{Access, Plan};
use crate::spmd::nest::stage::Stage;
use crate::spmd::runs::Runs;

pub struct Schedule {
    pub exchange: Exchange,
    /// `None` if the iterations are independent.
    pub stages: Option<Rc<[Stage]>>,
}

/// The values and the versions of the arrays that a slice reads.
pub struct Key {
    scalars: Vec<u8>,
    /// `None` where versions are not kept.
    versions: Option<Vec<i64>>,
}

impl Key {
    pub fn new(plan: &Plan, scalars: Vec<u8>) -> Key {
        let regions = plan
            .accesses
            .iter()
            .filter(|access| access.is(mode::STEERS))
            .map(|access| &access.section.view.region);
        Key {
            scalars,
            versions: regions.map(|region| (!plan.scope.inside).then(|| region.version.get())).collect(),
        }
    }
}

/// The schedules of one plan. Versions only rise, so older ones are of no more use.
#[derive(Default)]
pub struct Schedules {
    versions: Option<Vec<i64>>,
    by_scalars: Vec<(Vec<u8>, Rc<Schedule>)>,
}

impl Schedules {
    pub fn find(&mut self, key: &Key) -> Option<Rc<Schedule>> {
        if key.versions.is_none() || key.versions != self.versions {
            *self = Schedules { versions: key.versions.clone(), by_scalars: Vec::new() };
        }
        self.by_scalars.iter().find(|known| known.0 == key.scalars).map(|known| known.1.clone())
    }

    pub fn keep(&mut self, key: Key, schedule: Rc<Schedule>) {
        /// Enough for the passes of an FFT.
        const MOST: usize = 48;
        self.by_scalars.truncate(MOST - 1);
        self.by_scalars.insert(0, (key.scalars, schedule));
    }
}

impl Schedule {
    pub(super) fn new(plan: &Plan, trackers: &[Tracker], log: Log) -> Schedule {
        let mut sets: Vec<[Runs; 2]> =
            trackers.iter().map(|each| [each.reads.to_runs(), each.writes.to_runs()]).collect();
        let stages = trackers
            .iter()
            .any(|each| each.ordered)
            .then(|| levels::stages(plan, trackers, log, &mut sets).into());
        let mut own = Vec::new();
        for (tracker, [reads, writes]) in trackers.iter().zip(sets).filter(|(tracker, _)| tracker.inspected) {
            let same = |access: &&Access| Rc::ptr_eq(&access.section.view.region, &tracker.region);
            let is_written = plan.accesses.iter().filter(same).any(|access| access.is(mode::WRITE));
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
        Schedule { exchange: announce::exchange(plan, own), stages }
    }
}
