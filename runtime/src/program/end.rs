//! Ending the PEs, at the program's end or after a run-time error.

use super::{FAILURE, Process, Role, alone, current, report_error, results};
use crate::arrays::schedules::nest::error_exit;
use crate::io;
use crate::os::{backtrace, process, traps};
use crate::pe::{collective, comm, host};
use crate::transport::mpi::failure;
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

/// This PE's process until the program ends. A child that foreign code forks has another number.
static RUNNING: AtomicU32 = AtomicU32::new(0);

/// Ends the program with an exit status. All PEs call it.
pub fn finish(cx: &'static Process, code: i32) -> ! {
    // MPI has exit handlers that every rank must run. Forked PEs would repeat those of their common parent.
    let has_own_handlers = cx.me() == 0 || matches!(cx.role.get(), Role::Rank(_));
    wind_up(cx, code);
    if has_own_handlers { std::process::exit(code) } else { process::exit_now(code) }
}

/// Lets foreign code end the program by calling `exit`, where the other PEs wait for this one or there are none.
pub(super) fn catch_exit() {
    extern "C" fn on_exit(code: c_int, _: *mut c_void) {
        let cx = current();
        if RUNNING.load(SeqCst) == std::process::id() && cx.count() == 1 && io::flush_all() {
            wind_up(cx, code);
        }
    }
    RUNNING.store(std::process::id(), SeqCst);
    process::on_exit(on_exit);
}

fn wind_up(cx: &'static Process, code: i32) {
    RUNNING.store(0, SeqCst);
    traps::suspend();
    io::close_all(cx.io());
    host::dismiss(cx, code);
    alone::rejoin(cx);
    results::write(cx).unwrap_or_else(|error| fail(cx, &error));
    match cx.role.get() {
        Role::Alone => {}
        Role::Forked { segment, .. } => segment.statuses[cx.me()].finished.store(true, SeqCst),
        Role::Rank(library) => {
            // PE 0 hears of a failure while it waits here, but would not inside MPI.
            collective::barrier(cx, cx.grid().everyone());
            comm::disconnect(cx);
            library.finalize();
            cx.role.set(Role::Alone);
        }
    }
}

/// As [`fail`], and in a program built with `-g` it says which calls led here.
pub fn fail_with_backtrace(cx: &Process, message: &str) -> ! {
    traps::suspend();
    error_exit::note_fault(cx);
    fail(cx, &format!("{message}{}", backtrace::describe()))
}

/// Ends the program after a run-time error on this PE, or on several. The output so far is written,
/// one message is printed, and the exit status is 2.
pub fn fail(cx: &Process, message: &str) -> ! {
    host::step_back(cx);
    traps::suspend();
    error_exit::note_fault(cx);
    alone::rejoin(cx);
    // Writing the output may be what fails, or may fail in turn.
    let is_first = !cx.is_failing.replace(true);
    if is_first {
        if let Role::Forked { segment, .. } = cx.role.get() {
            segment.last_words[cx.me()].set(message);
        }
        io::flush_all();
    }
    match cx.role.get() {
        Role::Forked { .. } => {}
        Role::Rank(library) if is_first => {
            failure::end_job(library, cx.me(), cx.count(), message, FAILURE, || report_error(message))
        }
        Role::Alone | Role::Rank(_) => report_error(message),
    }
    process::exit_now(FAILURE)
}
