//! Whether a new order of a nest's iterations keeps every two accesses to one element in their order.

use oxyc_ir::Within;

use super::inequalities::System;
use super::nest::{Access, Form, Nest, Symbol, index, is_fixed};

/// A nest with more pairs of accesses than this is left alone, to bound the compile time.
const MOST_PAIRS: usize = 4000;

/// Values that the outer variable must not take for a transformation to be right, to test at run time.
/// They settle `a(i,j)` against `a(i,k)` where the bounds of `j` do not.
pub type Avoided = Vec<Form>;

/// The same, as the second access of a pair sees it.
pub fn second(form: &Form) -> Form {
    let other = |symbol: &Symbol| match *symbol {
        Symbol::Index { level, .. } => Symbol::Index { level, second: true },
        Symbol::Count { level, .. } => Symbol::Count { level, second: true },
        fixed => fixed,
    };
    Form::from_terms(form.terms().map(|(product, scale)| (product.iter().map(other).collect(), scale)))
}

/// How far a loop's variable is ahead at the second access.
pub fn distance(level: usize) -> Form {
    let first = Form::symbol(index(level));
    second(&first) - first
}

/// The subscripts that are equal when two accesses touch one element. Where one may wrap into another column,
/// that is known only if the others are the same throughout the nest.
fn equal_subscripts<'f>(a: &'f Access, b: &'f Access) -> impl Iterator<Item = (&'f Form, &'f Form)> {
    let pairs = || a.subscripts.iter().zip(&b.subscripts);
    let moving = pairs().filter(|(a, b)| a != b || !a.as_ref().is_some_and(is_fixed));
    let is_sound = a.within.min(b.within) >= Within::Columns || moving.count() <= 1;
    pairs().filter(move |_| is_sound).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()))
}

impl<'a> Nest<'a> {
    /// The ordered pairs of accesses to one variable, of which one writes. `None` if they are too many.
    pub fn pairs(&self) -> Option<Vec<(&Access<'a>, &Access<'a>)>> {
        let changed: Vec<_> = self.accesses.iter().filter(|access| self.orders(access)).collect();
        let all = changed.iter().flat_map(|&a| changed.iter().map(move |&b| (a, b)));
        let pairs: Vec<_> = all
            .filter(|(a, b)| a.place.var == b.place.var && (a.writes || b.writes))
            .take(MOST_PAIRS + 1)
            .collect();
        (pairs.len() <= MOST_PAIRS).then_some(pairs)
    }

    /// Whether an access is to a variable that may order iterations.
    pub fn orders(&self, access: &Access) -> bool {
        self.written.contains(&access.place.var) && !self.work_arrays.contains(&access.place.var)
    }

    /// What holds when two accesses touch one element.
    pub fn meeting(&self, a: &Access, b: &Access) -> System<Symbol> {
        let mut system = System { zero: Vec::new(), not_negative: self.context.clone() };
        for level in a.levels.iter().map(|&level| &self.levels[level]) {
            system.not_negative.extend(level.range.iter().cloned());
            system.zero.extend(level.stride.clone());
        }
        for level in b.levels.iter().map(|&level| &self.levels[level]) {
            system.not_negative.extend(level.range.iter().map(second));
            system.zero.extend(level.stride.iter().map(second));
        }
        system.zero.extend(equal_subscripts(a, b).map(|(a, b)| second(b) - a));
        system
    }

    /// Whether an upward loop has fixed bounds, and at least one iteration.
    pub fn always_runs(&self, level: usize) -> bool {
        let [Some(start), Some(end)] = &self.levels[level].bounds else { return false };
        let known = System { zero: Vec::new(), not_negative: self.context.clone() };
        is_fixed(start) && is_fixed(end) && !known.with_not_negative(start.clone() - end - 1).may_hold()
    }

    /// The signs that a loop's step may have.
    pub fn directions(&self, level: usize) -> Vec<i64> {
        self.levels[level].counted.step.as_int().map_or(vec![1, -1], |step| vec![step.signum()])
    }

    /// Whether `b` may touch what `a` does in a later iteration of a loop, within one iteration of those around it.
    pub fn carries(&self, level: usize, a: &Access, b: &Access) -> bool {
        let mut system = self.meeting(a, b);
        system
            .zero
            .extend(a.levels.iter().take_while(|&&outer| outer != level).map(|&outer| distance(outer)));
        self.directions(level)
            .into_iter()
            .any(|sign| system.with_not_negative(distance(level) * sign - 1).may_hold())
    }

    /// Whether `count` iterations of the outer loop may run together. In the innermost joined loops,
    /// each is `lag` iterations behind the one before.
    pub fn may_run_together(&self, count: i64, lag: i64) -> Option<Avoided> {
        let mut avoided = Vec::new();
        for (a, b) in self.pairs()? {
            if self.overtakes(a, b, count, lag) {
                avoided.push(self.value_to_avoid(a, b)?);
            }
        }
        Some(avoided)
    }

    /// Whether `b`, in a later outer iteration than `a`, may now come to their element first.
    fn overtakes(&self, a: &Access, b: &Access, count: i64, lag: i64) -> bool {
        let common =
            a.levels.iter().zip(&b.levels).skip(1).take_while(|(x, y)| x == y && self.levels[**x].joined);
        self.directions(0).into_iter().any(|direction| {
            let ahead = distance(0) * direction;
            let mut system = self.meeting(a, b).with_not_negative(ahead.clone() - 1);
            if let Some(step) = self.levels[0].counted.step.as_int() {
                system.not_negative.push(-ahead.clone() + step.abs().saturating_mul(count - 1));
            }
            if !system.may_hold() {
                return false;
            }
            for (&level, _) in common.clone() {
                let lags = self.kernels().any(|kernel| kernel == level);
                let later = distance(level) + ahead.clone() * if lags { lag } else { 0 };
                if self
                    .directions(level)
                    .into_iter()
                    .any(|sign| system.with_not_negative(later.clone() * -sign - 1).may_hold())
                {
                    return true;
                }
                system.zero.push(later);
            }
            b.segment < a.segment && system.may_hold()
        })
    }

    /// The one value of the outer variable at which two accesses can meet, if there is just one.
    pub fn value_to_avoid(&self, a: &Access, b: &Access) -> Option<Form> {
        equal_subscripts(a, b).flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(moving, fixed)| {
            let offset = moving.clone() - Form::symbol(index(0));
            (is_fixed(&offset) && is_fixed(fixed)).then(|| fixed.clone() - offset)
        })
    }
}
