//! The source that this thread is working on, for the report of an internal error.

use std::cell::Cell;

use crate::source::Span;

thread_local! {
    static CURRENT: Cell<Option<Span>> = const { Cell::new(None) };
}

/// Notes that work on a statement or a unit begins.
pub fn reached(span: Span) {
    if span != Span::default() {
        CURRENT.set(Some(span));
    }
}

pub fn current() -> Option<Span> {
    CURRENT.get()
}
