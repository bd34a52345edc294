//! Which storage an address may lead to, and which statements and units deal in addresses.

use std::collections::HashSet;

use oxyc_analysis::call_graph::{CallGraph, calls_in};
use oxyc_ir::source::Span;
use oxyc_ir::visit;
use oxyc_ir::{
    Callee, Dope, ExprKind, Field, Program, Records, Role, Stmt, StmtKind, Storage, Type, Unit, UnitId,
    VarId, Varying,
};

use super::names;
use crate::convention::{actuals, formals};

/// Whether a statement itself changes where an allocatable or a pointer lies.
pub fn moves_address(records: &Records, unit: &Unit, stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Assign(place, _) => {
            let var = &unit.vars[place.var];
            let is_word = var.temporary && var.is_indirect() && var.ty == Type::LONG && !names::is_view(var);
            is_word || records.dope_at(var, place).is_some()
        }
        StmtKind::Call(call) => {
            matches!(call.callee, Callee::Runtime(function) if Dope::is_tended_by(function))
        }
        _ => false,
    }
}

/// Whether an indirect array is all that a dope describes, whose elements are sure to lie one after another.
pub fn is_packed(records: &Records, unit: &Unit, var: VarId) -> bool {
    let Some(own) = unit.vars[var].indirect() else { return false };
    let ExprKind::Load(word) = &own.base.kind else { return false };
    let is_stored =
        |stride: &oxyc_ir::Expr| matches!(&stride.kind, ExprKind::Load(other) if other.var == word.var);
    own.strides.iter().skip(1).all(is_stored)
        && records.dope_at(&unit.vars[word.var], word).is_some_and(|mark| {
            (mark.role, mark.varying, mark.rank) == (Role::Allocatable, Varying::Nothing, own.strides.len())
        })
}

/// Of a program whose addressed storage has been marked.
pub struct Reach<'a> {
    program: &'a Program,
    calls: &'a CallGraph,
    /// Those whose actual argument may be reached.
    dummies: HashSet<(UnitId, VarId)>,
    /// Those that name no addressed storage and move no address, by themselves or through calls.
    plain: HashSet<UnitId>,
}

impl<'a> Reach<'a> {
    pub fn new(program: &'a Program, calls: &'a CallGraph) -> Self {
        let mut this =
            Reach { program, calls, dummies: HashSet::new(), plain: program.units.keys().collect() };
        for group in calls.groups.iter().rev() {
            let mut known = None;
            while known.replace(this.dummies.len()) != Some(this.dummies.len()) {
                group.iter().for_each(|&id| this.pass_down(id));
            }
        }
        for group in &calls.groups {
            if !group.iter().all(|&id| this.keeps_to_names(id)) {
                group.iter().for_each(|id| _ = this.plain.remove(id));
            }
        }
        this
    }

    fn pass_down(&mut self, id: UnitId) {
        let unit = &self.program.units[id];
        for call in calls_in(unit) {
            for callee in self.calls.targets(id, &call.callee).units {
                for (formal, arg) in
                    formals(&self.program.units[callee]).into_iter().zip(actuals(unit, call).iter())
                {
                    if arg.place().is_some_and(|place| self.covers(id, place.var)) {
                        self.dummies.insert((callee, formal));
                    }
                }
            }
        }
    }

    fn keeps_to_names(&self, id: UnitId) -> bool {
        let unit = &self.program.units[id];
        let mut is_plain =
            unit.vars.values().all(|var| !var.optional) && self.hindrance(id, &unit.body).is_none();
        names::each(&unit.body, &mut |var| {
            is_plain &= !(unit.vars[var].is_indirect() || unit.vars[var].addressed)
        });
        is_plain
    }

    pub fn is_plain(&self, id: UnitId) -> bool {
        self.plain.contains(&id)
    }

    /// Whether an address may lead to a variable's storage.
    pub fn covers(&self, id: UnitId, var: VarId) -> bool {
        let declared = &self.program.units[id].vars[var];
        declared.is_indirect()
            || declared.addressed
            || declared.storage == Storage::Dummy && self.dummies.contains(&(id, var))
    }

    /// The first statement that deals in addresses, and what it does.
    pub fn hindrance(&self, id: UnitId, block: &[Stmt]) -> Option<(Span, String)> {
        let (unit, mut found) = (&self.program.units[id], [None, None]);
        visit::stmts(block, &mut |stmt| {
            let mut is_moving = moves_address(&self.program.records, unit, stmt);
            for part in visit::parts(stmt) {
                visit::exprs(part, &mut |expr| {
                    is_moving |= matches!(expr.kind, ExprKind::Field(_, Field::Base))
                });
            }
            if let StmtKind::Call(call) = &stmt.kind
                && let Some(&callee) =
                    self.calls.targets(id, &call.callee).units.iter().find(|unit| !self.is_plain(**unit))
            {
                let name = oxyc_ir::split_module(&self.program.units[callee].name).1;
                let what = match name.starts_with('_') {
                    true => "it tends an object of a derived type".to_owned(),
                    false => format!("`{name}` reaches arrays by their addresses, and cannot be inlined"),
                };
                found[0].get_or_insert((stmt.span, what));
            }
            if is_moving {
                found[1].get_or_insert((
                    stmt.span,
                    "it allocates, frees or points at storage that outlives an iteration".to_owned(),
                ));
            }
        });
        found.into_iter().flatten().next()
    }
}
