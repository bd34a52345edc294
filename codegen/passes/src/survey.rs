//! Asks the planner about a program, which stays as it is. It is shown a normalised copy.

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::plan::Plan;
use oxyc_analysis::plan::report::Report;
use oxyc_ir::Program;
use oxyc_ir::diagnostic::Diagnostic;

use crate::{normalise, switches};

/// What becomes of each loop that has a directive or follows distributed data, and the warnings.
pub fn survey(program: &Program, analyses: &Analyses) -> (Vec<Report>, Vec<Diagnostic>) {
    let program = normalised(program, analyses);
    let effects = analyses.effects(&program);
    let plan = Plan::new(&effects, &Aliases::new(&effects));
    (plan.reports, plan.diagnostics)
}

pub(crate) fn normalised(program: &Program, analyses: &Analyses) -> Program {
    let mut copy = program.clone();
    normalise::run(&mut copy, analyses, false);
    switches::version(&mut copy, analyses);
    copy
}
