//! What a nest needs so as to be right when subscripts pass their declared bounds.
//!
//! The runtime takes sections by the storage that they reach, and compares them where they wrap from one column
//! into another. What is left is what the runtime cannot see, or cannot undo.

use std::collections::BTreeSet;

use oxyc_frontend::ir::VarId;

use super::arrays::{Storage, Treatment};
use super::draft::{Draft, Refusal};
use super::nest::Nest;
use crate::footprint::Reference;
use crate::footprint::overruns::RangeTest;
use crate::footprint::section::{Ranges, Section};

impl<'p> Draft<'_, 'p> {
    pub(super) fn scratch_sections(&self, arrays: &[Storage], ranges: &mut Ranges) -> Vec<Section> {
        let (scene, footprint) = (self.scene, self.footprint);
        let may_stray = |each: &&Reference| {
            let is_own = matches!(each.loc, crate::cells::Loc::Cell(_));
            self.planner.afterwards.aliases.has_neighbours(scene.effects, scene.id, each.loc)
                && !(is_own && footprint.is_in_bounds(each, 0..each.subscripts.len()))
        };
        let mut sections: Vec<Section> = Vec::new();
        for array in arrays.iter().filter(|array| array.treatment == Treatment::Private && !self.inside) {
            for bundle in footprint.bundles(array.group.all().filter(may_stray)) {
                let section = footprint.section_of_bundle(&bundle, ranges);
                sections.extend((!sections.contains(&section)).then_some(section));
            }
        }
        sections
    }

    /// Adds the tests for what the nest's code takes to be within bounds.
    pub(super) fn presume_bounds(
        &self,
        nest: &mut Nest<'p>,
        arrays: &[Storage],
        steering: &BTreeSet<VarId>,
    ) -> Result<(), Refusal> {
        let mut test = RangeTest::new(self.footprint);
        for array in arrays {
            for reference in array.group.all() {
                let rank = reference.subscripts.len();
                let dims = match array.treatment {
                    // Batches change the order of the iterations on each PE.
                    Treatment::Regular if !nest.batches.is_empty() => rank.saturating_sub(1),
                    // The symbol handler keeps its reads of scratch arrays within their bounds.
                    Treatment::Private | Treatment::Last(_) if steering.contains(&reference.var) => rank,
                    _ => 0,
                };
                test.cover(reference, 0..dims, |_| true);
            }
        }
        match test.conditions() {
            conditions if self.inside && !conditions.is_empty() => nest.batches.clear(),
            conditions => nest.presume(conditions),
        }
        let sections = nest.accesses.iter().map(|access| &access.section).chain(&nest.scratch);
        let described = sections.flat_map(Section::exprs).chain(nest.ranges.iter().flatten());
        let provisos = self.footprint.provisos(described.chain(&nest.presumed));
        nest.presume(provisos);
        if self.inside && !nest.presumed.is_empty() { Err(Refusal::Unfit) } else { Ok(()) }
    }
}
