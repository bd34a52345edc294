//! Fortran input and output, byte for byte as gfortran's library does it.
//!
//! Every PE makes every call. PE 0 alone holds the files, so the others skip a statement that
//! writes to one. A `READ` is run by all, on copies of the unit that PE 0 feeds a buffer at a time.
//! Each PE handles internal files by itself.

pub(crate) mod ahead;
pub mod calls;
mod child;
pub(crate) mod connect;
pub(crate) mod conventions;
mod edit;
mod encoding;
pub(crate) mod environment;
mod error;
mod format;
mod formatted;
pub(crate) mod forwarding;
mod inquire;
pub(crate) mod interrupts;
mod item;
mod list;
mod lookback;
mod position;
mod records;
pub(crate) mod routines;
pub(crate) mod share;
pub(crate) mod solo;
mod specifiers;
mod statement;
mod stream;
pub(crate) mod tentative;
mod threads;
mod transfer;
mod unformatted;
mod unit;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::os::process;
use crate::pe::Pe;
use error::Error;
use threads::Files;

#[derive(Default)]
struct State {
    units: unit::Units,
    formats: format::Cache,
    /// More than one when a function in an item list does I/O of its own.
    statements: Vec<statement::Statement>,
    /// How the last statement with handlers ended.
    outcome: Option<Error>,
    /// The characters that the last statement took from its records, if it was a formatted `READ`.
    size: usize,
    threads: threads::Threads,
    /// The output calls of an iteration that runs ahead, which are not yet in its log.
    captured: Vec<u8>,
    /// The statements that were under way when such iterations began, as where a function in an item list has them.
    suspended: Vec<statement::Statement>,
}

/// The context of this layer.
#[derive(Clone, Copy)]
pub struct Io {
    pub(crate) pe: &'static Pe,
    files: &'static Files,
}

/// The process's units, which signal handlers and all its threads reach.
static FILES: Files = Files::new();

/// Whether some unit's buffer may hold output.
static BUFFERED: AtomicBool = AtomicBool::new(false);

impl Io {
    #[inline]
    pub(crate) fn of_process(pe: &'static Pe) -> Io {
        Io { pe, files: &FILES }
    }

    #[inline]
    fn with<T>(self, action: impl FnOnce(&mut State) -> T) -> T {
        self.files.with(action)
    }
}

/// For programs that C starts or ends, which never reach the runtime's own ending.
fn flush_at_exit() {
    extern "C" fn flush() {
        flush_all();
    }
    process::at_exit(flush);
}

/// Writes out what it can of every unit's buffer, for a program that is ending early. It is false
/// if the buffers are being changed just now, as they may be when a signal comes.
pub fn flush_all() -> bool {
    !BUFFERED.load(Relaxed) || FILES.try_with(|state| state.units.write_out()).is_some()
}

/// Whether a statement is under way, which code that a signal runs must not break into.
pub(crate) fn is_busy() -> bool {
    FILES.try_with(|state| state.statements.is_empty()) != Some(true)
}

/// Writes out every buffer unless a statement is under way.
pub(crate) fn flush_between_statements() {
    if BUFFERED.load(Relaxed) {
        FILES.try_with(|state| state.statements.is_empty().then(|| state.units.write_out()));
    }
}

/// Adds to a message what the other PEs must know of the units after PE 0 has run alone.
pub(crate) fn describe_units(io: Io, message: &mut Vec<u8>) {
    io.with(|state| state.units.describe(message));
}

pub(crate) fn adopt_units(io: Io, message: &[u8]) {
    io.with(|state| state.units.adopt(message));
}

/// Ends the records left open and writes out every buffer. A failure is a run-time error.
pub fn close_all(io: Io) {
    if io.pe.me() == 0 {
        io.with(|state| state.units.close_all()).unwrap_or_else(|message| io.pe.fail(&message));
    }
}

#[cfg(test)]
mod tests;
