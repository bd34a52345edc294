//! Complex arithmetic by gfortran's rules: plain products, and Smith's quotient.

use std::arch::x86_64::{__m128d, _mm_add_pd, _mm_sub_pd};
use std::mem::transmute_copy;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Element, Real};
use crate::real::{complex_product, complex_quotient};
use crate::wide::{F80, F128};

/// Laid out, passed and returned as C's `_Complex`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    pub re: T,
    pub im: T,
}

// SAFETY: it is two reals of one size.
unsafe impl<T: Real> Element for Complex<T> {
    const IS_X87: bool = T::IS_X87;
    const CLASS: i64 = 4;
}

impl<T: Real> Complex<T> {
    #[inline(always)]
    pub const fn new(re: T, im: T) -> Self {
        Complex { re, im }
    }

    #[inline(always)]
    pub fn conj(self) -> Self {
        Complex::new(self.re, -self.im)
    }

    /// Works on two double complex numbers as vectors. Left to itself, LLVM's vectoriser would pull the
    /// parts of several apart and put them together again, which costs more than it gains.
    #[inline(always)]
    fn packed(self, other: Self, operation: impl Fn(__m128d, __m128d) -> __m128d) -> Option<Self> {
        // SAFETY: a real of 8 bytes is an `f64`, and the vector is two of them.
        (size_of::<T>() == 8)
            .then(|| unsafe { transmute_copy(&operation(transmute_copy(&self), transmute_copy(&other))) })
    }

    /// Converts both parts.
    #[inline(always)]
    pub fn map<U: Real>(self, f: impl Fn(T) -> U) -> Complex<U> {
        Complex::new(f(self.re), f(self.im))
    }
}

impl<T: Real> From<i8> for Complex<T> {
    #[inline(always)]
    fn from(value: i8) -> Self {
        Complex::new(value.into(), T::default())
    }
}

impl<T: Real> Add for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: every x86-64 has SSE2.
        self.packed(other, |a, b| unsafe { _mm_add_pd(a, b) })
            .unwrap_or(Complex::new(self.re + other.re, self.im + other.im))
    }
}

impl<T: Real> Sub for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        // SAFETY: every x86-64 has SSE2.
        self.packed(other, |a, b| unsafe { _mm_sub_pd(a, b) })
            .unwrap_or(Complex::new(self.re - other.re, self.im - other.im))
    }
}

impl<T: Real> Neg for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Complex::new(-self.re, -self.im)
    }
}

impl<T: Real> Mul for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let [re, im] = complex_product([self.re, self.im], [other.re, other.im]);
        Complex::new(re, im)
    }
}

impl<T: Real> Div for Complex<T> {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let [re, im] = complex_quotient([self.re, self.im], [other.re, other.im]);
        Complex::new(re, im)
    }
}

/// `from_c` is the macro that calls the C library, whose names have a suffix for each type.
macro_rules! functions {
    ($part:ty, $suffix:literal, $from_c:ident) => {
        functions!($part, $suffix, $from_c:
            sqrt "csqrt", exp "cexp", ln "clog", sin "csin", cos "ccos", tan "ctan", asin "casin", acos "cacos",
            atan "catan", sinh "csinh", cosh "ccosh", tanh "ctanh", asinh "casinh", acosh "cacosh", atanh "catanh"
        );
    };
    ($part:ty, $suffix:literal, $from_c:ident: $($method:ident $stem:literal),*) => {
        impl Complex<$part> {
            #[inline]
            pub fn abs(self) -> $part {
                self.re.hypot(self.im)
            }

            #[inline]
            pub(super) fn powc(self, exponent: Self) -> Self {
                $from_c!(concat!("cpow", $suffix), z: Complex<$part> = self, w: Complex<$part> = exponent => Complex<$part>)
            }

            $(
                #[inline]
                pub fn $method(self) -> Self {
                    $from_c!(concat!($stem, $suffix), z: Complex<$part> = self => Complex<$part>)
                }
            )*
        }
    };
}

functions!(f32, "f", c_function);
functions!(f64, "", c_function);
functions!(F80, "l", x87_function);
functions!(F128, "f128", c_function);

macro_rules! fused {
    ($($part:ty),*) => {$(
        impl Complex<$part> {
            /// The product, with two fused multiply-adds.
            #[inline(always)]
            pub fn fused_mul(self, other: Self) -> Self {
                let re = self.re.mul_add(other.re, -(self.im * other.im));
                Complex::new(re, self.re.mul_add(other.im, self.im * other.re))
            }
        }
    )*};
}

fused!(f32, f64);
