//! A footprint's references, as the [dependence test](crate::dependence) sees them.

use num_integer::Integer;

use super::{Footprint, Reference, ScopeId, Sym, Symbol, Value};
use crate::dependence::{self, Domain, Meeting, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carried {
    No,
    /// If at all, then this many iterations apart.
    At(i64),
    Maybe,
}

/// Two references within one iteration of a scope, or in two if its index is given. `None` is the whole footprint.
struct Iterations<'f, 'p> {
    footprint: &'f Footprint<'p>,
    scope: Option<ScopeId>,
    index: Option<Sym>,
}

impl Space for Iterations<'_, '_> {
    type Symbol = Sym;

    fn varies(&self, sym: Sym) -> bool {
        Some(sym) == self.index || self.footprint.is_made_in(sym, self.scope)
    }

    fn domain(&self, sym: Sym) -> Domain<Sym> {
        let (footprint, own) = (self.footprint, Value::symbol(sym));
        let above = footprint.limits(sym, false).into_iter().map(|lower| own.clone() - lower);
        let below = footprint.limits(sym, true).into_iter().map(|upper| upper.clone() - &own);
        Domain { not_negative: above.chain(below).collect(), congruent: footprint.congruence(sym) }
    }
}

impl Iterations<'_, '_> {
    fn meeting(&self, a: &Reference, b: &Reference) -> Meeting<'_, Self> {
        Meeting::new(self, a.subscripts.iter().zip(&b.subscripts), [&[], &[]])
    }
}

impl Footprint<'_> {
    /// Whether `second` may touch what `first` touched in an earlier iteration of a loop around both.
    pub fn carried(&self, first: &Reference, second: &Reference, scope: ScopeId) -> Carried {
        if !self.scopes[scope].repeats {
            return Carried::No;
        }
        let Some(range) = self.scopes[scope].range.as_ref().filter(|_| first.var == second.var) else {
            return if self.may_meet(first, second, Some(scope)) { Carried::Maybe } else { Carried::No };
        };
        let step = range.step.as_constant().filter(|&step| step != 0);
        let mut pairs = first.subscripts.iter().zip(&second.subscripts);
        let shift = pairs.find_map(|(a, b)| self.index_shift(a, b, scope));
        let space = Iterations { footprint: self, scope: Some(scope), index: Some(range.index) };
        if matches!(shift, Some(None | Some(0)))
            || !space.meeting(first, second).is_carried_by(range.index, step)
        {
            return Carried::No;
        }
        shift
            .flatten()
            .zip(step)
            .map_or(Carried::Maybe, |(shift, step)| Carried::At(shift.wrapping_div(step)))
    }

    /// The [uniform distance](dependence::uniform_distance) of two subscripts in a loop.
    pub fn index_shift(&self, a: &Value, b: &Value, scope: ScopeId) -> Option<Option<i64>> {
        let index = self.scopes[scope].range.as_ref()?.index;
        let space = Iterations { footprint: self, scope: Some(scope), index: Some(index) };
        dependence::uniform_distance(&space, index, a, b)
    }

    /// Whether they may touch one element within one iteration of a scope, or at all for `None`.
    pub fn may_meet(&self, a: &Reference, b: &Reference, scope: Option<ScopeId>) -> bool {
        a.var != b.var || Iterations { footprint: self, scope, index: None }.meeting(a, b).is_possible()
    }

    /// A value that a symbol differs from by a multiple of a number.
    fn congruence(&self, sym: Sym) -> Option<(Value, i64)> {
        match &self.symbols[sym] {
            Symbol::Index(scope) => {
                let range = self.scopes[*scope].range.as_ref()?;
                range.step.as_constant().map(|step| (range.start.clone(), step))
            }
            Symbol::Varying(varying) => varying.congruent.clone(),
            Symbol::Invariant(_) => None,
        }
    }

    /// What a value leaves when it is divided by a number, if that is always the same.
    pub(super) fn remainder(&self, value: &Value, divisor: i64) -> Option<i64> {
        let (mut rest, mut modulus) = (value.clone(), 0);
        while let Some(&sym) = rest.symbols().filter(|&&sym| self.is_made_in(sym, None)).max() {
            let scale = rest.linear_in(&sym)?.0.as_constant()?;
            let (base, step) = self.congruence(sym).unwrap_or((Value::constant(0), 1));
            (rest, modulus) =
                (rest.substitute(&sym, &base), scale.checked_mul(step)?.checked_abs()?.gcd(&modulus));
        }
        let mut unknowns = rest.terms().filter(|term| !term.0.is_empty()).map(|term| term.1).chain([modulus]);
        unknowns.all(|scale| scale % divisor == 0).then(|| rest.constant_term().rem_euclid(divisor))
    }
}
