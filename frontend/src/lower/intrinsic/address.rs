//! `LOC`.

use super::*;
use BinaryOp::{Add, Mul, Sub};

pub const TABLE: &[Entry<Value>] = &[("loc", "x", |this, args| this.address(args.at(0)).map(Value::Number))];

impl<'a> Lowerer<'a> {
    /// It goes from an array's first element, since the one that is named may lie past the end.
    pub(in crate::lower) fn address(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        if let Some(procedure) = self.procedure_argument(written)? {
            return Ok(self.runtime_value(&library::LOC, [procedure]));
        }
        let reference = self.reference(written)?;
        let Some(place) = reference.as_ref().and_then(expr::Reference::place) else {
            return fail(written.span, "only a variable or a procedure has an address", OWN_ROUTINE);
        };
        let long = |value: &Expr| fold::convert(value.clone(), Type::LONG);
        let mut stride = match self.unit.vars[place.var].ty {
            Type::Char => self.text_length(&Text::Place(place.clone())),
            ty => Expr::long(ty.bytes() as i64),
        };
        let mut offset = match &reference {
            Some(expr::Reference::Text(Text::Substring(_, first, _))) => {
                fold::binary(Sub, long(first), Expr::long(1))
            }
            _ => Expr::long(0),
        };
        let mut first = place.clone().with_subscripts(Vec::new());
        for dim in 0..self.unit.vars[place.var].dims.len() {
            if dim > 0 {
                stride = fold::binary(Mul, stride, self.extent(place.var, dim - 1, written.span)?);
            }
            let lower = self.bound(place.var, dim, Side::Lower, written.span)?;
            if let Some(index) = place.subscripts().get(dim) {
                let steps = fold::binary(Sub, long(index), lower.clone());
                offset = fold::binary(Add, offset, fold::binary(Mul, steps, stride.clone()));
            }
            first.push_subscript(lower);
        }
        Ok(fold::binary(Add, self.runtime_value(&library::LOC, [Arg::Ref(first)]), offset))
    }
}
