//! Integers and reals: the intrinsics that Rust lacks, or rounds otherwise than gfortran does.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::checks::faults::{integer_overflow, zero_divisor, zero_step};
use crate::program::current;
use crate::real::Greatest;
use crate::wide::{F80, F128};

/// A type that Fortran storage holds.
///
/// # Safety
/// It has no padding, and every bit pattern is a value. That an allocatable's address leads to storage of its own is
/// the program's promise.
pub unsafe trait Element: Clone + Default + 'static {
    /// Whether C returns it on the x87 stack.
    const IS_X87: bool = false;
    /// What gfortran's descriptors call its type. This is for a derived one.
    const CLASS: i64 = 5;
}

// SAFETY: it is a byte.
unsafe impl Element for u8 {
    const CLASS: i64 = 6;
}

pub trait Integer: Element + Copy + Ord + TryFrom<i64> {
    /// As a subscript.
    fn index(self) -> isize;
    fn wide(self) -> i64;
    /// The low bits.
    fn narrow(value: i64) -> Self;
    /// `/`, where the divisor may be zero. That is an error, which names the Fortran's `file:line`.
    fn over(self, divisor: Self, at: &str) -> Self;
    /// `MOD`, in the same way.
    fn remainder(self, divisor: Self, at: &str) -> Self;
    /// `+`, `-` and `*` under `-ftrapv`, in the same way.
    fn plus(self, other: Self, at: &str) -> Self;
    fn minus(self, other: Self, at: &str) -> Self;
    fn times(self, other: Self, at: &str) -> Self;
    /// Itself as the step of a `DO` loop, in the same way.
    fn as_step(self, at: &str) -> Self;
    /// `SIGN`.
    fn copysign(self, sign: Self) -> Self;
    /// From the width up, every bit is shifted out.
    fn shift_left(self, count: Self) -> Self;
    /// Fills with zeros.
    fn shift_right(self, count: Self) -> Self;
    /// Fills with the sign.
    fn shift_right_signed(self, count: Self) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        // SAFETY: it is a primitive integer.
        unsafe impl Element for $type {
            const CLASS: i64 = 1;
        }

        impl Integer for $type {
            #[inline(always)]
            fn index(self) -> isize {
                self as isize
            }
            #[inline(always)]
            fn wide(self) -> i64 {
                self.into()
            }
            #[inline(always)]
            fn narrow(value: i64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn over(self, divisor: Self, at: &str) -> Self {
                if divisor == 0 { zero_divisor(current(), at.as_bytes()) } else { self.wrapping_div(divisor) }
            }
            #[inline(always)]
            fn remainder(self, divisor: Self, at: &str) -> Self {
                if divisor == 0 { zero_divisor(current(), at.as_bytes()) } else { self.wrapping_rem(divisor) }
            }
            #[inline(always)]
            fn plus(self, other: Self, at: &str) -> Self {
                self.checked_add(other).unwrap_or_else(|| integer_overflow(current(), at.as_bytes()))
            }
            #[inline(always)]
            fn minus(self, other: Self, at: &str) -> Self {
                self.checked_sub(other).unwrap_or_else(|| integer_overflow(current(), at.as_bytes()))
            }
            #[inline(always)]
            fn times(self, other: Self, at: &str) -> Self {
                self.checked_mul(other).unwrap_or_else(|| integer_overflow(current(), at.as_bytes()))
            }
            #[inline(always)]
            fn as_step(self, at: &str) -> Self {
                if self == 0 { zero_step(current(), at.as_bytes()) } else { self }
            }
            #[inline]
            fn copysign(self, sign: Self) -> Self {
                if sign < 0 { self.wrapping_abs().wrapping_neg() } else { self.wrapping_abs() }
            }
            #[inline]
            fn shift_left(self, count: Self) -> Self {
                self.unbounded_shl(u32::try_from(count).unwrap_or(u32::MAX))
            }
            #[inline]
            fn shift_right(self, count: Self) -> Self {
                self.cast_unsigned().unbounded_shr(u32::try_from(count).unwrap_or(u32::MAX)).cast_signed()
            }
            #[inline]
            fn shift_right_signed(self, count: Self) -> Self {
                self.unbounded_shr(u32::try_from(count).unwrap_or(u32::MAX))
            }
        }
    )*};
}

integers!(i8, i16, i32, i64);

pub trait Real:
    Element
    + Copy
    + PartialOrd
    + From<i8>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `INT`. Out of range it gives the most negative integer, as the processor's instruction does.
    fn int(self) -> i32;
    /// `INT(x, 8)`.
    fn int8(self) -> i64;
    fn asinh(self) -> Self;
    fn acosh(self) -> Self;
    fn atanh(self) -> Self;
    fn erf(self) -> Self;
    fn erfc(self) -> Self;
    fn gamma(self) -> Self;
    fn log_gamma(self) -> Self;

    /// `MIN`. With a NaN it gives `other`.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    /// `MAX`. With a NaN it gives `other`.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    /// A running `MIN`. With a NaN it gives one, and -0 is less than 0.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        -(-self).greatest(-other)
    }

    /// A running `MAX`, in the same way.
    fn greatest(self, other: Self) -> Self;
}

/// A real that a vector can hold.
pub trait Keyed {
    type Key: Integer;

    /// An integer that is ordered as the reals are, with a NaN above them all. A loop that seeks the
    /// greatest of those vectorises.
    fn max_key(self) -> Self::Key;
    /// The same, with a NaN below them all.
    fn min_key(self) -> Self::Key;
    fn from_key(key: Self::Key) -> Self;
}

macro_rules! real {
    ($type:ty, $key:ty, $($method:ident $symbol:ident),*) => {
        // SAFETY: it is a primitive float.
        unsafe impl Element for $type {
            const CLASS: i64 = 3;
        }

        impl Keyed for $type {
            type Key = $key;

            #[inline(always)]
            fn max_key(self) -> $key {
                let bits = self.to_bits().cast_signed();
                if self.is_nan() { <$key>::MAX } else if bits < 0 { bits ^ <$key>::MAX } else { bits }
            }
            #[inline(always)]
            fn min_key(self) -> $key {
                !(-self).max_key()
            }
            #[inline(always)]
            fn from_key(key: $key) -> Self {
                Self::from_bits(if key < 0 { key ^ <$key>::MAX } else { key }.cast_unsigned())
            }
        }

        impl Real for $type {
            #[inline(always)]
            fn greatest(self, other: Self) -> Self {
                Self::greatest_of(self, other)
            }
            real!(@truncate int i32);
            real!(@truncate int8 i64);
            $(
                #[inline]
                fn $method(self) -> Self {
                    unsafe extern "C" {
                        safe fn $symbol(x: $type) -> $type;
                    }
                    $symbol(self)
                }
            )*
        }
    };
    (@truncate $method:ident $integer:ty) => {
        #[inline(always)]
        fn $method(self) -> $integer {
            // SAFETY: the value is finite and its whole part fits.
            if self.abs() < -(<$integer>::MIN as Self) { unsafe { self.to_int_unchecked() } } else { <$integer>::MIN }
        }
    };
}

real!(f32, i32, asinh asinhf, acosh acoshf, atanh atanhf, erf erff, erfc erfcf, gamma tgammaf, log_gamma lgammaf);
real!(f64, i64, asinh asinh, acosh acosh, atanh atanh, erf erf, erfc erfc, gamma tgamma, log_gamma lgamma);

macro_rules! wide_reals {
    ($($type:ident, $is_x87:literal);*) => {$(
        // SAFETY: it is 16 bytes of integers.
        unsafe impl Element for $type {
            const IS_X87: bool = $is_x87;
            const CLASS: i64 = 3;
        }

        impl Real for $type {
            fn int(self) -> i32 {
                self.to_i128().try_into().unwrap_or(i32::MIN)
            }
            fn int8(self) -> i64 {
                self.to_i128().try_into().unwrap_or(i64::MIN)
            }
            #[inline(always)]
            fn greatest(self, other: Self) -> Self {
                Self::greatest_of(self, other)
            }
            wide_reals!(@own asinh acosh atanh erf erfc gamma log_gamma);
        }
    )*};
    (@own $($method:ident)*) => {$(
        #[inline(always)]
        fn $method(self) -> Self {
            Self::$method(self)
        }
    )*};
}

wide_reals!(F80, true; F128, false);
