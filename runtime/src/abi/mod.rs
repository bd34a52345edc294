//! The functions that compiled code calls: thin wrappers, one file for each subject.

mod gfortran;
mod library;
mod memory;
mod program;
mod spmd;
mod trace;

pub use library::*;
pub use memory::*;
pub use program::*;
pub use spmd::*;
pub use trace::*;
