//! Whether a new order of a nest's iterations keeps every two accesses to one element in their order.

use oxyc_analysis::dependence::{self, Domain, Meeting, Space, Term, first};
use oxyc_ir::Within;

use super::nest::{Access, Form, Nest, Variable, is_fixed};

/// A nest with more pairs of accesses than this is left alone, to bound the compile time.
const MOST_PAIRS: usize = 4000;

/// Values that the outer variable must not take for a transformation to be right, to test at run time.
/// They settle `a(i,j)` against `a(i,k)` where the bounds of `j` do not.
pub type Avoided = Vec<Form>;

/// How far a loop's variable is ahead at the second access.
pub fn distance(level: usize) -> Term<Variable> {
    dependence::distance(Variable::Index(level))
}

impl Space for Nest<'_> {
    type Symbol = Variable;

    fn varies(&self, symbol: Variable) -> bool {
        matches!(symbol, Variable::Index(_))
    }

    fn domain(&self, symbol: Variable) -> Domain<Variable> {
        match symbol {
            Variable::Index(level) => self.levels[level].domain.clone(),
            Variable::Fixed(_) => Domain::default(),
        }
    }
}

/// The subscripts that are equal when two accesses touch one element. Where one may wrap into another column,
/// that is known only if the others are the same throughout the nest.
fn equal_subscripts<'f>(a: &'f Access, b: &'f Access) -> impl Iterator<Item = (&'f Form, &'f Form)> + Clone {
    let pairs = || a.subscripts.iter().zip(&b.subscripts);
    let moving = pairs().filter(|(a, b)| a != b || !a.as_ref().is_some_and(is_fixed));
    let is_sound = a.within.min(b.within) >= Within::Columns || moving.count() <= 1;
    // Those of components keep to their bounds.
    let inner = a.inner.iter().zip(&b.inner).filter(move |_| a.place.shares_components(b.place));
    pairs().filter(move |_| is_sound).chain(inner).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()))
}

impl<'a> Nest<'a> {
    /// The ordered pairs of accesses to one variable, of which one writes. `None` if they are too many.
    pub fn pairs(&self) -> Option<Vec<(&Access<'a>, &Access<'a>)>> {
        let changed: Vec<_> = self.accesses.iter().filter(|access| self.orders(access)).collect();
        let all = changed.iter().flat_map(|&a| changed.iter().map(move |&b| (a, b)));
        let pairs: Vec<_> = all
            .filter(|(a, b)| a.place.shares_components(b.place) && (a.writes || b.writes))
            .take(MOST_PAIRS + 1)
            .collect();
        (pairs.len() <= MOST_PAIRS).then_some(pairs)
    }

    /// Whether an access is to a variable that may order iterations.
    pub fn orders(&self, access: &Access) -> bool {
        self.written.contains(&access.place.var) && !self.work_arrays.contains(&access.place.var)
    }

    /// What holds when two accesses touch one element.
    pub fn meeting(&self, a: &Access, b: &Access) -> Meeting<'_, Self> {
        let [around_a, around_b] =
            [a, b].map(|access| Vec::from_iter(access.levels.iter().copied().map(Variable::Index)));
        self.in_context(Meeting::new(self, equal_subscripts(a, b), [&around_a, &around_b]))
    }

    fn in_context<'s>(&self, meeting: Meeting<'s, Self>) -> Meeting<'s, Self> {
        self.context.iter().map(first).fold(meeting, Meeting::with_not_negative)
    }

    /// Whether an upward loop has fixed bounds, and at least one iteration.
    pub fn always_runs(&self, level: usize) -> bool {
        let [Some(start), Some(end)] = &self.levels[level].bounds else { return false };
        let known = self.in_context(Meeting::new(self, [].into_iter(), [&[], &[]]));
        is_fixed(start)
            && is_fixed(end)
            && !known.with_not_negative(first(&(start.clone() - end - 1))).is_possible()
    }

    /// The signs that a loop's step may have.
    pub fn directions(&self, level: usize) -> Vec<i64> {
        dependence::directions(self.levels[level].counted.step.as_int())
    }

    /// Whether `b` may touch what `a` does in a later iteration of a loop, within one iteration of those around it.
    pub fn carries(&self, level: usize, a: &Access, b: &Access) -> bool {
        let outer = a.levels.iter().take_while(|&&outer| outer != level).map(|&outer| distance(outer));
        let meeting = outer.fold(self.meeting(a, b), Meeting::with_zero);
        meeting.is_carried_by(Variable::Index(level), self.levels[level].counted.step.as_int())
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
            let mut meeting = self.meeting(a, b).with_not_negative(ahead.clone() - 1);
            if let Some(step) = self.levels[0].counted.step.as_int() {
                meeting = meeting.with_not_negative(-ahead.clone() + step.abs().saturating_mul(count - 1));
            }
            if !meeting.is_possible() {
                return false;
            }
            for (&level, _) in common.clone() {
                let lags = self.kernels().any(|kernel| kernel == level);
                let later = distance(level) + ahead.clone() * if lags { lag } else { 0 };
                let is_behind =
                    |sign: i64| meeting.clone().with_not_negative(later.clone() * -sign - 1).is_possible();
                if self.directions(level).into_iter().any(is_behind) {
                    return true;
                }
                meeting = meeting.with_zero(later);
            }
            b.segment < a.segment && meeting.is_possible()
        })
    }

    /// The one value of the outer variable at which two accesses can meet, if there is just one.
    pub fn value_to_avoid(&self, a: &Access, b: &Access) -> Option<Form> {
        equal_subscripts(a, b).flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(moving, fixed)| {
            let offset = moving.clone() - Form::symbol(Variable::Index(0));
            (is_fixed(&offset) && is_fixed(fixed)).then(|| fixed.clone() - offset)
        })
    }
}
