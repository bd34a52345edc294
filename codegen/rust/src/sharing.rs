//! Decides which variables are ordinary Rust values and which are shared storage.
//!
//! A variable is ordinary unless it may have two names at once. An ordinary one can be lent as shared
//! storage for a call, but never the reverse, so sharing spreads from actual arguments to dummies.

use oxyc_ir::{
    Arg, Call, Callee, Effect, Expr, ExprKind, Field, Intent, Param, Place, PrimaryMap, Program, StmtKind,
    Storage, Type, Unit, UnitId, Var, VarId, visit,
};
use oxyc_passes::calls::{Calls, calls};
use oxyc_passes::convention::{actuals, formals};

use super::dopes::methods;
use super::{behind, data};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    pub shared: bool,
    /// Assigned here or by a callee.
    pub written: bool,
    /// Of a struct or a dope: a statement here changes a part of it, or of what it leads to.
    pub changed: bool,
    /// Passed as `&mut`.
    pub lent: bool,
    /// The runtime or foreign code may hold its address after the call that was given it.
    kept: bool,
    /// A scalar dummy that stands for more than one element of its actual argument.
    spans: bool,
    /// What lies before its first element may be reached through it.
    behind: bool,
    /// Of a logical: it may be given bits other than 0 and 1, and its bits may be passed on.
    takes_bits: bool,
    gives_bits: bool,
}

/// How a dummy argument that is not character is passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Slice,
    /// A struct or a dope that is only read.
    Reference,
    Mutable,
    Shared,
}

pub struct Sharing {
    usage: PrimaryMap<UnitId, PrimaryMap<VarId, Usage>>,
    pub calls: Calls,
    changed: bool,
}

impl Sharing {
    pub fn new(program: &Program) -> Sharing {
        let units = &program.units;
        let mut sharing = Sharing {
            usage: units
                .values()
                .map(|unit| unit.vars.values().map(|_| Usage::default()).collect())
                .collect(),
            calls: Calls::new(program),
            changed: true,
        };
        let calls: PrimaryMap<UnitId, Vec<&Call>> = units.values().map(calls).collect();
        for (id, unit) in units.iter() {
            sharing.read_unit(id, unit);
        }
        while std::mem::take(&mut sharing.changed) {
            for (id, calls) in calls.iter() {
                calls.iter().for_each(|call| sharing.read_call(program, id, call));
            }
        }
        sharing
    }

    pub fn of(&self, unit: UnitId, var: VarId) -> Usage {
        self.usage[unit][var]
    }

    pub fn passing(&self, program: &Program, unit: UnitId, formal: VarId) -> Passing {
        let (var, usage) = (&program.units[unit].vars[formal], self.of(unit, formal));
        match () {
            () if var.storage == Storage::Value => Passing::Value,
            () if usage.shared => Passing::Shared,
            () if usage.written || usage.lent => Passing::Mutable,
            () if var.is_array() => Passing::Slice,
            () if var.ty.is_record() => Passing::Reference,
            () => Passing::Value,
        }
    }

    /// Whether an ordinary variable must be lent as `&mut` for this dummy. If not, a shared dummy
    /// is given a copy.
    pub fn needs_mutable(&self, program: &Program, unit: UnitId, formal: VarId, actual: &Var) -> bool {
        let (var, usage) = (&program.units[unit].vars[formal], self.of(unit, formal));
        match self.passing(program, unit, formal) {
            Passing::Value | Passing::Slice | Passing::Reference => false,
            Passing::Mutable => true,
            Passing::Shared if actual.ty.is_record() => true,
            Passing::Shared => usage.written || (actual.is_array() && (usage.spans || !is_like(var, actual))),
        }
    }

    /// Whether the variable is a Rust `bool`, which is so when nothing depends on its bits.
    pub fn is_bool(&self, program: &Program, unit: UnitId, id: VarId) -> bool {
        let (var, usage) = (&program.units[unit].vars[id], self.of(unit, id));
        let own = matches!(var.storage, Storage::Local | Storage::Value)
            || (var.storage == Storage::Dummy && !usage.written);
        let carries_bits = usage.takes_bits && usage.gives_bits;
        var.ty == Type::BOOL && !var.is_array() && own && !usage.shared && !usage.lent && !carries_bits
    }

    fn read_unit(&mut self, id: UnitId, unit: &Unit) {
        let (open, reentrant) = (unit.exported || self.calls.passed[id], self.calls.reentrant[id]);
        let (usage, kept) = (&mut self.usage[id], self.calls.communicates[id]);
        for (var_id, var) in unit.vars.iter() {
            usage[var_id].shared = match &var.storage {
                Storage::Procedure => false,
                _ if var.addressed || var.optional => true,
                Storage::Automatic if !var.is_array() => true,
                _ if var.ty == Type::Char => true,
                Storage::Area(..) | Storage::View | Storage::Indirect(_) => true,
                Storage::Static(initial) => reentrant || !data::has_literal(var, initial),
                Storage::Dummy => open,
                Storage::Local | Storage::Value | Storage::Automatic => false,
            };
            // What is done to characters is done by calls, in expressions too. Records are never copied to make a slice.
            usage[var_id].written = var.ty == Type::Char || var.ty.is_record() && var.is_array();
        }
        visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(Place { var, .. }, _) | StmtKind::Call(Call { result: Some(var), .. }) => {
                usage[*var].written = true;
            }
            StmtKind::Do(counted) => usage[counted.var].written = true,
            StmtKind::Bind(_, place) => {
                // The runtime may keep the view's address.
                usage[place.var] = Usage {
                    shared: true,
                    written: true,
                    kept,
                    spans: true,
                    behind: true,
                    ..Usage::default()
                };
            }
            _ => {}
        });
        visit::stmts(&unit.body, &mut |stmt| {
            for part in visit::parts(stmt) {
                visit::exprs(part, &mut |expr| match &expr.kind {
                    ExprKind::Field(var, Field::Base | Field::Present) => usage[*var].shared = true,
                    ExprKind::Runtime(function, args) if methods::name(function).is_none() => {
                        share_records(args, usage)
                    }
                    _ => {}
                });
            }
            if let StmtKind::Call(call) = &stmt.kind
                && !matches!(call.callee, Callee::Runtime(function) if methods::name(function).is_some())
            {
                share_records(&call.args, usage);
            }
        });
        for var in changed(unit).into_iter().filter(|&var| unit.vars[var].ty.is_record()) {
            (usage[var].changed, usage[var].written) = (true, true);
        }
        follow_bits(unit, usage);
        behind::arrays(unit).into_iter().for_each(|var| usage[var].behind = true);
    }

    fn mark(&mut self, unit: UnitId, var: VarId, change: impl FnOnce(&mut Usage)) {
        let usage = &mut self.usage[unit][var];
        let before = *usage;
        change(usage);
        usage.shared |= usage.kept || usage.spans;
        self.changed |= *usage != before;
    }

    fn read_call(&mut self, program: &Program, caller: UnitId, call: &Call) {
        let unit = &program.units[caller];
        // The variables passed by address, and whether as `&mut`.
        let mut borrows: Vec<(VarId, bool)> = Vec::new();
        match &call.callee {
            Callee::Unit(callee) => self.read_direct_call(program, caller, *callee, call, &mut borrows),
            Callee::Runtime(function) if methods::name(function).is_some() => {}
            Callee::Runtime(function) => {
                for (param, arg) in function.params.iter().zip(&call.args) {
                    let (Param::Address(intent) | Param::Text(intent), Some(place)) = (param, arg.place())
                    else {
                        continue;
                    };
                    let kept = function.effect == Effect::Communicate && unit.vars[place.var].is_array();
                    // A variable that Rust passes or holds by value has no lasting address.
                    let kept = kept || function.effect == Effect::Watch;
                    self.mark(caller, place.var, |usage| {
                        usage.kept |= kept;
                        usage.written |= kept || *intent != Intent::In;
                    });
                    borrows.push((place.var, *intent != Intent::In));
                }
            }
            Callee::Dummy(_) | Callee::External(_) => {
                let foreign = !matches!(call.callee, Callee::Dummy(var) if !unit.is_address(var));
                let dummies_communicate = self.calls.unknown_communicates;
                for place in call.args.iter().filter_map(Arg::place) {
                    let var = &unit.vars[place.var];
                    self.mark(caller, place.var, |usage| {
                        usage.written = true;
                        usage.kept |= foreign || (dummies_communicate && var.is_array());
                        usage.spans |= is_scalar_dummy(var);
                        usage.behind = true;
                    });
                    borrows.push((place.var, true));
                }
            }
        }
        for &(var, _) in borrows.iter().filter(|(_, mutable)| *mutable) {
            let twice = borrows.iter().filter(|(other, _)| *other == var).count() > 1;
            self.mark(caller, var, |usage| {
                usage.lent = true;
                usage.shared |= twice;
            });
        }
    }

    fn read_direct_call(
        &mut self,
        program: &Program,
        caller: UnitId,
        callee: UnitId,
        call: &Call,
        borrows: &mut Vec<(VarId, bool)>,
    ) {
        let actuals = actuals(&program.units[caller], call);
        for (position, formal) in formals(&program.units[callee]).into_iter().enumerate() {
            let dummy = &program.units[callee].vars[formal];
            if dummy.storage != Storage::Dummy {
                continue;
            }
            let place = match actuals.get(position) {
                Some(Arg::Temp(value)) if value.ty == dummy.ty => continue,
                Some(arg) if arg.place().is_some() => arg.place(),
                _ => None,
            };
            let Some(place) = place else {
                self.mark(callee, formal, |usage| usage.shared = true);
                continue;
            };
            let actual = &program.units[caller].vars[place.var];
            // A value that cannot change during the call may be read before it.
            let constant = dummy.exclusive
                && self.passing(program, callee, formal) == Passing::Value
                && !(actual.is_array() && self.calls.communicates[callee]);
            // Either the dummy or the element that is passed may lie before the start of a slice.
            let is_behind =
                self.of(callee, formal).behind || dummy.is_array() && self.of(caller, place.var).behind;
            let reaches_back = is_behind && !place.is_whole();
            if dummy.ty != actual.ty || reaches_back || (self.of(caller, place.var).shared && !constant) {
                self.mark(callee, formal, |usage| usage.shared = true);
            }
            let inside = self.of(callee, formal);
            self.mark(caller, place.var, |usage| {
                usage.written |= inside.written;
                usage.kept |= inside.kept;
                usage.behind |= inside.behind;
                usage.spans |= is_scalar_dummy(actual) && (inside.spans || !is_like(dummy, actual));
            });
            if !constant {
                borrows.push((place.var, self.needs_mutable(program, callee, formal, actual)));
            }
        }
    }
}

/// The variables that Rust borrows as `&mut` to assign a part, to call a method or to take the value.
fn changed(unit: &Unit) -> Vec<VarId> {
    let mut found = Vec::new();
    visit::stmts(&unit.body, &mut |stmt| {
        match &stmt.kind {
            StmtKind::Assign(place, _) if !place.is_whole() => found.push(methods::root(place)),
            _ => found.extend(methods::called(stmt).map(|(_, receiver, _)| methods::root(receiver))),
        }
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| {
                found.extend(methods::asked_of(expr, &methods::TAKE).map(methods::root))
            });
        }
    });
    found
}

/// A component is passed as a position in its record's storage.
fn share_records(args: &[Arg], usage: &mut PrimaryMap<VarId, Usage>) {
    args.iter()
        .filter_map(Arg::place)
        .filter(|place| place.has_component())
        .for_each(|place| usage[place.var].shared = true);
}

/// The variables of which a value may be a plain copy.
fn originals(value: &Expr) -> Vec<VarId> {
    match &value.kind {
        ExprKind::Load(place) => vec![place.var],
        ExprKind::Select(_, then, otherwise) => [originals(then), originals(otherwise)].concat(),
        _ => Vec::new(),
    }
}

/// Old code keeps characters and numbers in logicals, and moves them by assignment.
fn follow_bits(unit: &Unit, usage: &mut PrimaryMap<VarId, Usage>) {
    let (mut takers, mut givers) = (unit.params.clone(), Vec::from_iter(unit.result));
    visit::stmts(&unit.body, &mut |stmt| {
        match &stmt.kind {
            StmtKind::Assign(place, value) if !originals(value).is_empty() => {
                takers.push(place.var);
                givers.extend(originals(value));
            }
            StmtKind::Call(call) => {
                takers.extend(call.result.filter(|_| !matches!(call.callee, Callee::Runtime(_))));
                for arg in &call.args {
                    match arg {
                        Arg::Temp(value) | Arg::Value(value) => givers.extend(originals(value)),
                        _ => givers.extend(arg.place().map(|place| place.var)),
                    }
                }
            }
            _ => {}
        }
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| match &expr.kind {
                ExprKind::Convert(inner) if expr.ty.is_int() => givers.extend(originals(inner)),
                ExprKind::Runtime(_, args) => {
                    givers.extend(args.iter().filter_map(|arg| Some(arg.place()?.var)))
                }
                _ => {}
            });
        }
    });
    takers.into_iter().for_each(|var| usage[var].takes_bits = true);
    givers.into_iter().for_each(|var| usage[var].gives_bits = true);
}

fn is_scalar_dummy(var: &Var) -> bool {
    var.storage == Storage::Dummy && !var.is_array()
}

/// Whether the dummy is one element of the actual argument.
fn is_like(dummy: &Var, actual: &Var) -> bool {
    // The routines that the compiler makes for a type take a count of elements, and keep to it.
    let is_counted = dummy.temporary && dummy.ty.is_record() && !actual.is_array();
    (!dummy.is_array() || is_counted) && dummy.ty == actual.ty
}
