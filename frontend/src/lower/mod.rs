//! From what `sema` has resolved to IR: Fortran's larger statements are spelt out in the IR's few.
//!
//! It looks up no name and checks no type. It refuses only what the IR cannot hold: a bound, or a subscript in a
//! directive, that takes statements to evaluate.

mod allocation;
mod argument;
mod array;
mod array_construct;
mod c_descriptor;
mod call;
mod construct;
mod constructor;
mod defined_assignment;
mod defined_io;
mod directive;
mod elemental;
mod expr;
mod finalisation;
mod frame;
mod handle;
mod ieee;
mod intrinsic;
mod io;
mod lowerer;
mod object;
mod outer;
mod ownership;
mod packing;
mod preset;
mod record;
mod result;
mod scope;
mod specific;
mod start;
mod statement;
mod table;
mod unit;
mod variable;

pub use unit::{file, interface};
