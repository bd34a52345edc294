//! Pages: sharing them, giving them back, and counting them.

use super::c;
use std::ffi::{c_int, c_void};
use std::io;

const READ_WRITE: c_int = c::PROT_READ | c::PROT_WRITE;

/// Gives back the whole pages inside `len` bytes at `address`. They cost nothing until they are
/// touched again, and then hold zeros, or what the executable gave them at the start.
///
/// # Safety
/// The range must be the caller's own memory, and its contents no longer needed.
pub unsafe fn release_pages(address: *mut u8, len: usize) {
    // SAFETY: the caller gives up the contents.
    unsafe { advise(address.addr(), len, c::MADV_DONTNEED) }
}

/// Asks for huge pages inside `len` bytes at `address`. Touching one byte of such a page makes all
/// of it resident, so name only ranges that will be used densely.
pub fn advise_huge_pages(address: *mut u8, len: usize) {
    // SAFETY: this advice changes no contents.
    unsafe { advise(address.addr(), len, c::MADV_HUGEPAGE) }
}

/// # Safety
/// Whatever `advice` does to the whole pages in the range must be harmless.
unsafe fn advise(address: usize, len: usize, advice: c_int) {
    let page = c::sysconf(c::_SC_PAGESIZE) as usize;
    let start = address.next_multiple_of(page);
    let end = (address + len) / page * page;
    if start < end {
        // SAFETY: the pages lie inside the caller's range. Advice that is refused does no harm.
        unsafe { c::madvise(start as *mut c_void, end - start, advice) };
    }
}

/// Zeroed memory that forked children share. It has no name, so it goes with its last process.
pub fn map_shared(len: usize) -> io::Result<*mut u8> {
    let flags = c::MAP_SHARED | c::MAP_ANONYMOUS | c::MAP_NORESERVE;
    // SAFETY: the kernel chooses an address that is not in use.
    let address = unsafe { c::mmap(std::ptr::null_mut(), len, READ_WRITE, flags, -1, 0) };
    if address == usize::MAX as *mut c_void {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: this advice changes no contents.
    unsafe { advise(address.addr(), len, c::MADV_DONTDUMP) };
    Ok(address.cast())
}

/// Zeroed memory that counts against the system's limits, as an executable's own storage does.
pub fn map_private(len: usize) -> Option<*mut u8> {
    let flags = c::MAP_PRIVATE | c::MAP_ANONYMOUS;
    // SAFETY: the kernel chooses an address that is not in use.
    let address = unsafe { c::mmap(std::ptr::null_mut(), len, READ_WRITE, flags, -1, 0) };
    (address != usize::MAX as *mut c_void).then_some(address.cast())
}

/// Lasting memory that holds these whole pages of instructions, which cannot be written, and then as many zeros, which can.
pub fn map_code(code: &[u8]) -> Option<*mut u8> {
    let address = map_private(2 * code.len())?;
    // SAFETY: the mapping is long enough, and nothing else knows of it.
    unsafe {
        address.copy_from_nonoverlapping(code.as_ptr(), code.len());
        (c::mprotect(address.cast(), code.len(), c::PROT_READ | c::PROT_EXEC) == 0).then_some(address)
    }
}

/// Whether the system would give so much more memory.
pub fn has_room_for(len: usize) -> bool {
    // SAFETY: nothing else knows of the mapping.
    map_private(len).is_some_and(|address| unsafe { c::munmap(address.cast(), len) } == 0)
}

/// Has the allocator keep some freed memory, so that buffers that come and go with each exchange do
/// not cost a page fault for every page each time.
pub fn keep_freed_memory() {
    c::mallopt(c::M_MMAP_THRESHOLD, 32 << 20);
    c::mallopt(c::M_TRIM_THRESHOLD, 128 << 20);
}

/// Lets the stack grow to 1 GiB, or as far as the hard limit allows.
pub fn deepen_stack() {
    let mut limit = c::Rlimit::default();
    if c::getrlimit(c::RLIMIT_STACK, &mut limit) == 0 {
        limit.soft = limit.soft.max(limit.hard.min(1 << 30));
        c::setrlimit(c::RLIMIT_STACK, &limit);
    }
}

/// This process's peak resident memory in bytes. `getrusage` would count the program that it was
/// before `exec`.
pub fn peak_memory() -> Option<u64> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_pages_inside_the_range_are_released() {
        let mut bytes = vec![1u8; 1 << 20];
        let range = &mut bytes[100..(1 << 20) - 100];
        // SAFETY: the range is part of the vector.
        unsafe { super::release_pages(range.as_mut_ptr(), range.len()) };
        assert_eq!((bytes[99], bytes[1 << 19], bytes[(1 << 20) - 100]), (1, 0, 1));
    }
}
