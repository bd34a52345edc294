//! Whether sections are disjoint. A PE sends back the whole section that it may have written, so
//! it is not enough that the references themselves never meet.

use super::section::Hull;
use super::{Footprint, Reference, ScopeId, Sym, Value};
use crate::affine::Poly;
use crate::dependence::{Domain, Meeting, Space};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Coordinate {
    Invariant(Sym),
    /// The number of an iteration of the loop that is in question.
    Iteration,
    /// What the other loops add to the subscript of the first section, or of the second.
    Rest(usize),
}

/// One dimension of two sections: the least and the greatest of each one's [`Coordinate::Rest`].
struct Dimension([(Value, Value); 2]);

fn invariant(value: &Value) -> Poly<Coordinate> {
    value.renamed(|&sym| Coordinate::Invariant(sym))
}

impl Space for Dimension {
    type Symbol = Coordinate;

    fn varies(&self, coordinate: Coordinate) -> bool {
        !matches!(coordinate, Coordinate::Invariant(_))
    }

    fn domain(&self, coordinate: Coordinate) -> Domain<Coordinate> {
        let Coordinate::Rest(section) = coordinate else { return Domain::default() };
        let (own, (lo, hi)) = (Poly::symbol(coordinate), &self.0[section]);
        Domain { not_negative: vec![own.clone() - invariant(lo), invariant(hi) - own], congruent: None }
    }
}

impl Dimension {
    /// Each iteration moves both sections on by `gap`.
    fn meeting(&self, gap: &Value) -> Meeting<'_, Self> {
        let moved = invariant(gap) * Poly::symbol(Coordinate::Iteration);
        let [a, b] = [0, 1].map(|section| moved.clone() + Poly::symbol(Coordinate::Rest(section)));
        Meeting::new(self, [(&a, &b)].into_iter(), [&[], &[]])
    }
}

impl Footprint<'_> {
    /// The least and greatest value of a span, leaving out the term of one loop.
    fn extremes(&self, span: &Hull, without: Option<ScopeId>) -> Option<(Value, Value)> {
        let mut sum = Value::constant(0);
        for (scale, scope) in span.terms.iter().filter(|term| Some(term.1) != without) {
            sum = sum + scale.clone() * Value::symbol(self.scopes[*scope].range.as_ref()?.index);
        }
        let (lo, hi) = self.interval(&sum, &|sym| self.is_made_in(sym, None))?;
        Some((lo + &span.lo, hi + &span.hi))
    }

    fn any_dimension(
        &self,
        [a, b]: [&Reference; 2],
        shared: &[ScopeId],
        test: impl Fn(&Hull, &Hull) -> Option<bool>,
    ) -> bool {
        let dims = || self.spans(a, shared).into_iter().zip(self.spans(b, shared));
        a.var == b.var && dims().filter_map(|(a, b)| test(&a?, &b?)).any(|holds| holds)
    }

    /// For each dimension, the one index that a reference's section has there, if that is a constant.
    pub fn constant_subscripts(&self, reference: &Reference, shared: &[ScopeId]) -> Vec<Option<i64>> {
        let spans = self.spans(reference, shared);
        reference.subscripts.iter().zip(spans).map(|(index, span)| span.and(index.as_constant())).collect()
    }

    /// Whether the sections of two references have no element in common.
    pub fn sections_are_apart(&self, pair: [&Reference; 2], shared: &[ScopeId]) -> bool {
        self.any_dimension(pair, shared, |a, b| {
            let dimension = Dimension([self.extremes(a, None)?, self.extremes(b, None)?]);
            Some(!dimension.meeting(&Value::constant(0)).is_possible())
        })
    }

    /// Whether they have none in common when they are taken over different iterations of a loop.
    pub fn sections_are_separate(&self, pair: [&Reference; 2], scope: ScopeId, shared: &[ScopeId]) -> bool {
        let step = self.scopes[scope].range.as_ref().and_then(|range| range.step.as_constant());
        let step = step.filter(|_| self.has_fixed_range(scope)).map_or(1, i64::wrapping_abs);
        self.any_dimension(pair, shared, |a, b| {
            let scale =
                |span: &Hull| span.terms.iter().find(|term| term.1 == scope).map(|term| term.0.clone());
            let gap = scale(a).filter(|own| Some(own) == scale(b).as_ref())? * step;
            let dimension = Dimension([self.extremes(a, Some(scope))?, self.extremes(b, Some(scope))?]);
            Some(!dimension.meeting(&gap).is_carried_by(Coordinate::Iteration, None))
        })
    }
}
