//! Array sums whose totals go to the terms, as those of a matrix's columns can. Each PE adds a stretch of the outer
//! loop to one strip of the totals, and passes that strip on to the PE with the next stretch. No term is logged.
//! With only one strip, the PEs take turns.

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
use crate::interface::codes::{Mode, NestFlags};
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
    /// How many of a PE's values of the second loop are in a strip. `None` if that loop is not cut.
    width: Option<i64>,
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

/// How many stretches a PE has, if they are long and few enough.
fn turns(cx: &Pe, outer: &Loop) -> Option<i64> {
    let turns = stretches(cx, outer, outer.runner(outer.start)).take(MOST_STRETCHES).count() as i64;
    let shortest = SHORTEST_STRETCH * cx.team(outer.axes()).len() as i64 * (turns - 1).max(1);
    (turns < MOST_STRETCHES as i64 && outer.all.len() >= shortest).then_some(turns)
}

/// `None` if no width makes a good pipeline.
fn strip_width(cx: &Pe, loops: &[Loop], turns: i64) -> Option<i64> {
    let (outer, inner) = (&loops[0], &loops[1]);
    let [length, rows] = [outer, inner].map(|each| cx.team(each.axes()).len() as i64);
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
    for sum in accesses.iter().filter(|access| access.is_ordered_sum()) {
        let region = &sum.section.view.region;
        match groups.iter_mut().find(|group| Rc::ptr_eq(group.0, region)) {
            Some(group) => group.1.push(sum),
            None => groups.push((region, vec![sum])),
        }
    }
    groups
}

/// What all iterations of the outer loop add to, for some values of the second or for all.
fn totals(sum: &Access, loops: &[Loop], inner: Option<&Indices>) -> Elements {
    sum.section.cover(&|number| inner.filter(|_| number == 1).unwrap_or(&loops[number].all).clone()).elements
}

fn totals_of_all(region: &Region, sums: &[&Access], loops: &[Loop], inner: Option<&Indices>) -> Elements {
    match sums {
        [sum] => totals(sum, loops, inner),
        _ => {
            let each = Vec::from_iter(sums.iter().map(|sum| totals(sum, loops, inner)));
            Elements::Runs(elements::union(&each, &region.extents))
        }
    }
}

/// Whether each total is in just one strip of one PE along the second loop.
fn are_apart(cx: &Pe, loops: &[Loop], width: i64, (region, sums): &(&Rc<Region>, Vec<&Access>)) -> bool {
    let count = |inner: Option<&Indices>| totals_of_all(region, sums, loops, inner).len();
    let rows = cx.team(loops[1].axes()).members();
    let strips = rows.flat_map(|pe| pipeline::cut(&loops[1].on(pe), loops[1].step, width));
    strips.map(|strip| count(Some(&strip))).sum::<i64>() == count(None)
}

/// Whether the PEs may wait for one another, and pass on all that lies among the totals.
fn may_pass(cx: &Pe, flags: NestFlags, loops: &[Loop], accesses: &[Access]) -> bool {
    let groups = by_region(accesses);
    let is_among_totals =
        |access: &Access| groups.iter().any(|group| Rc::ptr_eq(group.0, &access.section.view.region));
    let is_harmless = |access: &Access| {
        access.is_ordered_sum() || !access.is(Mode::WRITE | Mode::LAST) || !is_among_totals(access)
    };
    !flags.intersects(NestFlags::SPECULATIVE | NestFlags::SHADOWS | NestFlags::IN_ORDER)
        && cx.team(loops[0].axes()).len() > 1
        && !groups.is_empty()
        && !loops[0].all.is_empty()
        && accesses.iter().all(is_harmless)
}

impl Relay {
    /// `None` if the terms must be logged, or are better so. All PEs decide alike.
    pub fn in_strips(
        cx: &Pe,
        flags: NestFlags,
        loops: &[Loop],
        accesses: &[Access],
        bounds: &[Cover],
    ) -> Option<Relay> {
        let are_described =
            accesses.iter().zip(bounds).all(|(access, bound)| bound.as_described || !access.is_ordered_sum());
        (flags.intersects(NestFlags::RELAYS) && are_described && may_pass(cx, flags, loops, accesses))
            .then_some(())?;
        let width = strip_width(cx, loops, turns(cx, &loops[0])?)?;
        by_region(accesses)
            .iter()
            .all(|group| are_apart(cx, loops, width, group))
            .then_some(Relay { width: Some(width) })
    }

    pub fn in_turn(cx: &Pe, flags: NestFlags, loops: &[Loop], accesses: &[Access]) -> Option<Relay> {
        let is_single = loops[1..].iter().all(|inner| inner.axes() == 0);
        (flags.intersects(NestFlags::TURNS) && is_single && may_pass(cx, flags, loops, accesses))
            .then_some(())?;
        // The totals may come round often only if an iteration has about as many terms.
        let sums = || accesses.iter().filter(|access| access.is_ordered_sum());
        let middle = loops[0].start + loops[0].all.len() / 2 * loops[0].step;
        let values = |number: usize| {
            if number == 0 { Indices::interval(middle, middle) } else { loops[number].all.clone() }
        };
        let swept = sums().filter(|sum| (1..loops.len()).any(|number| sum.section.varies_with(number)));
        let terms: i64 = swept.map(|sum| sum.section.cover(&values).elements.len()).sum();
        let passed: i64 = sums().map(|sum| totals(sum, loops, None).len()).sum();
        (turns(cx, &loops[0])? == 1 || passed <= SHORTEST_STRETCH * terms).then_some(Relay { width: None })
    }

    /// The PEs that begin the outer loop read the totals, and those that end it write them.
    pub fn uses(&self, cx: &Pe, sum: &Access, loops: &Rc<[Loop]>, bound: &Elements) -> [Use; 2] {
        [(Kind::Read, loops[0].start), (Kind::Write, loops[0].last())].map(|(kind, index)| {
            let (loops, grid, has_strips) = (loops.clone(), cx.grid(), self.width.is_some());
            let axes = loops.iter().fold(0, |axes, each| axes | each.axes());
            let (runner, own) =
                (loops[0].runner(index), Access { section: sum.section.clone(), mode: sum.mode });
            let of = Rc::new(move |pe| match blend(grid, runner, loops[0].axes(), pe) == pe {
                true => totals(&own, &loops, has_strips.then(|| loops[1].on(pe)).as_ref()),
                false => Elements::none(),
            });
            let region = sum.section.view.region.clone();
            Use { region, kind, axes, of, bound: bound.clone(), reach: Reach::default() }
        })
    }

    pub fn stages(&self, cx: &Pe, loops: &[Loop], accesses: &[Access]) -> Vec<Stage> {
        let (outer, groups) = (&loops[0], by_region(accesses));
        let with_places = |strip: Option<Indices>| {
            let places = groups
                .iter()
                .map(|(region, sums)| region.places([&totals_of_all(region, sums, loops, strip.as_ref())]));
            (Vec::from_iter(places), strip)
        };
        let strips = match self.width {
            Some(width) => Vec::from_iter(
                pipeline::cut(&loops[1].on(cx.me()), loops[1].step, width).into_iter().map(Some),
            ),
            None => vec![None],
        };
        let strips = Vec::from_iter(strips.into_iter().map(with_places));
        let runner = |index| blend(cx.grid(), outer.runner(index), outer.axes(), cx.me());
        let mut stages = Vec::new();
        for run in stretches(cx, outer, cx.me()) {
            let before = (run.first != outer.start).then(|| runner(run.first - outer.step));
            let after = (run.last != outer.last()).then(|| runner(run.last + outer.step));
            for (at, (places, strip)) in strips.iter().enumerate() {
                let parcels = |pe: usize| places.iter().map(move |part| (pe, part.clone()));
                let work = Stage::of(Work::Runs(vec![run]));
                let mut stage = Stage { strip: strip.clone(), is_again: at > 0, ..work };
                stage.before.receives.extend(before.into_iter().flat_map(parcels));
                stage.after.sends.extend(after.into_iter().flat_map(parcels));
                stages.push(stage);
            }
        }
        stages
    }
}
