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
mod staging;
mod summary;
mod sums;
mod target;
mod unproved;
mod values;

use oxyc_ir::Program;

use crate::aliases::Aliases;
use crate::analyses::Analyses;
use choice::Choice;
pub use choice::Proposal;
pub use codes::{CODES, FindingKind};
use cost::Model;
pub use edits::Edit;
pub use edits::Editor;
pub use findings::Finding;
use planner::{Judge, Trials};
pub use summary::{LoopSummary, Overview, summarise};
pub use target::MachineCosts;

#[derive(Debug, Default)]
pub struct Advice {
    /// The greatest gain first.
    pub findings: Vec<Finding>,
    /// All the changes, in the order of the text.
    pub edits: Vec<Edit>,
    /// The estimated speed-up over one PE, as the program is written and with the changes.
    pub speed_ups: [f64; 2],
}

/// Advises on the editor's program, which has no errors. `normalised` gives a copy of it that is ready for
/// planning, with the directives of a proposal if there is one.
pub fn advise(
    editor: &Editor,
    analyses: &Analyses,
    target: &MachineCosts,
    normalised: impl Fn(Option<&Proposal>) -> Program,
) -> Advice {
    let program = normalised(None);
    let effects = analyses.effects(&program);
    let aliases = Aliases::new(&effects);
    let trials = Trials::for_loops_of(&program);
    let judge = Judge::new(&effects, &aliases, &trials);
    let mut profile = run::profile(&effects, &judge);
    editor.restrict(&mut profile);
    let mut written = Choice::written(&profile, &judge.written);
    let mut best = search::best(Model { profile: &profile, target }, &written);
    while best != written {
        let proposed = normalised(Some(&Proposal::new(&profile, &written, &best)));
        if !judge.strike_out(&analyses.effects(&proposed), &mut profile, [&written, &best]) {
            break;
        }
        written.drift(&profile);
        best = search::best(Model { profile: &profile, target }, &written);
    }

    let model = Model { profile: &profile, target };
    let changes = editor.changes(model, &written, &best);
    let serial = model.serial(profile::ROOT);
    let speed_ups =
        [&written, &best].map(|choice| if serial > 0.0 { serial / model.program(choice) } else { 1.0 });
    Advice {
        findings: findings::list(model, editor, &written, &best, &changes),
        edits: changes.all(),
        speed_ups,
    }
}
