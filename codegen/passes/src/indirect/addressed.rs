//! Marks the storage that an address may reach, as [`Var::addressed`](oxyc_ir::Var::addressed) defines it.

use std::collections::HashSet;

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::call_graph::{CallGraph, calls_in};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Callee, ExprKind, Field, Program, StmtKind, Storage, UnitId, Var, VarId, library};

use crate::convention::{actuals, formals};

pub fn mark_addressed(program: &mut Program, analyses: &Analyses) {
    let mut found = taken(program);
    if found.is_empty() {
        return;
    }
    let calls = CallGraph::new(program, &analyses.environment);
    let links = links(program, &calls);
    let mut known = 0;
    while std::mem::replace(&mut known, found.len()) < found.len() {
        for (name, storage) in &links {
            if found.contains(name) {
                found.insert(*storage);
            }
        }
    }
    let area = |&(unit, var): &(UnitId, VarId)| match program.units[unit].vars[var].storage {
        Storage::Area(area, _) => Some(area),
        _ => None,
    };
    let areas: HashSet<_> = found.iter().filter_map(area).collect();
    for (id, unit) in program.units.iter_mut() {
        for (var, declared) in unit.vars.iter_mut() {
            declared.addressed = match declared.storage {
                Storage::Area(area, _) => areas.contains(&area),
                Storage::Indirect(_) => declared.addressed,
                _ => found.contains(&(id, var)),
            };
        }
    }
}

/// The variables that are marked already, whose base is read, or whose `LOC` an indirect variable may be laid at.
fn taken(program: &Program) -> HashSet<(UnitId, VarId)> {
    let mut found = HashSet::new();
    let has_indirect = program.units.values().any(|unit| unit.vars.values().any(Var::is_indirect));
    for (id, unit) in program.units.iter() {
        for call in calls_in(unit)
            .into_iter()
            .filter(|call| has_indirect && call.callee == Callee::Runtime(&library::LOC))
        {
            found.extend(call.args[0].place().map(|place| (id, place.var)));
        }
        // The planner reads a dummy ahead of the test for its presence, unless that is made before the nest.
        let is_marked = |var: &Var| {
            var.addressed
                || program.has_directives
                    && var.optional
                    && var.storage == Storage::Dummy
                    && var.dope.is_none()
        };
        found.extend(unit.vars.keys().filter(|&var| is_marked(&unit.vars[var])).map(|var| (id, var)));
        let mut search = |part: Part| {
            visit::exprs(part, &mut |expr| {
                if let ExprKind::Field(var, Field::Base) = expr.kind {
                    found.insert((id, var));
                }
            })
        };
        unit.vars.values().flat_map(|var| var.shape_exprs()).map(Part::Expr).for_each(&mut search);
        visit::stmts(&unit.body, &mut |stmt| visit::parts(stmt).into_iter().for_each(&mut search));
    }
    found
}

/// Each dummy with its actual arguments, and each view with what it is laid over and the reverse.
fn links(program: &Program, calls: &CallGraph) -> Vec<((UnitId, VarId), (UnitId, VarId))> {
    let mut links = Vec::new();
    for (id, unit) in program.units.iter() {
        for call in calls_in(unit) {
            for callee in calls.targets(id, &call.callee).units {
                for (formal, arg) in
                    formals(&program.units[callee]).into_iter().zip(actuals(unit, call).iter())
                {
                    links.extend(arg.place().map(|place| ((callee, formal), (id, place.var))));
                }
            }
        }
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::Bind(view, place) = &stmt.kind {
                links.extend([((id, *view), (id, place.var)), ((id, place.var), (id, *view))]);
            }
        });
    }
    links
}
