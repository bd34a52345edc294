//! What the iterations of a nest with shadows ask and tell as they run.

use super::shadow::Shadow;
use super::{Shadows, give_up};
use crate::arrays::schedules::Nests;
use crate::arrays::schedules::nest::current;
use crate::checks::touches::{Block, Streams, Touch};

/// The trips that a PE may make of loops whose counts may be stale, and what each iteration with such a loop adds to that.
const TRIPS: [i64; 2] = [1 << 28, 1 << 20];
/// The bytes of the largest automatic array whose size may be stale.
const LARGEST: i64 = 1 << 28;

#[inline(always)]
fn holder(shadows: &mut [Shadow], address: usize) -> Option<&mut Shadow> {
    shadows.iter_mut().find(|shadow| shadow.holds(address))
}

/// Notes touches of one place, and says whether one reads what a private variable lacks. `None` if there are no shadows.
#[inline(always)]
pub fn note<const N: usize>(cx: &Nests, touches: [Touch; N]) -> Option<bool> {
    let own = &mut *cx.shadows.borrow_mut();
    let now = own.now();
    let Some(shadow) = holder(&mut own.shadows, touches[0].address) else {
        return own.are_open().then_some(false);
    };
    Some(touches.into_iter().any(|touch| shadow.note(touch, now)) && lack(cx, own, &mut touches.into_iter()))
}

/// The same for all that an inner loop touches.
#[inline(always)]
pub fn note_loop(cx: &Nests, streams: Streams) -> Option<bool> {
    let own = &mut *cx.shadows.borrow_mut();
    let (now, shadows) = (own.now(), &mut own.shadows[..]);
    if shadows.is_empty() {
        return None;
    }
    for read in streams.uncovered_reads() {
        if holder(shadows, read.first.address).is_some_and(|shadow| !shadow.has_filled(read, now)) {
            return Some(note_in_general(cx, own, streams));
        }
    }
    for write in streams.iter().filter(|stream| stream.first.writes) {
        if holder(shadows, write.first.address).is_some_and(|shadow| !shadow.fill_private(write, now)) {
            return Some(note_in_general(cx, own, streams));
        }
    }
    Some(false)
}

#[inline(never)]
fn note_in_general(cx: &Nests, own: &mut Shadows, streams: Streams) -> bool {
    let now = own.now();
    lacks_in_loop(&mut own.shadows, streams, now) && lack(cx, own, &mut streams.touches())
}

/// It stops before it has noted a write that follows the read which it finds.
fn lacks_in_loop(shadows: &mut [Shadow], streams: Streams, now: i32) -> bool {
    for (position, stream) in streams.iter().enumerate().filter(|each| !each.1.first.writes) {
        let Some(shadow) = holder(shadows, stream.first.address) else { continue };
        match streams.exposed(position, stream) {
            Some(part) if part.trips > 0 && shadow.note_stream(part, now) => return true,
            Some(_) => {}
            None => {
                return streams.touches().any(|touch| shadows.iter_mut().any(|each| each.note(touch, now)));
            }
        }
    }
    let mut writes = streams.iter().filter(|stream| stream.first.writes);
    writes.any(|write| {
        holder(shadows, write.first.address).is_some_and(|shadow| shadow.note_stream(write, now))
    })
}

/// Comes where one of some touches reads what a private variable lacks. The PE gives up, or catches up.
#[cold]
#[inline(never)]
fn lack(cx: &Nests, own: &mut Shadows, touches: &mut dyn Iterator<Item = Touch>) -> bool {
    let (now, plan) = (own.now(), current(cx, |active| active.plan.clone()));
    let Some(catch_up) = &mut own.catch_up else {
        own.has_lacked = true;
        return give_up(cx);
    };
    for touch in touches {
        for number in 0..own.shadows.len() {
            if let Some(piece) = own.shadows[number].lacked(touch, now) {
                catch_up.wait(cx, &plan, &mut own.shadows, now, [number, piece]);
            }
            if touch.writes {
                own.shadows[number].note_write(touch, now);
            }
        }
    }
    true
}

/// Whether the running iteration has written all that is shadowed of some [blocks](Block), so that they need no notes.
#[inline]
pub fn are_filled(cx: &Nests, words: &[i64]) -> bool {
    let own = &mut *cx.shadows.borrow_mut();
    let (now, shadows) = (own.now(), &mut own.shadows[..]);
    Block::all(words).all(|block| match holder(shadows, block.base) {
        _ if block.is_empty() => true,
        Some(shadow) if block.is_open() => shadow.has_filled_all(now),
        Some(shadow) => block.all_planes(&mut |plane| shadow.has_filled(plane, now)),
        None => block.hull().is_some_and(|hull| !shadows.iter().any(|shadow| shadow.meets(hull))),
    })
}

/// Comes before a long loop whose count may be stale, and says whether the PE has given up.
pub fn spend_trips(cx: &Nests, trips: i64) -> bool {
    let own = &mut *cx.shadows.borrow_mut();
    let (now, (last, spent)) = (own.now(), own.stale_trips);
    own.stale_trips = (now, (spent - if now == last { 0 } else { TRIPS[1] }).saturating_add(trips));
    own.are_open() && own.stale_trips.1 > TRIPS[0] && give_up(cx)
}

/// The same for an automatic array, whose bytes are the product of some factors.
pub fn spend_bytes(cx: &Nests, factors: &[i64]) -> bool {
    let bytes = factors.iter().fold(1_i64, |bytes, &factor| bytes.saturating_mul(factor.max(0)));
    bytes > LARGEST && cx.shadows.borrow().are_open() && give_up(cx)
}
