//! The storage of variables that are too large for the stack or for the executable.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::os;
use crate::os::c::{calloc, malloc};
use crate::pe::Pe;

struct Areas {
    /// Addresses and lengths.
    areas: Vec<(usize, usize)>,
    wants_huge_pages: bool,
}

/// Static storage is the process's, whichever thread comes to it first.
fn mapped() -> MutexGuard<'static, Areas> {
    static MAPPED: Mutex<Areas> = Mutex::new(Areas { areas: Vec::new(), wants_huge_pages: false });
    MAPPED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the program over a local array. `what` is `file:line: name`, and the greatest size stands for any above.
#[cold]
pub fn refuse(pe: &Pe, bytes: i64, what: &[u8]) -> ! {
    let (what, more) = (String::from_utf8_lossy(what), if bytes == i64::MAX { "more than " } else { "" });
    pe.upcalls.fail_with_backtrace(&format!("{what} does not fit in memory: it needs {more}{bytes} bytes"))
}

/// Comes before a local array is allocated in a way that would not name it on failure.
#[inline]
pub fn require(pe: &Pe, count: i64, element_bytes: usize, what: &str) {
    const SURE_BYTES: i64 = 64 << 20;
    let bytes = count.saturating_mul(element_bytes as i64);
    if bytes > SURE_BYTES && !os::has_room_for(bytes as usize) {
        refuse(pe, bytes, what.as_bytes());
    }
}

/// Storage that C's `free` takes back, or null. A large block of a serial program lies in huge pages.
#[inline]
pub fn heap_storage(pes: impl FnOnce() -> usize, bytes: i64, is_zeroed: bool) -> *mut u8 {
    const HUGE_BYTES: usize = 2 << 20;
    let bytes = bytes.max(1) as usize;
    let address = if is_zeroed { calloc(bytes, 1) } else { malloc(bytes) }.cast::<u8>();
    if bytes >= HUGE_BYTES && !address.is_null() && pes() == 1 {
        os::advise_huge_pages(address, bytes);
    }
    address
}

/// Zeroed storage for one of the static areas that need `total` bytes together.
#[cold]
pub fn map_static(pe: &Pe, bytes: usize, total: usize, complaint: &[u8]) -> *mut u8 {
    let fits = !mapped().areas.is_empty() || os::has_room_for(total);
    let address = fits.then(|| os::map_private(bytes)).flatten();
    let address = address.unwrap_or_else(|| pe.fail(&String::from_utf8_lossy(complaint)));
    let mut mapped = mapped();
    mapped.areas.push((address.addr(), bytes));
    if mapped.wants_huge_pages {
        os::advise_huge_pages(address, bytes);
    }
    address
}

/// Asks for huge pages under the executable's storage that starts as zeros, those areas, and the ones to come.
pub fn use_huge_pages() {
    unsafe extern "C" {
        /// The linker puts these two around that storage.
        safe static __bss_start: u8;
        safe static _end: u8;
    }
    let (start, end) = ((&raw const __bss_start).cast_mut(), &raw const _end);
    os::advise_huge_pages(start, end.addr() - start.addr());
    let mut mapped = mapped();
    mapped.wants_huge_pages = true;
    mapped.areas.iter().for_each(|&(address, bytes)| os::advise_huge_pages(address as *mut u8, bytes));
}
