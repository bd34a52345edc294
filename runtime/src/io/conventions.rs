//! What the flags of the main program settle for all input and output.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

static BIG_ENDIAN: AtomicBool = AtomicBool::new(false);
static UNSIGNED_ZERO: AtomicBool = AtomicBool::new(false);
static MARKER_BYTES: AtomicUsize = AtomicUsize::new(4);
static LONGEST_SUBRECORD: AtomicUsize = AtomicUsize::new(2_147_483_639);

pub fn io_conventions(big_endian: i32, unsigned_zero: i32) {
    BIG_ENDIAN.store(big_endian != 0, Relaxed);
    UNSIGNED_ZERO.store(unsigned_zero != 0, Relaxed);
}

/// A length of 0 leaves the usual one.
pub fn io_record_layout(marker_bytes: i32, longest_subrecord: i32) {
    MARKER_BYTES.store(marker_bytes as usize, Relaxed);
    if longest_subrecord > 0 {
        LONGEST_SUBRECORD.store(longest_subrecord as usize, Relaxed);
    } else if marker_bytes == 8 {
        LONGEST_SUBRECORD.store(i64::MAX as usize, Relaxed);
    }
}

/// `-fconvert=big-endian`: the byte order of a unit that nothing else gives one.
pub(super) fn big_endian() -> bool {
    BIG_ENDIAN.load(Relaxed)
}

/// `-fno-sign-zero`: a real that prints as zero has no minus sign.
pub(super) fn unsigned_zero() -> bool {
    UNSIGNED_ZERO.load(Relaxed)
}

/// `-frecord-marker=`.
pub(super) fn marker_bytes() -> usize {
    MARKER_BYTES.load(Relaxed)
}

/// `-fmax-subrecord-length=`.
pub(super) fn longest_subrecord() -> usize {
    LONGEST_SUBRECORD.load(Relaxed)
}
