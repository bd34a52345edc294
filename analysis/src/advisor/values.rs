//! The integer values of the estimated run: polynomials over symbols, each with a likely size.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{BinaryOp, Expr, ExprKind, Intrinsic, PrimaryMap};

use super::profile::{ArrayId, Depths, Line, Subscript, SymbolId, Value};

#[derive(Clone, Default)]
pub struct Symbol {
    /// The depth of the loop whose index it is.
    pub index_of: Option<u32>,
    pub varies: Depths,
    pub irregular: Depths,
    pub sources: BTreeSet<ArrayId>,
    pub likely: Option<f64>,
}

#[derive(Default)]
pub struct Symbols {
    pub all: PrimaryMap<SymbolId, Symbol>,
    /// Sizes that an earlier run inferred for symbols that have none of their own.
    pub guesses: HashMap<SymbolId, f64>,
    offsets: HashMap<Value, usize>,
}

impl Symbols {
    pub fn add(&mut self, symbol: Symbol) -> Value {
        let id = self.all.push(symbol);
        self.all[id].likely = self.all[id].likely.or(self.guesses.get(&id).copied());
        Value::symbol(id)
    }

    /// A value that is some function of these, and that also changes with the loops in `varies`.
    pub fn derive(
        &mut self,
        from: &[Value],
        varies: Depths,
        source: Option<ArrayId>,
        likely: Option<f64>,
    ) -> Value {
        let mut symbol =
            Symbol { varies, sources: source.into_iter().collect(), likely, ..Symbol::default() };
        for &id in from.iter().flat_map(Value::symbols) {
            symbol.varies |= self.all[id].varies;
            symbol.sources.extend(&self.all[id].sources);
        }
        symbol.irregular = symbol.varies;
        self.add(symbol)
    }

    pub fn likely(&self, value: &Value) -> Option<f64> {
        let term = |(product, scale): (&[SymbolId], i64)| {
            product.iter().try_fold(scale as f64, |total, &id| Some(total * self.all[id].likely?))
        };
        value.terms().map(term).sum::<Option<f64>>().filter(|size| size.is_finite())
    }

    pub fn varies(&self, value: &Value) -> Depths {
        value.symbols().fold(0, |all, &id| all | self.all[id].varies)
    }

    /// The value of an operation that is no sum or product.
    pub fn apply(&mut self, expr: &Expr, operands: &[Value]) -> Value {
        let compute = |sizes: Option<Vec<f64>>| match (&expr.kind, sizes.as_deref()?) {
            (ExprKind::Binary(BinaryOp::Div, ..), &[a, b]) if b != 0.0 => Some((a / b).trunc()),
            (ExprKind::Binary(BinaryOp::Pow, ..), &[a, b]) => Some(a.powf(b).trunc()),
            (ExprKind::Intrinsic(Intrinsic::Min, _), &[a, b]) => Some(a.min(b)),
            (ExprKind::Intrinsic(Intrinsic::Max, _), &[a, b]) => Some(a.max(b)),
            (ExprKind::Intrinsic(Intrinsic::Mod, _), &[a, b]) if b != 0.0 => Some(a % b),
            (ExprKind::Intrinsic(Intrinsic::Abs, _), &[a]) => Some(a.abs()),
            (ExprKind::Convert(_), &[a]) => Some(a),
            _ => None,
        };
        match compute(operands.iter().map(|value| Some(value.as_constant()? as f64)).collect()) {
            Some(exact) if exact.abs() < 1e15 => Value::constant(exact as i64),
            _ => {
                let likely = compute(operands.iter().map(|value| self.likely(value)).collect());
                self.derive(operands, 0, None, likely)
            }
        }
    }

    pub fn subscript(&mut self, value: &Value) -> Subscript {
        let mut subscript = Subscript::default();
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

/// Roughly how many simple operations an expression's own operator takes.
pub fn operations(expr: &Expr) -> f64 {
    use Intrinsic::*;
    let plain = match &expr.kind {
        ExprKind::Load(place) => return if place.is_whole() { 0.0 } else { 1.0 },
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, ..) if expr.ty.is_int() => 0.0,
        ExprKind::Binary(BinaryOp::Div, ..) | ExprKind::Intrinsic(Mod | Sqrt, _) => 8.0,
        ExprKind::Binary(BinaryOp::Pow, _, exponent) if exponent.as_int().is_none() => 40.0,
        ExprKind::Binary(..)
        | ExprKind::Intrinsic(Abs | Min | Max | Minimum | Maximum | Sign | Complex | Imag | Conj, _) => 1.0,
        ExprKind::Intrinsic(..) | ExprKind::Runtime(..) => 40.0,
        _ => 0.0,
    };
    if matches!(expr.ty, oxyc_ir::Type::Complex(_)) { 3.0 * plain } else { plain }
}
