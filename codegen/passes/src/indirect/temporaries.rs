//! Distributes the temporary of an array statement like the array that its elements come from, or go to.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::operands::loads;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Class, Distribution, Expr, Place, Stmt, StmtKind, Storage, Unit, VarId};

/// Says whether any temporary got one.
pub fn distribute(unit: &mut Unit) -> bool {
    // A list that grows is filled by every PE.
    let mut growing = BTreeSet::new();
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::If(_, then, _) = &stmt.kind {
            growing.append(&mut visit::reallocated(then));
        }
    });
    let mut has_changed = false;
    loop {
        let mut found = HashMap::new();
        search(unit, &unit.body, &mut Vec::new(), &mut found);
        found.retain(|var, _| !growing.contains(var));
        if found.is_empty() {
            return has_changed;
        }
        has_changed = true;
        found.into_iter().for_each(|(var, (_, own))| unit.vars[var].distribution = Some(own));
    }
}

/// The best distribution so far: that with the most dimensions, and then that of an array which is assigned.
type Found = HashMap<VarId, ((usize, bool), Distribution)>;

/// `counters` are the variables of the loops round the block. What an iteration of a `LOOP` makes is its own.
fn search(unit: &Unit, block: &[Stmt], counters: &mut Vec<VarId>, found: &mut Found) {
    let mut places = Vec::new();
    for stmt in
        block.iter().filter(|stmt| !stmt.has_directive() || matches!(stmt.kind, StmtKind::ParBlock(_)))
    {
        let depth = counters.len();
        match &stmt.kind {
            StmtKind::Do(counted) => counters.extend(unit.vars[counted.var].temporary.then_some(counted.var)),
            _ => visit::block_places(std::slice::from_ref(stmt), &mut |place| {
                places.push((place, matches!(&stmt.kind, StmtKind::Assign(own, _) if own == place)))
            }),
        }
        stmt.blocks().for_each(|inner| search(unit, inner, counters, found));
        counters.truncate(depth);
    }
    let is_wanted = |place: &Place| {
        let var = &unit.vars[place.var];
        var.temporary
            && var.distribution.is_none()
            && matches!(var.storage, Storage::Local | Storage::Automatic)
    };
    for &(own, _) in places.iter().filter(|each| !counters.is_empty() && is_wanted(each.0)) {
        for &(other, is_assigned) in &places {
            let Some(aligned) = aligned(unit, own, other, counters) else { continue };
            let merit = (aligned.per_dim.iter().flatten().count(), is_assigned);
            if found.get(&own.var).is_none_or(|known| known.0 < merit) {
                found.insert(own.var, (merit, aligned));
            }
        }
    }
}

/// Each dimension of `own` as that of `other` whose subscript moves with the same loop.
fn aligned(unit: &Unit, own: &Place, other: &Place, counters: &[VarId]) -> Option<Distribution> {
    let moving = |index: &Expr| {
        let mut found = BTreeSet::new();
        visit::vars(Part::Expr(index), &mut |var| found.extend(counters.contains(&var).then_some(var)));
        if loads(index).iter().all(|place| place.is_whole()) { found } else { BTreeSet::new() }
    };
    let source = unit.vars[other.var].distribution.as_ref()?;
    let mut left: Vec<_> =
        other.subscripts().iter().map(moving).zip(source.per_dim.iter().copied()).collect();
    let take = |index: &Expr| {
        let counter = Some(moving(index)).filter(|counter| counter.len() == 1)?;
        left.iter_mut().find(|each| each.0 == counter && each.1.is_some())?.1.take()
    };
    let per_dim: Vec<_> = own.subscripts().iter().map(take).collect();
    per_dim.iter().any(Option::is_some).then_some(Distribution {
        class: Class::SingleCopy,
        per_dim,
        span: source.span,
    })
}
