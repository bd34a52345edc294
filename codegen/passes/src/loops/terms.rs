//! Compares and rewrites loop bounds and subscripts, as polynomials where it can.

use std::collections::HashMap;

use oxyc_analysis::affine::Poly;
use oxyc_analysis::symbolic::{Evaluator, Operator};
use oxyc_ir::build;
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{BinaryOp, Block, Do, Expr, ExprKind, Intrinsic, Stmt, StmtKind, VarId};

pub fn min(a: &Expr, b: &Expr) -> Expr {
    extreme(Intrinsic::Min, a, b)
}

pub fn max(a: &Expr, b: &Expr) -> Expr {
    extreme(Intrinsic::Max, a, b)
}

fn extreme(function: Intrinsic, a: &Expr, b: &Expr) -> Expr {
    match difference(a, b) {
        Some(above) if (above > 0) == (function == Intrinsic::Max) => a.clone(),
        Some(_) => b.clone(),
        None => Expr::intrinsic(a.ty, function, vec![a.clone(), b.clone()]),
    }
}

/// An integer expression as a polynomial in its parts that are no sum or product, by their place in `leaves`.
fn polynomial(expr: &Expr, leaves: &mut Vec<Expr>) -> Option<Poly<usize>> {
    Poly::of(expr, &mut |leaf| {
        let index = leaves.iter().position(|known| known == leaf).unwrap_or(leaves.len());
        leaves.extend((index == leaves.len()).then(|| leaf.clone()));
        Some(Poly::symbol(index))
    })
}

/// An integer expression with its like terms gathered.
pub fn simplified(expr: &Expr) -> Option<Expr> {
    let mut leaves = Vec::new();
    Some(polynomial(expr, &mut leaves)?.to_expr(&mut |&symbol| leaves[symbol].clone()))
}

/// `a - b`, if that is plainly constant.
pub fn difference(a: &Expr, b: &Expr) -> Option<i64> {
    let leaves = &mut Vec::new();
    (polynomial(a, leaves)? - polynomial(b, leaves)?).as_constant()
}

/// A test, to make before the `open` loops, that `a <= b` in all their iterations.
pub fn at_most_throughout(
    a: &Expr,
    b: &Expr,
    open: &[&Do],
    is_changed: &impl Fn(VarId) -> bool,
) -> Option<Expr> {
    let mut leaves = Vec::new();
    let mut excess = polynomial(a, &mut leaves)? - polynomial(b, &mut leaves)?;
    let mut counters = Vec::new();
    for counted in open.iter().rev() {
        let Some(symbol) = leaves.iter().position(|leaf| leaf.as_var() == Some(counted.var)) else {
            continue;
        };
        counters.push(symbol);
        let scale = excess.linear_in(&symbol)?.0.as_constant()?;
        let worst = if (scale > 0) == (counted.step.as_int()? > 0) { &counted.end } else { &counted.start };
        excess = excess.substitute(&symbol, &polynomial(worst, &mut leaves)?);
    }
    let is_known = |symbol: &usize| cannot_trap(&leaves[*symbol]) && !reads(&leaves[*symbol], is_changed);
    let sound = (0..leaves.len()).all(|symbol| counters.contains(&symbol) || is_known(&symbol));
    (sound && excess.symbols().all(is_known))
        .then(|| at_most(&excess.to_expr(&mut |&symbol| leaves[symbol].clone()), &Expr::long(0)))
}

/// Whether an integer expression may be evaluated where the program would not have.
pub fn cannot_trap(expr: &Expr) -> bool {
    let mut safe = true;
    visit::exprs(Part::Expr(expr), &mut |expr| {
        safe &= match &expr.kind {
            ExprKind::Load(place) => place.is_whole(),
            ExprKind::Binary(op, ..) => !matches!(op, BinaryOp::Div | BinaryOp::Pow),
            ExprKind::Intrinsic(function, _) => *function != Intrinsic::Mod,
            ExprKind::Runtime(..) => false,
            _ => true,
        }
    });
    safe
}

/// Knows no variable's value.
struct Constants;

impl Evaluator for Constants {
    type Symbol = ();

    fn leaf(&mut self, _: &Expr) -> Option<Poly<()>> {
        None
    }

    fn inexact(&mut self, _: &Expr, _: Operator, _: Vec<Poly<()>>) -> Option<Poly<()>> {
        None
    }
}

/// Replaces each `IF` that compares constant integers by the branch that it takes.
pub fn drop_dead_branches(block: &mut Block) {
    visit::rewrite(block, &mut |stmt, block| match stmt.kind {
        StmtKind::If(condition, then, otherwise) if let Some(holds) = Constants.truth(&condition) => {
            block.extend(if holds { then } else { otherwise })
        }
        _ => block.push(stmt),
    });
}

pub fn at_most(a: &Expr, b: &Expr) -> Expr {
    match difference(a, b) {
        Some(above) => Expr::bool(above <= 0),
        None => Expr::binary(BinaryOp::Le, a.clone(), b.clone()),
    }
}

pub fn reads(expr: &Expr, test: &impl Fn(VarId) -> bool) -> bool {
    let mut found = false;
    visit::places(Part::Expr(expr), &mut |place| found |= test(place.var));
    found
}

/// Replaces the reads of a scalar.
pub fn substitute(block: &mut [Stmt], var: VarId, value: &Expr) {
    visit::block_exprs_mut(block, &mut |expr| substitute_here(expr, var, value));
}

pub fn substituted(expr: &Expr, var: VarId, value: &Expr) -> Expr {
    let mut expr = expr.clone();
    visit::exprs_mut(PartMut::Expr(&mut expr), &mut |expr| substitute_here(expr, var, value));
    expr
}

fn substitute_here(expr: &mut Expr, var: VarId, value: &Expr) {
    match &expr.kind {
        ExprKind::Load(place) if place.var == var => *expr = value.clone(),
        ExprKind::Binary(BinaryOp::Add, a, b) if expr.ty.is_int() && b.as_int().is_some() => {
            *expr = build::add(&**a, &**b)
        }
        ExprKind::Binary(BinaryOp::Sub, a, b) if expr.ty.is_int() && b.as_int().is_some() => {
            *expr = build::sub(&**a, &**b)
        }
        _ => {}
    }
}

/// Renames scalars, the variables of loops among them.
pub fn rename(block: &mut [Stmt], names: &HashMap<VarId, VarId>) {
    let rename = |var: &mut VarId| *var = names.get(var).copied().unwrap_or(*var);
    visit::block_places_mut(block, &mut |place| rename(&mut place.var));
    visit::stmts_mut(block, &mut |stmt| {
        if let StmtKind::Do(counted) = &mut stmt.kind {
            rename(&mut counted.var);
        }
    });
}
