//! Ending all ranks after a run-time error, with one message.
//!
//! A rank that fails tells PE 0, which writes out its output, prints the message and aborts the job.
//! If PE 0 is too busy to notice, the lowest-numbered of the failed ranks does the last two.

use super::library::{Library, Tag};
use std::time::{Duration, Instant};

/// PE 0 may have output to write that comes before another's failure. It goes on until it has waited
/// for `STALL` at a stretch, or for `GRACE` in all.
const STALL: Duration = Duration::from_millis(50);
const GRACE: Duration = Duration::from_millis(300);
/// How long a failed rank gives PE 0.
const PATIENCE: Duration = Duration::from_millis(600);
/// Time for a notice to arrive, or for `mpirun` to pass on output.
const DELIVERY: Duration = Duration::from_millis(100);

/// The failure of the lowest-numbered PE that has told PE 0 of one, and when the first did.
#[derive(Default)]
pub struct Notices(Option<(usize, Vec<u8>, Instant)>);

impl Notices {
    /// On PE 0, which has been waiting for `waited`: the message of a failure that it must now act on.
    pub fn check(&mut self, library: &Library, waited: Duration) -> Option<&[u8]> {
        let mut message = Vec::new();
        if let Some(envelope) = library.try_receive(None, Tag::Failure, &mut message)
            && self.0.as_ref().is_none_or(|(pe, ..)| envelope.from() < *pe)
        {
            let since = self.0.as_ref().map_or_else(Instant::now, |(.., since)| *since);
            self.0 = Some((envelope.from(), message, since));
        }
        let (_, message, since) = self.0.as_ref()?;
        (waited > STALL || since.elapsed() > GRACE).then_some(message)
    }
}

/// Ends the job. `tell` is called on one of the ranks that come here.
pub fn end_job(library: &Library, me: usize, count: usize, message: &str, code: i32, tell: impl FnOnce()) {
    let is_told_within = |time: Duration| {
        let start = Instant::now();
        while library.try_receive(None, Tag::Told, &mut Vec::new()).is_none() {
            if start.elapsed() >= time {
                return false;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        true
    };
    let silence = |pes: std::ops::Range<usize>| pes.for_each(|pe| library.notify(pe, Tag::Told, &[]));
    let mut told = false;
    if me != 0 {
        library.notify(0, Tag::Failure, message.as_bytes().to_vec().leak());
        told = is_told_within(PATIENCE);
    }
    if !told {
        silence(me + 1..count);
        told = is_told_within(if me == 0 { Duration::ZERO } else { DELIVERY });
    }
    if told {
        // The teller aborts the job long before this is over.
        std::thread::sleep(10 * PATIENCE);
    } else {
        silence(0..me.min(1));
        tell();
        is_told_within(DELIVERY);
    }
    library.abort_all(code);
}
