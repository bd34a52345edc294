//! The program's start and end.

use crate::os::backtrace;
use crate::os::traps;
use crate::program;
use crate::program::current;
use std::ffi::c_char;

/// Starts the PEs and returns on each. The arguments are read through `std::env` when needed.
///
/// # Safety
/// Call it once, before anything else, while the process has one thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_start(_argc: i32, _argv: *const *const c_char, has_directives: i32) {
    program::start(current(), has_directives != 0);
}

/// Takes the place of [`oxy_start`] where the linker is told to wrap it, and returns on PE 0 only.
///
/// # Safety
/// As for that function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_oxy_start(_argc: i32, _argv: *const *const c_char, has_directives: i32) {
    program::start(current(), has_directives != 0);
    program::run_alone(current());
}

/// Ends the program.
///
/// # Safety
/// All PEs must call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_finish(code: i32) -> ! {
    program::finish(current(), code)
}

/// Each object that was compiled with `-g` has this called before the program starts.
#[unsafe(no_mangle)]
pub extern "C" fn oxy_has_lines() {
    backtrace::set_enabled(true);
}

/// A program with traps calls this before it calls the runtime, and the next one afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn oxy_suspend_traps() {
    traps::suspend();
}

#[unsafe(no_mangle)]
pub extern "C" fn oxy_resume_traps() {
    traps::resume();
}
