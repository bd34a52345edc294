//! The run-time checks of `--check`.

mod bounds;
mod clauses;

pub use bounds::bounds;
pub use clauses::{clauses, has_clauses};
