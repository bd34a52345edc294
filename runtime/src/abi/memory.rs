//! Storage for compiled code's own variables.

use std::ffi::c_void;

use crate::program::current;
use crate::variables;

/// Storage for a variable of the compiler's own, which C's `free` takes back.
#[unsafe(no_mangle)]
pub extern "C" fn oxy_allocate(bytes: i64) -> *mut c_void {
    allocate(bytes, false, b"a temporary value")
}

/// The same, zeroed, for an automatic or a large local variable. `what` is `file:line: name`.
///
/// # Safety
/// The text must have that length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_allocate_variable(bytes: i64, what: *const u8, length: i64) -> *mut c_void {
    // SAFETY: the caller's promise.
    allocate(bytes, true, unsafe { std::slice::from_raw_parts(what, length as usize) })
}

fn allocate(bytes: i64, is_zeroed: bool, what: &[u8]) -> *mut c_void {
    let address = variables::heap_storage(|| current().count(), bytes, is_zeroed);
    if address.is_null() {
        variables::refuse(current(), bytes, what);
    }
    address.cast()
}

/// See [`variables::map_static`].
///
/// # Safety
/// The text must have that length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_map_static(
    bytes: i64,
    total: i64,
    complaint: *const u8,
    length: i64,
) -> *mut u8 {
    // SAFETY: the caller's promise.
    variables::map_static(current(), bytes as usize, total as usize, unsafe {
        std::slice::from_raw_parts(complaint, length as usize)
    })
}
