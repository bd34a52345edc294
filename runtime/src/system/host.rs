//! `HOST` routines, which another compiler built and PE 0 alone runs.

use std::collections::BTreeMap;

use crate::{collective, pe, per_pe};

per_pe! {
    /// The start and end addresses of the arrays that have been passed to other units.
    static EXTENTS: BTreeMap<usize, usize> = BTreeMap::new()
}

/// Whether this PE runs the `HOST` routines.
pub fn host_here() -> i32 {
    (pe::me() == 0).into()
}

/// Gives every PE the bytes that PE 0 has.
pub fn host_share(data: &mut [u8]) {
    collective::broadcast(pe::grid().everyone(), 0, data);
}

/// Notes where an array lies, for the units that know it only as an assumed-size dummy.
pub(crate) fn note_extent(start: usize, bytes: usize) {
    EXTENTS.with(|extents| {
        while let Some((&stale, _)) =
            extents.range(..start + bytes).next_back().filter(|(_, end)| **end > start)
        {
            extents.remove(&stale);
        }
        extents.insert(start, start + bytes);
    });
}

/// The bytes from an address to the end of the noted array that holds it.
pub(crate) fn bytes_left(address: usize) -> Option<usize> {
    EXTENTS.with(|extents| extents.range(..=address).next_back()?.1.checked_sub(address))
}
