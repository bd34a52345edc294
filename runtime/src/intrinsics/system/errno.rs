//! The system's last error, for `IERRNO`, `GERROR` and `PERROR`.
//!
//! It is noted where a statement or a routine fails, because the PEs' own traffic changes C's `errno`.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use crate::io::calls::flush_all;
use crate::io::share;
use crate::text::{text_assign, trim};

pub(crate) const BAD_DESCRIPTOR: i32 = 9;

static LAST: AtomicI32 = AtomicI32::new(0);

/// Gives the error's number.
pub(crate) fn note(error: &std::io::Error) -> i32 {
    error.raw_os_error().inspect(|&number| LAST.store(number, Relaxed)).unwrap_or(-1)
}

/// Runs `action` on PE 0, and gives every PE 0 or the system's number for its error.
pub(super) fn share_status(action: impl FnOnce() -> std::io::Result<()>) -> i32 {
    share::number(|| action().map_or_else(|error| note(&error).into(), |()| 0)) as i32
}

pub fn ierrno() -> i32 {
    share::number(|| LAST.load(Relaxed).into()) as i32
}

fn description() -> Vec<u8> {
    let text = std::io::Error::from_raw_os_error(LAST.load(Relaxed)).to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}

pub fn gerror(message: &mut [u8]) {
    text_assign(message, &share::bytes(description));
}

pub fn perror(prefix: &[u8]) {
    flush_all();
    let prefix = trim(prefix);
    super::stop::say(&[prefix, if prefix.is_empty() { b"" } else { b": " }, &description()]);
}
