//! Writes IR for Fortran's operations on values. It knows nothing of names, and finds no errors.
//!
//! `lower` builds each unit with it. `sema` runs it on constant operands, so that an operation has one
//! definition, whether it is worked out by the compiler or by the program.

mod array;
mod assignment;
mod bounds;
mod checks;
mod code;
mod constant;
mod described;
mod forall;
mod form;
mod functions;
mod handle;
mod interpreter;
mod lifetime;
mod linear;
mod operation;
mod overlap;
mod record;
mod section;
mod temporary;
mod text;
mod ucs4;
mod value;

pub use array::{Array, Axis};
pub use code::{Builder, Layouts};
pub use forall::{Indices, Step};
pub use form::{Form, Handle, Object, Varying, handle_words};
pub use lifetime::{Pool, on_leaving};
pub use linear::{difference, product, sum};
pub use operation::Operation;
pub use record::{record_place, subscripted};
pub use section::{Pick, progression};
pub use temporary::List;
pub use text::{compare, padded, trimmed_length};
pub use ucs4::Ucs4;
pub use value::{ConstantArray, Value, by_value, int_arg, literal, pure_call};
