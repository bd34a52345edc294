//! The system's last error, for `IERRNO`, `GERROR` and `PERROR`.

use crate::io::Io;
use crate::io::calls::{self, flush_all};
use crate::io::share;
use crate::os::errno::{last, note};
use crate::text::{text_assign, trim};

/// Runs `action` on PE 0, and gives every PE 0 or the system's number for its error.
pub(super) fn share_status(io: Io, action: impl FnOnce() -> std::io::Result<()>) -> i32 {
    share::number(io.pe, || action().map_or_else(|error| note(&error).into(), |()| 0)) as i32
}

pub fn ierrno(io: Io) -> i32 {
    share::number(io.pe, || last().into()) as i32
}

fn description() -> Vec<u8> {
    let text = std::io::Error::from_raw_os_error(last()).to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}

pub fn gerror(io: Io, message: &mut [u8]) {
    text_assign(message, &share::bytes(io.pe, description));
}

pub fn perror(io: Io, prefix: &[u8]) {
    flush_all(io);
    let prefix = trim(prefix);
    calls::say(io, &[prefix, if prefix.is_empty() { b"" } else { b": " }, &description()]);
}
