//! `STOP`, `PAUSE` and their kin.

use std::io::Write;

use crate::io::calls::{flush_all, read_answer};
use crate::io::solo::{self, Call};
use crate::pe;

/// Writes one line to standard error, on PE 0.
pub(crate) fn say(parts: &[&[u8]]) {
    if solo::forward(Call::Say, &[], parts).is_none() && pe::me() == 0 {
        crate::os::libc::flush_foreign_streams();
        // There is nowhere left to report a failure.
        std::io::stderr().write_all(&[&parts.concat()[..], b"\n"].concat()).ok();
    }
}

fn announce(word: &[u8], message: &[u8]) {
    flush_all();
    say(&[word, message]);
}

pub fn stop() -> ! {
    solo::finish(0)
}

pub fn stop_code(code: i32) -> ! {
    announce(b"STOP ", code.to_string().as_bytes());
    solo::finish(code)
}

pub fn stop_text(message: &[u8]) -> ! {
    announce(b"STOP ", message);
    solo::finish(0)
}

pub fn error_stop(message: &[u8], status: i32) -> ! {
    announce(b"ERROR STOP ", message);
    solo::finish(status)
}

pub fn exit(status: i32) -> ! {
    solo::finish(status)
}

/// Ends with the status that a shell shows for `SIGABRT`.
pub fn abort() -> ! {
    announce(b"Program aborted.", b"");
    solo::finish(134)
}

pub fn backtrace() {
    let routines = if pe::me() == 0 { pe::backtrace::routines() } else { String::new() };
    announce(b"Backtrace:", routines.as_bytes());
}

pub fn runtime_error(message: &[u8], at: &[u8]) -> ! {
    solo::fail(&String::from_utf8_lossy(&[at, b": ", message].concat()))
}

pub fn pause(message: &[u8]) {
    announce(b"PAUSE ", message);
    say(&[b"To resume execution, type go.  Other input will terminate the job."]);
    if read_answer() != b"go" {
        stop();
    }
    say(&[b"RESUMED"]);
}
