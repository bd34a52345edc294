//! Random numbers. Every PE makes every call from the same seed, so no message is needed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};

use super::jumps;
use crate::interface::codes::RANDOM_WORDS;
use crate::io::Io;
use crate::io::share;
use crate::os::posix;
use crate::wide::F128;

/// A generator's state, which the threads of a foreign library share.
struct Words<const N: usize>([AtomicU64; N]);

impl<const N: usize> Words<N> {
    fn get(&self) -> [u64; N] {
        self.0.each_ref().map(|word| word.load(Relaxed))
    }

    fn set(&self, words: [u64; N]) {
        self.0.iter().zip(words).for_each(|(slot, word)| slot.store(word, Relaxed));
    }
}

static SEED: AtomicI64 = AtomicI64::new(1);
static STATE: Words<4> = {
    let [a, b, c, d] = REPEATABLE;
    Words([AtomicU64::new(a), AtomicU64::new(b), AtomicU64::new(c), AtomicU64::new(d)])
};

/// Adds both generators' states to a message.
pub(crate) fn describe(message: &mut Vec<u8>) {
    let mut state = [0; 8 * RANDOM_WORDS as usize];
    save(&mut state);
    message.extend(state);
}

pub(crate) fn save(state: &mut [u8]) {
    let [a, b, c, d] = STATE.get();
    state.copy_from_slice([SEED.load(Relaxed) as u64, a, b, c, d].map(u64::to_le_bytes).as_flattened());
}

/// Takes them from the front of one.
pub(crate) fn adopt(message: &mut &[u8]) {
    SEED.store(share::take_number(message), Relaxed);
    STATE.set([(); 4].map(|()| share::take_number(message) as u64));
}

pub fn srand(seed: i32) {
    SEED.store(if seed == 0 { 123_459_876 } else { seed.into() }, Relaxed);
}

/// Park and Miller's minimal standard generator. A flag of 1 restarts it, and any other but 0 seeds it.
pub fn irand(flag: i32) -> i32 {
    match flag {
        0 => {}
        1 => srand(0),
        seed => srand(seed),
    }
    SEED.store(next_seed(SEED.load(Relaxed)), Relaxed);
    SEED.load(Relaxed) as i32
}

pub fn rand(flag: i32) -> f32 {
    ((irand(flag) - 1) & !0x1ff) as f32 / 2_147_483_648.0
}

/// From Blackman and Vigna's xoshiro256**.
fn random_bits() -> u64 {
    let state = STATE.get();
    STATE.set(advanced(state));
    state[1].wrapping_mul(5).rotate_left(7).wrapping_mul(9)
}

/// Kind 10 takes one number's bits, and kind 16 most of a second's too.
pub fn random_number16(kind: i32) -> F128 {
    let high = i128::from(random_bits()) << 49;
    F128::from(if kind == 10 { high } else { high | i128::from(random_bits() >> 15) }).scale(-113)
}

/// With as many of a number's high bits as a real of this kind holds.
pub fn random_number(kind: i32) -> f64 {
    let bits = random_bits();
    let kept = if kind == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    (bits >> (64 - kept)) as f64 / (1u64 << kept) as f64
}

fn next_seed(seed: i64) -> i64 {
    ((seed as u64).wrapping_mul(16807) % i32::MAX as u64) as i64
}

fn advanced([a, b, c, d]: [u64; 4]) -> [u64; 4] {
    let (c, d) = (c ^ a, d ^ b);
    [a ^ d, b ^ c, c ^ b << 17, d.rotate_left(45)]
}

/// How many numbers `RAND` and `RANDOM_NUMBER` have given since they had a saved state.
pub fn distances(saved: &[u8]) -> [i64; 2] {
    let word = |at: usize| u64::from_le_bytes(saved.as_chunks().0[at]);
    let seeds = std::iter::successors(Some(word(0) as i64), |&seed| Some(next_seed(seed)));
    let states = std::iter::successors(Some([1, 2, 3, 4].map(word)), |&state| Some(advanced(state)));
    [
        seeds.take_while(|&seed| seed != SEED.load(Relaxed)).count(),
        states.take_while(|&state| state != STATE.get()).count(),
    ]
    .map(|count| count as i64)
}

/// Passes over so many numbers of each.
pub fn jump(of_rand: i64, of_random_number: i64) {
    if of_rand > 0 {
        let step = [next_seed(1), next_seed(2), i32::MAX.into()];
        SEED.store(jumps::congruential(3, next_seed(SEED.load(Relaxed)), of_rand - 1, step), Relaxed);
    }
    STATE.set(jumps::xoshiro(STATE.get(), of_random_number as u64, advanced));
}

/// The state for a seed, or the seed for a state.
const fn scrambled(words: [u64; 4]) -> [u64; 4] {
    // gfortran's constants, which spread a seed of small numbers over all the bits.
    let [a, b, c, d] = words;
    [
        a ^ 0xbd0c_5b6e_50c2_df49,
        b ^ 0xd460_61cd_46e1_df38,
        c ^ 0xbb4f_4d4e_d610_3544,
        d ^ 0x114a_583d_0756_ad39,
    ]
}

/// The state that `RANDOM_INIT` sets for a repeatable run. Its seed is eight values of the minimal standard generator.
const REPEATABLE: [u64; 4] = {
    let (mut words, mut value, mut count) = ([0; 4], 57_911_963, 0);
    while count < 8 {
        value = value * 16807 % i32::MAX as u64;
        words[3 - count / 2] = words[3 - count / 2] << 32 | value;
        count += 1;
    }
    scrambled(words)
};

/// Between the bytes of a seed and those of the state's words: gfortran takes four-byte integers last first.
fn reorder(bytes: &mut [u8; 32], kind: i32) {
    if kind == 4 {
        bytes.as_chunks_mut::<4>().0.reverse();
    }
}

/// The seed is 32 bytes, of integers of this kind.
pub fn random_put(seed: &[u8], kind: i32) {
    let mut bytes = std::array::from_fn(|index| seed[index]);
    reorder(&mut bytes, kind);
    STATE.set(scrambled(std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))));
}

pub fn random_get(seed: &mut [u8], kind: i32) {
    let words = scrambled(STATE.get()).map(u64::to_le_bytes);
    let mut bytes = std::array::from_fn(|index| words.as_flattened()[index]);
    reorder(&mut bytes, kind);
    seed.copy_from_slice(&bytes);
}

/// A run that need not be repeatable gets its seed from PE 0's system.
pub fn random_init(io: Io, repeatable: i32) {
    if repeatable != 0 {
        return STATE.set(REPEATABLE);
    }
    let no_seed = |error| io.pe.fail(&format!("the system gives no random seed: {error}"));
    random_put(&share::bytes(io.pe, || posix::entropy().map_or_else(no_seed, Vec::from)), 8);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_lands_where_the_steps_do() {
        let state = [1, 0xdead_beef, 3, u64::MAX];
        assert_eq!(
            jumps::xoshiro(state, 70_001, advanced),
            (0..70_001).fold(state, |state, _| advanced(state))
        );
        let step = |seed: i64| seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(-7);
        assert_eq!(
            jumps::congruential(0, -5, 999, [step(1), step(2), 0]),
            (0..999).fold(-5, |seed, _| step(seed))
        );
        assert_eq!(jumps::congruential(0, 1, 10_000, [16807, 33614, i32::MAX.into()]), 1_043_618_065);
    }
}
