//! What a nest checks as it runs, where its independence or its clauses are not proved.

use std::collections::BTreeSet;

use oxyc_ir::source::Span;
use oxyc_ir::{UnitId, VarId};

use super::claims::Claim;
use crate::footprint::beliefs::Belief;

/// A variable whose reads and writes the iterations note, so that the PEs can compare them.
#[derive(Clone, Debug, PartialEq)]
pub struct Shadow {
    pub var: VarId,
    pub claim: Claim,
    /// Whether an iteration may read what it has not written. If not, only its writes are noted.
    pub is_exposed: bool,
    /// Whether what the loop leaves in it may be read.
    pub is_kept: bool,
    /// Whether it is shadowed only if the PEs' sections of it turn out to conflict.
    pub is_on_conflict: bool,
}

#[derive(Default)]
pub struct Checks {
    pub shadows: Vec<Shadow>,
    /// The position of the loop whose iterations they keep apart.
    pub level: usize,
    /// Whether all iterations touch the same elements of them, in the same order.
    pub is_alike: bool,
    /// The variables that settle which elements those are, if the loop writes none of them.
    pub rests_on: Option<Vec<VarId>>,
    /// The elements that a stale value may lead out of their arrays.
    pub confinements: Vec<Belief>,
    /// The `DO` loops and the allocations that it may make huge.
    pub stale_sizes: Vec<(UnitId, Span)>,
    /// Whether a stale value could end the program at a run-time check, so that the loop is replicated after all.
    pub is_barred: bool,
    /// Whether `INDEPENDENT` claims that PEs do not conflict in the arrays that may depend.
    pub is_claimed: bool,
    /// The variables of which a clause may be false.
    pub suspects: BTreeSet<VarId>,
    /// Whether one seems to be false, though the plan does not rest on it.
    pub is_doubted: bool,
    /// The statements that go on to read a private variable after the loop, with their names for it.
    pub readers: Vec<(Span, VarId)>,
}

impl Shadow {
    /// Whether a PE may go on with a value that another PE should have replaced.
    pub fn may_be_stale(&self) -> bool {
        self.is_exposed && self.claim != Claim::Private
    }
}

impl Checks {
    pub fn are_none(&self) -> bool {
        self.shadows.is_empty() && self.suspects.is_empty()
    }

    pub fn shadow_of(&self, var: VarId) -> Option<&Shadow> {
        self.shadows.iter().find(|shadow| shadow.var == var)
    }
}
