//! An update of a sum or a product, as the steps that the runtime takes.

use oxyc_analysis::reduction::{self, mentions};
use oxyc_ir::fold::negative_zero;
use oxyc_ir::{BinaryOp, Expr, ExprKind, Place, ReduceOp, Stmt, StmtKind, Type, UnaryOp};

use crate::spmd::runtime::codes::op;

/// Storage whose updates keep their order among themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Target {
    /// By its position among the loop's.
    Scalar(usize),
    /// Arrays that may overlap. The runtime tells their elements by address.
    Array(usize),
}

/// One operation on the total.
pub struct Step {
    /// As the runtime takes it.
    pub code: i64,
    pub term: Expr,
    /// Whether the type of the term holds any total.
    is_exact: bool,
}

impl Step {
    /// A term with which a step like this changes nothing, if there is one.
    pub fn idle_term(&self) -> Option<Expr> {
        let is_plain = self.code < op::RESUMES && self.is_exact;
        (is_plain && self.code % op::KIND == op::SUM).then(|| negative_zero(self.term.ty))
    }
}

/// Whether steps differ only in their terms.
pub fn are_alike(steps: &[Step]) -> bool {
    steps.iter().all(|step| step.code == steps[0].code)
}

/// The place that a statement adds to or multiplies, and the steps in their order.
pub fn of(stmt: &Stmt) -> Option<(&Place, Vec<Step>)> {
    let (StmtKind::Assign(place, value), (_, update)) = (&stmt.kind, reduction::update(stmt)?) else {
        return None;
    };
    if !matches!(update.op, ReduceOp::Sum | ReduceOp::Product) || value.ty.is_int() {
        return None;
    }
    let mut operations = Vec::new();
    // The last rounding is that of the store.
    add_operations(
        if let ExprKind::Convert(inner) = &value.kind { inner } else { value },
        place,
        &mut operations,
    );
    let (count, mut resumes) = (operations.len(), false);
    let step = |(at, (action, term)): (usize, (i64, Expr))| {
        let pauses = at + 1 < count && term.ty.bytes() > value.ty.bytes();
        let flags =
            op::RESUMES * i64::from(std::mem::replace(&mut resumes, pauses)) + op::PAUSES * i64::from(pauses);
        let kind = if matches!(term.ty, Type::Complex(_)) { op::COMPLEX } else { op::REAL };
        Step {
            code: action + op::KIND * kind + op::BYTES * term.ty.bytes() as i64 + flags,
            is_exact: term.ty.bytes() >= value.ty.bytes(),
            term,
        }
    };
    Some((place, operations.into_iter().enumerate().map(step).collect()))
}

fn add_operations(value: &Expr, place: &Place, operations: &mut Vec<(i64, Expr)>) {
    match &value.kind {
        ExprKind::Convert(inner) => {
            add_operations(inner, place, operations);
            if value.ty.bytes() < inner.ty.bytes() {
                // Adding -0 in the shorter kind does nothing but round.
                operations.push((op::SUM, negative_zero(value.ty)));
            }
        }
        ExprKind::Binary(operator, a, b) => {
            let (own, term) = if mentions(b, place) { (b, (**a).clone()) } else { (a, (**b).clone()) };
            add_operations(own, place, operations);
            operations.push(match operator {
                BinaryOp::Add => (op::SUM, term),
                BinaryOp::Sub => (op::SUM, Expr::unary(UnaryOp::Neg, term)),
                BinaryOp::Mul => (op::PRODUCT, term),
                _ => (op::QUOTIENT, term),
            });
        }
        _ => {}
    }
}
