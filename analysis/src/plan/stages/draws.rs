//! Says why a sequence of random numbers cannot be run ahead of the work.

use std::collections::BTreeSet;

use oxyc_ir::source::Span;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{BinaryOp, Callee, ExprKind, Intrinsic, Stmt, StmtKind, UnitId};

use super::body::Body;
use crate::alias_classes::Loc;
use crate::cfg;
use crate::effects::Effects;
use crate::plan::report::{Cause, Obstacle, RUNTIME_GENERATOR};

/// Whether one statement both reads the value that a scalar came in with, and writes it.
pub(super) fn is_recurrence(body: &Body, loc: Loc) -> bool {
    let instance = body.instance;
    instance
        .effects
        .find(instance.id, body.block, |own| own.exposed.contains(&loc) && own.writes.contains(&loc))
        .is_some()
}

/// For the runtime's own generators.
pub(super) fn of_runtime(body: &Body) -> Option<Obstacle> {
    let draws = |_: UnitId, stmt: &Stmt| body.dealings.of(stmt).random;
    let at =
        conditional_draw(body.instance.effects, body.instance.id, body.block, &draws, &mut BTreeSet::new())?;
    Some(Obstacle::of(Cause::VaryingDraws, RUNTIME_GENERATOR, at))
}

/// For a carried scalar, if that is a seed.
pub(super) fn of_seed(body: &Body, loc: Loc) -> Option<Obstacle> {
    let (instance, effects) = (body.instance, body.instance.effects);
    let (name, mut writes) = (&body.var(loc)?.name, body.references(loc).filter(|each| each.writes));
    let carried = || {
        let first =
            |writes: bool| body.references(loc).find(|each| each.writes == writes).map(|each| each.span());
        Some(Obstacle { read: first(false), ..Obstacle::of(Cause::CarriedScalar, name, first(true)?) })
    };
    if !writes.all(|write| is_generator(effects, instance.id, write.stmt, &mut BTreeSet::new())) {
        return carried();
    }
    let draws = |unit: UnitId, stmt: &Stmt| {
        let is_seed = |own: &Loc| {
            *own == loc || unit != instance.id && matches!((own, loc), (Loc::Var(_), Loc::Var(_)))
        };
        effects.of_stmt(unit, stmt).writes.iter().any(is_seed)
            && is_generator(effects, unit, stmt, &mut BTreeSet::new())
    };
    let at = conditional_draw(effects, instance.id, body.block, &draws, &mut BTreeSet::new());
    at.map(|at| Obstacle::of(Cause::VaryingDraws, name, at)).or_else(carried)
}

/// Whether a statement, or a routine that it calls, scrambles bits or takes a remainder, as generators do.
fn is_generator(effects: &Effects, unit: UnitId, stmt: &Stmt, seen: &mut BTreeSet<UnitId>) -> bool {
    let mut found = false;
    match &stmt.kind {
        StmtKind::Assign(_, value) => visit::exprs(Part::Expr(value), &mut |part| {
            found |= match &part.kind {
                ExprKind::Intrinsic(Intrinsic::Mod, _) => true,
                ExprKind::Binary(BinaryOp::Xor | BinaryOp::And | BinaryOp::Div, ..) => part.ty.is_int(),
                _ => false,
            }
        }),
        StmtKind::Call(call) => {
            for callee in effects.calls.targets(unit, &call.callee).units {
                let body = &effects.program.units[callee].body;
                let body = if seen.insert(callee) { &body[..] } else { &[] };
                visit::stmts(body, &mut |inner| found = found || is_generator(effects, callee, inner, seen));
            }
        }
        _ => {}
    }
    found
}

/// A draw that a test may skip or repeat.
fn conditional_draw(
    effects: &Effects,
    unit: UnitId,
    block: &[Stmt],
    draws: &dyn Fn(UnitId, &Stmt) -> bool,
    seen: &mut BTreeSet<UnitId>,
) -> Option<Span> {
    let first_draw = |stmts: &[Stmt]| {
        let mut found = None;
        visit::stmts(stmts, &mut |stmt| found = found.or_else(|| draws(unit, stmt).then_some(stmt.span)));
        found
    };
    let tangled = cfg::tangles(block).into_iter().find_map(|(tangle, _)| first_draw(&block[tangle]));
    tangled.or_else(|| {
        block.iter().find_map(|stmt| match &stmt.kind {
            StmtKind::If(..) | StmtKind::While(..) => stmt.blocks().find_map(|inner| first_draw(inner)),
            StmtKind::Do(counted) => conditional_draw(effects, unit, &counted.body, draws, seen),
            StmtKind::Call(call) if let Callee::Unit(callee) = call.callee => {
                let is_new = draws(unit, stmt) && seen.insert(callee);
                is_new.then(|| {
                    conditional_draw(effects, callee, &effects.program.units[callee].body, draws, seen)
                })?
            }
            _ => None,
        })
    })
}
