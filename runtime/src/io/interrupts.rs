//! Signals whose handlers must not break into input or output. Each is raised again when that is over.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::os::signal::Signal;

/// A bit for each signal that waits.
pub(super) struct Deferred(AtomicU64);

pub(super) static UNTIL_FREE: Deferred = Deferred(AtomicU64::new(0));
pub(super) static UNTIL_STATEMENT_ENDS: Deferred = Deferred(AtomicU64::new(0));
static HAS_HANDLERS: AtomicBool = AtomicBool::new(false);

impl Deferred {
    fn add(&self, signal: Signal) {
        self.0.fetch_or(1 << (signal.0 - 1), Relaxed);
    }

    #[inline]
    pub fn raise(&self) {
        #[cold]
        fn raise_each(bits: u64) {
            (0..64).filter(|index| bits >> index & 1 != 0).for_each(|index| Signal(index + 1).raise());
        }
        if self.0.load(Relaxed) != 0 {
            raise_each(self.0.swap(0, Relaxed));
        }
    }
}

/// For a signal that came while the buffers were being changed.
pub fn raise_when_free(signal: Signal) {
    UNTIL_FREE.add(signal);
}

/// For a signal that came during a statement.
pub fn raise_after_statement(signal: Signal) {
    UNTIL_STATEMENT_ENDS.add(signal);
}

/// Says that the program handles signals, so that waits must let them in.
pub fn expect_handlers() {
    HAS_HANDLERS.store(true, Relaxed);
}

pub fn has_handlers() -> bool {
    HAS_HANDLERS.load(Relaxed)
}
