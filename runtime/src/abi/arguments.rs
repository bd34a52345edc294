//! Turns what compiled code passes into slices and places.

use std::borrow::Cow;
use std::cell::Cell;

use crate::arrays::coherence::region::Storage;
use crate::arrays::schedules::nest::Run;

/// # Safety
/// The address must be good for `length` bytes, which nothing writes while the slice lives.
pub unsafe fn view<'a>(address: *const u8, length: i64) -> &'a [u8] {
    // SAFETY: the caller's promise. The address of no bytes need not be valid.
    if length > 0 { unsafe { std::slice::from_raw_parts(address, length as usize) } } else { &[] }
}

/// # Safety
/// As for [`view`], and nothing else may read the bytes either.
pub unsafe fn view_mut<'a>(address: *mut u8, length: i64) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    if length > 0 { unsafe { std::slice::from_raw_parts_mut(address, length as usize) } } else { &mut [] }
}

/// As [`view`], but a copy if the bytes overlap a target that is about to be written.
///
/// # Safety
/// The address must be good for `length` bytes.
pub unsafe fn apart<'a>(address: *const u8, length: i64, target: *mut u8, room: i64) -> Cow<'a, [u8]> {
    // SAFETY: the caller's promise, and the slice is not kept if the target overlaps it.
    let text = unsafe { view(address, length) };
    let offset = address as i64 - target as i64;
    if -length < offset && offset < room { Cow::Owned(text.to_vec()) } else { Cow::Borrowed(text) }
}

/// # Safety
/// The address must be good for `count` aligned words.
pub unsafe fn words<'a>(address: *const i64, count: i64) -> &'a [i64] {
    // SAFETY: the caller's promise.
    if count > 0 { unsafe { std::slice::from_raw_parts(address, count as usize) } } else { &[] }
}

/// # Safety
/// The address must be that of a static array of `count` such values, to which the program holds no reference.
pub unsafe fn cells<T>(address: *mut u8, count: i64) -> &'static [Cell<T>] {
    // SAFETY: the caller's promise, and a cell is laid out as its value is.
    unsafe { std::slice::from_raw_parts(address.cast(), count as usize) }
}

/// `count` elements of `size` bytes, after the first `skip`.
///
/// # Safety
/// As for [`view`], of those elements.
pub unsafe fn run<'a>(array: *const u8, size: i64, skip: i64, count: i64) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { view(array.wrapping_offset((size * skip) as isize), size * count) }
}

/// # Safety
/// As for [`view_mut`], of the elements that [`run`] would give.
pub unsafe fn run_mut<'a>(array: *mut u8, size: i64, skip: i64, count: i64) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { view_mut(array.wrapping_offset((size * skip) as isize), size * count) }
}

/// # Safety
/// The array must stay valid until the runtime is told to forget it.
pub unsafe fn bytewise(array: *mut u8) -> Storage {
    // SAFETY: the caller's promise.
    unsafe { Storage::new(array, 1) }
}

/// # Safety
/// The address must be that of a 64-bit integer.
pub unsafe fn store(place: *mut u8, value: i64) {
    // SAFETY: the caller's promise.
    unsafe { place.cast::<i64>().write(value) }
}

/// Stores a run's first and last value and its step, and says whether there is one.
///
/// # Safety
/// As for [`store`], of each address.
pub unsafe fn hand_over(run: Option<Run>, first: *mut u8, last: *mut u8, step: *mut u8) -> i32 {
    let Run { first: from, last: to, step: by } = run.unwrap_or(Run { first: 1, last: 0, step: 1 });
    // SAFETY: the caller's promise.
    [(first, from), (last, to), (step, by)]
        .into_iter()
        .for_each(|(place, value)| unsafe { store(place, value) });
    run.is_some().into()
}
