//! Storage for compiled code's own variables.

use std::ffi::c_void;

use crate::{pe, sys};

unsafe extern "C" {
    safe fn calloc(count: usize, size: usize) -> *mut c_void;
    /// The linker puts these two around that storage.
    safe static __bss_start: u8;
    safe static _end: u8;
}

/// Zeroed storage for an automatic or a large local variable, which C's `free` takes back.
#[unsafe(no_mangle)]
pub extern "C" fn oxy_allocate(bytes: i64) -> *mut c_void {
    let address = calloc(bytes.max(1) as usize, 1);
    if address.is_null() {
        pe::fail(&format!("out of memory: a local array needs {bytes} bytes"));
    }
    address
}

/// Asks for huge pages under all static storage that starts as zeros.
#[unsafe(no_mangle)]
pub extern "C" fn oxy_use_huge_pages() {
    let (start, end) = ((&raw const __bss_start).cast_mut(), &raw const _end);
    sys::advise_huge_pages(start, end.addr() - start.addr());
}
