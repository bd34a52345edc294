//! A second version of a nest, for when the steps of its inner loops, known only at run time, are all 1.
//!
//! A loop that is dealt round the PEs has such a step, and it is 1 along an axis of one PE.

use oxyc_ir::{BinaryOp, Block, Expr, Stmt, StmtKind, visit};

use super::scope::Scope;
use super::{scalars, terms};

const LARGEST_NEST: usize = 60;

pub fn specialise(scope: &mut Scope, block: &mut Block) {
    for stmt in block {
        match &stmt.kind {
            StmtKind::Do(outer) if scope.may_transform(outer.var) => {
                if let Some(versions) = versions(scope, stmt) {
                    *stmt = versions;
                }
            }
            _ => stmt.blocks_mut().for_each(|inner| specialise(scope, inner)),
        }
    }
}

fn versions(scope: &mut Scope, nest: &Stmt) -> Option<Stmt> {
    let (whole, body) = (std::slice::from_ref(nest), nest.blocks().next()?);
    let written = scalars::written(whole);
    let mut steps: Vec<Expr> = Vec::new();
    visit::stmts(body, &mut |stmt| {
        if let StmtKind::Do(inner) = &stmt.kind
            && inner.step.as_int().is_none()
            && !scalars::has_loop(&inner.body)
            && terms::cannot_trap(&inner.step)
            && !terms::reads(&inner.step, &|var| scope.regions.any_overlaps(scope.unit, &written, var))
            && !steps.contains(&inner.step)
        {
            steps.push(inner.step.clone());
        }
    });
    let is_one = |step: &Expr| Expr::binary(BinaryOp::Eq, step.clone(), Expr::int(step.ty, 1));
    let test = steps.iter().map(is_one).reduce(|a, b| Expr::binary(BinaryOp::And, a, b))?;
    (scalars::size(whole) <= LARGEST_NEST).then_some(())?;
    let mut special = scope.duplicate(whole);
    visit::stmts_mut(&mut special, &mut |stmt| match &mut stmt.kind {
        StmtKind::Do(counted) if steps.contains(&counted.step) => {
            counted.step = Expr::int(counted.step.ty, 1)
        }
        _ => {}
    });
    Some(Stmt::new(nest.span, StmtKind::If(test, special, whole.to_vec())))
}
