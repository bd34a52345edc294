//! Has the runtime hold freed storage back for a while, so that it can tell a dangling pointer by its address.

use oxyc_ir::source::Sources;
use oxyc_ir::{
    Callee, Dope, Expr, Place, Program, Stmt, StmtKind, Storage, Unit, UnitKind, Var, VarId, library, visit,
};

pub fn hold_freed(program: &mut Program, sources: &Sources) {
    let has_pointers = program.units.values().any(|unit| unit.vars.values().any(Var::is_indirect));
    for unit in program.units.values_mut().filter(|unit| has_pointers && unit.flags.checks_pointers) {
        local_targets(unit).into_iter().for_each(|var| move_to_heap(unit, var, sources));
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            let StmtKind::Call(call) = &mut stmt.kind else { return };
            for (plain, holding) in [
                (&library::DOPE_RELEASE, &library::CHECK_RELEASE),
                (&library::DOPE_DEALLOCATE, &library::CHECK_DEALLOCATE),
            ] {
                if call.callee == Callee::Runtime(plain) {
                    call.callee = Callee::Runtime(holding);
                }
            }
        });
    }
}

/// Those that end with a call of the unit, and may be indirect.
fn local_targets(unit: &Unit) -> Vec<VarId> {
    let mut direct = Vec::from_iter(unit.result);
    visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
        StmtKind::Do(counted) => direct.push(counted.var),
        StmtKind::Call(call) => direct.extend(call.result),
        _ => {}
    });
    let is_target = |var: &Var| {
        var.addressed && !var.temporary && var.storage == Storage::Local && var.distribution.is_none()
    };
    let targets = unit
        .vars
        .iter()
        .filter(|(id, var)| unit.kind == UnitKind::Procedure && is_target(var) && !direct.contains(id));
    targets.map(|(id, _)| id).collect()
}

/// On the stack, the next call's variables would take its addresses.
fn move_to_heap(unit: &mut Unit, id: VarId, sources: &Sources) {
    let bytes = unit.vars[id].bytes().expect("a local has a constant size");
    let Var { name, ty, len, dims, span, .. } = unit.vars[id].clone();
    let dope = Dope::new(Place::of(unit.vars.push(Dope::variable(&name, 0))), 0);
    unit.vars[id] = Var { span, temporary: false, ..Var::at(&name, ty, len, dims, dope.base()) };
    let block = |kinds: Vec<StmtKind>| kinds.into_iter().map(|kind| Stmt::new(span, kind));
    visit::rewrite(&mut unit.body, &mut |stmt, rewritten| {
        if stmt.kind == StmtKind::Return {
            rewritten.extend(block(dope.release()));
        }
        rewritten.push(stmt);
    });
    unit.body.extend(block(dope.release()));
    let allocate = dope.allocate(
        oxyc_ir::Type::Char,
        Some(Expr::long(bytes as i64)),
        &[],
        None,
        &sources.location(span),
        &name,
    );
    unit.body.splice(..0, block([dope.nullify(), allocate].concat()));
}
