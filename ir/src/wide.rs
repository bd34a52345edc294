//! Constants of the reals of kinds 10 and 16, which the host has no type for.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, FloatConvert, Round};

use crate::Float;

/// The bits of an IEEE binary128 number. One of kind 10 is held exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WideFloat([u64; 2]);

fn converted<From: FloatConvert<To>, To: Soft>(value: From) -> To {
    value.convert(&mut false).value
}

/// Evaluates an expression in which `Kind` is the format of a wide kind.
macro_rules! in_kind {
    ($kind:expr, $value:expr) => {
        if $kind == 10 {
            type Kind = rustc_apfloat::ieee::X87DoubleExtended;
            WideFloat::of::<Kind>($value)
        } else {
            type Kind = rustc_apfloat::ieee::Quad;
            WideFloat::of::<Kind>($value)
        }
    };
}
pub(crate) use in_kind;

impl WideFloat {
    const SIGNALLING_NAN: WideFloat = WideFloat([0, 0x7fff_4000 << 32]);

    pub(crate) fn of<Kind: FloatConvert<Quad>>(value: Kind) -> WideFloat {
        let bits = converted::<Kind, Quad>(value).to_bits();
        WideFloat([bits as u64, (bits >> 64) as u64])
    }

    pub(crate) fn quad(self) -> Quad {
        Quad::from_bits(u128::from(self.0[1]) << 64 | u128::from(self.0[0]))
    }

    /// Rounded to a format.
    pub(crate) fn to<Kind: Soft>(self) -> Kind
    where
        Quad: FloatConvert<Kind>,
    {
        converted(self.quad())
    }

    pub fn exact(value: f64) -> WideFloat {
        match Float(value) == Float::SIGNALLING_NAN {
            true => WideFloat::SIGNALLING_NAN,
            false => WideFloat::of(Double::from_bits(value.to_bits().into())),
        }
    }

    /// The nearest real of a kind to an unsigned decimal number, unless it is too large.
    pub fn parse(kind: u8, text: &str) -> Option<WideFloat> {
        Some(in_kind!(kind, text.parse::<Kind>().ok()?)).filter(|value| value.is_finite())
    }

    pub fn from_bits(kind: u8, bits: u128) -> WideFloat {
        match kind {
            10 => WideFloat::of(X87DoubleExtended::from_bits(bits & u128::MAX >> 48)),
            _ => WideFloat([bits as u64, (bits >> 64) as u64]),
        }
    }

    /// The bits of a real of this kind. Converting a signalling NaN would make it quiet.
    pub fn bits(self, kind: u8) -> u128 {
        match kind {
            10 if self == WideFloat::SIGNALLING_NAN => 0x7fff_a000 << 48,
            10 => self.to::<X87DoubleExtended>().to_bits(),
            _ => self.quad().to_bits(),
        }
    }

    pub fn rounded(self, kind: u8) -> WideFloat {
        if kind == 10 && self != WideFloat::SIGNALLING_NAN {
            WideFloat::of(self.to::<X87DoubleExtended>())
        } else {
            self
        }
    }

    /// The nearest real of kind 4 or 8.
    pub fn narrowed(self, kind: u8) -> f64 {
        match kind {
            4 => f32::from_bits(self.to::<Single>().to_bits() as u32).into(),
            _ => f64::from_bits(self.to::<Double>().to_bits() as u64),
        }
    }

    /// The same value, if a double holds it.
    pub fn as_double(self) -> Option<f64> {
        Some(self.narrowed(8)).filter(|&double| WideFloat::exact(double) == self)
    }

    /// Its whole part, if that fits.
    pub fn truncated(self) -> Option<i128> {
        let whole = self.quad().to_i128_r(128, Round::TowardZero, &mut false);
        (!whole.status.contains(rustc_apfloat::Status::INVALID_OP)).then_some(whole.value)
    }

    pub fn is_finite(self) -> bool {
        self.quad().is_finite()
    }

    pub fn compare(self, other: WideFloat) -> Option<Ordering> {
        self.quad().partial_cmp(&other.quad())
    }

    /// The fewest digits that read back as this finite value, with a point among them.
    pub fn shortest(self, kind: u8) -> String {
        let size = WideFloat::of(self.quad().abs());
        let written = |digits: usize| format!("{:.digits$}", size.quad());
        // 36 digits tell any two apart. With a large exponent, each try is slow.
        let too_few = Vec::from_iter(1..36)
            .partition_point(|&digits| WideFloat::parse(kind, &written(digits)) != Some(size));
        let text = written(too_few + 1);
        let sign = if size == self { "" } else { "-" };
        let (digits, exponent) = text.split_at(text.find('E').unwrap_or(text.len()));
        format!("{sign}{digits}{}{exponent}", if digits.contains('.') { "" } else { ".0" })
    }
}

impl std::ops::Neg for WideFloat {
    type Output = WideFloat;

    fn neg(self) -> WideFloat {
        WideFloat([self.0[0], self.0[1] ^ 1 << 63])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tenth_has_gfortrans_bits_and_reads_back() {
        for (kind, bits) in
            [(10, 0x3ffb_cccc_cccc_cccc_cccd), (16, 0x3ffb_9999_9999_9999_9999_9999_9999_999a)]
        {
            let tenth = WideFloat::parse(kind, "0.1").unwrap();
            assert_eq!((tenth.bits(kind), (-tenth).shortest(kind)), (bits, "-0.1".to_owned()));
        }
    }
}
