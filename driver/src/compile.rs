//! What `oxyc FILES` does.

use std::path::{Path, PathBuf};

use oxyc_ir::{self as ir, stack, timing};
use oxyc_passes::{pipeline, trace};
use oxyc_support::extensions;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::machines::{self, Model};
use oxyc_support::output;

use crate::archives;
use crate::arguments::{Build, Stage};
use crate::c_sources;
use crate::flags::{self, CodeFlags};
use crate::link;
use crate::link_section;
use crate::llvm_backend::Job;
use crate::load::{self, Includes, Loaded, SourceFile};
use crate::module_files;
use crate::render::Reporter;
use crate::rust_backend::{self, Runtime};
use crate::scratch::Scratch;
use crate::search::Search;
use crate::whole_program::WholeProgram;

pub fn build(mut build: Build) -> Outcome {
    build.compile_only |= build.assembly;
    check_command(&build)?;
    let _members = archives::unpack_whole_archives(&mut build)?;
    let _objects = c_sources::compile_for_link(&mut build)?;
    let build = &build;
    let (sources, others): (Vec<_>, Vec<_>) = build
        .inputs
        .iter()
        .map(PathBuf::as_path)
        .partition(|path| build.source.is_source(path) || extensions::is_ir(path));
    if build.compile_only && !build.source.syntax_only() && !build.preprocess_only {
        return objects(build, &sources, &others);
    }
    let files = sources.iter().map(|path| read(build, path)).collect::<Outcome<Vec<_>>>()?;
    if build.preprocess_only {
        if let Some(path) = &build.output {
            let loaded = load::compile(&files, Includes::new(), &build.source.include_dirs)?;
            output::check("-o", path, inputs(build, &loaded))?;
        }
        let text: Vec<_> = files.into_iter().flat_map(|file| file.bytes).collect();
        return output::print(build.output.as_deref(), &text);
    }
    let whole = WholeProgram::assemble(build, files.clone(), &others)?;
    let result = build.output.as_deref().unwrap_or(Path::new("a.out"));
    let inputs = [inputs(build, &whole.loaded), whole.read.clone()].concat();
    if build.output.is_some() || (build.emit.is_none() && !build.source.syntax_only()) {
        output::check("-o", result, &inputs)?;
    }
    // A listing leaves no other file.
    let modules =
        if build.emit.is_none() { write_modules(build, &files, &whole.loaded)? } else { Vec::new() };
    write_rule(build, result, &modules, &files, &whole.loaded, &inputs)?;
    program(build, whole)
}

fn read(build: &Build, path: &Path) -> Outcome<SourceFile> {
    Ok(SourceFile { flags: CodeFlags::of(build).unit, ..load::read(path, &build.source)? })
}

/// The files that the command line names, and those that its sources include.
fn inputs(build: &Build, loaded: &Loaded) -> Vec<PathBuf> {
    let read = loaded.sources.originals().map(|file| &file.name).chain(&build.machine).map(PathBuf::from);
    read.chain(build.inputs.iter().chain(&build.response_files).cloned()).collect()
}

/// Gives the paths of the sources' module files.
fn write_modules(build: &Build, files: &[SourceFile], loaded: &Loaded) -> Outcome<Vec<PathBuf>> {
    let has_modules = loaded.program.units.values().any(|unit| ir::split_module(&unit.name).0.is_some());
    let written = files.iter().filter(|_| has_modules).map(|file| module_files::write(file, &build.source));
    let paths = written.collect::<Outcome<Vec<_>>>()?.concat();
    let search = Search::new(files.first().map(|file| file.name.as_str()), &build.source.include_dirs);
    paths.iter().try_for_each(|path| module_files::append_needs(path, search.clone())).map(|()| paths)
}

/// `-MD`.
fn write_rule(
    build: &Build,
    result: &Path,
    modules: &[PathBuf],
    files: &[SourceFile],
    loaded: &Loaded,
    inputs: &[PathBuf],
) -> Outcome {
    let sources: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
    let marked = files.iter().flat_map(|file| &file.originals).map(|file| file.name.as_str());
    let included = loaded.includes.values().map(|(path, _)| path.as_str());
    build.dependencies.write(result, modules, &sources, marked.chain(included), inputs)
}

fn check_command(build: &Build) -> Outcome {
    flags::dialect(&build.source.features)?;
    let mut ignored = flags::ignored(&build.source.features).chain(build.ignored.iter().cloned());
    ignored.try_for_each(|warning| Reporter::of(build).warn(&warning))?;
    CodeFlags::check(build)?;
    build.machine.as_deref().map(machines::load).transpose()?;
    if build.source.macros && !build.preprocess_only {
        return Err(Failure::Usage("-dM needs -E".to_owned()));
    }
    if build.inputs.is_empty() {
        return Err(Failure::Usage("no input files".to_owned()));
    }
    if build.emit == Some(Stage::Rust) && build.output.is_none() {
        return Err(Failure::Usage("--emit rust writes a folder; name it with -o".to_owned()));
    }
    if (build.compile_only || build.auto) && build.inputs.iter().any(|path| extensions::is_ir(path)) {
        return Err(Failure::Usage("-c and --auto take Fortran sources, not IR".to_owned()));
    }
    if build.assembly && build.uses_rust() {
        return Err(Failure::Usage("-S needs LLVM's back end; for the Rust, give --emit rust".to_owned()));
    }
    if build.makes_library() && (build.auto || build.mpi || build.machine.is_some()) {
        return Err(Failure::Usage(
            "-shared makes serial code, so it takes no --auto, --mpi or --machine".to_owned(),
        ));
    }
    build.output.iter().try_for_each(|path| output::check("-o", path, &build.inputs))
}

/// Takes a whole program as far as the command line asks.
fn program(build: &Build, whole: WholeProgram) -> Outcome {
    let WholeProgram { loaded: Loaded { sources, mut program, .. }, debug, owns_commons, .. } = whole;
    let destination = build.output.as_deref();
    let list = |program: &ir::Program| output::print(destination, ir::print::program(program).as_bytes());
    if build.emit == Some(Stage::Ir) {
        return list(&program);
    }

    let mut options = pipeline::Options::of(&program);
    options.environment.foreign_symbols = whole.foreign_symbols;
    let reporter = Reporter::of(build);
    options.environment.partial = build.makes_library()
        || (build.source.syntax_only() || build.emit == Some(Stage::Rust)) && program.main().is_none();
    // Rust that is for reading keeps its loops as they are written, and has no marks between its lines.
    let for_reading = build.emit == Some(Stage::Rust);
    options.keeps_loops = for_reading && options.level < 3;
    options.as_written = options.keeps_loops || build.emit == Some(Stage::Spmd) || build.machine.is_some();
    let machine = build.machine.as_deref().map(machines::load).transpose()?.map(machine_to_trace);
    options.trace = ((!for_reading || machine.is_some() || debug) && !build.makes_library())
        .then_some(trace::Options { machine, locates_source: build.emit.is_none() });
    let mut passes = pipeline::Context::new(&program, &sources, &options);
    passes.run_through(&mut program, pipeline::Stage::Spmd);
    reporter.show(&sources, &passes.diagnostics)?;
    if build.source.syntax_only() {
        return Ok(());
    }
    if build.emit == Some(Stage::Spmd) {
        return list(&program);
    }
    passes.run_through(&mut program, pipeline::Stage::Loops);
    if build.emit == Some(Stage::Loops) {
        let notes: String =
            passes.transformed.iter().map(|each| format!("! {}\n", each.describe(&sources))).collect();
        return output::print(destination, (notes + &ir::print::program(&program)).as_bytes());
    }
    let is_rust = build.emit.map_or(build.uses_rust(), |stage| stage == Stage::Rust);
    passes.run_through(&mut program, last_stage(is_rust));

    let mut build = build.clone();
    build.libraries.extend(whole.needs_libgfortran.then(|| "gfortran".to_owned()));
    build
        .link_flag
        .extend((whole.has_serial_objects && !build.makes_library()).then(|| link::LEAVE_TO_PE_0.into()));
    let (build, program, options) = (&build, &program, &options);
    let rust = rust_backend::Job { build, sources: &sources, program, options, debug, owns_commons };
    if let (Some(Stage::Rust), Some(folder)) = (build.emit, destination) {
        return rust_backend::write_project(&rust, &whole.other_files, folder);
    }
    let job = Job { program, tables: &passes.tables, sources: &sources, owns_commons, debug, section: None };
    if build.emit == Some(Stage::Llvm) {
        return output::print(destination, job.text()?.as_bytes());
    }
    let scratch = Scratch::new()?;
    let (objects, runtime) = if build.uses_rust() {
        let runtime = Runtime::get(build)?;
        (vec![rust.object(&runtime, None)?], runtime.archive())
    } else {
        (job.objects(stack::most_threads())?, scratch.runtime()?)
    };
    let mut files = scratch.objects(&objects)?;
    files.extend(whole.other_files);
    files.push(runtime);
    timing::phase("link", || link::executable(build, &files, destination.unwrap_or(Path::new("a.out"))))
}

/// What an emitter needs done.
fn last_stage(is_rust: bool) -> pipeline::Stage {
    if is_rust { pipeline::Stage::Structure } else { pipeline::Stage::Legalise }
}

fn machine_to_trace(model: Model) -> trace::Machine {
    let grid = model.machine.grid;
    trace::Machine { rows: grid.rows, cols: grid.cols, settings: model.settings }
}

/// `-c`: an object for each source, several at a time.
fn objects(build: &Build, sources: &[&Path], others: &[&Path]) -> Outcome {
    if let Some(path) = others.iter().find(|path| !c_sources::is_one(path)) {
        return Err(Failure::Usage(format!("-c takes Fortran sources, and {} is not one", path.display())));
    }
    if build.output.is_some() && sources.len() + others.len() > 1 {
        return Err(Failure::Usage("-o cannot name the objects of several files".to_owned()));
    }
    others.iter().try_for_each(|path| c_sources::compile(build, path, build.output.as_deref()))?;
    if sources.is_empty() {
        return Ok(());
    }
    let workers = stack::most_threads().min(sources.len());
    let files = stack::map(sources, workers, |path| read(build, path));
    let files = files.into_iter().collect::<Outcome<Vec<_>>>()?;
    // A module file comes from the syntax alone. With all of them there, the sources need no order.
    for file in files.iter().filter(|file| files.len() > 1 && module_files::may_define_one(file)) {
        module_files::write(file, &build.source)?;
    }
    let outcomes = stack::map(&files, workers, |file| {
        let name = Path::new(Path::new(&file.name).file_name().unwrap_or_default())
            .with_extension(if build.assembly { "s" } else { "o" });
        object(build, file, build.output.as_ref().unwrap_or(&name), stack::most_threads() / workers)
    });
    outcomes.into_iter().collect()
}

fn object(build: &Build, file: &SourceFile, destination: &Path, threads: usize) -> Outcome {
    let files = std::slice::from_ref(file);
    let loaded = load::compile(files, Includes::new(), &build.source.include_dirs)?;
    let reporter = Reporter::of(build);
    reporter.show(&loaded.sources, &loaded.diagnostics)?;
    let inputs = inputs(build, &loaded);
    output::check("-o", destination, &inputs)?;
    let modules = write_modules(build, files, &loaded)?;
    write_rule(build, destination, &modules, files, &loaded, &inputs)?;
    let section = Some(timing::phase("link-time section", || link_section::encode(build, file, &loaded))?);
    let Loaded { sources, mut program, .. } = loaded;
    let mut options = pipeline::Options::of(&program);
    options.environment.partial = true;
    let mut passes = pipeline::Context::new(&program, &sources, &options);
    passes.run_through(&mut program, last_stage(build.uses_rust()));
    reporter.show(&sources, &passes.diagnostics)?;
    let (program, options, debug) = (&program, &options, build.debug);
    if build.uses_rust() {
        let job =
            rust_backend::Job { build, sources: &sources, program, options, debug, owns_commons: false };
        return output::write(destination, &job.object(&Runtime::get(build)?, section)?);
    }
    let job = Job { program, tables: &passes.tables, sources: &sources, owns_commons: false, debug, section };
    if build.assembly {
        return output::write(destination, &job.assembly()?);
    }
    link::object(build, &job.objects(threads)?, destination)
}
