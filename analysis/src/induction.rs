//! Induction variables: integers that every iteration of a loop changes by the same amount.

use oxyc_ir::visit;
use oxyc_ir::{BinaryOp, Do, Expr, Stmt, StmtKind, Type, UnaryOp, UnitId, VarId};

use crate::effects::Effects;
use crate::operands::loads;
use crate::{build, cfg, reduction};

/// A loop's induction variables, each with what an iteration adds to it, as a `LONG`.
pub fn variables(effects: &Effects, unit: UnitId, counted: &Do) -> Vec<(VarId, Expr)> {
    let mut candidates = Vec::new();
    visit::stmts(&counted.body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, value) if value.ty.is_int() && place.is_whole() && amount(stmt).is_some() => {
            candidates.push(place.var);
        }
        _ => {}
    });
    candidates.sort();
    candidates.dedup();
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut written = effects.of_block(unit, &counted.body).writes;
    written.insert(effects.classes.loc(unit, counted.var));
    let steady = |expr: &Expr| {
        loads(expr)
            .iter()
            .all(|place| place.is_whole() && !written.contains(&effects.classes.loc(unit, place.var)))
    };
    let total = |var: VarId| Some((var, increment(effects, unit, &counted.body, var).filter(steady)?));
    candidates.into_iter().filter_map(total).collect()
}

/// What an assignment adds to its target.
fn amount(stmt: &Stmt) -> Option<Expr> {
    let StmtKind::Assign(place, value) = &stmt.kind else { return None };
    let signed = |(term, negated): (&Expr, bool)| {
        if negated { Expr::unary(UnaryOp::Neg, term.clone()) } else { term.clone() }
    };
    let terms = reduction::other_terms(value, place)?.into_iter().map(signed);
    let sum = terms.reduce(|a, b| Expr::binary(BinaryOp::Add, a, b))?;
    let mut may_trap = false;
    visit::exprs(visit::Part::Expr(&sum), &mut |part| may_trap |= build::without_trap(part.clone()) != *part);
    (sum.ty.is_int() && !may_trap).then(|| sum.to(Type::LONG))
}

fn increment(effects: &Effects, unit: UnitId, block: &[Stmt], var: VarId) -> Option<Expr> {
    let mut total = Expr::long(0);
    for (at, stmt) in block.iter().enumerate() {
        if !effects
            .of_block(unit, std::slice::from_ref(stmt))
            .writes
            .contains(&effects.classes.loc(unit, var))
        {
            continue;
        }
        // No jump may skip it, repeat it or cut it short.
        if [&block[..at], &block[at..=at], &block[at + 1..]]
            .into_iter()
            .any(|part| cfg::escape(part).is_some())
        {
            return None;
        }
        total = build::add(
            total,
            match &stmt.kind {
                StmtKind::Assign(place, _) if place.var == var => amount(stmt)?,
                StmtKind::Do(inner) if inner.var != var => {
                    build::mul(build::trips(build::range(inner)), increment(effects, unit, &inner.body, var)?)
                }
                _ => return None,
            },
        );
    }
    Some(total)
}
