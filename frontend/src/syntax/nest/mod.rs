//! Gathers a file's statements into program units, a unit's into definitions and blocks.

mod blocks;
mod definitions;
mod nester;
mod openmp;
mod statements;
mod units;

pub use nester::Nester;
