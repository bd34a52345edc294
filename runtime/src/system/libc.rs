//! Safe forms of the C library's functions that `std` does not cover, for 64-bit Linux.

use std::ffi::{CString, c_char, c_int, c_long, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use crate::sys::c;

/// `struct tm`.
#[repr(C)]
#[derive(Default)]
pub struct LocalTime {
    pub second: c_int,
    pub minute: c_int,
    pub hour: c_int,
    pub day: c_int,
    /// From 0.
    pub month: c_int,
    /// Since 1900.
    pub year: c_int,
    pub weekday: c_int,
    day_of_year: c_int,
    summer: c_int,
    /// Seconds east of Greenwich.
    pub offset: c_long,
    zone: usize,
}

#[link(name = "m")]
unsafe extern "C" {
    safe fn jn(order: c_int, x: f64) -> f64;
    safe fn yn(order: c_int, x: f64) -> f64;
    safe fn frexp(x: f64, exponent: &mut c_int) -> f64;
    safe fn scalbn(x: f64, power: c_int) -> f64;
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn localtime_r(seconds: &c_long, time: &mut LocalTime) -> *mut c_void;
    safe fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
    fn access(path: *const c_char, mode: c_int) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
}

pub fn bessel_j(order: i32, x: f64) -> f64 {
    jn(order, x)
}

pub fn bessel_y(order: i32, x: f64) -> f64 {
    yn(order, x)
}

pub fn exponent(x: f64) -> i32 {
    let mut exponent = 0;
    if frexp(x, &mut exponent).is_finite() { exponent } else { i32::MAX }
}

pub fn scale(x: f64, power: i32) -> f64 {
    scalbn(x, power)
}

/// For programs that C starts or ends, which never reach the runtime's own ending.
pub fn flush_at_exit() {
    extern "C" fn flush() {
        crate::io::flush_all();
    }
    atexit(flush);
}

/// Writes out what C code has buffered, and gfortran's library too if it is loaded.
pub fn flush_foreign_streams() {
    static GFORTRAN: LazyLock<Option<unsafe extern "C" fn(*const i32)>> =
        // SAFETY: the symbol has this type, and null stands for `None`.
        LazyLock::new(|| unsafe {
            std::mem::transmute(crate::sys::process::exported_symbol(c"_gfortran_flush_i4"))
        });
    if let Some(flush) = *GFORTRAN {
        // SAFETY: a null unit asks for all of them.
        unsafe { flush(std::ptr::null()) };
    }
    // SAFETY: a null stream asks for all of them.
    unsafe { fflush(std::ptr::null_mut()) };
}

pub fn local_time(seconds: i64) -> LocalTime {
    let mut time = LocalTime::default();
    localtime_r(&seconds, &mut time);
    time
}

/// The seconds that this process has spent in its own code and in the system's.
pub fn processor_seconds() -> [f64; 2] {
    let mut usage = c::Rusage::default();
    c::getrusage(c::RUSAGE_SELF, &mut usage);
    usage.times.map(|[seconds, microseconds]| seconds as f64 + 1e-6 * microseconds as f64)
}

pub fn monotonic_nanoseconds() -> i64 {
    const MONOTONIC: c_int = 1;
    let mut time = [0; 2];
    clock_gettime(MONOTONIC, &mut time);
    time[0] * 1_000_000_000 + time[1]
}

/// Whether a file exists and may be used in these ways.
pub fn permits(path: &Path, read: bool, write: bool, execute: bool) -> std::io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let mode = 4 * c_int::from(read) + 2 * c_int::from(write) + c_int::from(execute);
    // SAFETY: the path ends with a NUL and outlives the call.
    if unsafe { access(path.as_ptr(), mode) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}
