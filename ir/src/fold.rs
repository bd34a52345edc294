//! Builds expressions, and evaluates those of constants in their own precision.

mod wide;

use crate::*;

/// An integer, wrapped to its kind.
pub fn int(ty: Type, value: i64) -> Expr {
    let unused = 64 - 8 * ty.bytes() as u32;
    Expr::int(ty, value << unused >> unused)
}

fn rounded(ty: Type, value: f64) -> Float {
    let is_single = matches!(ty, Type::Real(4) | Type::Complex(4));
    Float(if is_single && Float(value) != Float::SIGNALLING_NAN { f64::from(value as f32) } else { value })
}

pub fn real(ty: Type, value: f64) -> Expr {
    if ty.is_wide() {
        return wide_real(ty, WideFloat::exact(value));
    }
    Expr::constant(ty, Const::Real(rounded(ty, value)))
}

pub fn complex(ty: Type, (re, im): (f64, f64)) -> Expr {
    if ty.is_wide() {
        return Expr::constant(ty, Const::WideComplex(WideFloat::exact(re), WideFloat::exact(im)));
    }
    Expr::constant(ty, Const::Complex(rounded(ty, re), rounded(ty, im)))
}

/// The nearest real of any kind.
pub fn wide_real(ty: Type, value: WideFloat) -> Expr {
    match ty.kind() {
        kind @ ..=8 => real(ty, value.narrowed(kind)),
        kind => Expr::constant(ty, Const::WideReal(value.rounded(kind))),
    }
}

/// The nearest complex value of any kind.
pub fn wide_complex(ty: Type, [re, im]: [WideFloat; 2]) -> Expr {
    match ty.kind() {
        kind @ ..=8 => complex(ty, (re.narrowed(kind), im.narrowed(kind))),
        kind => Expr::constant(ty, Const::WideComplex(re.rounded(kind), im.rounded(kind))),
    }
}

/// A real or complex value that changes nothing when it is added, not even a negative zero.
pub fn negative_zero(ty: Type) -> Expr {
    negate(zero(ty))
}

pub fn logical(ty: Type, value: bool) -> Expr {
    Expr::constant(ty, Const::Logical(value))
}

pub fn zero(ty: Type) -> Expr {
    Expr::whole(ty, 0)
}

pub fn convert(value: Expr, ty: Type) -> Expr {
    let whole = |value: i64| match ty {
        Type::Int(_) => int(ty, value),
        Type::Logical(_) => logical(ty, value != 0),
        _ if ty.is_wide() => convert(wide_real(Type::Real(16), wide::whole(16, value.into())), ty),
        Type::Real(4) => real(ty, f64::from(value as f32)),
        Type::Complex(4) => complex(ty, (f64::from(value as f32), 0.0)),
        Type::Complex(_) => complex(ty, (value as f64, 0.0)),
        _ => real(ty, value as f64),
    };
    let parts = match value.as_const() {
        Some(Const::Int(value)) => return whole(value),
        Some(Const::Logical(value)) => return whole(value.into()),
        Some(Const::Real(re)) => (re.0, 0.0),
        Some(Const::Complex(re, im)) => (re.0, im.0),
        Some(Const::WideReal(re)) => {
            return convert_wide([re, WideFloat::exact(0.0)], ty).unwrap_or(value.to(ty));
        }
        Some(Const::WideComplex(re, im)) => return convert_wide([re, im], ty).unwrap_or(value.to(ty)),
        None => return value.to(ty),
    };
    match ty {
        Type::Real(_) => real(ty, parts.0),
        Type::Complex(_) => complex(ty, parts),
        _ if int(ty, parts.0 as i64).as_int().is_some_and(|whole| whole as f64 == parts.0.trunc()) => {
            whole(parts.0 as i64)
        }
        _ => value.to(ty),
    }
}

fn convert_wide(parts: [WideFloat; 2], ty: Type) -> Option<Expr> {
    match ty {
        Type::Real(_) => Some(wide_real(ty, parts[0])),
        Type::Complex(_) => Some(wide_complex(ty, parts)),
        _ => {
            let whole = i64::try_from(parts[0].truncated()?).ok()?;
            Some(int(ty, whole)).filter(|wrapped| wrapped.as_int() == Some(whole))
        }
    }
}

pub fn negate(value: Expr) -> Expr {
    match value.as_const() {
        Some(Const::Int(whole)) => int(value.ty, whole.wrapping_neg()),
        Some(Const::Real(re)) => real(value.ty, -re.0),
        Some(Const::Complex(re, im)) => complex(value.ty, (-re.0, -im.0)),
        Some(Const::WideReal(re)) => wide_real(value.ty, -re),
        Some(Const::WideComplex(re, im)) => wide_complex(value.ty, [-re, -im]),
        _ => Expr::unary(UnaryOp::Neg, value),
    }
}

/// An order between reals is not reversed, since a NaN fails both it and its opposite.
pub fn not(value: Expr) -> Expr {
    use BinaryOp::*;
    let ty = value.ty;
    match value.kind {
        ExprKind::Const(Const::Logical(truth)) => logical(ty, !truth),
        ExprKind::Const(Const::Int(bits)) => int(ty, !bits),
        ExprKind::Unary(UnaryOp::Not, operand) => *operand,
        ExprKind::Binary(op, left, right)
            if matches!(op, Eq | Ne) || (op.is_comparison() && left.ty.is_int()) =>
        {
            let opposite = match op {
                Eq => Ne,
                Ne => Eq,
                Lt => Ge,
                Le => Gt,
                Gt => Le,
                _ => Lt,
            };
            Expr::binary(opposite, *left, *right)
        }
        kind => Expr::unary(UnaryOp::Not, Expr { ty, kind }),
    }
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    let ty = left.ty;
    let folded = match (left.as_const(), right.as_const()) {
        (Some(a), Some(b)) if op.is_comparison() => Some(Expr::bool(compare(op, a, b))),
        (Some(a), Some(b)) if ty.is_wide() => {
            wide::binary(ty.kind(), op, a, b).map(|value| Expr::constant(ty, value))
        }
        (Some(Const::Int(a)), Some(Const::Int(b))) => whole(op, a, b).map(|value| int(ty, value)),
        (Some(Const::Real(a)), Some(Const::Real(b))) => fractional(op, a.0, b.0).map(|value| real(ty, value)),
        (Some(Const::Real(a)), Some(Const::Int(b))) => Some(real(ty, a.0.powf(b as f64))),
        (Some(Const::Complex(re, im)), Some(b)) => {
            planar(op, (re.0, im.0), b).map(|value| complex(ty, value))
        }
        (Some(Const::Logical(a)), Some(Const::Logical(b))) => {
            whole(op, a.into(), b.into()).map(|value| logical(ty, value != 0))
        }
        (_, Some(Const::Int(0))) if matches!(op, Add | Sub) => return left,
        (_, Some(Const::Int(1))) if matches!(op, Mul | Div) => return left,
        (Some(Const::Int(1)), _) if op == Mul => return right,
        (Some(Const::Int(0)), _) if op == Add => return right,
        _ => None,
    };
    folded.unwrap_or_else(|| Expr::binary(op, left, right))
}

fn compare(op: BinaryOp, a: Const, b: Const) -> bool {
    use std::cmp::Ordering::*;
    let order = match (a, b) {
        (Const::Int(a), Const::Int(b)) => Some(a.cmp(&b)),
        (Const::Real(a), Const::Real(b)) => a.0.partial_cmp(&b.0),
        (Const::Complex(a, c), Const::Complex(b, d)) => (a.0 == b.0 && c.0 == d.0).then_some(Equal),
        (Const::WideReal(a), Const::WideReal(b)) => a.compare(b),
        (Const::WideComplex(a, c), Const::WideComplex(b, d)) => {
            a.compare(b).filter(|_| c.compare(d) == Some(Equal))
        }
        _ => (a == b).then_some(Equal),
    };
    match op {
        BinaryOp::Eq => order == Some(Equal),
        BinaryOp::Lt => order == Some(Less),
        BinaryOp::Le => matches!(order, Some(Less | Equal)),
        BinaryOp::Gt => order == Some(Greater),
        BinaryOp::Ge => matches!(order, Some(Greater | Equal)),
        _ => order != Some(Equal),
    }
}

fn whole(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Pow if b >= 0 => a.wrapping_pow(b.try_into().ok()?),
        BinaryOp::Pow => 1i64.checked_div(a)?.pow(if b % 2 == 0 { 2 } else { 1 }),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    })
}

/// For single precision too: rounding these from double precision gives the correctly rounded result.
fn fractional(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Pow => a.powf(b),
        _ => return None,
    })
}

fn planar(op: BinaryOp, a: (f64, f64), b: Const) -> Option<(f64, f64)> {
    let times = |a: (f64, f64), b: (f64, f64)| (a.0 * b.0 - a.1 * b.1, a.0 * b.1 + a.1 * b.0);
    let b = match b {
        Const::Complex(re, im) => (re.0, im.0),
        Const::Int(power @ 0..=64) => {
            return Some((0..power).fold((1.0, 0.0), |product, _| times(product, a)));
        }
        _ => return None,
    };
    match op {
        BinaryOp::Add => Some((a.0 + b.0, a.1 + b.1)),
        BinaryOp::Sub => Some((a.0 - b.0, a.1 - b.1)),
        BinaryOp::Mul => Some(times(a, b)),
        BinaryOp::Div if b.1 == 0.0 => Some((a.0 / b.0, a.1 / b.0)),
        BinaryOp::Div => {
            let (top, norm) = (times(a, (b.0, -b.1)), b.0 * b.0 + b.1 * b.1);
            norm.is_normal().then_some((top.0 / norm, top.1 / norm))
        }
        _ => None,
    }
}

pub fn select(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match condition.as_const() {
        Some(Const::Logical(true)) => then,
        Some(Const::Logical(false)) => otherwise,
        _ => Expr::select(condition, then, otherwise),
    }
}

/// A function whose result has the type of its first operand.
pub fn apply<const N: usize>(function: Intrinsic, operands: [Expr; N]) -> Expr {
    intrinsic(operands[0].ty, function, operands.into())
}

pub fn intrinsic(ty: Type, function: Intrinsic, operands: Vec<Expr>) -> Expr {
    use Intrinsic::*;
    let constants: Option<Vec<Const>> = operands.iter().map(Expr::as_const).collect();
    let folded = match (function, constants.as_deref().unwrap_or_default()) {
        (_, constants) if ty.is_wide() => {
            wide::intrinsic(ty.kind(), function, constants).map(|value| Expr::constant(ty, value))
        }
        (Abs, [Const::Int(a)]) => Some(int(ty, a.wrapping_abs())),
        (_, [Const::Int(a), Const::Int(b)]) => of_integers(ty, function, *a, *b).map(|value| int(ty, value)),
        (_, [Const::Real(a)]) => of_real(function, a.0).map(|value| real(ty, value)),
        (Complex, [Const::Real(re), Const::Real(im)]) => Some(complex(ty, (re.0, im.0))),
        (Min, [Const::Real(a), Const::Real(b)]) => Some(real(ty, a.0.min(b.0))),
        (Max, [Const::Real(a), Const::Real(b)]) => Some(real(ty, a.0.max(b.0))),
        (Mod, [Const::Real(a), Const::Real(b)]) => Some(real(ty, a.0 % b.0)),
        (Sign, [Const::Real(a), Const::Real(b)]) => Some(real(ty, a.0.copysign(b.0))),
        (Atan2, [Const::Real(a), Const::Real(b)]) => Some(real(ty, a.0.atan2(b.0))),
        (Abs, [Const::Complex(re, im)]) => Some(real(ty, re.0.hypot(im.0))),
        (Imag, [Const::Complex(_, im)]) => Some(real(ty, im.0)),
        (Conj, [Const::Complex(re, im)]) => Some(complex(ty, (re.0, -im.0))),
        _ => None,
    };
    folded.unwrap_or_else(|| Expr::intrinsic(ty, function, operands))
}

fn of_integers(ty: Type, function: Intrinsic, a: i64, b: i64) -> Option<i64> {
    let count = || u32::try_from(b).ok();
    Some(match function {
        Intrinsic::Min => a.min(b),
        Intrinsic::Max => a.max(b),
        Intrinsic::Mod => a.checked_rem(b)?,
        Intrinsic::Sign => a.wrapping_abs().wrapping_mul(if b < 0 { -1 } else { 1 }),
        Intrinsic::ShiftLeft => a.unbounded_shl(count()?),
        Intrinsic::ShiftRight => {
            (a as u64 & u64::MAX >> (64 - 8 * ty.bytes())).unbounded_shr(count()?) as i64
        }
        Intrinsic::ShiftRightSigned => a.unbounded_shr(count()?),
        _ => return None,
    })
}

fn of_real(function: Intrinsic, a: f64) -> Option<f64> {
    use Intrinsic::*;
    Some(match function {
        Abs => a.abs(),
        Trunc => a.trunc(),
        Round => a.round(),
        Floor => a.floor(),
        Ceil => a.ceil(),
        Sqrt => a.sqrt(),
        Exp => a.exp(),
        Log => a.ln(),
        Sin => a.sin(),
        Cos => a.cos(),
        Tan => a.tan(),
        Log10 => a.log10(),
        Asin => a.asin(),
        Acos => a.acos(),
        Atan => a.atan(),
        Sinh => a.sinh(),
        Cosh => a.cosh(),
        Tanh => a.tanh(),
        _ => return None,
    })
}

pub fn at_least_zero(value: Expr) -> Expr {
    let zero = zero(value.ty);
    apply(Intrinsic::Max, [value, zero])
}

/// How many integers there are from one to another, as a `LONG`.
pub fn count(first: Expr, last: Expr) -> Expr {
    if first == last {
        return Expr::long(1);
    }
    let before = binary(BinaryOp::Sub, convert(first, Type::LONG), Expr::long(1));
    at_least_zero(binary(BinaryOp::Sub, convert(last, Type::LONG), before))
}
