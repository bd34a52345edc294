//! Adds a long run of terms to one total, with the bits of the serial additions but without their latency.
//!
//! While a total stays between two powers of two, each addition rounds its term to a multiple of one unit in the last
//! place. Such multiples add up exactly, in any order. The exception is a term that lies halfway between two of them,
//! since the total then decides which way it goes. A block of terms that may break either rule is added one by one.

use std::arch::x86_64::*;

use crate::os::traps;

/// The terms in a block.
const BLOCK: usize = 128;
/// After blocks that fail in a row, up to this many are not tried.
const MOST_SKIPPED: usize = 32;

macro_rules! chain {
    ($name:ident, $real:ty, $lanes:literal, $vector:ty, $splat:ident, $add:ident, $sub:ident, $max:ident, $and_not:ident) => {
        #[target_feature(enable = "avx")]
        fn $name(total: &mut [u8], terms: &[u8]) {
            type Term = [u8; size_of::<$real>()];
            let one_by_one = |total: $real, terms: &[Term]| {
                terms.iter().fold(total, |total, &term| total + <$real>::from_ne_bytes(term))
            };
            // `floor` is the power of two at or below the total's size.
            let at_once = |total: $real, floor: $real, block: &[Term; BLOCK]| {
                let (shift, sign) = ($splat(1.5 * floor), $splat(-0.0));
                let mut pair = [[$splat(0.0); 3]; 2];
                for rows in block.as_chunks::<$lanes>().0.as_chunks::<2>().0 {
                    let step = |[sums, sizes, errors]: [_; 3], row: [Term; $lanes]| {
                        // SAFETY: any 32 bytes are a vector.
                        let terms = unsafe { std::mem::transmute::<[Term; $lanes], $vector>(row) };
                        let rounded = $sub($add(terms, shift), shift);
                        let error = $and_not(sign, $sub(terms, rounded));
                        [$add(sums, rounded), $add(sizes, $and_not(sign, rounded)), $max(errors, error)]
                    };
                    pair = [step(pair[0], rows[0]), step(pair[1], rows[1])];
                }
                let [a, b] = pair;
                // SAFETY: a vector is its lanes.
                let [sums, sizes, errors]: [[$real; $lanes]; 3] =
                    unsafe { std::mem::transmute([$add(a[0], b[0]), $add(a[1], b[1]), $max(a[2], b[2])]) };
                let (sum, size): ($real, $real) = (sums.iter().sum(), sizes.iter().sum());
                let error = errors.iter().fold(0.0, |most, &each| if most > each { most } else { each });
                // The total moves no further than the terms of one sign can take it.
                let middle = (total + 0.5 * sum).abs();
                let margin = 0.5 * size + 4.0 * <$real>::EPSILON * floor;
                let stays = size < 0.5 * floor && middle - margin > floor && middle + margin < 2.0 * floor;
                let are_zeros = size == 0.0 && error == 0.0 && (total != 0.0 || total.is_sign_positive());
                (stays && error < floor * (<$real>::EPSILON / 2.0) || are_zeros).then_some(total + sum)
            };
            let (mut sum, mut rest, mut skipped) =
                (<$real>::from_ne_bytes(total.as_chunks().0[0]), terms.as_chunks().0, 0);
            while !rest.is_empty() {
                let floor = <$real>::from_bits(sum.to_bits() & <$real>::INFINITY.to_bits());
                while let Some(block) = rest.first_chunk()
                    && let Some(next) = at_once(sum, floor, block)
                {
                    (sum, rest, skipped) = (next, &rest[BLOCK..], 0);
                }
                let slow;
                (slow, rest) = rest.split_at(rest.len().min(BLOCK * (1 + skipped / 4)));
                (sum, skipped) = (one_by_one(sum, slow), (2 * skipped + 1).min(4 * MOST_SKIPPED));
            }
            total.copy_from_slice(&sum.to_ne_bytes());
        }
    };
}

chain!(single, f32, 8, __m256, _mm256_set1_ps, _mm256_add_ps, _mm256_sub_ps, _mm256_max_ps, _mm256_andnot_ps);
chain!(
    double,
    f64,
    4,
    __m256d,
    _mm256_set1_pd,
    _mm256_add_pd,
    _mm256_sub_pd,
    _mm256_max_pd,
    _mm256_andnot_pd
);

/// The terms are reals of the total's size. It says whether it has added them, which it does only where that may gain.
pub fn add(total: &mut [u8], terms: &[u8]) -> bool {
    // It raises floating-point exceptions that the serial additions do not.
    let may_gain =
        terms.len() >= BLOCK * total.len() && !traps::are_chosen() && is_x86_feature_detected!("avx");
    if may_gain {
        // SAFETY: the processor has that feature.
        unsafe { if total.len() == 4 { single(total, terms) } else { double(total, terms) } }
    }
    may_gain
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Terms of about one size with so many significant bits, so that the short ones give ties.
    fn terms(size: f64, bits: u32, is_signed: bool) -> impl Iterator<Item = f64> {
        let mut seed = u64::from(bits);
        std::iter::repeat_n((), 5000).map(move |()| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            size * ((seed >> (64 - bits)) as f64 / (1_u64 << bits) as f64 - if is_signed { 0.5 } else { 0.0 })
        })
    }

    #[test]
    fn it_gives_the_bits_of_the_serial_additions() {
        let totals =
            [0.0, -0.0, 1.0, -1024.0, 1023.9, 3e3, -7e5, 9e15, 1e-42, 1e-310, 3e38, 1.7e308, f64::INFINITY];
        let sizes = [0.0, -0.0, 1e-320, 1e-44, 1e-13, 0.001953125, 1.0, -4.0, 1e35, 1e304, f64::INFINITY];
        for (total, size) in totals.into_iter().flat_map(|total| sizes.map(|size| (total, size))) {
            for (bits, is_signed) in
                [1, 4, 16, 43, 53].into_iter().flat_map(|bits| [(bits, false), (bits, true)])
            {
                let all = || terms(size, bits, is_signed);
                let mut bytes = total.to_ne_bytes();
                if !add(&mut bytes, &Vec::from_iter(all().flat_map(f64::to_ne_bytes))) {
                    return;
                }
                let got = f64::from_ne_bytes(bytes);
                let serial = all().fold(total, |total, term| total + term);
                assert!(
                    got.to_bits() == serial.to_bits() || got.is_nan() && serial.is_nan(),
                    "{total} {size} {bits}"
                );
                let all = || all().map(|term| term as f32);
                let mut bytes = (total as f32).to_ne_bytes();
                add(&mut bytes, &Vec::from_iter(all().flat_map(f32::to_ne_bytes)));
                let got = f32::from_ne_bytes(bytes);
                let serial = all().fold(total as f32, |total, term| total + term);
                assert!(
                    got.to_bits() == serial.to_bits() || got.is_nan() && serial.is_nan(),
                    "{total} {size} {bits}"
                );
            }
        }
    }
}
