//! Wavefronts. Where each PE has one stretch of the iterations and values flow only forwards, a PE
//! waits for those before it, and passes its own on as soon as each strip is done.

use std::rc::Rc;

use super::access::Access;
use super::stage::{Stage, Work};
use crate::arrays::coherence::exchange::parcels;
use crate::arrays::coherence::loops::Loop;
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::Indices;
use crate::arrays::storage::memory::Places;
use crate::interface::codes::{Mode, NestFlags};
use crate::pe::Pe;

/// Filling and draining the pipeline take about one part in this many of a sweep.
const STRIPS_PER_PE: i64 = 16;
const NARROWEST_STRIP: i64 = 4;
/// A short pipeline fills quickly, and gains more from strips in which a skewed loop reaches its pace.
const WIDE_STRIP: i64 = 256;

/// Some of the values of one loop, by the loop's number.
type Strip = (usize, Indices);

pub fn stages(cx: &Pe, loops: &[Loop], carried: &[&Access], flags: NestFlags) -> Vec<Stage> {
    let (grid, me) = (cx.grid(), cx.me());
    let length = |number: usize| grid.team(me, loops[number].axes()).len() as i64;
    // The loops along which values flow between PEs, and the loop that is cut into strips.
    let (ordered, stripped) = match flags.intersects(NestFlags::STRIPS) {
        false => (&loops[..1], None),
        true if flags.intersects(NestFlags::ACROSS) || length(0) == 1 => (&loops[1..2], Some(0)),
        true => (&loops[..2], Some(1)),
    };
    let onsets = |pe| -> Option<Vec<i64>> {
        let onset = |each: &Loop| Some(each.on(pe)).filter(|own| !own.is_empty()).map(|own| each.onset(&own));
        ordered.iter().map(onset).collect()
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

    let stage = |strip: Option<Strip>| {
        let own = |number: usize| values(loops, number, me, strip.as_ref());
        let inner = (stripped == Some(1)).then(|| own(1));
        let is_idle = inner.as_ref().is_some_and(Indices::is_empty);
        let mut stage =
            Stage { strip: inner, ..Stage::of(Work::Set(if is_idle { Indices::EMPTY } else { own(0) })) };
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
        stage
    };
    let Some(number) = stripped else { return vec![stage(None)] };
    let is_useful =
        |stage: &Stage| !stage.before.is_empty() || !matches!(&stage.work, Work::Set(own) if own.is_empty());
    let strips = strips(&loops[number], length(1 - number)).into_iter();
    let mut stages = Vec::from_iter(strips.map(|strip| stage(Some((number, strip)))).filter(is_useful));
    let with_strips =
        stages.iter_mut().filter(|stage| stage.strip.as_ref().is_some_and(|own| !own.is_empty()));
    with_strips.skip(1).for_each(|stage| stage.is_again = true);
    stages
}

/// Cuts a loop into strips, in serial order, for a pipeline of some length.
fn strips(of: &Loop, length: i64) -> Vec<Indices> {
    let count = of.all.len();
    let wide = (count / length.pow(3)).min(WIDE_STRIP);
    let width = match length {
        1 => count.max(1),
        _ => (count / (STRIPS_PER_PE * length)).max(wide).max(NARROWEST_STRIP),
    };
    cut(&of.all, of.step, width)
}

/// Evenly spaced values of a loop that goes by `step`, `width` at a time in serial order.
pub(super) fn cut(values: &Indices, step: i64, width: i64) -> Vec<Indices> {
    let (count, apart) = (values.len(), values.step().expect("they are evenly spaced") * step.signum());
    let start = if step > 0 { values.lo() } else { values.hi() };
    let strip = |first: i64| Indices::interval(first, (first + width).min(count) - 1).image(apart, start);
    (0..count).step_by(width as usize).map(strip).collect()
}

fn values(loops: &[Loop], number: usize, pe: usize, strip: Option<&Strip>) -> Indices {
    match strip {
        Some((stripped, strip)) if *stripped == number => strip.intersect(&loops[number].on(pe)),
        _ => loops[number].on(pe),
    }
}

/// What `from` writes, in one strip or in all, that `to` reads.
pub(super) fn flow(
    loops: &[Loop],
    carried: &[&Access],
    from: usize,
    to: usize,
    strip: Option<&Strip>,
) -> Vec<Places> {
    let mut places = Vec::new();
    let reads = carried.iter().filter(|access| access.is(Mode::READ));
    let reads: Vec<_> = reads.map(|read| (&read.section.view.region, read.on(loops, to))).collect();
    for write in carried.iter().filter(|access| access.is(Mode::WRITE)) {
        let written = write.section.cover(&|number| values(loops, number, from, strip)).elements;
        let region = &write.section.view.region;
        let reads = reads.iter().filter(|read| Rc::ptr_eq(read.0, region));
        let parts: Vec<(usize, Elements)> =
            reads.map(|read| (0, written.intersect(&read.1, &region.extents))).collect();
        places.extend(parcels(region, parts).into_iter().map(|parcel| parcel.1));
    }
    places
}
