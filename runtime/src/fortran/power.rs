//! `**` with an exponent that is not a constant integer, in gfortran's order of operations.

use std::hint::black_box;
use std::ops::Mul;

use super::{Complex, Element, Integer};
use crate::wide::{F80, F128};

pub trait Power<E> {
    fn power(self, exponent: E) -> Self;
}

#[inline]
fn by_squaring<T: Copy>(mut square: T, mut bits: u64, one: T, multiply: impl Fn(T, T) -> T) -> T {
    let mut product = one;
    loop {
        if bits & 1 == 1 {
            product = multiply(product, square);
        }
        bits >>= 1;
        // One more square might overflow, and trap.
        if bits == 0 {
            return product;
        }
        square = multiply(square, square);
    }
}

macro_rules! integer_powers {
    ($($type:ty),*) => {$(
        impl<E: Integer> Power<E> for $type {
            #[inline]
            fn power(self, exponent: E) -> Self {
                let n = exponent.wide();
                let base = if n < 0 && self.wrapping_abs() != 1 { 0 } else { self };
                by_squaring(base, n.unsigned_abs(), 1, <$type>::wrapping_mul)
            }
        }
    )*};
}

integer_powers!(i8, i16, i32, i64);

macro_rules! real_powers {
    ($($type:ty),*) => {$(
        impl<E: Integer> Power<E> for $type {
            #[inline]
            fn power(self, exponent: E) -> Self {
                let one = Self::from(1_i8);
                let times = |base| by_squaring(base, exponent.wide().unsigned_abs(), one, Mul::mul);
                // A division that is done ahead of its test might trap.
                match (exponent.wide(), size_of::<E>()) {
                    (0.., _) => times(self),
                    (_, bytes) if bytes == 8 || size_of::<Self>() == 16 && !Self::IS_X87 => times(one / black_box(self)),
                    _ => one / black_box(times(self)),
                }
            }
        }

        impl Power<$type> for $type {
            #[inline]
            fn power(self, exponent: Self) -> Self {
                // LLVM would use `exp10` or `sqrt` for some constants, and their last bits differ.
                black_box(self).powf(black_box(exponent))
            }
        }

        impl<E: Integer> Power<E> for Complex<$type> {
            #[inline]
            fn power(self, exponent: E) -> Self {
                let (n, one) = (exponent.wide(), Complex::from(1));
                by_squaring(if n < 0 { one / black_box(self) } else { self }, n.unsigned_abs(), one, Mul::mul)
            }
        }

        impl Power<Complex<$type>> for Complex<$type> {
            #[inline]
            fn power(self, exponent: Self) -> Self {
                self.powc(exponent)
            }
        }
    )*};
}

real_powers!(f32, f64, F80, F128);

/// `x**2`.
pub trait Square: Copy + Mul<Output = Self> {
    #[inline(always)]
    fn squared(self) -> Self {
        self * self
    }
}

impl<T: Copy + Mul<Output = T>> Square for T {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_powers_of_integers_truncate() {
        assert_eq!(
            [2.power(-1), 1.power(-5), (-1).power(-3), (-1).power(-4), 0.power(0)],
            [0, 1, -1, 1, 1_i32]
        );
    }
}
