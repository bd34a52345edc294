//! Calls of routines that another compiler built: keeping output in order, and `HOST`.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::libc;
use crate::io::calls::flush_all;
use crate::{collective, io, pe, per_pe};

thread_local! {
    /// Whether foreign code may have output in its buffers.
    static MAY_HAVE_PRINTED: Cell<bool> = const { Cell::new(false) };
}

per_pe! {
    /// The start and end addresses of the arrays that have been passed to other units.
    static EXTENTS: BTreeMap<usize, usize> = BTreeMap::new()
}

/// Stands before and after a call of foreign code.
#[inline]
pub fn foreign_boundary() {
    if io::buffered() {
        flush_all();
    }
    MAY_HAVE_PRINTED.set(true);
}

/// Writes out what foreign code has printed, before we print.
#[inline]
pub(crate) fn catch_up() {
    if MAY_HAVE_PRINTED.replace(false) {
        libc::flush_foreign_streams();
    }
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
