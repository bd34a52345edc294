//! The `oxyc` command.

mod advise;
mod archives;
mod arguments;
mod c_sources;
mod cli;
mod compile;
mod crash;
mod dependencies;
mod flags;
mod foreign;
mod gfortran_arguments;
mod link;
mod link_section;
mod linker_words;
mod llvm_backend;
mod load;
mod macros;
mod manual;
mod module_files;
mod mpi;
mod objects;
mod questions;
mod render;
mod response_files;
mod rust_backend;
mod scratch;
mod search;
mod whole_program;

use std::process::ExitCode;

use oxyc_ir::timing;
use oxyc_support::failure::Outcome;

use cli::{Cli, Command};

fn main() -> ExitCode {
    outlive_size_limit();
    let cli = match Cli::read() {
        Ok(Some(cli)) => cli,
        Ok(None) => return ExitCode::SUCCESS,
        Err(failure) => return failure.report(),
    };
    if cli.reports_times() {
        timing::start();
    }
    let code = crash::guard(move || match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    });
    eprint!("{}", timing::report().unwrap_or_default());
    code
}

fn run(cli: Cli) -> Outcome {
    match cli.command {
        None => compile::build(cli.build),
        Some(Command::Advise(command)) => advise::run(&command),
        Some(Command::Explain { code }) => advise::explain(code.as_deref()),
        Some(Command::Lsp { .. }) => oxyc_lsp::serve(|machine| advise::target(machine, None)),
        Some(Command::Report(command)) => oxyc_report::run(&command),
        Some(Command::Manual) => manual::page(),
        Some(Command::Completions { shell }) => manual::completions(shell),
    }
}

/// Makes a write past `ulimit -f` an error, here and in the tools that `oxyc` runs, so that drafts are removed.
fn outlive_size_limit() {
    // SAFETY: to ignore a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}
