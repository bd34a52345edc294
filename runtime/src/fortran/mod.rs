//! What the Rust emitted for a Fortran program is written in.
//!
//! Storage that has one name at a time is ordinary Rust: variables, slices and [`Saved`] statics.
//! Storage with several names at once is [`Shared`], whose elements are read with `get` and written
//! with `set`, as a `Cell`'s are. An [`Array`] puts Fortran's subscripts on either kind.

mod address;
mod array;
mod complex;
mod dope;
mod memory;
mod number;
mod power;
mod procedure;
mod shape;
mod shared;
mod start;
mod statics;
mod text;
mod trips;

pub use crate::os::backtrace::Lines;
pub use crate::wide::{F80, F128, from_x87, to_x87};
pub use crate::{chars, zeroed};
pub use address::{Readable, Writable};
pub use array::Array;
pub use complex::Complex;
pub use dope::{
    Allocatable, AllocatableScalar, Class, ClassArray, ContiguousPointer, ContiguousSection, DeferredText,
    DeferredTexts, Dope, Nth, Owned, Pointer, ScalarPointer, Section,
};
pub use memory::Memory;
pub use number::{Element, Integer, Keyed, Real};
pub use power::{Power, Square};
pub use procedure::{Argument, Arguments, Entry, Outcome, Procedure};
pub use shape::{Bounds, Extent, Subscripts};
pub use shared::{Component, Heap, Share, Shared, Slot};
pub use start::run;
pub use statics::{Aligned, Area, Data, Lent, Mapped, Saved};
pub use std::hint::black_box;
pub use text::{Characters, Text};
pub use trips::{DoLoop, Stepped, Trips};
