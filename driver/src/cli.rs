//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::dependencies::Dependencies;
use crate::failure::Outcome;
use crate::linker_words::LinkerWords;
use crate::load::Language;
use crate::{output, spelling};

#[derive(Debug, Parser)]
#[command(name = "oxyc", version, about, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(arg_required_else_help = true)]
pub struct Cli {
    #[command(flatten)]
    pub build: Build,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Propose directives, review those that are there, and say why some loops cannot be shared out
    Advise(crate::advise::Advise),
    /// Describe a finding of the advisor, or list them all
    Explain {
        /// Such as A101
        code: Option<String>,
    },
    /// Serve an editor, on standard input and output
    Lsp {
        /// Some editors pass this. There is no other way
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Show where a traced run's time went
    Report(crate::report::Command),
    /// Print the manual page, for `man -l -`
    Manual,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// The flags that say how to read source files.
#[derive(Clone, Debug, Default, Args)]
pub struct SourceFlags {
    /// Look in DIR for INCLUDE and #include files
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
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
    /// As in gfortran: -ffixed-line-length-N, -fsyntax-only, -fdefault-real-8, -fno-automatic and others
    #[arg(short = 'f', value_name = "FEATURE")]
    pub features: Vec<String>,
    /// The files that follow a `-x`.
    #[arg(skip)]
    pub languages: Vec<(PathBuf, Language)>,
    /// Whether a level above `-O0` was asked for.
    #[arg(skip)]
    pub optimised: bool,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Build {
    /// Fortran sources (.f, .for, .ftn, .f77, .F), objects and libraries
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Write the result to FILE [default: a.out]
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Compile each source to an object, and do not link
    #[arg(short = 'c', conflicts_with = "emit")]
    pub compile_only: bool,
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
    /// Check bounds, PRIVATE and INDEPENDENT at run time
    #[arg(long)]
    pub check: bool,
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

    pub fn uses_rust(&self) -> bool {
        self.backend.map_or(!cfg!(feature = "llvm"), |backend| backend == Backend::Rust)
    }
}

impl Cli {
    /// `None` if the command line only asked a question, which has been answered. Clap exits with 2 on what it refuses.
    pub fn read() -> Outcome<Option<Cli>> {
        let mut args = std::env::args_os();
        let mut head: Vec<_> = args.next().into_iter().collect();
        let given: Vec<_> = args.collect();
        let response_files =
            given.iter().filter_map(|word| word.to_str()?.strip_prefix('@').map(PathBuf::from));
        let mut words = spelling::expand(given.clone(), 0)?;
        let first = words.first().and_then(|word| word.to_str()).unwrap_or_default();
        let advises = first == "advise";
        if advises {
            head.push(words.remove(0));
        } else if words.is_empty() || first == "help" || Command::has_subcommand(first) {
            return Ok(Some(Cli::parse_from([head, words].concat())));
        }
        let spelt = spelling::respell(words, !advises)?;
        if let Some(answer) = spelt.answer {
            return output::print(None, format!("{answer}\n").as_bytes()).map(|()| None);
        }
        let mut cli = Cli::parse_from([head, spelt.words].concat());
        cli.build.source.optimised = cli.build.level.is_some_and(|level| level > 0);
        let source = match &mut cli.command {
            Some(Command::Advise(advise)) => &mut advise.source,
            _ => &mut cli.build.source,
        };
        source.languages = spelt.languages;
        source.include_dirs.extend(spelt.system_dirs);
        let Build { linker, dependencies, ignored, .. } = &mut cli.build;
        (*linker, *dependencies, *ignored) = (spelt.linker, spelt.dependencies, spelt.warnings);
        cli.build.response_files = response_files.collect();
        Ok(Some(cli))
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
