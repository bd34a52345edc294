//! What a nest's description comes to on this PE. It is kept for as long as the description stands.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::access::{Access, sums_are_alike};
use super::out_of_bounds::OutOfBounds;
use super::relay::Relay;
use super::schedule::Schedules;
use super::stage::{Stage, Work};
use super::{cheap_terms, out_of_bounds, overlap, pipeline};
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::exchange::Exchange;
use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::reach::Reach;
use crate::arrays::coherence::region::Coherence;
use crate::arrays::coherence::section::Cover;
use crate::arrays::coherence::uses::{Kind, Scope, Use};
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::Indices;
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::layout::blend;
use crate::arrays::storage::memory::Places;
use crate::interface::codes::{Mode, NestFlags};
use crate::trace::Phase;

pub struct Plan {
    pub flags: NestFlags,
    pub scope: Scope,
    pub loops: Rc<[Loop]>,
    /// Each loop's values on this PE.
    pub own: Vec<Indices>,
    pub accesses: Vec<Access>,
    /// Whether the symbol handler must find each access's elements.
    pub inspected: Vec<bool>,
    /// Whether it reaches storage that its accesses do not name.
    pub out_of_bounds: bool,
    /// Whether it is speculative even without its shadows.
    pub has_beliefs: bool,
    /// Whether the arrays in which the PEs' sections conflict are shadowed.
    pub shadows_conflicts: bool,
    /// Whether PEs have been found to conflict, though `INDEPENDENT` says that they do not.
    pub belies_claim: Cell<bool>,
    pub exchange: Exchange,
    /// In a speculative nest, what this PE may write that the exchange does not know of.
    pub scratch: Rc<[Places]>,
    pub stages: Rc<[Stage]>,
    pub schedules: RefCell<Schedules>,
    /// See [`contention`](super::contention).
    pub contested: OnceCell<Rc<Runs>>,
    sole_runner: OnceCell<usize>,
}

impl Plan {
    pub fn new(
        cx: &Arrays,
        mut flags: NestFlags,
        scope: Scope,
        mut loops: Vec<Loop>,
        mut accesses: Vec<Access>,
    ) -> Plan {
        if cx.team(scope.axes).len() == 1 {
            accesses.clear();
            flags = flags - (NestFlags::SPECULATIVE | NestFlags::SHADOWS);
        }
        let has_beliefs = flags.intersects(NestFlags::SPECULATIVE);
        let mut bounds: Vec<_> =
            accesses.iter().map(|access| access.section.cover(&|number| loops[number].all.clone())).collect();

        let out_of_bounds = OutOfBounds::of(cx, flags, scope, &loops, &accesses, &bounds);
        let Some(out_of_bounds) = out_of_bounds.filter(|_| sums_are_alike(&accesses)) else {
            loops.iter_mut().for_each(Loop::replicate);
            let exchange =
                Exchange::new(cx, scope, out_of_bounds::everything(cx, flags, scope, &accesses, &bounds));
            return Plan {
                exchange,
                out_of_bounds: true,
                ..Plan::new(
                    cx,
                    flags - (NestFlags::OVERRUNS | NestFlags::SPECULATIVE),
                    scope,
                    loops,
                    Vec::new(),
                )
            };
        };
        let may_be_undone = flags.intersects(NestFlags::SPECULATIVE | NestFlags::SHADOWS)
            || accesses.iter().any(|access| access.is(Mode::MAY_SHADOW));
        let scratch =
            accesses.iter().zip(&bounds).filter(|each| may_be_undone && is_scratch(each.0, &accesses));
        let scratch =
            scratch.map(|(access, bound)| access.section.view.region.places([&bound.elements])).collect();
        accesses.retain(|access| !access.is(Mode::PROBE));
        bounds.truncate(accesses.len());

        let region_of = |access: &Access| Rc::as_ptr(&access.section.view.region);
        let described =
            |access: &&Access| !access.is(Mode::INSPECTED | Mode::ACCUMULATE | Mode::LAST | Mode::COMPARED);
        let is_written = |access: &Access| {
            accesses
                .iter()
                .filter(described)
                .any(|other| other.is(Mode::WRITE) && region_of(other) == region_of(access))
        };
        // Then nothing that the compiler found of dependences holds, so there is no pipeline and no change of order.
        let wraps = accesses.iter().zip(&bounds).any(|(access, bound)| bound.wraps && is_written(access));
        flags |= NestFlags::IN_ORDER.when(wraps);
        let suspect = |(access, bound): &(&Access, &Cover)| {
            described(access)
                && (access.is(Mode::MAY_DEPEND)
                    || bound.wraps
                    || wraps && access.is(Mode::CARRIED)
                    || !bound.as_described && access.is(Mode::WRITE | Mode::SPILLS))
        };
        let suspects: Vec<_> =
            accesses.iter().zip(&bounds).filter(suspect).map(|(access, _)| region_of(access)).collect();
        let compared: Vec<&Access> = accesses
            .iter()
            .filter(described)
            .filter(|access| suspects.contains(&region_of(access)))
            .collect();
        let can_order = flags.intersects(NestFlags::HAS_HANDLER)
            && compared.iter().all(|access| access.is(Mode::MAY_DEPEND))
            && !accesses.iter().any(|access| access.is(Mode::CARRIED));
        let can_shadow = compared.iter().all(|access| access.is(Mode::MAY_SHADOW));
        let has_conflict = conflict(cx, scope, &loops, &compared);
        let is_left =
            has_conflict && resolve_conflicts(cx, scope, &mut loops, &compared, can_order || can_shadow);
        let (conflict, shadows_conflicts) = (is_left && can_order, is_left && !can_order);
        if shadows_conflicts {
            flags |= NestFlags::SHADOWS | NestFlags::IN_ORDER;
        }
        let is_plain = out_of_bounds.reads.is_empty() && !has_conflict && !wraps;
        let mut relay = is_plain.then(|| Relay::in_strips(cx, flags, &loops, &accesses, &bounds)).flatten();
        if relay.is_none() && is_plain && cheap_terms::would_lose(cx, flags, &loops, &accesses) {
            match cheap_terms::is_small(&accesses, &bounds) {
                true => loops.iter_mut().for_each(Loop::replicate),
                false => relay = Relay::in_turn(cx, flags, &loops, &accesses),
            }
        }
        flags |= NestFlags::SPECULATIVE.when(flags.intersects(NestFlags::SHADOWS) && loops[0].axes() != 0);
        let loops: Rc<[Loop]> = loops.into();
        let own: Vec<Indices> = loops.iter().map(|each| each.on(cx.me())).collect();
        let inspected: Vec<bool> = accesses
            .iter()
            .map(|access| access.is(Mode::INSPECTED) || conflict && access.is(Mode::MAY_DEPEND))
            .collect();

        let mut uses = Vec::new();
        for read in &out_of_bounds.reads {
            uses.extend(uses_of(
                cx,
                read,
                &loops,
                read.section.cover(&|number| loops[number].all.clone()).elements,
                false,
            ));
        }
        for ((access, bound), &inspected) in accesses.iter().zip(bounds).zip(&inspected) {
            let region = &access.section.view.region;
            if shadows_conflicts && access.is(Mode::MAY_SHADOW) {
                continue;
            }
            if access.is(Mode::COMPARED) {
                uses.push(Use::by_all(region, Kind::Read, bound.elements));
            } else if let Some(relay) = relay.as_ref().filter(|_| access.is_ordered_sum()) {
                uses.extend(relay.uses(cx, access, &loops, &bound.elements));
            } else if !inspected {
                uses.extend(uses_of(cx, access, &loops, bound.elements, bound.as_described));
            } else if access.is(Mode::INDEX_ARRAY) && matches!(region.coherence, Coherence::Directory(_)) {
                uses.push(Use::by_all(region, Kind::Read, bound.elements));
            }
        }
        let carried: Vec<&Access> = accesses.iter().filter(|access| access.is(Mode::CARRIED)).collect();
        let stages = match relay {
            Some(relay) => relay.stages(cx, &loops, &accesses),
            None if carried.is_empty() || wraps => {
                out_of_bounds.stages(cx, &loops).unwrap_or_else(|| vec![Stage::of(Work::Set(own[0].clone()))])
            }
            None => pipeline::stages(cx, &loops, &carried, flags),
        };
        Plan {
            flags,
            scope,
            own,
            inspected,
            scratch,
            has_beliefs,
            shadows_conflicts,
            belies_claim: Cell::new(flags.intersects(NestFlags::CLAIMED) && has_conflict && !is_left),
            out_of_bounds: !out_of_bounds.reads.is_empty(),
            exchange: Exchange::new(cx, scope, uses),
            stages: stages.into(),
            schedules: RefCell::default(),
            contested: OnceCell::new(),
            sole_runner: OnceCell::new(),
            loops,
            accesses,
        }
    }

    pub fn has(&self, flag: NestFlags) -> bool {
        self.flags.intersects(flag)
    }

    pub fn axes(&self) -> u8 {
        self.loops.iter().fold(0, |axes, each| axes | each.axes())
    }

    pub fn phase(&self) -> Phase {
        if self.axes() == 0 && !self.scope.inside { Phase::Replicated } else { Phase::Executor }
    }

    /// The PE that runs an `ON` block, of those along its axes from this one.
    pub fn sole_runner(&self, cx: &Arrays) -> usize {
        let root = &self.loops[0];
        *self.sole_runner.get_or_init(|| blend(cx.grid(), root.runner(root.start), root.axes(), cx.me()))
    }
}

/// Whether iterations write there what no exchange knows of.
fn is_scratch(access: &Access, all: &[Access]) -> bool {
    let is_same = |other: &Access| Rc::ptr_eq(&other.section.view.region, &access.section.view.region);
    access.is(Mode::LAST | Mode::COMPARED)
        || access.is(Mode::PROBE)
            && access.is(Mode::WRITE)
            && !all.iter().any(|other| !other.is(Mode::PROBE) && is_same(other))
}

fn uses_of(
    cx: &Arrays,
    access: &Access,
    loops: &Rc<[Loop]>,
    bound: Elements,
    as_described: bool,
) -> Vec<Use> {
    let (section, shared) = (access.section.clone(), loops.clone());
    let only_last = access.is(Mode::LAST);
    let of = Rc::new(move |pe| {
        let values = |number: usize| match shared[number].on(pe) {
            own if only_last && number == 0 => own.clip(shared[0].last(), shared[0].last()),
            own => own,
        };
        section.cover(&values).elements
    });
    let axes = access.axes(loops);
    let mut reach = Reach::of(&access.section, loops, &bound);
    if access.is(Mode::READ) && !only_last {
        reach.find_common(cx, &access.section, loops);
    }
    let with = |kind, axes| Use {
        reach: reach.clone(),
        region: access.section.view.region.clone(),
        kind,
        axes,
        of: of.clone(),
        bound: bound.clone(),
    };
    if access.is(Mode::ACCUMULATE) {
        return vec![with(
            Kind::Sum(access.operator()),
            loops.iter().fold(0, |axes, each| axes | each.axes()),
        )];
    }
    let mut uses = Vec::new();
    if access.is(Mode::READ) || !(access.is(Mode::ENTIRE | Mode::LAST) && as_described) {
        let differs = |(number, each): (usize, &Loop)| {
            each.axes() != 0 && (each.all.len() < 2 || access.section.varies_with(number))
        };
        let by_all = access.is(Mode::READ) && !loops.iter().enumerate().any(differs);
        uses.push(with(if by_all { Kind::ReadByAll } else { Kind::Read }, axes));
    }
    if access.is(Mode::WRITE | Mode::LAST) {
        uses.push(with(Kind::Write, axes));
    }
    uses
}

/// Where PEs conflict, the inner loops are replicated. If they still do, either the symbol handler or the shadows must
/// deal with that, which the result says, or the outer loop is replicated too.
fn resolve_conflicts(
    cx: &Arrays,
    scope: Scope,
    loops: &mut [Loop],
    accesses: &[&Access],
    has_remedy: bool,
) -> bool {
    let had_inner = loops[1..].iter().any(|inner| inner.axes() != 0);
    loops[1..].iter_mut().for_each(Loop::replicate);
    if had_inner && !conflict(cx, scope, loops, accesses) {
        return false;
    }
    if !has_remedy {
        loops[0].replicate();
    }
    has_remedy
}

/// Whether any PE may write an element that another, which does not repeat its work, touches.
fn conflict(cx: &Arrays, scope: Scope, loops: &[Loop], accesses: &[&Access]) -> bool {
    if !accesses.iter().any(|access| access.is(Mode::WRITE)) {
        return false;
    }
    let (grid, me) = (cx.grid(), cx.me());
    let team = grid.team(me, scope.axes);
    let clashes = |write: &&&Access| {
        let (region, own) = (&write.section.view.region, write.on(loops, me));
        let strangers = team.members().filter(|&other| blend(grid, other, write.axes(loops), me) != me);
        strangers.take_while(|_| !own.is_empty()).any(|other| {
            let mut same = accesses.iter().filter(|access| Rc::ptr_eq(&access.section.view.region, region));
            same.any(|access| !access.on(loops, other).intersect(&own, &region.extents).is_empty())
        })
    };
    overlap::on_any(
        cx,
        team,
        accesses.iter().filter(|access| access.is(Mode::WRITE)).any(|write| clashes(&write)),
    )
}
