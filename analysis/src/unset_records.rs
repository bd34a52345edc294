//! Which local records may have a component read before it is written. The mod/ref sets take a record as one
//! location, which no statement replaces.
//!
//! A component that is an array counts as written once one of its elements is.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, Callee, ExprKind, Intent, Place, Stmt, StmtKind, Type, UnitId, VarId};

use crate::alias_classes::Loc;
use crate::cfg::Cfg;
use crate::effects::Effects;
use crate::liveness::Liveness;
use crate::operands::intent;

/// A component that is no record, by its variable and its offset in that.
type Leaf = (VarId, u64);

/// What some code may read before it writes it, and what it always writes.
type Uses = [BTreeSet<Leaf>; 2];
const READ: usize = 0;
const WRITTEN: usize = 1;

pub struct UnsetRecords<'e, 'p> {
    effects: &'e Effects<'p>,
    /// `None` while the unit is being worked out.
    units: HashMap<UnitId, Option<Rc<Uses>>>,
}

impl<'e, 'p> UnsetRecords<'e, 'p> {
    pub fn new(effects: &'e Effects<'p>) -> Self {
        UnsetRecords { effects, units: HashMap::new() }
    }

    pub fn may_be_read_unset(&mut self, unit: UnitId, record: VarId) -> bool {
        self.of_unit(unit).is_none_or(|uses| uses[READ].iter().any(|leaf| leaf.0 == record))
    }

    fn of_unit(&mut self, unit: UnitId) -> Option<Rc<Uses>> {
        if let Some(known) = self.units.get(&unit) {
            return known.clone();
        }
        self.units.insert(unit, None);
        let effects = self.effects;
        let cfg = Cfg::new(&effects.program.units[unit].body, &|stmt| effects.never_returns(unit, stmt));
        let liveness = Liveness::of_steps(cfg, |stmt| self.of_stmt(unit, stmt), &BTreeSet::new());
        let mut uses = [liveness.at_entry(), liveness.overwritten()];
        let declared = &effects.program.units[unit];
        for bound in declared.vars.values().flat_map(crate::operands::shape_exprs) {
            self.read(unit, Part::Expr(bound), &mut uses);
        }
        self.units.entry(unit).or_default().replace(Rc::new(uses));
        self.units[&unit].clone()
    }

    /// Where a place starts in its variable, and its type, if that variable is one record.
    fn locate(&self, unit: UnitId, place: &Place) -> Option<(u64, Type)> {
        let program = self.effects.program;
        let var =
            Some(&program.units[unit].vars[place.var]).filter(|var| var.ty.is_record() && !var.is_array())?;
        let path = program.records.selected(var.ty, place);
        Some((path.iter().map(|step| step.0.offset).sum(), program.records.type_of(var.ty, place)))
    }

    fn add_leaves(&self, (var, offset): Leaf, ty: Type, leaves: &mut BTreeSet<Leaf>) {
        let Some(record) = self.effects.program.records.of(ty) else {
            leaves.insert((var, offset));
            return;
        };
        record
            .components
            .values()
            .for_each(|own| self.add_leaves((var, offset + own.offset), own.ty, leaves));
    }

    fn add(&self, unit: UnitId, place: &Place, leaves: &mut BTreeSet<Leaf>) {
        if let Some((offset, ty)) = self.locate(unit, place) {
            self.add_leaves((place.var, offset), ty, leaves);
        }
    }

    /// All of a record may be read once its address has been taken.
    fn read(&self, unit: UnitId, part: Part, uses: &mut Uses) {
        visit::exprs(part, &mut |expr| match &expr.kind {
            &ExprKind::Field(var, _) => self.add(unit, &Place::of(var), &mut uses[READ]),
            _ => visit::operands(expr).into_iter().for_each(|operand| {
                if let Part::Place(place) = operand {
                    self.add(unit, place, &mut uses[READ]);
                }
            }),
        });
    }

    fn of_stmt(&mut self, unit: UnitId, stmt: &Stmt) -> Uses {
        let mut uses = Uses::default();
        visit::parts(stmt).into_iter().for_each(|part| self.read(unit, part, &mut uses));
        match &stmt.kind {
            StmtKind::Assign(place, _) => self.add(unit, place, &mut uses[WRITTEN]),
            StmtKind::Bind(_, place) => self.add(unit, &Place::of(place.var), &mut uses[READ]),
            StmtKind::Call(call) => {
                for (position, arg) in call.args.iter().enumerate() {
                    self.pass(unit, &call.callee, (position, arg), &mut uses);
                }
                call.result
                    .into_iter()
                    .for_each(|result| self.add(unit, &Place::of(result), &mut uses[WRITTEN]));
            }
            _ => {}
        }
        uses
    }

    fn pass(&mut self, unit: UnitId, callee: &Callee, (position, arg): (usize, &Arg), uses: &mut Uses) {
        let Some((place, (offset, ty))) =
            arg.place().and_then(|place| Some((place, self.locate(unit, place)?)))
        else {
            return;
        };
        let effects = self.effects;
        let (reads, writes) = match *callee {
            Callee::Runtime(function) => {
                let only_writes =
                    function.params.get(position).is_some_and(|&param| intent(param, arg) == Intent::Out);
                (!only_writes, only_writes)
            }
            Callee::Unit(callee) if let Some(&param) = effects.program.units[callee].params.get(position) => {
                let dummy = &effects.program.units[callee].vars[param];
                let is_alike = dummy.ty == ty && ty.is_record() && !dummy.is_array();
                if let Some(inner) = is_alike.then(|| self.of_unit(callee)).flatten() {
                    for (ours, theirs) in uses.iter_mut().zip(&*inner) {
                        let theirs = theirs.iter().filter(|leaf| leaf.0 == param);
                        ours.extend(theirs.map(|leaf| (place.var, offset + leaf.1)));
                    }
                    return;
                }
                let (summary, loc) = (&effects[callee].mod_ref, effects.classes.loc(callee, param));
                let is_own = loc == Loc::Var(param) && dummy.ty == ty;
                (!is_own || summary.exposed.contains(&loc), is_own && summary.overwritten.contains(&loc))
            }
            _ => (true, false),
        };
        for (leaves, _) in uses.iter_mut().zip([reads, writes]).filter(|each| each.1) {
            self.add(unit, place, leaves);
        }
    }
}
