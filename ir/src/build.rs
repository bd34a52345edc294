//! Small expressions that analyses and lowering both need.

use crate::visit::{self, PartMut};
use crate::{BinaryOp, Do, Expr, ExprKind, Intrinsic, Place, Type, Unit};

/// Integer arithmetic that folds constants, and drops zeros and ones.
pub fn arithmetic(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    let folded = a.as_int().zip(b.as_int()).and_then(|(a, b)| match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(b),
        _ => None,
    });
    match (op, a.as_int(), b.as_int(), folded) {
        (.., Some(value)) if a.ty == Type::LONG || i8::try_from(value).is_ok() => Expr::int(a.ty, value),
        (BinaryOp::Add | BinaryOp::Sub, _, Some(0), _) | (BinaryOp::Mul | BinaryOp::Div, _, Some(1), _) => a,
        (BinaryOp::Add, Some(0), ..) | (BinaryOp::Mul, Some(1), ..) => b,
        _ => Expr::binary(op, a, b),
    }
}

pub fn add(a: Expr, b: Expr) -> Expr {
    arithmetic(BinaryOp::Add, a, b)
}

pub fn sub(a: Expr, b: Expr) -> Expr {
    arithmetic(BinaryOp::Sub, a, b)
}

pub fn mul(a: Expr, b: Expr) -> Expr {
    arithmetic(BinaryOp::Mul, a, b)
}

pub fn div(a: Expr, b: Expr) -> Expr {
    arithmetic(BinaryOp::Div, a, b)
}

pub fn max(a: Expr, b: Expr) -> Expr {
    match a.as_int().zip(b.as_int()) {
        Some((x, y)) => Expr::int(a.ty, x.max(y)),
        None => Expr::intrinsic(a.ty, Intrinsic::Max, vec![a, b]),
    }
}

pub fn min(a: Expr, b: Expr) -> Expr {
    match a.as_int().zip(b.as_int()) {
        Some((x, y)) => Expr::int(a.ty, x.min(y)),
        None => Expr::intrinsic(a.ty, Intrinsic::Min, vec![a, b]),
    }
}

/// Whether all of some conditions hold.
pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().reduce(|a, b| Expr::binary(BinaryOp::And, a, b)).unwrap_or(Expr::bool(true))
}

/// Whether one of them does.
pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().reduce(|a, b| Expr::binary(BinaryOp::Or, a, b)).unwrap_or(Expr::bool(false))
}

pub fn clamp(value: Expr, (lower, upper): (Expr, Expr)) -> Expr {
    max(min(value, upper), lower)
}

/// How many iterations a loop has, as a `LONG`.
pub fn trips([start, end, step]: [Expr; 3]) -> Expr {
    let [start, end, step] = [start, end, step].map(|part| part.to(Type::LONG));
    max(without_trap(div(add(sub(end, start), step.clone()), step)), Expr::long(0))
}

pub fn range(counted: &Do) -> [Expr; 3] {
    [counted.start.clone(), counted.end.clone(), counted.step.clone()]
}

/// An integer division or remainder that gives 0 for a divisor of 0. Anything else is unchanged.
pub fn without_trap(expr: Expr) -> Expr {
    let divisor = match &expr.kind {
        ExprKind::Binary(BinaryOp::Div, _, divisor) if expr.ty.is_int() => (**divisor).clone(),
        ExprKind::Intrinsic(Intrinsic::Mod, operands) if expr.ty.is_int() => operands[1].clone(),
        _ => return expr,
    };
    let zero = Expr::int(expr.ty, 0);
    match divisor.as_int() {
        Some(0) => zero,
        Some(_) => expr,
        None => Expr::select(Expr::binary(BinaryOp::Eq, divisor, zero.clone()), zero, expr),
    }
}

/// Keeps a place's subscripts within the bounds that are declared.
pub fn keep_in_bounds(unit: &Unit, place: &mut Place) {
    let descriptor = unit.descriptor(place.var);
    for (dim, index) in place.subscripts_mut().iter_mut().enumerate() {
        let long = index.clone().to(Type::LONG);
        *index = max(descriptor.upper(dim).into_iter().fold(long, min), descriptor.lower(dim));
    }
}

/// A directive's expression, made safe to evaluate even where it is wrong.
pub fn harmless(unit: &Unit, expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    visit::exprs_mut(PartMut::Expr(&mut expr), &mut |part| match &mut part.kind {
        ExprKind::Load(place) => keep_in_bounds(unit, place),
        _ => *part = without_trap(part.clone()),
    });
    expr
}
