//! The correctly rounded decimal digits of a real number.

use std::io::Write;
use std::ops::{Div, Mul, Sub};

use crate::wide::F128;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rounding {
    #[default]
    HalfEven,
    HalfAway,
    Up,
    Down,
    Zero,
}

/// No double has more significant digits than this.
const EXACT: usize = 767;

/// What a real is edited as: a double for kinds 4 and 8, and kind 16 for the rest.
pub trait Edited:
    Copy + PartialOrd + From<f64> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// None is so near a power of ten that rounding to this many digits carries it over.
    const DISTINCT: usize;

    fn magnitude(self) -> Self;
    /// A double with its sign, which is finite, infinite or a NaN as it is.
    fn class(self) -> f64;
    /// Rounded to the kind that has so many bytes.
    fn in_kind(self, bytes: usize) -> Self;
    fn significant(self, count: usize, rounding: Rounding) -> Decimal;
    fn fixed(self, places: i64, rounding: Rounding) -> Decimal;
}

impl Edited for f64 {
    const DISTINCT: usize = 19;

    fn magnitude(self) -> f64 {
        self.abs()
    }

    fn class(self) -> f64 {
        self
    }

    fn in_kind(self, bytes: usize) -> f64 {
        if bytes == 4 { f64::from(self as f32) } else { self }
    }

    fn significant(self, count: usize, rounding: Rounding) -> Decimal {
        Decimal::significant(self, count, rounding)
    }

    fn fixed(self, places: i64, rounding: Rounding) -> Decimal {
        Decimal::fixed(self, places, rounding)
    }
}

impl Edited for F128 {
    const DISTINCT: usize = 42;

    fn magnitude(self) -> F128 {
        self.abs()
    }

    fn class(self) -> f64 {
        if self.is_finite() { F128::new(1.0).copysign(self) } else { self }.to_f64()
    }

    fn in_kind(self, bytes: usize) -> F128 {
        if bytes == 10 { self.to_f80().into() } else { self }
    }

    fn significant(self, count: usize, rounding: Rounding) -> Decimal {
        Decimal::of_wide(self).rounded(count as i64, rounding, self.is_sign_negative())
    }

    fn fixed(self, places: i64, rounding: Rounding) -> Decimal {
        let exact = Decimal::of_wide(self);
        let count = exact.exponent + places;
        exact.rounded(count, rounding, self.is_sign_negative())
    }
}

/// The magnitude `0.digits` times ten to the `exponent`. The first digit is not 0, and zero has none.
pub struct Decimal {
    digits: Vec<u8>,
    pub exponent: i64,
}

/// The magnitude times ten to the `places`, rounded half to even, if 128 bits can work that out.
fn scaled(value: f64, places: i64) -> Option<u64> {
    let bits = value.abs().to_bits();
    let fives = 5u128.pow(u32::try_from(places).ok().filter(|&places| places <= 31)?);
    let product = u128::from(bits & ((1 << 52) - 1) | 1 << 52) * fives;
    let shift =
        u32::try_from(1075 - (bits >> 52) as i64 - places).ok().filter(|shift| (1..127).contains(shift))?;
    let odd = product >> shift & 1;
    u64::try_from((product + (1 << (shift - 1)) - 1 + odd) >> shift).ok()
}

impl Decimal {
    const ZERO: Decimal = Decimal { digits: Vec::new(), exponent: 0 };

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// Fills `target` with the digits from one on, counted from 0. Zeros lie on both sides of them.
    pub fn copy_digits(&self, first: i64, target: &mut [u8]) {
        for (index, digit) in (first..).zip(target) {
            *digit = usize::try_from(index)
                .ok()
                .and_then(|index| self.digits.get(index))
                .map_or(b'0', |&digit| digit);
        }
    }

    fn exact(value: f64) -> Decimal {
        Decimal::nearest(value, EXACT)
    }

    /// The value of an integer with its last `places` digits after the point.
    fn of_integer(mut integer: u64, places: i64) -> Decimal {
        let mut digits = vec![0; integer.checked_ilog10().map_or(0, |log| log as usize + 1)];
        for digit in digits.iter_mut().rev() {
            *digit = b'0' + (integer % 10) as u8;
            integer /= 10;
        }
        if digits.is_empty() {
            Decimal::ZERO
        } else {
            Decimal { exponent: digits.len() as i64 - places, digits }
        }
    }

    fn nearest(value: f64, count: usize) -> Decimal {
        if value == 0.0 {
            return Decimal::ZERO;
        }
        // Ten to this power is at most the value, and more than a twentieth of it.
        let power = ((i64::from((value.to_bits() >> 52) as u16 & 0x7ff) - 1023) * 78_913) >> 18;
        for places in [count as i64 - 1 - power, count as i64 - 2 - power] {
            match scaled(value, places).zip(10u64.checked_pow(count as u32)) {
                Some((integer, limit)) if integer <= limit => return Decimal::of_integer(integer, places),
                Some(_) => {}
                None => break,
            }
        }
        let mut digits = Vec::with_capacity(count + 8);
        write!(digits, "{:.*e}", count - 1, value.abs()).expect("a vector takes any text");
        Decimal::of_scientific(digits)
    }

    /// All its digits.
    fn of_wide(value: F128) -> Decimal {
        if value == F128::new(0.0) {
            return Decimal::ZERO;
        }
        // Each of its 113 bits, and each binary place beyond them, adds one digit at most.
        let places = 113 + value.exponent().unsigned_abs() as usize;
        Decimal::of_scientific(value.abs().scientific(places).into())
    }

    fn of_scientific(mut digits: Vec<u8>) -> Decimal {
        let mark = digits.iter().rposition(|&byte| byte == b'e').expect("a finite number has an exponent");
        let size = digits[mark..]
            .iter()
            .filter(|byte| byte.is_ascii_digit())
            .fold(0, |size, byte| 10 * size + i64::from(byte - b'0'));
        let exponent = 1 + if digits[mark + 1] == b'-' { -size } else { size };
        digits.truncate(mark);
        if digits.len() > 1 {
            digits.remove(1);
        }
        Decimal { digits, exponent }
    }

    /// Rounded to a number of significant digits, which is at least 1.
    fn significant(value: f64, count: usize, rounding: Rounding) -> Decimal {
        match rounding {
            Rounding::HalfEven => Decimal::nearest(value, count.min(EXACT)),
            _ => Decimal::exact(value).rounded(count as i64, rounding, value < 0.0),
        }
    }

    /// Rounded to a number of places after the point, which may be negative.
    fn fixed(value: f64, places: i64, rounding: Rounding) -> Decimal {
        if rounding != Rounding::HalfEven || !(0..=EXACT as i64).contains(&places) {
            let exact = Decimal::exact(value);
            let count = exact.exponent + places;
            return exact.rounded(count, rounding, value < 0.0);
        }
        if let Some(integer) = scaled(value, places) {
            return Decimal::of_integer(integer, places);
        }
        let mut digits = Vec::with_capacity(places as usize + 24);
        write!(digits, "{:.*}", places as usize, value.abs()).expect("a vector takes any text");
        if places > 0 {
            digits.remove(digits.len() - places as usize - 1);
        }
        digits.drain(..digits.iter().take_while(|&&digit| digit == b'0').count());
        if digits.is_empty() {
            Decimal::ZERO
        } else {
            Decimal { exponent: digits.len() as i64 - places, digits }
        }
    }

    /// Keeps `count` digits. With none or fewer, the result is zero or one unit in that place.
    fn rounded(mut self, count: i64, rounding: Rounding, negative: bool) -> Decimal {
        let dropped = self.digits.split_off(count.clamp(0, self.digits.len() as i64) as usize);
        let inexact = |digits: &[u8]| digits.iter().any(|&digit| digit != b'0');
        let (first, rest) = match dropped.split_first() {
            Some((&first, rest)) if count >= 0 => (first, rest),
            _ => (b'0', &dropped[..]),
        };
        let odd = self.digits.last().is_some_and(|digit| digit % 2 == 1);
        let away = match rounding {
            Rounding::HalfEven => first > b'5' || first == b'5' && (odd || inexact(rest)),
            Rounding::HalfAway => first >= b'5',
            Rounding::Up => !negative && inexact(&dropped),
            Rounding::Down => negative && inexact(&dropped),
            Rounding::Zero => false,
        };
        if !away {
            return if self.is_zero() { Decimal::ZERO } else { self };
        }
        while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
        match self.digits.last_mut() {
            Some(digit) => *digit += 1,
            None => (self.digits, self.exponent) = (vec![b'1'], self.exponent + 1 - count.min(0)),
        }
        self
    }
}
