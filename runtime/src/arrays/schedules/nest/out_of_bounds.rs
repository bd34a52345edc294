//! Nests that run on from one array of a `COMMON` block into others, where the compiler did not look for them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::access::Access;
use super::pipeline::flow;
use super::stage::{Stage, Work};
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::region::Region;
use crate::arrays::coherence::section::{Cover, Section};
use crate::arrays::coherence::uses::{Kind, Scope, Use};
use crate::arrays::sets::indices::Indices;
use crate::interface::codes::{Mode, NestFlags};

/// The most iterations at each end of the outer loop that may read what the nest writes in another array.
const WIDEST_HALO: i64 = 4;

/// The reads of a nest in arrays that its accesses do not name. A stencil under a mask seems to make them at the
/// edges of its array, so they must cost little.
#[derive(Default)]
pub struct OutOfBounds {
    pub reads: Vec<Access>,
    /// The nest's writes to those arrays.
    writes: Vec<Access>,
    /// How many of the last iterations wait for them.
    waiting: i64,
}

/// The first iterations of a loop, those in the middle, and the last.
fn ends(of: &Loop, count: i64) -> [Indices; 3] {
    let len = of.all.len();
    [(0, count), (count, len - count), (len - count, len)]
        .map(|(from, to)| Indices::interval(from, to - 1).image(of.step, of.start))
}

impl OutOfBounds {
    /// `None` if every PE must run all of the nest. `bounds` has each access's cover over all iterations.
    pub fn of(
        cx: &Arrays,
        flags: NestFlags,
        scope: Scope,
        loops: &[Loop],
        accesses: &[Access],
        bounds: &[Cover],
    ) -> Option<OutOfBounds> {
        let mut out_of_bounds = OutOfBounds::default();
        for (access, bound) in accesses.iter().zip(bounds) {
            // Nothing would bring together what the PEs wrote in storage that the runtime does not look after.
            let is_kept = access.is(Mode::WRITE | Mode::ACCUMULATE | Mode::LAST) && !access.is(Mode::PROBE);
            if is_kept && access.section.view.region.id == 0 && !scope.inside && !bound.elements.is_empty() {
                return None;
            }
            let (Some(span), region) = (bound.out_of_bounds, &access.section.view.region) else { continue };
            if access.is(Mode::WRITE | Mode::INDEX_ARRAY)
                || flags.intersects(NestFlags::NO_OUT_OF_BOUNDS)
                || scope.inside
            {
                return None;
            }
            for (other, _) in if region.id == 0 { Vec::new() } else { region.neighbours(cx, span) } {
                out_of_bounds
                    .reads
                    .push(Access { section: Rc::new(access.section.over(other)), mode: Mode::READ });
            }
        }
        let is_read = |write: &&Access| {
            out_of_bounds.reads.iter().any(|read| is_same_array(&read.section, &write.section))
        };
        for write in accesses.iter().filter(|access| access.is(Mode::WRITE)).filter(is_read) {
            (!write.is(Mode::PROBE | Mode::INSPECTED | Mode::ACCUMULATE | Mode::LAST | Mode::COMPARED))
                .then_some(())?;
            out_of_bounds.writes.push(Access { section: write.section.clone(), mode: Mode::WRITE });
        }
        if !out_of_bounds.writes.is_empty() {
            let has_stages = accesses.iter().any(|access| access.is(Mode::CARRIED | Mode::MAY_DEPEND));
            let mut counts = 1..=WIDEST_HALO.min(loops[0].all.len() / 2);
            out_of_bounds.waiting =
                counts.find(|&count| !has_stages && out_of_bounds.keep_to_ends(loops, count))?;
        }
        (!flags.intersects(NestFlags::OVERRUNS)).then_some(out_of_bounds)
    }

    /// Whether only the first iterations read what is written later, and only the last what was written before.
    fn keep_to_ends(&self, loops: &[Loop], count: i64) -> bool {
        let within = |access: &Access, outer: &Indices| {
            access
                .section
                .cover(&|number| if number == 0 { outer } else { &loops[number].all }.clone())
                .elements
        };
        let [first, middle, last] = &ends(&loops[0], count);
        let pairs = || self.reads.iter().flat_map(|read| self.writes.iter().map(move |write| (read, write)));
        [(first, first), (middle, &loops[0].all), (last, last)].into_iter().all(|(readers, writers)| {
            pairs().filter(|(read, write)| is_same_array(&read.section, &write.section)).all(
                |(read, write)| {
                    within(read, readers)
                        .intersect(&within(write, writers), &read.section.view.region.extents)
                        .is_empty()
                },
            )
        })
    }

    /// The executor's script, if the last iterations must wait for what others write.
    pub fn stages(&self, cx: &Arrays, loops: &[Loop]) -> Option<Vec<Stage>> {
        (self.waiting > 0).then_some(())?;
        let (me, outer) = (cx.me(), &loops[0]);
        let earlier =
            (0, Indices::interval(0, outer.all.len() - self.waiting - 1).image(outer.step, outer.start));
        let [_, _, last] = ends(outer, self.waiting);
        let [mut first, second] =
            [&earlier.1, &last].map(|part| Stage::of(Work::Set(outer.on(me).intersect(part))));
        let both: Vec<&Access> = self.reads.iter().chain(&self.writes).collect();
        let team = cx.team(loops.iter().fold(0, |axes, each| axes | each.axes()));
        for other in team.members().filter(|&other| other != me) {
            let between = |from, to| {
                flow(loops, &both, from, to, Some(&earlier)).into_iter().map(move |part| (other, part))
            };
            first.after.sends.extend(between(me, other));
            first.after.receives.extend(between(other, me));
        }
        Some(vec![first, second])
    }
}

fn is_same_array(a: &Section, b: &Section) -> bool {
    Rc::ptr_eq(&a.view.region, &b.view.region)
}

/// What it takes for every PE to run all of the nest.
pub fn everything(
    cx: &Arrays,
    flags: NestFlags,
    scope: Scope,
    accesses: &[Access],
    bounds: &[Cover],
) -> Vec<Use> {
    let mut reached: BTreeMap<i64, (Rc<Region>, bool)> = BTreeMap::new();
    for (access, bound) in accesses.iter().zip(bounds) {
        let region = &access.section.view.region;
        if scope.inside || region.id == 0 {
            continue;
        }
        let may_leave =
            flags.intersects(NestFlags::OVERRUNS | NestFlags::SPECULATIVE) || bound.out_of_bounds.is_some();
        for region in if may_leave { region.area(cx) } else { vec![region.clone()] } {
            reached.entry(region.id).or_insert((region, false)).1 |= access.is(Mode::WRITE);
        }
    }
    let uses = reached.values().flat_map(|(region, is_written)| {
        let kinds = [Some(Kind::Read), is_written.then_some(Kind::Write)].into_iter().flatten();
        kinds.map(|kind| Use::by_all(region, kind, region.everything()))
    });
    uses.collect()
}
