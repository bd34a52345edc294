//! The functions that passes put around the program's own code: checks, and calls of foreign routines.

use super::{BOOL, Effect, INT, LONG, RuntimeFn, TEXT};
use crate::ir::Intent::{In, InOut};
use crate::ir::Param::{Address, Value, Words};

functions! {
    /// Gives the index, or ends the program if it is out of bounds. `what` is `file:line: name`.
    CHECK_SUBSCRIPT: Pure fn check_subscript(index: Value(LONG), lower: Value(LONG), upper: Value(LONG), dimension: Value(INT), what: TEXT) -> LONG;
    /// As [`CHECK_SUBSCRIPT`]. It gives the first position.
    CHECK_SUBSTRING: Pure fn check_substring(first: Value(LONG), last: Value(LONG), length: Value(LONG), what: TEXT) -> LONG;
    /// Ends the program over an integer division by zero.
    ZERO_DIVISOR: Stop fn zero_divisor(at: TEXT);
    /// Ends the program over a `DO` loop whose step is zero.
    ZERO_STEP: Stop fn zero_step(at: TEXT);

    /// Starts to check the clauses of the loop whose directive is `at`.
    WATCH_LOOP: Outside fn watch_loop(at: TEXT, index: TEXT);
    /// What the clauses claim of a variable. The shape is as SPMD code gives one.
    WATCH_VARIABLE: Watch fn watch_variable(start: Address(In), bytes: Value(LONG), claim: Value(LONG), name: TEXT, shape: Words);
    WATCH_ITERATION: Outside fn watch_iteration(index: Value(LONG));
    /// `count` elements of some size, after the first `skip`. It reads none of them.
    WATCH_TOUCH: Watch fn watch_touch(start: Address(In), size: Value(LONG), skip: Value(LONG), count: Value(LONG), writes: Value(BOOL), at: TEXT);
    WATCH_END: Outside fn watch_end();

    /// Whether this PE runs the `HOST` routines.
    HOST_HERE: Outside fn host_here() -> BOOL;
    /// Gives every PE the bytes that PE 0 has from an address on, which may run past an element.
    HOST_SHARE: Communicate fn host_share(data: Address(InOut), bytes: Value(LONG));
    /// Notes where an array lies, for [`HOST_SHARE_REST`].
    HOST_EXTENT: Outside fn host_extent(array: Address(In), bytes: Value(LONG));
    /// As [`HOST_SHARE`], to the end of the noted array there. The text is the error if there is none.
    HOST_SHARE_REST: Communicate fn host_share_rest(array: Address(InOut), unknown: TEXT);
}
