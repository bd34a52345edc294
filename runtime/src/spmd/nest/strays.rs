//! Nests that run on from one array of a `COMMON` block into others, where the compiler did not look for them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::plan::Access;
use crate::spmd::codes::{mode, nest};
use crate::spmd::exchange::{Kind, Scope, Use};
use crate::spmd::region::Region;
use crate::spmd::section::Extent;

/// What the PEs must fetch besides their sections, if that is enough: the nest only reads there, and writes none
/// of it. `bounds` has each access's extent over all iterations.
pub fn reads(flags: i64, scope: Scope, accesses: &[Access], bounds: &[Extent]) -> Option<Vec<Use>> {
    let is_written = |region: &Rc<Region>| {
        let mut own = accesses.iter().filter(|access| Rc::ptr_eq(&access.section.view.region, region));
        own.any(|access| access.is(mode::WRITE))
    };
    let mut uses = Vec::new();
    for (access, span) in
        accesses.iter().zip(bounds).filter_map(|(access, bound)| Some((access, bound.strays?)))
    {
        if access.is(mode::WRITE | mode::STEERS) || flags & nest::PRIVATE_COMMON != 0 || scope.inside {
            return None;
        }
        let region = Some(&access.section.view.region).filter(|region| region.id != 0);
        for (other, set) in region.into_iter().flat_map(|region| region.neighbours(span)) {
            uses.push((!is_written(&other)).then(|| Use::by_all(&other, Kind::Read, set))?);
        }
    }
    (flags & nest::OVERRUNS == 0).then_some(uses)
}

/// What it takes for every PE to run all of the nest.
pub fn everything(flags: i64, scope: Scope, accesses: &[Access], bounds: &[Extent]) -> Vec<Use> {
    let mut reached: BTreeMap<i64, (Rc<Region>, bool)> = BTreeMap::new();
    for (access, bound) in accesses.iter().zip(bounds) {
        let region = &access.section.view.region;
        if scope.inside || region.id == 0 {
            continue;
        }
        let may_stray = flags & nest::OVERRUNS != 0 || bound.strays.is_some();
        for region in if may_stray { region.area() } else { vec![region.clone()] } {
            reached.entry(region.id).or_insert((region, false)).1 |= access.is(mode::WRITE);
        }
    }
    let uses = reached.values().flat_map(|(region, is_written)| {
        let kinds = [Some(Kind::Read), is_written.then_some(Kind::Write)].into_iter().flatten();
        kinds.map(|kind| Use::by_all(region, kind, region.everything()))
    });
    uses.collect()
}
