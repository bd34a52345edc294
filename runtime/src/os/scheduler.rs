//! Sleeping, waking, and which core a process runs on.

use super::c;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// Sleeps while `word` holds `expected`, until a [`wake`]. It may return early.
pub fn sleep(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    let timeout = timeout.map(c::Timespec::from);
    let timeout = timeout.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: the word and the timeout outlive the call.
    unsafe { c::syscall(c::SYS_futex, word.as_ptr(), c::FUTEX_WAIT, expected, timeout) };
}

/// Wakes the process that sleeps on `word`.
pub fn wake(word: &AtomicU32) {
    // SAFETY: the word outlives the call.
    unsafe { c::syscall(c::SYS_futex, word.as_ptr(), c::FUTEX_WAKE, 1) };
}

pub fn current_core() -> u32 {
    c::sched_getcpu() as u32
}

/// How often this process has had to give its core to another.
pub fn preemptions() -> i64 {
    let mut usage = c::Rusage::default();
    c::getrusage(c::RUSAGE_SELF, &mut usage);
    usage.involuntary_switches
}

/// If this process may use exactly `count` cores, moves it to the one of that `index`. It is not
/// pinned there: the scheduler may move it again when other programs want the core.
pub fn start_on_own_core(index: usize, count: usize) {
    let size = size_of::<c::BitSet>();
    let mut allowed = c::BitSet::default();
    // SAFETY: the set has the size given.
    unsafe { c::sched_getaffinity(0, size, &mut allowed) };
    let cores: Vec<usize> = (0..1024).filter(|core| allowed[core / 64] >> (core % 64) & 1 == 1).collect();
    if cores.len() == count {
        let mut own = c::BitSet::default();
        own[cores[index] / 64] = 1 << (cores[index] % 64);
        for set in [&own, &allowed] {
            // SAFETY: the set has the size given.
            unsafe { c::sched_setaffinity(0, size, set) };
        }
    }
}
