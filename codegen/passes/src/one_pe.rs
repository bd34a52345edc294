//! Keeps to one PE a program that handles signals, or that may reach memory by its address.
//!
//! A signal's handler runs at a moment that the PEs cannot agree on. An address holds in one process only, and
//! `heap(k)`, with `k` worked out from two addresses, may be any storage at all. Addresses that all lie in one
//! variable or `COMMON` block only measure offsets within it, so such a program is shared out as usual.
//!
//! Allocatables and pointers hold addresses too, but each PE only follows its own. Foreign code must not be shown those.

use std::collections::HashSet;

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::call_graph::{CallGraph, calls_in};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::library::{
    CLOSURE_MAKE, FREE, LOC, MALLOC, RUN_ALONE, SHARED_LOC, SIGNAL_ACTION, SIGNAL_PROCEDURE,
};
use oxyc_ir::source::Span;
use oxyc_ir::{
    AreaId, Arg, Call, Callee, Place, Program, RuntimeFn, StmtKind, Storage, Type, Unit, UnitId, Var, VarId,
    build, split_module, visit,
};

use crate::indirect;
use oxyc_ir::build::strip_directives;

const BY_ADDRESS: &str = "it reaches memory by its address";

/// Gives a warning if directives are dropped. Where the whole program is not known, each of the routines leaves
/// PE 0 alone when it is called.
pub fn settle(program: &mut Program, analyses: &Analyses) -> Option<Diagnostic> {
    let main = program.main().filter(|_| !analyses.environment.partial)?;
    settle_addresses(program, analyses, main)
}

/// The same for a program with indirect variables, before any pass has readied it for planning.
pub fn settle_indirection(program: &mut Program, analyses: &Analyses) -> Option<Diagnostic> {
    if !(program.has_directives && has_indirection(program)) {
        return None;
    }
    // What an address reaches is known only when the program is linked, and it is planned then.
    if analyses.environment.partial {
        return drop_directives(program, Span::default(), "").and(None);
    }
    let (span, reason) = hindrance(program).or_else(|| given_away(program, analyses))?;
    drop_directives(program, span, reason)
}

/// Whether the program has a variable that lies at an address, or that one may lead to.
pub fn has_indirection(program: &Program) -> bool {
    let mut all = program.units.values().flat_map(|unit| unit.vars.values());
    all.any(|var| var.is_indirect() || var.addressed || var.optional)
}

/// What keeps a program with indirect variables to one PE, whatever it is linked with.
fn hindrance(program: &Program) -> Option<(Span, &'static str)> {
    let is_ieee =
        |unit: &Unit| matches!(split_module(&unit.name).0, Some("ieee_exceptions" | "ieee_arithmetic"));
    let is_state = |name: &str| name.starts_with("ieee_get_") || name.starts_with("ieee_set_");
    let mut found = None;
    for unit in program.units.values().filter(|&unit| !is_ieee(unit)) {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(Call { callee, args, .. }) = &stmt.kind else { return };
            let reason = match (callee, &args[..]) {
                (&Callee::Unit(id), _)
                    if is_ieee(&program.units[id]) && is_state(split_module(&program.units[id].name).1) =>
                {
                    "it gets or sets an IEEE flag or mode"
                }
                _ if *callee == Callee::Runtime(&CLOSURE_MAKE) => {
                    "a recursive procedure passes on one of its internal procedures"
                }
                _ if *callee != Callee::Runtime(&LOC) => return,
                (_, [Arg::Procedure(Callee::Unit(_), _)]) => return,
                (_, [Arg::Procedure(..)]) => "it needs the address of a dummy procedure or of a foreign one",
                _ => BY_ADDRESS,
            };
            found.get_or_insert((stmt.span, reason));
        });
    }
    let checked = program.units.values().find(|unit| unit.flags.check || unit.flags.checks_pointers);
    found.or(checked.map(|unit| (unit.span, "its allocatables, pointers and assumed shapes are checked")))
}

/// A foreign call that may get at storage by an address, which only PE 0 could follow.
fn given_away(program: &Program, analyses: &Analyses) -> Option<(Span, &'static str)> {
    let is_foreign = |call: &Call| {
        let mut passed = call
            .args
            .iter()
            .filter_map(|arg| if let Arg::Procedure(own, _) = arg { Some(own) } else { None });
        matches!(call.callee, Callee::External(_)) || passed.any(|own| matches!(own, Callee::External(_)))
    };
    program.units.values().flat_map(calls_in).find(|call| is_foreign(call))?;
    let mut marked = program.clone();
    indirect::mark_addressed(&mut marked, analyses);
    let calls = CallGraph::new(&marked, &analyses.environment);
    let (reach, knows) =
        (indirect::Reach::new(&marked, &calls), |name: &str| analyses.environment.knows(name));
    let is_shown = |var: &Var| var.dope.is_some() || marked.records.holds_dopes(var.ty);
    let is_known = |var: &Var| {
        let name =
            if let Storage::Area(area, _) = var.storage { marked.areas[area].name.qualified() } else { None };
        (var.addressed || is_shown(var)) && name.is_some_and(|name| knows(&name))
    };
    let is_open = marked.units.iter().any(|(id, unit)| {
        let handed = calls.handed.iter().any(|(to, given)| !to.is_empty() && given.units.contains(&id));
        unit.vars.values().any(is_known)
            || !reach.is_plain(id) && (handed || unit.exported && knows(&unit.name))
    });
    let mut found = None;
    for (id, unit) in marked.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(call) = &stmt.kind else { return };
            let is_once = calls.runs_once(&marked, id, call);
            let is_reached = |place: &Place| {
                let var = &unit.vars[place.var];
                marked.records.dope_at(var, place).is_some()
                    || marked.records.holds_dopes(marked.type_of(unit, place))
                    || is_once && (reach.covers(id, place.var) || is_shown(var))
            };
            let is_address = |arg: &Arg| {
                matches!(arg, Arg::Value(value) if value.ty == Type::LONG) && calls.handed.contains_key("")
            };
            if calls.targets(id, &call.callee).externals.iter().any(|name| !name.is_empty())
                && (is_open
                    || call.args.iter().filter_map(Arg::place).any(is_reached)
                    || call.args.iter().any(is_address))
            {
                found.get_or_insert((
                    stmt.span,
                    "foreign code may reach an allocatable, a target or an assumed shape",
                ));
            }
        });
    }
    found
}

/// The call comes late, since it stands for hidden names, and the analyses know all that these addresses reach.
pub fn run_indirection_alone(program: &mut Program) {
    if let Some(main) = program.main().filter(|_| !program.has_directives && has_indirection(program)) {
        run_alone(program, main);
    }
}

fn run_alone(program: &mut Program, main: UnitId) {
    let main = &mut program.units[main];
    main.body.insert(0, build::call(main.span, &RUN_ALONE, [], None));
}

fn settle_addresses(program: &mut Program, analyses: &Analyses, main: UnitId) -> Option<Diagnostic> {
    let (mut cause, mut addresses) = (None, Vec::new());
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(call @ Call { args, .. }) = &stmt.kind else { return };
            let Callee::Runtime(function) = &call.callee else {
                if passes_address(program, call) {
                    cause.get_or_insert((stmt.span, BY_ADDRESS));
                }
                return;
            };
            if [&SIGNAL_PROCEDURE, &SIGNAL_ACTION].contains(function) {
                cause.get_or_insert((stmt.span, "it handles signals"));
            } else if [&MALLOC, &FREE].contains(function) {
                cause.get_or_insert((stmt.span, BY_ADDRESS));
            } else if *function == &LOC {
                addresses.push((stmt.span, id, &args[0]));
            }
        });
    }
    // Such a program runs alone anyway, and the address of a procedure leads to no storage.
    let has_only_procedures = addresses.iter().all(|address| matches!(address.2, Arg::Procedure(..)));
    if cause.is_none() && has_only_procedures && has_indirection(program) {
        return None;
    }
    if cause.is_none() {
        let (first, ..) = *addresses.first()?;
        let calls = CallGraph::new(program, &analyses.environment);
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
    run_alone(program, main);
    drop_directives(program, span, reason)
}

fn drop_directives(program: &mut Program, span: Span, reason: &str) -> Option<Diagnostic> {
    for unit in program.units.values_mut() {
        strip_directives(&mut unit.body);
        unit.vars.values_mut().for_each(|var| var.distribution = None);
    }
    std::mem::take(&mut program.has_directives).then(|| {
        Diagnostic::warning(span, format!("the program runs on one PE, because {reason}"))
            .with_help("its directives take effect if it does without this")
    })
}

/// Whether `%VAL` gives one of our routines a number in place of a dummy's address.
fn passes_address(program: &Program, call: &Call) -> bool {
    let mut by_value = call
        .args
        .iter()
        .enumerate()
        .filter(|(_, arg)| matches!(arg, Arg::Value(value) if value.ty == Type::LONG));
    match call.callee {
        Callee::Unit(callee) => {
            let callee = &program.units[callee];
            by_value.any(|(position, _)| {
                callee.params.get(position).is_some_and(|&param| callee.vars[param].storage == Storage::Dummy)
            })
        }
        Callee::Dummy(_) => by_value.next().is_some(),
        Callee::External(_) | Callee::Runtime(_) => false,
    }
}

fn calls(program: &Program, function: &'static RuntimeFn) -> bool {
    let mut found = false;
    for unit in program.units.values() {
        visit::stmts(&unit.body, &mut |stmt| {
            found |= matches!(&stmt.kind, StmtKind::Call(call) if call.callee == Callee::Runtime(function))
        });
    }
    found
}

/// Whether the program takes addresses, other than to measure offsets.
pub fn takes_addresses(program: &Program) -> bool {
    calls(program, &LOC)
}

/// Whether a handler or an address may reach storage that no statement names.
pub fn has_hidden_names(program: &Program) -> bool {
    let mut found = [&RUN_ALONE, &SIGNAL_PROCEDURE].into_iter().any(|function| calls(program, function));
    for unit in program.units.values() {
        visit::stmts(&unit.body, &mut |stmt| {
            found |= matches!(&stmt.kind, StmtKind::Call(call)
                if call.callee == Callee::Runtime(&LOC) && !matches!(call.args[0], Arg::Procedure(..)))
        });
    }
    found
}

fn share_addresses(program: &mut Program) {
    for unit in program.units.values_mut() {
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
                return program.units.iter().all(|(caller, body)| {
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

    /// A pure routine uses an address only if it is passed one by value.
    fn meets_foreign_code(&self) -> bool {
        self.program.units.iter().any(|(id, unit)| {
            calls_in(unit).iter().any(|call| {
                let by_value = call.args.iter().any(|arg| matches!(arg, Arg::Value(_)));
                self.calls.runs_once(self.program, id, call)
                    || (by_value && self.calls.targets(id, &call.callee).foreign)
            })
        })
    }
}
