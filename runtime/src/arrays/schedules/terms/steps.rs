//! The arithmetic of deferred updates. It must give the bits that compiled code gives.

use crate::arrays::coherence::operator::Operator;
use crate::interface::codes::op;
use crate::real::{complex_product, complex_quotient};

/// One operation of an update: an operator on the total and a term, perhaps with [`op::RESUMES`] and [`op::PAUSES`].
#[derive(Clone, Copy, PartialEq)]
pub struct Step(pub i64);

/// The totals that some terms are for, by their offsets in bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Targets {
    Run {
        first: i64,
        stride: i64,
    },
    /// Each term comes after its offset, which is 8 bytes.
    Listed,
}

/// A real or complex value of either kind, in the middle of an update that mixes kinds.
pub type Carry = [f64; 2];

pub trait Number: Copy {
    const SIZE: usize = size_of::<Self>();
    fn load(bytes: &[u8]) -> Self;
    fn store(self, bytes: &mut [u8]);
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn over(self, other: Self) -> Self;
    fn widened(self) -> Carry;
    fn rounded(value: Carry) -> Self;
}

macro_rules! numbers {
    ($($real:ty),*) => {$(
        impl Number for $real {
            #[inline(always)]
            fn load(bytes: &[u8]) -> Self {
                Self::from_ne_bytes(*bytes.first_chunk().expect("a value is complete"))
            }
            #[inline(always)]
            fn store(self, bytes: &mut [u8]) {
                bytes[..Self::SIZE].copy_from_slice(&self.to_ne_bytes());
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }
            fn over(self, other: Self) -> Self {
                self / other
            }
            #[inline(always)]
            fn widened(self) -> Carry {
                [self.into(), 0.0]
            }
            #[inline(always)]
            fn rounded(value: Carry) -> Self {
                value[0] as Self
            }
        }

        impl Number for [$real; 2] {
            #[inline(always)]
            fn load(bytes: &[u8]) -> Self {
                [<$real>::load(bytes), <$real>::load(&bytes[<$real>::SIZE..])]
            }
            #[inline(always)]
            fn store(self, bytes: &mut [u8]) {
                self[0].store(bytes);
                self[1].store(&mut bytes[<$real>::SIZE..]);
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                [self[0] + other[0], self[1] + other[1]]
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                complex_product(self, other)
            }
            fn over(self, other: Self) -> Self {
                complex_quotient(self, other)
            }
            #[inline(always)]
            fn widened(self) -> Carry {
                self.map(f64::from)
            }
            #[inline(always)]
            fn rounded(value: Carry) -> Self {
                value.map(|part| part as $real)
            }
        }
    )*};
}

numbers!(f32, f64);

/// Some terms, and the totals that they are for.
pub struct Update<'a> {
    pub step: Step,
    pub targets: Targets,
    pub terms: &'a [u8],
}

impl Step {
    fn operator(self) -> Operator {
        Operator(self.0 & !(op::RESUMES | op::PAUSES))
    }

    /// The size of a term.
    pub fn bytes(self) -> usize {
        self.operator().bytes()
    }

    /// Whether the next step belongs to the same update.
    pub fn pauses(self) -> bool {
        self.0 & op::PAUSES != 0
    }
}

impl Update<'_> {
    pub fn count(&self) -> usize {
        self.terms.len() / (self.step.bytes() + if self.targets == Targets::Listed { 8 } else { 0 })
    }
}

impl Step {
    /// `size` is that of a total.
    pub fn apply(self, terms: impl Terms, totals: &mut [u8], size: usize, carry: &mut Carry) {
        #[cfg(target_arch = "x86_64")]
        if self.0 == op::SUM + op::KIND * op::REAL + op::BYTES * size as i64
            && let Some((offset, terms)) = terms.for_one()
            && super::chain::add(&mut totals[offset..][..size], terms)
        {
            return;
        }
        match (self.operator().is_complex(), size, self.bytes()) {
            (false, 4, 4) => self.in_types::<f32, f32>(terms, totals, carry),
            (false, 4, _) => self.in_types::<f32, f64>(terms, totals, carry),
            (false, _, 4) => self.in_types::<f64, f32>(terms, totals, carry),
            (false, _, _) => self.in_types::<f64, f64>(terms, totals, carry),
            (true, 8, 8) => self.in_types::<[f32; 2], [f32; 2]>(terms, totals, carry),
            (true, 8, _) => self.in_types::<[f32; 2], [f64; 2]>(terms, totals, carry),
            (true, _, 8) => self.in_types::<[f64; 2], [f32; 2]>(terms, totals, carry),
            (true, _, _) => self.in_types::<[f64; 2], [f64; 2]>(terms, totals, carry),
        }
    }

    fn in_types<Total: Number, Term: Number>(self, terms: impl Terms, totals: &mut [u8], carry: &mut Carry) {
        let (step, action) = (self, self.operator().action());
        let convert = |total: Total| Term::rounded(total.widened());
        if step.operator().0 == step.0 && action == op::SUM {
            return match Total::SIZE == Term::SIZE {
                true => terms.each(totals, Total::plus),
                false => {
                    terms.each(totals, |total, term| Total::rounded(convert(total).plus(term).widened()))
                }
            };
        }
        if step.operator().0 == step.0 && action == op::PRODUCT && Total::SIZE == Term::SIZE {
            return terms.each(totals, Total::times);
        }
        terms.each(totals, |total: Total, term: Term| {
            let so_far = if step.0 & op::RESUMES != 0 { Term::rounded(*carry) } else { convert(total) };
            *carry = match action {
                op::SUM => so_far.plus(term),
                op::PRODUCT => so_far.times(term),
                _ => so_far.over(term),
            }
            .widened();
            if step.pauses() { total } else { Total::rounded(*carry) }
        });
    }
}

/// Terms, each for one of some totals.
pub trait Terms {
    fn each<Total: Number, Term: Number>(self, totals: &mut [u8], act: impl FnMut(Total, Term) -> Total);

    /// If all are for one total: its offset, and the terms.
    fn for_one(&self) -> Option<(usize, &[u8])> {
        None
    }
}

/// Terms with the addresses of their elements, of which only some are to be applied now.
pub struct Sifted<'a, F> {
    pub addresses: &'a [i64],
    pub terms: &'a [u8],
    /// The address of the totals.
    pub origin: i64,
    /// Whether the terms for an offset are.
    pub is_due: F,
    /// Gets the positions of the others.
    pub left: &'a mut Vec<usize>,
}

impl<F: Fn(i64) -> bool> Terms for Sifted<'_, F> {
    #[inline(always)]
    fn each<Total: Number, Term: Number>(self, totals: &mut [u8], mut act: impl FnMut(Total, Term) -> Total) {
        for (at, (address, term)) in
            self.addresses.iter().zip(self.terms.chunks_exact(Term::SIZE)).enumerate()
        {
            let offset = address.wrapping_sub(self.origin);
            if (self.is_due)(offset) {
                let place = &mut totals[offset as usize..][..Total::SIZE];
                act(Total::load(place), Term::load(term)).store(place);
            } else {
                self.left.push(at);
            }
        }
    }
}

impl Terms for Update<'_> {
    fn for_one(&self) -> Option<(usize, &[u8])> {
        let Targets::Run { first, stride: 0 } = self.targets else { return None };
        Some((first as usize, self.terms))
    }

    #[inline(always)]
    fn each<Total: Number, Term: Number>(self, totals: &mut [u8], mut act: impl FnMut(Total, Term) -> Total) {
        let terms = self.terms.chunks_exact(Term::SIZE).map(Term::load);
        let mut change = |place: &mut [u8], term: Term| act(Total::load(place), term).store(place);
        match self.targets {
            Targets::Run { first, stride: 0 } => {
                let place = &mut totals[first as usize..];
                terms.fold(Total::load(place), act).store(place);
            }
            Targets::Run { first, stride } if stride == Total::SIZE as i64 => {
                let places = totals[first as usize..].chunks_exact_mut(Total::SIZE);
                places.zip(terms).for_each(|(place, term)| change(place, term));
            }
            Targets::Run { first, stride } => (0..)
                .zip(terms)
                .for_each(|(at, term)| change(&mut totals[(first + at * stride) as usize..], term)),
            Targets::Listed => {
                for pair in self.terms.chunks_exact(8 + Term::SIZE) {
                    let (offset, term) = pair.split_first_chunk().expect("a pair has an offset");
                    change(&mut totals[usize::from_ne_bytes(*offset)..], Term::load(term));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_total_is_rounded_only_where_its_update_ends() {
        let double = op::SUM + op::KIND * op::REAL + op::BYTES * 8;
        let (mut total, mut carry) = (1.0_f32.to_ne_bytes(), Carry::default());
        for (flag, term) in [(op::PAUSES, 1e10_f64), (op::RESUMES, -1e10)] {
            let targets = Targets::Run { first: 0, stride: 0 };
            let step = Step(double + flag);
            step.apply(Update { step, targets, terms: &term.to_ne_bytes() }, &mut total, 4, &mut carry);
        }
        assert_eq!(f32::from_ne_bytes(total), 1.0);
    }
}
