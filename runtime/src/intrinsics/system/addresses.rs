//! `LOC`, `MALLOC` and `FREE`. An address means something in one process only, so PE 0 must be running alone.

use crate::io::Io;
use crate::io::share;
use crate::os::c::{free, malloc};

pub fn loc(storage: *const u8) -> i64 {
    storage.expose_provenance() as i64
}

/// For a program that takes all its addresses within one piece of storage, where their differences are the
/// same on every PE.
pub fn shared_loc(io: Io, storage: *const u8) -> i64 {
    share::number(io.pe, || storage.expose_provenance() as i64)
}

pub fn allocate(bytes: i64) -> i64 {
    loc(malloc(bytes as usize).cast())
}

/// # Safety
/// The address must be 0, or that of a block from C's `malloc` which is not used again.
pub unsafe fn release(address: i64) {
    // SAFETY: the caller's promise.
    unsafe { free(std::ptr::with_exposed_provenance_mut(address as usize)) }
}
