//! Keeps to one PE a program that handles signals, or that may reach memory by its address.
//!
//! A signal's handler runs at a moment that the PEs cannot agree on. An address holds in one process only, and
//! `heap(k)`, with `k` worked out from two addresses, may be any storage at all. Addresses that all lie in one
//! variable or `COMMON` block only measure offsets within it, so such a program is shared out as usual.

use std::collections::HashSet;

use oxyc_analysis::call_graph::{CallGraph, Surroundings, calls_in};
use oxyc_frontend::diagnostic::Diagnostic;
use oxyc_frontend::ir::library::{FREE, LOC, MALLOC, RUN_ALONE, SHARED_LOC, SIGNAL_ACTION, SIGNAL_PROCEDURE};
use oxyc_frontend::ir::{AreaId, Arg, Call, Callee, Program, Stmt, StmtKind, Storage, UnitId, VarId, visit};

use crate::spmd::code::strip_directives;

/// Gives a warning if directives are dropped. Where the whole program is not known, each of the routines leaves
/// PE 0 alone when it is called.
pub fn settle(program: &mut Program, surroundings: &Surroundings) -> Option<Diagnostic> {
    let main = program.main().filter(|_| !surroundings.partial)?;
    let (mut cause, mut addresses) = (None, Vec::new());
    for (id, unit) in program.units.entries() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) = &stmt.kind else {
                return;
            };
            if [&SIGNAL_PROCEDURE, &SIGNAL_ACTION].contains(function) {
                cause.get_or_insert((stmt.span, "it handles signals"));
            } else if [&MALLOC, &FREE].contains(function) {
                cause.get_or_insert((stmt.span, "it reaches memory by its address"));
            } else if *function == &LOC {
                addresses.push((stmt.span, id, &args[0]));
            }
        });
    }
    if cause.is_none() {
        let (first, ..) = *addresses.first()?;
        let calls = CallGraph::new(program, surroundings);
        let mut origins = Origins { program, calls: &calls, seen: HashSet::new(), found: HashSet::new() };
        let stray = addresses.iter().find(|&&(_, unit, arg)| !origins.add(unit, Some(arg)));
        cause = match stray {
            Some(&(span, ..)) => {
                Some((span, "it takes addresses in more than one variable or `COMMON` block"))
            }
            None => origins.meets_foreign_code().then_some((first, "foreign code may use this address")),
        };
    }
    let Some((span, reason)) = cause else {
        share_addresses(program);
        return None;
    };
    for unit in program.units.iter_mut() {
        strip_directives(&mut unit.body);
        unit.vars.iter_mut().for_each(|var| var.distribution = None);
    }
    let start = Call { callee: Callee::Runtime(&RUN_ALONE), args: Vec::new(), result: None };
    let main = &mut program.units[main];
    main.body.insert(0, Stmt::new(main.span, StmtKind::Call(start)));
    std::mem::take(&mut program.has_directives).then(|| {
        Diagnostic::warning(span, format!("the program runs on one PE, because {reason}"))
            .with_help("its directives take effect if it does without this")
    })
}

/// Whether the program takes addresses, other than to measure offsets.
pub fn takes_addresses(program: &Program) -> bool {
    let mut found = false;
    for unit in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            found |= matches!(&stmt.kind, StmtKind::Call(call) if call.callee == Callee::Runtime(&LOC))
        });
    }
    found
}

fn share_addresses(program: &mut Program) {
    for unit in program.units.iter_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| match &mut stmt.kind {
            StmtKind::Call(call) if call.callee == Callee::Runtime(&LOC) => {
                call.callee = Callee::Runtime(&SHARED_LOC)
            }
            _ => {}
        });
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Origin {
    Area(AreaId),
    Variable(UnitId, VarId),
}

/// The storage that some arguments stand for, through dummies too.
struct Origins<'p> {
    program: &'p Program,
    calls: &'p CallGraph,
    seen: HashSet<(UnitId, VarId)>,
    found: HashSet<Origin>,
}

impl Origins<'_> {
    /// Says whether all so far are known to lie in one piece of storage.
    fn add(&mut self, unit: UnitId, arg: Option<&Arg>) -> bool {
        let Some(var) = arg.and_then(Arg::place).map(|place| place.var) else { return false };
        if !self.seen.insert((unit, var)) {
            return true;
        }
        let (program, calls) = (self.program, self.calls);
        self.found.insert(match program.units[unit].vars[var].storage {
            Storage::Area(area, _) => Origin::Area(area),
            Storage::Static(_) | Storage::Local | Storage::Automatic if !calls.is_recursive(unit) => {
                Origin::Variable(unit, var)
            }
            Storage::Dummy if !calls.callbacks.contains(&unit) => {
                let Some(position) = program.units[unit].params.iter().position(|&param| param == var) else {
                    return false;
                };
                return program.units.entries().all(|(caller, body)| {
                    let mut sites = calls_in(body).into_iter();
                    sites.all(|call| {
                        !calls.targets(caller, &call.callee).units.contains(&unit)
                            || self.add(caller, call.args.get(position))
                    })
                });
            }
            _ => return false,
        });
        self.found.len() == 1
    }

    fn meets_foreign_code(&self) -> bool {
        let mut units = self.program.units.entries();
        units.any(|(id, unit)| calls_in(unit).iter().any(|call| self.calls.targets(id, &call.callee).foreign))
    }
}
