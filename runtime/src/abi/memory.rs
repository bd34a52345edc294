//! Storage for compiled code's own variables.

use std::ffi::c_void;

use crate::{pe, sys};

unsafe extern "C" {
    safe fn calloc(count: usize, size: usize) -> *mut c_void;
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

/// Asks for huge pages under a large array that the program goes through from end to end.
#[unsafe(no_mangle)]
pub extern "C" fn oxy_dense_array(address: *mut u8, bytes: i64) {
    sys::advise_huge_pages(address, bytes as usize);
}
