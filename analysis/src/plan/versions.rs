//! Goes down the calls from the main program, and plans each unit for each context that reaches it.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{
    Call, Callee, Class, EntityRef, Sharing, Stmt, StmtId, StmtKind, Storage, UnitId, VarId, visit,
};

use super::draft::{Planner, Request, directive};
use super::guesses::Guesses;
use super::live_out::LiveOut;
use super::nest::{Nest, Placement};
use super::report::{self, Obstacle, Report};
use super::{Plan, Version, VersionId, calls, scalars};
use super::{stages, staging};
use crate::alias_classes::{Loc, Root};
use crate::aliases::Aliases;
use crate::cfg;
use crate::context::CallingContext;
use crate::distributions::Distributions;
use crate::effects::Effects;
use crate::footprint::beliefs::Confines;
use crate::instance::Instance;

/// Beyond this many versions of a unit, its other calls share one that inherits nothing.
const MOST_VERSIONS: usize = 48;
/// A plain loop round more `LOOP`s is not tried as one nest, which compares each of them with every other.
const MOST_JOINED: usize = 32;
/// A loop with fewer iterations does not repay following its data unasked.
const FEWEST_TRIPS: i64 = 16;

#[derive(Default)]
struct Findings<'p> {
    wanted: Vec<(UnitId, CallingContext)>,
    numbers: HashMap<(UnitId, CallingContext), VersionId>,
    counts: HashMap<UnitId, usize>,
    /// The loops that stages might help.
    candidates: Vec<(UnitId, &'p Stmt)>,
    reports: Vec<Report>,
    diagnostics: Vec<Diagnostic>,
}

struct VersionPlanner<'a, 'p> {
    planner: Planner<'a, 'p>,
    aliases: &'a Aliases,
    findings: &'a mut Findings<'p>,
    nests: HashMap<StmtId, Nest<'p>>,
    calls: HashMap<StmtId, VersionId>,
    moves_data: bool,
}

impl Findings<'_> {
    fn number(&mut self, unit: UnitId, context: CallingContext) -> VersionId {
        *self.numbers.entry((unit, context)).or_insert_with_key(|key| {
            *self.counts.entry(unit).or_default() += 1;
            self.wanted.push(key.clone());
            VersionId::new(self.wanted.len() - 1)
        })
    }
}

impl<'p> Plan<'p> {
    /// The program must have been through the pass `normalise`.
    pub fn new(effects: &Effects<'p>, aliases: &Aliases) -> Plan<'p> {
        let mut plan = plan_all(effects, aliases);
        plan.track(effects, aliases);
        plan.work_arrays = calls::work_arrays(effects, aliases);
        plan
    }

    fn track(&mut self, effects: &Effects, aliases: &Aliases) {
        self.tracked.extend(
            self.distributions
                .classes
                .keys()
                .chain(&effects.classes.addressed)
                .map(|&class| Root::Class(class)),
        );
        let mut named = Vec::new();
        for version in self.versions.values().filter(|version| version.context.inside.is_none()) {
            let (id, unit) = (version.unit, &effects.program.units[version.unit]);
            let roots = |var: VarId| aliases.roots(effects, id, effects.classes.loc(id, var));
            let is_stated =
                |&var: &VarId| self.distributions.stated(effects, id, effects.classes.loc(id, var)).is_some();
            self.tracked.extend(unit.vars.keys().filter(is_stated).flat_map(roots));
            for nest in version.nests.values().filter(|nest| !nest.inside) {
                for each in &nest.loops {
                    if let Placement::Follows(anchors) = &each.placement {
                        self.tracked.extend(anchors.iter().flat_map(|anchor| roots(anchor.var)));
                    }
                }
                for access in &nest.accesses {
                    let roots = roots(access.section.var);
                    self.tracked.extend(
                        roots.iter().filter(|_| access.writes || access.is_index_array || access.inspected),
                    );
                    named.push(roots);
                }
                // The checks of a nest that may overshoot ask the runtime where arrays end.
                let checked = nest
                    .beliefs
                    .iter()
                    .filter(|belief| nest.tentative().is_some() && belief.confines == Confines::Allocation);
                self.tracked.extend(checked.flat_map(|belief| roots(belief.var)));
                let watched = nest
                    .probes
                    .iter()
                    .map(|probe| &probe.section)
                    .chain(nest.index_sections.iter().map(|each| &each.section));
                self.tracked.extend(watched.flat_map(|section| roots(section.var)));
                let checked = nest
                    .checks
                    .shadows
                    .iter()
                    .map(|shadow| &shadow.var)
                    .chain(nest.checks.rests_on.iter().flatten());
                self.tracked
                    .extend(checked.filter(|&&var| unit.vars[var].is_array()).flat_map(|&var| roots(var)));
            }
        }
        // Through any array of a `COMMON` block, a program may reach the others.
        named.extend(effects.classes.arrays_by_area(effects.program).into_values());
        // The runtime keeps a nest's plan only if it knows every array that the nest names.
        let mut before = 0;
        while std::mem::replace(&mut before, self.tracked.len()) < self.tracked.len() {
            for roots in &named {
                if !roots.is_disjoint(&self.tracked) {
                    self.tracked.extend(roots);
                }
            }
        }
    }
}

fn plan_all<'p>(effects: &Effects<'p>, aliases: &Aliases) -> Plan<'p> {
    let (program, distributions) = (effects.program, Distributions::new(effects));
    let (live_out, guesses) = (LiveOut::new(effects, aliases), Guesses::new(effects));
    let mut findings = Findings { diagnostics: distributions.diagnostics.clone(), ..Findings::default() };
    let mut versions: Vec<Version> = Vec::new();
    let mut reached = 0;
    // The directives of units that the main program does not reach are checked too, callers first.
    for start in program.main().into_iter().chain(effects.calls.groups.iter().rev().flatten().copied()) {
        let is_main = Some(start) == program.main();
        if !findings.counts.contains_key(&start)
            && (is_main || effects[start].side_effects.directive.is_some())
        {
            findings.number(start, CallingContext::default());
        }
        while let Some((unit, context)) = findings.wanted.get(versions.len()).cloned() {
            let instance = Instance::new(effects, unit, &context);
            let planner = Planner {
                instance: &instance,
                distributions: &distributions,
                live_out: &live_out,
                guesses: &guesses,
            };
            let mut walk = VersionPlanner {
                planner,
                aliases,
                findings: &mut findings,
                nests: HashMap::new(),
                calls: HashMap::new(),
                moves_data: false,
            };
            walk.block(&instance.unit().body, context.inside);
            let VersionPlanner { nests, calls, moves_data, .. } = walk;
            let redistributes = instance.unit().vars.values().any(|var| {
                var.storage == Storage::Dummy
                    && var.distribution.as_ref().is_some_and(|stated| stated.class != Class::Inherited)
            });
            let is_active = !nests.is_empty() || context.inside.is_none() && (moves_data || redistributes);
            versions.push(Version { unit, context, nests, calls, is_active });
        }
        if is_main && reached == 0 {
            reached = versions.len();
        }
    }
    versions.truncate(reached);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        // Most callees come after their callers.
        for at in (0..versions.len()).rev() {
            let calls_active = versions[at].calls.values().any(|callee| versions[callee.index()].is_active);
            changed |= calls_active && !std::mem::replace(&mut versions[at].is_active, true);
        }
    }
    let Findings { mut diagnostics, mut reports, candidates, .. } = findings;
    let bodies = |version: &Version<'p>| {
        version.nests.values().map(|nest| (version.unit, nest.loops[0].body())).collect::<Vec<_>>()
    };
    let shared = versions.iter().flat_map(bodies).collect();
    let staged = staging::choose(effects, &live_out, &candidates, shared, (&mut reports, &mut diagnostics));
    let mut seen = HashSet::new();
    diagnostics.retain(|each| seen.insert((each.span, each.severity)));
    diagnostics.sort_by_key(|each| (each.span.file, each.span.start));
    Plan {
        versions: versions.into_iter().collect(),
        distributions,
        tracked: BTreeSet::new(),
        work_arrays: BTreeSet::new(),
        staged,
        reports,
        diagnostics,
    }
}

impl<'p> VersionPlanner<'_, 'p> {
    /// `inside` gives the free axes, within an iteration of a nest.
    fn block(&mut self, block: &'p [Stmt], inside: Option<u8>) {
        for stmt in block {
            oxyc_ir::progress::reached(stmt.span);
            let nest = match &stmt.kind {
                StmtKind::Do(counted) if counted.directive.is_none() => {
                    self.findings.diagnostics.extend(scalars::check_clauses(self.planner.instance, stmt));
                    self.plain_loop(stmt).filter(|_| inside.is_none()).and_then(|request| {
                        let nest = self.planner.plan(stmt, request, None).ok()?;
                        self.holds_every_directive(&nest, stmt).then_some(nest)
                    })
                }
                StmtKind::Do(_) | StmtKind::On(..) => self.directed(stmt, inside),
                StmtKind::Call(call) => {
                    self.call(stmt, call, inside);
                    None
                }
                kind => {
                    self.moves_data |=
                        inside.is_none() && matches!(kind, StmtKind::Broadcast(_) | StmtKind::Distribute(_));
                    None
                }
            };
            match nest {
                Some(nest) => self.nest(stmt, nest),
                None => stmt.blocks().for_each(|block| self.block(block, inside)),
            }
        }
    }

    fn nest(&mut self, stmt: &'p Stmt, nest: Nest<'p>) {
        let (body, free) = (nest.loops[0].body(), nest.team & !nest.loops[0].axes());
        self.findings.reports.extend(Report::of(self.planner.instance.id, &nest));
        if nest.spare != 0 {
            self.block(body, Some(nest.spare));
        } else {
            visit::stmts(body, &mut |inner| match directive(inner) {
                Some(_) if nest.loops.len() == 1 => _ = self.directed(inner, Some(free)),
                _ => self.findings.diagnostics.extend(scalars::check_clauses(self.planner.instance, inner)),
            });
        }
        self.nests.insert(stmt.id, nest);
    }

    fn directed(&mut self, stmt: &'p Stmt, inside: Option<u8>) -> Option<Nest<'p>> {
        let instance = self.planner.instance;
        let errors = scalars::check_clauses(instance, stmt);
        let has_errors = !errors.is_empty();
        self.findings.diagnostics.extend(errors);
        let planned = self.planner.plan(stmt, Request::Directed, inside);
        // The stages keep and log values, and no expression is a record.
        let is_record = |var: VarId| instance.unit().vars[var].ty.is_record();
        let touched = instance.effects.of_block(instance.id, std::slice::from_ref(stmt));
        let is_hindered = stages::may_help(&planned)
            && !touched.all().filter_map(|loc| instance.var_of(loc)).any(is_record);
        let is_new = || self.findings.candidates.iter().all(|known| known.1.id != stmt.id);
        if is_hindered && inside.is_none() && !has_errors && stmt.tentative().is_none() && is_new() {
            self.findings.candidates.push((instance.id, stmt));
        }
        let obstacles: Vec<Obstacle> = match planned {
            Ok(nest) => return Some(nest),
            Err(obstacles) => obstacles,
        };
        if directive(stmt).is_some_and(|directive| directive.quiet) {
            return None;
        }
        // What another file's routine does is known only when the program is linked.
        let is_unsure = instance.effects.calls.partial
            && instance.effects.side_effects_of(instance.id, stmt).foreign.is_some();
        if !is_unsure && !has_errors {
            let (span, what) =
                directive(stmt).map_or((stmt.span, "block"), |directive| (directive.span, "loop"));
            self.findings.diagnostics.extend(report::warning(span, what, &obstacles));
        }
        self.findings.reports.push(Report::replicated(instance.id, stmt.span, obstacles));
        None
    }

    /// How a loop with no directive might be a nest, judging by a glance.
    fn plain_loop(&self, stmt: &'p Stmt) -> Option<Request> {
        let (instance, alone) = (self.planner.instance, std::slice::from_ref(stmt));
        let StmtKind::Do(counted) = &stmt.kind else { return None };
        let side_effects = instance.effects.side_effects_of(instance.id, stmt);
        if side_effects.output.or(side_effects.outside).or(side_effects.foreign).is_some()
            || cfg::escape(alone).is_some()
        {
            return None;
        }
        let mod_ref = instance.effects.of_block(instance.id, alone);
        if mod_ref.all().any(|loc| instance.effects.is_addressed(loc)) {
            return None;
        }
        let (mut has_other, mut has_inner_loop, mut directed) = (false, false, 0);
        visit::stmts(&counted.body, &mut |inner| {
            has_inner_loop |= matches!(inner.kind, StmtKind::Do(_) | StmtKind::Call(_));
            directed += usize::from(directive(inner).is_some());
            has_other |= match &inner.kind {
                StmtKind::Do(_) => {
                    directive(inner).is_some_and(|directive| directive.sharing == Sharing::Copy)
                }
                StmtKind::Call(_) => instance.effects.side_effects_of(instance.id, inner).directive.is_some(),
                kind => matches!(kind, StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_)),
            };
        });
        if side_effects.directive.is_some() {
            return (!has_other && directed <= MOST_JOINED).then_some(Request::Around);
        }
        let is_short =
            !has_inner_loop && cfg::constant_trips(counted).is_some_and(|trips| trips < FEWEST_TRIPS);
        let is_distributed = |loc: Loc| {
            instance
                .var_of(loc)
                .is_some_and(|var| self.planner.distributions.reaching(instance, var).is_some())
        };
        (!is_short && mod_ref.all().any(is_distributed)).then_some(Request::Following)
    }

    fn holds_every_directive(&self, nest: &Nest, stmt: &Stmt) -> bool {
        let mut all = true;
        visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
            all &= directive(inner).is_none() || nest.number_of(inner).is_some()
        });
        all
    }

    /// Whether a call touches an array through which it might reach others. It may then have to ask for each element.
    fn may_stray(&self, call: &Stmt) -> bool {
        let instance = self.planner.instance;
        instance.effects.of_stmt(instance.id, call).reads.into_iter().any(|loc| {
            instance.var_of(loc).is_some_and(|var| instance.unit().vars[var].is_array())
                && self.aliases.has_neighbours(instance.effects, instance.id, loc)
        })
    }

    fn call(&mut self, stmt: &'p Stmt, call: &Call, inside: Option<u8>) {
        let (planner, effects) = (self.planner, self.planner.instance.effects);
        let callee = match planner.target(&call.callee) {
            Some(Callee::Unit(callee)) => callee,
            Some(Callee::External(_)) if inside.is_none() && !effects.calls.partial => {
                return self.findings.diagnostics.extend(planner.gathered_for_foreign(call, stmt.span));
            }
            _ => return,
        };
        let mut warnings = Vec::new();
        let mut context =
            CallingContext { inside, ..planner.context_of(call, callee, stmt.span, &mut warnings) };
        match inside {
            Some(_) => context.distributions.clear(),
            None => self.findings.diagnostics.extend(warnings),
        }
        let is_distributed =
            |loc: Loc| matches!(loc, Loc::Class(class) if planner.distributions.classes.contains_key(&class));
        let is_addressed =
            || effects.of_stmt(planner.instance.id, stmt).all().any(|loc| effects.is_addressed(loc));
        let has_data = !context.distributions.is_empty()
            || inside.is_none() && is_addressed()
            || inside.is_none()
                && (effects[callee].mod_ref.all().any(is_distributed) || self.may_stray(stmt));
        if !has_data && effects[callee].side_effects.directive.is_none() {
            return;
        }
        if self.findings.counts.get(&callee) >= Some(&MOST_VERSIONS)
            && !self.findings.numbers.contains_key(&(callee, context.clone()))
        {
            context.distributions.clear();
            context.overlaps = self.aliases.overlaps[callee].clone();
        }
        self.calls.insert(stmt.id, self.findings.number(callee, context));
    }
}
