//! What a PE does on a signal: it writes out its output, and then dies of the signal.

use super::{FAILING, ROLE, Role, flush_output, me};
use crate::sys::process;
use crate::sys::signal::{self, Signal};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

/// Signals that ask the program to end.
pub(super) const REQUESTS: [Signal; 4] =
    [Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP, Signal::CPU_LIMIT];
const CRASHES: [Signal; 5] =
    [Signal::SEGMENTATION, Signal::BUS, Signal::ARITHMETIC, Signal::ILLEGAL, Signal::ABORT];

/// The signal that is ending this PE, or zero.
static CAUSE: AtomicI32 = AtomicI32::new(0);
/// The same, while it waits for the output buffers to be left in order.
static DEFERRED: AtomicI32 = AtomicI32::new(0);

pub(super) fn install() {
    signal::use_own_stack();
    for signal in REQUESTS.into_iter().filter(|signal| !signal.is_ignored()) {
        signal.handle(on_request);
    }
    for signal in CRASHES {
        signal.handle(on_crash);
    }
    // The write then fails with an error that names the cause. Unlike ignoring a signal, a handler
    // is not passed on to the commands that the program runs.
    extern "C" fn carry_on(_: Signal) {}
    Signal::PIPE.handle(carry_on);
    Signal::FILE_LIMIT.handle(carry_on);
    // For a routine in another language that calls `exit`.
    extern "C" fn on_exit() {
        flush_output();
    }
    process::at_exit(on_exit);
}

pub(super) extern "C" fn on_request(signal: Signal) {
    if begin_dying(signal) {
        flush_and_die(signal);
    }
}

extern "C" fn on_crash(signal: Signal) {
    if begin_dying(signal) {
        flush_output();
    }
    die();
}

/// False if an earlier signal is ending the PE already.
fn begin_dying(signal: Signal) -> bool {
    let first = CAUSE.compare_exchange(0, signal.0, Relaxed, Relaxed).is_ok();
    if first {
        // Output can block for ever, on a pipe that nobody reads.
        extern "C" fn give_up(_: Signal) {
            die();
        }
        Signal::ALARM.handle(give_up);
        signal::alarm_in_a_second();
    }
    first
}

fn flush_and_die(signal: Signal) {
    if FAILING.get() || flush_output() {
        die();
    }
    DEFERRED.store(signal.0, Relaxed);
}

/// Acts on a signal that came while the output buffers were being changed.
#[inline]
pub(crate) fn honour_deferred() {
    #[cold]
    fn retry() {
        flush_and_die(Signal(DEFERRED.swap(0, Relaxed)));
    }
    if DEFERRED.load(Relaxed) != 0 {
        retry();
    }
}

fn die() -> ! {
    let signal = Signal(CAUSE.load(Relaxed));
    match ROLE.get() {
        Role::Alone => process::report(format_args!("error: the program {signal}")),
        Role::Forked { supervisor, .. } if me() == 0 && process::parent() != supervisor => {
            process::report(format_args!(
                "error: the program's parent process was killed, so its PEs end too"
            ));
        }
        Role::Forked { .. } => {}
    }
    signal.die()
}
