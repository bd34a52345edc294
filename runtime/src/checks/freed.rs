//! The storage that a program has freed under `--check`. It is held back for a while, so that nothing else gets its
//! addresses, and a pointer that still has one can be told.

use std::collections::{BTreeMap, VecDeque};
use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::os::c::{free, malloc_usable_size};

/// Past either of these the oldest blocks are really freed, but never the latest.
const MOST_BYTES: usize = 64 << 20;
const MOST_BLOCKS: usize = 1 << 16;

struct Held {
    /// By their addresses.
    sizes: BTreeMap<usize, usize>,
    oldest_first: VecDeque<usize>,
    bytes: usize,
}

static HELD: Mutex<Held> =
    Mutex::new(Held { sizes: BTreeMap::new(), oldest_first: VecDeque::new(), bytes: 0 });

/// Addresses that were found in no block, since the latest came. A loop asks about the same few again and again.
static LIVE: [AtomicUsize; 31] = [const { AtomicUsize::new(0) }; 31];

#[inline]
pub fn is_freed(address: usize) -> bool {
    let known = &LIVE[address % LIVE.len()];
    if known.load(Relaxed) == address {
        return false;
    }
    let held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
    let is_freed =
        held.sizes.range(..=address).next_back().is_some_and(|(start, size)| address < start + size);
    if !is_freed {
        known.store(address, Relaxed);
    }
    is_freed
}

/// Stands in for C's `free`.
///
/// # Safety
/// The address must be 0, or that of a block from C's `malloc` which nothing else frees.
pub unsafe fn hold(address: usize) {
    if address == 0 || is_freed(address) {
        return;
    }
    // SAFETY: the caller's promise.
    let size = unsafe { malloc_usable_size(with_exposed_provenance_mut(address)) };
    let held = &mut *HELD.lock().unwrap_or_else(PoisonError::into_inner);
    held.bytes += size;
    while (held.bytes > MOST_BYTES || held.sizes.len() >= MOST_BLOCKS) && !held.sizes.is_empty() {
        let oldest = held.oldest_first.pop_front().expect("each block is in both lists");
        held.bytes -= held.sizes.remove(&oldest).unwrap_or(0);
        // SAFETY: the promise of the call that brought it.
        unsafe { free(with_exposed_provenance_mut(oldest)) };
    }
    held.sizes.insert(address, size);
    held.oldest_first.push_back(address);
    LIVE.iter().for_each(|known| known.store(0, Relaxed));
}
