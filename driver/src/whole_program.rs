//! The program that a link is about: its sources, the objects that it takes, and who can call what.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use oxyc_analysis::plan::claims::has_threaded_loops;
use oxyc_ir::{Arg, Callee, Program, StmtKind, Underscores, UnitKind, visit};
use oxyc_passes::large_statics::MOST_IN_IMAGE;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::originals;

use crate::arguments::Build;
use crate::foreign;
use crate::load::{self, Includes, Loaded, SourceFile};
use crate::objects::{Object, Objects};
use crate::render::Reporter;

/// Compiling this much source once more takes a few seconds.
const SMALL_PROGRAM_BYTES: usize = 256 << 10;

pub struct WholeProgram {
    pub loaded: Loaded,
    /// Whether any file was given `-g`.
    pub debug: bool,
    /// The files to link with the program's own code.
    pub other_files: Vec<PathBuf>,
    /// Whether no other object names a `COMMON` block of the program.
    pub owns_commons: bool,
    /// The objects and libraries that were read, and the sources that `oxyc`'s own were compiled from.
    pub read: Vec<PathBuf>,
    /// What other code may define or refer to.
    pub foreign_symbols: Vec<String>,
    pub needs_libgfortran: bool,
    /// Whether objects of `oxyc`'s own are linked as they are. Their code is serial, and does not know which calls are foreign.
    pub has_serial_objects: bool,
}

impl WholeProgram {
    /// Runs the front end on the sources and, if the program needs that, on those inside `oxyc`'s own objects.
    pub fn assemble(build: &Build, mut files: Vec<SourceFile>, others: &[&Path]) -> Outcome<WholeProgram> {
        let reporter = Reporter::of(build);
        let mut loaded = load::compile(&files, Includes::new(), &build.source.include_dirs)?;
        reporter.show(&loaded.sources, &loaded.diagnostics)?;
        let mut objects =
            Objects::gather(build, others, &defined(&loaded.program), &needed(&loaded.program))?;
        // A trap names its line, and every file must be compiled to allow for it.
        let traps =
            loaded.program.has_traps() || objects.stored_files().any(|stored| stored.flags.unit.traps != 0);
        let debug = build.debug || traps || objects.stored_files().any(|stored| stored.flags.debug);
        let compiled = objects.stored_files().flat_map(|stored| {
            let included = stored.includes.values().map(|(path, _)| PathBuf::from(path));
            stored.file.originals.iter().map(originals::path).chain(included)
        });
        let read = objects.files.iter().cloned().chain(compiled).collect();
        let mut other_files: Vec<_> = others.iter().map(PathBuf::from).collect();

        let directives =
            loaded.program.has_directives || objects.stored_files().any(|stored| stored.has_directives);
        let from_rust = objects.stored_files().any(|stored| stored.flags.rust);
        let auto = build.auto || objects.stored_files().any(|stored| stored.flags.auto);
        // Only the whole program can say which `COMMON` block does not fit in memory.
        let is_huge = objects.taken.iter().map(|object| object.common_bytes).sum::<u64>() > MOST_IN_IMAGE;
        let is_needed = directives || traps || is_huge || from_rust || auto || build.needs_whole_program();
        let clash = underscoring_clash(objects.stored_files().map(|stored| &stored.file).chain(&files))?;
        // Anything may call a library, and name its storage.
        objects.opaque |= build.makes_library();
        if directives && build.makes_library() {
            reporter.warn("a shared library is serial, so its directives are ignored")?;
        }
        if objects.stored_files().next().is_some()
            && !build.makes_library()
            && (is_needed || clash.is_none() && gains_from_recompiling(build, &files, &objects))
        {
            clash.map_or(Ok(()), Err)?;
            let mut includes = loaded.includes;
            let own: Vec<_> =
                objects.taken.extract_if(.., |object| !object.stored_files.is_empty()).collect();
            let paths: HashSet<_> = own.iter().filter_map(|object| object.path.as_ref()).collect();
            other_files.retain(|file| !paths.contains(file));
            for object in own {
                for stored in object.stored_files {
                    add(&mut files, &mut includes, stored.file, stored.includes, &object.name);
                }
            }
            files.iter_mut().for_each(|file| file.flags.check |= build.check);
            files.iter_mut().for_each(|file| file.flags.checks_pointers |= build.check);
            files.iter_mut().for_each(|file| file.flags.checks_lengths |= build.check);
            files.iter_mut().for_each(|file| file.flags.trusts_clauses |= build.trust_clauses);
            files.iter_mut().for_each(|file| file.flags.reorders_sums |= build.source.reorder_sums);
            loaded = load::compile(&files, includes, &build.source.include_dirs)?;
            reporter.errors_only().show(&loaded.sources, &loaded.diagnostics)?;
        }
        let links = build.emit.is_none() && !build.source.syntax_only();
        let has_main = |object: &Object| object.defines.contains("main");
        if links && loaded.program.main().is_none() && !objects.opaque && !objects.taken.iter().any(has_main)
        {
            let advice = "add the file that holds it, or give -c to make an object";
            return Err(Failure::Error(format!("there is no main program; {advice}")));
        }
        objects.opaque |= links && calls_unseen_code(&loaded.program, &objects);
        let routines = externals(&loaded.program);
        foreign::describe(&mut loaded.program, &routines, &objects);
        if auto || has_threaded_loops(&loaded.program) && loaded.program.main().is_some() {
            let foreign = foreign_symbols(&loaded.program, &objects).into_iter().collect();
            loaded = crate::advise::auto(&files, loaded, foreign, build.machine.as_deref(), auto)?;
            foreign::describe(&mut loaded.program, &routines, &objects);
        }
        let foreign = foreign_symbols(&loaded.program, &objects);
        let Program { units, underscores, .. } = &mut loaded.program;
        units
            .values_mut()
            .for_each(|unit| unit.exported &= foreign.contains(&underscores.symbol(&unit.name)));
        let owns_commons =
            !objects.opaque && !commons(&loaded.program, |_| true).any(|symbol| foreign.contains(&symbol));
        let foreign_symbols = with_one_underscore(&loaded.program, &foreign);
        let needs_libgfortran = objects
            .taken
            .iter()
            .flat_map(|object| &object.undefined)
            .any(|name| name.starts_with("_gfortran_"));
        let has_serial_objects = objects.stored_files().next().is_some();
        Ok(WholeProgram {
            loaded,
            debug,
            other_files,
            read,
            owns_commons,
            foreign_symbols,
            needs_libgfortran,
            has_serial_objects,
        })
    }
}

/// Whether to compile a serial program's objects again together, for inlining and for what is then known of
/// arguments. That is done only where all have the same flags, since no code moves between those that differ.
fn gains_from_recompiling(build: &Build, files: &[SourceFile], objects: &Objects) -> bool {
    let flags = objects.stored_files().map(|stored| &stored.file).chain(files).map(|file| &file.flags);
    let flags: Vec<_> = flags.collect();
    let sizes = objects.stored_files().map(|stored| stored.source_bytes);
    let is_small =
        sizes.chain(files.iter().map(|file| file.bytes.len())).sum::<usize>() <= SMALL_PROGRAM_BYTES;
    let asked = build.source.features.iter().rev().find_map(|feature| match feature.split('=').next() {
        Some("lto") => Some(true),
        Some("no-lto") => Some(false),
        _ => None,
    });
    flags.iter().all(|each| each.level >= 2 && *each == flags[0]) && asked.unwrap_or(is_small)
}

/// The error for files that cannot be compiled as one, since they spell their symbols in different ways.
fn underscoring_clash<'a>(mut files: impl Iterator<Item = &'a SourceFile>) -> Outcome<Option<Failure>> {
    let Some(first) = files.next() else { return Ok(None) };
    let underscores = first.options()?.underscores;
    let other = files.find(|file| file.options().is_ok_and(|options| options.underscores != underscores));
    Ok(other.map(|other| {
        Failure::Error(format!(
            "{} and {} differ in -fno-underscoring or -fsecond-underscore; give them for every file or for none",
            first.name, other.name
        ))
    }))
}

/// Adds an object's source. In version 1 its includes are found by the including file's name, so where two objects
/// compiled in different folders disagree on one, the later one's files are renamed.
fn add(files: &mut Vec<SourceFile>, all: &mut Includes, mut file: SourceFile, own: Includes, object: &str) {
    let (modules, own): (Includes, Includes) = own.into_iter().partition(|((_, from), _)| from.is_empty());
    all.extend(modules);
    let clash = own.iter().any(|(key, found)| all.get(key).is_some_and(|other| other != found));
    let rename = |name: String| if clash { format!("{object}:{name}") } else { name };
    file.name = rename(file.name);
    files.push(file);
    all.extend(
        own.into_iter().map(|((name, from), (path, bytes))| ((name, rename(from)), (rename(path), bytes))),
    );
}

/// Whether a Fortran routine is called that no object defines. If the link succeeds, it has come from a file that
/// the driver was not shown.
fn calls_unseen_code(program: &Program, objects: &Objects) -> bool {
    let own: HashSet<_> = defined(program).into_iter().chain(commons(program, |_| true)).collect();
    let by_objects = objects.taken.iter().flat_map(|object| &object.undefined);
    let by_objects = by_objects.filter(|name| name.ends_with('_') && !name.starts_with('_')).cloned();
    let theirs: HashSet<_> = objects.taken.iter().flat_map(|object| &object.defines).collect();
    let is_seen = |name: &String| own.contains(name) || theirs.contains(name);
    !externals(program).iter().map(|name| program.symbol(name)).chain(by_objects).all(|name| is_seen(&name))
}

/// The symbols that other code may define or refer to: all of the program's, where that code cannot be seen.
fn foreign_symbols(program: &Program, objects: &Objects) -> HashSet<String> {
    let mut symbols: HashSet<_> =
        objects.taken.iter().flat_map(|object| object.needs.union(&object.defines)).cloned().collect();
    if program.main().is_none() || (objects.opaque && !externals(program).is_empty()) {
        symbols.extend(defined(program).into_iter().chain(needed(program)));
    }
    symbols
}

/// The program's units and `COMMON` blocks among these symbols, as the analyses spell them.
fn with_one_underscore(program: &Program, symbols: &HashSet<String>) -> Vec<String> {
    let known = program.linked_names().filter(|(_, symbol)| symbols.contains(symbol));
    known.map(|(name, _)| Underscores::default().symbol(&name)).collect()
}

fn defined(program: &Program) -> HashSet<String> {
    let symbol =
        |kind, name: &str| if kind == UnitKind::Main { "main".to_owned() } else { program.symbol(name) };
    let units = program.units.values().map(|unit| symbol(unit.kind, &unit.name));
    units.chain(commons(program, |has_data| has_data)).collect()
}

fn needed(program: &Program) -> HashSet<String> {
    externals(program)
        .iter()
        .map(|name| program.symbol(name))
        .chain(commons(program, |has_data| !has_data))
        .collect()
}

fn commons(program: &Program, keep: fn(bool) -> bool) -> impl Iterator<Item = String> {
    let areas = program.areas.values().filter(move |area| keep(!area.initial.is_empty()));
    areas.filter_map(|area| program.area_symbol(area))
}

/// The procedures that the program calls or passes, and does not define.
fn externals(program: &Program) -> HashSet<String> {
    let mut names = HashSet::new();
    for unit in program.units.values() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(call) = &stmt.kind else { return };
            let passed = call
                .args
                .iter()
                .filter_map(|arg| if let Arg::Procedure(callee, _) = arg { Some(callee) } else { None });
            for callee in passed.chain([&call.callee]) {
                if let Callee::External(name) = callee {
                    names.insert(name.clone());
                }
            }
        });
    }
    names
}
