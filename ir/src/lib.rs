//! The typed IR, which every later phase reads and rewrites.
//!
//! Its rules, which [`verify`] checks:
//! - Expressions have no side effects. A function reference is a [`StmtKind::Call`] with a result.
//! - Conversions are explicit, so both sides of an assignment or an operator have one type.
//! - Input, output and character handling are calls to the runtime ([`RuntimeFn`]).
//! - A jump goes to a label in its own block or in one that encloses it, never into a block.
//! - No two statements have one [`StmtId`].
//! - `ENTRY`, alternate returns, `ASSIGN`, statement functions and real `DO` variables are gone.

pub mod build;
mod described;
mod descriptor;
pub mod diagnostic;
mod directive;
mod dope;
mod expr;
mod float;
pub mod fold;
mod foreign;
pub mod harmless;
mod ids;
pub mod indirect;
pub mod layout;
pub mod library;
pub mod limits;
pub mod parse;
pub mod print;
mod program;
pub mod progress;
mod record;
mod runtime_fn;
pub mod source;
pub mod stack;
mod stmt;
mod symbols;
pub mod timing;
mod types;
mod verifier;
pub mod visit;
mod wide;

pub use described::*;
pub use descriptor::*;
pub use directive::*;
pub use dope::*;
pub use expr::*;
pub use float::Float;
pub use foreign::*;
pub use ids::*;
pub use indirect::Triplet;
pub use program::*;
pub use record::*;
pub use runtime_fn::*;
pub use stmt::*;
pub use symbols::*;
pub use types::*;
pub use verifier::verify;
pub use wide::WideFloat;
