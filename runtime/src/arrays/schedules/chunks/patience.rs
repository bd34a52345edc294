//! How long an iteration may run that the serial loop may never reach. On the data past an exit, it need not end.
//! A PE that loses patience gives up, so each may judge for itself, and no result depends on it.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::pe::Pe;

const LEAST: Duration = Duration::from_millis(100);
/// How much longer than a known iteration another may take.
const MARGIN: u32 = 8;

/// The time. A modelled run must be repeatable, so its clock goes by the statements that have run.
pub fn now(pe: &Pe) -> Instant {
    const NANOSECONDS_EACH: u64 = 10;
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    pe.trace
        .counted()
        .map_or_else(Instant::now, |count| *START + Duration::from_nanos(NANOSECONDS_EACH * count))
}

pub struct Patience {
    limit: Duration,
    /// The iteration that is being timed, and since when.
    timed: Option<(i64, Instant)>,
    /// The length of the serial part that is running, and when it started.
    serial: Option<(i64, Instant)>,
}

impl Patience {
    pub const fn new() -> Patience {
        Patience { limit: LEAST, timed: None, serial: None }
    }

    pub fn begin_attempt(&mut self) {
        self.timed = None;
    }

    /// The time counts from the first call for this iteration of the attempt.
    pub fn is_exhausted(&mut self, slot: i64, now: Instant) -> bool {
        let since = self.timed.filter(|timed| timed.0 == slot).map_or(now, |timed| timed.1);
        self.timed = Some((slot, since));
        now - since > self.limit
    }

    /// Comes before iterations that run as they are written, because one failed. With 0, there are none.
    pub fn begin_serial(&mut self, iterations: i64, now: Instant) {
        self.serial = (iterations > 0).then_some((iterations, now));
    }

    /// Comes if the loop goes on after them, which shows that iterations may rightly take so long.
    pub fn end_serial(&mut self, now: Instant) {
        if let Some((iterations, since)) = self.serial.take() {
            self.limit = self.limit.max(MARGIN * (now - since).div_f64(iterations as f64));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_once_a_long_iteration_has_turned_out_to_be_needed() {
        let (mut patience, start) = (Patience::new(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        assert!(!patience.is_exhausted(3, at(0)));
        assert!(!patience.is_exhausted(4, at(1)), "another iteration starts afresh");
        assert!(patience.is_exhausted(4, at(2)));
        patience.begin_serial(1, at(2));
        patience.end_serial(at(4));
        patience.begin_attempt();
        assert_eq!([5, 20, 22].map(|now| patience.is_exhausted(4, at(now))), [false, false, true]);
    }
}
