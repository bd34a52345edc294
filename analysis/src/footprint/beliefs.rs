//! The declared bounds that a plan believes, for subscripts whose range cannot be found ahead of their loop.
//! They may come from reals, be counted up under a condition, or be read from an array that the loop changes.
//!
//! A nest that has such beliefs is speculative: it checks them as it runs, and is undone if one is false.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::{Place, Storage, UnitId, VarId, visit};

use super::limits::{Evidence, sign};
use super::overruns::SIDES;
use super::{FactId, Footprint, Purpose, Reference, ScopeId, Source, Value};
use crate::call_graph::calls_in;
use crate::instance::Instance;

/// What an element is believed to keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Confines {
    /// The bounds of one dimension.
    Dimension(usize),
    /// The elements that are declared, whatever each subscript is.
    Declared,
    /// Its array's first element, and what follows that.
    Onwards,
    /// The same, as far as the end of the array that the runtime knows there.
    Allocation,
    /// The elements that are declared, where not even a valid program is sure to keep to them.
    Strictly,
    /// So many elements, from its array's first.
    First(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Belief {
    /// The planned unit's variable that is at stake.
    pub var: VarId,
    /// The unit that names the element.
    pub unit: UnitId,
    pub place: Place,
    pub confines: Confines,
    pub writes: bool,
}

/// How a nest finds the elements of an array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Locating {
    Sections,
    /// The symbol handler reports their addresses.
    Addresses,
    /// It need not, for each iteration writes what it reads.
    Scratch,
    /// The same, and the symbol handler reads it, with each subscript kept within its bounds.
    Clamped,
}

impl Footprint<'_> {
    fn has_no_limit(&self, value: &Value, facts: Option<FactId>) -> bool {
        self.most_by(Evidence::IndexArrays, value, facts).is_none()
    }

    fn sources(&self, reference: &Reference) -> impl Iterator<Item = &Source<'_>> {
        let ids = std::iter::successors(reference.source, |&id| self.sources[id].earlier);
        ids.map(|id| &self.sources[id])
    }

    /// Whether only a condition on data keeps a subscript from wrapping into another column, as a mask does at the edges
    /// of a stencil. Where the array is written too, that would set all PEs in conflict, so its bounds are believed.
    pub(super) fn is_masked(&self, reference: &Reference, dim: usize) -> bool {
        let can_check = |each: &Reference| {
            !each.certain
                && !each.spills
                && self.sources(each).next().is_some_and(|last| last.place.is_some())
        };
        let find = || {
            let written: HashSet<VarId> =
                self.references.values().filter(|each| each.writes).map(|each| each.var).collect();
            let mut masked = HashSet::new();
            for each in self.references.values().filter(|each| written.contains(&each.var) && can_check(each))
            {
                let passes = |&dim: &usize| {
                    SIDES.into_iter().any(|side| {
                        self.excess(each, (dim, side), each.facts).and_then(|limit| limit.is_within())
                            == Some(false)
                    })
                };
                masked.extend(
                    (0..each.subscripts.len().saturating_sub(1)).filter(passes).map(|dim| (each.var, dim)),
                );
            }
            masked
        };
        self.purpose == Purpose::Planning
            && can_check(reference)
            && self.masked.get_or_init(find).contains(&(reference.var, dim))
            && !self.is_in_bounds(reference, dim..dim + 1)
    }

    /// Whether a callee names the element, in a way that is checked against the array that the runtime knows.
    pub(super) fn is_named_by_callee(&self, reference: &Reference) -> bool {
        reference.source.is_some_and(|id| !self.sources[id].is_own)
    }

    /// Whether a callee's bounds are believed on the way to a reference.
    pub fn rests_on_belief(&self, reference: &Reference) -> bool {
        self.sources(reference).any(|source| !source.believed.is_empty())
    }

    /// The checks that keep a reference inside its array, whatever its subscripts are.
    pub fn all_bounds(&self, instance: &Instance, reference: &Reference) -> Vec<Belief> {
        let named = |source: &Source| match source.place {
            Some(place) => vec![(source.unit, place.clone())],
            None => elements_reached(instance, source.unit)
                .into_iter()
                .map(|(unit, place)| (unit, place.clone()))
                .collect(),
        };
        let believe = |(unit, place): (UnitId, Place)| {
            let declared = &instance.effects.program.units[unit].vars[place.var];
            let confines =
                if declared.storage == Storage::Dummy { Confines::Allocation } else { Confines::Declared };
            Belief { var: reference.var, unit, place, confines, writes: reference.writes }
        };
        self.sources(reference).flat_map(named).filter(|(_, place)| !place.is_whole()).map(believe).collect()
    }

    /// What must be checked of a reference. `has_neighbours` says whether it may lie in an area with other storage.
    pub fn beliefs(
        &self,
        instance: &Instance,
        reference: &Reference,
        shared: &[ScopeId],
        locating: Locating,
        has_neighbours: bool,
    ) -> Vec<Belief> {
        let (array, rank) = (&self.arrays[&reference.var], reference.subscripts.len());
        let (units, mut found) = (&instance.effects.program.units, Vec::new());
        let mut believe = |unit: UnitId, place: &Place, confines: Confines| {
            found.push(Belief {
                var: reference.var,
                unit,
                place: place.clone(),
                confines,
                writes: reference.writes,
            })
        };
        let is_scratch = matches!(locating, Locating::Scratch | Locating::Clamped);
        for source in self.sources(reference).filter(|_| !is_scratch || !reference.writes || has_neighbours) {
            let Some(place) = source.place else { continue };
            let is_dummy = units[source.unit].vars[place.var].storage == Storage::Dummy;
            for believed in &self.believed[source.believed.clone()] {
                if (is_dummy || rank > 1 || has_neighbours)
                    && self.has_no_limit(&believed.excess, believed.facts)
                {
                    believe(source.unit, place, Confines::Dimension(believed.dim));
                }
            }
        }
        let Some(last) = self.sources(reference).next() else { return found };
        let (spans, is_own) = (self.spans(reference, shared), last.is_own);
        // A symbol handler reports by sections what a call touches, also where that is just the element that is passed.
        let is_by_section = locating == Locating::Sections
            || locating == Locating::Addresses && (!is_own || reference.place.is_none());
        let (mut falls, mut rises) = (false, false);
        for (dim, index) in reference.subscripts.iter().enumerate() {
            if let Some(place) = last.place.filter(|_| self.is_masked(reference, dim)) {
                believe(last.unit, place, Confines::Dimension(dim));
                continue;
            }
            if spans[dim].as_ref().is_some_and(|span| span.lo == span.hi) {
                continue;
            }
            let [low, high] =
                SIDES.map(|side| self.has_no_limit(&(index.clone() * sign(side)), reference.facts));
            let picks_column = match locating {
                Locating::Sections | Locating::Addresses => {
                    is_by_section && spans[dim + 1..].iter().any(Option::is_some)
                }
                Locating::Scratch => false,
                Locating::Clamped => rank > 1 || array.may_be_longer(),
            };
            match last
                .place
                .filter(|place| picks_column && !reference.spills && dim < place.subscripts().len())
            {
                Some(place) if low || high => believe(last.unit, place, Confines::Dimension(dim)),
                _ => (falls, rises) = (falls || low, rises || high),
            }
        }
        // The section of a dummy may be less than its actual argument.
        let is_part = array.is_dummy && is_by_section;
        let has_end =
            is_own && !array.is_understated && array.shape.last().is_some_and(|dim| dim.1.is_some());
        let confines = match () {
            () if !(falls || rises) || !(is_part || has_neighbours) => return found,
            () if has_end && (is_part || !array.is_dummy) => Confines::Declared,
            () if has_neighbours => Confines::Allocation,
            () if falls => Confines::Onwards,
            () => return found,
        };
        for source in self.sources(reference) {
            match source.place {
                Some(place) => believe(source.unit, place, confines),
                None => {
                    for (unit, place) in elements_reached(instance, source.unit) {
                        believe(unit, place, confines);
                    }
                }
            }
        }
        found
    }
}

/// The elements of dummies and of areas that a unit and its callees name.
fn elements_reached<'p>(instance: &Instance<'_, 'p>, start: UnitId) -> Vec<(UnitId, &'p Place)> {
    let (mut seen, mut waiting, mut found) = (BTreeSet::from([start]), vec![start], Vec::new());
    while let Some(id) = waiting.pop() {
        let unit = &instance.effects.program.units[id];
        visit::block_places(&unit.body, &mut |place| {
            let is_outer =
                matches!(unit.vars[place.var].storage, Storage::Dummy | Storage::View | Storage::Area(..));
            found.extend((is_outer && !place.is_whole()).then_some((id, place)));
        });
        for call in calls_in(unit) {
            waiting.extend(
                instance
                    .effects
                    .calls
                    .targets(id, &call.callee)
                    .units
                    .into_iter()
                    .filter(|&id| seen.insert(id)),
            );
        }
    }
    found
}
