//! The subcommands, and the reading of the command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use oxyc_support::failure::Outcome;

use crate::arguments::Build;
use crate::{gfortran_arguments, questions, response_files};

#[derive(Debug, Parser)]
#[command(name = "oxyc", version, about, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(arg_required_else_help = true, long_version = questions::VERSION)]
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
    Report(oxyc_report::Command),
    /// Print the manual page, for `man -l -`
    Manual,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub fn reports_times(&self) -> bool {
        match &self.command {
            Some(Command::Advise(advise)) => &advise.source,
            _ => &self.build.source,
        }
        .is_on("time-report")
    }

    /// `None` if the command line only asked a question, which has been answered. Clap exits with 2 on what it refuses.
    pub fn read() -> Outcome<Option<Cli>> {
        let mut args = std::env::args_os();
        let mut head: Vec<_> = args.next().into_iter().collect();
        let given: Vec<_> = args.collect();
        let named = given.iter().filter_map(|word| word.to_str()?.strip_prefix('@').map(PathBuf::from));
        let mut words = response_files::expand(given.clone())?;
        let first = words.first().and_then(|word| word.to_str()).unwrap_or_default();
        let advises = first == "advise";
        if advises {
            head.push(words.remove(0));
        } else if words.is_empty() || first == "help" || Command::has_subcommand(first) {
            return Ok(Some(Cli::parse_from([head, words].concat())));
        }
        if let Some(answered) = questions::answer(&words) {
            return answered.map(|()| None);
        }
        let translated = gfortran_arguments::translate(words, !advises)?;
        let mut cli = Cli::parse_from([head, translated.words].concat());
        cli.build.source.optimised = cli.build.level.is_some_and(|level| level > 0);
        let source = match &mut cli.command {
            Some(Command::Advise(advise)) => &mut advise.source,
            _ => &mut cli.build.source,
        };
        source.languages = translated.languages;
        source.include_dirs.extend(source.module_dir.clone().into_iter().chain(translated.system_dirs));
        let Build { linker, dependencies, ignored, .. } = &mut cli.build;
        (*linker, *dependencies, *ignored) =
            (translated.linker, translated.dependencies, translated.warnings);
        cli.build.response_files = named.collect();
        Ok(Some(cli))
    }
}
