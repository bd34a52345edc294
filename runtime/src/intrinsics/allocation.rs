//! `ALLOCATE` and `DEALLOCATE`, on gfortran's array descriptors. The storage is C's, so gfortran's code may free it.

use crate::arrays::coherence::region::{self, Storage};
use crate::arrays::coherence::{Arrays, heap};
use crate::checks::bounds::refuse;
use crate::checks::freed;
use crate::os::c::free;
use crate::pe::Pe;
use crate::variables;

/// gfortran's values of `STAT`.
const NOT_ALLOCATED: i32 = 1;
const CANNOT_ALLOCATE: i32 = 5014;

/// An `ALLOCATE` statement gets zeros. An assignment sets every element itself.
pub enum Asker {
    Statement { has_stat: bool },
    Assignment,
}

/// Gives the value of `STAT`. `bounds` has each dimension's two, and `what` is `file:line: name`.
///
/// # Safety
/// The address must be that of a descriptor of that rank, or for a scalar that of one address.
pub unsafe fn allocate(
    pe: &Pe,
    dope: *mut u8,
    [element_bytes, class]: [i64; 2],
    bounds: &[i64],
    asker: Asker,
    what: &[u8],
) -> i32 {
    let has_stat = matches!(asker, Asker::Statement { has_stat: true });
    // SAFETY: the caller's promise.
    let set = |word: usize, value: i64| unsafe { dope.cast::<i64>().add(word).write_unaligned(value) };
    // SAFETY: the caller's promise.
    if unsafe { dope.cast::<i64>().read_unaligned() } != 0 {
        return if has_stat { CANNOT_ALLOCATE } else { refuse(pe, what, "is already allocated".into()) };
    }
    let dims = bounds.as_chunks::<2>().0;
    let extent = |&[lower, upper]: &[i64; 2]| upper.saturating_sub(lower).saturating_add(1).max(0);
    let bytes = dims.iter().map(extent).fold(element_bytes, i64::saturating_mul);
    let address = variables::heap_storage(|| pe.count(), bytes, matches!(asker, Asker::Statement { .. }));
    if address.is_null() {
        return if has_stat { CANNOT_ALLOCATE } else { variables::refuse(pe, bytes, what) };
    }
    set(0, address.expose_provenance() as i64);
    let (mut stride, mut offset) = (1_i64, 0_i64);
    for (number, dim) in dims.iter().enumerate() {
        (5 + 3 * number..).zip([stride, dim[0], dim[1]]).for_each(|(word, value)| set(word, value));
        (offset, stride) =
            (offset.wrapping_sub(dim[0].wrapping_mul(stride)), stride.wrapping_mul(extent(dim)));
    }
    if !dims.is_empty() {
        (1..).zip([offset, element_bytes, class, element_bytes]).for_each(|(word, value)| set(word, value));
    }
    0
}

/// Has the runtime look after the storage that an allocation has just given an array, until it is freed.
///
/// # Safety
/// The address must be that of a descriptor with a dimension for each distribution.
pub unsafe fn register(cx: &Arrays, dope: *mut u8, class: i64, distributions: &[i64]) {
    // SAFETY: the caller's promise.
    let word = |number: usize| unsafe { dope.cast::<i64>().add(number).read_unaligned() };
    if word(0) != 0 {
        let bounds: Vec<_> =
            (0..distributions.len()).map(|dim| [word(6 + 3 * dim), word(7 + 3 * dim)]).collect();
        // SAFETY: the storage stays until `release`, which lets go of it.
        let storage =
            unsafe { Storage::new(std::ptr::with_exposed_provenance_mut(word(0) as usize), word(2)) };
        heap::register(cx, storage, class, &bounds, distributions);
    }
}

/// Gives the value of `STAT`.
///
/// # Safety
/// As for [`release`].
pub unsafe fn deallocate(pe: &Arrays, dope: *mut u8, has_stat: bool, what: &[u8]) -> i32 {
    // SAFETY: the caller's promise.
    match unsafe { release(pe, dope) } {
        true => 0,
        false if has_stat => NOT_ALLOCATED,
        false => refuse(pe, what, "cannot be deallocated, because it is not allocated".into()),
    }
}

/// [`deallocate`] under `--check`.
///
/// # Safety
/// As for [`release`], but the block may have been given to this function or to [`hold`] before.
pub unsafe fn deallocate_checked(pe: &Arrays, dope: *mut u8, has_stat: bool, what: &[u8]) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        match dope.cast::<usize>().read_unaligned() {
            0 => return deallocate(pe, dope, has_stat, what),
            address if freed::is_freed(address) => {
                refuse(pe, what, "cannot be deallocated, because its target already has been".into())
            }
            _ => hold(dope),
        }
    }
    0
}

/// [`release`] under `--check`.
///
/// # Safety
/// As for [`deallocate_checked`].
pub unsafe fn hold(dope: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        freed::hold(dope.cast::<usize>().read_unaligned());
        dope.cast::<usize>().write_unaligned(0);
    }
}

/// Says whether there was storage to free.
///
/// # Safety
/// The descriptor's first word must be 0, or the address of a block from C's `malloc` which is not used again.
pub unsafe fn release(cx: &Arrays, dope: *mut u8) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        let address = dope.cast::<usize>().read_unaligned();
        dope.cast::<usize>().write_unaligned(0);
        region::forget(cx, address);
        free(std::ptr::with_exposed_provenance_mut(address));
        address != 0
    }
}
