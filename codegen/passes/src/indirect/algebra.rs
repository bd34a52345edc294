//! Folds the integer and logical expressions in which a value has been put in place of a name.

use oxyc_analysis::affine::Poly;
use oxyc_ir::{BinaryOp, Const, Expr, ExprKind, Intrinsic, Type, UnaryOp, fold};

/// The parts of some `LONG` expressions that are no sum or product.
#[derive(Default)]
pub struct Leaves(pub Vec<Expr>);

impl Leaves {
    /// Narrower arithmetic stays whole, because it wraps.
    pub fn polynomial(&mut self, expr: &Expr) -> Poly<usize> {
        match &expr.kind {
            _ if let Some(value) = expr.as_int() => Poly::constant(value),
            ExprKind::Binary(BinaryOp::Add, a, b) => self.polynomial(a) + self.polynomial(b),
            ExprKind::Binary(BinaryOp::Sub, a, b) => self.polynomial(a) - self.polynomial(b),
            ExprKind::Binary(BinaryOp::Mul, a, b) => {
                let (a, b) = (self.polynomial(a), self.polynomial(b));
                if a.terms().count() * b.terms().count() <= 16 { a * b } else { self.symbol(expr) }
            }
            ExprKind::Unary(UnaryOp::Neg, a) => -self.polynomial(a),
            _ => self.symbol(expr),
        }
    }

    fn symbol(&mut self, leaf: &Expr) -> Poly<usize> {
        let index = self.0.iter().position(|known| known == leaf).unwrap_or(self.0.len());
        self.0.extend((index == self.0.len()).then(|| leaf.clone()));
        Poly::symbol(index)
    }

    pub fn expr(&self, polynomial: &Poly<usize>) -> Expr {
        polynomial.to_expr(&mut |&symbol| self.0[symbol].clone())
    }
}

/// A `LONG`, with its like terms gathered.
pub fn gathered(expr: &Expr) -> Expr {
    let mut leaves = Leaves::default();
    let polynomial = leaves.polynomial(expr);
    leaves.expr(&polynomial)
}

/// Folds the outermost operation. Reals are left as they are.
pub fn refolded(expr: Expr) -> Expr {
    let is_exact = |expr: &Expr| matches!(expr.ty, Type::Int(_) | Type::Logical(_));
    let is_extent = |expr: &Expr| matches!(&expr.kind, ExprKind::Intrinsic(Intrinsic::Max, inner) if inner[1].as_int() == Some(0));
    match expr.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) if expr.ty == Type::LONG => {
            gathered(&expr)
        }
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
            if expr.ty == Type::BOOL && a.as_const() == Some(Const::Logical(op == BinaryOp::Or)) =>
        {
            drop(b);
            *a
        }
        ExprKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b) if a.ty.is_int() && a == b => {
            Expr::bool(op == BinaryOp::Eq)
        }
        ExprKind::Binary(op, a, b) if is_exact(&a) && op != BinaryOp::Pow => fold::binary(op, *a, *b),
        ExprKind::Unary(UnaryOp::Not, a) if a.as_const().is_some() => fold::not(*a),
        ExprKind::Unary(UnaryOp::Neg, a) if is_exact(&a) => fold::negate(*a),
        ExprKind::Convert(a) if expr.ty.is_int() && a.as_int().is_some() => fold::convert(*a, expr.ty),
        ExprKind::Select(condition, a, b) => fold::select(*condition, *a, *b),
        ExprKind::Intrinsic(Intrinsic::Max, mut operands)
            if operands[1].as_int() == Some(0) && is_extent(&operands[0]) =>
        {
            operands.swap_remove(0)
        }
        ExprKind::Intrinsic(function, operands) if expr.ty.is_int() => {
            fold::intrinsic(expr.ty, function, operands)
        }
        kind => Expr { ty: expr.ty, kind },
    }
}
