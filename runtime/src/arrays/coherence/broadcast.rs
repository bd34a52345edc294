//! Gives every PE a copy of elements that have owners, and counts the memory that such copies take.

use std::cell::RefCell;

use super::copies::Copies;
use super::region::Region;
use super::transfer::Broadcast;
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::Elements;
use crate::arrays::storage::layout::blend;

pub const PAGE: i64 = 4096;

/// About how much memory holding the elements takes.
pub fn footprint(region: &Region, set: &Elements) -> i64 {
    let ((start, end), size) = (set.span(&region.extents), region.storage.element);
    let lines = match set {
        Elements::Block(dims) => {
            dims[1..].iter().map(|dim| dim.len()).product::<i64>()
                * ((dims[0].hi() - dims[0].lo()) * size + PAGE)
        }
        Elements::Runs(runs) => runs.len() * size + runs.as_slice().len() as i64 * PAGE,
    };
    lines.min((end - start) * size + PAGE)
}

pub fn borrow(cx: &Arrays, region: &Region, bytes: i64) {
    let more = if region.is_local() { 0 } else { bytes.min(region.bytes() - region.borrowed.get()) };
    region.borrowed.update(|borrowed| borrowed + more);
    cx.borrowed.update(|borrowed| borrowed + more);
}

/// The copies stay valid until a shared loop writes among them.
pub fn from_owners(cx: &Arrays, region: &Region, copies: &RefCell<Copies>, set: Elements) {
    borrow(cx, region, footprint(region, &set));
    let (layout, grid, me) = (region.layout(), cx.grid(), cx.me());
    let mut parts = layout.divide(&set);
    let broadcast = |axes: u8, home: usize, parts: &[(usize, Elements)]| {
        let places = region.places(parts.iter().map(|part| &part.1));
        Broadcast { axes, root: blend(grid, home, axes, me), places }.run(cx);
    };
    // A broadcast from each of many owners would come to the square of their number in messages, so
    // each row first collects what it owns.
    if parts.len() > grid.rows + grid.cols {
        let row = |part: &(usize, Elements)| grid.position(part.0).0;
        parts.sort_by_key(|part| part.0);
        parts
            .chunks(1)
            .filter(|one| row(&one[0]) == grid.position(me).0)
            .for_each(|one| broadcast(2, one[0].0, one));
        parts.chunk_by(|a, b| row(a) == row(b)).for_each(|of_row| broadcast(1, of_row[0].0, of_row));
    } else {
        parts.chunks(1).for_each(|one| broadcast(layout.axes(), one[0].0, one));
    }
    copies.borrow_mut().note_everywhere(set, &region.extents);
}
