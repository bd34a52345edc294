//! The dependence test: whether two accesses to an array can touch one element, and in which iterations.
//!
//! The planner, the advisor and the loop passes all ask here. Each describes its loops as a [`Space`]. The question
//! becomes a system of [inequalities] in two copies of the loops' variables, one for each access.

pub mod inequalities;

use std::collections::BTreeSet;

use inequalities::System;

use crate::affine::Poly;

/// The symbols that subscripts are written in.
pub trait Space {
    type Symbol: Copy + Ord;

    /// Whether the two accesses may see different values of it.
    fn varies(&self, symbol: Self::Symbol) -> bool;

    fn domain(&self, symbol: Self::Symbol) -> Domain<Self::Symbol>;
}

/// What is known of a symbol's value, such as the range of a loop.
#[derive(Clone, Debug)]
pub struct Domain<S> {
    pub not_negative: Vec<Poly<S>>,
    /// It differs from this value by a multiple of this number.
    pub congruent: Option<(Poly<S>, i64)>,
}

impl<S> Default for Domain<S> {
    fn default() -> Self {
        Domain { not_negative: Vec::new(), congruent: None }
    }
}

/// An unknown of the system. The flag is set for the second access's copy of a symbol that varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown<S> {
    Value(S, bool),
    /// The multiple in [`Domain::congruent`].
    Multiple(S, bool),
}

pub type Term<S> = Poly<Unknown<S>>;

/// A value as the first access sees it.
pub fn first<S: Copy + Ord>(value: &Poly<S>) -> Term<S> {
    value.renamed(|&symbol| Unknown::Value(symbol, false))
}

/// How far a symbol that varies is ahead at the second access.
pub fn distance<S: Copy + Ord>(symbol: S) -> Term<S> {
    Poly::symbol(Unknown::Value(symbol, true)) - Poly::symbol(Unknown::Value(symbol, false))
}

/// The signs that a loop's step may have.
pub fn directions(step: Option<i64>) -> Vec<i64> {
    step.filter(|&step| step != 0).map_or(vec![1, -1], |step| vec![step.signum()])
}

/// If both subscripts are `c*index` plus constants and symbols that do not vary: by how much the index must
/// have grown for `b` to equal `a`, if it ever can.
pub fn uniform_distance<P: Space>(
    space: &P,
    index: P::Symbol,
    a: &Poly<P::Symbol>,
    b: &Poly<P::Symbol>,
) -> Option<Option<i64>> {
    let difference = a.constant_difference(b)?;
    a.symbols().all(|&symbol| symbol == index || !space.varies(symbol)).then_some(())?;
    let scale = a.linear_in(&index)?.0.as_constant().filter(|&scale| scale != 0)?;
    Some((difference.wrapping_rem(scale) == 0).then(|| difference.wrapping_div(scale)))
}

/// What holds when two accesses touch one element.
pub struct Meeting<'s, P: Space> {
    space: &'s P,
    system: System<Unknown<P::Symbol>>,
}

impl<P: Space> Clone for Meeting<'_, P> {
    fn clone(&self) -> Self {
        Meeting { space: self.space, system: self.system.clone() }
    }
}

impl<'s, P: Space> Meeting<'s, P> {
    /// `subscripts` are the pairs that are then equal. The domains of their symbols hold, and so do those of
    /// `around`, which may name further loops round each access.
    pub fn new<'v>(
        space: &'s P,
        subscripts: impl Iterator<Item = (&'v Poly<P::Symbol>, &'v Poly<P::Symbol>)> + Clone,
        around: [&[P::Symbol]; 2],
    ) -> Self
    where
        P::Symbol: 'v,
    {
        let mut meeting = Meeting { space, system: System::default() };
        // Most pairs in a large loop are told apart by a constant subscript.
        let plainly_differ = |(a, b): (&Poly<P::Symbol>, &Poly<P::Symbol>)| {
            a.constant_difference(b).is_some_and(|gap| gap != 0)
                && a.symbols().all(|&each| !space.varies(each))
        };
        if subscripts.clone().any(plainly_differ) {
            return meeting.with_zero(Poly::constant(1));
        }
        let mut waiting: Vec<(P::Symbol, bool)> = Vec::new();
        for (a, b) in subscripts {
            meeting.system.zero.push(meeting.second(b) - first(a));
            waiting
                .extend(a.symbols().map(|&each| (each, false)).chain(b.symbols().map(|&each| (each, true))));
        }
        for (symbols, is_second) in around.into_iter().zip([false, true]) {
            waiting.extend(symbols.iter().map(|&each| (each, is_second)));
        }
        meeting.add_domains(waiting);
        meeting
    }

    fn add_domains(&mut self, mut waiting: Vec<(P::Symbol, bool)>) {
        let mut seen = BTreeSet::new();
        while let Some((symbol, is_second)) = waiting.pop() {
            let is_second = is_second && self.space.varies(symbol);
            if !seen.insert((symbol, is_second)) {
                continue;
            }
            let Domain { not_negative, congruent } = self.space.domain(symbol);
            let mut term = |this: &Self, value: &Poly<P::Symbol>| {
                waiting.extend(value.symbols().map(|&each| (each, is_second)));
                if is_second { this.second(value) } else { first(value) }
            };
            for value in &not_negative {
                self.system.not_negative.push(term(self, value));
            }
            if let Some((base, modulus)) = congruent.filter(|known| known.1.unsigned_abs() > 1) {
                let multiple = Poly::symbol(Unknown::Multiple(symbol, is_second)) * modulus;
                self.system.zero.push(term(self, &(base - Poly::symbol(symbol))) + multiple);
            }
        }
    }

    /// A value as the second access sees it.
    pub fn second(&self, value: &Poly<P::Symbol>) -> Term<P::Symbol> {
        value.renamed(|&symbol| Unknown::Value(symbol, self.space.varies(symbol)))
    }

    pub fn with_zero(mut self, value: Term<P::Symbol>) -> Self {
        self.system.zero.push(value);
        self
    }

    pub fn with_not_negative(mut self, value: Term<P::Symbol>) -> Self {
        self.system.not_negative.push(value);
        self
    }

    /// "No" is a proof.
    pub fn is_possible(&self) -> bool {
        self.system.may_hold()
    }

    /// Whether it is possible with the second access in a later iteration of one run of a loop.
    pub fn is_carried_by(&self, index: P::Symbol, step: Option<i64>) -> bool {
        let least = step.map_or(1, i64::saturating_abs).max(1);
        directions(step).into_iter().any(|sign| {
            let beyond = distance(index) * sign - least;
            let later = self.clone().with_not_negative(beyond.clone());
            later.is_possible() && later.strides(index).iter().all(|stride| later.allows(stride, &beyond))
        })
    }

    /// The factors of an index that are not constants and do not vary, as `n` is in `i + n*j`.
    fn strides(&self, index: P::Symbol) -> BTreeSet<Term<P::Symbol>> {
        let is_fixed =
            |each: &Unknown<P::Symbol>| matches!(*each, Unknown::Value(each, _) if !self.space.varies(each));
        let rows = self.system.zero.iter().chain(&self.system.not_negative);
        let factors = rows.filter_map(|row| Some(row.linear_in(&Unknown::Value(index, true))?.0));
        factors.filter(|factor| factor.as_constant().is_none() && factor.symbols().all(is_fixed)).collect()
    }

    /// Whether it is still possible once the sign of a product is known, which the system cannot work out.
    fn allows(&self, factor: &Term<P::Symbol>, not_negative: &Term<P::Symbol>) -> bool {
        [factor.clone(), -factor.clone()].into_iter().any(|factor| {
            let product = factor.clone() * not_negative;
            self.clone().with_not_negative(factor).with_not_negative(product).is_possible()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `DO j = 1, m, step` round `DO i = 1, n`, or round `DO k = j+1, m`.
    struct Loops {
        step: i64,
    }

    impl Space for Loops {
        type Symbol = char;

        fn varies(&self, symbol: char) -> bool {
            "ijk".contains(symbol)
        }

        fn domain(&self, symbol: char) -> Domain<char> {
            let [own, j, m, n] = [symbol, 'j', 'm', 'n'].map(Poly::symbol);
            match symbol {
                'i' => Domain { not_negative: vec![own.clone() - 1, n - own], congruent: None },
                'j' => Domain { not_negative: vec![j - 1, m - own], congruent: Some((1.into(), self.step)) },
                'k' => Domain { not_negative: vec![own.clone() - j - 1, m - own], congruent: None },
                _ => Domain::default(),
            }
        }
    }

    fn is_carried(step: i64, a: &[Poly<char>], b: &[Poly<char>]) -> bool {
        Meeting::new(&Loops { step }, a.iter().zip(b), [&[], &[]]).is_carried_by('j', Some(step))
    }

    #[test]
    fn a_value_flows_forwards_only() {
        let j = Poly::symbol('j');
        let (own, before) = ([j.clone()], [j - 1]);
        assert!(is_carried(1, &own, &before));
        assert!(!is_carried(1, &before, &own));
        assert!(!is_carried(1, &own, &own));
        assert!(!is_carried(2, &own, &before));
        assert_eq!(uniform_distance(&Loops { step: 1 }, 'j', &own[0], &before[0]), Some(Some(1)));
    }

    #[test]
    fn the_triangles_of_a_matrix_do_not_meet() {
        let [j, k] = ['j', 'k'].map(Poly::symbol);
        assert!(!is_carried(1, &[k.clone(), j.clone()], &[j.clone(), k.clone()]));
        assert!(is_carried(1, &[k.clone(), j.clone()], &[k, j - 1]));
    }

    #[test]
    fn columns_of_a_linearised_matrix_meet_only_if_they_overlap() {
        let [i, j, n] = ['i', 'j', 'n'].map(Poly::symbol);
        let element = [i.clone() + n.clone() * &j];
        assert!(!is_carried(1, &element, &element));
        assert!(is_carried(1, &[element[0].clone() + 1], &element));
        let (short, unknown) = ([i.clone() + (n - 1) * &j], [i + Poly::symbol('l') * j]);
        assert!(is_carried(1, &short, &short));
        assert!(is_carried(1, &unknown, &unknown));
    }
}
