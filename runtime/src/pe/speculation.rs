//! Iterations that the serial program might never reach, because an earlier one takes an error exit.
//! If such an iteration faults or does not end, that must not become the program's fate.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};

/// Each returns only if the PE is to go on as it would have. They may be called from a signal handler.
#[derive(Clone, Copy)]
pub struct Ways {
    pub after_fault: fn(),
    pub from_time_to_time: fn(),
}

thread_local! {
    static WAYS: Cell<Option<Ways>> = const { Cell::new(None) };
}
/// Whether such iterations are running, and not the runtime.
static IS_ON: AtomicBool = AtomicBool::new(false);

pub fn begin(ways: Ways) {
    if WAYS.replace(Some(ways)).is_none() {
        super::signals::start_ticking();
    }
    compiler_fence(SeqCst);
    IS_ON.store(true, Relaxed);
}

#[inline]
pub fn end() {
    IS_ON.store(false, Relaxed);
    compiler_fence(SeqCst);
}

fn ways() -> Option<Ways> {
    IS_ON.swap(false, SeqCst).then(|| WAYS.get()).flatten()
}

pub(super) fn note_fault() {
    ways().into_iter().for_each(|ways| (ways.after_fault)());
}

pub(super) fn note_tick() {
    if let Some(ways) = ways() {
        (ways.from_time_to_time)();
        begin(ways);
    }
}
