//! Removes what lowering has left without a use, and names the units that it made.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::alias_classes::used_vars;
use oxyc_ir::{Arg, Callee, EntityRef, Program, StmtKind, Storage, Type, Unit, UnitId, Var, visit};

fn callees(unit: &mut Unit, f: &mut impl FnMut(&mut UnitId)) {
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        let passed = call
            .args
            .iter_mut()
            .filter_map(|arg| if let Arg::Procedure(callee, _) = arg { Some(callee) } else { None });
        for callee in passed.chain([&mut call.callee]) {
            if let Callee::Unit(id) = callee {
                f(id);
            }
        }
    });
}

/// Removes the serial units that versions have replaced in all their calls. The versions are the
/// units from `first_version` on, and still have their originals' names.
pub fn units(program: &mut Program, first_version: usize) {
    let replaced: HashSet<String> =
        program.units.values().skip(first_version).map(|unit| unit.name.clone()).collect();
    let stays = |(id, unit): &(UnitId, &Unit)| {
        id.index() >= first_version || unit.exported || !replaced.contains(&unit.name)
    };
    let mut pending: Vec<UnitId> = program.units.iter().filter(stays).map(|(id, _)| id).collect();
    let mut kept = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if kept.insert(id) {
            callees(&mut program.units[id], &mut |callee| pending.push(*callee));
        }
    }
    let numbers: HashMap<UnitId, UnitId> =
        kept.iter().enumerate().map(|(new, &old)| (old, UnitId::new(new))).collect();
    let all: HashSet<String> = program.units.values().map(|unit| unit.name.clone()).collect();
    let mut taken = HashSet::new();
    for (id, mut unit) in std::mem::take(&mut program.units).into_iter().filter(|(id, _)| kept.contains(id)) {
        callees(&mut unit, &mut |callee| *callee = numbers[callee]);
        let mut others =
            (2..).map(|number| format!("{}_{number}", unit.name)).filter(|name| !all.contains(name));
        if id.index() >= first_version && taken.contains(&unit.name) {
            unit.name = others.find(|name| !taken.contains(name)).unwrap_or_default();
        }
        taken.insert(unit.name.clone());
        program.units.push(unit);
    }
}

/// Planning gave units variables for their callees' static storage. Those that went unused go.
pub fn imports(program: &mut Program) {
    for unit in program.units.values_mut() {
        let used = used_vars(unit);
        for var in unit.vars.keys().filter(|var| !used.contains(var)) {
            if unit.vars[var].temporary && matches!(unit.vars[var].storage, Storage::Area(..)) {
                unit.vars[var] = Var::temporary("unused", Type::INT);
            }
        }
    }
}
