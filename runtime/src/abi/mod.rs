//! The functions that compiled code calls. Each fetches the PE's context, and passes it on.
//!
//! Those that the IR can call are in `table`. `program` and `memory` have those that an emitter calls by itself.

mod arguments;
mod gfortran;
mod memory;
mod program;
mod table;

pub use memory::*;
pub use program::*;
pub use table::*;
