//! The running extremes of an innermost loop, which an emitter may hold in a form that vectorises.

use std::collections::BTreeSet;

use oxyc_ir::visit;
use oxyc_ir::{Do, Expr, ExprKind, Intrinsic, Stmt, StmtKind, Unit, VarId};

use oxyc_analysis::regions::Regions;

/// Of `big = MAX(big, x, y)`: the variable, `Minimum` or `Maximum`, and the other operands.
pub fn update(stmt: &Stmt) -> Option<(VarId, Intrinsic, Vec<&Expr>)> {
    fn terms(value: &Expr, var: VarId, which: Intrinsic) -> Option<Vec<&Expr>> {
        match &value.kind {
            ExprKind::Intrinsic(function, operands) if *function == which => (0..2).find_map(|own| {
                Some([terms(&operands[own], var, which)?, vec![&operands[1 - own]]].concat())
            }),
            _ => (value.as_var() == Some(var)).then(Vec::new),
        }
    }
    let StmtKind::Assign(place, value) = &stmt.kind else { return None };
    let ExprKind::Intrinsic(which @ (Intrinsic::Minimum | Intrinsic::Maximum), _) = value.kind else {
        return None;
    };
    Some((place.var, which, terms(value, place.var, which)?))
}

/// The variables that a loop touches only in such updates, provided that it leaves only at its end.
pub fn sought(unit: &Unit, regions: &Regions, counted: &Do) -> Vec<(VarId, Intrinsic)> {
    let (mut updates, mut named, mut is_plain) = (Vec::new(), Vec::new(), true);
    let (mut labels, mut targets) = (BTreeSet::new(), BTreeSet::new());
    visit::stmts(&counted.body, &mut |stmt| {
        match stmt.kind {
            StmtKind::Assign(..) | StmtKind::If(..) => {}
            StmtKind::Label(label) => _ = labels.insert(label),
            StmtKind::Goto(label) => _ = targets.insert(label),
            _ => is_plain = false,
        }
        updates.extend(update(stmt).map(|(var, which, _)| (var, which)));
        visit::parts(stmt)
            .into_iter()
            .for_each(|part| visit::places(part, &mut |place| named.push(place.var)));
    });
    let mut found = Vec::new();
    for &(var, which) in updates.iter().filter(|_| is_plain && targets.is_subset(&labels)) {
        let own = updates.iter().filter(|&&other| other == (var, which)).count();
        let mentions = named.iter().filter(|&&other| other == var).count();
        let is_alone = mentions == 2 * own && !regions.has_company(unit, &counted.body, var);
        if is_alone && !unit.vars[var].ty.is_wide() && !found.contains(&(var, which)) {
            found.push((var, which));
        }
    }
    found
}
