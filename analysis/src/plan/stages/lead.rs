//! The lead: the slice of a loop that finds, ahead of the work, the seeds and the input that each iteration starts from.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::{StmtId, VarId};

use super::body::Body;
use super::jumps::{self, Sequence};
use super::slice::{Slice, Slicer};
use crate::alias_classes::Loc;

pub struct Lead {
    pub slice: Slice,
    /// The variables that it carries. Their values are kept for each iteration.
    pub state: Vec<VarId>,
    /// The others that it writes and that may be read later. They are set back afterwards.
    pub clobbered: Vec<VarId>,
    /// If all that it carries can be jumped ahead, its seeds.
    pub sequences: Option<Vec<Sequence>>,
    pub(super) wanted: BTreeSet<Loc>,
    pub(super) exits: HashSet<StmtId>,
    pub(super) cost: f64,
}

impl Lead {
    /// One that gives some carried values, and that stops at some exits.
    pub(super) fn of(
        body: &Body,
        slicer: &Slicer,
        mut wanted: BTreeSet<Loc>,
        exits: HashSet<StmtId>,
    ) -> Option<Lead> {
        let (instance, index) = (body.instance, body.instance.loc(body.counted.var));
        let slice = loop {
            let slice = slicer.for_lead(instance.id, body.block, &wanted, &exits)?;
            let before = wanted.len();
            wanted.extend(slice.mod_ref.writes.iter().filter(|&&loc| body.is_inherited(loc)));
            if wanted.len() == before {
                break slice;
            }
        };
        let is_read_later = |&&loc: &&Loc| {
            let is_own = loc == index
                || wanted.contains(&loc)
                || body.var(loc).is_some_and(|var| var.temporary && matches!(loc, Loc::Var(_)));
            !is_own && body.is_lasting(loc)
        };
        let size = |&loc: &Loc| body.kept_size(loc);
        let clobbered: Vec<Loc> = slice.mod_ref.writes.iter().filter(is_read_later).copied().collect();
        clobbered.iter().try_for_each(|loc| size(loc).map(drop))?;
        let bytes: u64 = wanted.iter().map(size).sum::<Option<u64>>()?;
        let vars =
            |locs: &mut dyn Iterator<Item = &Loc>| locs.filter_map(|&loc| instance.var_of(loc)).collect();
        let sequences =
            jumps::sequences(body, &slice, &wanted).filter(|_| exits.is_empty() && !slice.kept.is_empty());
        Some(Lead {
            state: vars(&mut wanted.iter()),
            clobbered: vars(&mut clobbered.iter()),
            // Arrays are copied several elements at a time.
            cost: if sequences.is_some() { 0.0 } else { slice.cost + (bytes / 32) as f64 },
            sequences,
            slice,
            wanted,
            exits,
        })
    }
}
