//! The calls that the compiler adds for traces and machine models.

use crate::grid::Grid;
use crate::program;
use crate::program::current;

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
    let machine = (rows > 0).then_some(Grid { rows: rows as usize, cols: cols as usize });
    // SAFETY: the caller's promise.
    let description = unsafe { std::slice::from_raw_parts(description, len as usize) };
    program::describe(current(), description, statements as usize, machine);
}

/// # Safety
/// It has no conditions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_site(site: i32) {
    current().trace.site(site as usize);
}

/// # Safety
/// It has no conditions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_count(statement: i32) {
    current().trace.count(statement as usize);
}

/// Notes that the statement last counted uses an array element.
///
/// # Safety
/// It has no conditions: the element is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxy_trace_touch(element: *const u8, bytes: i32) {
    current().trace.touch(element.addr(), bytes.into());
}
