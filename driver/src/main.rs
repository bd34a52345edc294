//! The `oxyc` command.

mod advise;
mod archives;
mod capsule;
mod cli;
mod compile;
mod crash;
mod dependencies;
mod failure;
mod flags;
mod foreign;
mod link;
mod linker_words;
mod llvm_backend;
mod load;
mod lsp;
mod machines;
mod macros;
mod manual;
mod mpi;
mod objects;
mod originals;
mod output;
mod render;
mod report;
mod rust_backend;
mod spelling;
mod whole;

use std::process::ExitCode;

use cli::{Cli, Command};
use failure::Outcome;

fn main() -> ExitCode {
    output::outlive_size_limit();
    let cli = match Cli::read() {
        Ok(Some(cli)) => cli,
        Ok(None) => return ExitCode::SUCCESS,
        Err(failure) => return failure.report(),
    };
    crash::guard(move || match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    })
}

fn run(cli: Cli) -> Outcome {
    match cli.command {
        None => compile::build(cli.build),
        Some(Command::Advise(command)) => advise::run(&command),
        Some(Command::Explain { code }) => advise::explain(code.as_deref()),
        Some(Command::Lsp { .. }) => lsp::serve(),
        Some(Command::Report(command)) => report::run(&command),
        Some(Command::Manual) => manual::page(),
        Some(Command::Completions { shell }) => manual::completions(shell),
    }
}
