//! Dependence tests: whether two references may touch one element, and how many iterations apart.

use super::{Footprint, Reference, ScopeId, Sym, Symbol, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carried {
    No,
    /// If at all, then this many iterations apart.
    At(i64),
    Maybe,
}

pub(super) fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

impl Footprint<'_> {
    /// Whether `second` may touch what `first` touched in an earlier iteration of a loop around both.
    pub fn carried(&self, first: &Reference, second: &Reference, scope: ScopeId) -> Carried {
        if !self.scopes[scope].repeats {
            return Carried::No;
        }
        if first.var != second.var {
            return Carried::Maybe;
        }
        if !self.may_meet(first, second, self.scopes[scope].parent) {
            return Carried::No;
        }
        let Some(range) = &self.scopes[scope].range else { return Carried::Maybe };
        let (index, step) = (range.index, range.step.as_constant().filter(|&step| step != 0));
        let moved = |value: &Value, by: &Value| value.substitute(&index, &(Value::symbol(index) + by));
        let inside = |sym: Sym| self.is_made_in(sym, Some(scope));
        let mut verdict = Carried::Maybe;
        for (a, b) in first.subscripts.iter().zip(&second.subscripts) {
            if let Some(shift) = self.index_shift(a, b, scope) {
                let distance = match (shift, step) {
                    (None | Some(0), _) => return Carried::No,
                    (Some(shift), Some(step)) if shift % step != 0 || shift / step < 0 => return Carried::No,
                    (Some(shift), Some(step)) => shift / step,
                    (Some(_), None) => continue,
                };
                let by = Value::constant(shift.unwrap_or(0));
                let mut pairs = first.subscripts.iter().zip(&second.subscripts);
                if pairs.any(|(a, b)| self.differ(a, b, scope, &|value| moved(value, &by))) {
                    return Carried::No;
                }
                verdict = Carried::At(distance);
            } else if let (Some(step), Some(a), Some(b)) =
                (step, self.interval(a, &inside), self.interval(b, &inside))
            {
                let later = (Value::symbol(Self::SLACK) + 1) * step;
                let shift = |(lo, hi): &(Value, Value), by: &Value| (moved(lo, by), moved(hi, by));
                if self.are_apart(&a, &shift(&b, &later)) || self.are_apart(&shift(&a, &-later), &b) {
                    return Carried::No;
                }
            }
        }
        verdict
    }

    /// If both subscripts are `c*i` plus constants that the loop leaves alone: by how much `i` must
    /// have grown for `b` to equal `a`, if it ever can.
    pub fn index_shift(&self, a: &Value, b: &Value, scope: ScopeId) -> Option<Option<i64>> {
        let index = self.scopes[scope].range.as_ref()?.index;
        let scale = a.linear_in(&index)?.0.as_constant().filter(|&scale| scale != 0)?;
        let difference = (a.clone() - b).as_constant()?;
        let steady = !a.symbols().any(|&sym| self.is_made_in(sym, Some(scope)));
        steady.then(|| (difference % scale == 0).then(|| difference / scale))
    }

    /// Whether they may touch one element within one iteration of a scope, or at all for `None`.
    pub fn may_meet(&self, a: &Reference, b: &Reference, scope: Option<ScopeId>) -> bool {
        let differ = |(a, b): (&Value, &Value)| self.differ_within(a, b, scope, &Value::clone);
        a.var != b.var || !a.subscripts.iter().zip(&b.subscripts).any(differ)
    }

    fn differ(&self, a: &Value, b: &Value, scope: ScopeId, adjust: &dyn Fn(&Value) -> Value) -> bool {
        self.differ_within(a, b, Some(scope), adjust)
    }

    /// Whether `a` and the adjusted `b` are unequal, whatever each makes of the symbols inside the scope.
    fn differ_within(
        &self,
        a: &Value,
        b: &Value,
        scope: Option<ScopeId>,
        adjust: &dyn Fn(&Value) -> Value,
    ) -> bool {
        let inside = |sym: Sym| self.is_made_in(sym, scope);
        if let (Some(a), Some((lo, hi))) = (self.interval(a, &inside), self.interval(b, &inside))
            && self.are_apart(&a, &(adjust(&lo), adjust(&hi)))
        {
            return true;
        }
        let (Some(a), Some(b)) = (self.residue(a, &inside), self.residue(b, &inside)) else { return false };
        let modulus = gcd(a.1, b.1);
        let difference = a.0 - adjust(&b.0);
        let unknowns =
            difference.terms().filter(|term| !term.0.is_empty()).fold(modulus, |all, term| gcd(all, term.1));
        unknowns > 1 && difference.constant_term() % unknowns != 0
    }

    pub(super) fn are_apart(&self, a: &(Value, Value), b: &(Value, Value)) -> bool {
        self.proves(&(b.0.clone() - &a.1 - 1)) || self.proves(&(a.0.clone() - &b.1 - 1))
    }

    /// What a value leaves when it is divided by a number, if that is always the same.
    pub(super) fn remainder(&self, value: &Value, divisor: i64) -> Option<i64> {
        let (rest, modulus) = self.residue(value, &|sym| self.is_made_in(sym, None))?;
        let mut unknowns = rest.terms().filter(|term| !term.0.is_empty()).map(|term| term.1).chain([modulus]);
        unknowns.all(|scale| scale % divisor == 0).then(|| rest.constant_term().rem_euclid(divisor))
    }

    /// A value without the symbols that `goes` picks, and a number that the difference is a multiple of.
    fn residue(&self, value: &Value, goes: &impl Fn(Sym) -> bool) -> Option<(Value, i64)> {
        let (mut value, mut modulus) = (value.clone(), 0);
        while let Some(&sym) = value.symbols().filter(|&&sym| goes(sym)).max() {
            let scale = value.linear_in(&sym)?.0.as_constant()?;
            let known = match &self.symbols[sym] {
                Symbol::Index(scope) => {
                    let range = self.scopes[*scope].range.as_ref()?;
                    range.step.as_constant().map(|step| (range.start.clone(), step))
                }
                Symbol::Varying(varying) => varying.congruent.clone(),
                Symbol::Invariant(_) => None,
            };
            let (base, step) = known.unwrap_or((Value::constant(0), 1));
            (value, modulus) = (value.substitute(&sym, &base), gcd(modulus, scale.checked_mul(step)?));
        }
        Some((value, modulus))
    }
}
