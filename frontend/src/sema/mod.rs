//! Semantic analysis: what each name stands for, and the type and rank of each expression.
//!
//! With the symbols of the modules before it, it turns a file's syntax into a [`File`]: a tree of scopes with their symbols, and each unit's statements with
//! their names resolved, their conversions explicit and their constants folded. A statement with an error is reported
//! and left out, so the result is sound for any text. `lower` and the language server both read it.

mod expr;
mod foreign;
mod ids;
mod objects;
mod resolve;
mod scope;
mod stmt;
mod symbol;
#[cfg(test)]
mod tests;
mod unit;

pub use expr::*;
pub use ids::*;
pub(crate) use resolve::{Purpose, axis_twice, call_in_specification, resolve};
pub use scope::*;
pub use stmt::*;
pub use symbol::*;
pub use unit::*;

pub use crate::syntax::ast::{Name, UnitKind};
