//! Splits an innermost loop that chooses values by whether its variable is in a range, as `CSHIFT` and `EOSHIFT` do.
//! Between the ends of that range no choice is left, so the loop vectorises.

use oxyc_ir::build::{self, plus};
use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Block, Do, Expr, ExprKind, visit};

use super::scope::Scope;
use super::{scalars, terms};

/// The loop in three parts, of which the middle one has no such choice.
pub fn split(scope: &mut Scope, span: Span, counted: &Do) -> Option<Block> {
    if !scope.may_transform(counted.var)
        || counted.step.as_int() != Some(1)
        || scalars::has_loop(&counted.body)
    {
        return None;
    }
    let mut written = scalars::written(&counted.body);
    written.insert(counted.var);
    let is_steady = |expr: &Expr| {
        terms::cannot_trap(expr)
            && !terms::reads(expr, &|var| scope.regions.any_overlaps(scope.unit, &written, var))
    };
    let (mut body, mut low, mut high) = (counted.body.clone(), counted.start.clone(), counted.end.clone());
    let mut is_split = false;
    visit::block_exprs_mut(&mut body, &mut |expr| {
        if let ExprKind::Select(condition, inside, _) = &expr.kind
            && let Some([first, last]) = range(counted, condition).filter(|ends| ends.iter().all(is_steady))
        {
            (low, high, is_split) = (terms::max(&low, &first), terms::min(&high, &last), true);
            *expr = (**inside).clone();
        }
    });
    (is_split && is_steady(&counted.start) && is_steady(&counted.end)).then_some(())?;
    let parts = [
        (counted.start.clone(), terms::min(&counted.end, &plus(&low, -1)), counted.body.clone()),
        (low.clone(), high.clone(), body),
        (terms::max(&low, &plus(high, 1)), counted.end.clone(), counted.body.clone()),
    ];
    let part =
        |(first, last, body)| build::counted(span, counted.var, [first, last, counted.step.clone()], body);
    Some(parts.into_iter().map(part).flat_map(|part| scope.duplicate(&[part])).collect())
}

/// For `i + a >= b .and. i + c < d`: the first and the last value of `i` for which it holds.
fn range(counted: &Do, condition: &Expr) -> Option<[Expr; 2]> {
    let ExprKind::Binary(BinaryOp::And, first, second) = &condition.kind else { return None };
    let index = Expr::load(counted.start.ty, oxyc_ir::Place::of(counted.var));
    let limit = |test: &Expr, wanted| match &test.kind {
        ExprKind::Binary(op, value, bound)
            if *op == wanted && value.ty == oxyc_ir::Type::LONG && index.ty == value.ty =>
        {
            terms::simplified(&build::add(build::sub(&**bound, &**value), &index))
        }
        _ => None,
    };
    Some([limit(first, BinaryOp::Ge)?, plus(limit(second, BinaryOp::Lt)?, -1)])
}

pub fn has_choice(counted: &Do) -> bool {
    let mut found = false;
    for part in counted.body.iter().flat_map(visit::parts) {
        visit::exprs(part, &mut |expr| {
            found |=
                matches!(&expr.kind, ExprKind::Select(condition, ..) if range(counted, condition).is_some())
        });
    }
    found
}
