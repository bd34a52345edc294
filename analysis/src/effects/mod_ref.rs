//! The mod/ref sets of statements: what they write and read, by themselves and through calls.

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, Call, Callee, Expr, Intent, Place, Stmt, StmtKind, UnitId, VarId};

use super::{Effects, ModRef};
use crate::alias_classes::Loc;
use crate::operands::{arg_exprs, intent, loads, place_of, section_exprs, shape_exprs};

impl ModRef {
    /// What a statement does itself, if it calls nothing and each name has storage of its own. This serves for code that
    /// a pass is still making, whose [`Effects`] are not known.
    pub fn by_name(stmt: &Stmt) -> ModRef {
        let mut mod_ref = ModRef::default();
        for part in visit::parts(stmt) {
            let mut read = |place: &Place| mod_ref.read(Loc::Var(place.var));
            match part {
                Part::Place(place) => place.indices().flat_map(loads).for_each(read),
                Part::Expr(_) => visit::places(part, &mut read),
            }
        }
        let (var, is_whole) = match &stmt.kind {
            StmtKind::Assign(place, _) => (place.var, place.is_whole()),
            StmtKind::Do(counted) => (counted.var, true),
            _ => return mod_ref,
        };
        mod_ref.writes.insert(Loc::Var(var));
        mod_ref.overwritten.extend(is_whole.then_some(Loc::Var(var)));
        mod_ref
    }
}

impl Effects<'_> {
    /// What the statement does itself and through calls, leaving out its blocks.
    pub fn of_stmt(&self, unit: UnitId, stmt: &Stmt) -> ModRef {
        let mut mod_ref = ModRef::default();
        let mut evaluated: Vec<&Expr> = Vec::new();
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                evaluated.extend(place.indices().chain([value]));
                self.assign(unit, place.var, &mut mod_ref);
            }
            StmtKind::Call(call) => {
                evaluated.extend(call.args.iter().flat_map(arg_exprs));
                self.call(unit, call, &mut mod_ref);
            }
            StmtKind::Allocate(var) => {
                evaluated.extend(shape_exprs(&self.program.units[unit].vars[*var]));
                mod_ref.writes.insert(self.classes.loc(unit, *var));
            }
            StmtKind::Bind(view, place) => {
                evaluated.extend(shape_exprs(&self.program.units[unit].vars[*view]).chain(place.indices()));
                mod_ref.read(self.classes.loc(unit, place.var));
                mod_ref.writes.insert(self.classes.loc(unit, place.var));
            }
            kind => {
                evaluated.extend(visit::parts(stmt).into_iter().filter_map(|part| match part {
                    Part::Expr(expr) => Some(expr),
                    Part::Place(_) => None,
                }));
                if let StmtKind::Do(counted) = kind {
                    self.assign(unit, counted.var, &mut mod_ref);
                    if let Some(section) = place_of(counted) {
                        let mut changing = self.of_block(unit, &counted.body).writes;
                        changing.insert(self.classes.loc(unit, counted.var));
                        let named = section_exprs(section)
                            .flat_map(loads)
                            .map(|place| self.classes.loc(unit, place.var));
                        named.filter(|loc| !changing.contains(loc)).for_each(|loc| mod_ref.read(loc));
                    }
                }
            }
        }
        for place in evaluated.into_iter().flat_map(loads) {
            mod_ref.read(self.classes.loc(unit, place.var));
        }
        for part in self.classes.addressed.into_iter().flat_map(|_| visit::parts(stmt)) {
            visit::vars(part, &mut |var| {
                let inputs = self.program.units[unit].inputs_of(var).into_iter();
                inputs.for_each(|input| mod_ref.read(self.classes.loc(unit, input)));
            });
        }
        mod_ref
    }

    /// All that the block may read and write. `exposed` and `overwritten` are left empty.
    pub fn of_block(&self, unit: UnitId, block: &[Stmt]) -> ModRef {
        let mut all = ModRef::default();
        visit::stmts(block, &mut |stmt| {
            let mod_ref = self.of_stmt(unit, stmt);
            all.reads.extend(mod_ref.reads);
            all.writes.extend(mod_ref.writes);
        });
        all
    }

    fn assign(&self, unit: UnitId, var: VarId, mod_ref: &mut ModRef) {
        let loc = self.classes.loc(unit, var);
        mod_ref.writes.insert(loc);
        if self.classes.is_unshared_scalar(self.program, unit, var) {
            mod_ref.overwritten.insert(loc);
        }
    }

    fn call(&self, unit: UnitId, call: &Call, mod_ref: &mut ModRef) {
        let loc_of = |arg: &Arg| arg.place().map(|place| self.classes.loc(unit, place.var));
        if let Callee::Runtime(function) = call.callee {
            for (arg, &param) in call.args.iter().zip(function.params) {
                let Some(place) = arg.place() else { continue };
                let loc = self.classes.loc(unit, place.var);
                match intent(param, arg) {
                    Intent::In => mod_ref.read(loc),
                    Intent::Out => self.assign(unit, place.var, mod_ref),
                    Intent::InOut => {
                        mod_ref.read(loc);
                        mod_ref.writes.insert(loc);
                    }
                }
            }
        }
        call.addresses(&self.program.units[unit]).for_each(|var| mod_ref.read(self.classes.loc(unit, var)));
        let targets = self.calls.targets(unit, &call.callee);
        let held = targets.externals.iter().flat_map(|routine| self.held_by(unit, routine));
        // A program keeps its directives only if no address leads foreign code any further than its arguments.
        let addressed = self.classes.addressed.filter(|_| !self.program.has_directives);
        let reached = call.args.iter().filter_map(loc_of).chain(addressed.map(Loc::Class));
        for loc in reached.filter(|_| targets.foreign).chain(held) {
            mod_ref.read(loc);
            mod_ref.writes.insert(loc);
        }
        for (reads, writes) in targets.externals.iter().map(|routine| self.reach_of(routine)) {
            reads.into_iter().chain(writes.iter().copied()).for_each(|class| mod_ref.read(Loc::Class(class)));
            mod_ref.writes.extend(writes.into_iter().map(Loc::Class));
        }
        let certain = targets.units.len() == 1 && !targets.foreign;
        for &callee in &targets.units {
            let declared = &self.program.units[callee];
            let actual =
                |param: VarId| call.args.get(declared.params.iter().position(|&other| other == param)?);
            let here = |&loc: &Loc| match loc {
                Loc::Class(_) => Some(loc),
                Loc::Var(param) => loc_of(actual(param)?),
            };
            let replaced = |&&loc: &&Loc| match loc {
                Loc::Class(_) => certain,
                Loc::Var(param) => matches!(actual(param), Some(Arg::Ref(place)) if certain
                    && self.classes.is_unshared_scalar(self.program, unit, place.var)
                    && self.program.units[unit].vars[place.var].ty == declared.vars[param].ty),
            };
            let summary = &self[callee].mod_ref;
            mod_ref.reads.extend(summary.reads.iter().filter_map(here));
            mod_ref.writes.extend(summary.writes.iter().filter_map(here));
            mod_ref.exposed.extend(summary.exposed.iter().filter_map(here));
            mod_ref.overwritten.extend(summary.overwritten.iter().filter(replaced).filter_map(here));
        }
        if let Some(result) = call.result {
            self.assign(unit, result, mod_ref);
        }
    }
}
