//! Has the routines that `oxyc` did not compile run once, on PE 0, unless they are pure.
//!
//! This runs after SPMD lowering. A program with no directives is simply left to PE 0.

mod hosted;
mod lending;

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::call_graph::{CallGraph, calls_in};
use oxyc_analysis::exposure::{self, Marks};
use oxyc_ir::build;
use oxyc_ir::{Program, StmtKind, UnitId, library, visit};

pub fn guard(program: &mut Program, analyses: &Analyses) {
    let calls = CallGraph::new(program, &analyses.environment);
    let has_call =
        |&id: &UnitId| calls_in(&program.units[id]).iter().any(|call| calls.runs_once(program, id, call));
    let callers: Vec<UnitId> = program.units.keys().filter(has_call).collect();
    match program.main() {
        _ if callers.is_empty() => {}
        Some(_) if program.has_directives => {
            let effects = analyses.effects(program);
            let mut watched = Marks::new();
            let units = hosted::units(&effects, &mut watched);
            exposure::mark_actuals(program, &calls, &mut watched);
            units.into_iter().for_each(|(id, unit)| program.units[id] = unit);
            lending::lend(program, &calls, &watched);
        }
        main => {
            callers.into_iter().for_each(|id| flush_before_calls(program, &calls, id));
            if let Some(unit) = main.map(|main| &mut program.units[main]) {
                unit.body.insert(0, build::call(unit.span, &library::RUN_ALONE, [], None));
            }
        }
    }
}

/// C has buffers of its own, so ours are written out first. The runtime writes out C's before it prints again.
fn flush_before_calls(program: &mut Program, calls: &CallGraph, id: UnitId) {
    let mut body = std::mem::take(&mut program.units[id].body);
    visit::rewrite(&mut body, &mut |stmt, out| {
        if matches!(&stmt.kind, StmtKind::Call(call) if calls.runs_once(program, id, call)) {
            out.push(build::call(stmt.span, &library::FLUSH_ALL, [], None));
        }
        out.push(stmt);
    });
    program.units[id].body = body;
}
