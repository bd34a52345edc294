//! From directives to SPMD: ordinary IR plus calls to the runtime.

mod arguments;
mod batches;
mod bound_checks;
mod checked;
mod coarsen;
pub(crate) mod code;
mod deferral;
mod failures;
mod fusion;
mod handler;
mod hazards;
mod hoisting;
mod iteration;
mod log;
mod long_loops;
mod needs;
mod nest;
mod noting;
pub(crate) mod packing;
mod prune;
mod replay;
mod replicated;
mod running;
pub mod runtime;
mod scalars;
mod speculation;
mod stages;
mod storage;
mod sums;
pub(crate) mod tags;
pub(crate) mod touches;
mod trials;
mod version;
pub(crate) mod watching;
pub(crate) mod words;

use std::collections::HashMap;

use crate::{normalise, survey};
pub(crate) use arguments::complete_calls;
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::plan::{Plan, VersionId};
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::Sources;
use oxyc_ir::{Block, Program, Unit, UnitId};
pub(crate) use storage::{keep_unset_scalars, make_arrays_static};
use version::Lowering;
pub use words::shape;

/// Turns the normalised program into the one that every PE runs. `for_speed` makes the code faster and harder
/// to read: neighbouring nests are fused, and loops show their bounds.
pub fn lower(
    program: &mut Program,
    sources: &Sources,
    analyses: &Analyses,
    for_speed: bool,
) -> Vec<Diagnostic> {
    let diagnostics = match program.main().filter(|_| !analyses.environment.partial) {
        _ if !program.has_directives => Vec::new(),
        Some(main) => {
            // A run-time check that fails in an iteration cannot wait for the output of those before it.
            let is_checked =
                |unit: &Unit| unit.flags.check || unit.flags.checks_overflow || unit.flags.traps != 0;
            share_out(program, main, sources, analyses, for_speed, !program.units.values().any(is_checked))
        }
        None => survey::survey(program, analyses).1,
    };
    program.units.values_mut().for_each(|unit| oxyc_ir::build::strip_directives(&mut unit.body));
    diagnostics
}

/// With `may_stage`, loops are first rewritten to run in chunks where the plan asks for that.
fn share_out(
    program: &mut Program,
    main: UnitId,
    sources: &Sources,
    analyses: &Analyses,
    for_speed: bool,
    may_stage: bool,
) -> Vec<Diagnostic> {
    let effects = analyses.effects(program);
    let aliases = Aliases::new(&effects);
    let plan = Plan::new(&effects, &aliases);
    if plan.diagnostics.iter().any(|each| each.severity == Severity::Error) {
        return plan.diagnostics;
    }
    if may_stage && !plan.staged.is_empty() {
        let rewritten = stages::rewritten(&effects, &plan.staged);
        drop(plan);
        *program = rewritten;
        normalise::import_statics(program, analyses);
        debug_assert_eq!(oxyc_ir::verify(program), Ok(()), "after staging");
        return share_out(program, main, sources, analyses, for_speed, false);
    }
    if let Some(coarsening) = coarsen::Coarsening::of(program, &plan) {
        drop(plan);
        coarsening.apply(program);
        return share_out(program, main, sources, analyses, for_speed, false);
    }
    let mut lowering = Lowering {
        effects: &effects,
        aliases: &aliases,
        plan: &plan,
        called: Vec::new(),
        units: HashMap::new(),
        sites: 0,
        speculations: Vec::new(),
        deferrals: Vec::new(),
        notings: Vec::new(),
        readers: Vec::new(),
        sources,
        for_speed,
    };
    let new_main = lowering.unit(VersionId(0), main);
    let mut versions = Vec::new();
    while let Some(&version) = lowering.called.get(versions.len()) {
        versions.push(lowering.unit(version, lowering.units[&version]));
    }
    let has_exits =
        plan.versions.values().flat_map(|version| version.nests.values()).any(|nest| nest.has_error_exit);
    let stopping =
        program.units.iter().filter(|&(id, _)| has_exits && effects[id].side_effects.error_exit.is_some());
    let marked: Vec<(UnitId, Block)> =
        stopping.map(|(id, unit)| (id, iteration::with_error_exits(&effects, id, &unit.body))).collect();

    let Lowering { mut speculations, deferrals, notings, readers, .. } = lowering;
    let diagnostics = plan.diagnostics.clone();
    drop(plan);
    marked.into_iter().for_each(|(id, body)| program.units[id].body = body);
    program.units[main] = new_main;
    let first_version = program.units.len();
    versions.into_iter().for_each(|unit| _ = program.units.push(unit));
    let windows = noting::add(program, analyses, &notings, &readers, &mut speculations);
    bound_checks::add(program, analyses, &speculations, &windows);
    deferral::add(program, analyses, &deferrals);
    prune::units(program, first_version);
    prune::imports(program);
    diagnostics
}
