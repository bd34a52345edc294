//! Turns `a*b + c` into one operation, on processors that have it.

use oxyc_ir::{BinaryOp, Block, Expr, ExprKind, Intrinsic, Program, StmtKind, Type, UnaryOp, visit};

use crate::target::Target;

pub fn multiply_adds(program: &mut Program) {
    let units =
        program.units.values_mut().filter(|unit| unit.flags.level >= 2 && Target::of(&unit.flags).fma);
    units.for_each(|unit| fuse_block(&mut unit.body));
}

fn fuse_block(block: &mut Block) {
    let short = block.len() <= 3;
    for stmt in block {
        stmt.blocks_mut().for_each(fuse_block);
        // A lone running sum waits for its last term, and an addition gives that sooner.
        if let StmtKind::Assign(place, value) = &mut stmt.kind
            && let ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, sum, term) = &mut value.kind
            && short
            && sum.as_var() == Some(place.var)
        {
            visit::exprs_mut(visit::PartMut::Expr(term), &mut fuse);
        } else {
            visit::parts_mut(stmt).into_iter().for_each(|part| visit::exprs_mut(part, &mut fuse));
        }
    }
}

fn fuse(expr: &mut Expr) {
    let (Type::Real(..=8), ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right)) =
        (expr.ty, &expr.kind)
    else {
        return;
    };
    let signed = |value: &Expr| match op {
        BinaryOp::Sub => Expr::unary(UnaryOp::Neg, value.clone()),
        _ => value.clone(),
    };
    let operands = match (factors(left), factors(right)) {
        (Some((a, b)), _) => vec![a.clone(), b.clone(), signed(right)],
        (_, Some((a, b))) => vec![signed(a), b.clone(), (**left).clone()],
        _ => return,
    };
    *expr = Expr::intrinsic(expr.ty, Intrinsic::MulAdd, operands);
}

fn factors(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Mul, a, b) => Some((a, b)),
        ExprKind::Binary(BinaryOp::Pow, a, b) if b.as_int() == Some(2) && is_simple(a) => Some((a, a)),
        _ => None,
    }
}

/// Whether it may be written twice: a variable, or the difference of two.
fn is_simple(expr: &Expr) -> bool {
    let is_leaf = |expr: &Expr| matches!(expr.kind, ExprKind::Load(_) | ExprKind::Const(_));
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => is_leaf(a) && is_leaf(b),
        _ => is_leaf(expr),
    }
}
