//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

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
    /// Exits with 2 if the command line is wrong.
    pub fn read() -> Cli {
        Cli::parse_from(std::env::args_os().filter_map(respell))
    }
}

/// Puts gfortran's spellings as clap reads them, and drops the flags that change nothing here.
fn respell(word: OsString) -> Option<OsString> {
    let Some(text) = word.to_str() else { return Some(word) };
    Some(match text {
        "-O" => "-O1".into(),
        "-W" => "-Wextra".into(),
        "-g1" | "-g2" | "-g3" | "-ggdb" | "-ggdb3" | "-gdwarf" | "-gdwarf-4" | "-gdwarf-5" => "-g".into(),
        "-cpp" | "-nocpp" => format!("-{text}").into(),
        "-s" | "-static" | "-rdynamic" | "-pthread" | "-pie" | "-no-pie" | "-shared" | "-static-libgcc" => {
            format!("--link-flag={text}").into()
        }
        "-g0" | "-pipe" | "-pedantic" | "-pedantic-errors" | "-static-libgfortran" => return None,
        _ if text.starts_with("-std=") || (text.starts_with("-J") && text.len() > 2) => return None,
        _ => word,
    })
}

fn level(text: &str) -> Result<u8, String> {
    match text {
        "g" => Ok(1),
        "s" | "z" => Ok(2),
        "fast" => Ok(3),
        _ => text.parse().map(|level: u8| level.min(3)).map_err(|_| "expected 0, 1, 2 or 3".to_owned()),
    }
}
