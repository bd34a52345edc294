//! From fixed-form text to the typed IR. Takes text and returns values: no files, printing or exits.

pub mod diagnostic;
pub mod ir;
pub mod source;
