//! The program's own signal handlers, which `SIGNAL` installs.
//!
//! A handler changes the program's variables at a moment that the PEs could not agree on, so a program
//! that deals with signals runs on one PE.

use std::cell::{Cell, RefCell};

use super::alone::run_alone;
use super::{Process, signals};
use crate::io::{self, interrupts};
use crate::os::signal::Signal;

const SIGNALS: usize = 64;

pub(crate) type Handler = extern "C" fn(i32);

thread_local! {
    static HANDLERS: [Cell<Option<Handler>>; SIGNALS] = const { [const { Cell::new(None) }; SIGNALS] };
    /// Every handler that the program has given.
    static KNOWN: RefCell<Vec<Handler>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn deliver(signal: Signal) {
    let index = signal.0 as usize - 1;
    // A fault would come again at once.
    if io::is_busy() && !signals::is_fault(signal) {
        interrupts::raise_after_statement(signal);
    } else if let Some(handler) = HANDLERS.with(|handlers| handlers[index].get()) {
        handler(signal.0);
    }
}

/// Gives what `SIGNAL` gives: 0 if the signal had its usual effect, 1 if it was ignored, the low bits of the
/// handler's address, or -1 if it cannot be handled.
fn replace(cx: &Process, number: i32, handler: Option<Handler>, install: impl FnOnce(Signal)) -> i32 {
    run_alone(cx);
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

pub(crate) fn signal_procedure(cx: &Process, number: i32, handler: Option<Handler>) -> i32 {
    interrupts::expect_handlers();
    KNOWN.with_borrow_mut(|known| {
        known.extend(handler.filter(|&new| known.iter().all(|&old| token(old) != token(new))))
    });
    replace(cx, number, handler, |signal| signal.handle_on_program_stack(deliver))
}

/// An action of 1 ignores the signal. The value that `SIGNAL` gave for a handler brings that back, and any other
/// restores the usual effect.
pub fn signal_action(cx: &Process, number: i32, action: i32) -> i32 {
    match KNOWN.with_borrow(|known| known.iter().copied().find(|&handler| token(handler) == action)) {
        Some(handler) => signal_procedure(cx, number, Some(handler)),
        None if action == 1 => replace(cx, number, None, Signal::ignore),
        None => replace(cx, number, None, signals::restore),
    }
}
