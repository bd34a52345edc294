//! The symbolic evaluator: integer expressions as polynomials, and the conditions that those settle.
//!
//! It does the arithmetic. Its user says what variables hold, and what stands for a result that is no polynomial.

use oxyc_ir::{BinaryOp, Const, Expr, ExprKind, Intrinsic, Type, UnaryOp, fold};

use crate::affine::Poly;

/// An operation on integers that polynomials cannot always express.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Div,
    Pow,
    Min,
    Max,
    Mod,
    Abs,
}

impl Operator {
    fn of(expr: &Expr) -> Option<(Operator, Vec<&Expr>)> {
        Some(match &expr.kind {
            ExprKind::Binary(BinaryOp::Div, a, b) => (Operator::Div, vec![a, b]),
            ExprKind::Binary(BinaryOp::Pow, a, b) => (Operator::Pow, vec![a, b]),
            ExprKind::Intrinsic(function, operands) => {
                let operator = match function {
                    Intrinsic::Min => Operator::Min,
                    Intrinsic::Max => Operator::Max,
                    Intrinsic::Mod => Operator::Mod,
                    Intrinsic::Abs => Operator::Abs,
                    _ => return None,
                };
                (operator, operands.iter().collect())
            }
            _ => return None,
        })
    }

    /// Writes it out, with constants folded.
    pub fn apply(self, ty: Type, mut operands: Vec<Expr>) -> Expr {
        let function = match self {
            Operator::Div => return fold::binary(BinaryOp::Div, operands.remove(0), operands.remove(0)),
            Operator::Pow => return fold::binary(BinaryOp::Pow, operands.remove(0), operands.remove(0)),
            Operator::Min => Intrinsic::Min,
            Operator::Max => Intrinsic::Max,
            Operator::Mod => Intrinsic::Mod,
            Operator::Abs => Intrinsic::Abs,
        };
        fold::intrinsic(ty, function, operands)
    }

    /// The result, if it is a polynomial.
    fn exactly<S: Ord + Clone>(self, ty: Type, operands: &[Poly<S>]) -> Option<Poly<S>> {
        let ty = if ty.is_int() { ty } else { Type::LONG };
        let constants = operands.iter().map(|operand| Some(fold::int(ty, operand.as_constant()?)));
        match (constants.collect(), operands) {
            (Some(constants), _) => self.apply(ty, constants).as_int().map(Poly::constant),
            (None, [dividend, divisor]) if self == Operator::Div && divisor.as_constant().is_some() => {
                let (quotient, rest) = dividend.divide(divisor);
                rest.is_zero().then_some(quotient)
            }
            _ => None,
        }
    }
}

pub trait Evaluator {
    type Symbol: Ord + Clone;

    /// The value of a load, or of anything else that is no integer arithmetic.
    fn leaf(&mut self, expr: &Expr) -> Option<Poly<Self::Symbol>>;

    /// The value of an operation whose result is no polynomial in its operands' symbols.
    fn inexact(
        &mut self,
        expr: &Expr,
        operator: Operator,
        operands: Vec<Poly<Self::Symbol>>,
    ) -> Option<Poly<Self::Symbol>>;

    fn value(&mut self, expr: &Expr) -> Option<Poly<Self::Symbol>> {
        Poly::of(expr, &mut |part| {
            let Some((operator, operands)) = Operator::of(part) else { return self.leaf(part) };
            let operands: Vec<_> =
                operands.into_iter().map(|operand| self.value(operand)).collect::<Option<_>>()?;
            operator.exactly(part.ty, &operands).or_else(|| self.inexact(part, operator, operands))
        })
    }

    /// A condition's value, if it is the same whatever the symbols stand for.
    fn truth(&mut self, condition: &Expr) -> Option<bool> {
        match &condition.kind {
            ExprKind::Const(Const::Logical(value)) => Some(*value),
            ExprKind::Unary(UnaryOp::Not, a) => self.truth(a).map(|value| !value),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let (decisive, sides) = (*op == BinaryOp::Or, [self.truth(a), self.truth(b)]);
                if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
            }
            ExprKind::Binary(op, a, b) if op.is_comparison() && a.ty.is_int() => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                let [a_constant, b_constant] = [&a, &b].map(|side| Expr::long(side.constant_term()));
                (a - b).as_constant().and_then(|_| self.truth(&fold::binary(*op, a_constant, b_constant)))
            }
            _ => None,
        }
    }
}
