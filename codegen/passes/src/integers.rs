//! What both emitters must know of integer arithmetic.

use oxyc_ir::{BinaryOp, Expr, ExprKind, Intrinsic, Type, UnaryOp};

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

/// A subscript, bound or length as a `LONG`. Its sums and products are worked out in 64 bits, so that the optimiser
/// sees how they step through a loop.
pub fn widened(expr: &Expr) -> Expr {
    match &expr.kind {
        _ if must_wrap(expr) => expr.clone().to(Type::LONG),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right) => {
            Expr::binary(*op, widened(left), widened(right))
        }
        ExprKind::Unary(UnaryOp::Neg, operand) => Expr::unary(UnaryOp::Neg, widened(operand)),
        ExprKind::Intrinsic(function @ (Intrinsic::Min | Intrinsic::Max), operands) => {
            Expr::intrinsic(Type::LONG, *function, operands.iter().map(widened).collect())
        }
        ExprKind::Convert(inner) if inner.ty.is_int() && inner.ty.bytes() <= expr.ty.bytes() => {
            widened(inner)
        }
        _ => expr.clone().to(Type::LONG),
    }
}

/// A difference of products may be a remainder written by hand, as in `i*a - k*m`, whose overflows cancel only if
/// they all wrap.
fn must_wrap(subscript: &Expr) -> bool {
    fn has_product(sum: &Expr) -> bool {
        match &sum.kind {
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => has_product(a) || has_product(b),
            kind => matches!(kind, ExprKind::Binary(BinaryOp::Mul, ..)),
        }
    }
    matches!(&subscript.kind, ExprKind::Binary(BinaryOp::Sub, a, b) if has_product(a) && has_product(b))
        && subscript.ty.bytes() < 8
}
