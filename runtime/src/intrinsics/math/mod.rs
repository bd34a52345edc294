//! The numeric intrinsics that are calls rather than operators.

mod wide;

pub use crate::interface::degrees::*;
pub use crate::interface::erfc_scaled::*;
pub use crate::os::posix::{bessel_j, bessel_j4, bessel_y, bessel_y4, exponent, scale};
pub use wide::*;

/// The low `bits` bits set.
fn mask(bits: i32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits.clamp(0, 64) as u32)
}

/// Rotates the low `size` bits to the left.
pub fn ishftc(value: i64, shift: i32, size: i32) -> i64 {
    let size = size.clamp(1, 64);
    let (low, left) = (value as u64 & mask(size), shift.rem_euclid(size));
    let turned = low << left | low.unbounded_shr((size - left) as u32);
    (value as u64 & !mask(size) | turned & mask(size)) as i64
}

pub fn popcnt(value: i64, bits: i32) -> i32 {
    (value as u64 & mask(bits)).count_ones() as i32
}

pub fn leadz(value: i64, bits: i32) -> i32 {
    (value as u64 & mask(bits)).leading_zeros() as i32 - (64 - bits)
}

pub fn trailz(value: i64, bits: i32) -> i32 {
    (value.trailing_zeros() as i32).min(bits)
}

pub fn nearest(x: f64, direction: f64, kind: i32) -> f64 {
    match (kind, direction.is_sign_negative()) {
        (4, true) => (x as f32).next_down().into(),
        (4, false) => (x as f32).next_up().into(),
        (_, true) => x.next_down(),
        (_, false) => x.next_up(),
    }
}
