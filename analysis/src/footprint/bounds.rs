//! Bounds of values, from the ranges of the loops.

use super::{Footprint, Sym, Symbol, Value};

impl Footprint<'_> {
    /// Values that a symbol is known to be at most, or at least.
    pub(super) fn limits(&self, sym: Sym, upper: bool) -> Vec<&Value> {
        match self.symbols.get(sym) {
            Some(Symbol::Varying(varying)) => {
                if upper { &varying.upper } else { &varying.lower }.iter().collect()
            }
            Some(Symbol::Index(scope)) => {
                let range = self.scopes[*scope].range.iter();
                range
                    .filter_map(|range| {
                        Some(if (range.step.as_constant()? > 0) == upper { &range.end } else { &range.start })
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The values got by putting each limit in a symbol's place, so as to go up or down.
    fn relax(&self, value: &Value, sym: Sym, upper: bool) -> Vec<Value> {
        let Some(scale) = value.linear_in(&sym).and_then(|(scale, _)| scale.as_constant()) else {
            return Vec::new();
        };
        self.limits(sym, upper == (scale > 0))
            .into_iter()
            .map(|limit| value.substitute(&sym, limit))
            .collect()
    }

    /// An upper or lower bound that is free of the symbols that `goes` picks.
    pub fn bound(&self, value: &Value, upper: bool, goes: &impl Fn(Sym) -> bool) -> Option<Value> {
        let Some(&sym) = value.symbols().filter(|&&sym| goes(sym)).max() else { return Some(value.clone()) };
        let mut found: Vec<Value> =
            self.relax(value, sym, upper).iter().filter_map(|next| self.bound(next, upper, goes)).collect();
        // A bound that moves with the loops that stay is likely to be the tighter.
        found.sort_by_key(|bound| self.is_invariant(bound));
        found.into_iter().next()
    }

    pub fn interval(&self, value: &Value, goes: &impl Fn(Sym) -> bool) -> Option<(Value, Value)> {
        Some((self.bound(value, false, goes)?, self.bound(value, true, goes)?))
    }

    /// Whether the range of a value is known before the statements start.
    pub fn is_bounded(&self, value: &Value) -> bool {
        self.span(value, &[]).is_some()
    }

    /// Whether a value is proved not to be negative.
    pub fn proves(&self, value: &Value) -> bool {
        let varies = |sym: &&Sym| !matches!(self.symbols.get(**sym), Some(Symbol::Invariant(_)));
        match value.symbols().filter(varies).max() {
            Some(&sym) => self.relax(value, sym, false).iter().any(|least| self.proves(least)),
            None => match value.as_constant() {
                Some(constant) => constant >= 0,
                None => self.guards.borrow_mut().as_mut().is_some_and(|guards| guards.allow(value)),
            },
        }
    }
}
