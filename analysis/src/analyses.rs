//! Works out the [`Effects`] of a program, and keeps those of each unit until a pass changes it.
//!
//! A pass does not say what it has changed. The cache compares each unit with a copy, so it cannot go stale.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use oxyc_ir::{Foreign, PrimaryMap, Program, StmtKind, Storage, Unit, UnitId, VarId, timing, visit};

use crate::alias_classes::{AliasClasses, Loc};
use crate::call_graph::{CallGraph, calls_in};
use crate::effects::{Effects, Reaches, UnitEffects};
use crate::environment::LinkEnvironment;
use crate::liveness::Liveness;
use crate::operands::{is_text_buffer, loads, shape_exprs};
use crate::summary::Summaries;

#[derive(Default)]
pub struct Analyses {
    pub environment: LinkEnvironment,
    last: RefCell<Option<Solved>>,
}

/// The last answer, and the program that it was for.
struct Solved {
    units: PrimaryMap<UnitId, Rc<Unit>>,
    /// The name and the size of each area.
    areas: Vec<(Option<String>, u64)>,
    foreign: Foreign,
    classes: Rc<AliasClasses>,
    calls: Rc<CallGraph>,
    reaches: Rc<Reaches>,
    effects: PrimaryMap<UnitId, Rc<UnitEffects>>,
    summaries: Rc<Summaries>,
}

impl Analyses {
    pub fn new(environment: LinkEnvironment) -> Analyses {
        Analyses { environment, last: RefCell::default() }
    }

    pub fn effects<'p>(&self, program: &'p Program) -> Effects<'p> {
        let last = self.last.take();
        let copy = |(id, unit): (UnitId, &Unit)| {
            let old = last.as_ref().and_then(|last| last.units.get(id)).filter(|old| ***old == *unit);
            old.cloned().unwrap_or_else(|| Rc::new(unit.clone()))
        };
        let units: PrimaryMap<UnitId, Rc<Unit>> = program.units.iter().map(copy).collect();
        let areas: Vec<_> = program.areas.values().map(|area| (area.name.qualified(), area.bytes)).collect();
        let is_current = |last: &Solved| {
            units.values().map(Rc::as_ptr).eq(last.units.values().map(Rc::as_ptr))
                && (&areas, &program.foreign) == (&last.areas, &last.foreign)
        };
        let effects = match &last {
            Some(last) if is_current(last) => Effects {
                program,
                classes: last.classes.clone(),
                calls: last.calls.clone(),
                reaches: last.reaches.clone(),
                units: last.effects.clone(),
                summaries: last.summaries.clone(),
            },
            _ => timing::phase("find effects", || {
                self.solve(program, &|effects, id| last.as_ref()?.still_true(&units, effects, id))
            }),
        };
        self.last.replace(Some(Solved {
            units,
            areas,
            foreign: program.foreign.clone(),
            classes: effects.classes.clone(),
            calls: effects.calls.clone(),
            reaches: effects.reaches.clone(),
            effects: effects.units.clone(),
            summaries: effects.summaries.clone(),
        }));
        effects
    }

    /// `known` gives the effects of a unit if they need no working out, once those of its callees are there.
    fn solve<'p>(
        &self,
        program: &'p Program,
        known: &dyn Fn(&Effects, UnitId) -> Option<Rc<UnitEffects>>,
    ) -> Effects<'p> {
        let calls = Rc::new(CallGraph::new(program, &self.environment));
        let mut effects = Effects {
            program,
            classes: Rc::new(AliasClasses::new(program)),
            calls: calls.clone(),
            reaches: Rc::default(),
            summaries: Rc::default(),
            units: program.units.values().map(|_| Rc::default()).collect(),
        };
        // What foreign code reaches by calling back depends on the units' effects, and they on it.
        loop {
            let reaches = Reaches::new(&effects, &self.environment);
            if reaches == *effects.reaches {
                return effects;
            }
            effects.reaches = Rc::new(reaches);
            for group in &calls.groups {
                match group[..] {
                    [id] if !calls.is_recursive(id) => {
                        effects.units[id] =
                            known(&effects, id).unwrap_or_else(|| solve_unit(&effects, id).into())
                    }
                    _ => solve_recursion(&mut effects, group),
                }
            }
        }
    }
}

impl Solved {
    /// A unit's old effects, if all that they were worked out from is as it was.
    fn still_true(
        &self,
        units: &PrimaryMap<UnitId, Rc<Unit>>,
        effects: &Effects,
        id: UnitId,
    ) -> Option<Rc<UnitEffects>> {
        let unit = self.units.get(id).filter(|old| Rc::ptr_eq(old, &units[id]))?;
        let storage = |classes: &AliasClasses, var| {
            (classes.loc(id, var), classes.is_unshared_scalar(effects.program, id, var))
        };
        let params =
            |unit: &Unit| -> Vec<_> { unit.params.iter().map(|&var| (var, unit.vars[var].ty)).collect() };
        let is_as_before = |&callee: &UnitId| {
            let (old, new) = (&self.effects[callee], &effects[callee]);
            (&old.mod_ref, old.side_effects, old.never_returns)
                == (&new.mod_ref, new.side_effects, new.never_returns)
                && params(&self.units[callee]) == params(&units[callee])
        };
        let holds = self.classes.addressed == effects.classes.addressed
            && unit.vars.keys().all(|var| storage(&self.classes, var) == storage(&effects.classes, var))
            && calls_in(unit).into_iter().all(|call| {
                let targets = effects.calls.targets(id, &call.callee);
                !targets.foreign
                    && targets == self.calls.targets(id, &call.callee)
                    && targets.units.iter().all(is_as_before)
            });
        holds.then(|| self.effects[id].clone())
    }
}

/// Solves units that call one another. It keeps to facts that only grow, so that the iteration ends.
fn solve_recursion(effects: &mut Effects, group: &[UnitId]) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in group {
            let mut new = solve_unit(effects, id);
            new.mod_ref.exposed = new.mod_ref.reads.clone();
            new.mod_ref.overwritten.clear();
            new.never_returns = false;
            let mut side_effects = effects[id].side_effects;
            side_effects.join(new.side_effects);
            new.side_effects = side_effects;
            changed |= new != effects[id];
            effects.units[id] = Rc::new(new);
        }
    }
}

fn solve_unit(effects: &Effects, id: UnitId) -> UnitEffects {
    let unit = &effects.program.units[id];
    let mut mod_ref = effects.of_block(id, &unit.body);
    let (written, mut class_vars) = (mod_ref.writes.clone(), BTreeMap::<_, Vec<_>>::new());
    for var in unit.vars.keys() {
        if let Loc::Class(class) = effects.classes.loc(id, var) {
            class_vars.entry(class).or_default().push(var);
        }
    }
    let mut broadcast = BTreeSet::new();
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Broadcast(sections) = &stmt.kind {
            broadcast.extend(sections.iter().map(|section| section.var));
        }
    });
    let liveness = Liveness::new(effects, id, &unit.body, &BTreeSet::new());
    mod_ref.exposed = liveness.at_entry();
    mod_ref.overwritten = liveness.overwritten();
    for place in unit.params.iter().flat_map(|&param| shape_exprs(&unit.vars[param])).flat_map(loads) {
        mod_ref.reads.insert(effects.classes.loc(id, place.var));
        mod_ref.exposed.insert(effects.classes.loc(id, place.var));
    }
    let unset_result = unit.result.map(Loc::Var).filter(|result| !mod_ref.overwritten.contains(result));
    let local_scalar = |loc: Loc| match loc {
        Loc::Var(var) if is_text_buffer(&unit.vars[var]) => None,
        Loc::Var(var) if unit.vars[var].storage == Storage::Local && !unit.vars[var].is_array() => Some(var),
        _ => None,
    };
    let unset: BTreeSet<VarId> =
        mod_ref.exposed.iter().copied().chain(unset_result).filter_map(local_scalar).collect();
    for set in [&mut mod_ref.reads, &mut mod_ref.writes, &mut mod_ref.exposed, &mut mod_ref.overwritten] {
        set.retain(|loc| match *loc {
            Loc::Var(var) => unit.vars[var].storage == Storage::Dummy,
            Loc::Class(_) => true,
        });
    }
    let mut side_effects = effects.side_effects(id, &unit.body);
    let own = unit.vars.iter().filter(|&(var, _)| effects.classes.loc(id, var) == Loc::Var(var));
    let stated = own.filter_map(|(_, var)| Some(var.distribution.as_ref()?.span)).next();
    side_effects.directive = side_effects.directive.or(stated);
    UnitEffects {
        mod_ref,
        side_effects,
        never_returns: effects.always_stops(id, &unit.body),
        unset: unset.into_iter().collect(),
        written,
        broadcast,
        class_vars,
    }
}
