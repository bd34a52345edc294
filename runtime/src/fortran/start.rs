//! The start and end of an emitted program.

use crate::program::{current, finish, start};

/// Runs the main program on every PE. A panic becomes a run-time error, which ends them all.
pub fn run(program: fn(), has_directives: bool) -> ! {
    start(current(), has_directives);
    program();
    finish(current(), 0)
}
