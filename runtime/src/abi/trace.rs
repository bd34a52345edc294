//! The calls that the compiler adds for traces and machine models.

use crate::grid::Grid;
use crate::{pe, trace};

/// The first call of a main program with directives or a machine. `rows` and `cols` are that
/// machine's size, or zero.
///
/// # Safety
/// `description` must be the address of `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_program(
    description: *const u8,
    len: i64,
    statements: i64,
    rows: i64,
    cols: i64,
) {
    if rows > 0 {
        pe::default_to(Grid { rows: rows as usize, cols: cols as usize });
        trace::start_counting(statements as usize);
    }
    // SAFETY: the caller's promise.
    trace::describe(unsafe { std::slice::from_raw_parts(description, len as usize) });
}

/// # Safety
/// It has no conditions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_site(site: i32) {
    trace::site(site as usize);
}

/// # Safety
/// It has no conditions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_count(statement: i32) {
    trace::count(statement as usize);
}

/// Notes that the statement last counted uses an array element.
///
/// # Safety
/// It has no conditions: the element is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_touch(element: *const u8, bytes: i32) {
    trace::touch(element.addr(), bytes.into());
}
