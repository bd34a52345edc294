//! What a PE does on a signal: it writes out its output, and then dies of the signal.
//!
//! No handler communicates or allocates. Where that is needed, it has the interrupted code do it, and returns.

use super::{Process, Role, current};
use crate::arrays::schedules::nest::error_exit;
use crate::io;
use crate::os::interrupted::Context;
use crate::os::signal::{self, Signal};
use crate::os::{backtrace, c, process, traps};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};
use std::time::Duration;

/// Signals that ask the program to end.
const REQUESTS: [Signal; 4] = [Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP, Signal::CPU_LIMIT];

/// The other signals that end a process, which a library may have taken for itself. The last are the
/// real-time signals.
fn optional_requests() -> impl Iterator<Item = Signal> {
    [Signal::QUIT, Signal::USER_1, Signal::USER_2, Signal::ALARM]
        .into_iter()
        .chain([c::SIGPROF, c::SIGIO, c::SIGPWR].into_iter().chain(34..=64).map(Signal))
}

/// The signals that end the program, with its output written.
pub(super) fn requests() -> impl Iterator<Item = Signal> {
    REQUESTS.into_iter().chain(optional_requests())
}

const CRASHES: [Signal; 5] =
    [Signal::SEGMENTATION, Signal::BUS, Signal::ARITHMETIC, Signal::ILLEGAL, Signal::ABORT];

/// The signal that is ending this PE, or zero.
static CAUSE: AtomicI32 = AtomicI32::new(0);
/// Whether the PE waits for the output buffers to be left in order, before it dies.
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static FLUSHES_REGULARLY: AtomicBool = AtomicBool::new(false);

pub(super) fn install() {
    signal::use_own_stack();
    for signal in REQUESTS.into_iter().filter(|signal| !signal.is_ignored()) {
        signal.handle(on_request);
    }
    for signal in optional_requests().filter(|signal| signal.has_default_action()) {
        signal.handle(on_request);
    }
    for signal in CRASHES {
        signal.handle_with_context(on_crash);
    }
    // The write then fails with an error that names the cause. Unlike ignoring a signal, a handler
    // is not passed on to the commands that the program runs.
    extern "C" fn carry_on(_: Signal) {}
    Signal::PIPE.handle(carry_on);
    Signal::FILE_LIMIT.handle(carry_on);
    // For a routine in another language that calls `exit`.
    extern "C" fn on_exit() {
        io::flush_all();
    }
    process::at_exit(on_exit);
}

pub(super) fn is_fault(signal: Signal) -> bool {
    CRASHES.contains(&signal)
}

/// Gives a signal the effect that it has in a program that does not handle it.
pub(super) fn restore(signal: Signal) {
    signal.restore_default();
    if requests().any(|request| request == signal) {
        signal.handle(on_request);
    } else if is_fault(signal) {
        signal.handle_with_context(on_crash);
    }
}

/// Runs `action`, which may start threads, so that they leave our signals to this one.
pub(super) fn keep_for_this_thread<R>(action: impl FnOnce() -> R) -> R {
    let signals: Vec<Signal> = requests().chain([Signal::TICK]).collect();
    signal::block(&signals);
    let result = action();
    signal::unblock(&signals);
    result
}

/// Keeps the output up to date, for a PE that may be killed without warning.
pub(super) fn flush_regularly() {
    FLUSHES_REGULARLY.store(true, Relaxed);
    start_ticking();
}

pub(super) fn start_ticking() {
    extern "C" fn on_tick(_: Signal, _: &signal::Info, context: &Context) {
        if FLUSHES_REGULARLY.load(Relaxed) {
            io::flush_between_statements();
        }
        // In a shared library this may have interrupted MPI or `malloc`, which must not be entered again.
        if context.is_in_executable() && error_exit::note_tick(current()) {
            context.insert_call(poll);
        }
    }
    extern "C" fn poll() {
        traps::suspend();
        error_exit::poll(current());
    }
    Signal::TICK.handle_with_context(on_tick);
    signal::tick_every(Duration::from_millis(100));
}

pub(super) extern "C" fn on_request(signal: Signal) {
    if begin_dying(signal) || IS_DEFERRED.swap(false, Relaxed) {
        let cx = current();
        if cx.is_failing.get() || io::flush_all() {
            die(cx, "");
        }
        IS_DEFERRED.store(true, Relaxed);
        // The cause stays as it is. Its own signal may be the alarm's, which now gives up.
        Signal::TERMINATE.handle(on_request);
        io::interrupts::raise_when_free(Signal::TERMINATE);
    }
}

extern "C" fn on_crash(signal: Signal, info: &signal::Info, context: &Context) {
    context.replace(after_crash, [signal.0, info.code]);
}

extern "C" fn after_crash(signal: i32, code: i32) -> ! {
    /// Reading the debugging information of a large program takes time.
    const SECONDS_FOR_BACKTRACE: u32 = 20;
    let (cx, signal) = (current(), Signal(signal));
    traps::suspend();
    error_exit::note_fault(cx);
    if !begin_dying(signal) {
        die(cx, "");
    }
    io::flush_all();
    if !backtrace::is_enabled() {
        die(cx, "");
    }
    // The heap or the stack may be what is damaged. A second crash then comes here too, and tells of the first.
    signal::alarm_in(SECONDS_FOR_BACKTRACE);
    let cause = signal.cause(code).map(|cause| format!(": {cause}")).unwrap_or_default();
    die(cx, &(cause + &backtrace::describe()))
}

/// False if an earlier signal is ending the PE already.
fn begin_dying(signal: Signal) -> bool {
    let first = CAUSE.compare_exchange(0, signal.0, Relaxed, Relaxed).is_ok();
    if first {
        // Output can block for ever, on a pipe that nobody reads.
        extern "C" fn give_up(_: Signal) {
            die(current(), "");
        }
        Signal::ALARM.handle(give_up);
        signal::unblock(&[Signal::ALARM]);
        signal::alarm_in(1);
    }
    first
}

/// `details` goes on from the end of the message.
fn die(cx: &Process, details: &str) -> ! {
    let signal = Signal(CAUSE.load(Relaxed));
    match cx.role.get() {
        Role::Alone => process::report(format_args!("error: the program {signal}{details}")),
        Role::Forked { supervisor, .. } if cx.me() == 0 && process::parent() != supervisor => {
            process::report(format_args!(
                "error: the program's parent process was killed, so its PEs end too"
            ));
        }
        Role::Forked { segment, .. } if !cx.is_failing.get() => segment.last_words[cx.me()].set(details),
        Role::Forked { .. } => {}
        Role::Rank(_) if CRASHES.contains(&signal) => {
            // When several ranks crash, `mpirun` ends the later ones during this pause.
            std::thread::sleep(Duration::from_millis(if cx.me() == 0 { 0 } else { 400 }));
            process::report(format_args!("error: PE {} {signal}{details}", cx.me()));
        }
        // Not worded as an error: the cause may be one that another rank has told.
        Role::Rank(_) if cx.me() == 0 && !cx.is_failing.get() => {
            process::report(format_args!("the MPI job {signal}"))
        }
        Role::Rank(_) => {}
    }
    signal.die()
}
