//! Distributed data in replicated code, which every PE runs. Owners broadcast what it reads. Every PE carries
//! out what it writes, which leaves all valid copies valid and sends nothing.

use std::rc::Rc;

use super::broadcast::{self, PAGE, borrow, footprint};
use super::exchange::Exchange;
use super::region::{self, Coherence, Region, Storage};
use super::section::{Section, View};
use super::uses::{Kind, Scope, Use};
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::runs::Runs;
use crate::interface::codes::Mode;

/// How much a PE may hold beyond its share on behalf of such code, before it drops those copies.
const ALLOWANCE: i64 = 32 << 20;
/// The most that is fetched at once when there is another way.
const LARGEST: i64 = ALLOWANCE / 2;
/// The most that is fetched on the chance that it will be read.
const SPECULATIVE: i64 = 16 << 10;
const LONGEST_WINDOW: i64 = 256 << 10;

/// Readies a section for code that every PE runs, or refuses an optional one that is too large.
pub fn need_section(
    cx: &Arrays,
    start: Storage,
    how: Mode,
    shape: &[i64],
    ranges: &[i64],
    section: &[i64],
) -> bool {
    let Some(region) = enter(cx, || region::find_array(cx, start.address()), how) else { return true };
    let is_read = how.intersects(Mode::READ) && !region.is_everywhere(&region.everything());
    let is_idle = !is_read && region.is_local() && !how.intersects(Mode::ENTIRE);
    if (is_idle || how.intersects(Mode::PROBE)) && region.room.get() == [0, 0] {
        return true;
    }
    let cover = Section::new(View::of(region.clone(), start, shape), section, how).cover_over(ranges);
    if cover
        .out_of_bounds
        .is_some_and(|span| how.intersects(Mode::PROBE) || !need_neighbours(cx, &region, span, how))
    {
        return false;
    }
    if is_idle {
        return true;
    }
    let set = cover.elements;
    let is_read = is_read && !region.is_everywhere(&set);
    if set.is_empty() || !is_read && !how.intersects(Mode::WRITE) {
        return true;
    }
    let most = if is_read && how.intersects(Mode::LOOSE) { SPECULATIVE } else { LARGEST };
    let bytes = if how.intersects(Mode::LOOSE) && is_read {
        set.len() * region.storage.element
    } else {
        footprint(&region, &set)
    };
    if how.intersects(Mode::OPTIONAL) && !region.is_local() && bytes > most {
        return false;
    }
    if is_read {
        give_to_all(cx, &region, if is_being_walked(&region, bytes) { region.everything() } else { set });
        return true;
    }
    borrow(cx, &region, bytes);
    match &region.coherence {
        _ if !how.intersects(Mode::ENTIRE) || !cover.as_described || region.is_everywhere(&set) => {}
        Coherence::Home(copies) => copies.borrow_mut().note_everywhere(set, &region.extents),
        Coherence::Directory(directory) => {
            let written = Rc::new(set.to_runs(&region.extents));
            directory.borrow_mut().note_reads(&vec![written; cx.count()]);
        }
    }
    true
}

/// Readies what else of a `COMMON` block lies in a span of bytes round a region, or refuses.
#[cold]
fn need_neighbours(cx: &Arrays, region: &Region, span: (i64, i64), how: Mode) -> bool {
    let mut missing = Vec::new();
    for (other, set) in region.neighbours(cx, span) {
        if how.intersects(Mode::WRITE) {
            other.version.update(|version| version + 1);
            borrow(cx, &other, if !how.intersects(Mode::LOOSE) { footprint(&other, &set) } else { 0 });
        }
        if how.intersects(Mode::READ) && !other.is_everywhere(&set) {
            missing.push((other, set));
        }
    }
    let bytes: i64 = missing.iter().map(|(other, set)| set.len() * other.storage.element).sum();
    let is_granted = !how.intersects(Mode::OPTIONAL) || bytes <= SPECULATIVE;
    missing.into_iter().filter(|_| is_granted).for_each(|(other, set)| give_to_all(cx, &other, set));
    is_granted
}

/// Counts a section that was missing, and says whether a `LOCAL` array is better fetched at once:
/// each piece costs a change of its directory, and serial code that takes many will take the rest.
fn is_being_walked(region: &Region, bytes: i64) -> bool {
    region.misses.update(|misses| misses + 1);
    region.is_local()
        && region.misses.get() > 8
        && region.misses.get() * (bytes + SPECULATIVE) >= region.bytes() / 8
}

/// Readies one scalar or element for code that every PE runs.
#[inline]
pub fn need_element(cx: &Arrays, address: usize, bytes: i64, how: Mode) {
    let Some(region) = enter(cx, || region::find(cx, address), how) else { return };
    let (at, size) = ((address - region.storage.address()) as i64, region.storage.element);
    if how.intersects(Mode::WRITE) && region.last_page.replace(at / PAGE) != at / PAGE {
        borrow(cx, &region, PAGE);
    }
    if how.intersects(Mode::READ) {
        let start = at / size;
        let end = if bytes == size && start * size == at {
            start + 1
        } else {
            ((at + bytes + size - 1) / size).min(region.len())
        };
        let is_held = match &region.coherence {
            Coherence::Home(copies) => {
                (start..end).all(|offset| copies.borrow().is_everywhere(offset, &region.extents))
            }
            Coherence::Directory(directory) => directory.borrow().now.common().covers(start, end),
        };
        if !is_held && start < end {
            give_to_all(cx, &region, worth_fetching(&region, start, end));
        }
    }
}

/// Gives every PE all of each array that has a part in these bytes.
pub fn need_bytes(cx: &Arrays, start: usize, len: usize, is_written: bool) {
    for region in region::overlapping(cx, start, start + len) {
        if !region.is_everywhere(&region.everything()) {
            give_to_all(cx, &region, region.everything());
        }
        region.version.update(|version| version + i64::from(is_written));
    }
}

/// The region to look after, if there is one and it is distributed over several PEs.
#[inline]
fn enter(cx: &Arrays, find: impl FnOnce() -> Option<Rc<Region>>, how: Mode) -> Option<Rc<Region>> {
    if cx.count() == 1 {
        return None;
    }
    if how.intersects(Mode::FRESH) && cx.borrowed.get() > ALLOWANCE {
        drop_copies(cx);
    }
    let region = find()?;
    if how.intersects(Mode::WRITE) {
        region.version.update(|version| version + 1);
    }
    Some(region)
}

/// What to fetch for a read that missed: the whole array once misses have cost about as much, a
/// longer window where they walk along it, and otherwise just the element.
#[cold]
fn worth_fetching(region: &Region, start: i64, end: i64) -> Elements {
    const MISS_IN_BYTES: i64 = 1024;
    region.misses.update(|misses| misses + 1);
    let (misses, size) = (region.misses.get(), region.storage.element);
    let Coherence::Home(copies) = &region.coherence else {
        return if misses > 8 { region.everything() } else { Elements::Runs(Runs::one(start, end)) };
    };
    let copies = copies.borrow();
    let stale = copies.stale.clone().unwrap_or_else(|| region.everything());
    if misses > 4 && misses * MISS_IN_BYTES >= stale.len() * size && footprint(region, &stale) <= LARGEST {
        return stale;
    }
    let windows = copies.everywhere.iter().rev().filter(|known| matches!(known, Elements::Runs(_)));
    let continued = windows.map(|window| window.span(&region.extents)).find_map(|(from, to)| {
        let len = (2 * (to - from)).min(LONGEST_WINDOW / size).max(4);
        let ahead = (to..to + len).contains(&start).then_some((start, start + len));
        ahead.or((from - len..from).contains(&start).then_some((end - len, end)))
    });
    let (from, to) = continued.unwrap_or((start, end));
    Elements::Runs(Runs::one(from.clamp(0, start), to.clamp(end, region.len())))
}

#[cold]
fn drop_copies(cx: &Arrays) {
    cx.borrowed.set(0);
    for region in region::all(cx).iter().filter(|region| region.borrowed.get() > 0) {
        region.borrowed.set(0);
        let version = region.version.get();
        let by_owners = |kind| Use::by_owners(region, kind, region.everything());
        match region.coherence {
            Coherence::Home(_) => region.outdate(&region.everything()),
            Coherence::Directory(_) => {
                let homecoming =
                    Exchange::new(cx, Scope::EVERYONE, vec![by_owners(Kind::Read), by_owners(Kind::Write)]);
                homecoming.fetch(cx);
                homecoming.settle(cx);
            }
        }
        region.version.set(version);
        region.last_page.set(-1);
        region.release_copies(cx);
    }
}

/// Gives every PE the elements, which stay valid until a shared loop writes among them.
fn give_to_all(cx: &Arrays, region: &Rc<Region>, set: Elements) {
    match &region.coherence {
        Coherence::Home(copies) => broadcast::from_owners(cx, region, copies, set),
        Coherence::Directory(_) => {
            borrow(cx, region, footprint(region, &set));
            Exchange::new(cx, Scope::EVERYONE, vec![Use::by_all(region, Kind::Read, set)]).fetch(cx);
        }
    }
}
