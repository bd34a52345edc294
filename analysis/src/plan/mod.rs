//! The plan for a program with directives: a version of each unit for each way in which it is
//! called, and for each loop that is shared out, what it needs.

mod afterwards;
mod arrays;
mod batches;
mod calls;
pub mod claims;
mod conflicts;
mod draft;
mod guesses;
mod handler;
pub mod nest;
mod overruns;
mod placement;
pub mod report;
mod scalars;
pub mod slice;
mod versions;

use std::collections::{BTreeSet, HashMap};

pub use afterwards::Afterwards;
pub use draft::{Planner, Request};
pub use guesses::Guesses;
use nest::{Nest, Placement};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::id_type;
use oxyc_ir::{PrimaryMap, Program, StmtId, UnitId, VarId};
use report::Report;

use crate::aliases::Aliases;
use crate::call_graph::Surroundings;
use crate::cells::Root;
use crate::distributions::Distributions;
use crate::effects::Effects;
use crate::prepare::prepare;
use crate::scene::Context;

id_type! {
    VersionId
}

/// A unit as some of its calls find it. The unit as written stays too, as plain serial code.
pub struct Version<'p> {
    pub unit: UnitId,
    pub context: Context,
    pub nests: HashMap<StmtId, Nest<'p>>,
    pub calls: HashMap<StmtId, VersionId>,
    /// Whether it shares work out or moves data of its own accord, by itself or through calls.
    pub is_active: bool,
}

pub struct Plan<'p> {
    /// Those that the main program reaches, starting with its own.
    pub versions: PrimaryMap<VersionId, Version<'p>>,
    pub distributions: Distributions,
    /// The storage that the runtime looks after: what is distributed, what shared loops write, and
    /// what schedules depend on.
    pub tracked: BTreeSet<Root>,
    /// The vectors whose pieces are passed as arrays of their own.
    pub work_arrays: BTreeSet<Root>,
    pub reports: Vec<Report>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'p> Plan<'p> {
    /// The program must have been through [`prepare`].
    pub fn new(effects: &Effects<'p>, aliases: &Aliases) -> Plan<'p> {
        let mut plan = versions::plan_all(effects, aliases);
        plan.track(effects, aliases);
        plan.work_arrays = calls::work_arrays(effects, aliases);
        plan
    }

    fn track(&mut self, effects: &Effects, aliases: &Aliases) {
        self.tracked.extend(self.distributions.cells.keys().map(|&cell| Root::Cell(cell)));
        let mut named = Vec::new();
        for version in self.versions.values().filter(|version| version.context.inside.is_none()) {
            let (id, unit) = (version.unit, &effects.program.units[version.unit]);
            let roots = |var: VarId| aliases.roots(effects, id, effects.cells.loc(id, var));
            let is_stated =
                |&var: &VarId| self.distributions.stated(effects, id, effects.cells.loc(id, var)).is_some();
            self.tracked.extend(unit.vars.keys().filter(is_stated).flat_map(roots));
            for nest in version.nests.values().filter(|nest| !nest.inside) {
                for each in &nest.loops {
                    if let Placement::Follows(anchors) = &each.placement {
                        self.tracked.extend(anchors.iter().flat_map(|anchor| roots(anchor.var)));
                    }
                }
                for access in &nest.accesses {
                    let roots = roots(access.section.var);
                    self.tracked
                        .extend(roots.iter().filter(|_| access.writes || access.steers || access.inspected));
                    named.push(roots);
                }
                let watched = nest
                    .probes
                    .iter()
                    .map(|probe| &probe.section)
                    .chain(nest.index_sections.iter().map(|each| &each.section));
                self.tracked.extend(watched.flat_map(|section| roots(section.var)));
            }
        }
        // Through any array of a `COMMON` block, a program may reach the others.
        named.extend(effects.cells.arrays_by_area(effects.program).into_values());
        // The runtime keeps a nest's plan only if it knows every array that the nest names.
        while let Some(at) = named.iter().position(|roots| !roots.is_disjoint(&self.tracked)) {
            self.tracked.extend(named.swap_remove(at));
        }
    }
}

/// What becomes of each loop that has a directive or follows distributed data, and the warnings.
pub fn survey(program: &Program, surroundings: &Surroundings) -> (Vec<Report>, Vec<Diagnostic>) {
    let mut program = program.clone();
    prepare(&mut program, surroundings);
    let effects = Effects::new(&program, surroundings);
    let plan = Plan::new(&effects, &Aliases::new(&effects));
    (plan.reports, plan.diagnostics)
}
