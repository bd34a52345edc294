//! Declarations from the C library, for 64-bit Linux.
//!
//! The runtime ships as source that must build offline, so it cannot depend on the crate `libc`. Its tests do,
//! and hold everything in the three macros here to that crate.

use std::ffi::{c_char, c_int, c_long, c_short, c_uint, c_ulong, c_void};

#[cfg(test)]
mod against_libc;

macro_rules! constants {
    ($($name:ident: $type:ty = $value:expr;)*) => {
        $(#[allow(non_upper_case_globals)] pub const $name: $type = $value;)*

        #[test]
        fn constants_are_libcs() {
            $(assert_eq!($name as i128, libc::$name as i128, stringify!($name));)*
        }
    };
}

/// Each field is followed by its name in C, unless `libc` hides it or it stands for several.
macro_rules! structures {
    ($($name:ident = $theirs:ident { $($(#[$doc:meta])* $field:ident: $type:ty $(= $their_field:ident)?),* })*) => {
        $(
            #[repr(C)]
            #[derive(Default)]
            pub struct $name { $($(#[$doc])* pub $field: $type),* }
        )*

        #[test]
        fn structures_are_laid_out_as_libcs() {
            use std::{alloc::Layout, mem::offset_of};
            $({
                type Theirs = libc::$theirs;
                assert_eq!(Layout::new::<$name>(), Layout::new::<Theirs>(), stringify!($name));
                $($(assert_eq!(offset_of!($name, $field), offset_of!(Theirs, $their_field), stringify!($field));)?)*
            })*
        }
    };
}

macro_rules! functions {
    ($($safety:ident fn $name:ident($($param:ident: $type:ty),*) -> $result:ty;)*) => {
        unsafe extern "C" {
            $(pub $safety fn $name($($param: $type),*) -> $result;)*
        }

        #[test]
        fn functions_are_called_as_libcs() {
            $(against_libc::compare!($name($($param)*));)*
        }
    };
}

constants! {
    PROT_READ: c_int = 1;
    PROT_WRITE: c_int = 2;
    PROT_EXEC: c_int = 4;
    MAP_SHARED: c_int = 1;
    MAP_PRIVATE: c_int = 2;
    MAP_ANONYMOUS: c_int = 0x20;
    MAP_NORESERVE: c_int = 0x4000;
    MADV_DONTNEED: c_int = 4;
    MADV_HUGEPAGE: c_int = 14;
    MADV_DONTDUMP: c_int = 16;
    _SC_PAGESIZE: c_int = 30;
    RLIMIT_STACK: c_uint = 3;
    M_TRIM_THRESHOLD: c_int = -1;
    M_MMAP_THRESHOLD: c_int = -3;
    ITIMER_VIRTUAL: c_int = 1;
    RUSAGE_SELF: c_int = 0;
    WNOHANG: c_int = 1;
    PR_SET_PDEATHSIG: c_int = 1;
    PR_SET_NAME: c_int = 15;
    SIG_BLOCK: c_int = 0;
    SIG_UNBLOCK: c_int = 1;
    SIG_DFL: usize = 0;
    SIG_IGN: usize = 1;
    SA_SIGINFO: c_int = 4;
    SA_ONSTACK: c_int = 0x0800_0000;
    SA_RESTART: c_int = 0x1000_0000;
    FUTEX_WAIT: c_int = 0;
    FUTEX_WAKE: c_int = 1;
    SYS_futex: c_long = if cfg!(target_arch = "x86_64") { 202 } else { 98 };
    SI_KERNEL: c_int = 0x80;
    CLOCK_MONOTONIC: c_int = 1;
    F_SETFD: c_int = 2;
    POLLIN: c_short = 1;
    R_OK: c_int = 4;
    W_OK: c_int = 2;
    X_OK: c_int = 1;
    EBADF: c_int = 9;
    ESPIPE: c_int = 29;
    SIGHUP: c_int = 1;
    SIGINT: c_int = 2;
    SIGQUIT: c_int = 3;
    SIGILL: c_int = 4;
    SIGABRT: c_int = 6;
    SIGBUS: c_int = 7;
    SIGFPE: c_int = 8;
    SIGKILL: c_int = 9;
    SIGUSR1: c_int = 10;
    SIGSEGV: c_int = 11;
    SIGUSR2: c_int = 12;
    SIGPIPE: c_int = 13;
    SIGALRM: c_int = 14;
    SIGTERM: c_int = 15;
    SIGCHLD: c_int = 17;
    SIGSTOP: c_int = 19;
    SIGXCPU: c_int = 24;
    SIGXFSZ: c_int = 25;
    SIGVTALRM: c_int = 26;
    SIGPROF: c_int = 27;
    SIGIO: c_int = 29;
    SIGPWR: c_int = 30;
}

/// `sigset_t` and `cpu_set_t`.
pub type BitSet = [u64; 16];
/// `struct timeval`: seconds and microseconds.
pub type Timeval = [i64; 2];

structures! {
    Timespec = timespec { seconds: i64 = tv_sec, nanoseconds: i64 = tv_nsec }
    Timer = itimerval { interval: Timeval = it_interval, first: Timeval = it_value }
    Rlimit = rlimit { soft: u64 = rlim_cur, hard: u64 = rlim_max }
    Rusage = rusage {
        /// In the program and in the system.
        times: [Timeval; 2] = ru_utime, other_fields: [i64; 13], involuntary_switches: i64 = ru_nivcsw
    }
    Sigaction = sigaction {
        handler: usize = sa_sigaction, mask: BitSet = sa_mask, flags: c_int = sa_flags, restorer: usize = sa_restorer
    }
    SignalStack = stack_t { base: *mut c_void = ss_sp, flags: c_int = ss_flags, size: usize = ss_size }
    SignalInfo = siginfo_t {
        signal: c_int = si_signo, errno: c_int = si_errno, code: c_int = si_code, other_fields: [u64; 14]
    }
    PollRequest = pollfd { descriptor: c_int = fd, wanted: c_short = events, happened: c_short = revents }
    User = passwd { name: *const c_char = pw_name, other_fields: [usize; 5] }
    LocalTime = tm {
        second: c_int = tm_sec, minute: c_int = tm_min, hour: c_int = tm_hour, day: c_int = tm_mday,
        /// From 0.
        month: c_int = tm_mon,
        /// Since 1900.
        year: c_int = tm_year,
        weekday: c_int = tm_wday, day_of_year: c_int = tm_yday, summer: c_int = tm_isdst,
        /// Seconds east of Greenwich.
        offset: c_long = tm_gmtoff,
        zone: usize = tm_zone
    }
}

functions! {
    safe fn malloc(bytes: usize) -> *mut c_void;
    safe fn calloc(count: usize, size: usize) -> *mut c_void;
    unsafe fn malloc_usable_size(block: *mut c_void) -> usize;
    unsafe fn free(block: *mut c_void) -> ();
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    unsafe fn mmap(at: *mut c_void, len: usize, prot: c_int, flags: c_int, fd: c_int, offset: i64) -> *mut c_void;
    unsafe fn munmap(address: *mut c_void, len: usize) -> c_int;
    unsafe fn mprotect(address: *mut c_void, len: usize, prot: c_int) -> c_int;
    unsafe fn madvise(address: *mut c_void, len: usize, advice: c_int) -> c_int;
    unsafe fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    safe fn sysconf(name: c_int) -> c_long;
    safe fn getrlimit(resource: c_uint, limit: &mut Rlimit) -> c_int;
    safe fn setrlimit(resource: c_uint, limit: &Rlimit) -> c_int;
    safe fn getrusage(who: c_int, usage: &mut Rusage) -> c_int;

    unsafe fn fork() -> c_int;
    safe fn getppid() -> c_int;
    safe fn waitpid(pid: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn kill(pid: c_int, signal: c_int) -> c_int;
    safe fn _exit(code: c_int) -> !;
    safe fn atexit(action: extern "C" fn()) -> c_int;
    safe fn sched_getcpu() -> c_int;
    unsafe fn sched_getaffinity(pid: c_int, size: usize, set: &mut BitSet) -> c_int;
    unsafe fn sched_setaffinity(pid: c_int, size: usize, set: &BitSet) -> c_int;

    unsafe fn sigaction(signal: c_int, new: Option<&Sigaction>, old: Option<&mut Sigaction>) -> c_int;
    unsafe fn sigaltstack(new: &SignalStack, old: Option<&mut SignalStack>) -> c_int;
    safe fn sigprocmask(how: c_int, set: &BitSet, old: Option<&mut BitSet>) -> c_int;
    safe fn sigtimedwait(set: &BitSet, info: &mut SignalInfo, timeout: &Timespec) -> c_int;
    safe fn raise(signal: c_int) -> c_int;
    safe fn setitimer(which: c_int, new: &Timer, old: Option<&mut Timer>) -> c_int;
    safe fn alarm(seconds: c_uint) -> c_uint;
    safe fn sleep(seconds: c_uint) -> c_uint;

    safe fn clock_gettime(clock: c_int, time: &mut Timespec) -> c_int;
    safe fn localtime_r(seconds: &c_long, time: &mut LocalTime) -> *mut LocalTime;
    safe fn gmtime_r(seconds: &c_long, time: &mut LocalTime) -> *mut LocalTime;
    safe fn getuid() -> c_uint;
    safe fn geteuid() -> c_uint;
    safe fn getgid() -> c_uint;
    unsafe fn getpwuid(user: c_uint) -> *mut User;
    unsafe fn getentropy(bytes: *mut u8, count: usize) -> c_int;

    safe fn umask(mask: c_uint) -> c_uint;
    unsafe fn access(path: *const c_char, mode: c_int) -> c_int;
    unsafe fn write(fd: c_int, bytes: *const u8, len: usize) -> isize;
    unsafe fn close(fd: c_int) -> c_int;
    unsafe fn poll(requests: &mut PollRequest, count: c_ulong, milliseconds: c_int) -> c_int;
    unsafe fn fflush(stream: *mut c_void) -> c_int;
}

// These take further arguments.
unsafe extern "C" {
    pub fn prctl(option: c_int, ...) -> c_int;
    pub fn fcntl(fd: c_int, command: c_int, ...) -> c_int;
    pub fn syscall(number: c_long, ...) -> c_long;
}

// `libc` lacks these.
#[link(name = "m")]
unsafe extern "C" {
    pub safe fn on_exit(action: extern "C" fn(c_int, *mut c_void), argument: usize) -> c_int;
    pub safe fn fegetmode(modes: &mut [u32; 2]) -> c_int;
    pub safe fn fesetmode(modes: &[u32; 2]) -> c_int;
    pub safe fn jn(order: c_int, x: f64) -> f64;
    pub safe fn yn(order: c_int, x: f64) -> f64;
    pub safe fn jnf(order: c_int, x: f32) -> f32;
    pub safe fn ynf(order: c_int, x: f32) -> f32;
    pub safe fn frexp(x: f64, exponent: &mut c_int) -> f64;
    pub safe fn scalbn(x: f64, power: c_int) -> f64;
}

impl From<std::time::Duration> for Timespec {
    fn from(duration: std::time::Duration) -> Self {
        Timespec { seconds: duration.as_secs() as i64, nanoseconds: duration.subsec_nanos().into() }
    }
}
