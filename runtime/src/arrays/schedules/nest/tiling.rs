//! The order in which one PE goes through a fusion of nests.
//!
//! The first nest runs in strips. The others follow it with their *early* iterations: those that
//! touch only the PE's own share, and nothing that is still to be sent or that an iteration before
//! them still needs. Each nest's last tile fetches, runs what is left, and settles.

use std::rc::Rc;

use super::access::Access;
use super::plan::Plan;
use super::stage::{Stage, Work};
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::loops::Run;
use crate::arrays::coherence::region::{Coherence, Region};
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::Indices;
use crate::arrays::storage::layout::blend;
use crate::interface::codes::Mode;

/// What a strip touches, so that a few fit in the second-level cache.
const STRIP_BYTES: i64 = 128 << 10;
/// A sweep of fewer strips stays in the cache anyway.
const FEWEST_STRIPS: i64 = 16;
/// The most iterations that are left out at each end, and by which a tile is cut short.
const MARGIN: i64 = 16;

#[derive(Clone)]
pub struct Tile {
    pub nest: usize,
    pub stages: Rc<[Stage]>,
    pub is_last: bool,
}

impl Tile {
    pub fn one_each(plans: &[Rc<Plan>]) -> Rc<[Tile]> {
        let entire =
            |(nest, plan): (usize, &Rc<Plan>)| Tile { nest, stages: plan.stages.clone(), is_last: true };
        plans.iter().enumerate().map(entire).collect()
    }

    fn of(nest: usize, stretches: &[Stretch], is_last: bool) -> Tile {
        let runs = stretches.iter().filter(|(first, last)| first <= last);
        let work = Work::Runs(runs.map(|&(first, last)| Run { first, last, step: 1 }).collect());
        Tile { nest, stages: Rc::new([Stage::of(work)]), is_last }
    }
}

pub struct Tiling {
    plain: Rc<[Tile]>,
    in_strips: Option<Rc<[Tile]>>,
    /// The arrays without owners that early iterations read. Every PE must hold all of them.
    guarded: Vec<Rc<Region>>,
}

/// The first and last of some iterations.
type Stretch = (i64, i64);

/// The offsets between which some iterations read an array, or write it.
struct Touched {
    region: *const Region,
    writes: bool,
    start: i64,
    end: i64,
}

impl Tiling {
    pub fn new(cx: &Arrays, plans: &[Rc<Plan>]) -> Tiling {
        let regions = plans[1..].iter().flat_map(|plan| &plan.accesses).map(region_of);
        let guarded = regions.filter(|region| !has_owners(region)).cloned().collect();
        Tiling { plain: Tile::one_each(plans), in_strips: in_strips(cx, plans), guarded }
    }

    pub fn tiles(&self) -> Rc<[Tile]> {
        let holds = || self.guarded.iter().all(|region| region.is_everywhere(&region.everything()));
        self.in_strips.as_ref().filter(|_| holds()).unwrap_or(&self.plain).clone()
    }
}

fn region_of(access: &Access) -> &Rc<Region> {
    &access.section.view.region
}

fn has_owners(region: &Region) -> bool {
    matches!(region.coherence, Coherence::Home(_))
}

fn own_stretch(plan: &Plan) -> Stretch {
    if plan.own[0].is_empty() { (1, 0) } else { (plan.own[0].lo(), plan.own[0].hi()) }
}

fn elements(plan: &Plan, access: &Access, (first, last): Stretch) -> Elements {
    let values =
        |number: usize| if number == 0 { Indices::interval(first, last) } else { plan.own[number].clone() };
    access.section.cover(&values).elements
}

fn spans<'p>(touched: impl Iterator<Item = (&'p Access, bool, Elements)>) -> Vec<Touched> {
    let mut all = Vec::<Touched>::new();
    for (access, writes, set) in touched.filter(|each| !each.2.is_empty()) {
        let (region, (start, end)) = (Rc::as_ptr(region_of(access)), set.span(&region_of(access).extents));
        match all.iter_mut().find(|span| span.region == region && span.writes == writes) {
            Some(span) => (span.start, span.end) = (span.start.min(start), span.end.max(end)),
            None => all.push(Touched { region, writes, start, end }),
        }
    }
    all
}

fn touched_by(plan: &Plan, stretch: Stretch) -> Vec<Touched> {
    let accesses = plan.accesses.iter().filter(|_| stretch.0 <= stretch.1);
    spans(accesses.map(|access| (access, access.is(Mode::WRITE), elements(plan, access, stretch))))
}

/// What the other PEs may fetch for a nest.
fn fetched_for(cx: &Arrays, plan: &Plan) -> Vec<Touched> {
    let (grid, me) = (cx.grid(), cx.me());
    let by = |other: usize| {
        let asks_here = |access: &&Access| {
            let axes = region_of(access).layout().axes();
            blend(grid, other, axes, me) == other
        };
        spans(
            plan.accesses
                .iter()
                .filter(asks_here)
                .map(|access| (access, false, access.on(&plan.loops, other))),
        )
    };
    (0..cx.count()).filter(|&other| other != me).flat_map(by).collect()
}

fn clash(these: &[Touched], those: &[Touched]) -> bool {
    let meet = |a: &Touched, b: &Touched| {
        a.region == b.region && (a.writes || b.writes) && a.start < b.end && b.start < a.end
    };
    these.iter().any(|a| those.iter().any(|b| meet(a, b)))
}

/// The early iterations of one of a fusion's nests, given what is `pending` before them.
fn early(cx: &Arrays, plans: &[Rc<Plan>], plan: &Plan, pending: &[Touched]) -> Option<Stretch> {
    let (first, last) = own_stretch(plan);
    let is_written = |region: &Rc<Region>| {
        let mut accesses = plans.iter().flat_map(|plan| &plan.accesses);
        accesses.any(|access| access.is(Mode::WRITE) && Rc::ptr_eq(region_of(access), region))
    };
    let is_free = |stretch: Stretch| {
        let is_at_hand = |access: &Access| {
            let (region, set) = (region_of(access), elements(plan, access, stretch));
            match has_owners(region) {
                true => set.is_empty() || region.layout().share(&set, cx.me()).len() == set.len(),
                false => !is_written(region),
            }
        };
        plan.accesses.iter().all(is_at_hand) && !clash(&touched_by(plan, stretch), pending)
    };
    let from = (first..=last).take(MARGIN as usize).find(|&index| is_free((index, index)))?;
    let to = (from..=last).rev().take(MARGIN as usize).find(|&index| is_free((index, index)))?;
    let overtakes = clash(&touched_by(plan, (from, to)), &touched_by(plan, (first, from - 1)));
    (is_free((from, to)) && !overtakes).then_some((from, to))
}

/// How many strips the first nest is cut into.
fn strips(plan: &Plan) -> i64 {
    let mut regions: Vec<_> = plan.accesses.iter().map(region_of).collect();
    regions.sort_by_key(|region| region.id);
    regions.dedup_by_key(|region| region.id);
    let touched = touched_by(plan, own_stretch(plan));
    let bytes = |region: &Rc<Region>| {
        let own = touched.iter().filter(|span| span.region == Rc::as_ptr(region));
        own.map(|span| span.end - span.start).max().unwrap_or(0) * region.storage.element
    };
    regions.into_iter().map(bytes).sum::<i64>() / STRIP_BYTES
}

fn in_strips(cx: &Arrays, plans: &[Rc<Plan>]) -> Option<Rc<[Tile]>> {
    // A lone PE has no sections, and a region without a number may be another's under a second name.
    let is_known = |plan: &Rc<Plan>| {
        (plan.own[0].is_empty() || plan.own[0].is_interval())
            && !plan.out_of_bounds
            && plan.accesses.iter().all(|access| region_of(access).id != 0)
    };
    let count = strips(&plans[0]);
    if cx.count() == 1 || count < FEWEST_STRIPS || !plans.iter().all(is_known) {
        return None;
    }
    let mut left = vec![own_stretch(&plans[0])];
    let (mut pending, mut last_tiles) = (Vec::new(), vec![Tile::of(0, &[], true)]);
    for (nest, plan) in plans.iter().enumerate().skip(1) {
        pending.extend(fetched_for(cx, plan));
        let may_overtake = plans[..nest].iter().all(|earlier| earlier.exchange.settles_in_silence(cx));
        let (first, last) = own_stretch(plan);
        let (from, to) =
            may_overtake.then(|| early(cx, plans, plan, &pending)).flatten().unwrap_or((first, first - 1));
        let late = [(first, from - 1), (to + 1, last)];
        pending.extend(late.iter().flat_map(|&stretch| touched_by(plan, stretch)));
        last_tiles.push(Tile::of(nest, &late, true));
        left.push((from, to));
    }
    if left[1..].iter().all(|(from, to)| from > to) {
        return None;
    }
    // Unrolled loops need two iterations at least.
    let widths: Vec<i64> = left.iter().map(|(from, to)| ((to - from + count) / count).max(2)).collect();
    let mut tiles = Vec::new();
    while left.iter().any(|(from, to)| from <= to) {
        let mut ahead = Vec::new();
        for (nest, plan) in plans.iter().enumerate() {
            let (from, to) = left[nest];
            let mut ends = (from..=to.min(from + widths[nest] - 1)).rev().take(MARGIN as usize);
            if let Some(end) = ends.find(|&end| !clash(&touched_by(plan, (from, end)), &ahead)) {
                tiles.push(Tile::of(nest, &[(from, end)], false));
                left[nest].0 = end + 1;
            }
            ahead.extend(touched_by(plan, left[nest]));
        }
    }
    Some(tiles.into_iter().chain(last_tiles).collect())
}
