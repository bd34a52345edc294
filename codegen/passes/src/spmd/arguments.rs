//! Completes calls that leave out their last arguments, as old code does where the callee will not use them.
//! Code that describes a loop, or tests its ranges, reads such a dummy ahead of the `IF` that guards it.

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::call_graph::CallGraph;
use oxyc_ir::fold::zero;
use oxyc_ir::{Arg, Program, StmtKind, Storage, Text, Type, Var, visit};

pub fn complete_calls(program: &mut Program, analyses: &Analyses) {
    let calls = CallGraph::new(program, &analyses.environment);
    let stand_in = |dummy: &Var| match dummy.ty {
        _ if dummy.storage == Storage::Procedure => Arg::Temp(zero(Type::LONG)),
        Type::Char => Arg::Text(Text::Literal(vec![b' '])),
        Type::Record(_) => Arg::Bytes(vec![0; dummy.ty.bytes() as usize]),
        ty => Arg::Temp(zero(ty)),
    };
    let lists: Vec<Vec<Arg>> = program
        .units
        .values()
        .map(|unit| unit.params.iter().map(|&param| stand_in(&unit.vars[param])).collect())
        .collect();
    for id in program.units.keys() {
        visit::stmts_mut(&mut program.units[id].body, &mut |stmt| {
            let StmtKind::Call(call) = &mut stmt.kind else { return };
            let targets = calls.targets(id, &call.callee);
            let lists = || targets.units.iter().map(|unit| &lists[unit.0 as usize]);
            let Some(longest) = lists().max_by_key(|list| list.len()) else { return };
            // The lengths of strings follow the last argument, so a callee with fewer would not find them.
            let has_text = call.args.iter().any(|arg| matches!(arg, Arg::Text(_)));
            if !has_text || !targets.foreign && lists().all(|list| list.len() == longest.len()) {
                call.args.extend(longest.iter().skip(call.args.len()).cloned());
            }
        });
    }
}
