//! The start and end of an emitted program.

use crate::pe;

/// Runs the main program on every PE. A panic becomes a run-time error, which ends them all.
pub fn run(program: fn(), has_directives: bool) -> ! {
    pe::start(has_directives);
    program();
    pe::finish(0)
}
