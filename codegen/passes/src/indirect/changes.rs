//! What some statements may change, and whether that includes what an expression reads.
//!
//! It needs no analysis of the program. Storage that has a second name is told apart by type alone.

use std::collections::{BTreeSet, HashSet};

use oxyc_analysis::operands::intent;
use oxyc_ir::library::{DOPE_DEALLOCATE, DOPE_RELEASE, LOC};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, Callee, Dope, Effect, Expr, ExprKind, Field, Intent, Place, Records, Stmt, StmtKind, Storage, Type,
    Unit, VarId,
};

/// The variables of a unit that nothing but their own names lead to.
pub struct Privacy {
    taken: HashSet<VarId>,
}

impl Privacy {
    pub fn new(unit: &Unit) -> Privacy {
        let (mut taken, mut named) = (HashSet::new(), Vec::new());
        super::names::each(&unit.body, &mut |var| named.push(var));
        let mut bases = HashSet::new();
        let mut search = |part: Part| {
            visit::exprs(part, &mut |expr| {
                if let ExprKind::Field(var, Field::Base) = expr.kind {
                    bases.insert(var);
                }
            })
        };
        let used = unit.vars.values().zip(super::names::with_inputs(unit, named)).filter(|each| each.1);
        used.flat_map(|(var, _)| var.shape_exprs()).map(Part::Expr).for_each(&mut search);
        visit::stmts(&unit.body, &mut |stmt| {
            visit::parts(stmt).into_iter().for_each(&mut search);
            match &stmt.kind {
                StmtKind::Bind(_, place) => taken.extend([place.var]),
                StmtKind::Call(call) if call.callee == Callee::Runtime(&LOC) => {
                    taken.extend(call.args.iter().filter_map(Arg::place).map(|place| place.var))
                }
                _ => {}
            }
        });
        Privacy { taken: &taken | &bases }
    }

    /// Whether its address is read.
    pub fn is_taken(&self, var: VarId) -> bool {
        self.taken.contains(&var)
    }

    pub fn covers(&self, unit: &Unit, var: VarId) -> bool {
        let declared = &unit.vars[var];
        matches!(declared.storage, Storage::Local | Storage::Value | Storage::Automatic)
            && !declared.addressed
            && !self.taken.contains(&var)
    }
}

/// A unit, with what it takes to judge its places.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub records: &'a Records,
    pub unit: &'a Unit,
    pub privacy: &'a Privacy,
}

#[derive(Default)]
pub struct Changes {
    /// Those that are assigned or passed by name.
    pub vars: BTreeSet<VarId>,
    /// Those that get new bounds.
    shapes: BTreeSet<VarId>,
    /// The types that are assigned to storage which may have a second name.
    stored: BTreeSet<Type>,
    /// Whether any such storage may change.
    is_open: bool,
    /// Whether storage is freed that may hold any type.
    frees: bool,
}

/// The same, for what the value of an expression rests on.
#[derive(Default)]
pub struct Reads {
    vars: Vec<VarId>,
    shapes: Vec<VarId>,
    stored: Vec<Type>,
    /// Whether any of it lies at an address.
    is_indirect: bool,
}

impl Setting<'_> {
    fn shared_type(self, place: &Place) -> Option<Type> {
        let ty = || self.records.type_of(self.unit.vars[place.var].ty, place);
        (!self.privacy.covers(self.unit, place.var)).then(ty)
    }

    pub fn changes(self, block: &[Stmt]) -> Changes {
        let mut changes = Changes::default();
        visit::stmts(block, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(place, _) => changes.write(self, place),
            StmtKind::Do(counted) => changes.write(self, &Place::of(counted.var)),
            StmtKind::Allocate(var) | StmtKind::Bind(var, _) => {
                changes.vars.insert(*var);
                changes.shapes.insert(*var);
            }
            StmtKind::Call(call) => {
                call.result.into_iter().for_each(|var| changes.write(self, &Place::of(var)));
                let function =
                    if let Callee::Runtime(function) = call.callee { Some(function) } else { None };
                changes.is_open |= !function.is_some_and(|function| {
                    matches!(function.effect, Effect::Pure | Effect::Output | Effect::Stop)
                        || Dope::is_tended_by(function)
                });
                if function.is_some_and(|function| [&DOPE_DEALLOCATE, &DOPE_RELEASE].contains(&function)) {
                    call.args[0].place().into_iter().for_each(|dope| changes.free(self, dope));
                }
                for (position, arg) in call.args.iter().enumerate() {
                    let is_input =
                        function.is_some_and(|own| intent(own.params[position], arg) == Intent::In);
                    arg.place()
                        .filter(|_| !is_input)
                        .into_iter()
                        .for_each(|place| changes.write(self, place));
                }
            }
            _ => {}
        });
        changes
    }

    pub fn reads(self, expr: &Expr) -> Reads {
        let mut reads = Reads::default();
        self.gather(expr, &mut reads);
        reads
    }

    /// What says where a variable lies.
    pub fn whereabouts(self, var: VarId) -> Reads {
        self.reads(&Expr::field(var, Field::Base))
    }

    fn gather(self, expr: &Expr, reads: &mut Reads) {
        visit::places(Part::Expr(expr), &mut |place| {
            reads.vars.push(place.var);
            reads.is_indirect |= self.unit.vars[place.var].is_indirect();
            reads.stored.extend(self.shared_type(place));
        });
        visit::vars(Part::Expr(expr), &mut |var| {
            if !reads.shapes.contains(&var) {
                reads.shapes.push(var);
                let declared = &self.unit.vars[var];
                declared
                    .shape_exprs()
                    .filter(|_| declared.is_indirect())
                    .for_each(|each| self.gather(each, reads));
            }
        });
    }
}

impl Changes {
    fn write(&mut self, setting: Setting, place: &Place) {
        self.vars.insert(place.var);
        match setting.shared_type(place) {
            Some(ty) if ty.is_value() => _ = self.stored.insert(ty),
            // Bytes may be those of anything.
            Some(_) => self.is_open = true,
            None => {}
        }
    }

    /// Other pointers may lead to what a dope had.
    fn free(&mut self, setting: Setting, dope: &Place) {
        match setting.records.dope_at(&setting.unit.vars[dope.var], dope) {
            Some(mark) if mark.ty.is_value() => _ = self.stored.insert(mark.ty),
            _ => self.frees = true,
        }
    }

    /// What a caller sees of these changes, if it passes those variables to be written.
    pub fn seen_by_caller(&self, passed: BTreeSet<VarId>) -> Changes {
        Changes { vars: passed, shapes: BTreeSet::new(), stored: self.stored.clone(), ..*self }
    }

    pub fn spare(&self, reads: &Reads) -> bool {
        !(reads.vars.iter().any(|var| self.vars.contains(var))
            || self.frees && reads.is_indirect
            || reads.shapes.iter().any(|var| self.shapes.contains(var))
            || reads.stored.iter().any(|ty| self.is_open || self.stored.contains(ty)))
    }
}

impl Reads {
    pub fn add_shape(&mut self, var: VarId) {
        self.shapes.push(var);
    }
}
