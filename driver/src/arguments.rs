//! What a build's command line asks for.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use oxyc_support::extensions;

use crate::dependencies::Dependencies;
use crate::linker_words::LinkerWords;

/// The flags that say how to read source files.
#[derive(Clone, Debug, Default, Args)]
pub struct SourceFlags {
    /// Look in DIR for INCLUDE, #include and module files
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Write module files in DIR, and look for them there
    #[arg(short = 'J', value_name = "DIR")]
    pub module_dir: Option<PathBuf>,
    /// Define a macro for the preprocessor, which reads .F files
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    pub undefines: Vec<String>,
    /// Preprocess .f files too (also -cpp)
    #[arg(long, overrides_with = "nocpp")]
    pub cpp: bool,
    /// Preprocess no file (also -nocpp)
    #[arg(long)]
    pub nocpp: bool,
    /// With -E, print the macros in place of the source (also -dM)
    #[arg(long, hide = true)]
    pub macros: bool,
    /// As in gfortran: -ffixed-line-length-N, -fsyntax-only, -fdefault-real-8, -fno-automatic and others
    #[arg(short = 'f', value_name = "FEATURE")]
    pub features: Vec<String>,
    /// Let shared loops add up reals in any order. -ffast-math, -Ofast and -fassociative-math imply it
    #[arg(long)]
    pub reorder_sums: bool,
    /// The files that follow a `-x`.
    #[arg(skip)]
    pub languages: Vec<(PathBuf, Language)>,
    /// Whether a level above `-O0` was asked for.
    #[arg(skip)]
    pub optimised: bool,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Build {
    /// Fortran sources (.f, .f90, .F, .F90 and their kin), objects and libraries
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Write the result to FILE [default: a.out]
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Compile each source to an object, and do not link
    #[arg(short = 'c', conflicts_with = "emit")]
    pub compile_only: bool,
    /// Compile each source to assembly, and do not link
    #[arg(short = 'S', conflicts_with = "emit")]
    pub assembly: bool,
    /// Print the preprocessed source
    #[arg(short = 'E')]
    pub preprocess_only: bool,
    /// Optimisation level, 0 to 3 [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = level)]
    pub level: Option<u8>,
    /// Describe lines and variables to the debugger
    #[arg(short = 'g')]
    pub debug: bool,
    /// -march=CPU or -march=native [default: any x86-64]
    #[arg(short = 'm', value_name = "arch=CPU")]
    pub processor: Vec<String>,
    #[command(flatten)]
    pub source: SourceFlags,
    /// Link with a library
    #[arg(short = 'l', value_name = "NAME")]
    pub libraries: Vec<String>,
    /// Look in DIR for libraries
    #[arg(short = 'L', value_name = "DIR")]
    pub library_dirs: Vec<PathBuf>,
    /// Print no warnings
    #[arg(short = 'w')]
    pub quiet: bool,
    /// -Werror fails on a warning, -Wall adds remarks, and -Wl,OPTION goes to the linker
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Print the commands that are run
    #[arg(short)]
    pub verbose: bool,
    /// Stop at a subscript that is out of bounds, and at a false PRIVATE or INDEPENDENT
    #[arg(long)]
    pub check: bool,
    /// Take PRIVATE and INDEPENDENT on trust, so that a false one may give a wrong result
    #[arg(long)]
    pub trust_clauses: bool,
    /// Build as if the advisor's directives had been applied
    #[arg(long)]
    pub auto: bool,
    /// Link through mpicc, to run under mpirun with one PE for each rank
    #[arg(long)]
    pub mpi: bool,
    /// Also report the time on a modelled machine: ap1000, sc256, iwarp, k9, music, gh, cluster or a file
    #[arg(long, value_name = "NAME|FILE.toml")]
    pub machine: Option<String>,
    /// What generates the code [default: llvm, if oxyc was built with it]
    #[arg(long)]
    pub backend: Option<Backend>,
    /// Print one stage of the compilation
    #[arg(long, value_name = "STAGE")]
    pub emit: Option<Stage>,
    /// A flag for the linking C compiler, such as -static
    #[arg(long, hide = true, allow_hyphen_values = true)]
    pub link_flag: Vec<String>,
    #[arg(skip)]
    pub linker: LinkerWords,
    #[arg(skip)]
    pub dependencies: Dependencies,
    /// Each `@FILE`.
    #[arg(skip)]
    pub response_files: Vec<PathBuf>,
    /// A warning for each flag, other than a `-f` one, that is taken and not honoured.
    #[arg(skip)]
    pub ignored: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Stage {
    /// The typed IR, with its directives
    Ir,
    /// The IR that every PE runs
    Spmd,
    /// That IR after the loop transformations
    Loops,
    /// Optimised LLVM IR
    Llvm,
    /// A Cargo project, in the folder that -o names
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    Llvm,
    /// Generated Rust, which rustc compiles
    Rust,
}

impl Build {
    /// Whether the link step must compile `oxyc`'s objects again even if they have no directives.
    pub fn needs_whole_program(&self) -> bool {
        self.check || self.machine.is_some() || self.emit.is_some() || self.backend == Some(Backend::Rust)
    }

    /// `-shared`.
    pub fn makes_library(&self) -> bool {
        self.link_flag.iter().any(|flag| flag == "-shared")
    }

    pub fn uses_rust(&self) -> bool {
        self.backend.map_or(!cfg!(feature = "llvm"), |backend| backend == Backend::Rust)
    }
}

/// How `-x` says to read a file, whatever its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    pub is_preprocessed: bool,
    /// Otherwise its name decides, and a name that says nothing means free form.
    pub is_fixed: bool,
}

impl SourceFlags {
    pub fn language(&self, path: &Path) -> Option<Language> {
        self.languages.iter().find(|(file, _)| file == path).map(|&(_, language)| language)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        extensions::is_fortran(path) || self.language(path).is_some()
    }
}

fn level(text: &str) -> Result<u8, String> {
    match text {
        "g" => Ok(1),
        "s" | "z" => Ok(2),
        "fast" => Ok(3),
        _ => text.parse().map(|level: u8| level.min(3)).map_err(|_| "expected 0, 1, 2 or 3".to_owned()),
    }
}
