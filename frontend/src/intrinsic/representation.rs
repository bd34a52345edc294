//! The intrinsics that look into how a value is stored.

use oxyc_ir::BinaryOp::{Eq, Le, Sub};
use oxyc_ir::{Arg, Expr, Intrinsic, Place, Text, Type, fold, library};

use super::operands::Operands;
use super::signature::FunctionEntry;
use super::signature::Gives::{First, Integer, Second};
use super::signature::Takes::{self, Bytes, Number, Scalar};
use crate::builder::{Builder, Value, by_value, int_arg, pure_call};
use crate::types::{self, INTEGER, REAL, kind};

const X: Takes = Number(REAL);

pub const TABLE: &[FunctionEntry] = &[
    ("exponent", "x", &[X], Integer, |code, args| exponent(&operand(code, args)).into()),
    ("fraction", "x", &[X], First, |code, args| with_exponent(operand(code, args), int(0)).into()),
    ("set_exponent", "x i", &[X, Number(INTEGER)], First, |code, args| {
        with_exponent(operand(code, args), args.number(1)).into()
    }),
    ("scale", "x i", &[X, Number(INTEGER)], First, |code, args| {
        scale(operand(code, args), args.number(1)).into()
    }),
    ("rrspacing", "x", &[X], First, |code, args| {
        let x = operand(code, args);
        with_exponent(fold::apply(Intrinsic::Abs, [x.clone()]), digits(&x)).into()
    }),
    ("spacing", "x", &[X], First, |code, args| {
        let x = operand(code, args);
        let tiny =
            fold::real(x.ty, if kind(x.ty) == 4 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE });
        let step = scale(fold::real(x.ty, 1.0), fold::binary(Sub, exponent(&x), digits(&x)));
        let step = fold::apply(Intrinsic::Max, [step, tiny.clone()]);
        let spacing = fold::select(fold::binary(Eq, x.clone(), fold::zero(x.ty)), tiny, step);
        if_finite(x, spacing).into()
    }),
    ("nearest", "x s", &[X], First, |code, args| {
        let [x, direction] =
            [operand(code, args), args.number(1)].map(|value| by_value(value, Type::Real(8)));
        pure_call(&library::NEAREST, [x, direction, int_arg(kind(args.ty).into())]).into()
    }),
    ("transfer", "source mold", &[Bytes, Scalar], Second, transfer),
];

fn operand(code: &mut Builder, args: &Operands) -> Expr {
    code.reusable(args.number(0))
}

fn int(value: i64) -> Expr {
    Expr::int(Type::INT, value)
}

fn digits(x: &Expr) -> Expr {
    int(if kind(x.ty) == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }.into())
}

fn exponent(x: &Expr) -> Expr {
    pure_call(&library::EXPONENT, [by_value(x.clone(), Type::Real(8))])
}

fn scale(x: Expr, power: Expr) -> Expr {
    let ty = x.ty;
    pure_call(&library::SCALE, [by_value(x, Type::Real(8)), by_value(power, Type::INT)]).to(ty)
}

fn with_exponent(x: Expr, wanted: Expr) -> Expr {
    let power = fold::binary(Sub, fold::convert(wanted, Type::INT), exponent(&x));
    if_finite(x.clone(), scale(x, power))
}

/// A value that means something for a finite `x` only, and is a NaN otherwise.
fn if_finite(x: Expr, value: Expr) -> Expr {
    let (largest, nan) = (types::huge(x.ty).expect("it is a real"), fold::real(x.ty, f64::NAN));
    fold::select(fold::binary(Le, fold::apply(Intrinsic::Abs, [x]), largest), value, nan)
}

/// Of scalars. What the source is too short to fill is left as zeros or blanks.
fn transfer(code: &mut Builder, args: &Operands) -> Value {
    let [source_bytes, mold_bytes] = [0, 1].map(|position| match args.value(position) {
        Value::Text(text) => code.text_length(&text),
        Value::Number(number) => Expr::long(number.ty.bytes() as i64),
    });
    let bytes = fold::apply(Intrinsic::Min, [source_bytes.clone(), mold_bytes.clone()]);
    let source = match args.value(0) {
        Value::Text(Text::Literal(constant)) if args.ty != Type::Char => {
            return types::from_characters(args.ty, &constant).into();
        }
        Value::Text(text) => {
            let copy = Place::of(code.text_temporary("source", source_bytes));
            code.assign_text(Text::Place(copy.clone()), text);
            Arg::Ref(copy)
        }
        Value::Number(number) => Arg::Temp(number),
    };
    let result = if args.ty == Type::Char {
        let result = code.text_temporary("transfer", mold_bytes);
        code.assign_text(Text::Place(Place::of(result)), Text::Literal(Vec::new()));
        result
    } else {
        let result = code.unit.new_temporary("transfer", args.ty);
        code.set(result, fold::zero(args.ty));
        result
    };
    code.runtime(&library::TRANSFER, [Arg::Ref(Place::of(result)), source, Arg::Value(bytes)]);
    code.read(Place::of(result))
}
