//! The state of the walk that makes a footprint.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use oxyc_ir::{Callee, Expr, Place, Stmt, StmtId, UnitId, VarId};

use super::{FactId, Footprint, Node, ScopeId, Shape, SourceId, Sym, Value};
use crate::alias_classes::Loc;
use crate::instance::Instance;
use crate::reduction::Update;

pub(super) struct Walker<'s, 'p> {
    pub instance: &'s Instance<'s, 'p>,
    pub footprint: Footprint<'p>,
    /// Scalars that have been assigned. Others of the unit at hand have their first values.
    pub values: Values,
    pub invariants: HashMap<Expr, Sym>,
    /// The bounds of the arrays of the unit at hand, where they are invariant.
    pub shapes: HashMap<VarId, Shape>,
    /// Whether a unit gives an array no other subscript in a dimension than the first.
    pub sweeps: HashMap<(UnitId, VarId, usize), bool>,
    /// All that the statements may write.
    pub written: BTreeSet<Loc>,
    /// The automatic variables that the one loop that is walked allocates. Each iteration has its own, so they are left out.
    pub own_storage: BTreeSet<VarId>,
    /// The assignments that end a run which sets all of a record.
    pub completing: HashSet<StmtId>,
    pub scope: Option<ScopeId>,
    /// Whether what is being evaluated is sure to be, and before anything is written.
    pub at_entry: bool,
    pub facts: Option<FactId>,
    /// Of the reference that is being made.
    pub source: Option<SourceId>,
    pub calls: usize,
    pub nodes: Vec<Node>,
    pub certain: bool,
    pub stmt: Option<&'p Stmt>,
    /// The update that is being walked, and its target.
    pub update: Option<(&'p Place, Update)>,
    /// How many elements the transfer that is being walked skips, and how many it takes.
    pub stretch: Option<[Value; 2]>,
    pub walked: usize,
    /// How many statements that may leave their blocks lie on the way here.
    pub exits: usize,
    /// Whether the expressions that are being evaluated come from a summary.
    pub applies_summary: bool,
}

pub(super) struct Frame {
    /// 0 for the unit at hand.
    pub number: usize,
    pub unit: UnitId,
    pub bindings: HashMap<VarId, Binding>,
    pub shapes: HashMap<VarId, Shape>,
    /// For each dummy, the last element that was named on the way to it.
    pub sources: HashMap<VarId, SourceId>,
}

#[derive(Clone, Debug)]
pub(super) enum Binding {
    Part(Part),
    Scalar(Slot),
    Procedure(Callee),
}

/// A scalar whose value is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Slot {
    /// A variable of the unit at hand.
    Own(VarId),
    /// A callee's local, or an argument's temporary, by the number of the call.
    Inner(usize, VarId),
}

/// Storage of the unit at hand, from one element on.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub var: VarId,
    pub subscripts: Vec<Value>,
    pub spills: bool,
    /// Whether the callee's elements are the variable's own, so that a write replaces one.
    pub alike: bool,
}

/// The values of scalars. Assignments can be taken back, so that a branch costs no more than what it assigns.
#[derive(Default)]
pub(super) struct Values {
    present: HashMap<Slot, Value>,
    /// Each slot that has been changed, with what it held.
    undo: Vec<(Slot, Option<Value>)>,
}

impl Values {
    pub fn get(&self, slot: &Slot) -> Option<&Value> {
        self.present.get(slot)
    }

    pub fn insert(&mut self, slot: Slot, value: Value) {
        self.undo.push((slot, self.present.insert(slot, value)));
    }

    pub fn extend(&mut self, values: impl IntoIterator<Item = (Slot, Value)>) {
        values.into_iter().for_each(|(slot, value)| self.insert(slot, value));
    }

    /// Drops what a call has put in its own slots since a mark.
    pub fn end_call(&mut self, mark: usize, number: usize) {
        let is_own = |entry: &mut (Slot, _)| matches!(entry.0, Slot::Inner(call, _) if call == number);
        self.undo.extract_if(mark.., is_own).for_each(|(slot, _)| _ = self.present.remove(&slot));
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Takes back all since a mark, and gives the values that it had led to.
    pub fn rewind(&mut self, mark: usize) -> BTreeMap<Slot, Value> {
        let mut reached = BTreeMap::new();
        for (slot, old) in self.undo.drain(mark..).rev() {
            let new = match old {
                Some(old) => self.present.insert(slot, old),
                None => self.present.remove(&slot),
            };
            new.into_iter().for_each(|new| _ = reached.entry(slot).or_insert(new));
        }
        reached
    }
}
