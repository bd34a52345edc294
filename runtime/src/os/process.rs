//! Starting, watching and ending processes.

use super::c;
use super::signal::Signal;
use std::ffi::{CStr, CString, c_ulong, c_void};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub type Pid = i32;

/// Gives the child's id to the parent, and `None` to the child.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: the runtime forks at the program's start, while it has one thread.
    match unsafe { c::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        child => Ok(Some(child)),
    }
}

pub fn parent() -> Pid {
    c::getppid()
}

/// A child that has ended, if there is one.
pub fn reap() -> Option<(Pid, ExitStatus)> {
    let mut status = 0;
    let pid = c::waitpid(-1, &mut status, c::WNOHANG);
    (pid > 0).then(|| (pid, ExitStatus::from_raw(status)))
}

pub fn kill(pid: Pid, signal: Signal) {
    c::kill(pid, signal.0);
}

/// Has `signal` sent to this process when `parent` ends.
pub fn tie_to_parent(parent: Pid, signal: Signal) {
    // SAFETY: the option takes one integer.
    unsafe { c::prctl(c::PR_SET_PDEATHSIG, signal.0 as c_ulong) };
    if c::getppid() != parent {
        c::raise(signal.0);
    }
}

/// Sets the name that `ps` and `top` show.
pub fn set_name(name: &str) {
    if let Ok(name) = CString::new(name) {
        // SAFETY: the option takes a C string, and copies it.
        unsafe { c::prctl(c::PR_SET_NAME, name.as_ptr()) };
    }
}

/// The address of a symbol that the executable or one of its libraries exports, or null.
pub fn exported_symbol(name: &CStr) -> *const c_void {
    // SAFETY: a null library means the whole program, and the name is a C string.
    unsafe { c::dlsym(std::ptr::null_mut(), name.as_ptr()) }
}

/// Whether this is known to be the process's only thread. The GNU C library tells from version 2.32 on.
#[inline]
pub fn has_one_thread() -> bool {
    static FLAG: LazyLock<Option<&AtomicBool>> =
        // SAFETY: the symbol is a byte that is 0 or 1, and null stands for `None`.
        LazyLock::new(|| unsafe {
            exported_symbol(c"__libc_single_threaded").cast::<AtomicBool>().as_ref()
        });
    FLAG.is_some_and(|flag| flag.load(Relaxed))
}

/// Ends this process without running exit handlers.
pub fn exit_now(code: i32) -> ! {
    c::_exit(code)
}

pub fn at_exit(action: extern "C" fn()) {
    c::atexit(action);
}

/// As [`at_exit`], for an action that is told the status.
pub fn on_exit(action: extern "C" fn(i32, *mut c_void)) {
    c::on_exit(action, 0);
}

/// Writes a line to standard error in one piece, without locks or allocation, so that a signal
/// handler may call it. A line too long for the buffer is cut.
pub fn report(line: std::fmt::Arguments<'_>) {
    use std::io::Write;
    let mut buffer = [0u8; 4096];
    let mut cursor = io::Cursor::new(&mut buffer[..4095]);
    let _ = cursor.write_fmt(line);
    let len = cursor.position() as usize;
    buffer[len] = b'\n';
    // SAFETY: the buffer holds that many bytes.
    unsafe { c::write(2, buffer.as_ptr(), len + 1) };
}
