//! From bytes to a tree for each program unit.
//!
//! [`lines`] sorts a file's lines by their columns, and [`cook`] joins those of a statement into
//! text with no blanks. [`classify`] finds the keywords, which nothing but their place marks, and
//! has [`lexer`] cut up the rest. [`parse`] applies the grammar to one statement at a time, and
//! [`nest`] gathers the statements into blocks and units. [`tokens`] is the form that objects keep.

pub mod ast;
mod classify;
mod cook;
pub mod directive;
mod layout;
mod lexer;
mod lines;
pub mod nest;
pub mod parse;
pub mod tokens;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);
