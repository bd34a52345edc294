//! What the Rust emitted for a Fortran program is written in.
//!
//! Storage that has one name at a time is ordinary Rust: variables, slices and [`Saved`] statics.
//! Storage with several names at once is [`Shared`], whose elements are read with `get` and written
//! with `set`, as a `Cell`'s are. A struct there is used as through a reference.
//! An [`Array`] puts Fortran's subscripts on either kind.

mod address;
mod array;
mod complex;
mod dope;
mod memory;
mod number;
mod owned;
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
    Class, ClassArray, ContiguousPointer, ContiguousSection, Dope, Pointer, ScalarPointer, Section,
    TextPointer, TextsPointer,
};
pub use memory::Memory;
pub use number::{Element, Integer, Keyed, Real};
pub use owned::{
    Allocatable, AllocatableClass, AllocatableClassArray, AllocatableScalar, DeferredText, DeferredTexts,
    Owned, Owner,
};
pub use power::{Power, Square};
pub use procedure::{Argument, Arguments, Entry, Outcome, Procedure};
pub use shape::{Bounds, Choice, Extent, Nth, Subscripts};
pub use shared::{Component, Heap, Share, Shared, Slot};
pub use start::run;
pub use statics::{Aligned, Area, Data, Global, Lent, Mapped, Saved};
pub use std::hint::black_box;
pub use std::mem::ManuallyDrop;
pub use text::{Characters, Chars, Text};
pub use trips::{DoLoop, Stepped, Trips};
