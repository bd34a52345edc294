//! The checks of `--check` on subscripts, substrings and addresses. `what` is `file:line: name`.

use super::freed;
use crate::pe::Pe;

/// Returns the subscript if it is within the bounds of its dimension, which counts from 1.
#[inline]
pub fn check_subscript(pe: &Pe, index: i64, lower: i64, upper: i64, dimension: i32, what: &[u8]) -> i64 {
    #[cold]
    #[inline(never)]
    fn outside(index: i64, lower: i64, upper: i64, dimension: i32, what: &[u8], pe: &Pe) -> ! {
        let (side, bound) =
            if index < lower { ("below its lower", lower) } else { ("above its upper", upper) };
        refuse(pe, what, format!("has subscript {index} in dimension {dimension}, {side} bound {bound}"))
    }
    if index < lower || index > upper {
        outside(index, lower, upper, dimension, what, pe);
    }
    index
}

/// Returns the first position if the substring is empty or lies within the string.
#[inline]
pub fn check_substring(pe: &Pe, first: i64, last: i64, length: i64, what: &[u8]) -> i64 {
    if first <= last && (first < 1 || last > length) {
        refuse(pe, what, format!("has the substring ({first}:{last}), outside its length {length}"));
    }
    first
}

/// Returns the address if it is not null, and its storage has not been freed.
#[inline]
pub fn check_address(pe: &Pe, address: i64, what: &[u8]) -> i64 {
    if address == 0 {
        refuse(pe, what, "is used, but is not allocated or associated".into());
    }
    if freed::is_freed(address as usize) {
        refuse(pe, what, "is used, but its target has been deallocated or has gone out of scope".into());
    }
    address
}

#[cold]
pub(crate) fn refuse(pe: &Pe, what: &[u8], problem: String) -> ! {
    if pe.me() != 0 {
        // PE 0 may be behind, and should first print what comes before this point.
        std::thread::sleep(std::time::Duration::from_millis(300));
    }
    pe.upcalls.fail_with_backtrace(&format!("{} {problem}", String::from_utf8_lossy(what)))
}
