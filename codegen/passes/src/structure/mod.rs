//! Turns jumps into loops and branches, for a language that has no `GO TO`.
//!
//! Every jump that remains goes forward, so it only leaves a block or a loop.

mod jumps;
mod loops;

pub use jumps::{label_of, targets};
use oxyc_ir::Program;

pub(crate) fn run(program: &mut Program) {
    for unit in program.units.values_mut() {
        loops::untangle(unit);
        jumps::simplify(unit);
    }
}
