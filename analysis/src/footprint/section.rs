//! The section that a reference covers, in the form that the runtime works out at run time.

use oxyc_ir::{Expr, Side, VarId};

use super::limits::{Evidence, FAR, Limit, sign};
use super::overruns::SIDES;
use super::{Footprint, Reference, ScopeId, Sym, Symbol, Value};

/// A constant plus multiples of the values of some loops.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub constant: Expr,
    /// Coefficients, and positions in the table of ranges.
    pub terms: Vec<(Expr, usize)>,
}

impl Sweep {
    /// The values of one of the ranges.
    pub fn over(range: usize) -> Sweep {
        Sweep { constant: Expr::long(0), terms: vec![(Expr::long(1), range)] }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub var: VarId,
    /// The ranges of the loops around the reference.
    pub guards: Vec<usize>,
    /// `None` where the subscript may be anything within its bounds or `limits`. A scalar that starts an array has
    /// one such.
    pub subscripts: Vec<Option<Sweep>>,
    /// For some dimensions, how far past the declared bounds the subscript can really go, on each side.
    pub limits: Vec<(usize, [Expr; 2])>,
    /// Whether the last dimension ends where the array's storage does, whatever its declared bound.
    pub is_open: bool,
    /// Whether no limit is known, so that it may be any of the storage that the array lies in.
    pub is_unlimited: bool,
    /// Whether, if the reference always happens, it touches every element of the section.
    pub exact: bool,
}

/// The start, end and step of each loop that sections name.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    pub all: Vec<[Expr; 3]>,
    /// The loops that are shared out, or run in strips. They have the first places in `all`.
    pub shared: Vec<ScopeId>,
}

impl Ranges {
    pub fn position(&mut self, range: [Expr; 3]) -> usize {
        let known = self.all[self.shared.len()..].iter().position(|other| *other == range);
        known.map(|at| at + self.shared.len()).unwrap_or_else(|| {
            self.all.push(range);
            self.all.len() - 1
        })
    }
}

/// Multiples of indices, and the least and greatest of what is added to them.
pub(super) struct Hull {
    pub terms: Vec<(Value, ScopeId)>,
    pub lo: Value,
    pub hi: Value,
}

impl Footprint<'_> {
    pub fn has_fixed_range(&self, scope: ScopeId) -> bool {
        let range = self.scopes[scope].range.as_ref();
        range.is_some_and(|range| {
            [&range.start, &range.end, &range.step].into_iter().all(|part| self.is_invariant(part))
        })
    }

    /// A loop's range, or one that holds all its ranges.
    pub fn range_of(&self, scope: ScopeId) -> Option<[Expr; 3]> {
        let Some(range) = &self.scopes[scope].range else { return Some([1, 1, 1].map(Expr::long)) };
        if self.has_fixed_range(scope) {
            return Some([&range.start, &range.end, &range.step].map(|part| self.expr(part)));
        }
        let step = range.step.as_constant()?.signum();
        let (lo, hi) = self.interval(&Value::symbol(range.index), &|sym| self.is_made_in(sym, None))?;
        let (start, end) = if step > 0 { (lo, hi) } else { (hi, lo) };
        Some([self.expr(&start), self.expr(&end), Expr::long(step)])
    }

    pub(super) fn span(&self, value: &Value, shared: &[ScopeId]) -> Option<Hull> {
        let index_of =
            |sym: Sym| if let Symbol::Index(scope) = self.symbols[sym] { Some(scope) } else { None };
        let stays = |sym: Sym| {
            index_of(sym).is_some_and(|scope| shared.contains(&scope) || self.has_fixed_range(scope))
        };
        let (mut lo, mut hi) = self.interval(value, &|sym| self.is_made_in(sym, None) && !stays(sym))?;
        let mut terms = Vec::new();
        while let Some(&sym) = lo.symbols().chain(hi.symbols()).filter(|&&sym| index_of(sym).is_some()).max()
        {
            let (below, above) = (lo.linear_in(&sym)?, hi.linear_in(&sym)?);
            if below.0 == above.0 && self.is_invariant(&below.0) {
                terms.push((below.0, index_of(sym)?));
                (lo, hi) = (below.1, above.1);
            } else {
                let goes = |other: Sym| other == sym || self.is_made_in(other, None) && !stays(other);
                (lo, hi) = (self.bound(&lo, false, &goes)?, self.bound(&hi, true, &goes)?);
            }
        }
        Some(Hull { terms, lo, hi })
    }

    pub fn section(&self, reference: &Reference, ranges: &mut Ranges) -> Section {
        let shared = ranges.shared.clone();
        let position =
            |scope: ScopeId, ranges: &mut Ranges| match shared.iter().position(|&other| other == scope) {
                Some(position) => Some(position),
                None => Some(ranges.position(self.range_of(scope).filter(|_| self.has_fixed_range(scope))?)),
            };
        let mut exact = self
            .around(reference.scope)
            .all(|scope| !self.scopes[scope].repeats || self.has_fixed_range(scope));
        let mut guards: Vec<usize> =
            self.around(reference.scope).filter_map(|scope| position(scope, ranges)).collect();
        guards.sort_unstable();
        guards.dedup();
        let mut used = Vec::new();
        let mut sweep = |span: Option<Hull>| {
            exact &= span.as_ref().is_some_and(|span| {
                span.lo == span.hi && span.terms.iter().all(|term| !used.contains(&term.1))
            });
            let span = span?;
            used.extend(span.terms.iter().map(|term| term.1));
            let terms =
                span.terms.iter().map(|(scale, scope)| Some((self.expr(scale), position(*scope, ranges)?)));
            let mut terms: Vec<(Expr, usize)> = terms.collect::<Option<_>>()?;
            if span.lo == span.hi {
                return Some(Sweep { constant: self.expr(&span.lo), terms });
            }
            terms.push((
                Expr::long(1),
                ranges.position([self.expr(&span.lo), self.expr(&span.hi), Expr::long(1)]),
            ));
            Some(Sweep { constant: Expr::long(0), terms })
        };
        let mut subscripts: Vec<Option<Sweep>> =
            self.spans(reference, &shared).into_iter().map(&mut sweep).collect();
        if reference.spills && subscripts.is_empty() {
            subscripts.push(None);
            exact = false;
        }
        let mut section = Section { guards, exact, ..Section::of(reference.var, subscripts) };
        self.limit(&mut section, reference, &shared);
        section
    }

    /// All of the array that a reference is to.
    pub fn anywhere(&self, reference: &Reference) -> Section {
        Section {
            is_open: self.is_open(reference),
            ..Section::whole(reference.var, reference.subscripts.len())
        }
    }

    /// Whether a reference with no upper limit is taken to go as far as its array's storage does.
    fn is_open(&self, reference: &Reference) -> bool {
        let array = &self.arrays[&reference.var];
        array.is_understated || array.is_dummy && self.is_named_by_callee(reference)
    }

    /// A section that holds those of many references to one array.
    pub fn hull(&self, references: &[&Reference]) -> Section {
        let (var, rank) = (references[0].var, references[0].subscripts.len());
        let limit = |dim: usize, side: Side| {
            let most =
                |each: &&Reference| self.most(&(each.subscripts[dim].clone() * sign(side)), each.facts);
            let limits: Vec<Limit> = references.iter().map(most).collect::<Option<_>>()?;
            Some(self.limit_expr(&Limit::greatest(limits), side))
        };
        let limits = (0..rank).map(|dim| Some((dim, [limit(dim, Side::Lower)?, limit(dim, Side::Upper)?])));
        match limits.collect::<Option<_>>().filter(|_| rank > 0) {
            Some(limits) => Section { limits, ..Section::whole(var, rank) },
            None => Section::unlimited(var),
        }
    }

    /// Says how far a section goes past the declared bounds, wherever its sweeps alone would go too far.
    fn limit(&self, section: &mut Section, reference: &Reference, shared: &[ScopeId]) {
        let (believes, rank) = (self.purpose.believes_bounds(), reference.subscripts.len());
        let tests = || self.chain(reference.facts).filter(|&id| !self.facts[id].is_plain);
        section.is_unlimited = !believes && section.subscripts.len() > rank;
        let (spans, array) = (self.spans(reference, shared), &self.arrays[&reference.var]);
        // Whether an earlier subscript has no limit, and may run on through all the columns.
        let mut runs_on = false;
        // Whether one may pass its bound. How far that leads depends on the later ones, also within theirs.
        let mut may_wrap = false;
        let can_wrap = |dim: usize| {
            array.has_neighbours
                && spans[dim + 1..].iter().any(Option::is_none)
                && !self.is_in_bounds(reference, dim..dim + 1)
        };
        for (dim, span) in spans.iter().enumerate() {
            if self.is_masked(reference, dim) {
                section.limits.push((dim, [FAR, -FAR].map(Expr::long)));
                continue;
            }
            let is_exact = span.as_ref().is_some_and(|span| span.lo == span.hi);
            if is_exact && tests().next().is_none() {
                may_wrap |= can_wrap(dim);
                continue;
            }
            let matters = array.may_be_longer() || spans[dim + 1..].iter().any(Option::is_some);
            let evidence = if matters { Evidence::IndexArrays } else { Evidence::Proof };
            let (mut is_needed, mut has_limits) = (false, true);
            let limits = SIDES.map(|side| {
                let value = reference.subscripts[dim].clone() * sign(side);
                let is_within = |facts| {
                    self.excess(reference, (dim, side), facts).and_then(|limit| limit.is_within())
                        == Some(true)
                };
                let [declared, none] = [-FAR, FAR].map(|far| Expr::long(far * sign(side)));
                let is_end = dim + 1 == rank && side == Side::Upper;
                let limit = self.most_by(evidence, &value, reference.facts).filter(|_| !runs_on);
                has_limits &= limit.is_some();
                match limit.map(|limit| self.under(tests(), limit)) {
                    limit if is_exact && (is_within(None) || limit == self.most(&value, None)) => none,
                    // A dummy's bounds may be wider than its actual argument.
                    _ if !runs_on
                        && is_within(reference.facts)
                        && (span.is_some() || !(array.is_dummy || may_wrap)) =>
                    {
                        is_needed |= span.is_some();
                        declared
                    }
                    Some(limit) => {
                        is_needed = true;
                        self.limit_expr(&limit, side)
                    }
                    None if span.is_some() && (!believes || reference.spills && dim + 1 < rank) => none,
                    None => {
                        section.is_unlimited |= !believes;
                        section.is_open |= is_end && self.is_open(reference);
                        is_needed |= span.is_some();
                        declared
                    }
                }
            });
            section.limits.extend(is_needed.then_some((dim, limits)));
            may_wrap |= can_wrap(dim);
            runs_on |= believes && !has_limits && spans[dim..].iter().all(Option::is_none);
        }
        if section.is_unlimited {
            *section = Section { guards: section.guards.clone(), ..Section::unlimited(section.var) };
        }
    }

    pub(super) fn spans(&self, reference: &Reference, shared: &[ScopeId]) -> Vec<Option<Hull>> {
        let mut spans: Vec<_> =
            reference.subscripts.iter().map(|subscript| self.span(subscript, shared)).collect();
        if reference.spills && spans.iter().rev().skip(1).any(Option::is_none) {
            spans.fill_with(|| None);
        }
        spans
    }
}

impl Section {
    pub fn of(var: VarId, subscripts: Vec<Option<Sweep>>) -> Section {
        let (guards, limits) = (Vec::new(), Vec::new());
        Section { var, guards, subscripts, limits, is_open: false, is_unlimited: false, exact: false }
    }

    /// All that is declared of an array.
    pub fn whole(var: VarId, rank: usize) -> Section {
        Section::of(var, vec![None; rank])
    }

    pub fn unlimited(var: VarId) -> Section {
        Section { is_unlimited: true, ..Section::whole(var, 1) }
    }

    pub fn has_elements_of(&self, other: &Section) -> bool {
        (self.var, &self.guards, &self.subscripts, &self.limits, self.is_open, self.is_unlimited)
            == (other.var, &other.guards, &other.subscripts, &other.limits, other.is_open, other.is_unlimited)
    }

    /// The constants and coefficients of its subscripts, and its limits.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.subscripts
            .iter()
            .flatten()
            .flat_map(|sweep| sweep.terms.iter().map(|term| &term.0).chain([&sweep.constant]))
            .chain(self.limits.iter().flat_map(|limits| &limits.1))
    }
}
