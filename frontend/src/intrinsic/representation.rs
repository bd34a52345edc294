//! The intrinsics that look into how a value is stored.

use oxyc_ir::BinaryOp::{Eq, Le, Sub};
use oxyc_ir::{Arg, Expr, Intrinsic, RuntimeFn, Text, Type, build, fold, library};

use super::operands::Operands;
use super::signature::Gives::{First, Integer, Second};
use super::signature::Takes::{self, Bytes, Number, Ranked};
use super::signature::{ArrayEntry, FunctionEntry};
use crate::builder::{Array, Axis, Builder, Value, by_value, int_arg, product, pure_call, sum};
use crate::types::{self, ANY, INTEGER, REAL, RealModel, kind};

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
        let tiny = model(&x).tiny();
        let step = scale(fold::real(x.ty, 1.0), fold::binary(Sub, exponent(&x), digits(&x)));
        let step = fold::apply(Intrinsic::Max, [step, tiny.clone()]);
        let spacing = fold::select(fold::binary(Eq, x.clone(), fold::zero(x.ty)), tiny, step);
        if_finite(x, spacing).into()
    }),
    ("nearest", "x s", &[X], First, |code, args| {
        let (function, carrier) = carried(args.ty, [&library::NEAREST, &library::NEAREST16]);
        let [x, direction] = [operand(code, args), args.number(1)].map(|value| by_value(value, carrier));
        pure_call(function, [x, direction, int_arg(kind(args.ty).into())]).into()
    }),
];

pub const OF_ARRAYS: &[ArrayEntry] =
    &[("transfer", "source mold size?", &[Bytes, Ranked(ANY), Number(INTEGER)], Second, transfer)];

fn operand(code: &mut Builder, args: &Operands) -> Expr {
    code.reusable(args.number(0))
}

fn int(value: i64) -> Expr {
    Expr::int(Type::INT, value)
}

fn model(x: &Expr) -> &'static RealModel {
    RealModel::of(x.ty).expect("it is a real")
}

fn digits(x: &Expr) -> Expr {
    int(model(x).digits)
}

/// The form of a function that serves reals of a type, and the type that it takes.
fn carried(ty: Type, [double, wide]: [&'static RuntimeFn; 2]) -> (&'static RuntimeFn, Type) {
    if ty.is_wide() { (wide, Type::Real(16)) } else { (double, Type::Real(8)) }
}

fn exponent(x: &Expr) -> Expr {
    let (function, carrier) = carried(x.ty, [&library::EXPONENT, &library::EXPONENT16]);
    pure_call(function, [by_value(x.clone(), carrier)])
}

fn scale(x: Expr, power: Expr) -> Expr {
    let (ty, (function, carrier)) = (x.ty, carried(x.ty, [&library::SCALE, &library::SCALE16]));
    pure_call(function, [by_value(x, carrier), by_value(power, Type::INT)]).to(ty)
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

/// What the source is too short to fill is left as zeros or blanks, or in a record undefined.
fn transfer(code: &mut Builder, args: &Operands) -> Array {
    let (source, mold) = (args.array(code, 0), args.array(code, 1));
    let (given, each) = (product(&source.size(), &source.element_bytes()), mold.element_bytes());
    let address = match (source.rank() == 0).then(|| source.at(code, &[])) {
        Some(Value::Text(Text::Literal(mut constant))) if args.ty.is_value() && args.rank == 0 => {
            constant.resize(args.ty.bytes() as usize, 0);
            return code.scalar(types::from_characters(args.ty, &constant).into());
        }
        Some(Value::Number(number)) => Arg::Temp(number),
        _ => Arg::Ref(code.copy_of(&source).variable()),
    };
    let enough = build::div(sum(&given, &each, -1), build::max(each.clone(), Expr::long(1)));
    let count = (args.rank > 0).then(|| Axis::of(code.steady(args.number_or(2, enough))));
    let result = code.temporary_like("transfer", &mold, count.as_slice());
    let blank = match args.ty {
        Type::Char => Some(Text::Literal(Vec::new()).into()),
        ty => ty.is_value().then(|| fold::zero(ty).into()),
    };
    if let Some(blank) = blank.map(|blank| code.scalar(blank)) {
        code.fill(&result, &blank, None);
    }
    let bytes = build::min(given, product(&result.size(), &each));
    code.runtime(&library::TRANSFER, [Arg::Ref(result.variable()), address, Arg::Value(bytes)]);
    result
}
