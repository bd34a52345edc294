//! From fixed-form text to the typed IR. Takes text and returns values: no files, printing or exits.
//!
//! `syntax` makes a tree of each program unit, `lower` resolves its names and types and turns it
//! into IR, `flow` settles its jumps, and `link` joins the units into a program.

mod flow;
pub mod index;
mod link;
mod lower;
mod options;
mod syntax;

use std::collections::{HashMap, HashSet};

pub use options::{Options, Presets};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{self as ir, stack};
pub use syntax::tokens;

/// Finds an `INCLUDE`d file, given its name and that of a file to look beside first. Returns its path and contents.
pub type Include<'a> = dyn FnMut(&str, &str) -> Option<(String, Vec<u8>)> + 'a;

/// Compiles files into one program, with calls resolved across them. If there are errors, the
/// program lacks the statements at fault.
pub fn compile(
    sources: &mut Sources,
    files: &[FileId],
    options: &Options,
    include: &mut Include<'_>,
) -> (ir::Program, Vec<Diagnostic>) {
    let files: Vec<_> = files.iter().map(|&file| (file, options.clone())).collect();
    compile_each(sources, &files, include)
}

/// As [`compile`], for files that were given different flags.
pub fn compile_each(
    sources: &mut Sources,
    files: &[(FileId, Options)],
    include: &mut Include<'_>,
) -> (ir::Program, Vec<Diagnostic>) {
    stack::ensure(|| {
        let mut linker = link::Linker::default();
        let mut diagnostics = Vec::new();
        let included = &mut HashMap::new();
        for (file, options) in files {
            let mut parser =
                syntax::parse::Parser { sources, options, include, diagnostics: &mut diagnostics, included };
            let statements = parser.file(*file);
            let tree = syntax::nest::nest(statements, &mut diagnostics);
            linker.start_file(options);
            lower::file(&tree, sources, options, &mut linker, &mut diagnostics);
        }
        let program = linker.finish(&mut diagnostics);
        // An included file or a statement function can make the same mistake many times.
        let mut seen = HashSet::new();
        diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        syntax::parse::keep_first_refusals(&mut diagnostics);
        (program, diagnostics)
    })
}

/// The statements and directives of a file that has no errors, with its included files in their places.
pub fn tokenise(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> Vec<tokens::Statement> {
    let (diagnostics, included) = (&mut Vec::new(), &mut HashMap::new());
    stack::ensure(|| syntax::parse::Parser { sources, options, include, diagnostics, included }.tokens(file))
}
