//! Reduction operators, on values as bytes.

use std::cmp::Ordering;

use crate::interface::codes::op;
use crate::real::Greatest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator(pub i64);

macro_rules! each_pair {
    ($type:ty, $into:expr, $from:expr, |$a:ident, $b:ident| $result:expr) => {
        for (into, from) in $into.as_chunks_mut().0.iter_mut().zip($from.as_chunks().0) {
            let ($a, $b) = (<$type>::from_ne_bytes(*into), <$type>::from_ne_bytes(*from));
            let result: $type = $result;
            *into = result.to_ne_bytes();
        }
    };
}

macro_rules! combine_integers {
    ($type:ty, $action:expr, $into:expr, $from:expr) => {
        match $action {
            op::SUM => each_pair!($type, $into, $from, |a, b| a.wrapping_add(b)),
            op::PRODUCT => each_pair!($type, $into, $from, |a, b| a.wrapping_mul(b)),
            op::MAX => each_pair!($type, $into, $from, |a, b| a.max(b)),
            op::MIN => each_pair!($type, $into, $from, |a, b| a.min(b)),
            op::AND => each_pair!($type, $into, $from, |a, b| a & b),
            op::XOR => each_pair!($type, $into, $from, |a, b| a ^ b),
            _ => each_pair!($type, $into, $from, |a, b| a | b),
        }
    };
}

macro_rules! combine_reals {
    ($type:ty, $operator:expr, $into:expr, $from:expr) => {
        match $operator.action() {
            op::SUM => each_pair!($type, $into, $from, |a, b| a + b),
            op::MAX => each_pair!($type, $into, $from, |a, b| <$type>::greatest_of(a, b)),
            op::MIN => each_pair!($type, $into, $from, |a, b| -<$type>::greatest_of(-a, -b)),
            _ => unreachable!("a product of reals keeps its serial order"),
        }
    };
}

/// What adding 1 so many times gives. Whole numbers are not rounded, so for those one addition does.
fn add_ones(mut total: f64, count: f64) -> f64 {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if total.fract() == 0.0 && total.abs() + count < EXACT {
        return total + count;
    }
    (0..count as u64).for_each(|_| total += 1.0);
    total
}

impl Operator {
    pub fn action(self) -> i64 {
        self.0 % op::KIND
    }

    fn kind(self) -> i64 {
        self.0 % op::BYTES / op::KIND
    }

    /// The size of a value.
    pub fn bytes(self) -> usize {
        (self.0 / op::BYTES) as usize
    }

    pub fn is_complex(self) -> bool {
        self.kind() == op::COMPLEX
    }

    fn is_single(self) -> bool {
        self.bytes() == if self.kind() == op::COMPLEX { 8 } else { 4 }
    }

    /// Combines two arrays of values, element by element.
    pub fn combine(self, into: &mut [u8], from: &[u8]) {
        match (self.kind(), self.bytes()) {
            (op::INTEGER, 1) => combine_integers!(i8, self.action(), into, from),
            (op::INTEGER, 2) => combine_integers!(i16, self.action(), into, from),
            (op::INTEGER, 4) => combine_integers!(i32, self.action(), into, from),
            (op::INTEGER, _) => combine_integers!(i64, self.action(), into, from),
            _ if self.action() == op::COUNT => each_pair!(f64, into, from, |a, b| add_ones(a, b)),
            _ if self.is_single() => combine_reals!(f32, self, into, from),
            _ => combine_reals!(f64, self, into, from),
        }
    }

    /// Fills an array with the value that combining leaves any other unchanged by.
    pub fn fill_with_identity(self, bytes: &mut [u8]) {
        let least = i64::MIN >> (64 - 8 * self.bytes().min(8));
        let (integer, real) = match self.action() {
            op::SUM | op::COUNT => (0, [-0.0, -0.0]),
            op::PRODUCT => (1, [0.0; 2]),
            op::MAX => (least, [f64::NEG_INFINITY; 2]),
            op::MIN => (!least, [f64::INFINITY; 2]),
            op::AND => (-1, [0.0; 2]),
            _ => (0, [0.0; 2]),
        };
        let identity = match self.kind() {
            op::INTEGER => integer.to_le_bytes().to_vec(),
            _ if self.is_single() => real.map(|part| (part as f32).to_ne_bytes()).concat(),
            _ => real.map(f64::to_ne_bytes).concat(),
        };
        let mut filled = self.bytes().min(bytes.len());
        bytes[..filled].copy_from_slice(&identity[..filled]);
        while filled < bytes.len() {
            let more = filled.min(bytes.len() - filled);
            bytes.copy_within(..more, filled);
            filled += more;
        }
    }

    /// The value of a real.
    pub fn real(self, bytes: &[u8]) -> f64 {
        match bytes.try_into() {
            Ok(double) => f64::from_ne_bytes(double),
            Err(_) => f32::from_ne_bytes(bytes.try_into().unwrap_or_default()).into(),
        }
    }

    /// Which of two integers or reals is better to a search. A NaN is best, so that one on any PE reaches all.
    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        let word = |bytes: &[u8]| {
            let mut word = [0; 8];
            word[8 - bytes.len()..].copy_from_slice(bytes);
            i64::from_le_bytes(word)
        };
        let order = match self.kind() {
            op::INTEGER => Some(word(a).cmp(&word(b))),
            _ => self.real(a).partial_cmp(&self.real(b)),
        };
        match order {
            None => self.real(a).is_nan().cmp(&self.real(b).is_nan()),
            Some(order) if matches!(self.action(), op::FIRST_MIN | op::LAST_MIN) => order.reverse(),
            Some(order) => order,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn operator(action: i64, kind: i64, bytes: i64) -> Operator {
        Operator(action + kind * op::KIND + bytes * op::BYTES)
    }

    #[test]
    fn identities_change_nothing() {
        let reals = [-0.0_f32, 2.5, -7.0, 1e30].map(f32::to_ne_bytes).concat();
        let integers = [i16::MIN, i16::MAX, -1, 5].map(i16::to_ne_bytes).concat();
        let on_reals =
            [op::SUM, op::MAX, op::MIN].into_iter().map(|action| (operator(action, op::REAL, 4), &reals));
        let on_integers =
            (op::SUM..=op::OR).chain([op::XOR]).map(|action| (operator(action, op::INTEGER, 2), &integers));
        for (operator, values) in
            on_reals.chain(on_integers).chain([(operator(op::SUM, op::COMPLEX, 8), &reals)])
        {
            let mut result = values.clone();
            operator.fill_with_identity(&mut result);
            operator.combine(&mut result, values);
            assert_eq!(&result, values, "{operator:?}");
        }
    }

    #[test]
    fn extremes_of_reals_are_the_same_in_either_order() {
        let bytes = |values: [f64; 4]| values.map(f64::to_ne_bytes).concat();
        let (a, b) = (bytes([0.0, -0.0, f64::NAN, 1.0]), bytes([-0.0, 0.0, 1.0, f64::NAN]));
        for (action, zero) in [(op::MAX, 0.0), (op::MIN, -0.0)] {
            let mut result = a.clone();
            operator(action, op::REAL, 8).combine(&mut result, &b);
            assert_eq!(result, bytes([zero, zero, f64::NAN, f64::NAN]));
        }
    }
}
