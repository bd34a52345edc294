//! Versions of a nest for when its inner loop is very short, as in the first passes of an FFT.
//! Starting such a loop costs more than running it, unless its length is a constant.

use std::collections::BTreeSet;

use oxyc_ir::build;
use oxyc_ir::{BinaryOp, Block, Expr, ExprKind, Stmt, StmtKind, VarId, visit};

use super::scope::Scope;
use super::{scalars, terms};

const LENGTHS: [i64; 3] = [1, 2, 4];
const LARGEST_NEST: usize = 24;

/// The scalars that a block doubles or halves, and those that it derives from them.
pub fn geometric(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut assignments = Vec::new();
    visit::stmts(block, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, value) if place.is_whole() && value.ty.is_int() => {
            assignments.push((place.var, value))
        }
        _ => {}
    });
    let mut found = BTreeSet::new();
    loop {
        let before = found.len();
        for &(var, value) in &assignments {
            let is_two = |operand: &Expr| operand.as_int() == Some(2);
            let is_known =
                |operand: &Expr| operand.as_var().is_some_and(|read| read == var || found.contains(&read));
            let follows = match &value.kind {
                ExprKind::Binary(BinaryOp::Pow, base, _) => is_two(base),
                ExprKind::Binary(BinaryOp::Mul, a, b) if is_two(a) || is_two(b) => {
                    is_known(a) || is_known(b) || copies(&assignments, a.as_var().or(b.as_var()), var)
                }
                ExprKind::Binary(BinaryOp::Div, a, b) => is_two(b) && is_known(a),
                ExprKind::Binary(BinaryOp::Add, a, b) => a == b && is_known(a),
                _ => value.as_var().is_some_and(|read| found.contains(&read)),
            };
            found.extend(follows.then_some(var));
        }
        if found.len() == before {
            return found;
        }
    }
}

/// Whether `to` is somewhere given the value of `from`, as in `step = 2*m` followed by `m = step`.
fn copies(assignments: &[(VarId, &Expr)], to: Option<VarId>, from: VarId) -> bool {
    assignments.iter().any(|&(var, value)| Some(var) == to && value.as_var() == Some(from))
}

/// The nest's versions, if the length of its one inner loop comes from one of the `geometric` scalars.
pub fn versions(scope: &mut Scope, nest: &Stmt, geometric: &BTreeSet<VarId>) -> Option<Block> {
    let (StmtKind::Do(outer), whole) = (&nest.kind, std::slice::from_ref(nest)) else { return None };
    let mut loops =
        outer.body.iter().enumerate().filter(|(_, stmt)| scalars::has_loop(std::slice::from_ref(stmt)));
    let (Some((at, Stmt { kind: StmtKind::Do(inner), .. })), None) = (loops.next(), loops.next()) else {
        return None;
    };
    let beyond_first = terms::simplified(&build::sub(&inner.end, &inner.start))?;
    let written = scalars::written(whole);
    let fits = scope.may_transform(outer.var)
        && inner.step.as_int() == Some(1)
        && !scalars::has_loop(&inner.body)
        && scalars::size(whole) <= LARGEST_NEST
        && terms::cannot_trap(&beyond_first)
        && terms::reads(&beyond_first, &|var| geometric.contains(&var))
        && !terms::reads(&beyond_first, &|var| scope.regions.any_overlaps(scope.unit, &written, var));
    fits.then(|| {
        LENGTHS.into_iter().rev().fold(whole.to_vec(), |longer, length| {
            let mut special = scope.duplicate(whole);
            if let StmtKind::Do(outer) = &mut special[0].kind
                && let StmtKind::Do(inner) = &mut outer.body[at].kind
            {
                inner.end = build::plus(&inner.start, length - 1);
            }
            let test =
                Expr::binary(BinaryOp::Eq, beyond_first.clone(), Expr::int(beyond_first.ty, length - 1));
            vec![Stmt::new(nest.span, StmtKind::If(test, special, longer))]
        })
    })
}
