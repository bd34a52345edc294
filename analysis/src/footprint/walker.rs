//! The state of the walk that makes a footprint.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{Callee, Expr, Place, Stmt, UnitId, VarId};

use super::{FactId, Footprint, Node, ScopeId, Shape, SourceId, Sym, Value};
use crate::alias_classes::Loc;
use crate::instance::Instance;
use crate::reduction::Update;

pub(super) struct Walker<'s, 'p> {
    pub instance: &'s Instance<'s, 'p>,
    pub footprint: Footprint<'p>,
    /// Scalars that have been assigned. Others of the unit at hand have their first values.
    pub values: HashMap<Slot, Value>,
    pub invariants: HashMap<Expr, Sym>,
    /// All that the statements may write.
    pub written: BTreeSet<Loc>,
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
