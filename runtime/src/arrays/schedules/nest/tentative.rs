//! Tentative nests, which are the work of loops that run in [chunks](crate::arrays::schedules::chunks). One runs all
//! its iterations or leaves no trace, and then says which was the first to fail.

use std::cell::Cell;

use super::plan::Plan;
use crate::interface::codes::NestFlags;
use crate::pe::{Pe, collective};

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// No nest ran, or it could not be shared out.
    Refused,
    /// A PE gave up in the iteration with this number, or in one that is not known.
    LostAt(Option<i64>),
    Stands,
}

/// How the latest one went.
pub struct Attempt {
    /// The number of the iteration that is running, where compiled code says it.
    pub slot: Cell<Option<i64>>,
    /// All PEs know it once they have voted.
    pub outcome: Cell<Outcome>,
    /// The axes that it was shared out over.
    pub axes: Cell<u8>,
    /// Whether it had shadows, so that its iterations may leave values for later ones.
    pub has_shadows: Cell<bool>,
    /// Whether its iterations ran where long blocks of an array lie.
    pub follows_blocks: Cell<bool>,
}

impl Attempt {
    pub const fn new() -> Attempt {
        Attempt {
            slot: Cell::new(None),
            outcome: Cell::new(Outcome::Refused),
            axes: Cell::new(0),
            has_shadows: Cell::new(false),
            follows_blocks: Cell::new(false),
        }
    }

    pub fn reset(&self) {
        self.slot.set(None);
        self.outcome.set(Outcome::Refused);
    }

    /// Every PE calls it. `may_fail` is the same on all.
    pub(super) fn vote(&self, pe: &Pe, plan: &Plan, may_fail: bool, has_given_up: bool) {
        const UNKNOWN: i64 = -1;
        let mut first =
            if has_given_up { self.slot.get().unwrap_or(UNKNOWN) } else { i64::MAX }.to_le_bytes();
        if may_fail {
            collective::all_reduce(pe, pe.team(plan.scope.axes), &mut first, &mut |into, from| {
                let slot = |bytes: &[u8]| i64::from_le_bytes(bytes.as_chunks().0[0]);
                into.copy_from_slice(&slot(into).min(slot(from)).to_le_bytes());
            });
        }
        self.outcome.set(match i64::from_le_bytes(first) {
            i64::MAX => Outcome::Stands,
            first => Outcome::LostAt((first != UNKNOWN).then_some(first)),
        });
        self.axes.set(plan.axes());
        self.has_shadows.set(plan.has(NestFlags::SHADOWS));
        self.follows_blocks.set(plan.loops[0].follows_blocks());
    }
}
