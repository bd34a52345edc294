//! The functions that passes put around the program's own code: checks, and calls of foreign routines.

use super::{BOOL, Effect, INT, LONG, RuntimeFn, TEXT};
use crate::Intent::{In, InOut};
use crate::Param::{Address, Value, Words};

functions! {
    /// Gives the index, or ends the program if it is out of bounds. `what` is `file:line: name`.
    CHECK_SUBSCRIPT: Pure fn check_subscript(index: Value(LONG), lower: Value(LONG), upper: Value(LONG), dimension: Value(INT), what: TEXT) -> LONG;
    /// As [`CHECK_SUBSCRIPT`]. It gives the first position.
    CHECK_SUBSTRING: Pure fn check_substring(first: Value(LONG), last: Value(LONG), length: Value(LONG), what: TEXT) -> LONG;
    /// Ends the program over an integer division by zero.
    ZERO_DIVISOR: Stop fn zero_divisor(at: TEXT);
    /// Ends the program over a `DO` loop whose step is zero.
    ZERO_STEP: Stop fn zero_step(at: TEXT);
    /// These three end it over what `-ftrapv`, `-fcheck=do` and `-fcheck=recursion` find.
    INTEGER_OVERFLOW: Stop fn integer_overflow(at: TEXT);
    CHANGED_COUNTER: Stop fn changed_counter(at: TEXT, name: TEXT);
    REENTERED: Stop fn reentered(at: TEXT, name: TEXT);
    /// Chooses the floating-point exceptions that end the program, as [`Flags::traps`](crate::Flags::traps) has them.
    SET_TRAPS: Outside fn set_traps(exceptions: Value(INT));

    /// Starts to check the clauses of the loop whose directive is `at`.
    WATCH_LOOP: Outside fn watch_loop(at: TEXT, index: TEXT);
    /// What the clauses claim of a variable. The shape is as SPMD code gives one.
    WATCH_VARIABLE: Watch fn watch_variable(start: Address(In), bytes: Value(LONG), claim: Value(LONG), name: TEXT, shape: Words);
    WATCH_ITERATION: Outside fn watch_iteration(index: Value(LONG));
    /// `count` elements of some size, after the first `skip`. It reads none of them.
    WATCH_TOUCH: Watch fn watch_touch(start: Address(In), size: Value(LONG), skip: Value(LONG), count: Value(LONG), writes: Value(BOOL), at: TEXT);
    WATCH_END: Outside fn watch_end();

    /// Writes out all output, and says whether what follows must be left to PE 0. If so there follow
    /// [`HOST_WATCH`] for all that it touches, [`HOST_HERE`], the statement on PE 0, and [`HOST_END`].
    HOST_BEGIN: Outside fn host_begin() -> BOOL;
    /// `how` is [`HOST_WRITTEN`] and the like, or-ed together.
    HOST_WATCH: Watch fn host_watch(data: Address(InOut), bytes: Value(LONG), how: Value(LONG));
    /// Whether this is PE 0.
    HOST_HERE: Outside fn host_here() -> BOOL;
    /// Gives every PE what PE 0 has written to the watched storage.
    HOST_END: Communicate fn host_end();
    /// Notes where a variable lies, until [`HOST_RECLAIM`]. `how` is [`HOST_ENTIRE`] or 0.
    HOST_LEND: Watch fn host_lend(data: Address(In), bytes: Value(LONG), how: Value(LONG));
    HOST_RECLAIM: Outside fn host_reclaim();
}

/// The storage may be written.
pub const HOST_WRITTEN: i64 = 1;
/// The PEs may hold different values there, so all of it is sent.
pub const HOST_ENTIRE: i64 = 2;
/// It is a dummy, and stands for all of the lent variable that it lies in, if there is one.
pub const HOST_BORROWED: i64 = 4;
