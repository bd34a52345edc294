//! The variables that code names, and the dropping of those that it does not.

use oxyc_ir::visit::{self, PartMut, rename_part};
use oxyc_ir::{Arg, Callee, EntityRef, Expr, ExprKind, Field, PrimaryMap, Stmt, StmtKind, Unit, Var, VarId};

pub fn rename(block: &mut [Stmt], rename: &mut impl FnMut(&mut VarId)) {
    visit::stmts_mut(block, &mut |stmt| visit::rename(stmt, rename));
}

/// The variables that a statement names other than in a place or an expression.
pub fn bare(stmt: &Stmt) -> Vec<VarId> {
    match &stmt.kind {
        StmtKind::Do(counted) => vec![counted.var],
        StmtKind::Allocate(var) | StmtKind::Bind(var, _) => vec![*var],
        StmtKind::Call(call) => {
            let passed = call.args.iter().filter_map(|arg| match arg {
                Arg::Procedure(callee, _) => Some(callee),
                _ => None,
            });
            let held = passed.chain([&call.callee]).filter_map(|callee| match callee {
                Callee::Dummy(var) => Some(*var),
                _ => None,
            });
            held.chain(call.result).collect()
        }
        _ => Vec::new(),
    }
}

/// Each mention of a variable in a block. Declarations are left aside.
pub fn each(block: &[Stmt], found: &mut impl FnMut(VarId)) {
    visit::stmts(block, &mut |stmt| {
        bare(stmt).into_iter().chain(visit::directed(stmt)).for_each(&mut *found);
        visit::parts(stmt).into_iter().for_each(|part| visit::vars(part, found));
    });
}

pub fn has_base(expr: &Expr) -> bool {
    let mut found = false;
    visit::exprs(visit::Part::Expr(expr), &mut |part| {
        found |= matches!(part.kind, ExprKind::Field(_, Field::Base))
    });
    found
}

/// Whether it lies at an address that is worked out from that of another variable.
pub fn is_view(var: &Var) -> bool {
    var.indirect().is_some_and(|own| has_base(&own.base))
}

/// By their indices: the variables of `roots`, and those that their declarations read.
pub fn with_inputs(unit: &Unit, mut pending: Vec<VarId>) -> Vec<bool> {
    let mut found = vec![false; unit.vars.len()];
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut found[var.index()], true) {
            pending.extend(unit.descriptor(var).inputs());
        }
    }
    found
}

/// Drops the temporaries and the views that nothing names.
pub fn prune(unit: &mut Unit) {
    let is_declared = |&var: &VarId| {
        let inputs = || unit.inputs_of(var).into_iter().chain([var]);
        !unit.vars[var].temporary && !inputs().any(|var| is_view(&unit.vars[var]))
    };
    let mut roots: Vec<_> = unit.vars.keys().filter(is_declared).collect();
    roots.extend(unit.params.iter().chain(&unit.result));
    each(&unit.body, &mut |var| roots.push(var));
    let (is_kept, mut vars) = (with_inputs(unit, roots), PrimaryMap::new());
    let old = std::mem::take(&mut unit.vars).into_iter();
    let names: Vec<_> = old.map(|(id, var)| is_kept[id.index()].then(|| vars.push(var))).collect();
    let renumber = &mut |var: &mut VarId| *var = names[var.index()].expect("what is named is kept");
    for var in vars.values_mut() {
        var.shape_exprs_mut().for_each(|expr| rename_part(PartMut::Expr(expr), renumber));
    }
    rename(&mut unit.body, renumber);
    unit.params.iter_mut().chain(&mut unit.result).for_each(renumber);
    unit.vars = vars;
}
