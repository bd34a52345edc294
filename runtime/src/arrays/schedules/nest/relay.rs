//! Array sums whose totals go to the terms, as those of a matrix's columns can. Each PE adds a stretch of the outer
//! loop to one strip of the totals, and passes that strip on to the PE with the next stretch. No term is logged.

use std::rc::Rc;

use super::access::Access;
use super::pipeline;
use super::stage::{Stage, Work};
use crate::arrays::coherence::loops::{Loop, Run};
use crate::arrays::coherence::reach::Reach;
use crate::arrays::coherence::region::Region;
use crate::arrays::coherence::section::Cover;
use crate::arrays::coherence::uses::{Kind, Use};
use crate::arrays::sets::elements::{self, Elements};
use crate::arrays::sets::indices::Indices;
use crate::arrays::storage::layout::blend;
use crate::interface::codes::{Mode, NestFlags, op};
use crate::pe::Pe;

/// With fewer iterations in a stretch, passing the totals costs about as much as sending the terms.
const SHORTEST_STRETCH: i64 = 4;
/// Each takes the memory of its stages.
const MOST_STRETCHES: usize = 4096;
const NARROWEST_STRIP: i64 = 8;
/// How many times as long as its filling the pipeline runs. Strips that are narrower still would stream badly.
const SHORTEST_RUN: i64 = 3;
const LONGEST_RUN: i64 = 8;
/// About how many cheap terms take as long as passing a strip on.
const TERMS_PER_MESSAGE: i64 = 8192;

pub struct Relay {
    /// How many of a PE's values of the second loop are in a strip.
    width: i64,
}

/// Whether a relay would carry its totals.
pub fn carries(access: &Access) -> bool {
    access.is(Mode::ACCUMULATE) && access.operator().action() == op::IN_ORDER
}

/// Iterations of one PE that no other's come between.
fn stretches(cx: &Pe, outer: &Loop, pe: usize) -> impl Iterator<Item = Run> {
    let (own, step, grid) = (outer.on(pe), outer.step, cx.grid());
    let from = if step > 0 { own.lo() } else { own.hi() };
    let is_own = move |index| blend(grid, outer.runner(index), outer.axes(), pe) == pe;
    let after = move |from: i64| {
        let mut run = Run::next_in(&own, from, step, false)?;
        while run.last != outer.last() && is_own(run.last + step) {
            run.last += step;
        }
        Some(run)
    };
    std::iter::successors(after(from), move |run| after(run.last + step))
}

/// `None` if no width makes a good pipeline.
fn strip_width(cx: &Pe, loops: &[Loop]) -> Option<i64> {
    let (outer, inner) = (&loops[0], &loops[1]);
    let [length, rows] = [outer, inner].map(|each| cx.team(each.axes()).len() as i64);
    let turns = stretches(cx, outer, outer.runner(outer.start)).take(MOST_STRETCHES).count();
    let turns = (turns < MOST_STRETCHES).then_some(turns as i64)?;
    (outer.all.len() >= SHORTEST_STRETCH * length * (turns - 1).max(1)).then_some(())?;
    // Where the totals come round again, a spare strip hides the time that they take.
    let fewest = (SHORTEST_RUN * (length - 1) / turns).max(if turns > 1 { length + 1 } else { 1 });
    let most = inner.all.len() / rows / NARROWEST_STRIP;
    let terms = (outer.all.len() / length / turns).saturating_mul(inner.all.len() / rows);
    let best =
        (terms / TERMS_PER_MESSAGE * (length - 1) / turns).isqrt().min(LONGEST_RUN * (length - 1) / turns);
    let count = (fewest <= most).then(|| best.clamp(fewest, most))?;
    // Whole cache lines and vectors.
    Some((inner.all.len() as u64).div_ceil((count * rows) as u64).next_multiple_of(NARROWEST_STRIP as u64)
        as i64)
}

/// The sums into each region.
fn by_region(accesses: &[Access]) -> Vec<(&Rc<Region>, Vec<&Access>)> {
    let mut groups = Vec::<(&Rc<Region>, Vec<&Access>)>::new();
    for sum in accesses.iter().filter(|access| carries(access)) {
        let region = &sum.section.view.region;
        match groups.iter_mut().find(|group| Rc::ptr_eq(group.0, region)) {
            Some(group) => group.1.push(sum),
            None => groups.push((region, vec![sum])),
        }
    }
    groups
}

/// What all iterations of the outer loop add to, for some values of the second.
fn totals(sum: &Access, loops: &[Loop], inner: &Indices) -> Elements {
    sum.section.cover(&|number| if number == 1 { inner.clone() } else { loops[number].all.clone() }).elements
}

fn totals_of_all(region: &Region, sums: &[&Access], loops: &[Loop], inner: &Indices) -> Elements {
    match sums {
        [sum] => totals(sum, loops, inner),
        _ => {
            let each = Vec::from_iter(sums.iter().map(|sum| totals(sum, loops, inner)));
            Elements::Runs(elements::union(&each, &region.extents))
        }
    }
}

impl Relay {
    /// `None` if the terms must be logged, or are better so. All PEs decide alike.
    pub fn of(
        cx: &Pe,
        flags: NestFlags,
        loops: &[Loop],
        accesses: &[Access],
        bounds: &[Cover],
    ) -> Option<Relay> {
        let obstacles = NestFlags::SPECULATIVE | NestFlags::SHADOWS | NestFlags::IN_ORDER;
        if !flags.intersects(NestFlags::RELAYS) || flags.intersects(obstacles) {
            return None;
        }
        let (outer, groups) = (&loops[0], by_region(accesses));
        let is_plain = |(access, bound): (&Access, &Cover)| match carries(access) {
            true => bound.as_described,
            false => {
                !access.is(Mode::WRITE | Mode::LAST)
                    || !groups.iter().any(|group| Rc::ptr_eq(group.0, &access.section.view.region))
            }
        };
        if cx.team(outer.axes()).len() == 1
            || groups.is_empty()
            || outer.all.is_empty()
            || !accesses.iter().zip(bounds).all(is_plain)
        {
            return None;
        }
        let relay = Relay { width: strip_width(cx, loops)? };
        groups.iter().all(|(region, sums)| relay.keeps_apart(cx, loops, region, sums)).then_some(relay)
    }

    /// Whether each total is in just one strip of one PE along the second loop.
    fn keeps_apart(&self, cx: &Pe, loops: &[Loop], region: &Region, sums: &[&Access]) -> bool {
        let count = |inner: &Indices| totals_of_all(region, sums, loops, inner).len();
        let strips = cx.team(loops[1].axes()).members().flat_map(|pe| self.strips(&loops[1], pe));
        strips.map(|strip| count(&strip)).sum::<i64>() == count(&loops[1].all)
    }

    fn strips(&self, inner: &Loop, pe: usize) -> Vec<Indices> {
        pipeline::cut(&inner.on(pe), inner.step, self.width)
    }

    /// The PEs that begin the outer loop read the totals, and those that end it write them.
    pub fn uses(cx: &Pe, sum: &Access, loops: &Rc<[Loop]>, bound: &Elements) -> [Use; 2] {
        [(Kind::Read, loops[0].start), (Kind::Write, loops[0].last())].map(|(kind, index)| {
            let (loops, grid) = (loops.clone(), cx.grid());
            let axes = loops[0].axes() | loops[1].axes();
            let (runner, own) =
                (loops[0].runner(index), Access { section: sum.section.clone(), mode: sum.mode });
            let of = Rc::new(move |pe| match blend(grid, runner, loops[0].axes(), pe) == pe {
                true => totals(&own, &loops, &loops[1].on(pe)),
                false => Elements::none(),
            });
            let region = sum.section.view.region.clone();
            Use { region, kind, axes, of, bound: bound.clone(), reach: Reach::default() }
        })
    }

    pub fn stages(&self, cx: &Pe, loops: &[Loop], accesses: &[Access]) -> Vec<Stage> {
        let (outer, groups) = (&loops[0], by_region(accesses));
        let with_places = |strip: Indices| {
            let places = groups
                .iter()
                .map(|(region, sums)| region.places([&totals_of_all(region, sums, loops, &strip)]));
            (Vec::from_iter(places), strip)
        };
        let strips = Vec::from_iter(self.strips(&loops[1], cx.me()).into_iter().map(with_places));
        let runner = |index| blend(cx.grid(), outer.runner(index), outer.axes(), cx.me());
        let mut stages = Vec::new();
        for run in stretches(cx, outer, cx.me()) {
            let before = (run.first != outer.start).then(|| runner(run.first - outer.step));
            let after = (run.last != outer.last()).then(|| runner(run.last + outer.step));
            for (at, (places, strip)) in strips.iter().enumerate() {
                let parcels = |pe: usize| places.iter().map(move |part| (pe, part.clone()));
                let work = Stage::of(Work::Runs(vec![run]));
                let mut stage = Stage { strip: Some(strip.clone()), is_again: at > 0, ..work };
                stage.before.receives.extend(before.into_iter().flat_map(parcels));
                stage.after.sends.extend(after.into_iter().flat_map(parcels));
                stages.push(stage);
            }
        }
        stages
    }
}
