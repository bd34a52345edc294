//! `LOC`, `MALLOC` and `FREE`. An address means something in one process only, so each leaves PE 0 to run alone.

use std::ffi::c_void;

use crate::io::share;
use crate::pe;

unsafe extern "C" {
    safe fn malloc(bytes: usize) -> *mut c_void;
    fn free(block: *mut c_void);
}

pub fn loc(storage: *const u8) -> i64 {
    pe::run_alone();
    storage.expose_provenance() as i64
}

/// For a program that takes all its addresses within one piece of storage, where their differences are the
/// same on every PE.
pub fn shared_loc(storage: *const u8) -> i64 {
    share::number(|| storage.expose_provenance() as i64)
}

pub fn allocate(bytes: i64) -> i64 {
    loc(malloc(bytes as usize).cast())
}

/// # Safety
/// The address must be 0, or that of a block from C's `malloc` which is not used again.
pub unsafe fn release(address: i64) {
    pe::run_alone();
    // SAFETY: the caller's promise.
    unsafe { free(std::ptr::with_exposed_provenance_mut(address as usize)) }
}
