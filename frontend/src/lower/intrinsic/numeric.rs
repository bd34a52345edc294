//! Conversions and mathematics. A specific name is taken for its generic one.

use super::value::{is_complex, is_logical, is_real, kind};
use super::*;
use BinaryOp::{Add, And, Div, Lt, Mul, Ne, Sub, Xor};
use Intrinsic::*;

pub const TABLE: &[Entry<Value>] = &[
    ("int ifix idint", "a kind?", |this, args| convert(this, args, this.default_int())),
    ("int2 short", "a", |this, args| convert(this, args, Type::Int(2))),
    ("int8", "a", |this, args| convert(this, args, Type::LONG)),
    ("sngl", "a", |this, args| convert(this, args, Type::Real(this.real_kind()))),
    ("dble dreal", "a", |this, args| convert(this, args, Type::Real(8))),
    ("float", "a", |this, args| float(this, args, this.real_kind())),
    ("dfloat", "a", |this, args| float(this, args, 8)),
    ("real realpart", "a kind?", real),
    ("cmplx", "x y? kind?", |this, args| complex(this, args, this.real_kind())),
    ("dcmplx", "x y?", |this, args| complex(this, args, 8)),
    ("complex", "x y", |this, args| {
        let parts = this.pair(args, is_ordered, ORDERED)?;
        let kind = if is_real(parts[0].ty) { kind(parts[0].ty) } else { this.real_kind() };
        Ok(from_parts(kind, parts))
    }),
    ("logical", "l kind?", |this, args| {
        let value = this.condition(args.at(0))?;
        Ok(Value::Number(fold::convert(value, this.kinded(this.default_logical(), args.get(1))?)))
    }),
    ("aint dint", "a kind?", |this, args| rounded(this, args, Trunc, None)),
    ("anint dnint", "a kind?", |this, args| rounded(this, args, Round, None)),
    ("nint idnint", "a kind?", |this, args| rounded(this, args, Round, Some(this.default_int()))),
    ("floor", "a kind?", |this, args| rounded(this, args, Floor, Some(this.default_int()))),
    ("ceiling", "a kind?", |this, args| rounded(this, args, Ceil, Some(this.default_int()))),
    ("abs iabs dabs cabs cdabs zabs", "a", |this, args| {
        let value = this.number_of(args.at(0), |ty| !is_logical(ty), "a number")?;
        Ok(part(Abs, value))
    }),
    ("aimag dimag imag imagpart", "z", |this, args| {
        Ok(part(Imag, this.number_of(args.at(0), is_complex, "a complex")?))
    }),
    ("conjg dconjg", "z", |this, args| {
        Ok(Value::Number(fold::apply(Conj, [this.number_of(args.at(0), is_complex, "a complex")?])))
    }),
    ("mod amod dmod", "a p", |this, args| {
        Ok(Value::Number(fold::apply(Mod, this.pair(args, is_ordered, ORDERED)?)))
    }),
    ("modulo", "a p", modulo),
    ("sign isign dsign", "a b", |this, args| {
        let [size, mut sign] = this.pair(args, is_ordered, ORDERED)?;
        if this.options.unsigned_zero && is_real(sign.ty) {
            // Adding zero changes nothing but a negative zero.
            sign = fold::binary(Add, sign, fold::zero(size.ty));
        }
        Ok(Value::Number(fold::apply(Sign, [size, sign])))
    }),
    ("dim idim ddim", "x y", |this, args| {
        let [x, y] = this.pair(args, is_ordered, ORDERED)?;
        Ok(Value::Number(fold::at_least_zero(fold::binary(Sub, x, y))))
    }),
    ("dprod", "x y", |this, args| {
        let [x, y] = this.pair(args, is_real, "a real")?.map(|factor| fold::convert(factor, Type::Real(8)));
        Ok(Value::Number(fold::binary(Mul, x, y)))
    }),
    ("max max0 dmax1", "a1 a2 ...", |this, args| extreme(this, args, Max, None)),
    ("min min0 dmin1", "a1 a2 ...", |this, args| extreme(this, args, Min, None)),
    ("amax0 amax1", "a1 a2 ...", |this, args| extreme(this, args, Max, Some(Type::Real(this.real_kind())))),
    ("amin0 amin1", "a1 a2 ...", |this, args| extreme(this, args, Min, Some(Type::Real(this.real_kind())))),
    ("max1", "a1 a2 ...", |this, args| extreme(this, args, Max, Some(this.default_int()))),
    ("min1", "a1 a2 ...", |this, args| extreme(this, args, Min, Some(this.default_int()))),
    ("sqrt dsqrt csqrt cdsqrt zsqrt", "x", |this, args| analytic(this, args, Sqrt)),
    ("exp dexp cexp cdexp zexp", "x", |this, args| analytic(this, args, Exp)),
    ("log alog dlog clog cdlog zlog", "x", |this, args| analytic(this, args, Log)),
    ("sin dsin csin cdsin zsin", "x", |this, args| analytic(this, args, Sin)),
    ("cos dcos ccos cdcos zcos", "x", |this, args| analytic(this, args, Cos)),
    ("tan dtan", "x", |this, args| analytic(this, args, Tan)),
    ("log10 alog10 dlog10", "x", |this, args| of_real(this, args, Log10)),
    ("asin dasin", "x", |this, args| analytic(this, args, Asin)),
    ("acos dacos", "x", |this, args| analytic(this, args, Acos)),
    ("atan datan", "y x?", |this, args| {
        if args.get(1).is_some() { atan2(this, args) } else { analytic(this, args, Atan) }
    }),
    ("atan2 datan2", "y x", atan2),
    ("sind dsind", "x", |this, args| of_degrees(this, args, [&library::SIND4, &library::SIND])),
    ("cosd dcosd", "x", |this, args| of_degrees(this, args, [&library::COSD4, &library::COSD])),
    ("tand dtand", "x", |this, args| of_degrees(this, args, [&library::TAND4, &library::TAND])),
    ("asind dasind", "x", |this, args| in_degrees(of_real(this, args, Asin)?, args)),
    ("acosd dacosd", "x", |this, args| in_degrees(of_real(this, args, Acos)?, args)),
    ("atand datand", "x", |this, args| in_degrees(of_real(this, args, Atan)?, args)),
    ("atan2d datan2d", "y x", |this, args| in_degrees(atan2(this, args)?, args)),
    ("cotan dcotan ccotan zcotan", "x", cotangent),
    ("cotand dcotand", "x", |this, args| {
        let angle = this.number_of(args.at(0), is_real, "a real")?;
        let right_angle = fold::real(angle.ty, 90.0);
        let tangent = special([&library::TAND4, &library::TAND], None, fold::binary(Add, angle, right_angle));
        tangent.number(None, args.span).map(fold::negate).map(Value::Number)
    }),
    ("sinh dsinh", "x", |this, args| analytic(this, args, Sinh)),
    ("cosh dcosh", "x", |this, args| analytic(this, args, Cosh)),
    ("tanh dtanh", "x", |this, args| analytic(this, args, Tanh)),
    ("asinh dasinh", "x", |this, args| analytic(this, args, Asinh)),
    ("acosh dacosh", "x", |this, args| analytic(this, args, Acosh)),
    ("atanh datanh", "x", |this, args| analytic(this, args, Atanh)),
    ("erf derf", "x", |this, args| of_real(this, args, Erf)),
    ("erfc derfc", "x", |this, args| of_real(this, args, Erfc)),
    ("erfc_scaled", "x", |this, args| {
        let x = this.number_of(args.at(0), is_real, "a real")?;
        Ok(special([&library::ERFC_SCALED4, &library::ERFC_SCALED], None, x))
    }),
    ("gamma dgamma", "x", |this, args| of_real(this, args, Gamma)),
    ("log_gamma lgamma algama dlgama", "x", |this, args| of_real(this, args, LogGamma)),
    ("hypot", "x y", |this, args| {
        let parts = this.pair(args, is_real, "a real")?;
        Ok(part(Abs, from_parts(kind(parts[0].ty), parts).number(None, args.span)?))
    }),
    ("besj0 dbesj0 bessel_j0", "x", |this, args| bessel(this, args, BESSEL_J, Some(0))),
    ("besj1 dbesj1 bessel_j1", "x", |this, args| bessel(this, args, BESSEL_J, Some(1))),
    ("besjn dbesjn bessel_jn", "n x", |this, args| bessel(this, args, BESSEL_J, None)),
    ("besy0 dbesy0 bessel_y0", "x", |this, args| bessel(this, args, BESSEL_Y, Some(0))),
    ("besy1 dbesy1 bessel_y1", "x", |this, args| bessel(this, args, BESSEL_Y, Some(1))),
    ("besyn dbesyn bessel_yn", "n x", |this, args| bessel(this, args, BESSEL_Y, None)),
    ("isnan", "x", |this, args| {
        let value = this.number_of(args.at(0), is_real, "a real")?;
        let value = this.reusable(value);
        this.logical_result(fold::binary(Ne, value.clone(), value))
    }),
    ("is_iostat_end is_iostat_eor", "i", |this, args| {
        let status = this.integer(args.at(0))?;
        let wanted = Expr::int(status.ty, if args.name == "is_iostat_end" { -1 } else { -2 });
        this.logical_result(fold::binary(BinaryOp::Eq, status, wanted))
    }),
    ("merge", "tsource fsource mask", merge),
];

const BESSEL_J: [&RuntimeFn; 2] = [&library::BESSEL_J4, &library::BESSEL_J];
const BESSEL_Y: [&RuntimeFn; 2] = [&library::BESSEL_Y4, &library::BESSEL_Y];

const ORDERED: &str = "an integer or a real";

fn is_ordered(ty: Type) -> bool {
    ty.is_int() || is_real(ty)
}

fn is_constant(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Const(_))
}

fn convert<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, usual: Type) -> Lowered<Value> {
    let ty = this.kinded(usual, args.get(1))?;
    this.value(args.at(0))?.coerce(ty, args.at(0).span).map(Value::Number)
}

/// Unlike `REAL`, it takes a binary constant for an integer.
fn float<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, kind: u8) -> Lowered<Value> {
    let value = match this.value(args.at(0))? {
        bits @ Value::Bits(_) => Value::Number(bits.coerce(this.default_int(), args.span)?),
        value => value,
    };
    value.coerce(Type::Real(kind), args.at(0).span).map(Value::Number)
}

/// The real part of a complex keeps its kind.
fn real<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let value = this.value(args.at(0))?;
    let usual = value.ty().filter(|&ty| is_complex(ty)).map_or(this.real_kind(), kind);
    value.coerce(this.kinded(Type::Real(usual), args.get(1))?, args.at(0).span).map(Value::Number)
}

fn complex<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, usual: u8) -> Lowered<Value> {
    let ty = this.kinded(Type::Complex(usual), args.get(2))?;
    match args.get(1) {
        Some(y) => {
            let mut part = |written: &'a ast::Expr| match written.kind {
                ast::ExprKind::Bits(..) => this.value(written)?.coerce(Type::Real(kind(ty)), written.span),
                _ => this.ordered(written),
            };
            Ok(from_parts(kind(ty), [part(args.at(0))?, part(y)?]))
        }
        None => this.value(args.at(0))?.coerce(ty, args.at(0).span).map(Value::Number),
    }
}

fn from_parts(kind: u8, parts: [Expr; 2]) -> Value {
    let parts = parts.map(|part| fold::convert(part, Type::Real(kind)));
    Value::Number(fold::intrinsic(Type::Complex(kind), Complex, parts.into()))
}

/// A function that gives a real for a complex.
fn part(function: Intrinsic, value: Expr) -> Value {
    let ty = if is_complex(value.ty) { Type::Real(kind(value.ty)) } else { value.ty };
    Value::Number(fold::intrinsic(ty, function, vec![value]))
}

fn rounded<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    how: Intrinsic,
    usual: Option<Type>,
) -> Lowered<Value> {
    let value = this.number_of(args.at(0), is_real, "a real")?;
    let ty = this.kinded(usual.unwrap_or(value.ty), args.get(1))?;
    Ok(Value::Number(fold::convert(fold::apply(how, [value]), ty)))
}

fn modulo<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let [a, p] = this.pair(args, is_ordered, ORDERED)?;
    let p = this.reusable(p);
    let rest = this.reusable(fold::apply(Mod, [a, p.clone()]));
    let test = |op, value: &Expr| fold::binary(op, value.clone(), fold::zero(value.ty));
    let wrong_side = fold::binary(And, test(Ne, &rest), fold::binary(Xor, test(Lt, &rest), test(Lt, &p)));
    let result = fold::select(wrong_side, fold::binary(Add, rest.clone(), p.clone()), rest);
    // A zero too has the sign of `p`.
    Ok(Value::Number(if is_real(p.ty) { fold::apply(Sign, [result, p]) } else { result }))
}

fn extreme<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    which: Intrinsic,
    result: Option<Type>,
) -> Lowered<Value> {
    let first = match this.value(args.at(0))? {
        Value::Text(first) if matches!(args.name, "max" | "min") => {
            return character::extreme(this, args, first, which);
        }
        Value::Text(_) => return value::mismatch(args.at(0).span, Type::Char, ORDERED),
        first => first.number(None, args.at(0).span)?,
    };
    if !is_ordered(first.ty) {
        return value::mismatch(args.at(0).span, first.ty, ORDERED);
    }
    let others = args.list[1..].iter().flatten().map(|item| this.ordered(item));
    let values = std::iter::once(Ok(first)).chain(others).collect::<Lowered<Vec<_>>>()?;
    let ty = values.iter().fold(Type::Int(1), |ty, value| value::common_type(ty, value.ty).unwrap_or(ty));
    let best =
        values.into_iter().map(|value| fold::convert(value, ty)).reduce(|a, b| fold::apply(which, [a, b]));
    Ok(Value::Number(fold::convert(best.ok_or(Failure(None))?, result.unwrap_or(ty))))
}

fn analytic<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, function: Intrinsic) -> Lowered<Value> {
    let value = this.number_of(args.at(0), |ty| is_real(ty) || is_complex(ty), "a real or a complex")?;
    // gfortran rounds a constant's function correctly, which the C library's single complex ones do not.
    let ty = value.ty;
    let is_widened = is_complex(ty) && is_constant(&value);
    let value = if is_widened { fold::convert(value, Type::Complex(8)) } else { value };
    Ok(Value::Number(fold::convert(fold::apply(function, [value]), ty)))
}

fn of_real<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, function: Intrinsic) -> Lowered<Value> {
    Ok(Value::Number(fold::apply(function, [this.number_of(args.at(0), is_real, "a real")?])))
}

fn atan2<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    Ok(Value::Number(fold::apply(Atan2, this.pair(args, is_real, "a real")?)))
}

fn of_degrees<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    functions: [&'static RuntimeFn; 2],
) -> Lowered<Value> {
    Ok(special(functions, None, this.number_of(args.at(0), is_real, "a real")?))
}

fn in_degrees(radians: Value, args: &Actuals) -> Lowered<Value> {
    let radians = radians.number(None, args.span)?;
    let [half_turn, pi] = [180.0, std::f64::consts::PI].map(|value| fold::real(radians.ty, value));
    // gfortran rounds in one order for a constant, and in another at run time.
    Ok(Value::Number(if is_constant(&radians) {
        fold::binary(Div, fold::binary(Mul, radians, half_turn), pi)
    } else {
        fold::binary(Mul, radians, fold::binary(Div, half_turn, pi))
    }))
}

fn bessel<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    functions: [&'static RuntimeFn; 2],
    order: Option<i64>,
) -> Lowered<Value> {
    let order = order.map_or_else(|| this.integer(args.at(0)), |order| Ok(Expr::long(order)))?;
    let x = this.number_of(args.at(args.list.len() - 1), is_real, "a real")?;
    Ok(special(functions, Some(by_value(order, Type::INT)), x))
}

/// Calls the single or the double form of a function. gfortran rounds a constant's function correctly, which
/// the double form does for a single constant.
fn special([single, double]: [&'static RuntimeFn; 2], order: Option<Arg>, x: Expr) -> Value {
    let ty = x.ty;
    let (function, taken) =
        if kind(ty) == 4 && !is_constant(&x) { (single, ty) } else { (double, Type::Real(8)) };
    Value::Number(
        pure_call(function, order.into_iter().chain([by_value(x, taken)]).collect::<Vec<_>>()).to(ty),
    )
}

/// As gfortran works it out: of a real variable, as the tangent a right angle further on.
fn cotangent<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let x = this.number_of(args.at(0), |ty| is_real(ty) || is_complex(ty), "a real or a complex")?;
    let (ty, x) = (x.ty, this.reusable(x));
    Ok(Value::Number(if is_complex(ty) {
        fold::binary(Div, fold::apply(Cos, [x.clone()]), fold::apply(Sin, [x]))
    } else if is_constant(&x) {
        let tangent = fold::apply(Tan, [fold::convert(x, Type::Real(8))]);
        fold::convert(fold::binary(Div, fold::real(tangent.ty, 1.0), tangent), ty)
    } else {
        fold::negate(fold::apply(Tan, [fold::binary(Add, x, fold::real(ty, std::f64::consts::FRAC_PI_2))]))
    }))
}

fn merge<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let (then, otherwise, mask) =
        (this.value(args.at(0))?, this.value(args.at(1))?, this.condition(args.at(2))?);
    if let Value::Text(then) = then {
        let (chosen, otherwise) = (this.copied(then), otherwise.text(args.at(1).span)?);
        let (replace, ()) = this.capture(|this| this.assign_text(chosen.clone(), otherwise));
        this.emit(StmtKind::If(fold::not(mask), replace, Vec::new()));
        return Ok(Value::Text(chosen));
    }
    let then = then.number(None, args.at(0).span)?;
    let otherwise = otherwise.coerce(then.ty, args.at(1).span)?;
    Ok(Value::Number(fold::select(mask, then, otherwise)))
}
