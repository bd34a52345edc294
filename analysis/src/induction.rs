//! Induction variables: integers that every iteration of a loop changes by the same amount.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::visit;
use oxyc_ir::{BinaryOp, Do, Expr, Stmt, StmtKind, Type, UnaryOp, UnitId, VarId, build};

use crate::alias_classes::Loc;
use crate::effects::{Effects, ModRef};
use crate::operands::loads;
use crate::{cfg, reduction};

/// A loop's induction variables, each with what an iteration adds to it, as a `LONG`.
pub fn variables(effects: &Effects, unit: UnitId, counted: &Do) -> Vec<(VarId, Expr)> {
    find(
        Naming { loc: &|var| effects.classes.loc(unit, var), of_stmt: &|stmt| effects.of_stmt(unit, stmt) },
        counted,
    )
}

/// The same, [by their names](ModRef::by_name).
pub fn variables_by_name(counted: &Do) -> Vec<(VarId, Expr)> {
    find(Naming { loc: &Loc::Var, of_stmt: &ModRef::by_name }, counted)
}

#[derive(Clone, Copy)]
struct Naming<'a> {
    loc: &'a dyn Fn(VarId) -> Loc,
    of_stmt: &'a dyn Fn(&Stmt) -> ModRef,
}

fn find(naming: Naming, counted: &Do) -> Vec<(VarId, Expr)> {
    let mut candidates = BTreeSet::new();
    visit::stmts(&counted.body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, value) if value.ty.is_int() && place.is_whole() && amount(stmt).is_some() => {
            candidates.insert(place.var);
        }
        _ => {}
    });
    if candidates.is_empty() {
        return Vec::new();
    }
    let (loc, increments) = (naming.loc, increments(naming, &counted.body));
    let is_steady = |expr: &Expr| {
        let changes = |var| loc(var) == loc(counted.var) || increments.contains_key(&loc(var));
        loads(expr).iter().all(|place| place.is_whole() && !changes(place.var))
    };
    let total = |var| increments[&loc(var)].clone().filter(|(own, total)| *own == var && is_steady(total));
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

/// For each location that a block may write: if it only ever adds to one variable there, that and the total.
fn increments(naming: Naming, block: &[Stmt]) -> BTreeMap<Loc, Option<(VarId, Expr)>> {
    // No jump may skip an addition, repeat it or cut it short.
    let leaves = cfg::escape(block).is_some();
    let mut is_straight = vec![!leaves; block.len()];
    cfg::tangles(block).into_iter().for_each(|(tangle, _)| is_straight[tangle].fill(false));
    let mut totals = BTreeMap::new();
    for (stmt, is_straight) in block.iter().zip(is_straight) {
        let mut own = BTreeMap::new();
        match &stmt.kind {
            StmtKind::Assign(place, _) if is_straight => {
                own.insert((naming.loc)(place.var), amount(stmt).map(|amount| (place.var, amount)));
            }
            StmtKind::Do(inner) if is_straight => {
                own = increments(naming, &inner.body);
                for (_, total) in own.values_mut().flatten() {
                    *total = build::mul(build::trips(build::range(inner)), total.clone());
                }
                own.insert((naming.loc)(inner.var), None);
            }
            _ => visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
                own.extend((naming.of_stmt)(inner).writes.into_iter().map(|loc| (loc, None)))
            }),
        }
        for (loc, next) in own {
            let sum = match totals.remove(&loc) {
                Some(Some((var, before))) => {
                    next.filter(|next| next.0 == var).map(|next| (var, build::add(before, next.1)))
                }
                Some(None) => None,
                None => next,
            };
            totals.insert(loc, sum);
        }
    }
    totals
}
