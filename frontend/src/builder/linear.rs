//! Integers as sums of terms, so that what cancels in a subscript is left out of it.

use oxyc_ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp, VarId, build, fold};

/// A constant, and other expressions with their factors. Like a subscript, it is taken not to overflow.
#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    pub terms: Vec<(Expr, i64)>,
    pub constant: i64,
}

impl Linear {
    pub fn of(expr: &Expr) -> Linear {
        Linear::default().plus(expr, 1)
    }

    /// With a multiple of an expression added.
    pub fn plus(mut self, expr: &Expr, factor: i64) -> Linear {
        match &expr.kind {
            _ if let Some(value) = expr.as_int() => {
                self.constant = self.constant.wrapping_add(value.wrapping_mul(factor));
            }
            ExprKind::Binary(BinaryOp::Add, a, b) => return self.plus(a, factor).plus(b, factor),
            ExprKind::Binary(BinaryOp::Sub, a, b) => {
                return self.plus(a, factor).plus(b, factor.wrapping_neg());
            }
            ExprKind::Binary(BinaryOp::Mul, a, b) if let Some(by) = b.as_int() => {
                return self.plus(a, factor.wrapping_mul(by));
            }
            ExprKind::Binary(BinaryOp::Mul, a, b) if let Some(by) = a.as_int() => {
                return self.plus(b, factor.wrapping_mul(by));
            }
            ExprKind::Unary(UnaryOp::Neg, a) => return self.plus(a, factor.wrapping_neg()),
            ExprKind::Convert(a) if a.ty.is_int() && a.ty <= expr.ty => return self.plus(a, factor),
            _ => {
                match self.terms.iter_mut().find(|(term, _)| term == expr) {
                    Some((_, own)) => *own = own.wrapping_add(factor),
                    None => self.terms.push((expr.clone(), factor)),
                }
                self.terms.retain(|&(_, factor)| factor != 0);
            }
        }
        self
    }

    pub fn minus(&self, other: &Linear) -> Linear {
        self.clone().plus(&other.expr(), -1)
    }

    pub fn as_int(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn factor(&self, var: VarId) -> i64 {
        self.terms.iter().find(|(term, _)| term.as_var() == Some(var)).map_or(0, |&(_, factor)| factor)
    }

    /// With an expression in place of a variable's term.
    pub fn with(mut self, var: VarId, value: &Expr) -> Linear {
        let factor = self.factor(var);
        self.terms.retain(|(term, _)| term.as_var() != Some(var));
        self.plus(value, factor)
    }

    /// As a `LONG`.
    pub fn expr(&self) -> Expr {
        let scaled = |term: &Expr, factor| build::mul(Expr::long(factor), term.clone().to(Type::LONG));
        let (added, taken): (Vec<_>, Vec<_>) = self.terms.iter().partition(|&&(_, factor)| factor > 0);
        let (start, rest) = if added.is_empty() { (self.constant, 0) } else { (0, self.constant) };
        let sum = added.iter().fold(Expr::long(start), |sum, (term, by)| build::add(sum, scaled(term, *by)));
        let take = |sum, (term, by): &(Expr, i64)| build::sub(sum, scaled(term, by.wrapping_neg()));
        build::plus(taken.into_iter().fold(sum, take), rest)
    }
}

/// `a + b + constant` of any integers, as a `LONG`.
pub fn sum(a: &Expr, b: &Expr, constant: i64) -> Expr {
    Linear::of(a).plus(b, 1).plus(&Expr::long(constant), 1).expr()
}

/// `a - b + constant` of any integers, as a `LONG`.
pub fn difference(a: &Expr, b: &Expr, constant: i64) -> Expr {
    Linear::of(a).plus(b, -1).plus(&Expr::long(constant), 1).expr()
}

/// Of any integers, as a `LONG`.
pub fn product(a: &Expr, b: &Expr) -> Expr {
    let [a, b] = [a, b].map(|factor| fold::convert(factor.clone(), Type::LONG));
    Linear::of(&build::mul(a, b)).expr()
}
