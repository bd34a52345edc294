//! Writes IR for Fortran's operations on values. It knows nothing of names, and finds no errors.
//!
//! `lower` builds each unit with it. `sema` runs it on constant operands, so that an operation has one
//! definition, whether it is worked out by the compiler or by the program.

mod array;
mod code;
mod operation;
mod text;
mod value;

pub use array::Elements;
pub use code::Builder;
pub use operation::Operation;
pub use text::{compare, padded, trimmed_length};
pub use value::{Value, by_value, int_arg, literal, pure_call};
