//! The functions that compiled code calls: thin wrappers, one file for each subject.

mod library;
mod program;

pub use library::*;
pub use program::*;
