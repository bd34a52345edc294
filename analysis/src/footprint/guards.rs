//! Relations between sizes that cannot be proved, and are taken to hold because they are likely to.
//! What rests on them is right only after a test at run time.

use std::collections::HashMap;

use super::{Footprint, Guards, Sym, Value};

impl Guards {
    /// Whether an invariant value is taken not to be negative.
    pub(super) fn allow(&mut self, value: &Value) -> bool {
        let likely = value.evaluate(|sym| self.likely.get(sym).copied());
        let (sum, least) = (value.clone() - value.constant_term(), value.constant_term().saturating_neg());
        if likely.is_none_or(|likely| likely < 0) || self.barred.contains(&sum) {
            return false;
        }
        match self.made.iter_mut().find(|known| known.0 == sum) {
            Some(known) => known.1 = known.1.max(least),
            None => self.made.push((sum, least)),
        }
        true
    }
}

impl Footprint<'_> {
    /// What `attempt` finds with as few run-time guards as will do, and the values that they take not to be negative.
    pub fn with_guards<T>(
        &self,
        likely: HashMap<Sym, i64>,
        attempt: impl Fn() -> Option<T>,
    ) -> Option<(T, Vec<Value>)> {
        const MOST_ATTEMPTS: usize = 32;
        let without = |barred: &[Value]| {
            let fresh = Guards { likely: likely.clone(), barred: barred.to_vec(), made: Vec::new() };
            self.guards.replace(Some(fresh));
            let found = attempt();
            let made = self.guards.take()?.made;
            Some((found?, made))
        };
        let (mut best, mut barred, mut tried) = (without(&[])?, Vec::new(), Vec::new());
        while let Some((sum, _)) =
            best.1.iter().find(|made| !tried.contains(&made.0)).filter(|_| tried.len() < MOST_ATTEMPTS)
        {
            tried.push(sum.clone());
            barred.push(sum.clone());
            match without(&barred) {
                Some(leaner) => best = leaner,
                None => _ = barred.pop(),
            }
        }
        Some((best.0, best.1.into_iter().map(|(sum, least)| sum - least).collect()))
    }

    /// Whether proofs may now rest on guards.
    pub fn is_guessing(&self) -> bool {
        self.guards.borrow().is_some()
    }

    /// Whether two values are the same, or a guard will test that they are.
    pub(super) fn equals(&self, a: &Value, b: &Value) -> bool {
        a == b || self.is_guessing() && self.proves(&(a.clone() - b)) && self.proves(&(b.clone() - a))
    }
}
