//! From files on disk to the front end's program.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use oxyc_frontend::{Options, SourceForm, tokens};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{Original, Sources};
use oxyc_ir::{Flags, Program, timing};
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::{extensions, originals};

use crate::arguments::SourceFlags;
use crate::search::{Search, find_include};
use crate::{crash, flags, macros};

/// A source file with all that is needed to compile it again elsewhere.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    /// After preprocessing.
    pub bytes: Vec<u8>,
    /// Its `-f` flags.
    pub features: Vec<String>,
    pub flags: Flags,
    /// The files on disk that `bytes` came from.
    pub originals: Vec<Original>,
    pub form: Form,
}

/// What a source's bytes are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Read,
    /// The text that an object of version 1 carries, along with its included files.
    Carried,
    /// A listing of an object's tokens.
    Listing,
}

impl SourceFile {
    pub fn options(&self) -> Outcome<Options> {
        let includes_by_parent = self.form == Form::Carried;
        let dialect = flags::dialect(&self.features)?;
        // Whatever an object holds is in fixed form.
        let form = if self.form == Form::Read { dialect.form } else { Some(SourceForm::Fixed) };
        Ok(Options { form, flags: self.flags.clone(), includes_by_parent, ..dialect })
    }
}

/// The path and contents of each included file, by the name in the `INCLUDE` line and the including file's.
/// The latter is empty for a module file.
pub type Includes = BTreeMap<(String, String), (String, Vec<u8>)>;

pub struct Loaded {
    pub sources: Sources,
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub includes: Includes,
}

/// Reads a source file, through the C preprocessor if its name or the flags ask for that.
pub fn read(path: &Path, flags: &SourceFlags) -> Outcome<SourceFile> {
    let by_name = extensions::asks_for_preprocessing(path);
    let asked = flags.language(path).map_or(by_name, |language| language.is_preprocessed);
    let bytes = if !flags.nocpp && !flags.is_preprocessed() && (flags.cpp || asked) {
        fs::File::open(path).map_err(Failure::io("read", path))?;
        timing::phase("preprocess", || preprocess(path, flags))?
    } else {
        fs::read(path).map_err(Failure::io("read", path))?
    };
    let form = flags.language(path).and_then(|language| match language.is_fixed {
        true => Some("fixed-form"),
        false => (!extensions::is_fortran(path)).then_some("free-form"),
    });
    let features: Vec<_> = form.map(str::to_owned).into_iter().chain(flags.features.clone()).collect();
    let name = path.display().to_string();
    let originals = originals::of_text(&name, &bytes, &originals::folder(&features));
    let flags = Flags { reorders_sums: flags.reorders_sums(), ..Flags::default() };
    Ok(SourceFile { name, bytes, features, flags, originals, form: Form::Read })
}

fn preprocess(path: &Path, flags: &SourceFlags) -> Outcome<Vec<u8>> {
    let mut cpp = Command::new("cc");
    cpp.args(["-E", "-traditional-cpp", "-undef", "-nostdinc", "-ffreestanding", "-w", "-x", "c"]);
    cpp.args(["-U__STDC_VERSION__", "-U__STDC_UTF_16__", "-U__STDC_UTF_32__"]);
    cpp.args(macros::predefined(flags).map(|definition| format!("-D{definition}")));
    cpp.args(flags.include_dirs.iter().flat_map(|dir| [Path::new("-I"), dir]));
    cpp.args(flags.defines.iter().map(|name| format!("-D{name}")));
    cpp.args(flags.undefines.iter().map(|name| format!("-U{name}")));
    cpp.args(flags.macros.then_some("-dM")).stdin(Stdio::inherit());
    let output = cpp.arg(path).stderr(Stdio::inherit()).output().map_err(Failure::io("run", "cc"))?;
    if output.status.success() { Ok(output.stdout) } else { Err(Failure::Diagnosed) }
}

/// Runs the front end, or reads IR. An included file is taken from `includes`, or else looked for on disk.
pub fn compile(files: &[SourceFile], mut includes: Includes, include_dirs: &[PathBuf]) -> Outcome<Loaded> {
    let mut sources = Sources::default();
    let mut inputs = Vec::new();
    for file in files {
        let id = sources.add(file.name.clone(), file.bytes.clone());
        sources.trace_back(id, file.originals.clone(), file.form == Form::Listing);
        inputs.push((id, file.options()?));
    }
    crash::remember(&sources);
    if let Some(file) = files.iter().find(|file| extensions::is_ir(Path::new(&file.name))) {
        let [(id, options)] = &inputs[..] else {
            return Err(Failure::Usage(format!(
                "{} is a whole program, and must be the only source",
                file.name
            )));
        };
        let (program, diagnostics) = match oxyc_ir::parse::program(&sources, *id) {
            Ok(program) => (with_flags(program, &options.flags), Vec::new()),
            Err(error) => (Program::default(), vec![error]),
        };
        return Ok(Loaded { sources, program, diagnostics, includes });
    }
    let mut modules = Search::new(files.first().map(|file| file.name.as_str()), include_dirs);
    let mut include = |name: &str, from: &str| {
        let key = (name.to_owned(), from.to_owned());
        if !includes.contains_key(&key) {
            let found = match from {
                "" => modules.find(name),
                _ => find_include(name, from, include_dirs),
            };
            includes.insert(key.clone(), found?);
        }
        includes.get(&key).cloned()
    };
    let (program, diagnostics) =
        timing::phase("front end", || oxyc_frontend::compile_each(&mut sources, &inputs, &mut include));
    let folder = originals::folder(files.first().map_or(&[], |file| &file.features));
    for id in sources.ids().skip(files.len()) {
        let (name, checksum) = (sources.name(id).to_owned(), originals::checksum(sources.as_given(id)));
        sources.trace_back(id, vec![Original { name, folder: folder.clone(), checksum }], false);
    }
    crash::remember(&sources);
    Ok(Loaded { sources, program, diagnostics, includes })
}

/// A unit of IR that states no flags takes those of the command line.
fn with_flags(mut program: Program, flags: &Flags) -> Program {
    program
        .units
        .values_mut()
        .filter(|unit| unit.flags == Flags::default())
        .for_each(|unit| unit.flags = flags.clone());
    program
}

/// The origin of a compiled file's own lines, and its statements with those that it includes.
pub fn tokenise(file: &SourceFile, includes: &Includes) -> Outcome<(String, Vec<tokens::Statement>)> {
    let mut sources = Sources::default();
    let id = sources.add(file.name.clone(), file.bytes.clone());
    let mut include = |name: &str, from: &str| includes.get(&(name.to_owned(), from.to_owned())).cloned();
    let statements = oxyc_frontend::tokenise(&mut sources, id, &file.options()?, &mut include);
    Ok((sources.own_origin(id).to_owned(), statements))
}
