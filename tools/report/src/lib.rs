//! `oxyc report`: where a traced run's time went.

mod causes;
mod charts;
mod classes;
mod folding;
mod html;
mod json;
mod perfetto;
mod pricing;
mod profile;
mod sources;
mod spans;
mod summary;
mod text;
mod timeline;
mod traffic;
mod units;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use oxyc_runtime::machine::Machine;
use oxyc_runtime::trace::Trace;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::{machines, output};

use profile::Profile;
use spans::Run;
use summary::{MISMATCH, Report};

#[derive(Debug, Args)]
pub struct Command {
    /// The file that a run wrote under OXY_TRACE
    trace: PathBuf,
    /// Write the report to FILE [default: report.html, or standard output for the other formats]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, default_value = "html")]
    format: Format,
    /// Price the trace on this machine instead of the one that it was made for
    #[arg(long, value_name = "NAME|FILE.toml")]
    machine: Option<String>,
    /// Look for the source files in this folder and those inside it, or take this file
    #[arg(long, value_name = "PATH")]
    source: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    /// One page that needs no network
    Html,
    /// The summary, for the terminal
    Text,
    /// The summary, for scripts
    Json,
    /// Chrome trace JSON, for ui.perfetto.dev
    Perfetto,
}

pub fn run(command: &Command) -> Outcome {
    let default = (command.format == Format::Html).then(|| PathBuf::from("report.html"));
    let destination = command.output.clone().or(default);
    let bytes = std::fs::read(&command.trace).map_err(Failure::io("read", &command.trace))?;
    let complaint = |problem: &str| Failure::Error(format!("{} {problem}", command.trace.display()));
    let mut trace = Trace::decode(&bytes).map_err(|problem| complaint(&problem))?;
    let sources::Sources { paths: mut inputs, notes } =
        sources::find(&mut trace.program, &command.trace, &command.source)?;
    inputs.extend(command.machine.iter().map(PathBuf::from).chain([command.trace.clone()]));
    destination.iter().try_for_each(|path| output::check("-o", path, &inputs))?;
    let machine = match &command.machine {
        Some(name) => Some(machines::load(name)?.machine),
        None if trace.is_modelled() => {
            Some(Machine::from_settings(&trace.program.machine).map_err(|_| complaint("is damaged"))?)
        }
        None => None,
    };
    let run = Run { trace: &trace, machine };
    let profile = Profile::of(&run).ok_or_else(|| complaint(MISMATCH))?;
    let contents = match command.format {
        Format::Perfetto => perfetto::render(&run, &profile),
        Format::Text => text::render(&Report::new(&run, profile, &notes)?),
        Format::Json => json::render(&Report::new(&run, profile, &notes)?),
        Format::Html => html::render(&Report::new(&run, profile, &notes)?),
    };
    output::print(destination.as_deref(), contents.as_bytes())?;
    if command.format != Format::Text || destination.is_some() {
        notes.iter().for_each(|note| eprintln!("oxyc: warning: {}", note.replace(char::is_control, " ")));
    }
    if command.output.is_none() && command.format == Format::Html {
        eprintln!("wrote report.html");
    }
    Ok(())
}
