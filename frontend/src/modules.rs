//! The order in which files are compiled: each comes after those that define the modules that it uses.
//!
//! A module that no file defines is read from its module file, or is an intrinsic one.

use std::collections::HashMap;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{Program, timing};

use crate::link::Linker;
use crate::options::{Options, SourceForm};
use crate::sema::{self, Module, Purpose, SymbolTable};
use crate::shipped::Shipped;
use crate::syntax::ast::{self, Declaration, NodeKind};
use crate::syntax::parse::Parser;
use crate::{Include, gfortran, lower, module_file};

const INTRINSIC: [(&str, &str); 7] = [
    ("iso_fortran_env", include_str!("intrinsic/iso_fortran_env.f90")),
    ("iso_c_binding", include_str!("intrinsic/iso_c_binding.f90")),
    ("ieee_arithmetic", include_str!("intrinsic/ieee_arithmetic.f90")),
    ("ieee_exceptions", include_str!("intrinsic/ieee_exceptions.f90")),
    ("ieee_features", include_str!("intrinsic/ieee_features.f90")),
    ("omp_lib", include_str!("intrinsic/omp_lib.f90")),
    ("omp_lib_kinds", include_str!("intrinsic/omp_lib.f90")),
];

/// The intrinsic modules that are not built.
const UNBUILT: [&str; 1] = ["openacc"];

pub struct Compiler<'a, 'i> {
    sources: &'a mut Sources,
    include: &'a mut Include<'i>,
    diagnostics: &'a mut Vec<Diagnostic>,
    included: HashMap<String, FileId>,
    symbols: SymbolTable,
    linker: Linker,
    shipped: Shipped,
    /// The units of the sources, if they are resolved for an editor and not lowered.
    indexed: Option<Vec<sema::Unit>>,
    /// The files that use a module which a later one may define.
    waiting: Vec<Parsed>,
}

struct Parsed {
    tree: ast::File,
    options: Options,
    defines: Vec<String>,
    /// The modules that it uses before it has defined them.
    needs: Vec<String>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Source,
    /// Its code and data are in some object.
    ModuleFile,
    /// An intrinsic module. Each object has what it needs of its code.
    Supplied,
}

impl<'a, 'i> Compiler<'a, 'i> {
    pub fn new(
        sources: &'a mut Sources,
        include: &'a mut Include<'i>,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let (included, symbols, linker, shipped, indexed, waiting) = Default::default();
        Compiler { sources, include, diagnostics, included, symbols, linker, shipped, indexed, waiting }
    }

    pub fn add(&mut self, file: FileId, options: &Options) {
        let parsed = self.parse(file, options.clone(), Origin::Source);
        if parsed.needs.iter().all(|name| self.symbols.modules.contains_key(name)) {
            self.compile(parsed);
        } else {
            self.waiting.push(parsed);
        }
    }

    fn compile_waiting(&mut self) {
        while !self.waiting.is_empty() {
            let first = self.waiting.remove(0);
            self.compile(first);
        }
    }

    /// Takes all files at once, and gives their units with one table of symbols.
    pub fn index(mut self, files: &[FileId], options: &Options) -> sema::File {
        self.indexed = Some(Vec::new());
        files.iter().for_each(|&file| self.add(file, options));
        self.compile_waiting();
        sema::File { symbols: self.symbols, units: self.indexed.unwrap_or_default(), ..Default::default() }
    }

    pub fn finish(mut self) -> Program {
        self.compile_waiting();
        self.linker.program.records = std::mem::take(&mut self.symbols.layouts.records);
        self.linker.program.records.explain(|ty, id| self.symbols.meaning_of(ty, id));
        timing::phase("join units", || self.linker.finish(self.diagnostics))
    }

    fn parse(&mut self, file: FileId, options: Options, origin: Origin) -> Parsed {
        let Compiler { sources, include, diagnostics, included, .. } = self;
        let tree = timing::phase("syntax", || {
            Parser { sources, options: &options, include: *include, diagnostics, included }.tree(file)
        });
        let (mut defines, mut needs) = (Vec::new(), Vec::new());
        for unit in &tree.units {
            used_by(unit, &mut |name| needs.extend((!defines.contains(name)).then(|| name.clone())));
            defines.extend(unit.header.as_ref().and_then(ast::Header::module_name));
        }
        // Its procedures are external ones.
        let has_own = defines.iter().any(|name| name == "omp_lib");
        needs.extend((options.conditional_lines && !has_own).then(|| "omp_lib".to_owned()));
        Parsed { tree, options, defines, needs, origin }
    }

    fn compile(&mut self, Parsed { tree, options, defines, needs, origin }: Parsed) {
        for name in defines {
            let help = "put it before its uses; no two modules may use each other";
            let early = Module::Unavailable("is needed before its definition is complete".to_owned(), help);
            self.symbols.modules.entry(name).or_insert(early);
        }
        for name in &needs {
            if !self.symbols.modules.contains_key(name) {
                self.provide(name, &options);
            }
        }
        let (symbols, earlier) = (std::mem::take(&mut self.symbols), self.linker.count());
        let purpose = if self.indexed.is_some() { Purpose::Index } else { Purpose::Compile };
        let mut file = timing::phase("sema", || {
            sema::resolve(tree, symbols, self.sources, &options, purpose, self.diagnostics)
        });
        if let Some(indexed) = &mut self.indexed {
            indexed.extend(file.units.into_iter().filter(|_| origin == Origin::Source));
            return self.symbols = file.symbols;
        }
        timing::phase("lower", || match origin {
            Origin::ModuleFile => lower::interface(&file, &mut self.linker),
            _ => lower::file(&mut file, self.sources, &options, &mut self.linker, self.diagnostics),
        });
        if origin == Origin::Supplied {
            self.linker.set_aside(earlier);
        }
        self.symbols = file.symbols;
    }

    /// Compiles what defines a module, if there is anything.
    fn provide(&mut self, name: &str, user: &Options) {
        if let Some(index) = self.waiting.iter().position(|file| file.defines.iter().any(|own| own == name)) {
            let file = self.waiting.remove(index);
            return self.compile(file);
        }
        let mut origin = Origin::ModuleFile;
        let (path, bytes, options) = if let Some((_, text)) = INTRINSIC.iter().find(|(own, _)| *own == name) {
            self.symbols.intrinsic_modules.push(name.to_owned());
            origin = Origin::Supplied;
            let Options { flags, underscores, .. } = user.clone();
            let options = Options { form: Some(SourceForm::Free), flags, underscores, ..Options::default() };
            (format!("<{name}>"), text.as_bytes().to_vec(), Ok(options))
        } else if let Some((path, bytes)) = (self.include)(&module_file::name(name), "") {
            let options = match gfortran::is_module_file(&bytes).then(|| gfortran::read(name, &bytes)) {
                Some(Ok(library)) => return self.take_in(name, path, library, user),
                Some(Err(why)) => Err(why),
                None => module_file::options(&bytes),
            };
            (path, bytes, options)
        } else {
            let unbuilt = Module::Unavailable("is not built yet".to_owned(), "build this file with gfortran");
            return self.symbols.modules.extend(UNBUILT.contains(&name).then(|| (name.to_owned(), unbuilt)));
        };
        match options {
            Ok(options) => {
                let file = self.sources.add(path, bytes);
                let parsed = self.parse(file, options, origin);
                self.compile(parsed);
            }
            Err(why) => {
                let unread = Module::Unavailable(
                    format!("is in {path}, which {why}"),
                    "compile its source with this oxyc",
                );
                self.symbols.modules.insert(name.to_owned(), unread);
            }
        }
    }

    fn take_in(&mut self, name: &str, path: String, library: gfortran::Library, user: &Options) {
        for needed in library.intrinsic_modules() {
            if !self.symbols.modules.contains_key(&needed) {
                self.provide(&needed, user);
            }
        }
        let Compiler { shipped, sources, symbols, linker, .. } = self;
        timing::phase("gfortran's modules", || {
            shipped.take_in(name, path, library, sources, symbols, linker)
        });
    }
}

/// Visits the name of each module that a unit, or anything in it, uses.
fn used_by(unit: &ast::Unit, visit: &mut impl FnMut(&String)) {
    unit.header.iter().filter_map(ast::Header::parent_name).for_each(|parent| visit(&parent.text));
    used_in(&unit.specification, &unit.body, visit);
    unit.contained.iter().for_each(|inner| used_by(inner, visit));
}

fn used_in(specification: &ast::Specification, nodes: &[ast::Node], visit: &mut impl FnMut(&String)) {
    for (declaration, _) in &specification.declarations {
        match declaration {
            Declaration::Use(used) => visit(&used.module.text),
            Declaration::Interface(interface) => {
                interface.bodies.iter().for_each(|body| used_by(body, visit))
            }
            _ => {}
        }
    }
    for node in nodes {
        let NodeKind::Block(block) = &node.kind else { continue };
        used_in(&block.specification, &block.body, visit);
        block.branches.iter().for_each(|(_, _, nodes)| used_in(&Default::default(), nodes, visit));
    }
}
