//! How long a waiting PE spins before it sleeps.
//!
//! Waking from sleep costs tens of microseconds, so a PE with a core to itself spins through all but
//! long waits. Where other processes want the core, spinning only keeps the awaited PE from running.

use crate::os::scheduler;
use std::time::{Duration, Instant};

const ALONE: Duration = Duration::from_millis(4);
const CROWDED: Duration = Duration::from_micros(40);
/// A core is crowded if it was taken away more often than once in `CALM`, judged over `WINDOW`.
const CALM: Duration = Duration::from_millis(15);
const WINDOW: Duration = Duration::from_millis(60);

pub struct Patience {
    spin: Duration,
    window_start: Instant,
    preemptions: i64,
}

impl Patience {
    pub fn new() -> Patience {
        Patience { spin: ALONE, window_start: Instant::now(), preemptions: scheduler::preemptions() }
    }

    /// Whether a PE that began to wait at `start` should spin on.
    pub fn lasts(&mut self, start: Instant) -> bool {
        let now = Instant::now();
        let waited = now - start;
        if waited >= CROWDED && now - self.window_start >= WINDOW {
            let preemptions = scheduler::preemptions();
            let crowded = CALM * (preemptions - self.preemptions) as u32 > now - self.window_start;
            *self = Patience { spin: if crowded { CROWDED } else { ALONE }, window_start: now, preemptions };
        }
        waited < self.spin
    }
}
