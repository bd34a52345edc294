//! Safe forms of the C library's functions that `std` does not cover, for 64-bit Linux.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_long, c_short, c_uint, c_ulong, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::c;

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
    pub day_of_year: c_int,
    pub summer: c_int,
    /// Seconds east of Greenwich.
    pub offset: c_long,
    zone: usize,
}

/// `struct pollfd`.
#[repr(C)]
struct PollRequest {
    descriptor: c_int,
    wanted: c_short,
    happened: c_short,
}

#[link(name = "m")]
unsafe extern "C" {
    safe fn fegetmode(modes: &mut [u32; 2]) -> c_int;
    safe fn fesetmode(modes: &[u32; 2]) -> c_int;
    safe fn jn(order: c_int, x: f64) -> f64;
    safe fn yn(order: c_int, x: f64) -> f64;
    safe fn jnf(order: c_int, x: f32) -> f32;
    safe fn ynf(order: c_int, x: f32) -> f32;
    safe fn frexp(x: f64, exponent: &mut c_int) -> f64;
    safe fn scalbn(x: f64, power: c_int) -> f64;
    safe fn localtime_r(seconds: &c_long, time: &mut LocalTime) -> *mut c_void;
    safe fn gmtime_r(seconds: &c_long, time: &mut LocalTime) -> *mut c_void;
    safe fn umask(mask: c_uint) -> c_uint;
    safe fn sleep(seconds: c_uint) -> c_uint;
    safe fn getuid() -> c_uint;
    safe fn geteuid() -> c_uint;
    safe fn getgid() -> c_uint;
    /// The entry starts with the user's name.
    fn getpwuid(user: c_uint) -> *const *const c_char;
    fn getentropy(bytes: *mut u8, count: usize) -> c_int;
    fn close(descriptor: c_int) -> c_int;
    fn poll(requests: &mut PollRequest, count: c_ulong, milliseconds: c_int) -> c_int;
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

pub fn bessel_j4(order: i32, x: f32) -> f32 {
    jnf(order, x)
}

pub fn bessel_y4(order: i32, x: f32) -> f32 {
    ynf(order, x)
}

pub fn exponent(x: f64) -> i32 {
    let mut exponent = 0;
    if frexp(x, &mut exponent).is_finite() { exponent } else { i32::MAX }
}

pub fn scale(x: f64, power: i32) -> f64 {
    scalbn(x, power)
}

/// The direction of rounding, the traps and the treatment of subnormal numbers.
pub fn arithmetic_modes() -> u64 {
    // On x86-64 the second word is the register MXCSR, whose lowest bits only tell what has happened.
    const HISTORY: u32 = 0x3f;
    let mut modes = [0; 2];
    fegetmode(&mut modes);
    u64::from(modes[1] & !HISTORY) << 32 | u64::from(modes[0])
}

pub fn set_arithmetic_modes(modes: u64) {
    fesetmode(&[modes as u32, (modes >> 32) as u32]);
}

/// Writes out what C code has buffered.
pub fn flush_foreign_streams() {
    // SAFETY: a null stream asks for all of them.
    unsafe { fflush(std::ptr::null_mut()) };
}

pub fn local_time(seconds: i64) -> LocalTime {
    let mut time = LocalTime::default();
    localtime_r(&seconds, &mut time);
    time
}

pub fn universal_time(seconds: i64) -> LocalTime {
    let mut time = LocalTime::default();
    gmtime_r(&seconds, &mut time);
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

pub fn sleep_until_signal(seconds: u32) {
    sleep(seconds);
}

/// Gives the mask that it replaces.
pub fn set_umask(mask: u32) -> u32 {
    umask(mask)
}

pub fn user_and_group() -> [u32; 2] {
    [getuid(), getgid()]
}

pub fn user_name() -> Option<OsString> {
    // SAFETY: the entry, if there is one, starts with a C string, which is copied before any other look-up.
    let name = unsafe { CStr::from_ptr(*getpwuid(geteuid()).as_ref()?) };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

pub fn entropy() -> std::io::Result<[u8; 32]> {
    let mut bytes = [0; 32];
    // SAFETY: the array has that many bytes.
    if unsafe { getentropy(bytes.as_mut_ptr(), bytes.len()) } == 0 {
        Ok(bytes)
    } else {
        Err(std::io::Error::last_os_error())
    }
}

/// Opens `/dev/null` in place of any of standard input, output and error that the program was started without.
/// A file would otherwise get its descriptor, and with it the output that is meant for the stream.
pub fn fill_standard_descriptors() {
    const SET_FLAGS: c_int = 2;
    unsafe extern "C" {
        fn fcntl(descriptor: c_int, command: c_int, ...) -> c_int;
    }
    while let Ok(null) = File::options().read(true).write(true).open("/dev/null")
        && null.as_raw_fd() <= 2
    {
        // SAFETY: the command takes one integer. With no flags, the commands that the program runs inherit it.
        unsafe { fcntl(null.into_raw_fd(), SET_FLAGS, 0) };
    }
}

/// Standard input, output or error, which the caller must never drop.
pub fn standard_file(descriptor: usize) -> File {
    // SAFETY: the three are open all through the run, and a `Stream` does not close them.
    unsafe { File::from_raw_fd(descriptor as c_int) }
}

pub fn close_checked(file: File) -> std::io::Result<()> {
    // SAFETY: the descriptor is ours to close.
    if unsafe { close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

/// Returns when a read would not wait. Signals are handled meanwhile.
pub fn await_input(descriptor: i32) {
    const READABLE: c_short = 1;
    let mut request = PollRequest { descriptor, wanted: READABLE, happened: 0 };
    // SAFETY: there is one request.
    while unsafe { poll(&mut request, 1, -1) } < 0
        && std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted
    {}
}
