//! The safe form of each function that Fortran's own statements and intrinsics are compiled to.
//!
//! Variables and arrays of any type are passed as their bytes, and a logical is an integer.

pub use crate::checks::bounds::*;
pub use crate::checks::faults::*;
pub use crate::intrinsics::math::*;
pub use crate::intrinsics::system::{
    clock::*, command::*, errno::*, files::*, process::*, random::*, stop::*,
};
pub use crate::io::calls::*;
pub use crate::io::conventions::{io_conventions, io_record_layout};
pub use crate::io::routines::*;
pub use crate::text::*;
