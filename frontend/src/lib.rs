//! From fixed-form text to the typed IR. Takes text and returns values: no files, printing or exits.

pub mod diagnostic;
pub mod ir;
mod options;
pub mod progress;
pub mod source;

use diagnostic::Diagnostic;
pub use options::Options;
use source::{FileId, Sources, Span};

/// Finds an `INCLUDE`d file, given its name and the including file's. Returns its path and contents.
pub type Include<'a> = dyn FnMut(&str, &str) -> Option<(String, Vec<u8>)> + 'a;

/// Compiles files into one program, with calls resolved across them.
pub fn compile(
    _sources: &mut Sources,
    _files: &[FileId],
    _options: &Options,
    _include: &mut Include<'_>,
) -> (ir::Program, Vec<Diagnostic>) {
    (ir::Program::default(), vec![Diagnostic::error(Span::default(), "this build cannot read Fortran")])
}
