//! Random numbers. Every PE makes every call from the same seed, so no message is needed.

use std::cell::Cell;

thread_local! {
    static SEED: Cell<i64> = const { Cell::new(1) };
    static COUNTER: Cell<u64> = const { Cell::new(0) };
}

pub fn srand(seed: i32) {
    SEED.set(if seed == 0 { 123_459_876 } else { seed.into() });
}

/// Park and Miller's minimal standard generator. A flag of 1 restarts it, and any other but 0 seeds it.
pub fn irand(flag: i32) -> i32 {
    match flag {
        0 => {}
        1 => srand(0),
        seed => srand(seed),
    }
    SEED.set(((SEED.get() as u64).wrapping_mul(16807) % i32::MAX as u64) as i64);
    SEED.get() as i32
}

pub fn rand(flag: i32) -> f32 {
    ((irand(flag) - 1) & !0x1ff) as f32 / 2_147_483_648.0
}

/// From SplitMix64, with as many bits as a real of this kind holds.
pub fn random_number(kind: i32) -> f64 {
    COUNTER.set(COUNTER.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
    let mut bits = COUNTER.get();
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    let kept = if kind == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    ((bits ^ bits >> 31) >> (64 - kept)) as f64 / (1u64 << kept) as f64
}
