//! Ordered array sums that PEs contend for, and whose terms take less work to make than to log and send. On a few PEs
//! such a loop is quicker if they take turns, or if each runs all of it.

use std::rc::Rc;

use super::access::Access;
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::section::Cover;
use crate::interface::codes::{Mode, NestFlags};
use crate::pe::Pe;

/// A loop is replicated only if its distributed data are at most this many times as large as its totals, and at most so
/// many elements.
const TIMES_TOTALS: i64 = 16;
const MOST_GATHERED: i64 = 4 << 20;

/// Whether most of what a PE adds to is contested, to judge by the one with the middle iteration and its neighbour.
/// All PEs decide alike.
fn is_contended(cx: &Pe, loops: &[Loop], accesses: &[Access]) -> bool {
    let (outer, team) = (&loops[0], cx.grid().team(0, loops[0].axes()));
    let middle = outer.runner(outer.start + outer.all.len() / 2 * outer.step);
    let neighbour = team.member((team.rank(middle).unwrap_or(0) + team.len() - 1) % team.len());
    let sums = || accesses.iter().filter(|access| access.is_ordered_sum());
    sums().any(|sum| {
        let (region, own) = (&sum.section.view.region, sum.on(loops, middle));
        let same = sums().filter(|other| Rc::ptr_eq(&other.section.view.region, region));
        same.map(|other| other.on(loops, neighbour)).any(|theirs| {
            let common = own.intersect(&theirs, &region.extents).len();
            common > 0 && 2 * common >= own.len().min(theirs.len())
        })
    })
}

/// Whether deferring the terms would be slower than the serial loop.
pub fn would_lose(cx: &Arrays, flags: NestFlags, loops: &[Loop], accesses: &[Access]) -> bool {
    let (outer, count) = (&loops[0], cx.team(loops.iter().fold(0, |axes, each| axes | each.axes())).len());
    count as i64 <= flags.bits() / NestFlags::TOO_FEW
        && !flags.intersects(NestFlags::INSIDE | NestFlags::SHADOWS | NestFlags::CLAIMED)
        && cx.team(outer.axes()).len() > 1
        && !outer.all.is_empty()
        && !accesses.iter().any(|access| access.is_ordered_sum() && access.is(Mode::INSPECTED))
        && is_contended(cx, loops, accesses)
        && !cx.always_shares()
}

/// Whether each PE can well hold all that the loop touches.
pub fn is_small(accesses: &[Access], bounds: &[Cover]) -> bool {
    let size = |is_counted: fn(&Access) -> bool| {
        let counted = accesses.iter().zip(bounds).filter(|each| is_counted(each.0));
        counted.map(|each| each.1.elements.len()).max().unwrap_or(0)
    };
    size(|access| !access.section.view.region.is_local())
        <= MOST_GATHERED.min(TIMES_TOTALS * size(Access::is_ordered_sum))
}
