//! Safe forms of the C library's functions that `std` does not cover, for 64-bit Linux.

use std::ffi::{CStr, CString, OsStr, OsString, c_int};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::c;
pub use super::c::LocalTime;

pub fn bessel_j(order: i32, x: f64) -> f64 {
    c::jn(order, x)
}

pub fn bessel_y(order: i32, x: f64) -> f64 {
    c::yn(order, x)
}

pub fn bessel_j4(order: i32, x: f32) -> f32 {
    c::jnf(order, x)
}

pub fn bessel_y4(order: i32, x: f32) -> f32 {
    c::ynf(order, x)
}

pub fn exponent(x: f64) -> i32 {
    let mut exponent = 0;
    if c::frexp(x, &mut exponent).is_finite() { exponent } else { i32::MAX }
}

pub fn scale(x: f64, power: i32) -> f64 {
    c::scalbn(x, power)
}

/// The direction of rounding, the traps and the treatment of subnormal numbers.
pub fn arithmetic_modes() -> u64 {
    // On x86-64 the second word is the register MXCSR, whose lowest bits only tell what has happened.
    const HISTORY: u32 = 0x3f;
    let mut modes = [0; 2];
    c::fegetmode(&mut modes);
    u64::from(modes[1] & !HISTORY) << 32 | u64::from(modes[0])
}

pub fn set_arithmetic_modes(modes: u64) {
    c::fesetmode(&[modes as u32, (modes >> 32) as u32]);
}

/// Writes out what C code has buffered.
pub fn flush_foreign_streams() {
    // SAFETY: a null stream asks for all of them.
    unsafe { c::fflush(std::ptr::null_mut()) };
}

pub fn local_time(seconds: i64) -> LocalTime {
    let mut time = LocalTime::default();
    c::localtime_r(&seconds, &mut time);
    time
}

pub fn universal_time(seconds: i64) -> LocalTime {
    let mut time = LocalTime::default();
    c::gmtime_r(&seconds, &mut time);
    time
}

/// The seconds that this process has spent in its own code and in the system's.
pub fn processor_seconds() -> [f64; 2] {
    let mut usage = c::Rusage::default();
    c::getrusage(c::RUSAGE_SELF, &mut usage);
    usage.times.map(|[seconds, microseconds]| seconds as f64 + 1e-6 * microseconds as f64)
}

pub fn monotonic_nanoseconds() -> i64 {
    let mut time = c::Timespec::default();
    c::clock_gettime(c::CLOCK_MONOTONIC, &mut time);
    time.seconds * 1_000_000_000 + time.nanoseconds
}

/// Whether a file exists and may be used in these ways.
pub fn permits(path: &Path, read: bool, write: bool, execute: bool) -> std::io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let mode = c::R_OK * c_int::from(read) + c::W_OK * c_int::from(write) + c::X_OK * c_int::from(execute);
    // SAFETY: the path ends with a NUL and outlives the call.
    if unsafe { c::access(path.as_ptr(), mode) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

pub fn sleep_until_signal(seconds: u32) {
    c::sleep(seconds);
}

/// Gives the mask that it replaces.
pub fn set_umask(mask: u32) -> u32 {
    c::umask(mask)
}

pub fn user_and_group() -> [u32; 2] {
    [c::getuid(), c::getgid()]
}

pub fn user_name() -> Option<OsString> {
    // SAFETY: the entry, if there is one, has a C string for a name, which is copied before any other look-up.
    let name = unsafe { CStr::from_ptr(c::getpwuid(c::geteuid()).as_ref()?.name) };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

pub fn entropy() -> std::io::Result<[u8; 32]> {
    let mut bytes = [0; 32];
    // SAFETY: the array has that many bytes.
    if unsafe { c::getentropy(bytes.as_mut_ptr(), bytes.len()) } == 0 {
        Ok(bytes)
    } else {
        Err(std::io::Error::last_os_error())
    }
}

/// Opens `/dev/null` in place of any of standard input, output and error that the program was started without.
/// A file would otherwise get its descriptor, and with it the output that is meant for the stream.
pub fn fill_standard_descriptors() {
    while let Ok(null) = File::options().read(true).write(true).open("/dev/null")
        && null.as_raw_fd() <= 2
    {
        // SAFETY: the command takes one integer. With no flags, the commands that the program runs inherit it.
        unsafe { c::fcntl(null.into_raw_fd(), c::F_SETFD, 0) };
    }
}

/// Standard input, output or error, which the caller must never drop.
pub fn standard_file(descriptor: usize) -> File {
    // SAFETY: the three are open all through the run, and a `Stream` does not close them.
    unsafe { File::from_raw_fd(descriptor as c_int) }
}

pub fn close_checked(file: File) -> std::io::Result<()> {
    // SAFETY: the descriptor is ours to close.
    if unsafe { c::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

/// Whether a read would not wait, or only for a writer that is just about to go on.
pub fn has_input(descriptor: i32) -> bool {
    const MILLISECONDS: i32 = 20;
    let mut request = c::PollRequest { descriptor, wanted: c::POLLIN, happened: 0 };
    // SAFETY: there is one request.
    unsafe { c::poll(&mut request, 1, MILLISECONDS) > 0 }
}

/// Returns when a read would not wait. Signals are handled meanwhile.
pub fn await_input(descriptor: i32) {
    let mut request = c::PollRequest { descriptor, wanted: c::POLLIN, happened: 0 };
    // SAFETY: there is one request.
    while unsafe { c::poll(&mut request, 1, -1) } < 0
        && std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted
    {}
}
