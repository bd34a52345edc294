//! What the compiler's own planner says of each loop, and of a whole choice of directives.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::Span;
use oxyc_ir::*;

use super::choice::{Choice, SPLIT_RING};
use super::profile::{Profile, Proof, Site, Staging, Unproved, Verdict, Waiting};
use super::remedies;
use crate::aliases::Aliases;
use crate::context::CallingContext;
use crate::distributions::Distributions;
use crate::effects::Effects;
use crate::footprint::{Footprint, Reference, Value};
use crate::instance::Instance;
use crate::operands::loads;
use crate::plan::nest::{Nest, Role, Wavefront};
use crate::plan::report::{self, Cause, Dependence, Kind, Obstacle, Report};
use crate::plan::stages::{self, Stages};
use crate::plan::{Guesses, LiveOut, Plan, Planner, Request};

/// Room for a stand-in for each loop. The planner holds on to statements as if they were the program's.
pub struct Trials(HashMap<StmtId, OnceCell<Stmt>>);

impl Trials {
    pub fn for_loops_of(program: &Program) -> Trials {
        let mut room = HashMap::new();
        for unit in program.units.values() {
            visit::stmts(&unit.body, &mut |stmt| {
                room.extend(matches!(stmt.kind, StmtKind::Do(_)).then(|| (stmt.id, OnceCell::new())))
            });
        }
        Trials(room)
    }
}

pub struct Judge<'a, 'p> {
    trials: &'p Trials,
    effects: &'a Effects<'p>,
    distributions: Distributions,
    live_out: LiveOut<'a, 'p>,
    guesses: Guesses<'a, 'p>,
    /// What becomes of the directives that are written.
    pub written: Vec<Report>,
    warned: Vec<Diagnostic>,
    verdicts: RefCell<HashMap<StmtId, Verdict>>,
}

impl<'a, 'p> Judge<'a, 'p> {
    /// The program must have been normalised.
    pub fn new(effects: &'a Effects<'p>, aliases: &'a Aliases, trials: &'p Trials) -> Self {
        let Plan { distributions, reports, diagnostics, .. } = Plan::new(effects, aliases);
        let live_out = LiveOut::new(effects, aliases);
        Judge {
            trials,
            effects,
            distributions,
            live_out,
            guesses: Guesses::new(effects),
            written: reports,
            warned: diagnostics,
            verdicts: RefCell::default(),
        }
    }

    pub fn verdict(&self, unit: UnitId, stmt: &'p Stmt, counted: &Do) -> Verdict {
        let mut verdicts = self.verdicts.borrow_mut();
        let judge = || {
            oxyc_ir::progress::reached(stmt.span);
            let context = CallingContext::default();
            let instance = Instance::new(self.effects, unit, &context);
            let planner = Planner {
                instance: &instance,
                distributions: &self.distributions,
                live_out: &self.live_out,
                guesses: &self.guesses,
            };
            let planned = planner.plan(stmt, Request::Trial(SPLIT_RING), None);
            let divided =
                stages::may_help(&planned).then(|| stages::divide(self.effects, &self.live_out, unit, stmt));
            match (planned, divided) {
                (_, Some(Ok(stages))) => self.in_stages(planner, stmt, counted, stages),
                (Ok(nest), _) => accepted(&instance, stmt, &nest),
                (Err(_), Some(Err(Some(better)))) => self.refused(unit, stmt.span, Some(counted), &[better]),
                (Err(obstacles), _) => self.refused(unit, stmt.span, Some(counted), &obstacles),
            }
        };
        verdicts.entry(stmt.id).or_insert_with(judge).clone()
    }

    /// Judges such a loop by its work.
    fn in_stages(&self, planner: Planner<'_, 'p>, stmt: &Stmt, counted: &Do, stages: Stages) -> Verdict {
        let instance = planner.instance;
        let names: Vec<_> = stages.serial_vars(instance).into_iter().map(|var| instance.name(var)).collect();
        let (staging, state) = (Staging::of(&stages, &names), stages.lead.state.clone());
        let work = self.trials.0[&stmt.id].get_or_init(|| stages.trial(instance, stmt, counted, SPLIT_RING));
        let mut nest = match planner.plan(work, Request::Trial(SPLIT_RING), None) {
            Ok(nest) => nest,
            Err(obstacles) => return self.refused(instance.id, stmt.span, Some(counted), &obstacles),
        };
        // The places that the lead counts differ from one iteration to the next, as the run will find.
        let is_placed = |name: &str| {
            let mut counted_places = Vec::new();
            visit::block_places(&counted.body, &mut |place| {
                let is_counted = || place.indices().flat_map(loads).any(|read| state.contains(&read.var));
                counted_places.extend((instance.name(place.var) == name).then(is_counted));
            });
            !counted_places.is_empty() && !counted_places.contains(&false)
        };
        nest.dependences.retain(|dependence| !is_placed(&dependence.name));
        Verdict { staging: Some(staging), ..accepted(instance, work, &nest) }
    }

    fn refused(&self, unit: UnitId, span: Span, counted: Option<&Do>, obstacles: &[Obstacle]) -> Verdict {
        let mut obstacle = report::warning(span, "loop", obstacles);
        let mut suits_stages = obstacles.iter().all(|each| each.cause == Cause::OnlyReads);
        if let (Some(diagnostic), Some(first)) = (&mut obstacle, obstacles.first()) {
            let [cause, ..] = first.explain();
            (diagnostic.severity, diagnostic.message) =
                (Severity::Remark, format!("this loop cannot be shared out: {cause}"));
            let vars = &self.effects.program.units[unit].vars;
            let written =
                counted.map(|counted| self.effects.of_block(unit, &counted.body).writes).unwrap_or_default();
            let is_carried = |&var: &VarId| {
                Some(&vars[var].name) == first.name.as_ref()
                    && written.contains(&self.effects.classes.loc(unit, var))
            };
            if let Some((counted, var)) =
                counted.zip(vars.keys().find(is_carried)).filter(|_| first.cause == Cause::CarriedScalar)
            {
                let remedy = remedies::for_scalar(self.effects, unit, counted, var);
                diagnostic.message += ", at distance 1";
                diagnostic.labels.retain(|(at, _)| {
                    !remedy.places.iter().any(|(place, _)| {
                        place.file == at.file && (place.start..place.end).contains(&at.start)
                    })
                });
                diagnostic.labels.extend(remedy.places);
                (diagnostic.help, suits_stages) = (Some(remedy.help), remedy.suits_stages);
            }
        }
        Verdict { refused: true, obstacle, suits_stages, ..Verdict::default() }
    }

    /// Plans the program that has a choice of directives, and bars those that the planner does not
    /// honour from being chosen again. Says whether there were any.
    pub fn strike_out(
        &self,
        effects: &Effects,
        profile: &mut Profile,
        [written, best]: [&Choice; 2],
    ) -> bool {
        let Plan { versions, reports, diagnostics, .. } = Plan::new(effects, &Aliases::new(effects));
        let is_new =
            |span: Span| diagnostics.iter().any(|each| each.span == span && !self.warned.contains(each));
        let mut any = false;
        for (array, (old, new)) in profile.arrays.values_mut().zip(written.arrays.iter().zip(&best.arrays)) {
            if array.editable && old.per_dim != new.per_dim && is_new(array.span) {
                (array.editable, any) = (false, true);
            }
        }
        if any {
            return true;
        }
        for version in versions.values() {
            for nest in version.nests.values().filter(|nest| is_tangled(nest)) {
                let is_outer = |site: &&mut Site| site.span == nest.loops[0].stmt.span;
                for site in profile.sites.values_mut().filter(is_outer).filter(|site| !site.solitary) {
                    (site.solitary, any) = (true, true);
                }
            }
        }
        for (site, distribution) in
            profile.sites.values_mut().zip(&best.loops).filter(|(site, _)| !site.verdict.refused)
        {
            let mut own = reports.iter().filter(|report| report.span == site.span);
            if let Some(report) = own
                .find(|report| report.kind == Kind::Replicated && !report.obstacles.is_empty())
                .filter(|_| distribution.is_some())
            {
                (site.verdict, any) = (self.refused(site.unit, site.span, None, &report.obstacles), true);
            }
        }
        any
    }
}

/// Whether a nest has `LOOP`s inside its outer one that it leaves out, or that may bring PEs into conflict.
fn is_tangled(nest: &Nest) -> bool {
    let mut left_out = false;
    visit::stmts(nest.loops[0].body(), &mut |stmt| {
        left_out |= matches!(&stmt.kind, StmtKind::Do(inner) if inner.directive.is_some())
            && nest.number_of(stmt).is_none();
    });
    left_out
        || nest.loops[1..].iter().any(|inner| inner.axes() != 0)
            && nest.accesses.iter().any(|access| access.role == Role::MayDepend)
}

fn accepted<'p>(instance: &Instance<'_, 'p>, stmt: &'p Stmt, nest: &Nest) -> Verdict {
    let has = |role: Role| nest.accesses.iter().any(|access| access.role == role);
    let waiting = match nest.wavefront {
        _ if has(Role::MayDepend) => Some(Waiting::Inspected),
        Some(Wavefront::Strips) => Some(Waiting::Strips),
        _ => has(Role::Carried).then_some(Waiting::InTurn),
    };
    let mut dependences: Vec<_> = nest.dependences.iter().collect();
    dependences.sort_by_key(|dependence| dependence.distance.is_some() == has(Role::MayDepend));
    let dependence = waiting.zip(explain(instance, stmt, &dependences));
    let proof = match &nest.checks.shadows[..] {
        [] if nest.guards.is_empty() => Proof::Complete,
        [] => Proof::Guarded,
        shadows if shadows.iter().all(|shadow| nest.private.contains(&shadow.var)) => Proof::Checked,
        _ => Proof::Missing,
    };
    let merges = nest.loops[0].merges.iter();
    let scalars = merges.filter(|(_, merge)| merge.is_reduction());
    let sums = nest.accesses.iter().filter(|access| matches!(access.role, Role::Sum(_)));
    let reduced = Vec::from_iter(scalars.map(|merge| merge.0).chain(sums.map(|access| access.section.var)));
    let mut sums = super::sums::unnamed(instance, stmt, &reduced);
    sums.retain(|sum| !nest.counting_arrays.contains(&sum.var));
    let unproved = Unproved::of(instance, stmt, nest).filter(|_| waiting.is_some());
    Verdict {
        dependence,
        unproved,
        proof,
        private: nest.private.clone(),
        reduced,
        sums,
        relays: nest.relays,
        ..Verdict::default()
    }
}

/// Shows the first of a loop's dependences. Scratch arrays come last, since one clause settles them all.
fn explain<'p>(
    instance: &Instance<'_, 'p>,
    stmt: &'p Stmt,
    dependences: &[&Dependence],
) -> Option<Diagnostic> {
    dependences.first()?;
    let footprint = Footprint::of(instance, std::slice::from_ref(stmt));
    let index = footprint.scopes[footprint.scope_of(stmt)?].range.as_ref()?.index;
    let named = |name: &str| -> Vec<&Reference> {
        footprint.references.values().filter(|each| instance.name(each.var) == name).collect()
    };
    let is_scratch = |dependence: &&Dependence| {
        let own = named(&dependence.name);
        let stays = |subscript: &Value| !subscript.mentions(&index) && footprint.is_affine(subscript);
        let is_refilled =
            own.iter().filter(|each| each.writes).all(|write| write.subscripts.iter().all(stays));
        is_refilled && own.first().is_some_and(|first| first.writes) && own.iter().any(|each| !each.writes)
    };
    let (scratch, others): (Vec<&Dependence>, Vec<&Dependence>) =
        dependences.iter().copied().partition(is_scratch);
    let Dependence { name, write, other, distance } = *others.first().or(scratch.first())?;
    let read = || named(name).into_iter().find(|each| !each.writes).map(Reference::span);
    let other = &read().filter(|_| write == other && distance.is_none()).unwrap_or(*other);
    let names = scratch.iter().map(|each| each.name.as_str()).collect::<Vec<_>>().join(", ");
    let (message, later, help) = match distance {
        Some(distance) => (
            format!("iterations depend on one another through `{name}`, at distance {distance}"),
            format!("and read here, {distance} iteration{} later", if *distance == 1 { "" } else { "s" }),
            "write the new values to a second array if the old ones will do, or visit the points colour by colour".to_owned(),
        ),
        None => (
            format!("iterations may depend on one another through `{name}`, at no constant distance"),
            "another iteration may touch the same element here".to_owned(),
            match others.is_empty() {
                true => format!("if each iteration writes all that it reads of `{names}`, give the loop a `LOOP` with `PRIVATE({names})`; the run checks that"),
                false => "if no iteration touches an element that another writes, give the loop a `LOOP` with `INDEPENDENT`; the run checks that".to_owned(),
            },
        ),
    };
    let diagnostic = Diagnostic::new(Severity::Remark, stmt.span, message).with_help(help);
    Some(match write == other {
        true if distance.is_none() => {
            diagnostic.with_label(*write, "two iterations may write the same element here")
        }
        _ => diagnostic.with_label(*write, format!("`{name}` is written here")).with_label(*other, later),
    })
}
