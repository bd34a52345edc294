//! Wavefronts. Where each PE has one stretch of the iterations and values flow only forwards, a PE
//! waits for those before it, and passes its own on as soon as each strip is done.

use std::rc::Rc;

use super::loops::Loop;
use super::plan::Access;
use super::stage::{Stage, Work};
use crate::pe;
use crate::spmd::codes::mode;
use crate::spmd::elements::Elements;
use crate::spmd::exchange::parcels;
use crate::spmd::indices::Indices;
use crate::spmd::memory::Places;

/// Filling and draining the pipeline take about one part in this many of a sweep.
const STRIPS_PER_PE: i64 = 16;
const NARROWEST_STRIP: i64 = 4;

pub fn stages(loops: &[Loop], carried: &[&Access], in_strips: bool) -> Vec<Stage> {
    let (grid, me) = (pe::grid(), pe::me());
    let ordered = &loops[..if in_strips { 2 } else { 1 }];
    let onsets = |pe| -> Option<Vec<i64>> {
        ordered
            .iter()
            .map(|each| Some(each.on(pe)).filter(|own| !own.is_empty()).map(|own| each.onset(&own)))
            .collect()
    };
    let Some(mine) = onsets(me) else { return vec![Stage::of(Work::Set(Indices::EMPTY))] };
    let (mut earlier, mut later) = (Vec::new(), Vec::new());
    let team = grid.team(me, ordered.iter().fold(0, |axes, each| axes | each.axes()));
    for (other, theirs) in
        team.members().filter(|&other| other != me).filter_map(|other| Some((other, onsets(other)?)))
    {
        if theirs.iter().zip(&mine).all(|(a, b)| a <= b) && !flow(loops, carried, other, me, None).is_empty()
        {
            earlier.push(other);
        } else if theirs.iter().zip(&mine).all(|(a, b)| a >= b)
            && !flow(loops, carried, me, other, None).is_empty()
        {
            later.push(other);
        }
    }

    let strips =
        if in_strips { strips(&loops[1], grid.team(me, loops[0].axes()).len() as i64) } else { vec![None] };
    let stage = |strip: Option<Indices>| {
        let own = strip.as_ref().map(|strip| strip.intersect(&loops[1].on(me)));
        let idle = own.as_ref().is_some_and(Indices::is_empty);
        let mut stage = Stage::of(Work::Set(if idle { Indices::EMPTY } else { loops[0].on(me) }));
        for &from in &earlier {
            stage
                .before
                .receives
                .extend(flow(loops, carried, from, me, strip.as_ref()).into_iter().map(|part| (from, part)));
        }
        for &to in &later {
            stage
                .after
                .sends
                .extend(flow(loops, carried, me, to, strip.as_ref()).into_iter().map(|part| (to, part)));
        }
        Stage { strip: own, ..stage }
    };
    let useful =
        |stage: &Stage| !stage.before.is_empty() || stage.strip.as_ref().is_none_or(|own| !own.is_empty());
    strips.into_iter().map(stage).filter(useful).collect()
}

/// Cuts a loop into strips, in serial order, for a pipeline of some length.
fn strips(inner: &Loop, length: i64) -> Vec<Option<Indices>> {
    let count = inner.all.len();
    let width =
        if length == 1 { count.max(1) } else { (count / (STRIPS_PER_PE * length)).max(NARROWEST_STRIP) };
    let strip =
        |first: i64| Indices::interval(first, (first + width).min(count) - 1).image(inner.step, inner.start);
    (0..count).step_by(width as usize).map(strip).map(Some).collect()
}

/// What `from` writes, in one strip or in all, that `to` reads.
fn flow(loops: &[Loop], carried: &[&Access], from: usize, to: usize, strip: Option<&Indices>) -> Vec<Places> {
    let values = |number: usize| match strip {
        Some(strip) if number == 1 => strip.intersect(&loops[1].on(from)),
        _ => loops[number].on(from),
    };
    let mut places = Vec::new();
    for write in carried.iter().filter(|access| access.is(mode::WRITE)) {
        let (region, written) = (&write.section.view.region, write.section.extent(&values).elements);
        let reads = carried
            .iter()
            .filter(|access| access.is(mode::READ) && Rc::ptr_eq(&access.section.view.region, region));
        let parts: Vec<(usize, Elements)> =
            reads.map(|read| (0, written.intersect(&read.on(loops, to), &region.extents))).collect();
        places.extend(parcels(region, parts).into_iter().map(|parcel| parcel.1));
    }
    places
}
