//! The functions that compiled code calls: thin wrappers, one file for each subject.

mod library;
mod memory;
mod program;
mod trace;
mod spmd;

pub use library::*;
pub use memory::*;
pub use program::*;
pub use trace::*;
pub use spmd::*;
