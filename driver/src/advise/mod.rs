//! `oxyc advise`, `oxyc explain` and `--auto`.

mod diff;
mod formats;
mod patch;
mod target;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use oxyc_analysis::advisor::{Advice, CODES, MachineCosts};
use oxyc_ir::timing;
use oxyc_passes::{advice, pipeline};
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::output;

use crate::arguments::SourceFlags;
use crate::load::{self, Includes, Loaded, SourceFile};
use crate::render::Reporter;
pub use target::target;

#[derive(Debug, Args)]
pub struct Advise {
    /// The Fortran sources of one program
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How to print the advice
    #[arg(long, default_value = "text")]
    format: Format,
    /// Write the directives into the files
    #[arg(long)]
    apply: bool,
    /// Advise for a modelled machine, by its name or file [default: this host]
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// The grid to advise for, such as 6 or 2x3 [default: the machine's own]
    #[arg(long, value_name = "GRID")]
    pes: Option<String>,
    #[command(flatten)]
    pub source: SourceFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// For reading
    Text,
    /// Findings and edits, for scripts
    Json,
    /// SARIF 2.1.0, for code review tools
    Sarif,
    /// A patch for `git apply`
    Diff,
}

pub fn run(command: &Advise) -> Outcome {
    let target = target(command.machine.as_deref(), command.pes.as_deref())?;
    if let Some(path) = command.files.iter().find(|path| !command.source.is_source(path)) {
        return Err(Failure::Usage(format!(
            "{} is not a Fortran source, such as a .f or .f90 file",
            path.display()
        )));
    }
    let files =
        command.files.iter().map(|path| load::read(path, &command.source)).collect::<Outcome<Vec<_>>>()?;
    let mut loaded = load::compile(&files, Includes::new(), &command.source.include_dirs)?;
    Reporter::default().show(&loaded.sources, &loaded.diagnostics)?;
    let advice = advise(&files, &mut loaded, Vec::new(), &target, true)?;
    with_advice(&files, &loaded, &advice)?;

    let patches = patch::of_files(&loaded.sources, &advice.edits)?;
    let transformed = || {
        timing::phase("transformed loops", || pipeline::transformed_loops(&loaded.program, &loaded.sources))
    };
    let report = match command.format {
        Format::Text => {
            let loops = formats::transformed(&loaded.sources, &transformed());
            (loops + &formats::text(&loaded.sources, &advice, &target, command.apply)).into_bytes()
        }
        Format::Json => formats::json(&loaded.sources, &advice, &target, &transformed()).into_bytes(),
        Format::Sarif => formats::sarif(&loaded.sources, &advice).into_bytes(),
        Format::Diff => diff::of(&patches),
    };
    if command.apply {
        patch::write(&patches)?;
    }
    output::print(None, &report)
}

/// `--auto` and `-fopenmp`: the program as it would be with the advice taken. Only the first `revises` written directives.
pub fn auto(
    files: &[SourceFile],
    mut loaded: Loaded,
    foreign_symbols: Vec<String>,
    machine: Option<&str>,
    revises: bool,
) -> Outcome<Loaded> {
    let advice = advise(files, &mut loaded, foreign_symbols, &target(machine, None)?, revises)?;
    Ok(with_advice(files, &loaded, &advice)?.unwrap_or(loaded))
}

fn advise(
    files: &[SourceFile],
    loaded: &mut Loaded,
    foreign_symbols: Vec<String>,
    target: &MachineCosts,
    revises: bool,
) -> Outcome<Advice> {
    let mut include =
        |name: &str, from: &str| loaded.includes.get(&(name.to_owned(), from.to_owned())).cloned();
    let mut units = Vec::new();
    for (id, file) in loaded.sources.ids().zip(files) {
        units.extend(oxyc_frontend::layouts(&mut loaded.sources, id, &file.options()?, &mut include));
    }
    Ok(timing::phase("advisor", || {
        advice::advise(&loaded.program, &loaded.sources, &units, foreign_symbols, target, revises)
    }))
}

/// Compiles the changed text, if there is any, which proves that the changes make sense.
fn with_advice(files: &[SourceFile], loaded: &Loaded, advice: &Advice) -> Outcome<Option<Loaded>> {
    if advice.edits.is_empty() {
        return Ok(None);
    }
    let changed = loaded.sources.ids().zip(files).map(|(id, file)| SourceFile {
        bytes: patch::in_place(&loaded.sources, id, &advice.edits),
        ..file.clone()
    });
    let advised = load::compile(&changed.collect::<Vec<_>>(), loaded.includes.clone(), &[])?;
    let fault = |_| {
        Failure::Error(
            "the advisor's directives do not compile, so nothing was changed; please report this".to_owned(),
        )
    };
    Reporter::default().errors_only().show(&advised.sources, &advised.diagnostics).map_err(fault)?;
    Ok(Some(advised))
}

/// Describes one code, or lists them all.
pub fn explain(wanted: Option<&str>) -> Outcome {
    let text = match wanted {
        None => {
            CODES.iter().map(|code| format!("{}  {:21} {}\n", code.id, code.name, code.summary)).collect()
        }
        Some(wanted) => {
            let code = CODES
                .iter()
                .find(|code| [code.id, code.name].iter().any(|name| name.eq_ignore_ascii_case(wanted)));
            let code = code.ok_or_else(|| {
                Failure::Usage(format!("`{wanted}` is not a code of the advisor; `oxyc explain` lists them"))
            })?;
            format!("{} {}: {}\n\n{}\n", code.id, code.name, code.summary, code.explanation)
        }
    };
    output::print(None, text.as_bytes())
}
