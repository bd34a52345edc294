//! From bytes to a tree for each program unit.
//!
//! [`lines`] sorts a file's lines, in fixed or free form, and [`cook`] joins those of a statement into
//! text with no blanks. [`classify`] finds the keywords, which nothing but their place marks, and
//! has [`lexer`] cut up the rest. [`parse`] applies the grammar to one statement at a time, and
//! [`nest`] gathers the statements into the tree of [`ast`]. [`tokens`] is the form that objects keep.

pub mod ast;
mod classify;
mod cook;
pub mod directive;
mod faults;
mod keywords;
mod layout;
mod lexer;
mod lines;
mod nest;
mod openmp;
pub mod parse;
mod recovery;
mod scan;
mod special_names;
#[cfg(test)]
mod tests;
pub mod tokens;
mod words;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);
