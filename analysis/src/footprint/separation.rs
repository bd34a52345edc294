//! Whether sections are disjoint. A PE sends back the whole section that it may have written, so
//! it is not enough that the references themselves never meet.

use super::section::Span;
use super::{Footprint, Reference, ScopeId, Value};

impl Footprint<'_> {
    /// The least and greatest value of a span, leaving out the term of one loop.
    fn extremes(&self, span: &Span, without: Option<ScopeId>) -> Option<(Value, Value)> {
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
        test: impl Fn(&Span, &Span) -> Option<bool>,
    ) -> bool {
        let dims = self.spans(a, shared).into_iter().zip(self.spans(b, shared));
        a.var == b.var && dims.filter_map(|(a, b)| test(&a?, &b?)).any(|holds| holds)
    }

    /// For each dimension, the one index that a reference's section has there, if that is a constant.
    pub fn constant_subscripts(&self, reference: &Reference, shared: &[ScopeId]) -> Vec<Option<i64>> {
        let spans = self.spans(reference, shared);
        reference.subscripts.iter().zip(spans).map(|(index, span)| span.and(index.as_constant())).collect()
    }

    /// Whether the sections of two references have no element in common.
    pub fn sections_are_apart(&self, pair: [&Reference; 2], shared: &[ScopeId]) -> bool {
        self.any_dimension(pair, shared, |a, b| {
            Some(self.are_apart(&self.extremes(a, None)?, &self.extremes(b, None)?))
        })
    }

    /// Whether they have none in common when they are taken over different iterations of a loop.
    pub fn sections_are_separate(&self, pair: [&Reference; 2], scope: ScopeId, shared: &[ScopeId]) -> bool {
        let step = self.scopes[scope].range.as_ref().and_then(|range| range.step.as_constant());
        let step = step.filter(|_| self.has_fixed_range(scope)).map_or(1, i64::wrapping_abs);
        self.any_dimension(pair, shared, |a, b| {
            let scale =
                |span: &Span| span.terms.iter().find(|term| term.1 == scope).map(|term| term.0.clone());
            let gap = scale(a).filter(|own| Some(own) == scale(b).as_ref())? * step;
            let (a, b) = (self.extremes(a, Some(scope))?, self.extremes(b, Some(scope))?);
            let widths = [a.1.clone() - &b.0, b.1.clone() - &a.0];
            let fits = |gap: Value| widths.iter().all(|width| self.proves(&(gap.clone() - width - 1)));
            let offset = widths[0].as_constant().filter(|_| a.0 == a.1 && b.0 == b.1);
            let interleaved = offset.zip(gap.as_constant()).and_then(|(offset, gap)| offset.checked_rem(gap));
            Some(fits(gap.clone()) || fits(-gap) || interleaved.is_some_and(|rest| rest != 0))
        })
    }
}
