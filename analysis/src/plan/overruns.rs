//! What a nest needs so as to be right when subscripts pass their declared bounds.
//!
//! The runtime takes sections by the storage that they reach, and compares them where they wrap from one column
//! into another. What is left is what the runtime cannot see, or cannot undo.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::VarId;

use super::arrays::{ArrayPlan, Treatment};
use super::draft::{Draft, Refusal};
use super::nest::{Access, Nest, Role};
use crate::alias_classes::{Loc, Root};
use crate::footprint::Reference;
use crate::footprint::beliefs::{Belief, Locating};
use crate::footprint::index_arrays::IndexSection;
use crate::footprint::overruns::RangeTest;
use crate::footprint::section::Ranges;

impl<'p> Draft<'_, 'p> {
    /// The sections of scratch arrays, and of those that the symbol handler inspects, which sees no other array.
    /// Also those of arrays that are only read, if the nest writes a scalar beside them.
    pub(super) fn probes(
        &self,
        arrays: &[ArrayPlan],
        index_arrays: &BTreeSet<VarId>,
        ranges: &mut Ranges,
    ) -> Vec<Access> {
        let (instance, footprint) = (self.instance, self.footprint);
        let may_stray = |each: &&Reference| {
            let is_own = matches!(each.loc, Loc::Class(_));
            self.planner.live_out.aliases.has_neighbours(instance.effects, instance.id, each.loc)
                && !(is_own && footprint.is_in_bounds(each, 0..each.subscripts.len()))
        };
        let areas = |loc: Loc| {
            let roots = self.planner.live_out.aliases.roots(instance.effects, instance.id, loc).into_iter();
            roots.filter_map(|root| {
                if let Root::Class(class) = root { instance.effects.classes.area(class) } else { None }
            })
        };
        let scalars =
            footprint.within(self.root).filter(|each| each.writes && instance.is_plain_scalar(each.var));
        let changing: BTreeSet<_> =
            scalars.map(|each| each.loc).collect::<BTreeSet<_>>().into_iter().flat_map(areas).collect();
        let is_unseen = |array: &&ArrayPlan| match array.treatment {
            Treatment::Private | Treatment::Shadowed => true,
            Treatment::Read
                if areas(array.group.references[0].1.loc).any(|area| changing.contains(&area)) =>
            {
                true
            }
            _ => array.inspected,
        };
        let mut probes = Vec::new();
        for array in arrays.iter().filter(is_unseen).filter(|_| !self.inside) {
            for bundle in footprint.bundles(array.group.all().filter(may_stray)) {
                let probe = Access {
                    section: footprint.section_of_bundle(&bundle, ranges),
                    role: Role::Plain,
                    reads: false,
                    writes: array.group.writes().next().is_some(),
                    entire: false,
                    spills: false,
                    inspected: false,
                    is_index_array: index_arrays.contains(&bundle.first.var),
                };
                probes.extend((!probes.contains(&probe)).then_some(probe));
            }
        }
        probes
    }

    /// The bounds that the nest's plan rests on, and that no test ahead of it can confirm.
    fn beliefs(&self, nest: &Nest, arrays: &[ArrayPlan], index_arrays: &BTreeSet<VarId>) -> Vec<Belief> {
        let (instance, aliases) = (self.instance, self.planner.live_out.aliases);
        let shared: Vec<_> = nest.loops.iter().map(|each| each.scope).collect();
        let (mut seen, mut beliefs) = (HashSet::new(), Vec::new());
        let is_exposed = |var| nest.checks.shadow_of(var).is_some_and(|shadow| shadow.is_exposed);
        for array in arrays {
            let has_neighbours =
                aliases.has_neighbours(instance.effects, instance.id, array.group.references[0].1.loc);
            for reference in array.group.all() {
                let locating = match array.treatment {
                    Treatment::Private | Treatment::Last(_) if index_arrays.contains(&reference.var) => {
                        Locating::Clamped
                    }
                    // A shadow has the address of each element, and all of the array is at hand.
                    Treatment::Shadowed if !has_neighbours && is_exposed(reference.var) => continue,
                    Treatment::Private | Treatment::Shadowed => Locating::Scratch,
                    _ if array.is_inspected(self, reference) => Locating::Addresses,
                    _ => Locating::Sections,
                };
                let own = self.footprint.beliefs(instance, reference, &shared, locating, has_neighbours);
                beliefs.extend(own.into_iter().filter(|belief| seen.insert(belief.clone())));
            }
        }
        beliefs
    }

    /// The work of a chunk must keep to its bounds: it may run iterations that the serial loop never reaches, on any
    /// data, and the rest of a `COMMON` block may belong to the other stages.
    fn guard_chunk(&self, nest: &mut Nest<'p>, arrays: &[ArrayPlan]) {
        let Some(tentative) = self.stmt.tentative() else { return };
        let (instance, aliases) = (self.instance, self.planner.live_out.aliases);
        let (mut test, mut seen) =
            (RangeTest::new(self.footprint), HashSet::<Belief>::from_iter(nest.beliefs.clone()));
        for reference in arrays.iter().flat_map(|array| array.group.all()) {
            let matters = tentative.may_overshoot
                || tentative.has_neighbours
                    && aliases.has_neighbours(instance.effects, instance.id, reference.loc);
            if matters
                && !tentative.kept.contains(&reference.var)
                && (reference.spills || !test.cover(reference, 0..reference.subscripts.len(), |_| true))
            {
                let beliefs = self.footprint.all_bounds(instance, reference);
                nest.beliefs.extend(beliefs.into_iter().filter(|belief| seen.insert(belief.clone())));
            }
        }
        nest.add_guards(test.conditions());
    }

    /// Adds the tests for what the nest's code takes to be within bounds.
    pub(super) fn guard_bounds(
        &self,
        nest: &mut Nest<'p>,
        arrays: &[ArrayPlan],
        index_arrays: &BTreeSet<VarId>,
    ) -> Result<(), Refusal> {
        let mut test = RangeTest::new(self.footprint);
        for array in arrays {
            for reference in array.group.all() {
                let rank = reference.subscripts.len();
                let dims = match array.treatment {
                    // Batches change the order of the iterations on each PE.
                    Treatment::Regular if !nest.batches.is_empty() => rank.saturating_sub(1),
                    // The symbol handler keeps its reads of scratch arrays within their bounds.
                    Treatment::Private | Treatment::Last(_) if index_arrays.contains(&reference.var) => rank,
                    _ => 0,
                };
                test.cover(reference, 0..dims, |_| true);
            }
        }
        match test.conditions() {
            conditions if self.inside && !conditions.is_empty() => nest.batches.clear(),
            conditions => nest.add_guards(conditions),
        }
        let mut test = RangeTest::new(self.footprint);
        test.cover_beliefs();
        nest.believed = test.conditions();
        nest.beliefs = self.beliefs(nest, arrays, index_arrays);
        self.guard_chunk(nest, arrays);
        // A PE that has given up would miss a merge in the middle of an iteration.
        if !nest.beliefs.is_empty()
            && (self.inside || nest.loops[1..].iter().any(|inner| !inner.merges.is_empty()))
        {
            return Err(Refusal::Unfit);
        }
        let (described, mut index_sections) = (|| nest.description(nest.accesses.iter()), Vec::new());
        self.footprint.add_index_sections(described(), &mut index_sections);
        let of_indices = index_sections.iter().flat_map(IndexSection::exprs);
        let provisos = self.footprint.provisos(described().chain(of_indices).chain(&nest.guards));
        nest.index_sections = index_sections;
        nest.add_guards(provisos);
        if self.inside && !nest.guards.is_empty() { Err(Refusal::Unfit) } else { Ok(()) }
    }
}
