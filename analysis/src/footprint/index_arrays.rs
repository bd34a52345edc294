//! Limits for subscripts that come from index arrays: the range of the values that the statements read there.
//!
//! The runtime finds that range before a nest starts. Until lowering, a call of [`VALUE_RANGE`] stands for each end.

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, Effect, Expr, ExprKind, Param, RuntimeFn, Side, Type};

use super::limits::{Evidence, sign};
use super::overruns::SIDES;
use super::section::{Ranges, Section};
use super::walker::{self, Walker};
use super::{Case, Footprint, IndexRead, Reference, Symbol, Value, Varying};

static VALUE_RANGE: RuntimeFn = RuntimeFn {
    name: "value_range",
    params: &[Param::Value(Type::LONG), Param::Value(Type::LONG)],
    names: &["number", "side"],
    result: Some(Type::LONG),
    effect: Effect::Pure,
};

/// The elements of an index array whose range a description needs.
#[derive(Clone, Debug)]
pub struct IndexSection {
    pub number: usize,
    pub section: Section,
    pub ranges: Vec<[Expr; 3]>,
    /// Whether a zero among them is surely used. Otherwise it is taken for an empty place.
    pub zero_counts: bool,
}

impl IndexSection {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.section.exprs().chain(self.ranges.iter().flatten())
    }
}

/// If an expression stands for an end of a range: the number of its section, and 0 for the least or 1.
pub fn end_of_range(expr: &Expr) -> Option<[usize; 2]> {
    let ExprKind::Runtime(function, args) = &expr.kind else { return None };
    let [Arg::Value(number), Arg::Value(side)] = &args[..] else { return None };
    (*function == &VALUE_RANGE).then_some([number.as_int()? as usize, side.as_int()? as usize])
}

impl Walker<'_, '_> {
    /// The value of an element of an array that the statements leave alone.
    pub(super) fn read_index(&mut self, part: walker::Part) -> Option<Value> {
        let is_same = |known: &&IndexRead| {
            let known = &known.reference;
            (known.var, &known.subscripts) == (part.var, &part.subscripts)
                && self.footprint.is_within(self.scope, known.scope)
                && self.footprint.chain(self.facts).map(Some).chain([None]).any(|facts| facts == known.facts)
        };
        const RECENT: usize = 32;
        if let Some(known) = self.footprint.index_reads.iter().rev().take(RECENT).find(is_same) {
            return Some(known.value.clone());
        }
        let number = self.footprint.index_reads.len();
        let ends = SIDES.map(|side| {
            let args = [number as i64, side as i64].map(|word| Arg::Value(Expr::long(word)));
            self.invariant(Expr { ty: Type::LONG, kind: ExprKind::Runtime(&VALUE_RANGE, args.into()) })
        });
        let reference = self.reference(part, false, false, None, None)?;
        let value = self.varying(Varying { index_read: Some(number), ..Varying::default() });
        self.footprint.index_reads.push(IndexRead {
            reference,
            value: value.clone(),
            ends,
            is_surely_used: false,
        });
        Some(value)
    }
}

impl Footprint<'_> {
    /// Notes, after the walk, which values are subscripts of a reference that is always made.
    pub(super) fn find_sure_indices(&mut self) {
        let sure = self.references.values().filter(|each| each.certain).flat_map(|each| &each.subscripts);
        for &sym in sure.flat_map(Value::symbols) {
            if let Symbol::Varying(Varying { index_read: Some(number), .. }) = self.symbols[sym] {
                self.index_reads[number].is_surely_used = true;
            }
        }
    }

    /// One end of the range of what a read gives, if it is known which elements it may read.
    pub(super) fn cases_of_index(&self, number: usize, side: Side) -> Option<Vec<Case>> {
        let IndexRead { reference, ends, .. } = &self.index_reads[number];
        let is_limited = |index: &Value| {
            SIDES.iter().all(|&side| {
                self.most_by(Evidence::IndexArrays, &(index.clone() * sign(side)), reference.facts).is_some()
            })
        };
        reference.subscripts.iter().all(is_limited).then(|| vec![Case::of(ends[side as usize].clone())])
    }

    /// Adds the sections whose ranges some expressions need, each after those that it needs itself.
    pub fn add_index_sections<'e>(
        &self,
        exprs: impl Iterator<Item = &'e Expr>,
        found: &mut Vec<IndexSection>,
    ) {
        let mut numbers = Vec::new();
        for expr in exprs.filter(|_| !self.index_reads.is_empty()) {
            visit::exprs(Part::Expr(expr), &mut |part| numbers.extend(end_of_range(part).map(|end| end[0])));
        }
        for number in numbers {
            if found.iter().all(|known| known.number != number) {
                let mut ranges = Ranges::default();
                let section = self.values_read(&self.index_reads[number].reference, &mut ranges);
                let zero_counts = section.exact && self.index_reads[number].is_surely_used;
                let new = IndexSection { number, section, ranges: ranges.all, zero_counts };
                self.add_index_sections(new.exprs(), found);
                found.push(new);
            }
        }
    }

    /// A section with no more than what a reference reads, where declared bounds might hold other lists too.
    fn values_read(&self, reference: &Reference, ranges: &mut Ranges) -> Section {
        let mut section = self.section(reference, ranges);
        section.limits.retain(|limits| section.subscripts[limits.0].is_some());
        for (sweep, index) in
            section.subscripts.iter_mut().zip(&reference.subscripts).filter(|each| each.0.is_none())
        {
            let end = |side| {
                let limit =
                    self.most_by(Evidence::IndexArrays, &(index.clone() * sign(side)), reference.facts)?;
                Some(self.limit_expr(&limit, side))
            };
            let range = end(Side::Lower).zip(end(Side::Upper)).map(|(lo, hi)| [lo, hi, Expr::long(1)]);
            *sweep = range.map(|range| super::section::Sweep::over(ranges.position(range)));
        }
        section
    }
}
