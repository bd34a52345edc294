//! From source text to the typed IR. Takes text and returns values: no files, printing or exits.
//!
//! `syntax` makes a tree of each program unit, [`sema`] resolves its names and types, `lower` turns it into IR, `flow`
//! settles its jumps, and `link` joins the units into a program. `sema` and `lower` share `builder` and `intrinsic`,
//! which say what each operation means.

mod builder;
mod flow;
mod intrinsic;
mod link;
mod lower;
mod options;
pub mod sema;
mod syntax;
mod types;

use std::collections::{HashMap, HashSet};

pub use options::{Options, Presets, SourceForm};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{self as ir, stack, timing};
use sema::Purpose;
use syntax::parse::Parser;
pub use syntax::{ast, tokens};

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
        let mut found = Vec::new();
        let (diagnostics, included) = (&mut found, &mut HashMap::new());
        for (file, options) in files {
            let tree = timing::phase("syntax", || {
                Parser { sources, options, include, diagnostics, included }.tree(*file)
            });
            let file = timing::phase("sema", || {
                sema::resolve(tree, sources, options, Purpose::Compile, diagnostics)
            });
            timing::phase("lower", || lower::file(file, sources, options, &mut linker, diagnostics));
        }
        let program = timing::phase("join units", || linker.finish(diagnostics));
        // An included file can make the same mistake many times.
        let mut seen = HashSet::new();
        found.retain(|diagnostic| seen.insert(diagnostic.clone()));
        found.sort_by_key(|diagnostic| diagnostic.span);
        (program, found)
    })
}

/// For an editor: a file's scopes and symbols, and where each name and label stands, whatever errors it has.
/// Its units have no statements.
pub fn index(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> sema::File {
    let (diagnostics, included) = (&mut Vec::new(), &mut HashMap::new());
    stack::ensure(|| {
        let tree = Parser { sources, options, include, diagnostics, included }.tree(file);
        sema::resolve(tree, sources, options, Purpose::Index, diagnostics)
    })
}

/// A file's syntax tree, and its errors of syntax.
pub fn parse(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> (ast::File, Vec<Diagnostic>) {
    let (mut diagnostics, included) = (Vec::new(), &mut HashMap::new());
    let tree = stack::ensure(|| {
        Parser { sources, options, include, diagnostics: &mut diagnostics, included }.tree(file)
    });
    (tree, diagnostics)
}

/// Where the parts of each of a file's units stand. A unit comes before those that it contains.
pub fn layouts(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> Vec<UnitLayout> {
    stack::ensure(|| {
        let (tree, _) = parse(sources, file, options, include);
        tree.units.iter().flat_map(ast::Unit::with_contained).map(|unit| unit.layout.clone()).collect()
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
    stack::ensure(|| Parser { sources, options, include, diagnostics, included }.tokens(file))
}
