//! The run-time checks of `--check` and of gfortran's flags.

mod arguments;
mod bounds;
mod clauses;
mod control;
mod freed;
pub mod traps;

pub use arguments::arguments;
pub use bounds::bounds;
pub(crate) use bounds::{bounds_of, title};
pub use clauses::{clauses, has_clauses};
pub use control::{counters, recursion};
pub use freed::hold_freed;
