//! The integer values of the estimated run: polynomials over symbols, each with a likely size.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{Const, Float, PrimaryMap, Type, fold};

use super::profile::{ArrayId, Depths, Estimate, Line, UnknownId, Variation};
use crate::symbolic::Operator;

#[derive(Clone, Default)]
pub struct Unknown {
    /// The depth of the loop whose index it is.
    pub index_of: Option<u32>,
    pub varies: Depths,
    pub irregular: Depths,
    pub sources: BTreeSet<ArrayId>,
    pub likely: Option<f64>,
}

#[derive(Default)]
pub struct Unknowns {
    pub all: PrimaryMap<UnknownId, Unknown>,
    /// Sizes that an earlier run inferred for symbols that have none of their own.
    pub guesses: HashMap<UnknownId, f64>,
    offsets: HashMap<Estimate, usize>,
}

impl Unknowns {
    pub fn add(&mut self, symbol: Unknown) -> Estimate {
        let id = self.all.push(symbol);
        self.all[id].likely = self.all[id].likely.or(self.guesses.get(&id).copied());
        Estimate::symbol(id)
    }

    /// A value that is some function of these, and that also changes with the loops in `varies`.
    pub fn derive(
        &mut self,
        from: &[Estimate],
        varies: Depths,
        source: Option<ArrayId>,
        likely: Option<f64>,
    ) -> Estimate {
        let mut symbol =
            Unknown { varies, sources: source.into_iter().collect(), likely, ..Unknown::default() };
        for &id in from.iter().flat_map(Estimate::symbols) {
            symbol.varies |= self.all[id].varies;
            symbol.sources.extend(&self.all[id].sources);
        }
        symbol.irregular = symbol.varies;
        self.add(symbol)
    }

    pub fn likely(&self, value: &Estimate) -> Option<f64> {
        let term = |(product, scale): (&[UnknownId], i64)| {
            product.iter().try_fold(scale as f64, |total, &id| Some(total * self.all[id].likely?))
        };
        value.terms().map(term).sum::<Option<f64>>().filter(|size| size.is_finite())
    }

    pub fn varies(&self, value: &Estimate) -> Depths {
        value.symbols().fold(0, |all, &id| all | self.all[id].varies)
    }

    /// The result of an operation that is no polynomial. Its likely value is the result for its operands' likely values.
    pub fn apply(&mut self, operator: Operator, operands: &[Estimate]) -> Estimate {
        let sizes: Option<Vec<f64>> = operands.iter().map(|value| self.likely(value)).collect();
        let result = |sizes: Vec<f64>| {
            let sizes = sizes.into_iter().map(|size| fold::real(Type::Real(8), size)).collect();
            let Const::Real(Float(size)) = operator.apply(Type::Real(8), sizes).as_const()? else {
                return None;
            };
            let is_rounded = matches!(operator, Operator::Div | Operator::Pow);
            Some(if is_rounded { size.trunc() } else { size }).filter(|size| size.is_finite())
        };
        self.derive(operands, 0, None, sizes.and_then(result))
    }

    pub fn subscript(&mut self, value: &Estimate) -> Variation {
        let mut subscript = Variation::default();
        for symbol in value.symbols().map(|&id| &self.all[id]) {
            subscript.varies |= symbol.varies;
            subscript.irregular |= symbol.irregular;
            subscript.sources.extend(&symbol.sources);
        }
        let Some(depth) = subscript.varies.checked_ilog2() else { return subscript };
        let index = value.symbols().find(|&&id| self.all[id].index_of == Some(depth));
        if let Some((scale, offset)) = index.and_then(|index| value.linear_in(index))
            && let Some(scale) = scale.as_constant()
            && subscript.irregular >> depth == 0
        {
            let (constant, next) = (offset.constant_term(), self.offsets.len());
            let symbolic = *self.offsets.entry(offset - constant).or_insert(next);
            subscript.line = Some(Line { depth, scale, symbolic, constant });
        }
        subscript
    }
}
