//! The lead: the slice of a loop that finds, ahead of the work, the seeds and the input that each iteration starts from.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::{StmtId, VarId};

use super::body::Body;
use super::jumps::{self, Sequence};
use super::slice::{Slice, Slicer};
use crate::alias_classes::Loc;
use crate::operands::{is_text_buffer, loads, shape_exprs};

/// No larger an array is kept for each iteration.
const LARGEST_STATE: u64 = 1 << 20;
/// What is taken for the size of one whose bounds are not constant.
const ADJUSTABLE: u64 = 256;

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
        let is_carried = |&&loc: &&Loc| {
            let is_text = body.var(loc).is_some_and(is_text_buffer);
            body.exposed.contains(&loc) && !is_text && (body.is_scalar(loc) || !body.is_filled(loc))
        };
        let slice = loop {
            let slice = slicer.for_lead(instance.id, body.block, &wanted, &exits)?;
            let before = wanted.len();
            wanted.extend(slice.mod_ref.writes.iter().filter(is_carried));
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
        let size = |&loc: &Loc| {
            let declared = body.var(loc).filter(|_| body.has_one_name(loc))?;
            let is_fixed = shape_exprs(declared).flat_map(loads).next().is_none();
            let has_end =
                declared.dims.iter().all(|dim| dim.upper.is_some()) && declared.element_bytes().is_some();
            let is_fit = has_end && declared.distribution.is_none() && !body.moves(loc);
            if is_fixed { declared.bytes() } else { Some(ADJUSTABLE) }
                .filter(|&bytes| is_fit && bytes <= LARGEST_STATE)
        };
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
