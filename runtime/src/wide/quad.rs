//! `REAL*16`: IEEE binary128, worked out by the C compiler's support library.

use std::arch::x86_64::__m128i;
use std::cmp::Ordering;
use std::mem::transmute;

use super::unpacked;

/// Laid out, passed and returned as C's `_Float128`, which goes where a vector does.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct F128(__m128i);

/// Calls a C function that only computes.
macro_rules! c_function {
    ($symbol:expr, $($name:ident: $ty:ty = $value:expr),* => $result:ty) => {{
        #[allow(improper_ctypes, clashing_extern_declarations)]
        unsafe extern "C" {
            #[link_name = $symbol]
            safe fn function($($name: $ty),*) -> $result;
        }
        function($($value),*)
    }};
}

wide_real!(F128, "f128", "strtof128", c_function);

impl F128 {
    const BITS: u32 = 128;

    pub const fn new(value: f64) -> Self {
        let (sign, exponent, digits) = unpacked(value);
        F128::from_bits(sign << 127 | exponent << 112 | (digits & !(1 << 63)) << 49)
    }

    #[inline(always)]
    pub const fn from_bits(bits: u128) -> Self {
        // SAFETY: any 16 bytes are a vector.
        F128(unsafe { transmute::<u128, __m128i>(bits) })
    }

    #[inline(always)]
    pub const fn to_bits(self) -> u128 {
        // SAFETY: any 16 bytes are an integer.
        unsafe { transmute::<__m128i, u128>(self.0) }
    }

    pub fn to_f32(self) -> f32 {
        c_function!("__trunctfsf2", x: F128 = self => f32)
    }

    pub fn to_f64(self) -> f64 {
        c_function!("__trunctfdf2", x: F128 = self => f64)
    }

    /// Its whole part, or the nearest integer that fits.
    pub fn to_i128(self) -> i128 {
        c_function!("__fixtfti", x: F128 = self => i128)
    }

    /// Of a finite value that is not zero, as `EXPONENT` gives it.
    pub fn exponent(self) -> i32 {
        c_function!("ilogbf128", x: F128 = self => i32) + 1
    }

    /// As C's `%e` writes it, with so many digits after the point.
    pub fn scientific(self, places: usize) -> String {
        let (format, mut text) = (format!("%.{places}e\0"), vec![0; places + 16]);
        let length = c_function!(
            "strfromf128",
            text: *mut u8 = text.as_mut_ptr(), room: usize = text.len(), format: *const u8 = format.as_ptr(), x: F128 = self
            => i32
        );
        String::from_utf8_lossy(&text[..length as usize]).into()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $symbol:literal),*) => {$(
        impl std::ops::$trait for F128 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                c_function!($symbol, a: F128 = self, b: F128 = other => F128)
            }
        }
    )*};
}

operators!(Add add "__addtf3", Sub sub "__subtf3", Mul mul "__multf3", Div div "__divtf3");

impl PartialOrd for F128 {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let key = |x: F128| x.abs().to_bits().cast_signed() * if x.is_sign_negative() { -1 } else { 1 };
        (!self.is_nan() && !other.is_nan()).then(|| key(*self).cmp(&key(*other)))
    }
}

macro_rules! conversions {
    ($($from:ty, $symbol:literal);*) => {$(
        impl From<$from> for F128 {
            #[inline(always)]
            fn from(value: $from) -> Self {
                c_function!($symbol, value: $from = value => F128)
            }
        }
    )*};
}

conversions!(f64, "__extenddftf2"; i64, "__floatditf"; i128, "__floattitf");
