//! `LOC`.

use oxyc_ir::BinaryOp::{Add, Mul, Sub};
use oxyc_ir::{Arg, Expr, Side, Text, Type, fold, library};

use super::operands::{Operand, Operands};
use super::signature::{FunctionEntry, Gives, Takes};
use crate::builder::{Builder, Value};

pub const TABLE: &[FunctionEntry] = &[("loc", "x", &[Takes::Storage], Gives::Is(Type::LONG), address)];

/// It goes from an array's first element, since the one that is named may lie past the end.
fn address(code: &mut Builder, args: &Operands) -> Value {
    let long = |value: &Expr| fold::convert(value.clone(), Type::LONG);
    let (place, mut offset) = match args.get(0) {
        Some(Operand::Procedure(procedure)) => {
            return code.runtime_value(&library::LOC, [procedure.clone()]).into();
        }
        Some(Operand::Value(Value::Text(Text::Substring(place, first, _)))) => {
            (place.clone(), fold::binary(Sub, long(first), Expr::long(1)))
        }
        Some(Operand::Value(Value::Text(Text::Place(place)))) => (place.clone(), Expr::long(0)),
        _ => (args.variable(0), Expr::long(0)),
    };
    let mut stride = code.element_size(place.var);
    let mut lowers = Vec::new();
    for dim in 0..code.unit.vars[place.var].dims.len() {
        if dim > 0 {
            stride = fold::binary(Mul, stride, code.extent(place.var, dim - 1));
        }
        let lower = code.bound(place.var, dim, Side::Lower);
        if let Some(index) = place.subscripts().get(dim) {
            let steps = fold::binary(Sub, long(index), lower.clone());
            offset = fold::binary(Add, offset, fold::binary(Mul, steps, stride.clone()));
        }
        lowers.push(lower);
    }
    let first = Arg::Ref(place.with_subscripts(lowers));
    fold::binary(Add, code.runtime_value(&library::LOC, [first]), offset).into()
}
