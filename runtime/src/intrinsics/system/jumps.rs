//! Jumps sequences of random numbers ahead, in a time that grows with the logarithm of the distance.

use std::cell::Cell;

/// The map `x -> multiplier*x + increment`, modulo a number.
#[derive(Clone, Copy)]
pub struct Step {
    multiplier: u128,
    increment: u128,
    modulus: u128,
}

impl Step {
    /// The one that takes 1 and 2 to these values. A modulus of 0 stands for 2⁶⁴.
    pub fn through([first, second]: [i64; 2], modulus: i64) -> Step {
        let modulus = if modulus == 0 { 1 << 64 } else { i128::from(modulus as u64) };
        let (first, second) = (i128::from(first), i128::from(second));
        let [multiplier, increment] =
            [second - first, 2 * first - second].map(|part| part.rem_euclid(modulus) as u128);
        Step { multiplier, increment, modulus: modulus as u128 }
    }

    pub fn apply(self, value: i64) -> i64 {
        ((self.multiplier * u128::from(value as u64) + self.increment) % self.modulus) as i64
    }

    /// This and then another.
    fn then(self, next: Step) -> Step {
        let multiplier = self.multiplier * next.multiplier % self.modulus;
        Step { multiplier, increment: next.apply(self.increment as i64) as u64 as u128, ..self }
    }

    pub fn repeated(self, times: u64) -> Step {
        let same = Step { multiplier: 1, increment: 0, ..self };
        (0..u64::BITS - times.leading_zeros()).rev().fold(same, |so_far, bit| {
            let twice = so_far.then(so_far);
            if times >> bit & 1 == 0 { twice } else { twice.then(self) }
        })
    }
}

/// A jump's distance, what it repeats, and itself.
type Jump = (u64, [i64; 3], Step);

thread_local! {
    /// The latest jumps, which a `SCATTER` repeats.
    static LATEST: Cell<[Option<Jump>; 4]> = const { Cell::new([None; 4]) };
    static LATEST_POWER: Cell<(u64, Polynomial)> = const { Cell::new((0, [1, 0, 0, 0])) };
}

/// A seed after some iterations, each of which would take 1 and 2 to `images`. `number` tells a loop's seeds apart.
pub fn congruential(number: i64, seed: i64, iterations: i64, [first, second, modulus]: [i64; 3]) -> i64 {
    LATEST.with(|all| {
        let (own, key) = (&all.as_array_of_cells()[number as usize % 4], [first, second, modulus]);
        let known = own.get().filter(|known| (known.0, known.1) == (iterations as u64, key));
        let step = known.map_or_else(
            || Step::through([first, second], modulus).repeated(iterations as u64),
            |known| known.2,
        );
        own.set(Some((iterations as u64, key, step)));
        step.apply(seed)
    })
}

/// Over GF(2), with the lowest power in the lowest bit.
type Polynomial = [u64; 4];

/// That of xoshiro256's step, without its leading term.
const CHARACTERISTIC: Polynomial =
    [0x9d11_6f2b_b0f0_f001, 0x0280_002b_cefd_1a5e, 0x04b4_edcf_2625_9f85, 0x0003_c03c_3f3e_cb19];

fn add(a: Polynomial, b: Polynomial) -> Polynomial {
    std::array::from_fn(|word| a[word] ^ b[word])
}

fn times_x([a, b, c, d]: Polynomial) -> Polynomial {
    let shifted = [a << 1, b << 1 | a >> 63, c << 1 | b >> 63, d << 1 | c >> 63];
    if d >> 63 == 0 { shifted } else { add(shifted, CHARACTERISTIC) }
}

/// The sum of `value`, `next(value)` and so on, each times its coefficient.
fn evaluate(polynomial: Polynomial, mut value: [u64; 4], next: impl Fn([u64; 4]) -> [u64; 4]) -> [u64; 4] {
    let mut sum = [0; 4];
    for power in 0..256 {
        if polynomial[power / 64] >> (power % 64) & 1 != 0 {
            sum = add(sum, value);
        }
        value = next(value);
    }
    sum
}

/// xoshiro256's state after some steps. Those are linear, so a power of one is a polynomial in it of degree under 256.
pub fn xoshiro(state: [u64; 4], steps: u64, step: impl Fn([u64; 4]) -> [u64; 4]) -> [u64; 4] {
    const WORTH_JUMPING: u64 = 512;
    if steps < WORTH_JUMPING {
        return (0..steps).fold(state, |state, _| step(state));
    }
    if LATEST_POWER.get().0 != steps {
        let power = (0..u64::BITS - steps.leading_zeros()).rev().fold([1, 0, 0, 0], |so_far, bit| {
            let squared = evaluate(so_far, so_far, times_x);
            if steps >> bit & 1 == 0 { squared } else { times_x(squared) }
        });
        LATEST_POWER.set((steps, power));
    }
    evaluate(LATEST_POWER.get().1, state, step)
}
