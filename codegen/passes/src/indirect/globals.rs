//! Gives a routine that a `LOOP` calls the modules' allocatables and targets as arguments, in a copy of its own.
//!
//! The copy then deals in no addresses, and the version of the loop can test those arrays with all the others.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::call_graph::calls_in;
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, Call, Callee, Class, Distribution, Expr, Field, Program, Side, Stmt, StmtKind, Storage, Type, Unit,
    UnitId, Var, VarId,
};

use super::names;
use super::reach::{is_packed, moves_address};

/// Of a program whose addressed storage has been marked. With `is_trial`, a call that is passed the variable of a loop
/// counts as one in a `LOOP`.
pub fn pass_globals(program: &mut Program, is_trial: bool) {
    let mut passer = Passer { program, copies: HashMap::new() };
    for id in passer.program.units.keys() {
        let mut body = passer.program.units[id].body.clone();
        if passer.block(id, &mut body, false, &mut is_trial.then(Vec::new)) {
            passer.program.units[id].body = body;
        }
    }
}

/// A routine's copy, and its variables for the globals as they were declared.
type Copied = (UnitId, Vec<(Var, Option<Var>)>);

struct Passer<'p> {
    program: &'p mut Program,
    copies: HashMap<UnitId, Option<Copied>>,
}

/// The dope of a module's allocatable.
fn global_dope(program: &Program, unit: &Unit, var: VarId) -> Option<VarId> {
    let inputs = Vec::from_iter(unit.inputs_of(var));
    let &[dope] = &inputs[..] else { return None };
    let is_global = matches!(unit.vars[dope].storage, Storage::Area(..)) && unit.vars[dope].dope.is_some();
    (is_global && unit.vars[var].ty != Type::Char && is_packed(&program.records, unit, var)).then_some(dope)
}

fn is_passable(program: &Program, unit: &Unit, var: VarId) -> bool {
    let declared = &unit.vars[var];
    match declared.storage {
        Storage::Area(area, _) => declared.addressed && declared.bytes() == Some(program.areas[area].bytes),
        _ => declared.is_indirect() && global_dope(program, unit, var).is_some(),
    }
}

/// The unit's variable that is declared so, which is new if it has none.
fn named(unit: &mut Unit, wanted: Var) -> VarId {
    let is_same = |own: &Var| (&own.storage, own.ty, &own.dims) == (&wanted.storage, wanted.ty, &wanted.dims);
    let known = unit.vars.iter().find(|(_, own)| is_same(own)).map(|each| each.0);
    known.unwrap_or_else(|| unit.vars.push(wanted))
}

impl Passer<'_> {
    /// Says whether a call has changed.
    fn block(
        &mut self,
        id: UnitId,
        block: &mut [Stmt],
        is_shared: bool,
        counters: &mut Option<Vec<VarId>>,
    ) -> bool {
        let mut is_changed = false;
        for stmt in block {
            let (is_inside, depth) =
                (is_shared || stmt.has_directive(), counters.as_ref().map_or(0, Vec::len));
            match &mut stmt.kind {
                StmtKind::Do(counted) => counters.iter_mut().for_each(|all| all.push(counted.var)),
                StmtKind::Call(call) => {
                    let mut passed = call.args.iter().filter_map(Arg::place);
                    let varies = passed.any(|place| {
                        let mut found = false;
                        let counters = counters.as_deref().unwrap_or_default();
                        visit::vars(visit::Part::Place(place), &mut |var| found |= counters.contains(&var));
                        found
                    });
                    is_changed |= (is_shared || varies) && self.call(id, call);
                }
                _ => {}
            }
            stmt.blocks_mut().for_each(|inner| is_changed |= self.block(id, inner, is_inside, counters));
            counters.iter_mut().for_each(|all| all.truncate(depth));
        }
        is_changed
    }

    fn call(&mut self, caller: UnitId, call: &mut Call) -> bool {
        let Callee::Unit(callee) = call.callee else { return false };
        let is_complete = call.args.len() == self.program.units[callee].params.len();
        let Some((copy, globals)) = self.copy_of(callee).filter(|_| is_complete) else { return false };
        let unit = &mut self.program.units[caller];
        for (mut global, dope) in globals {
            if let Some(dope) = dope.map(|dope| named(unit, dope)) {
                global
                    .shape_exprs_mut()
                    .for_each(|expr| visit::rename_part(PartMut::Expr(expr), &mut |var| *var = dope));
            }
            let var = named(unit, global);
            let dims = (0..unit.vars[var].dims.len()).filter(|_| unit.vars[var].is_indirect());
            let bounds = dims.flat_map(|dim| [Side::Lower, Side::Upper].map(|side| Field::Bound(dim, side)));
            call.args.extend(bounds.map(|bound| Arg::Value(Expr::field(var, bound))));
            call.args.push(unit.descriptor(var).handle());
        }
        call.callee = Callee::Unit(copy);
        true
    }

    fn copy_of(&mut self, id: UnitId) -> Option<Copied> {
        if let Some(known) = self.copies.get(&id) {
            return known.clone();
        }
        // A call that leads back here stays as it is.
        self.copies.insert(id, None);
        let original = &self.program.units[id];
        let mut moves = false;
        visit::stmts(&original.body, &mut |stmt| {
            moves |= moves_address(&self.program.records, original, stmt)
        });
        // Two copies would not share what the routine keeps between its calls.
        let keeps =
            original.vars.values().any(|var| matches!(var.storage, Storage::Static(_)) && !var.temporary);
        let has_text = original.vars.values().any(|var| var.has_hidden_length());
        if moves
            || keeps
            || has_text
            || calls_in(original)
                .iter()
                .any(|call| !matches!(call.callee, Callee::Unit(_) | Callee::External(_)))
        {
            return None;
        }
        let mut body = original.body.clone();
        self.block(id, &mut body, true, &mut None);
        let mut unit = Unit { body, exported: false, ..self.program.units[id].clone() };
        let mut globals = BTreeSet::new();
        names::each(&unit.body, &mut |var| {
            globals.extend(is_passable(self.program, &unit, var).then_some(var))
        });
        globals.first()?;
        let declared = |&var: &VarId| {
            (
                unit.vars[var].clone(),
                global_dope(self.program, &unit, var).map(|dope| unit.vars[dope].clone()),
            )
        };
        let passed = globals.iter().map(declared).collect();
        globals.into_iter().for_each(|var| make_dummy(&mut unit, var));
        let mut names = (1..).map(|number| format!("{}_given{number}", unit.name));
        unit.name = names.find(|name| self.program.units.values().all(|other| other.name != *name))?;
        let made = Some((self.program.units.push(unit), passed));
        self.copies.insert(id, made.clone());
        made
    }
}

fn make_dummy(unit: &mut Unit, var: VarId) {
    for dim in 0..if unit.vars[var].is_indirect() { unit.vars[var].dims.len() } else { 0 } {
        let [lower, upper] = [(); 2].map(|()| {
            let bound =
                unit.vars.push(Var { storage: Storage::Value, ..Var::temporary("bound", Type::LONG) });
            unit.params.push(bound);
            unit.load(bound)
        });
        unit.vars[var].dims[dim] = oxyc_ir::Dim::new(lower, upper);
    }
    let own = &mut unit.vars[var];
    (own.storage, own.addressed) = (Storage::Dummy, false);
    own.distribution =
        own.distribution.take().map(|stated| Distribution { class: Class::Inherited, ..stated });
    unit.params.push(var);
}
