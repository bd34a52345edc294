//! The arithmetic in which emitted Rust and the runtime's reductions must agree.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::wide::{F80, F128};

#[inline(always)]
pub fn complex_product<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>>(
    [a, b]: [T; 2],
    [c, d]: [T; 2],
) -> [T; 2] {
    [a * c - b * d, a * d + b * c]
}

/// By Smith's method.
#[inline]
pub fn complex_quotient<T>([a, b]: [T; 2], [c, d]: [T; 2]) -> [T; 2]
where
    T: Copy
        + PartialOrd
        + Add<Output = T>
        + Sub<Output = T>
        + Mul<Output = T>
        + Div<Output = T>
        + Neg<Output = T>,
{
    let size = |part: T| if part > -part { part } else { -part };
    if size(c) < size(d) {
        let ratio = c / d;
        let divisor = c * ratio + d;
        [(a * ratio + b) / divisor, (b * ratio - a) / divisor]
    } else {
        let ratio = d / c;
        let divisor = d * ratio + c;
        [(b * ratio + a) / divisor, (b - a * ratio) / divisor]
    }
}

/// The running `MAX` of reals. With a NaN it gives one, and -0 is less than 0. The least is the negated greatest of the negated.
pub trait Greatest {
    fn greatest_of(a: Self, b: Self) -> Self;
}

macro_rules! greatest {
    ($($type:ty),*) => {$(
        impl Greatest for $type {
            #[inline(always)]
            fn greatest_of(a: Self, b: Self) -> Self {
                match () {
                    () if a == b => Self::from_bits(a.to_bits() & b.to_bits()),
                    () if a.is_nan() => a,
                    () => if a > b { a } else { b },
                }
            }
        }
    )*};
}

greatest!(f32, f64, F80, F128);
