//! Tells the runtime where the storage behind a watched dummy begins and ends, since its declaration need not.

use oxyc_analysis::call_graph::CallGraph;
use oxyc_analysis::exposure::{Marks, bindings};
use oxyc_ir::build;
use oxyc_ir::source::Span;
use oxyc_ir::{Arg, Expr, Place, Program, Stmt, StmtKind, Storage, Unit, VarId, library, visit};

pub fn is_borrowed(unit: &Unit, var: VarId) -> bool {
    unit.vars[var].storage == Storage::Dummy
}

/// Whether the variable starts with whatever the stack held, which differs between the PEs.
pub fn is_on_stack(unit: &Unit, var: VarId) -> bool {
    matches!(unit.vars[var].storage, Storage::Local | Storage::Value)
}

fn loan(unit: &Unit, var: VarId, span: Span) -> Stmt {
    let how = library::codes::HostUse::ENTIRE.when(is_on_stack(unit, var));
    let bytes = unit.descriptor(var).bytes().expect("storage of its own has a size");
    let args = vec![Arg::Ref(Place::of(var)), Arg::Value(bytes), Arg::Value(Expr::long(how.bits()))];
    build::call(span, &library::HOST_LEND, args, None)
}

/// A variable with storage of its own is lent for the length of each call that may watch it.
pub fn lend(program: &mut Program, calls: &CallGraph, watched: &Marks<()>) {
    for id in program.units.keys() {
        let mut body = std::mem::take(&mut program.units[id].body);
        let unit = &program.units[id];
        visit::rewrite(&mut body, &mut |stmt, out| {
            let mut lent = Vec::new();
            if let StmtKind::Call(call) = &stmt.kind {
                for callee in calls.targets(id, &call.callee).units {
                    let bound = bindings(call, &program.units[callee]);
                    lent.extend(
                        bound.filter(|&(_, dummy)| watched.contains_key(&(callee, dummy))).map(|each| each.0),
                    );
                }
            }
            lent.retain(|&var| !is_borrowed(unit, var));
            lent.sort();
            lent.dedup();
            let span = stmt.span;
            out.extend(lent.iter().map(|&var| loan(unit, var, span)));
            out.push(stmt);
            out.extend(lent.iter().map(|_| build::call(span, &library::HOST_RECLAIM, [], None)));
        });
        program.units[id].body = body;
    }
}
