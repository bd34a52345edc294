//! The I/O statements of code that gfortran compiled, carried out on our own units.
//!
//! The layouts are those of `libgfortran.so.5`, which GCC 8 and later use. Such code fills in a block of
//! parameters for each statement, and passes it to each call that the statement is made of.

mod arrays;
mod parameters;
pub(crate) mod statements;
pub(crate) mod transfer;

pub(crate) use arrays::{Descriptor, Element};
pub(crate) use parameters::Parameters;

use super::Foreign;
use crate::io::calls::flush_all;
use crate::io::environment;
use crate::pe;

/// Whether this PE is in a shared loop, where the others do not make its calls.
fn is_apart(cx: &'static Foreign) -> bool {
    cx.count() > 1 && cx.is_in_iteration()
}

/// Does part of a statement. In a shared loop a PE prints for itself, as the error handler of BLAS needs.
pub(crate) fn serve<R>(cx: &'static Foreign, action: impl FnOnce() -> R) -> R {
    if is_apart(cx) { pe::host::unnoticed(cx, || (action(), flush_all(cx.io())).0) } else { action() }
}

/// Ends the program if a shared loop uses a unit that PE 0 alone has.
fn check_unit(cx: &'static Foreign, unit: i32, at: &[u8]) {
    if is_apart(cx) && !environment::get().standard_units[1..].contains(&unit) {
        let at = String::from_utf8_lossy(at);
        cx.fail(&format!("{at}: a foreign routine uses unit {unit} in a shared loop; declare it HOST"));
    }
}

/// Comes before a `STOP`, which the other PEs must reach too.
pub(crate) fn check_stop(cx: &'static Foreign) {
    if is_apart(cx) {
        cx.fail("a foreign routine has stopped the program in a shared loop");
    }
}
