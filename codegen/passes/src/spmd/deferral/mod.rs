//! Gives each loop with ordered [sums](super::sums) a second version, which hands the terms of its updates to the
//! runtime. The routines that it calls to make updates get such versions too.
//!
//! This comes after the checks of speculative nests, which look for the places that the updates name.

mod buffers;
mod marks;
mod steps;
mod strips;
mod updates;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use marks::lift_marks;
use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::effects::Effects;
use oxyc_ir::{
    Arg, Block, Call, Callee, EntityRef, Program, StmtId, StmtKind, Unit, UnitId, VarId, build, visit,
};
pub use steps::Target;

use super::runtime as rt;
use buffers::Buffers;

/// A loop whose second version is still to be made.
pub struct Deferral {
    pub unit: UnitId,
    /// Its number in its nest.
    pub number: usize,
    /// The test of the `IF` that stands round its first version.
    pub is_direct: VarId,
    /// Of a loop with sums of both kinds: the test that chooses a third version, which defers only for its scalars.
    pub mixed: Option<VarId>,
    pub targets: Vec<(VarId, Target)>,
    pub procedures: BTreeMap<VarId, Callee>,
}

/// What some code is to defer.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Task {
    unit: UnitId,
    number: usize,
    targets: BTreeMap<Loc, Target>,
    /// What the unit's dummy procedures stand for.
    procedures: BTreeMap<VarId, Callee>,
}

struct Versions<'e, 'p> {
    effects: &'e Effects<'p>,
    /// These become units in this order, after the program's own.
    made: Vec<Unit>,
    /// The unit of the program that each was made of.
    origins: Vec<UnitId>,
    known: HashMap<Task, UnitId>,
}

pub fn add(program: &mut Program, analyses: &Analyses, deferrals: &[Deferral]) {
    if deferrals.is_empty() {
        return;
    }
    let effects = analyses.effects(program);
    let mut versions =
        Versions { effects: &effects, made: Vec::new(), origins: Vec::new(), known: HashMap::new() };
    let by_test: HashMap<_, _> = deferrals.iter().map(|each| ((each.unit, each.is_direct), each)).collect();
    let mut changed = BTreeMap::new();
    for id in deferrals.iter().map(|each| each.unit) {
        changed.entry(id).or_insert_with(|| {
            let mut unit = program.units[id].clone();
            let mut body = std::mem::take(&mut unit.body);
            visit::rewrite(&mut body, &mut |mut stmt, block| {
                if let StmtKind::If(test, direct, deferring) = &mut stmt.kind
                    && let Some(deferral) = test.as_var().and_then(|var| by_test.get(&(id, var)))
                {
                    *deferring = versions.of_loop(&mut unit, deferral, direct);
                }
                block.push(stmt);
            });
            Unit { body, ..unit }
        });
    }
    let made = versions.made;
    changed.into_iter().for_each(|(id, unit)| program.units[id] = unit);
    made.into_iter().for_each(|unit| _ = program.units.push(unit));
}

impl Versions<'_, '_> {
    /// Makes the second version, and leaves the first without its marks.
    fn of_loop(&mut self, unit: &mut Unit, deferral: &Deferral, direct: &mut Block) -> Block {
        let Deferral { unit: id, number, targets, procedures, .. } = deferral;
        let mut version = |unit: &mut Unit, has_arrays: bool| {
            let targets = targets.iter().filter(|each| has_arrays || matches!(each.1, Target::Scalar(_)));
            let targets =
                targets.map(|&(var, target)| (self.effects.classes.loc(*id, var), target)).collect();
            let task = Task { unit: *id, number: *number, targets, procedures: procedures.clone() };
            let mut deferring = direct.clone();
            build::relabel(unit, &mut deferring);
            marks::remove_calls(&mut deferring, &rt::SUMS_SET, *number);
            self.buffers(unit, &task, &mut deferring).marked(deferring)
        };
        let mut deferring = version(unit, true);
        if let Some((test, first)) = deferral.mixed.zip(direct.first()) {
            let mut code = build::Code::new(first.span);
            let mixed = version(unit, false);
            code.push(StmtKind::If(unit.load(test), mixed, deferring));
            deferring = code.block;
        }
        marks::remove_calls(direct, &rt::SUMS_TIME, *number);
        deferring
    }

    /// The unit of the program whose variables and effects a unit has.
    fn origin(&self, id: UnitId) -> UnitId {
        id.index().checked_sub(self.effects.program.units.len()).map_or(id, |made| self.origins[made])
    }

    /// Has a block call the versions of its callees, and gives what rewrites its own updates.
    fn buffers<'u>(&mut self, unit: &'u mut Unit, task: &Task, block: &mut Block) -> Buffers<'u> {
        let mut calls = HashSet::<StmtId>::new();
        visit::stmts_mut(block, &mut |stmt| {
            if let StmtKind::Call(call) = &mut stmt.kind
                && let Some(called) = self.task_of(task, call)
            {
                call.callee = Callee::Unit(self.of_callee(called));
                calls.insert(stmt.id);
            }
        });
        let vars = self.effects.program.units[self.origin(task.unit)].vars.keys();
        let targets = vars.filter_map(|var| Some((var, self.target(task, var)?))).collect();
        Buffers::new(unit, task.number, targets, calls)
    }

    fn target(&self, task: &Task, var: VarId) -> Option<Target> {
        let origin = self.origin(task.unit);
        self.effects.program.units[origin].vars.get(var)?;
        task.targets.get(&self.effects.classes.loc(origin, var)).copied()
    }

    /// What a call's callee is to defer, if anything.
    fn task_of(&self, caller: &Task, call: &Call) -> Option<Task> {
        let known = |callee: &Callee| match callee {
            Callee::Dummy(var) => caller.procedures.get(var).cloned(),
            known => Some(known.clone()),
        };
        let Callee::Unit(unit) = known(&call.callee)? else { return None };
        let (origin, mut targets, mut procedures) =
            (self.origin(unit), caller.targets.clone(), BTreeMap::new());
        targets.retain(|loc, _| matches!(loc, Loc::Class(_)));
        for (arg, &param) in call.args.iter().zip(&self.effects.program.units[origin].params) {
            if let Arg::Procedure(procedure, _) = arg {
                procedures.extend(known(procedure).map(|known| (param, known)));
            }
            targets.extend(
                arg.place().and_then(|place| Some((Loc::Var(param), self.target(caller, place.var)?))),
            );
        }
        targets.retain(|loc, _| self.effects[origin].mod_ref.writes.contains(loc));
        (!targets.is_empty()).then_some(Task { unit, number: caller.number, targets, procedures })
    }

    fn of_callee(&mut self, task: Task) -> UnitId {
        if let Some(&known) = self.known.get(&task) {
            return known;
        }
        let (units, at) = (&self.effects.program.units, self.made.len());
        let original = units.get(task.unit).unwrap_or_else(|| &self.made[task.unit.index() - units.len()]);
        let mut unit = Unit { exported: false, ..original.clone() };
        let id = UnitId::new(units.len() + at);
        self.known.insert(task.clone(), id);
        self.origins.push(self.origin(task.unit));
        self.made.push(unit.clone());
        let mut body = std::mem::take(&mut unit.body);
        unit.body = self.buffers(&mut unit, &task, &mut body).stretch(body);
        self.made[at] = unit;
        id
    }
}
