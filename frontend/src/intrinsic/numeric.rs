//! Conversions and mathematics. A specific name is taken for its generic one.

use oxyc_ir::BinaryOp::{self, Add, And, Div, Lt, Mul, Ne, Sub, Xor};
use oxyc_ir::Intrinsic::{self, *};
use oxyc_ir::library::*;
use oxyc_ir::{Arg, Expr, ExprKind, RuntimeFn, StmtKind, Type, build, fold};

use super::character;
use super::operands::Operands;
use super::signature::Gives::{self, ComplexOfParts, First, Integer, Is, Logical, Part, Real, RealPart};
use super::signature::Takes::{self, ComplexPart, Converted, Extreme, Integral, Kind, Number, Pair, Scalar};
use super::signature::{ArrayEntry, FunctionEntry};
use crate::builder::{Array, Axis, Builder, Value, by_value, int_arg, pure_call};
use crate::types::{
    self, COMPLEX, FLOATING, INTEGER, LOGICAL, NUMERIC, ORDERED, REAL, is_complex, is_real, kind,
};

const OF_REAL: &[Takes] = &[Number(REAL), Kind];
const OF_FLOATING: &[Takes] = &[Number(FLOATING)];
const OF_ORDER: &[Takes] = &[Number(INTEGER), Number(REAL)];

pub const TABLE: &[FunctionEntry] = &[
    ("int ifix idint", "a kind?", &[Converted, Kind], Integer, itself),
    ("int2 short", "a", &[Converted], Is(Type::Int(2)), itself),
    ("int8", "a", &[Converted], Is(Type::LONG), itself),
    ("sngl", "a", &[Converted], Real, itself),
    ("dble dreal", "a", &[Converted], Is(Type::Real(8)), itself),
    ("float", "a", &[Integral], Real, itself),
    ("dfloat", "a", &[Integral], Is(Type::Real(8)), itself),
    ("real realpart", "a kind?", &[Converted, Kind], RealPart, itself),
    ("cmplx", "x y? kind?", &[ComplexPart, ComplexPart, Kind], Gives::Complex, complex),
    ("dcmplx", "x y?", &[ComplexPart], Is(Type::Complex(8)), complex),
    ("complex", "x y", &[Pair(ORDERED)], ComplexOfParts, complex),
    ("logical", "l kind?", &[Number(LOGICAL), Kind], Logical, itself),
    ("aint dint", "a kind?", OF_REAL, First, |_, args| of_one(args, Trunc)),
    ("anint dnint", "a kind?", OF_REAL, First, |_, args| of_one(args, Round)),
    ("nint idnint", "a kind?", OF_REAL, Integer, |_, args| of_one(args, Round)),
    ("floor", "a kind?", OF_REAL, Integer, |_, args| of_one(args, Floor)),
    ("ceiling", "a kind?", OF_REAL, Integer, |_, args| of_one(args, Ceil)),
    ("abs iabs dabs cabs cdabs zabs", "a", &[Number(NUMERIC)], Part, |_, args| part(Abs, args.number(0))),
    ("aimag dimag imag imagpart", "z", &[Number(COMPLEX)], Part, |_, args| part(Imag, args.number(0))),
    ("conjg dconjg", "z", &[Number(COMPLEX)], First, |_, args| of_one(args, Conj)),
    ("mod amod dmod", "a p", &[Pair(ORDERED)], First, |_, args| of_two(args, Mod)),
    ("modulo", "a p", &[Pair(ORDERED)], First, modulo),
    ("sign isign dsign", "a b", &[Pair(ORDERED)], First, |code, args| {
        let [size, mut sign] = args.numbers();
        if code.options.unsigned_zero && is_real(sign.ty) {
            // Adding zero changes nothing but a negative zero.
            sign = fold::binary(Add, sign, fold::zero(size.ty));
        }
        fold::apply(Sign, [size, sign]).into()
    }),
    ("dim idim ddim", "x y", &[Pair(ORDERED)], First, |_, args| {
        fold::at_least_zero(fold::binary(Sub, args.number(0), args.number(1))).into()
    }),
    ("dprod", "x y", &[Pair(REAL)], Is(Type::Real(8)), |_, args| {
        let [x, y] = args.numbers().map(|factor| fold::convert(factor, args.ty));
        fold::binary(Mul, x, y).into()
    }),
    ("max max0 dmax1", "a1 a2 ...", &[Extreme], First, |code, args| extreme(code, args, Max)),
    ("min min0 dmin1", "a1 a2 ...", &[Extreme], First, |code, args| extreme(code, args, Min)),
    ("amax0 amax1", "a1 a2 ...", &[Extreme], Real, |code, args| extreme(code, args, Max)),
    ("amin0 amin1", "a1 a2 ...", &[Extreme], Real, |code, args| extreme(code, args, Min)),
    ("max1", "a1 a2 ...", &[Extreme], Integer, |code, args| extreme(code, args, Max)),
    ("min1", "a1 a2 ...", &[Extreme], Integer, |code, args| extreme(code, args, Min)),
    ("sqrt dsqrt csqrt cdsqrt zsqrt", "x", OF_FLOATING, First, |_, args| analytic(args, Sqrt)),
    ("exp dexp cexp cdexp zexp", "x", OF_FLOATING, First, |_, args| analytic(args, Exp)),
    ("log alog dlog clog cdlog zlog", "x", OF_FLOATING, First, |_, args| analytic(args, Log)),
    ("sin dsin csin cdsin zsin", "x", OF_FLOATING, First, |_, args| analytic(args, Sin)),
    ("cos dcos ccos cdcos zcos", "x", OF_FLOATING, First, |_, args| analytic(args, Cos)),
    ("tan dtan", "x", OF_FLOATING, First, |_, args| analytic(args, Tan)),
    ("log10 alog10 dlog10", "x", OF_REAL, First, |_, args| of_one(args, Log10)),
    ("asin dasin", "x", OF_FLOATING, First, |_, args| analytic(args, Asin)),
    ("acos dacos", "x", OF_FLOATING, First, |_, args| analytic(args, Acos)),
    ("atan datan", "y x?", &[Pair(REAL)], First, |_, args| {
        if args.has(1) { of_two(args, Atan2) } else { analytic(args, Atan) }
    }),
    ("atan2 datan2", "y x", &[Pair(REAL)], First, |_, args| of_two(args, Atan2)),
    ("sind dsind", "x", OF_REAL, First, |_, args| special([&SIND4, &SIND, &SIND16], None, args.number(0))),
    ("cosd dcosd", "x", OF_REAL, First, |_, args| special([&COSD4, &COSD, &COSD16], None, args.number(0))),
    ("tand dtand", "x", OF_REAL, First, |_, args| special([&TAND4, &TAND, &TAND16], None, args.number(0))),
    ("asind dasind", "x", OF_REAL, First, |_, args| in_degrees(of_one(args, Asin))),
    ("acosd dacosd", "x", OF_REAL, First, |_, args| in_degrees(of_one(args, Acos))),
    ("atand datand", "x", OF_REAL, First, |_, args| in_degrees(of_one(args, Atan))),
    ("atan2d datan2d", "y x", &[Pair(REAL)], First, |_, args| in_degrees(of_two(args, Atan2))),
    ("cotan dcotan ccotan zcotan", "x", OF_FLOATING, First, cotangent),
    ("cotand dcotand", "x", OF_REAL, First, |_, args| {
        let further = fold::binary(Add, args.number(0), fold::real(args.ty, 90.0));
        fold::negate(special([&TAND4, &TAND, &TAND16], None, further).number()).into()
    }),
    ("sinh dsinh", "x", OF_FLOATING, First, |_, args| analytic(args, Sinh)),
    ("cosh dcosh", "x", OF_FLOATING, First, |_, args| analytic(args, Cosh)),
    ("tanh dtanh", "x", OF_FLOATING, First, |_, args| analytic(args, Tanh)),
    ("asinh dasinh", "x", OF_FLOATING, First, |_, args| analytic(args, Asinh)),
    ("acosh dacosh", "x", OF_FLOATING, First, |_, args| analytic(args, Acosh)),
    ("atanh datanh", "x", OF_FLOATING, First, |_, args| analytic(args, Atanh)),
    ("erf derf", "x", OF_REAL, First, |_, args| of_one(args, Erf)),
    ("erfc derfc", "x", OF_REAL, First, |_, args| of_one(args, Erfc)),
    ("erfc_scaled", "x", OF_REAL, First, |_, args| {
        special([&ERFC_SCALED4, &ERFC_SCALED, &ERFC_SCALED16], None, args.number(0))
    }),
    ("gamma dgamma", "x", OF_REAL, First, |_, args| of_one(args, Gamma)),
    ("log_gamma lgamma algama dlgama", "x", OF_REAL, First, |_, args| of_one(args, LogGamma)),
    ("hypot", "x y", &[Pair(REAL)], First, |_, args| part(Abs, from_parts(args))),
    ("besj0 dbesj0 bessel_j0", "x", OF_REAL, First, |_, args| bessel(args, FIRST_KIND, Some(0))),
    ("besj1 dbesj1 bessel_j1", "x", OF_REAL, First, |_, args| bessel(args, FIRST_KIND, Some(1))),
    ("besjn dbesjn bessel_jn", "n x", OF_ORDER, Gives::Second, |_, args| bessel(args, FIRST_KIND, None)),
    ("besy0 dbesy0 bessel_y0", "x", OF_REAL, First, |_, args| bessel(args, SECOND_KIND, Some(0))),
    ("besy1 dbesy1 bessel_y1", "x", OF_REAL, First, |_, args| bessel(args, SECOND_KIND, Some(1))),
    ("besyn dbesyn bessel_yn", "n x", OF_ORDER, Gives::Second, |_, args| bessel(args, SECOND_KIND, None)),
    ("isnan", "x", OF_REAL, Logical, |code, args| {
        let value = code.reusable(args.number(0));
        fold::binary(Ne, value.clone(), value).into()
    }),
    ("is_iostat_end is_iostat_eor", "i", &[Number(INTEGER)], Logical, |_, args| {
        let status = args.number(0);
        let wanted = Expr::int(status.ty, if args.name == "is_iostat_end" { -1 } else { -2 });
        fold::binary(BinaryOp::Eq, status, wanted).into()
    }),
    ("merge", "tsource fsource mask", &[Scalar, Converted, Number(LOGICAL)], First, merge),
];

const FIRST_KIND: [&RuntimeFn; 3] = [&BESSEL_J4, &BESSEL_J, &BESSEL_J16];
const SECOND_KIND: [&RuntimeFn; 3] = [&BESSEL_Y4, &BESSEL_Y, &BESSEL_Y16];

fn is_constant(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Const(_))
}

/// A conversion, which the type of the result says all about.
fn itself(_: &mut Builder, args: &Operands) -> Value {
    args.value(0)
}

fn complex(_: &mut Builder, args: &Operands) -> Value {
    if args.has(1) { from_parts(args).into() } else { args.value(0) }
}

/// Of the result's kind.
fn from_parts(args: &Operands) -> Expr {
    let kind = kind(args.ty);
    let parts = args.numbers::<2>().map(|part| fold::convert(part, Type::Real(kind)));
    fold::intrinsic(Type::Complex(kind), Intrinsic::Complex, parts.into())
}

/// A function that gives a real for a complex.
fn part(function: Intrinsic, value: Expr) -> Value {
    fold::intrinsic(types::part(value.ty), function, vec![value]).into()
}

fn of_one(args: &Operands, function: Intrinsic) -> Value {
    // gfortran rounds a constant's function correctly, which the C library's single ones do not.
    let value = args.number(0);
    let is_widened =
        matches!(function, Erf | Erfc | Gamma | LogGamma) && is_constant(&value) && kind(value.ty) == 4;
    fold::apply(function, [if is_widened { fold::convert(value, Type::Real(8)) } else { value }]).into()
}

fn of_two(args: &Operands, function: Intrinsic) -> Value {
    fold::apply(function, args.numbers::<2>()).into()
}

fn modulo(code: &mut Builder, args: &Operands) -> Value {
    let p = code.reusable(args.number(1));
    let rest = code.reusable(fold::apply(Mod, [args.number(0), p.clone()]));
    let test = |op, value: &Expr| fold::binary(op, value.clone(), fold::zero(value.ty));
    let wrong_side = fold::binary(And, test(Ne, &rest), fold::binary(Xor, test(Lt, &rest), test(Lt, &p)));
    let result = fold::select(wrong_side, fold::binary(Add, rest.clone(), p.clone()), rest);
    // A zero too has the sign of `p`.
    if is_real(p.ty) { fold::apply(Sign, [result, p]) } else { result }.into()
}

fn extreme(code: &mut Builder, args: &Operands, which: Intrinsic) -> Value {
    if args.ty == Type::Char {
        return character::extreme(code, args, which);
    }
    let others = (1..args.list.len()).filter(|&position| args.has(position));
    others.fold(args.number(0), |best, position| fold::apply(which, [best, args.number(position)])).into()
}

fn analytic(args: &Operands, function: Intrinsic) -> Value {
    // gfortran rounds a constant's function correctly, which the C library's single complex ones do not.
    let value = args.number(0);
    let is_widened = value.ty == Type::Complex(4) && is_constant(&value);
    fold::apply(function, [if is_widened { fold::convert(value, Type::Complex(8)) } else { value }]).into()
}

fn arc_cosine(ty: Type, of: f64) -> Expr {
    fold::apply(Acos, [fold::real(ty, of)])
}

fn in_degrees(radians: Value) -> Value {
    let radians = radians.number();
    let (half_turn, pi) = (fold::real(radians.ty, 180.0), arc_cosine(radians.ty, -1.0));
    // gfortran rounds in one order for a constant, and in another at run time.
    Value::Number(if is_constant(&radians) {
        fold::binary(Div, fold::binary(Mul, radians, half_turn), pi)
    } else {
        fold::binary(Mul, radians, fold::binary(Div, half_turn, pi))
    })
}

/// The Bessel functions of a range of orders. No program can write these names.
pub const OF_ORDERS: &[ArrayEntry] = &[(
    "bessel_jn(n1,n2,x) bessel_yn(n1,n2,x)",
    "n1 n2 x",
    &[Number(INTEGER), Number(INTEGER), Number(REAL)],
    Gives::Second,
    bessel_sequence,
)];

/// As in gfortran, two orders come from the library, and the others from the recurrence in its stable direction.
fn bessel_sequence(code: &mut Builder, args: &Operands) -> Array {
    let (ty, is_first_kind) = (args.ty, args.name.starts_with("bessel_j"));
    let [least, most] = [0, 1].map(|position| code.keep("order", args.number(position).to(Type::LONG)));
    let (x, axes) = (code.keep("x", args.number(2)), [Axis::of(fold::count(least.clone(), most.clone()))]);
    let values = code.temporary("bessel", ty, None, &axes);
    let (functions, start, step) =
        if is_first_kind { (FIRST_KIND, most, -1) } else { (SECOND_KIND, least.clone(), 1) };
    code.for_each(&axes, |code, at| {
        let order =
            |back: i64| build::add(&start, build::mul(build::plus(at[0].clone(), -back), Expr::long(step)));
        let value = |code: &mut Builder, back| values.at(code, &[build::sub(order(back), &least)]);
        let [own, last, before] = [0, 1, 2].map(|back| value(code, back));
        let direct = special(functions, Some(by_value(order(0), Type::INT)), x.clone()).number();
        let factor = fold::binary(
            Mul,
            fold::binary(Div, fold::convert(Expr::long(2), ty), x.clone()),
            order(1).to(ty),
        );
        let next = fold::binary(Sub, fold::binary(Mul, factor, last.clone().number()), before.number());
        let is_finite = fold::binary(
            BinaryOp::Eq,
            fold::binary(Sub, last.clone().number(), last.number()),
            fold::zero(ty),
        );
        let recurs = [
            fold::binary(BinaryOp::Gt, at[0].clone(), Expr::long(1)),
            fold::binary(Ne, x.clone(), fold::zero(ty)),
            is_finite,
        ];
        code.put(own, fold::select(build::all(recurs), next, direct).into());
    });
    values
}

fn bessel(args: &Operands, functions: [&'static RuntimeFn; 3], order: Option<i64>) -> Value {
    let order = order.map_or_else(|| args.number(0), Expr::long);
    special(functions, Some(by_value(order, Type::INT)), args.number(args.list.len() - 1))
}

/// Calls the single, the double or the wide form of a function. gfortran rounds a constant's function correctly, which
/// the double form does for a single constant.
fn special([single, double, wide]: [&'static RuntimeFn; 3], order: Option<Arg>, x: Expr) -> Value {
    let ty = x.ty;
    if ty.is_wide() {
        let kind = order.is_some().then(|| int_arg(ty.kind().into()));
        let args: Vec<_> = order.into_iter().chain([by_value(x, Type::Real(16))]).chain(kind).collect();
        return pure_call(wide, args).to(ty).into();
    }
    let (function, taken) =
        if kind(ty) == 4 && !is_constant(&x) { (single, ty) } else { (double, Type::Real(8)) };
    pure_call(function, order.into_iter().chain([by_value(x, taken)]).collect::<Vec<_>>()).to(ty).into()
}

/// As gfortran works it out: of a real variable, as the tangent a right angle further on.
fn cotangent(code: &mut Builder, args: &Operands) -> Value {
    let (ty, x) = (args.ty, code.reusable(args.number(0)));
    Value::Number(if is_complex(ty) {
        fold::binary(Div, fold::apply(Cos, [x.clone()]), fold::apply(Sin, [x]))
    } else if is_constant(&x) {
        let tangent = fold::apply(Tan, [fold::convert(x, Type::Real(if ty.is_wide() { 16 } else { 8 }))]);
        fold::binary(Div, fold::real(tangent.ty, 1.0), tangent)
    } else {
        fold::negate(fold::apply(Tan, [fold::binary(Add, x, arc_cosine(ty, 0.0))]))
    })
}

fn merge(code: &mut Builder, args: &Operands) -> Value {
    let mask = args.number(2);
    if args.ty.is_record() {
        return code.choose(mask, |_| args.value(0), |_| args.value(1));
    } else if args.ty != Type::Char {
        return fold::select(mask, args.number(0), args.number(1)).into();
    }
    let chosen = code.copied(args.text(0));
    let replace = code.capture(|code| code.assign_text(chosen.clone(), args.text(1)));
    code.emit(StmtKind::If(fold::not(mask), replace, Vec::new()));
    chosen.into()
}
