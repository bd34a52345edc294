//! Puts a program in the form that planning expects. Its meaning is unchanged.

mod choices;
mod clauses;
mod counters;
mod elements;
mod error_exits;
mod exposure;
mod races;
mod statics;
mod updates;

pub(crate) use races::claim as claim_no_races;
pub(crate) use statics::import as import_statics;

use oxyc_analysis::analyses::Analyses;
use oxyc_ir::Program;

/// Without `tests`, it leaves out the copies of nests that run only where subscripts pass their bounds.
pub fn run(program: &mut Program, analyses: &Analyses, tests: bool) {
    // First, because the effects of foreign calls rest on it.
    exposure::note(program, analyses);
    clauses::inherit(program, analyses);
    choices::distribute_loads(program);
    error_exits::inline(program, analyses);
    updates::uncover(program, analyses);
    elements::reduce_into_scalars(program, analyses, tests);
    statics::import(program, analyses);
    counters::inline(program, analyses);
}
