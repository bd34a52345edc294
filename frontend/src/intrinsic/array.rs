//! The intrinsics that make one number of an array or a section.

use oxyc_ir::BinaryOp::{self, *};
use oxyc_ir::{Expr, Intrinsic, StmtKind, Type, fold};

use super::operands::Operands;
use super::signature::FunctionEntry;
use super::signature::Gives::{Common, First, Integer};
use super::signature::Takes::{Dimension, Elements, Line, Vector};
use crate::builder::{Builder, Value};
use crate::types::{self, NUMERIC, ORDERED};

pub const TABLE: &[FunctionEntry] = &[
    ("maxval minval", "array dim?", &[Elements(ORDERED), Dimension], First, extreme_value),
    ("maxloc minloc", "array dim?", &[Line(ORDERED), Dimension], Integer, extreme_position),
    ("sum", "array dim?", &[Elements(NUMERIC), Dimension], First, |code, args| {
        accumulate(code, args, Add, 0)
    }),
    ("product", "array dim?", &[Elements(NUMERIC), Dimension], First, |code, args| {
        accumulate(code, args, Mul, 1)
    }),
    ("dot_product", "vector_a vector_b", &[Vector], Common, dot_product),
];

fn accumulate(code: &mut Builder, args: &Operands, op: BinaryOp, start: i64) -> Value {
    let total = code.unit.new_temporary(args.name, args.ty);
    code.set(total, fold::convert(Expr::long(start), args.ty));
    code.for_each(args.elements(0), |code, element| {
        code.set(total, Expr::binary(op, code.unit.load(total), Expr::load(args.ty, element)));
    });
    code.unit.load(total).into()
}

fn dot_product(code: &mut Builder, args: &Operands) -> Value {
    let (index, ty) = (code.unit.new_temporary("index", Type::LONG), args.ty);
    let [(count, a), (_, b)] = [0, 1].map(|position| args.elements(position).along(code.unit.load(index)));
    let [a, b] = [a, b].map(|element| code.read(element).number());
    let a = if types::is_complex(a.ty) { fold::apply(Intrinsic::Conj, [a]) } else { a };
    let total = code.unit.new_temporary(args.name, ty);
    code.set(total, fold::zero(ty));
    let sum = Expr::binary(Add, code.unit.load(total), Expr::binary(Mul, a.to(ty), b.to(ty)));
    let body = code.capture(|code| code.set(total, sum));
    code.emit_loop(index, [Expr::long(0), fold::binary(Sub, count, Expr::long(1)), Expr::long(1)], body);
    code.unit.load(total).into()
}

/// Gives the extreme value, its first position or 0 if all are NaN, and the number of elements.
fn search(code: &mut Builder, args: &Operands) -> [Expr; 3] {
    let (elements, largest) = (args.elements(0), args.name.starts_with("max"));
    let ty = code.type_of(&elements.first);
    let best = code.unit.new_temporary(args.name, ty);
    let [position, count] = ["position", "count"].map(|name| code.unit.new_temporary(name, Type::LONG));
    let huge = types::huge(ty).expect("it is an integer or a real");
    let least = if ty.is_int() { fold::not } else { fold::negate };
    code.set(best, if largest { least(huge) } else { huge });
    code.set(position, Expr::long(0));
    code.set(count, Expr::long(0));
    code.for_each(elements, |code, element| {
        let element = Expr::load(ty, element);
        code.set(count, Expr::binary(Add, code.unit.load(count), Expr::long(1)));
        let is_number = Expr::binary(Eq, element.clone(), element.clone());
        let is_first = Expr::binary(And, is_zero(code.unit.load(position)), is_number);
        let is_better = Expr::binary(if largest { Gt } else { Lt }, element.clone(), code.unit.load(best));
        let take = code.capture(|code| {
            code.set(best, element);
            code.set(position, code.unit.load(count));
        });
        code.emit(StmtKind::If(Expr::binary(Or, is_better, is_first), take, Vec::new()));
    });
    [best, position, count].map(|var| code.unit.load(var))
}

fn is_zero(count: Expr) -> Expr {
    Expr::binary(Eq, count, Expr::long(0))
}

fn extreme_value(code: &mut Builder, args: &Operands) -> Value {
    let [best, position, count] = search(code, args);
    let all_nan = Expr::binary(And, is_zero(position), fold::not(is_zero(count)));
    if best.ty.is_int() { best } else { Expr::select(all_nan, fold::real(best.ty, f64::NAN), best) }.into()
}

fn extreme_position(code: &mut Builder, args: &Operands) -> Value {
    let [_, position, count] = search(code, args);
    let first = fold::apply(Intrinsic::Min, [count, Expr::long(1)]);
    fold::apply(Intrinsic::Max, [position, first]).into()
}
