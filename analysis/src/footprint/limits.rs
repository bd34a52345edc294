//! Range analysis: the least and the greatest that a value can be where a reference is made.
//!
//! Symbols are eliminated from the latest to the earliest, each by its loop's range, by the ways in which it got
//! its value, and by the tests that control the reference. Declared bounds are never used.
//!
//! A limit past a bound is taken for a sign that the program goes there, which costs speed. So where a limit would
//! be far wider than the values of correct programs, none is given.

use std::collections::BTreeSet;

use oxyc_ir::{Expr, Side, build};

use super::{Case, FactId, Footprint, Range, ScopeId, Sym, Symbol, Value, Varying};

/// Beyond any index, and far from overflow.
pub const FAR: i64 = 1 << 60;
/// The steps that one search may take, and the most alternatives that it may give.
const PATIENCE: usize = 300;
const WIDEST: usize = 12;
const MOST_FACTS: usize = 64;

/// An upper limit.
#[derive(Clone, Debug, PartialEq)]
pub enum Limit {
    At(Value),
    /// All of these hold.
    Least(Vec<Limit>),
    /// One of these holds. With none, there is no value to limit.
    Greatest(Vec<Limit>),
    /// There is a value only if the condition holds.
    When(Expr, Box<Limit>),
}

impl Limit {
    pub fn greatest(limits: impl IntoIterator<Item = Limit>) -> Limit {
        let parts = |limit| if let Limit::Greatest(parts) = limit { parts } else { vec![limit] };
        Limit::sifted(limits.into_iter().flat_map(parts), 1, Limit::Greatest)
    }

    fn least(limits: Vec<Limit>) -> Option<Limit> {
        let parts = |limit| if let Limit::Least(parts) = limit { parts } else { vec![limit] };
        (!limits.is_empty()).then(|| Limit::sifted(limits.into_iter().flat_map(parts), -1, Limit::Least))
    }

    /// Of limits that differ by a constant, keeps the one that is farthest in a direction.
    fn sifted(limits: impl Iterator<Item = Limit>, direction: i64, join: fn(Vec<Limit>) -> Limit) -> Limit {
        let outdoes = |a: &Limit, b: &Limit| match (a, b) {
            (Limit::At(a), Limit::At(b)) => {
                (a.clone() - b).as_constant().is_some_and(|gap| gap.signum() * direction >= 0)
            }
            _ => a == b,
        };
        let mut kept: Vec<Limit> = Vec::new();
        for limit in limits {
            if !kept.iter().any(|known| outdoes(known, &limit)) {
                kept.retain(|known| !outdoes(&limit, known));
                kept.push(limit);
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { join(kept) }
    }

    /// Whether it is at most zero, if that is known without running the program.
    pub fn is_within(&self) -> Option<bool> {
        let settled = |parts: &[Limit], decisive: bool| {
            let each: Vec<_> = parts.iter().map(Limit::is_within).collect();
            match each.contains(&Some(decisive)) {
                true => Some(decisive),
                false => (!each.contains(&None)).then_some(!decisive),
            }
        };
        match self {
            Limit::At(value) => value.as_constant().map(|excess| excess <= 0),
            Limit::Least(parts) => settled(parts, true),
            Limit::Greatest(parts) => settled(parts, false),
            Limit::When(_, limit) => limit.is_within().filter(|&is_within| is_within),
        }
    }

    /// A constant that it is at most, if there is one.
    pub fn constant(&self) -> Option<i64> {
        match self {
            Limit::At(value) => value.as_constant(),
            Limit::Least(parts) => parts.iter().filter_map(Limit::constant).min(),
            Limit::Greatest(parts) => {
                parts.iter().try_fold(-FAR, |most, part| Some(most.max(part.constant()?)))
            }
            Limit::When(_, limit) => limit.constant(),
        }
    }

    fn width(&self) -> usize {
        match self {
            Limit::At(_) => 1,
            Limit::Least(parts) | Limit::Greatest(parts) => parts.iter().map(Limit::width).sum(),
            Limit::When(_, limit) => limit.width(),
        }
    }

    /// As alternatives, each a list of values that all are limits.
    fn alternatives(self) -> Vec<Vec<Value>> {
        let crossed = |so_far: Vec<Vec<Value>>, part: Limit| {
            let part = part.alternatives();
            so_far.iter().flat_map(|a| part.iter().map(move |b| [&a[..], b].concat())).collect()
        };
        match self {
            Limit::At(value) => vec![vec![value]],
            Limit::Least(parts) => parts.into_iter().fold(vec![Vec::new()], crossed),
            Limit::Greatest(parts) => parts.into_iter().flat_map(Limit::alternatives).collect(),
            Limit::When(_, limit) => limit.alternatives(),
        }
    }
}

/// 1 for the upper side and -1 for the lower: a lower limit is the upper one of the negated value.
pub fn sign(side: Side) -> i64 {
    if side == Side::Upper { 1 } else { -1 }
}

/// What a limit may rest on.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Evidence {
    Proof,
    /// Also the ranges of index arrays, which leave out the values that stand for "none".
    IndexArrays,
}

struct Search<'f, 'p> {
    footprint: &'f Footprint<'p>,
    /// The symbols that are made in it are eliminated.
    scope: Option<ScopeId>,
    /// A value that is taken to be within the limit already, as in a proof by induction.
    hypothesis: Option<Value>,
    evidence: Evidence,
    /// Whether the value that was asked about is the one at hand, give or take an invariant.
    is_alone: bool,
    patience: usize,
}

impl Search<'_, '_> {
    fn goes(&self, sym: Sym) -> bool {
        match self.footprint.symbols[sym] {
            Symbol::Index(own) => self.footprint.is_within(Some(own), self.scope),
            _ => self.footprint.is_made_in(sym, self.scope),
        }
    }

    fn latest(&self, value: &Value) -> Option<Sym> {
        value.symbols().copied().filter(|&sym| self.goes(sym)).max()
    }

    fn most(&mut self, value: &Value, facts: &BTreeSet<FactId>) -> Option<Limit> {
        self.patience = self.patience.checked_sub(1)?;
        let Some(sym) = self.latest(value) else { return Some(Limit::At(value.clone())) };
        let excess = self.hypothesis.as_ref().and_then(|known| (value.clone() - known).as_constant());
        if excess.is_some_and(|excess| excess <= 0) {
            return Some(Limit::Greatest(Vec::new()));
        }
        let sides = match value.linear_in(&sym)?.0.as_constant() {
            Some(1..) => &[Side::Upper][..],
            Some(_) => &[Side::Lower],
            None => &[Side::Lower, Side::Upper],
        };
        let was_alone = self.is_alone;
        self.is_alone &= value
            .terms()
            .filter(|term| term.0.iter().any(|&each| self.goes(each)))
            .all(|term| term.0 == [sym] && term.1.abs() == 1);
        let ends: Option<Vec<_>> = sides.iter().map(|&side| self.at_end(value, sym, side, facts)).collect();
        self.is_alone = was_alone;
        ends.map(Limit::greatest).filter(|limit| limit.width() <= WIDEST)
    }

    /// The ways in which a symbol gets its value, for one side.
    fn cases(&self, value: &Value, sym: Sym, side: Side) -> Option<Vec<Case>> {
        match &self.footprint.symbols[sym] {
            Symbol::Varying(Varying { index_read: Some(number), .. })
                if self.evidence >= Evidence::IndexArrays =>
            {
                self.footprint.cases_of_index(*number, side)
            }
            // In `i - mod(i,4)` the two terms are never at their limits together.
            Symbol::Varying(varying) if varying.operands.iter().any(|operand| value.mentions(operand)) => {
                None
            }
            Symbol::Varying(varying) => varying.cases[side as usize].clone(),
            Symbol::Index(scope) => {
                let Range { start, last, step, .. } = self.footprint.scopes[*scope].range.as_ref()?;
                let ends = match step.as_constant() {
                    Some(step) => vec![vec![if step.signum() == sign(side) { last } else { start }.clone()]],
                    None if self.footprint.has_fixed_range(*scope) => {
                        vec![vec![start.clone()], vec![last.clone()]]
                    }
                    // The end itself would be far too wide: in a butterfly `x(i+half)`, `i` stops well short of it.
                    None => return None,
                };
                Some(ends.into_iter().map(|limits| Case { limits, facts: None }).collect())
            }
            Symbol::Invariant(_) => None,
        }
    }

    /// The most that a value is when one of its symbols is as far to one side as it can be.
    fn at_end(&mut self, value: &Value, sym: Sym, side: Side, facts: &BTreeSet<FactId>) -> Option<Limit> {
        let (mut tested, mut excluded) = (BTreeSet::new(), Vec::new());
        for fact in facts.iter().map(|&id| &self.footprint.facts[id]) {
            let linear = fact.value.linear_in(&sym).filter(|_| self.latest(&fact.value) == Some(sym));
            match linear.and_then(|(scale, rest)| Some((scale.as_constant()?, rest))) {
                Some((scale @ (1 | -1), rest)) if fact.is_unequal => excluded.push(rest * -scale),
                Some((scale, rest)) if scale == -sign(side) && !fact.is_unequal => {
                    tested.insert(rest * -scale);
                }
                _ => {}
            }
        }
        let at = |this: &mut Self, limit: &Value, facts: &BTreeSet<FactId>| {
            let limit = limit.clone() - sign(side) * i64::from(excluded.contains(limit));
            this.most(&value.substitute(&sym, &limit), facts)
        };
        let mut limits: Vec<Limit> = tested.iter().filter_map(|limit| at(self, limit, facts)).collect();
        let cases = self.cases(value, sym, side);
        let in_case = |case: &Case| {
            let own: Vec<FactId> =
                self.footprint.chain(case.facts).filter(|id| !facts.contains(id)).collect();
            let all = facts.iter().chain(&own).copied().collect();
            let limit = Limit::least(case.limits.iter().filter_map(|limit| at(self, limit, &all)).collect())?;
            Some(self.footprint.under(own.into_iter(), limit))
        };
        let by_cases = cases.and_then(|cases| cases.iter().map(in_case).collect::<Option<Vec<_>>>());
        // A test such as `m < n` is far too wide a limit for `2*m`, if nothing else limits `m`.
        (by_cases.is_some() || self.is_alone).then_some(())?;
        limits.extend(by_cases.map(Limit::greatest));
        Limit::least(limits)
    }
}

impl Footprint<'_> {
    /// A fact and the nearest of those before it.
    pub(super) fn chain(&self, last: Option<FactId>) -> impl Iterator<Item = FactId> {
        std::iter::successors(last, |&id| self.facts[id].earlier).take(MOST_FACTS)
    }

    /// A limit that counts only where those of some facts hold that can be tested ahead.
    pub(super) fn under(&self, facts: impl Iterator<Item = FactId>, limit: Limit) -> Limit {
        let tests: Vec<Expr> = facts.filter_map(|id| self.facts[id].test.clone()).collect();
        match tests.is_empty() {
            true => limit,
            false => Limit::When(build::all(tests.into_iter().rev()), limit.into()),
        }
    }

    /// An upper limit that is known before the statements start, for a value where some facts hold.
    pub fn most(&self, value: &Value, facts: Option<FactId>) -> Option<Limit> {
        self.search().most(value, &self.chain(facts).collect())
    }

    /// One value that another keeps to on a side all through a scope, such as `n` for the row of a pivot.
    pub(super) fn extreme_in(&self, value: &Value, side: Side, scope: ScopeId) -> Option<Value> {
        let mut search = Search { scope: Some(scope), ..self.search() };
        let ways = search.most(&(value.clone() * sign(side)), &BTreeSet::new())?.alternatives();
        let is_greatest = |most: &&Value| {
            ways.iter().all(|limits| limits.iter().any(|limit| self.proves(&((*most).clone() - limit))))
        };
        ways.iter().flatten().find(is_greatest).map(|most| most.clone() * sign(side))
    }

    /// As [`Self::most`], or failing that one that rests on weaker evidence.
    pub(super) fn most_by(&self, evidence: Evidence, value: &Value, facts: Option<FactId>) -> Option<Limit> {
        let weaker = || Search { evidence, ..self.search() }.most(value, &self.chain(facts).collect());
        self.most(value, facts).or_else(weaker)
    }

    fn search(&self) -> Search<'_, '_> {
        Search {
            footprint: self,
            scope: None,
            hypothesis: None,
            evidence: Evidence::Proof,
            is_alone: true,
            patience: PATIENCE,
        }
    }

    /// The limits on one side of a scalar that has the value `first` when a loop starts, `current` when an
    /// iteration starts, and `next` when another follows, where `facts` hold.
    pub(super) fn carried_cases(
        &self,
        [first, current, next]: [&Value; 3],
        facts: Option<FactId>,
        scope: ScopeId,
        side: Side,
    ) -> Option<Vec<Case>> {
        let hypothesis = Some(current.clone() * sign(side));
        let mut search = Search { scope: Some(scope), hypothesis, ..self.search() };
        let later = search.most(&(next.clone() * sign(side)), &self.chain(facts).collect())?.alternatives();
        let case = |limits: Vec<Value>| Case {
            limits: limits.into_iter().map(|limit| limit * sign(side)).collect(),
            facts: None,
        };
        (later.len() <= WIDEST)
            .then(|| later.into_iter().map(case).chain([Case::of(first.clone())]).collect())
    }

    /// Writes out the limit of a value times the side's [`sign`] as that side's limit of the value itself.
    pub fn limit_expr(&self, limit: &Limit, side: Side) -> Expr {
        let [inward, outward] =
            if side == Side::Upper { [build::min, build::max] } else { [build::max, build::min] };
        let none = || Expr::long(-FAR * sign(side));
        let joined = |parts: &[Limit], join: fn(Expr, Expr) -> Expr| {
            parts.iter().map(|part| self.limit_expr(part, side)).reduce(join).unwrap_or_else(none)
        };
        match limit {
            Limit::At(value) => self.expr(&(value.clone() * sign(side))),
            Limit::Least(parts) => joined(parts, inward),
            Limit::Greatest(parts) => joined(parts, outward),
            Limit::When(test, limit) => Expr::select(test.clone(), self.limit_expr(limit, side), none()),
        }
    }
}
