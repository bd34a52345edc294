//! What both emitters must know of integer arithmetic.

use oxyc_ir::{BinaryOp, Expr, ExprKind, UnaryOp};

/// An integer operation that may overflow, as a sum, a difference or a product.
pub fn overflowing(expr: &Expr) -> Option<(BinaryOp, Expr, &Expr)> {
    match &expr.kind {
        _ if !expr.ty.is_int() => None,
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), a, b) => {
            Some((*op, (**a).clone(), b))
        }
        ExprKind::Unary(UnaryOp::Neg, operand) => Some((BinaryOp::Sub, Expr::int(expr.ty, 0), operand)),
        _ => None,
    }
}

/// Whether a divisor may be 0, which is an error, or -1, by which the processor cannot divide the least integer.
pub fn needs_care(divisor: &Expr) -> bool {
    divisor.ty.is_int() && divisor.as_int().is_none_or(|value| matches!(value, 0 | -1))
}

/// Subscripts are worked out in 64 bits, so that the optimiser sees how they step. But a difference of products
/// may be a remainder written by hand, as in `i*a - k*m`, whose overflows cancel only if they all wrap.
pub fn must_wrap(subscript: &Expr) -> bool {
    fn has_product(sum: &Expr) -> bool {
        match &sum.kind {
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => has_product(a) || has_product(b),
            kind => matches!(kind, ExprKind::Binary(BinaryOp::Mul, ..)),
        }
    }
    matches!(&subscript.kind, ExprKind::Binary(BinaryOp::Sub, a, b) if has_product(a) && has_product(b))
        && subscript.ty.bytes() < 8
}
