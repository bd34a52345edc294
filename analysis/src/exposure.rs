//! The storage that foreign routines get the addresses of.
//!
//! A routine may run past its argument into the rest of a `COMMON` block, and one in C may keep the address for
//! a later call. That storage is noted for each routine, whose calls then count as touching it.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{Arg, Call, Program, Stmt, StmtKind, Storage, Type, Unit, UnitId, VarId, visit};

use crate::call_graph::{CallGraph, calls_in};

/// Something said of variables.
pub type Marks<T> = BTreeMap<(UnitId, VarId), BTreeSet<T>>;

/// The caller's variable for each dummy of a callee, with a character function's buffer.
pub fn bindings<'a>(call: &'a Call, callee: &'a Unit) -> impl Iterator<Item = (VarId, VarId)> {
    let args =
        call.args.iter().zip(&callee.params).filter_map(|(arg, &dummy)| Some((arg.place()?.var, dummy)));
    let buffer = call.result.zip(callee.result);
    args.chain(buffer).filter(|&(_, dummy)| callee.vars[dummy].storage == Storage::Dummy)
}

/// Gives the marks of each dummy to the variables that it may stand for.
pub fn mark_actuals<T: Clone + Ord>(program: &Program, calls: &CallGraph, marks: &mut Marks<T>) {
    let mut links = Vec::new();
    for &id in calls.groups.iter().flatten() {
        for call in calls_in(&program.units[id]) {
            for callee in calls.targets(id, &call.callee).units {
                let bound = bindings(call, &program.units[callee]);
                links.extend(bound.map(|(actual, dummy)| ((callee, dummy), (id, actual))));
            }
        }
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (from, to) in &links {
            for mark in marks.get(from).cloned().into_iter().flatten() {
                changed |= marks.entry(*to).or_default().insert(mark);
            }
        }
    }
}

/// The foreign calls outside `INDEPENDENT` loops, with their units.
fn foreign_calls<'p>(program: &'p Program, calls: &CallGraph) -> Vec<(UnitId, &'p Call)> {
    fn collect<'p>(block: &'p [Stmt], found: &mut Vec<&'p Call>) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Do(counted) if counted.directive.as_ref().is_some_and(|each| each.independent) => {}
                StmtKind::Call(call) => found.push(call),
                _ => stmt.blocks().for_each(|inner| collect(inner, found)),
            }
        }
    }
    let mut pending: Vec<UnitId> =
        program.main().into_iter().chain(calls.callbacks.iter().copied()).collect();
    let (mut seen, mut foreign) = (BTreeSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        let mut found = Vec::new();
        if seen.insert(id) {
            collect(&program.units[id].body, &mut found);
        }
        for call in found {
            pending.extend(calls.targets(id, &call.callee).units);
            foreign.extend(calls.targets(id, &call.callee).foreign.then_some((id, call)));
        }
    }
    foreign
}

/// The arguments that a pure routine plainly runs past: arrays of one element, and vectors in the manner of the
/// BLAS, with their count first and their stride behind them, that are too short.
fn overrun_vectors<'a>(unit: &'a Unit, call: &'a Call) -> impl Iterator<Item = VarId> + 'a {
    let constant =
        |at: usize| if let Some(Arg::Temp(value)) = call.args.get(at) { value.as_int() } else { None };
    call.args.iter().enumerate().filter_map(move |(at, arg)| {
        let var = arg.place()?.var;
        let declared = &unit.vars[var];
        let elements = declared.bytes()?.checked_div(declared.element_bytes()?)? as i64;
        let is_short = match declared.is_array() {
            true => constant(0).is_some_and(|count| count > elements),
            false => !declared.ty.is_int(),
        };
        let has_stride = constant(at + 1).is_some_and(|stride| stride != 0);
        (declared.is_array() && elements == 1 || is_short && has_stride).then_some(var)
    })
}

pub struct Exposure {
    /// The impure routines that each variable is given to.
    pub given: Marks<String>,
    /// The routines that may keep an address for a later call.
    pub keepers: BTreeSet<String>,
    /// The variables that a pure routine runs past, with that routine.
    pub overrun: Vec<(UnitId, VarId, String)>,
    /// See [`Foreign::gets_scratch`](oxyc_ir::Foreign::gets_scratch).
    pub gets_scratch: bool,
}

impl Exposure {
    pub fn new(program: &Program, calls: &CallGraph) -> Exposure {
        let (mut given, mut keepers, mut overrun) = (Marks::new(), BTreeSet::new(), Vec::new());
        for (id, call) in foreign_calls(program, calls) {
            // An address can also be handed out as a number, and come back in a later call.
            let takes_address = call.args.iter().any(|arg| match arg {
                Arg::Ref(place) => {
                    let ty = program.type_of(&program.units[id], place);
                    ty == Type::LONG || ty.is_record()
                }
                Arg::Temp(value) | Arg::Value(value) => value.ty == Type::LONG,
                _ => false,
            });
            for routine in calls.targets(id, &call.callee).externals {
                if program.foreign.is_pure(&routine) {
                    for var in overrun_vectors(&program.units[id], call) {
                        overrun.push((id, var, routine.clone()));
                    }
                    continue;
                }
                let library = program.foreign.library_of(&routine);
                if takes_address || library.is_none_or(|at| program.foreign.libraries[at].keeps_addresses) {
                    keepers.insert(routine.clone());
                }
                for place in call.args.iter().filter_map(Arg::place) {
                    given.entry((id, place.var)).or_default().insert(routine.clone());
                }
            }
        }
        mark_actuals(program, calls, &mut given);
        Exposure { gets_scratch: has_shared_scratch(program, &given), given, keepers, overrun }
    }
}

fn has_shared_scratch(program: &Program, given: &Marks<String>) -> bool {
    let mut found = false;
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Do(counted) = &stmt.kind else { return };
            found |= counted.directive.iter().flat_map(|directive| &directive.private).any(|&var| {
                let is_own = matches!(unit.vars[var].storage, Storage::Local | Storage::Automatic);
                (unit.vars[var].is_array() || !unit.vars[var].ty.is_value())
                    && (!is_own || given.contains_key(&(id, var)))
            });
        });
    }
    found
}
