//! The functions that compiled code calls: thin wrappers, one file for each subject.

mod program;

pub use program::*;
