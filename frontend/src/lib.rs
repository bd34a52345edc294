//! From source text to the typed IR. Takes text and returns values: no files, printing or exits.
//!
//! `syntax` makes a tree of each program unit, [`sema`] resolves its names and types, `lower` turns it into IR, `flow`
//! settles its jumps, and `link` joins the units into a program. `sema` and `lower` share `builder` and `intrinsic`,
//! which say what each operation means. `modules` takes the files through those stages in the order that `USE` needs.

mod builder;
mod flow;
mod gfortran;
mod intrinsic;
mod link;
mod lower;
mod module_file;
mod modules;
mod options;
pub mod sema;
mod shipped;
mod syntax;
mod types;

use std::collections::{HashMap, HashSet};

pub use module_file::USES;
pub use options::{Options, Presets, SourceForm};
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{self as ir, stack};
use sema::Purpose;
use syntax::parse::Parser;
pub use syntax::{ast, tokens};

/// Finds an `INCLUDE`d file, given its name and that of a file to look beside first. Returns its path and contents.
/// A module file is asked for in the same way, with an empty name for the other file.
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
        let mut found = Vec::new();
        let mut compiler = modules::Compiler::new(sources, include, &mut found);
        files.iter().for_each(|(file, options)| compiler.add(*file, options));
        let program = compiler.finish();
        // An included file can make the same mistake many times.
        let mut seen = HashSet::new();
        found.retain(|diagnostic| seen.insert(diagnostic.clone()));
        found.sort_by_key(|diagnostic| diagnostic.span);
        (program, found)
    })
}

/// For an editor: a file's scopes and symbols, and where each name and label stands, whatever errors it has.
/// Its units have no statements, and know nothing of other files' modules.
pub fn index(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> sema::File {
    let (diagnostics, included) = (&mut Vec::new(), &mut HashMap::new());
    stack::ensure(|| {
        let tree = Parser { sources, options, include, diagnostics, included }.tree(file);
        sema::resolve(tree, Default::default(), sources, options, Purpose::Index, diagnostics)
    })
}

/// The same for the files of a program, with the modules that they use.
pub fn index_program(
    sources: &mut Sources,
    files: &[FileId],
    options: &Options,
    include: &mut Include<'_>,
) -> sema::File {
    stack::ensure(|| modules::Compiler::new(sources, include, &mut Vec::new()).index(files, options))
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

/// The name and contents of the module file of each module in a file. There are none if its syntax is wrong.
pub fn module_files(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> Vec<(String, Vec<u8>)> {
    let (mut diagnostics, included) = (Vec::new(), &mut HashMap::new());
    let mut writer = module_file::Writer::default();
    stack::ensure(|| {
        let mut parser = Parser { sources, options, include, diagnostics: &mut diagnostics, included };
        parser.each_statement(file, &mut |kind, tokens| writer.statement(kind, &tokens));
    });
    let is_sound = diagnostics.iter().all(|each| each.severity != Severity::Error);
    if is_sound { writer.finish(options) } else { Vec::new() }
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
