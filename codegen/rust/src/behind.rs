//! Finds the arrays that a unit may index below their first element.
//!
//! Old code passes `a(k)`, and reads `w(0)` for the element before. A slice that starts at `a(k)` cannot serve that.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{BinaryOp, Expr, ExprKind, Intrinsic, Place, Stmt, StmtKind, Unit, VarId, visit};

/// The least value of each enclosing loop's variable, where that is known.
type Counters = HashMap<VarId, i64>;

pub fn arrays(unit: &Unit) -> BTreeSet<VarId> {
    let mut found = BTreeSet::new();
    search(unit, &unit.body, &Counters::new(), &mut found);
    found
}

fn search(unit: &Unit, block: &[Stmt], counters: &Counters, found: &mut BTreeSet<VarId>) {
    for stmt in block {
        for part in visit::parts(stmt) {
            visit::places(part, &mut |place| {
                found.extend((!is_ahead(unit, place, counters)).then_some(place.var))
            });
        }
        let mut inner = counters.clone();
        if let StmtKind::Do(counted) = &stmt.kind {
            let lowest =
                counted.step.as_int().map(|step| if step > 0 { &counted.start } else { &counted.end });
            inner.extend(lowest.and_then(|lowest| Some((counted.var, least(lowest, counters)?))));
        }
        stmt.blocks().for_each(|block| search(unit, block, &inner, found));
    }
}

fn is_ahead(unit: &Unit, place: &Place, counters: &Counters) -> bool {
    place.subscripts().iter().zip(&unit.vars[place.var].dims).all(|(index, dim)| {
        least(index, counters).zip(dim.lower.as_int()).is_some_and(|(least, lower)| least >= lower)
    })
}

fn least(value: &Expr, counters: &Counters) -> Option<i64> {
    let of = |operand: &Expr| least(operand, counters);
    match &value.kind {
        ExprKind::Convert(inner) if inner.ty.is_int() => of(inner),
        ExprKind::Binary(BinaryOp::Add, a, b) => of(a)?.checked_add(of(b)?),
        ExprKind::Binary(BinaryOp::Sub, a, b) => of(a)?.checked_sub(b.as_int()?),
        ExprKind::Binary(BinaryOp::Mul, a, b) => {
            let [a, b] = [a, b].map(|factor| of(factor).filter(|&least| least >= 0));
            a?.checked_mul(b?)
        }
        ExprKind::Intrinsic(Intrinsic::Max, operands) => operands.iter().filter_map(of).max(),
        _ => value.as_int().or_else(|| counters.get(&value.as_var()?).copied()),
    }
}
