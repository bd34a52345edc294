//! Schedules: what an irregular loop fetches and sends back, and in what order it runs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::access::Access;
use super::stage::Stage;
use crate::arrays::coherence::exchange::Exchange;
use crate::arrays::coherence::uses::Scope;
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::memory::Places;
use crate::interface::codes::Mode;

pub struct Schedule {
    pub exchange: Exchange,
    /// `None` if the iterations are independent.
    pub stages: Option<Rc<[Stage]>>,
    /// In a speculative nest, all that this PE writes in the stages. The exchange has only what it writes last.
    pub in_levels: Rc<[Places]>,
    /// Where the iterations add to the arrays whose sums keep their order.
    pub spans: Vec<Span>,
    /// See [`contention`](super::contention).
    pub contested: OnceCell<Rc<Runs>>,
}

/// The offsets between which the symbol handler saw some iterations touch an array through one access.
pub struct Span {
    pub access: usize,
    pub iterations: (i64, i64),
    pub offsets: (i64, i64),
}

/// The values and the versions of the arrays that a slice reads.
pub struct ScheduleKey {
    scalars: Vec<u8>,
    /// `None` where versions are not kept.
    versions: Option<Vec<i64>>,
}

impl ScheduleKey {
    pub fn new(accesses: &[Access], scope: Scope, scalars: Vec<u8>) -> ScheduleKey {
        let regions = accesses
            .iter()
            .filter(|access| access.is(Mode::INDEX_ARRAY))
            .map(|access| &access.section.view.region);
        ScheduleKey {
            scalars,
            versions: regions.map(|region| (!scope.inside).then(|| region.version.get())).collect(),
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
    pub fn find(&mut self, key: &ScheduleKey) -> Option<Rc<Schedule>> {
        if key.versions.is_none() || key.versions != self.versions {
            *self = Schedules { versions: key.versions.clone(), by_scalars: Vec::new() };
        }
        self.by_scalars.iter().find(|known| known.0 == key.scalars).map(|known| known.1.clone())
    }

    pub fn keep(&mut self, key: ScheduleKey, schedule: Rc<Schedule>) {
        /// Enough for the passes of an FFT.
        const MOST: usize = 48;
        self.by_scalars.truncate(MOST - 1);
        self.by_scalars.insert(0, (key.scalars, schedule));
    }
}
