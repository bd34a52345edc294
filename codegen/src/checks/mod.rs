//! The run-time checks of `--check`.

mod bounds;

pub use bounds::bounds;
