//! Turns an element whose subscript is a choice into a choice between elements, as those of `CSHIFT` are.
//!
//! Each then has a section of its own, so that a PE fetches a halo and not the whole dimension.

use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{BinaryOp, Expr, ExprKind, Program, StmtKind};

/// The most elements that one becomes.
const MOST_ELEMENTS: usize = 27;

pub fn distribute_loads(program: &mut Program) {
    for unit in program.units.values_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            // An update must name its total alike on both sides.
            let assigned =
                if let StmtKind::Assign(place, _) = &stmt.kind { Some(place.clone()) } else { None };
            for part in visit::parts_mut(stmt) {
                let PartMut::Expr(value) = part else { continue };
                visit::exprs_mut(PartMut::Expr(value), &mut |expr| {
                    if let ExprKind::Load(place) = &expr.kind
                        && assigned.as_ref() != Some(place)
                        && !unit.vars[place.var].is_indirect()
                        && (2..=MOST_ELEMENTS).contains(&place.subscripts().iter().map(ways).product())
                    {
                        *expr = distributed(expr.clone());
                    }
                });
            }
        });
    }
}

/// How many sums a subscript chooses between.
fn ways(index: &Expr) -> usize {
    match &index.kind {
        ExprKind::Select(_, then, otherwise) => ways(then).saturating_add(ways(otherwise)),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => ways(a).saturating_mul(ways(b)),
        _ => 1,
    }
}

/// Takes one way of a subscript's first choice, and gives the condition.
fn decide(index: &mut Expr, outcome: bool) -> Option<Expr> {
    match &mut index.kind {
        ExprKind::Select(condition, then, otherwise) => {
            let (condition, taken) =
                ((**condition).clone(), (**if outcome { then } else { otherwise }).clone());
            *index = taken;
            Some(condition)
        }
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => {
            decide(a, outcome).or_else(|| decide(b, outcome))
        }
        _ => None,
    }
}

fn distributed(load: Expr) -> Expr {
    let branch = |outcome| {
        let mut copy = load.clone();
        let ExprKind::Load(place) = &mut copy.kind else { return None };
        let condition = place.subscripts_mut().iter_mut().find_map(|index| decide(index, outcome))?;
        Some((condition, distributed(copy)))
    };
    match branch(true).zip(branch(false)) {
        Some(((condition, then), (_, otherwise))) => Expr::select(condition, then, otherwise),
        None => load,
    }
}
