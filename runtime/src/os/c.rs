//! Declarations from the C library. The runtime is shipped as source and so depends on no crate.

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

pub const PROT_READ_WRITE: c_int = 3;
pub const MAP_SHARED: c_int = 1;
pub const MAP_PRIVATE: c_int = 2;
pub const MAP_ANONYMOUS: c_int = 0x20;
pub const MAP_NORESERVE: c_int = 0x4000;
pub const MADV_DONTNEED: c_int = 4;
pub const MADV_HUGEPAGE: c_int = 14;
pub const MADV_DONTDUMP: c_int = 16;
pub const SC_PAGESIZE: c_int = 30;
pub const RLIMIT_STACK: c_int = 3;
pub const M_TRIM_THRESHOLD: c_int = -1;
pub const M_MMAP_THRESHOLD: c_int = -3;
pub const ITIMER_VIRTUAL: c_int = 1;
pub const RUSAGE_SELF: c_int = 0;
pub const WNOHANG: c_int = 1;
pub const PR_SET_PDEATHSIG: c_int = 1;
pub const PR_SET_NAME: c_int = 15;
pub const SIG_BLOCK: c_int = 0;
pub const SIG_UNBLOCK: c_int = 1;
pub const SIG_DFL: usize = 0;
pub const SIG_IGN: usize = 1;
pub const SA_SIGINFO: c_int = 4;
pub const SA_ONSTACK: c_int = 0x0800_0000;
pub const SA_RESTART: c_int = 0x1000_0000;
pub const FUTEX_WAIT: c_int = 0;
pub const FUTEX_WAKE: c_int = 1;
#[cfg(target_arch = "x86_64")]
pub const SYS_FUTEX: c_long = 202;
#[cfg(target_arch = "aarch64")]
pub const SYS_FUTEX: c_long = 98;

/// `sigset_t` and `cpu_set_t`.
pub type BitSet = [u64; 16];

#[repr(C)]
pub struct Timespec {
    seconds: i64,
    nanoseconds: i64,
}

impl From<std::time::Duration> for Timespec {
    fn from(duration: std::time::Duration) -> Self {
        Timespec { seconds: duration.as_secs() as i64, nanoseconds: duration.subsec_nanos().into() }
    }
}

#[repr(C)]
#[derive(Default)]
pub struct Rlimit {
    pub soft: u64,
    pub hard: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct Rusage {
    /// Seconds and microseconds, in the program and in the system.
    pub times: [[i64; 2]; 2],
    other_fields: [i64; 13],
    pub involuntary_switches: i64,
}

#[repr(C)]
#[derive(Default)]
pub struct Sigaction {
    pub handler: usize,
    pub mask: BitSet,
    pub flags: c_int,
    pub restorer: usize,
}

#[repr(C)]
pub struct SignalStack {
    pub base: *mut c_void,
    pub flags: c_int,
    pub size: usize,
}

unsafe extern "C" {
    pub fn mmap(
        at: *mut c_void,
        len: usize,
        prot: c_int,
        flags: c_int,
        fd: c_int,
        offset: i64,
    ) -> *mut c_void;
    pub fn munmap(address: *mut c_void, len: usize) -> c_int;
    pub fn madvise(address: *mut c_void, len: usize, advice: c_int) -> c_int;
    pub safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    pub fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    pub safe fn sysconf(name: c_int) -> c_long;
    pub safe fn getrlimit(resource: c_int, limit: &mut Rlimit) -> c_int;
    pub safe fn setrlimit(resource: c_int, limit: &Rlimit) -> c_int;
    pub safe fn getrusage(who: c_int, usage: &mut Rusage) -> c_int;

    pub fn fork() -> c_int;
    pub safe fn getppid() -> c_int;
    pub safe fn waitpid(pid: c_int, status: &mut c_int, options: c_int) -> c_int;
    pub safe fn kill(pid: c_int, signal: c_int) -> c_int;
    pub safe fn _exit(code: c_int) -> !;
    pub safe fn atexit(action: extern "C" fn()) -> c_int;
    pub safe fn on_exit(action: extern "C" fn(c_int, *mut c_void), argument: usize) -> c_int;
    pub fn prctl(option: c_int, ...) -> c_int;
    pub fn write(fd: c_int, bytes: *const c_void, len: usize) -> isize;

    pub fn sigaction(signal: c_int, new: Option<&Sigaction>, old: Option<&mut Sigaction>) -> c_int;
    pub fn sigaltstack(new: &SignalStack, old: Option<&mut SignalStack>) -> c_int;
    pub safe fn sigprocmask(how: c_int, set: &BitSet, old: Option<&mut BitSet>) -> c_int;
    pub safe fn sigtimedwait(set: &BitSet, info: Option<&mut BitSet>, timeout: &Timespec) -> c_int;
    pub safe fn raise(signal: c_int) -> c_int;
    /// Each time is in seconds and microseconds.
    pub safe fn setitimer(which: c_int, new: &[[i64; 2]; 2], old: Option<&mut [[i64; 2]; 2]>) -> c_int;
    pub safe fn alarm(seconds: c_uint) -> c_uint;

    pub fn syscall(number: c_long, ...) -> c_long;
    pub safe fn sched_getcpu() -> c_int;
    pub fn sched_getaffinity(pid: c_int, size: c_ulong, set: &mut BitSet) -> c_int;
    pub fn sched_setaffinity(pid: c_int, size: c_ulong, set: &BitSet) -> c_int;
}
