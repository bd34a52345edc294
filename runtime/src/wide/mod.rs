//! The reals of kinds 10 and 16, which stable Rust has no types for. Their functions are the C library's.

/// What both types have. `from_c` is a macro that calls a C function with a result of the type.
macro_rules! wide_real {
    ($type:ident, $suffix:literal, $parser:literal, $from_c:ident) => {
        wide_real!(@functions $type, $suffix, $from_c:
            sqrt "sqrt" (), exp "exp" (), ln "log" (), log10 "log10" (), sin "sin" (), cos "cos" (), tan "tan" (),
            asin "asin" (), acos "acos" (), atan "atan" (), sinh "sinh" (), cosh "cosh" (), tanh "tanh" (),
            asinh "asinh" (), acosh "acosh" (), atanh "atanh" (), erf "erf" (), erfc "erfc" (), gamma "tgamma" (),
            log_gamma "lgamma" (), trunc "trunc" (), round "round" (), floor "floor" (), ceil "ceil" (),
            atan2 "atan2" (x: Self), hypot "hypot" (other: Self), powf "pow" (exponent: Self),
            fmod "fmod" (divisor: Self), next_after "nextafter" (towards: Self), scale "scalbn" (power: i32)
        );
        wide_real!(@assign $type: AddAssign add_assign +, SubAssign sub_assign -, MulAssign mul_assign *, DivAssign div_assign /);

        impl $type {
            const SIGN: u128 = 1 << (Self::BITS - 1);

            pub const fn to_ne_bytes(self) -> [u8; 16] {
                self.to_bits().to_ne_bytes()
            }

            #[inline(always)]
            pub fn abs(self) -> Self {
                Self::from_bits(self.to_bits() & !Self::SIGN)
            }

            #[inline(always)]
            pub fn copysign(self, sign: Self) -> Self {
                Self::from_bits(self.abs().to_bits() | sign.to_bits() & Self::SIGN)
            }

            pub fn is_sign_negative(self) -> bool {
                self.to_bits() & Self::SIGN != 0
            }

            pub fn is_nan(self) -> bool {
                self.abs().to_bits() > Self::new(f64::INFINITY).to_bits()
            }

            pub fn is_finite(self) -> bool {
                self.abs().to_bits() < Self::new(f64::INFINITY).to_bits()
            }

            pub fn bessel_j(self, order: i32) -> Self {
                $from_c!(concat!("jn", $suffix), order: i32 = order, x: $type = self => $type)
            }

            pub fn bessel_y(self, order: i32) -> Self {
                $from_c!(concat!("yn", $suffix), order: i32 = order, x: $type = self => $type)
            }

            /// The nearest to a number as C writes it.
            pub fn parse(text: &std::ffi::CStr) -> Self {
                let (text, end) = (text.as_ptr().cast(), std::ptr::null_mut());
                $from_c!($parser, text: *const u8 = text, end: *mut *mut u8 = end => $type)
            }
        }

        impl Default for $type {
            #[inline(always)]
            fn default() -> Self {
                Self::from_bits(0)
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(&F128::from(*self).scientific(35))
            }
        }

        impl PartialEq for $type {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.partial_cmp(other) == Some(Ordering::Equal)
            }
        }

        impl std::ops::Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::from_bits(self.to_bits() ^ Self::SIGN)
            }
        }

        impl std::ops::Rem for $type {
            type Output = Self;

            fn rem(self, divisor: Self) -> Self {
                self.fmod(divisor)
            }
        }

        wide_real!(@exactly $type: i8 i16 i32 f32);
    };
    (@functions $type:ident, $suffix:literal, $from_c:ident: $($method:ident $stem:literal ($($other:ident: $ty:tt)?)),*) => {
        impl $type {$(
            #[inline]
            pub fn $method(self $(, $other: $ty)?) -> Self {
                $from_c!(concat!($stem, $suffix), own: $type = self $(, $other: wide_real!(@type $ty $type) = $other)? => $type)
            }
        )*}
    };
    (@type Self $type:ident) => { $type };
    (@type $own:ident $type:ident) => { $own };
    (@assign $type:ident: $($trait:ident $method:ident $op:tt),*) => {$(
        impl std::ops::$trait for $type {
            #[inline(always)]
            fn $method(&mut self, other: Self) {
                *self = *self $op other;
            }
        }
    )*};
    (@exactly $type:ident: $($from:ty)*) => {$(
        impl From<$from> for $type {
            #[inline(always)]
            fn from(value: $from) -> Self {
                f64::from(value).into()
            }
        }
    )*};
}

#[macro_use]
mod quad;
#[macro_use]
mod extended;

pub use extended::{F80, from_x87, to_x87};
pub use quad::F128;

/// A double's sign, its exponent as both kinds bias it, and its 64 leading digits.
const fn unpacked(value: f64) -> (u128, u128, u128) {
    let (bits, sign) = (value.abs().to_bits(), value.is_sign_negative() as u128);
    let (exponent, digits) = match bits >> 52 {
        0 if bits == 0 => (0, 0),
        0 => (16383 - 1011 - bits.leading_zeros() as u64, bits << bits.leading_zeros()),
        0x7ff => (0x7fff, bits << 11 | 1 << 63),
        own => (own + 16383 - 1023, bits << 11 | 1 << 63),
    };
    (sign, exponent as u128, digits as u128)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_have_the_bits_that_conversion_gives() {
        for value in [0.0, -0.0, 0.1, -3e300, 5e-324, 1e-310, f64::INFINITY, f64::NAN] {
            assert_eq!(F80::new(value).to_bits(), F80::from(value).to_bits(), "{value}");
            assert_eq!(F128::new(value).to_bits(), F128::from(value).to_bits(), "{value}");
        }
    }
}
