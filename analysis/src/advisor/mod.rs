//! The advisor: which directives a program should have, and why some loops can have none.
//!
//! [`planner`] asks the compiler's own planner about each loop. [`run`] makes a [`profile`] of the
//! program, [`cost`] prices a [`choice`] of directives on it, and [`search`] looks for the cheapest.
//! Whatever the planner would not honour is struck out. [`edits`] and [`findings`] put the result into text.

mod choice;
mod codes;
mod cost;
mod edits;
mod findings;
mod planner;
mod profile;
mod ranges;
mod remedies;
mod run;
mod search;
mod summary;
mod values;

use oxyc_frontend::index::UnitIndex;
use oxyc_ir::Program;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Sources;

use crate::aliases::Aliases;
use crate::call_graph::Surroundings;
use crate::effects::Effects;
use crate::prepare::prepare;
use choice::Choice;
pub use codes::{CODES, Code};
use cost::Model;
pub use edits::Edit;
use edits::Editor;
use planner::Judge;
pub use summary::{LoopSummary, Summary, summarise};

/// The machine to advise for. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub rows: u32,
    pub cols: u32,
    /// One addition, multiplication, load or store.
    pub operation: f64,
    /// One short message.
    pub latency: f64,
    pub per_byte: f64,
    /// Finding out what a shared loop must send, for each reference in it: from a plan that was
    /// kept, and afresh.
    pub recall: f64,
    pub planning: f64,
    /// Starting the PEs.
    pub start: f64,
    /// How much slower an innermost loop is when it skips through memory.
    pub stride_penalty: f64,
}

#[derive(Debug, Default)]
pub struct Advice {
    /// The greatest gain first.
    pub findings: Vec<Finding>,
    /// All the changes, in the order of the text.
    pub edits: Vec<Edit>,
    /// The estimated speed-up over one PE, as the program is written and with the changes.
    pub speed_ups: [f64; 2],
}

#[derive(Debug)]
pub struct Finding {
    pub code: &'static Code,
    pub diagnostic: Diagnostic,
    /// The share of the program's present time that following it would save, as estimated.
    pub gain: f64,
    /// Some of [`Advice::edits`]: those that it takes to follow this one.
    pub edits: Vec<Edit>,
}

impl Finding {
    /// What the edits do, in one line.
    pub fn fix_title(&self) -> String {
        let main = self.edits.iter().rev().find(|edit| !edit.text.is_empty());
        let title = main.map_or("Remove the directive".to_owned(), |edit| {
            let verb = if edit.span.start == edit.span.end { "Insert" } else { "Change to" };
            format!("{verb} {}", edit.text.trim_start_matches("c$oxy").trim_start_matches("c$").trim())
        });
        match self.edits.len() {
            0 | 1 => title,
            count => format!("{title}, and {} more", count - 1),
        }
    }
}

/// Advises on a program that has no errors. `units` are those of its source files, and
/// `foreign_symbols` those that code which oxyc did not compile defines or refers to.
pub fn advise(
    program: &Program,
    sources: &Sources,
    units: &[UnitIndex],
    foreign_symbols: Vec<String>,
    target: &Target,
) -> Advice {
    let surroundings = Surroundings { partial: program.main().is_none(), foreign_symbols };
    let mut prepared = program.clone();
    prepare(&mut prepared, &surroundings);
    let effects = Effects::new(&prepared, &surroundings);
    let aliases = Aliases::new(&effects);
    let judge = Judge::new(&effects, &aliases);
    let mut profile = run::profile(&effects, &judge);
    let editor = Editor { program, sources, units };
    editor.restrict(&mut profile);
    let mut written = Choice::written(&profile, &judge.written);
    let mut best = search::best(Model { profile: &profile, target }, &written);
    while best != written && judge.strike_out(program, &surroundings, &mut profile, [&written, &best]) {
        written.drift(&profile);
        best = search::best(Model { profile: &profile, target }, &written);
    }

    let model = Model { profile: &profile, target };
    let changes = editor.changes(model, &written, &best);
    let serial = model.serial(profile::ROOT);
    let speed_ups =
        [&written, &best].map(|choice| if serial > 0.0 { serial / model.program(choice) } else { 1.0 });
    Advice {
        findings: findings::list(model, &editor, &written, &best, &changes),
        edits: changes.all(),
        speed_ups,
    }
}
