//! Input and output of iterations that run ahead of the serial order. Nothing that they do is final: output is
//! captured, input can be taken back, and an error only makes the iteration fail.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Statements take effect at once.
    Serial,
    /// All PEs read the input of a chunk of iterations, which stays in the buffers.
    Lead,
    /// Each PE runs its own iterations, and reads their input again.
    Work,
}

static PHASE: AtomicU8 = AtomicU8::new(Phase::Serial as u8);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
/// The number in its chunk of the iteration that the lead is at.
pub(super) static SLOT: AtomicUsize = AtomicUsize::new(0);

#[inline]
pub fn phase() -> Phase {
    [Phase::Serial, Phase::Lead, Phase::Work][usize::from(PHASE.load(Relaxed))]
}

pub(super) fn enter(phase: Phase) {
    PHASE.store(phase as u8, Relaxed);
    HAS_FAILED.store(false, Relaxed);
}

/// Says that an iteration that runs ahead must be left to the serial loop.
pub fn fail() {
    HAS_FAILED.store(phase() != Phase::Serial, Relaxed);
}

#[inline]
pub fn has_failed() -> bool {
    HAS_FAILED.load(Relaxed)
}
