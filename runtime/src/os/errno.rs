//! The system's last error.
//!
//! It is noted where a statement or a routine fails, because the PEs' own traffic changes C's `errno`.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

static LAST: AtomicI32 = AtomicI32::new(0);

/// Gives the error's number.
pub fn note(error: &std::io::Error) -> i32 {
    error.raw_os_error().inspect(|&number| LAST.store(number, Relaxed)).unwrap_or(-1)
}

pub fn last() -> i32 {
    LAST.load(Relaxed)
}
