//! Makes expressions safe to evaluate where the program would not have.

use crate::build::{max, min, without_trap};
use crate::visit::{self, PartMut};
use crate::{BinaryOp, Expr, ExprKind, Place, Type, Unit};

/// Keeps a place's subscripts within the bounds that are declared.
pub fn keep_in_bounds(unit: &Unit, place: &mut Place) {
    let descriptor = unit.descriptor(place.var);
    for (dim, index) in place.subscripts_mut().iter_mut().enumerate() {
        let long = index.clone().to(Type::LONG);
        *index = max(descriptor.upper(dim).into_iter().fold(long, min), descriptor.lower(dim));
    }
}

/// The condition under which an element is past a declared bound, unless it is plain that it never is.
pub fn is_outside(unit: &Unit, place: &Place) -> Option<Expr> {
    let mut inside = place.clone();
    keep_in_bounds(unit, &mut inside);
    let pairs = place.subscripts().iter().map(|own| own.clone().to(Type::LONG)).zip(inside.subscripts());
    let tests = pairs
        .filter(|(own, kept)| own != *kept)
        .map(|(own, kept)| Expr::binary(BinaryOp::Ne, own, kept.clone()));
    tests.reduce(|a, b| Expr::binary(BinaryOp::Or, a, b))
}

/// A directive's expression, made safe to evaluate even where it is wrong.
pub fn expr(unit: &Unit, expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    visit::exprs_mut(PartMut::Expr(&mut expr), &mut |part| match &mut part.kind {
        ExprKind::Load(place) => keep_in_bounds(unit, place),
        _ => *part = without_trap(part.clone()),
    });
    expr
}
