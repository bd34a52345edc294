//! Whether subscripts pass their declared bounds, as old code's do: proved not to, or tested before the statements.

use std::collections::BTreeSet;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{BinaryOp, Expr, Side, UnaryOp, build};

use super::limits::{Evidence, Limit, sign};
use super::{FactId, Footprint, Reference, Value, strides};

pub const SIDES: [Side; 2] = [Side::Lower, Side::Upper];

impl Footprint<'_> {
    /// How far a subscript is past one of its declared bounds, if there is one.
    fn past_bound(&self, reference: &Reference, (dim, side): (usize, Side)) -> Option<Value> {
        let (lower, upper) = &self.arrays[&reference.var].shape[dim];
        let bound = if side == Side::Lower { lower } else { upper.as_ref()? };
        Some((reference.subscripts[dim].clone() - bound) * sign(side))
    }

    /// The most that it may be where some facts hold. `None` if nothing limits it.
    pub(super) fn excess(
        &self,
        reference: &Reference,
        end: (usize, Side),
        facts: Option<FactId>,
    ) -> Option<Limit> {
        self.most(&self.past_bound(reference, end)?, facts)
    }

    /// Whether the subscripts of some dimensions are proved to be within their bounds.
    pub fn is_in_bounds(&self, reference: &Reference, dims: std::ops::Range<usize>) -> bool {
        dims.flat_map(|dim| SIDES.map(|side| (dim, side))).all(|end| {
            self.excess(reference, end, reference.facts).and_then(|limit| limit.is_within()) == Some(true)
        })
    }

    /// The farthest that a reference can be from its array's first element on one side, in elements.
    pub fn offset_limit(&self, reference: &Reference, side: Side) -> Option<Limit> {
        let shape = &self.arrays[&reference.var].shape;
        let steps = reference.subscripts.iter().zip(shape).map(|(index, (lower, _))| index.clone() - lower);
        let offset =
            steps.zip(strides(shape)).fold(Value::constant(0), |sum, (step, stride)| sum + step * stride);
        self.most(&(offset * sign(side)), reference.facts)
    }

    /// The conditions under which the elements that some expressions read ahead of time are the ones that
    /// the program reads. Their subscripts are kept within bounds, for the program may not read them at all.
    pub fn provisos<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Expr> {
        let mut found = Vec::new();
        for expr in exprs.into_iter().filter(|_| !self.clamped.is_empty()) {
            visit::exprs(Part::Expr(expr), &mut |part| {
                for proviso in self.clamped.get(part).into_iter().flatten() {
                    found.extend((!found.contains(proviso)).then(|| proviso.clone()));
                }
            });
        }
        found
    }
}

/// A test, to make before the statements start, that some subscripts will stay within their bounds.
pub struct RangeTest<'f, 'p> {
    footprint: &'f Footprint<'p>,
    /// Limits that must not be above zero, by the condition under which their references are made.
    parts: Vec<(Option<Expr>, Limit)>,
}

impl<'f, 'p> RangeTest<'f, 'p> {
    pub fn new(footprint: &'f Footprint<'p>) -> Self {
        RangeTest { footprint, parts: Vec::new() }
    }

    /// Makes it cover some dimensions of a reference, if it can do so with expressions that `may_evaluate` allows.
    pub fn cover(
        &mut self,
        reference: &Reference,
        dims: std::ops::Range<usize>,
        may_evaluate: impl Fn(&Expr) -> bool,
    ) -> bool {
        let footprint = self.footprint;
        let ends = dims.flat_map(|dim| SIDES.map(|side| (dim, side)));
        let excesses: Option<Vec<_>> =
            ends.map(|end| footprint.excess(reference, end, reference.facts)).collect();
        let open =
            |excesses: Vec<Limit>| excesses.into_iter().filter(|limit| limit.is_within() != Some(true));
        let Some(limit) = excesses.map(open).map(Limit::greatest) else { return false };
        limit.is_within().unwrap_or_else(|| self.add(limit, reference.facts, may_evaluate))
    }

    /// Makes it cover the callees' bounds that the footprint believes, as far as their subscripts have limits.
    pub fn cover_beliefs(&mut self) {
        let footprint = self.footprint;
        let beliefs: BTreeSet<_> = footprint.believed.iter().map(|each| (&each.excess, each.facts)).collect();
        for (excess, facts) in beliefs {
            let limit = footprint.most_by(Evidence::IndexArrays, excess, facts);
            if let Some(limit) = limit.filter(|limit| limit.is_within() != Some(true)) {
                self.add(limit, facts, |_| true);
            }
        }
    }

    fn add(&mut self, limit: Limit, facts: Option<FactId>, may_evaluate: impl Fn(&Expr) -> bool) -> bool {
        let (when, limit) = match self.footprint.under(self.footprint.chain(facts), limit) {
            Limit::When(when, limit) => (Some(when), *limit),
            limit => (None, limit),
        };
        if !when.iter().chain([&self.condition(&limit)]).all(may_evaluate) {
            return false;
        }
        match self.parts.iter_mut().find(|part| part.0 == when) {
            Some(part) => part.1 = Limit::greatest([part.1.clone(), limit]),
            None => self.parts.push((when, limit)),
        }
        true
    }

    /// The conditions that must all hold. There are none if all is proved.
    pub fn conditions(self) -> Vec<Expr> {
        let part = |(when, limit): &(Option<Expr>, Limit)| match when {
            Some(when) => self.condition(&Limit::When(when.clone(), limit.clone().into())),
            None => self.condition(limit),
        };
        let tests: Vec<Expr> = self.parts.iter().map(part).collect();
        [self.footprint.provisos(&tests), tests].concat()
    }

    fn condition(&self, limit: &Limit) -> Expr {
        let open = |parts: &[Limit]| -> Vec<Expr> {
            parts.iter().filter(|part| part.is_within().is_none()).map(|part| self.condition(part)).collect()
        };
        match limit {
            _ if let Some(is_within) = limit.is_within() => Expr::bool(is_within),
            Limit::At(value) => {
                let bound = value.constant_term();
                let rest = self.footprint.expr(&(value.clone() - bound));
                Expr::binary(BinaryOp::Le, rest, Expr::long(bound.wrapping_neg()))
            }
            Limit::Least(parts) => build::any(open(parts)),
            Limit::Greatest(parts) => build::all(open(parts)),
            Limit::When(when, limit) => {
                build::any([self.condition(limit), Expr::unary(UnaryOp::Not, when.clone())])
            }
        }
    }
}
