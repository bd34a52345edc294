//! What a block of assignments, `IF`s and `DO`s does with its scalars.

use std::collections::BTreeSet;

use oxyc_analysis::induction;
use oxyc_ir::build;
use oxyc_ir::visit;
use oxyc_ir::{BinaryOp, Do, Expr, ExprKind, Place, Stmt, StmtKind, VarId};

use super::terms;

/// Whether it holds nothing but assignments, `IF`s and `DO`s, and calls nothing.
pub fn is_plain(block: &[Stmt]) -> bool {
    block.iter().all(|stmt| {
        matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Do(_))
            && !calls_runtime(stmt)
            && stmt.blocks().all(|inner| is_plain(inner))
    })
}

/// Whether one of the statement's own expressions does.
pub fn calls_runtime(stmt: &Stmt) -> bool {
    let mut calls = false;
    for part in visit::parts(stmt) {
        visit::exprs(part, &mut |expr| calls |= matches!(expr.kind, ExprKind::Runtime(..)));
    }
    calls
}

/// The number of statements in it, at any depth.
pub fn size(block: &[Stmt]) -> usize {
    let mut statements = 0;
    visit::stmts(block, &mut |_| statements += 1);
    statements
}

pub fn has_loop(block: &[Stmt]) -> bool {
    block
        .iter()
        .any(|stmt| matches!(stmt.kind, StmtKind::Do(_)) || stmt.blocks().any(|inner| has_loop(inner)))
}

/// The scalars and arrays that it assigns.
pub fn written(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut vars = BTreeSet::new();
    visit::stmts(block, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, _) => vars.extend([place.var]),
        StmtKind::Do(counted) => vars.extend([counted.var]),
        _ => {}
    });
    vars
}

/// The variables that it reads or assigns.
pub fn mentioned(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut vars = written(block);
    visit::block_places(block, &mut |place| vars.extend([place.var]));
    vars
}

/// Writes `i + 1` for `ip1` in subscripts and bounds, wherever an assignment such as `ip1 = i + 1` still holds.
pub fn spell_out_subscripts(
    block: &mut [Stmt],
    is_local: &impl Fn(VarId) -> bool,
    known: &mut Vec<(VarId, Expr)>,
) {
    for stmt in block {
        let spelt = |expr: &Expr, known: &[(VarId, Expr)]| {
            known.iter().fold(expr.clone(), |expr, (var, value)| terms::substituted(&expr, *var, value))
        };
        if !known.is_empty() {
            for part in visit::parts_mut(stmt) {
                visit::places_mut(part, &mut |place| {
                    place.subscripts_mut().iter_mut().for_each(|index| *index = spelt(index, known))
                });
            }
        }
        let definition = match &mut stmt.kind {
            StmtKind::Assign(place, value) if value.ty.is_int() && place.is_whole() => {
                Some((place.var, spelt(value, known)))
            }
            StmtKind::Do(counted) => {
                (counted.start, counted.end) = (spelt(&counted.start, known), spelt(&counted.end, known));
                None
            }
            _ => None,
        };
        if let StmtKind::Label(_) = stmt.kind {
            known.clear();
        }
        let changed = written(std::slice::from_ref(stmt));
        let stepping = match &stmt.kind {
            StmtKind::Do(counted) if is_short_sum(&counted.start, is_local, 2) => {
                inductions(counted, known, &changed)
            }
            _ => Vec::new(),
        };
        let holds = |value: &Expr| !terms::reads(value, &|var| changed.contains(&var));
        known.retain(|(var, value)| !changed.contains(var) && holds(value));
        stmt.blocks_mut()
            .for_each(|inner| spell_out_subscripts(inner, is_local, &mut [&known[..], &stepping].concat()));
        known.extend(
            definition
                .filter(|(var, value)| is_local(*var) && holds(value) && is_short_sum(value, is_local, 3)),
        );
    }
}

/// The known scalars that each iteration steps by a constant, with their values as an iteration starts.
fn inductions(counted: &Do, known: &[(VarId, Expr)], changed: &BTreeSet<VarId>) -> Vec<(VarId, Expr)> {
    let is_steady = |expr: &Expr| !terms::reads(expr, &|var| changed.contains(&var));
    if known.is_empty() || !is_plain(&counted.body) {
        return Vec::new();
    }
    let stepping = induction::variables_by_name(counted);
    let value_in_loop = |(var, value): &(VarId, Expr)| {
        let stride = terms::difference(&stepping.iter().find(|each| each.0 == *var)?.1, &Expr::long(0))?;
        let done = build::sub(Expr::load(counted.start.ty, Place::of(counted.var)), &counted.start);
        (counted.step.as_int() == Some(1)
            && done.ty == value.ty
            && is_steady(value)
            && is_steady(&counted.start))
        .then(|| (*var, build::add(build::mul(Expr::int(value.ty, stride), &done), value)))
    };
    known.iter().filter_map(value_in_loop).collect()
}

fn is_short_sum(expr: &Expr, is_local: &impl Fn(VarId) -> bool, depth: u8) -> bool {
    let inner = |operand| depth > 0 && is_short_sum(operand, is_local, depth - 1);
    match &expr.kind {
        ExprKind::Const(_) => true,
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => inner(a) && inner(b),
        ExprKind::Binary(BinaryOp::Mul, a, b) => {
            a.as_int().is_some_and(|factor| factor.unsigned_abs() <= 64) && inner(b)
        }
        _ => expr.as_var().is_some_and(is_local),
    }
}

/// How deeply its loops nest.
pub fn depth(block: &[Stmt]) -> usize {
    let of = |stmt: &Stmt| {
        usize::from(matches!(stmt.kind, StmtKind::Do(_)))
            + stmt.blocks().map(|inner| depth(inner)).max().unwrap_or(0)
    };
    block.iter().map(of).max().unwrap_or(0)
}
