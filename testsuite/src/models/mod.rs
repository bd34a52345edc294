//! The machine models beside the published figures, and the samples' modelled speed-ups.

pub mod patterns;
pub mod programs;
pub mod published;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::process::root;
use crate::project::Project;

/// A published figure, and the model's.
#[derive(Debug)]
pub struct Row {
    pub what: String,
    pub published: f64,
    pub modelled: f64,
}

impl Row {
    pub fn new(what: impl Into<String>, published: f64, modelled: f64) -> Row {
        Row { what: what.into(), published, modelled }
    }

    pub fn error(&self) -> f64 {
        self.modelled / self.published - 1.0
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).expect("the checkout has the file")
}

/// The text of a built-in machine's file.
pub fn machine_file(name: &str) -> String {
    read(format!("tools/machines/{name}.toml"))
}

/// A program built for a machine.
struct Modelled(Project);

impl Modelled {
    fn build(source: &str, machine: &str) -> Modelled {
        let project = Project::new(&[("prog.f", source), ("machine.toml", machine)]);
        project.prints("oxyc -O1 -Werror --machine machine.toml prog.f -o prog");
        Modelled(project)
    }

    /// One of `testsuite/models`.
    fn micro(name: &str, machine: &str) -> Modelled {
        Modelled::build(&read(format!("testsuite/models/{name}.f")), machine)
    }

    fn microseconds(&self, grid: &str, input: &str) -> f64 {
        self.0.write("input", input);
        let run = format!("OXY_PES={grid} OXY_STATS=stats OXY_TRACE=trace ./prog <input >output; cat stats");
        self.0.json(&run)["model_seconds"].as_f64().expect("the run is priced") * 1e6
    }

    /// The time of one more trial, for a program whose input is the number of trials and then `rest`.
    fn per_trial(&self, grid: &str, trials: u32, rest: &str) -> f64 {
        let time = |trials| self.microseconds(grid, &format!("{trials} {rest}\n"));
        (time(2 * trials) - time(trials)) / f64::from(trials)
    }

    /// The report of a run, which prices it on every machine.
    fn report(&self, grid: &str, input: &str) -> Value {
        self.microseconds(grid, input);
        self.0.json("oxyc report trace --format json")
    }
}
