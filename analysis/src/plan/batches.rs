//! Reductions of inner loops that are merged for many outer iterations at once. The outer loop's
//! body is divided after each such loop, and each part runs for a batch of iterations in turn.

use std::collections::BTreeSet;

use oxyc_ir::{Type, VarId};

use super::arrays::{ArrayPlan, Treatment};
use super::draft::Draft;
use super::nest::{Batch, Merge, Nest};
use crate::cfg::tangles;
use crate::footprint::ScopeId;
use crate::liveness::Liveness;

impl<'p> Draft<'_, 'p> {
    pub(super) fn batches(&self, nest: &Nest<'p>, arrays: &[ArrayPlan]) -> Option<Vec<Batch>> {
        let (instance, footprint, body, root) = (self.instance, self.footprint, self.body(), &nest.loops[0]);
        let merging: Vec<_> = nest.loops[1..].iter().filter(|inner| !inner.merges.is_empty()).collect();
        let is_plain = nest.stamps.is_empty()
            && nest.deferred_arrays.is_empty()
            && root.merges.iter().all(|merge| merge.1 != Merge::Deferred)
            && root.inductions.is_empty()
            && nest.handler.is_none()
            && nest.wavefront.is_none();
        if merging.is_empty() || root.counted().is_none() || !is_plain || !tangles(body).is_empty() {
            return None;
        }
        let shared: Vec<ScopeId> = nest.loops.iter().map(|each| each.scope).collect();
        let is_unordered = |array: &ArrayPlan| match array.treatment {
            Treatment::Regular => array.group.pairs().into_iter().all(|[(_, write), (_, other)]| {
                footprint.sections_are_separate([write, other], self.root, &shared)
                    || !footprint.may_meet(write, other, None)
            }),
            _ => matches!(array.treatment, Treatment::Read | Treatment::Sum(_)),
        };
        let liveness = Liveness::new(instance.effects, instance.id, body, &BTreeSet::new());
        let scalars = footprint
            .within(self.root)
            .filter(|each| each.writes && each.subscripts.is_empty())
            .map(|each| each.var);
        let scalars: BTreeSet<VarId> = scalars
            .filter(|&var| {
                !root.merges.iter().any(|merge| merge.0 == var && matches!(merge.1, Merge::Reduce(_)))
            })
            .collect();
        let is_private = |&var: &VarId| {
            let loc = instance.loc(var);
            instance.unit().vars[var].ty != Type::Char
                && !liveness.at_entry().contains(&loc)
                && !self.planner.live_out.is_live(instance.id, self.stmt, loc)
        };
        if !arrays.iter().all(is_unordered) || !scalars.iter().all(is_private) {
            return None;
        }
        let batch = |inner: &&super::nest::Shared| {
            let end = body.iter().position(|stmt| stmt.id == inner.stmt.id)? + 1;
            let kept =
                scalars.iter().copied().filter(|&var| liveness.is_live_after(inner.stmt, instance.loc(var)));
            Some(Batch { end, kept: kept.collect() })
        };
        merging.iter().map(batch).collect()
    }
}
