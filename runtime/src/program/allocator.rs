//! Makes running out of memory a run-time error like any other.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

struct Checked;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

#[inline]
fn checked(address: *mut u8, size: usize) -> *mut u8 {
    if address.is_null() { out_of_memory(size) } else { address }
}

#[cold]
fn out_of_memory(size: usize) -> ! {
    let mut text = [b' '; 80];
    let _ = write!(&mut text[..], "out of memory: cannot allocate {size} bytes");
    super::current().fail(str::from_utf8(text.trim_ascii_end()).unwrap_or_default())
}

// SAFETY: every request goes unchanged to the system's allocator, and `fail` does not unwind.
unsafe impl GlobalAlloc for Checked {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, address: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.realloc(address, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(address, layout) }
    }
}
