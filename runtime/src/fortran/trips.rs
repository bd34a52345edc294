//! `DO` loops: `for i in 1.to(n)` and `for i in n.to(1).by(-1)`.
//!
//! Rust's `1..=n` keeps a flag that stops loops from being vectorised, and `1..n + 1` can overflow.

use std::marker::PhantomData;

use super::Integer;

pub trait DoLoop: Integer {
    /// The values from this one to `last`.
    #[inline(always)]
    fn to(self, last: Self) -> Trips<Self> {
        Trips { first: self, last }
    }
}

impl<T: Integer> DoLoop for T {}

#[derive(Clone, Copy)]
pub struct Trips<T> {
    first: T,
    last: T,
}

impl<T: Integer> Trips<T> {
    #[inline(always)]
    pub fn by(self, step: T) -> Stepped<T> {
        let (first, last, step) = (self.first.wide(), self.last.wide(), step.wide());
        let (from, to) = if step > 0 { (first, last) } else { (last, first) };
        let left = if from > to { 0 } else { (to.abs_diff(from) / step.unsigned_abs()).saturating_add(1) };
        Stepped { next: first, step, left, kind: PhantomData }
    }
}

impl<T: Integer> IntoIterator for Trips<T> {
    type Item = T;
    type IntoIter = Stepped<T>;

    #[inline(always)]
    fn into_iter(self) -> Stepped<T> {
        self.by(T::narrow(1))
    }
}

/// Counts in 64 bits, where subscripts are wanted.
#[derive(Clone)]
pub struct Stepped<T> {
    next: i64,
    step: i64,
    left: u64,
    kind: PhantomData<T>,
}

impl<T: Integer> Iterator for Stepped<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        if self.left == 0 {
            return None;
        }
        let value = self.next;
        self.left -= 1;
        self.next = value.wrapping_add(self.step);
        // SAFETY: the value lies between the first and the last, which are both of type `T`.
        Some(unsafe { T::try_from(value).unwrap_unchecked() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_reach_the_ends_of_their_type() {
        assert_eq!(Vec::from_iter(126.to(i8::MAX)), [126, 127]);
        assert_eq!(Vec::from_iter(i64::MAX.to(i64::MIN).by(i64::MIN)), [i64::MAX, -1]);
        assert_eq!(Vec::from_iter(10.to(3).by(-3)), [10, 7, 4]);
        assert_eq!(1.to(0).by(5).count(), 0);
    }
}
