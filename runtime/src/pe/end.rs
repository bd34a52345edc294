//! Ending the PEs, at the program's end or after a run-time error.

use super::{FAILING, FAILURE, ROLE, Role, SETTINGS, WANTED, count, grid, me, report_error};
use crate::machine::{self, Machine};
use crate::os::process;
use crate::trace::{self, Trace};
use crate::transport::mpi::failure;
use crate::{collective, comm, io, stats};
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

/// This PE's process until the program ends. A child that foreign code forks has another number.
static RUNNING: AtomicU32 = AtomicU32::new(0);

/// Ends the program with an exit status. All PEs call it.
pub fn finish(code: i32) -> ! {
    // MPI has exit handlers that every rank must run. Forked PEs would repeat those of their common parent.
    let has_own_handlers = me() == 0 || matches!(ROLE.get(), Role::Rank(_));
    wind_up(code);
    if has_own_handlers { std::process::exit(code) } else { process::exit_now(code) }
}

/// Lets foreign code end the program by calling `exit`, where the other PEs wait for this one or there are none.
pub(super) fn catch_exit() {
    extern "C" fn on_exit(code: c_int, _: *mut c_void) {
        if RUNNING.load(SeqCst) == std::process::id() && count() == 1 && io::flush_all() {
            wind_up(code);
        }
    }
    RUNNING.store(std::process::id(), SeqCst);
    process::on_exit(on_exit);
}

fn wind_up(code: i32) {
    RUNNING.store(0, SeqCst);
    crate::os::traps::suspend();
    io::close_all();
    super::host::dismiss(code);
    super::alone::rejoin();
    write_results().unwrap_or_else(|error| fail(&error));
    match ROLE.get() {
        Role::Alone => {}
        Role::Forked { region, .. } => region.statuses[me()].finished.store(true, SeqCst),
        Role::Rank(library) => {
            // PE 0 hears of a failure while it waits here, but would not inside MPI.
            collective::barrier(grid().everyone());
            comm::disconnect();
            library.finalize();
            ROLE.set(Role::Alone);
        }
    }
}

fn write_results() -> Result<(), String> {
    let record = trace::stop();
    let figures = WANTED.get().stats.then(stats::gather).flatten();
    let trace = record.and_then(trace::gather);
    let settings = SETTINGS.with(std::mem::take);
    let seconds = trace.as_deref().and_then(price);
    if let (Some(file), Some(figures)) = (settings.stats, figures) {
        file.write(figures.to_json(seconds).as_bytes())?;
    }
    settings.trace.zip(trace).map_or(Ok(()), |(file, trace)| file.write(&trace))
}

/// Prints and gives the seconds that the run takes on the machine that it was built for, if any.
fn price(trace: &[u8]) -> Option<f64> {
    let trace = Trace::decode(trace).expect("the PEs' records make a trace");
    let settings = trace.is_modelled().then_some(&trace.program.machine)?;
    let machine = Machine::from_settings(settings).expect("the compiler has checked the machine");
    let seconds =
        machine::simulate(&machine, &trace, &mut |_| ()).expect("a run's events fit together") / 1e6;
    process::report(format_args!("modelled time on {}, {}: {seconds:.6} s", machine.name, trace.grid));
    Some(seconds)
}

/// As [`fail`], and in a program built with `-g` it says which calls led here.
pub fn fail_with_backtrace(message: &str) -> ! {
    crate::os::traps::suspend();
    super::speculation::note_fault();
    fail(&format!("{message}{}", super::backtrace::describe()))
}

/// Ends the program after a run-time error on this PE, or on several. The output so far is written,
/// one message is printed, and the exit status is 2.
pub fn fail(message: &str) -> ! {
    super::host::step_back();
    crate::os::traps::suspend();
    super::speculation::note_fault();
    super::alone::rejoin();
    // Writing the output may be what fails, or may fail in turn.
    let is_first = !FAILING.replace(true);
    if is_first {
        if let Role::Forked { region, .. } = ROLE.get() {
            region.last_words[me()].set(message);
        }
        io::flush_all();
    }
    match ROLE.get() {
        Role::Forked { .. } => {}
        Role::Rank(library) if is_first => {
            failure::end_job(library, message, FAILURE, || report_error(message))
        }
        Role::Alone | Role::Rank(_) => report_error(message),
    }
    process::exit_now(FAILURE)
}
