//! `STOP`, `PAUSE` and their kin.

use crate::io::Io;
use crate::io::calls::{flush_all, read_answer, say};
use crate::io::forwarding;
use crate::os::backtrace;

fn announce(io: Io, word: &[u8], message: &[u8]) {
    flush_all(io);
    say(io, &[word, message]);
}

pub fn stop(io: Io) -> ! {
    forwarding::finish(io.pe, 0)
}

pub fn stop_code(io: Io, code: i32) -> ! {
    announce(io, b"STOP ", code.to_string().as_bytes());
    forwarding::finish(io.pe, code)
}

pub fn stop_text(io: Io, message: &[u8]) -> ! {
    announce(io, b"STOP ", message);
    forwarding::finish(io.pe, 0)
}

pub fn error_stop(io: Io, message: &[u8], status: i32) -> ! {
    announce(io, b"ERROR STOP ", message);
    forwarding::finish(io.pe, status)
}

pub fn exit(io: Io, status: i32) -> ! {
    forwarding::finish(io.pe, status)
}

/// Ends with the status that a shell shows for `SIGABRT`.
pub fn abort(io: Io) -> ! {
    announce(io, b"Program aborted.", b"");
    forwarding::finish(io.pe, 134)
}

pub fn backtrace(io: Io) {
    let routines = if io.pe.me() == 0 { backtrace::routines() } else { String::new() };
    announce(io, b"Backtrace:", routines.as_bytes());
}

pub fn runtime_error(io: Io, message: &[u8], at: &[u8]) -> ! {
    forwarding::fail(io.pe, &String::from_utf8_lossy(&[at, b": ", message].concat()))
}

pub fn pause(io: Io, message: &[u8]) {
    announce(io, b"PAUSE ", message);
    say(io, &[b"To resume execution, type go.  Other input will terminate the job."]);
    if read_answer(io) != b"go" {
        stop(io);
    }
    say(io, &[b"RESUMED"]);
}
