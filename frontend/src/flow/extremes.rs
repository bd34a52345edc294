//! Finds the running extremes, such as `big = MAX(big, x)`.
//!
//! Neither the standard nor gfortran says what `MAX` makes of a NaN or of two zeros. A running extreme gets
//! IEEE's meaning, which is the same in any order, so that vectors and PEs can share it. The rest keep the
//! processor's, which is one instruction.

use std::collections::HashSet;

use oxyc_ir::{Expr, ExprKind, Intrinsic, Place, Stmt, StmtKind, Type};

/// What has been assigned since the last loop or label began, which a `MAX` only limits.
#[derive(Default)]
struct Fresh<'a> {
    own: HashSet<Place>,
    /// Those before the `IF` that the block is a branch of.
    outer: Option<&'a Fresh<'a>>,
}

impl Fresh<'_> {
    fn contains(&self, place: &Place) -> bool {
        std::iter::successors(Some(self), |fresh| fresh.outer).any(|fresh| fresh.own.contains(place))
    }

    fn in_branch(&self) -> Fresh<'_> {
        Fresh { own: HashSet::new(), outer: if self.own.is_empty() { self.outer } else { Some(self) } }
    }
}

pub fn mark(body: &mut [Stmt]) {
    mark_block(body, Fresh::default());
}

fn mark_block(block: &mut [Stmt], mut fresh: Fresh) {
    for stmt in block {
        match &mut stmt.kind {
            StmtKind::Assign(place, value) if matches!(value.ty, Type::Real(_)) && !fresh.contains(place) => {
                if !mark_path(value, place) {
                    fresh.own.insert(place.clone());
                }
            }
            StmtKind::If(..) => stmt.blocks_mut().for_each(|inner| mark_block(inner, fresh.in_branch())),
            StmtKind::Assign(..) | StmtKind::Call(_) => {}
            _ => {
                fresh = Fresh::default();
                stmt.blocks_mut().for_each(|inner| mark(inner));
            }
        }
    }
}

/// Marks the extremes between a value and the place's own old value, and says whether it found that.
fn mark_path(value: &mut Expr, place: &Place) -> bool {
    match &mut value.kind {
        ExprKind::Load(loaded) => loaded == place,
        ExprKind::Convert(inner) => matches!(inner.ty, Type::Real(_)) && mark_path(inner, place),
        ExprKind::Intrinsic(function @ (Intrinsic::Min | Intrinsic::Max), operands) => {
            let is_limit = !place.is_whole()
                && operands.iter().any(|operand| matches!(operand.kind, ExprKind::Const(_)));
            let is_running = !is_limit && operands.iter_mut().any(|operand| mark_path(operand, place));
            if is_running {
                *function = if *function == Intrinsic::Min { Intrinsic::Minimum } else { Intrinsic::Maximum };
            }
            is_running
        }
        _ => false,
    }
}
