//! Reduction operators, on values as bytes.

use std::cmp::Ordering;

use super::codes::op;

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
            _ => each_pair!($type, $into, $from, |a, b| a | b),
        }
    };
}

macro_rules! combine_reals {
    ($type:ty, $operator:expr, $into:expr, $from:expr) => {
        match $operator.action() {
            op::SUM => each_pair!($type, $into, $from, |a, b| a + b),
            op::MAX => each_pair!($type, $into, $from, |a, b| if b > a { b } else { a }),
            op::MIN => each_pair!($type, $into, $from, |a, b| if b < a { b } else { a }),
            _ if $operator.kind() == op::REAL => each_pair!($type, $into, $from, |a, b| a * b),
            _ => {
                let pairs = $into.as_chunks_mut().0.as_chunks_mut::<2>().0.iter_mut();
                for (into, from) in pairs.zip($from.as_chunks().0.as_chunks::<2>().0) {
                    let ([a, b], [c, d]) =
                        (into.map(<$type>::from_ne_bytes), from.map(<$type>::from_ne_bytes));
                    *into = [a * c - b * d, a * d + b * c].map(<$type>::to_ne_bytes);
                }
            }
        }
    };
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
            _ if self.is_single() => combine_reals!(f32, self, into, from),
            _ => combine_reals!(f64, self, into, from),
        }
    }

    /// Fills an array with the value that combining leaves any other unchanged by.
    pub fn fill_with_identity(self, bytes: &mut [u8]) {
        let least = i64::MIN >> (64 - 8 * self.bytes().min(8));
        let (integer, real) = match self.action() {
            op::SUM => (0, [-0.0, -0.0]),
            op::PRODUCT => (1, [1.0, 0.0]),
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

    /// Compares two integers or reals. A NaN is equal to everything.
    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        let word = |bytes: &[u8]| {
            let mut word = [0; 8];
            word[8 - bytes.len()..].copy_from_slice(bytes);
            i64::from_le_bytes(word)
        };
        let real = |word: i64| match self.is_single() {
            true => f64::from(f32::from_bits((word >> 32) as u32)),
            false => f64::from_bits(word as u64),
        };
        match self.kind() {
            op::INTEGER => word(a).cmp(&word(b)),
            _ => real(word(a)).partial_cmp(&real(word(b))).unwrap_or(Ordering::Equal),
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
        let on_reals = (op::SUM..=op::MIN).map(|action| (operator(action, op::REAL, 4), &reals));
        let on_integers = (op::SUM..=op::OR).map(|action| (operator(action, op::INTEGER, 2), &integers));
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
    fn complex_values_multiply() {
        let mut product = [1.0_f64, 2.0].map(f64::to_ne_bytes).concat();
        operator(op::PRODUCT, op::COMPLEX, 16)
            .combine(&mut product, &[3.0_f64, -1.0].map(f64::to_ne_bytes).concat());
        assert_eq!(product, [5.0_f64, 5.0].map(f64::to_ne_bytes).concat());
    }
}
