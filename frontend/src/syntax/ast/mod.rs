//! Fortran as it is written. Whether `a(i)` is an element or a call is not yet known.
//!
//! A [`File`] holds [`Unit`]s. A unit has a [`Specification`], a body of [`Node`]s, and the units that it contains.

mod action;
mod construct;
mod declaration;
mod directive;
mod expr;
mod header;
mod openmp;
mod statement;
mod tree;

pub use action::*;
pub use construct::*;
pub use declaration::*;
pub use directive::*;
pub use expr::*;
pub use header::*;
pub use openmp::*;
pub(crate) use statement::*;
pub use tree::*;
