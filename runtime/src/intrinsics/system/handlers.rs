//! `SIGNAL`, `ALARM` and `KILL`.
//!
//! A handler changes the program's variables at a moment that the PEs could not agree on, so a program
//! that deals with signals runs on one PE.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::errno::share_status;
use crate::io::calls::flush_all;
use crate::os::c;
use crate::os::signal::Signal;
use crate::pe::{self, signals};

const SIGNALS: usize = 64;

pub(crate) type Handler = extern "C" fn(i32);

thread_local! {
    static HANDLERS: [Cell<Option<Handler>>; SIGNALS] = const { [const { Cell::new(None) }; SIGNALS] };
    /// Every handler that the program has given.
    static KNOWN: RefCell<Vec<Handler>> = const { RefCell::new(Vec::new()) };
}
static ANY: AtomicBool = AtomicBool::new(false);
/// A bit for each signal that came during a statement of input or output.
static DEFERRED: AtomicU64 = AtomicU64::new(0);

pub(crate) fn any() -> bool {
    ANY.load(Relaxed)
}

extern "C" fn deliver(signal: Signal) {
    let index = signal.0 as usize - 1;
    // A fault would come again at once.
    if crate::io::is_busy() && !signals::is_fault(signal) {
        DEFERRED.fetch_or(1 << index, Relaxed);
    } else if let Some(handler) = HANDLERS.with(|handlers| handlers[index].get()) {
        handler(signal.0);
    }
}

#[inline]
pub(crate) fn run_deferred() {
    if DEFERRED.load(Relaxed) != 0 {
        let deferred = DEFERRED.swap(0, Relaxed);
        (0..SIGNALS as i32)
            .filter(|index| deferred >> index & 1 != 0)
            .for_each(|index| deliver(Signal(index + 1)));
    }
}

/// Gives what `SIGNAL` gives: 0 if the signal had its usual effect, 1 if it was ignored, the low bits of the
/// handler's address, or -1 if it cannot be handled.
fn replace(number: i32, handler: Option<Handler>, install: impl FnOnce(Signal)) -> i32 {
    pe::run_alone();
    let signal = Signal(number);
    if !(1..=SIGNALS as i32).contains(&number) || signal == Signal::KILL || signal == Signal::STOP {
        return -1;
    }
    let before = HANDLERS.with(|handlers| handlers[number as usize - 1].replace(handler));
    let before = before.map_or(signal.is_ignored().into(), token);
    install(signal);
    before
}

fn token(handler: Handler) -> i32 {
    handler as usize as i32
}

pub(crate) fn signal_procedure(number: i32, handler: Option<Handler>) -> i32 {
    ANY.store(true, Relaxed);
    KNOWN.with_borrow_mut(|known| {
        known.extend(handler.filter(|&new| known.iter().all(|&old| token(old) != token(new))))
    });
    replace(number, handler, |signal| signal.handle_on_program_stack(deliver))
}

/// An action of 1 ignores the signal. The value that `SIGNAL` gave for a handler brings that back, and any other
/// restores the usual effect.
pub fn signal_action(number: i32, action: i32) -> i32 {
    match KNOWN.with_borrow(|known| known.iter().copied().find(|&handler| token(handler) == action)) {
        Some(handler) => signal_procedure(number, Some(handler)),
        None if action == 1 => replace(number, None, Signal::ignore),
        None => replace(number, None, signals::restore),
    }
}

/// Gives the seconds that an earlier alarm had left.
pub fn alarm(seconds: i32) -> i32 {
    c::alarm(seconds as u32) as i32
}

pub fn kill(process: i32, signal: i32) -> i32 {
    flush_all();
    share_status(|| if c::kill(process, signal) == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) })
}
