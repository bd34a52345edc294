//! Divides a loop whose effects must keep their serial order into three *stages*.
//!
//! The *lead* runs ahead on every PE, and finds what each iteration starts from: seeds, clocks and input. The *work* is
//! shared out. The *commit* runs behind on every PE, and does what depends on a value that the work carries, such as a
//! counter. Output is captured by the runtime, and written in the commit.

mod body;
mod commit;
pub mod dealings;
mod draws;
mod exits;
mod jumps;
mod lead;
mod screens;
mod slice;
mod trial;

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Block, Callee, Do, Expr, Sharing, Stmt, StmtId, StmtKind, UnitId, VarId, build};

use super::cost::{self, Costs};
use super::live_out::LiveOut;
use super::nest::Nest;
use super::report::{Cause, Obstacle};
use crate::alias_classes::Loc;
use crate::cfg;
use crate::context::CallingContext;
use crate::effects::Effects;
use crate::instance::Instance;
use crate::operands::loads;
use body::{Body, Carried};
use commit::RECORDING;
pub use commit::{Commit, Region, Screening, jumps_out, passed_value};
use dealings::{Dealings, Kinds};
use exits::Exits;
pub use jumps::Sequence;
pub use lead::Lead;
pub use screens::Threshold;
use slice::{Criterion, Forced, Slicer};
pub use slice::{Slice, items_read};

/// The most of an iteration's operations that the serial stages may take, and of the rest for a value that may not be carried.
const MOST_SERIAL: f64 = 0.9;
const MOST_UNFORCED: f64 = 0.5;
/// With fewer operations than these, a loop does nothing but read.
const LEAST_WORK: f64 = 20.0;
/// Each carried value and each exit costs a slice.
const MOST_TRIED: usize = 64;

pub struct Stages {
    pub unit: UnitId,
    /// The body, with no directives and no jumps out. The stages name its statements.
    pub body: Block,
    /// The statements in it that stand for those jumps.
    pub exits: HashSet<StmtId>,
    pub lead: Lead,
    pub commit: Commit,
    /// The part of the commit that decides exits.
    pub test: Option<Slice>,
    /// The scalars that it changes.
    pub tested: Vec<VarId>,
    pub kinds: Kinds,
    /// The units that deferred statements write to, where the loop reads too.
    pub units_written: Vec<Expr>,
    /// Whether the work or the commit may find an exit by a jump, and whether the loop has any kind of exit.
    pub may_leave: bool,
    pub may_overshoot: bool,
    /// Whether the iterations before an exit change nothing.
    pub is_traceless: bool,
    /// Whether the work could reach storage of the other stages by passing the bounds of an array.
    pub has_neighbours: bool,
    /// Rough counts of an iteration's operations: all of them, and those of the lead and the commit.
    pub operations: f64,
    pub serial_operations: f64,
    /// The most that sharing out can save on each, once the stages' own costs are paid.
    pub most_gain: f64,
}

/// Whether stages may get round what the planner has found in a loop.
pub fn may_help(planned: &Result<Nest, Vec<Obstacle>>) -> bool {
    let may_overcome = |obstacle: &Obstacle| {
        !matches!(obstacle.cause, Cause::ForeignCall | Cause::Record | Cause::Address | Cause::Indirection)
    };
    match planned {
        Ok(nest) => {
            !nest.dependences.is_empty() || nest.checks.shadows.iter().any(|shadow| shadow.may_be_stale())
        }
        Err(obstacles) => !obstacles.is_empty() && obstacles.iter().all(may_overcome),
    }
}

/// With no obstacle in the error, the loop has nothing that stages would help with. The division holds for all callers.
pub fn divide<'p>(
    effects: &Effects<'p>,
    live_out: &LiveOut<'_, 'p>,
    unit: UnitId,
    stmt: &'p Stmt,
) -> Result<Stages, Option<Obstacle>> {
    let StmtKind::Do(counted) = &stmt.kind else { return Err(None) };
    let context =
        CallingContext { overlaps: live_out.aliases.overlaps[unit].clone(), ..CallingContext::default() };
    let instance = Instance::new(effects, unit, &context);
    let is_copy = counted.directive.as_ref().is_some_and(|directive| directive.sharing == Sharing::Copy);
    if is_copy || effects.calls.is_recursive(unit) || !instance.is_plain_scalar(counted.var) {
        return Err(None);
    }
    let dealings =
        Dealings::new(effects, unit, &counted.body).map_err(|at| Obstacle::new(Cause::InputOutput, at))?;
    let (costs, mut exits) = (Costs::new(effects), Exits::default());
    let slicer = Slicer {
        effects,
        aliases: live_out.aliases,
        dealings: &dealings,
        costs: &costs,
        known: Default::default(),
    };
    let body = exits.pruned(&counted.body);
    let mut pruned =
        Stmt::new(stmt.span, StmtKind::Do(Box::new(Do { body, directive: None, ..(**counted).clone() })));
    let (lead, locs, checks) = {
        let body = Body::new((&instance, live_out), (&dealings, &costs), stmt, &pruned).ok_or(None)?;
        let (lead, commit) = choose(&body, &slicer, &exits)?;
        let checks = if commit.screening.is_some() { Vec::new() } else { overrun_checks(&body, &commit)? };
        (lead, commit.locs, checks)
    };
    let may_leave = exits.0.iter().any(|exit| !lead.exits.contains(exit));
    for block in pruned.blocks_mut() {
        visit::rewrite(block, &mut |stmt, block| {
            for (_, is_past) in checks.iter().filter(|(id, _)| *id == stmt.id) {
                block.extend(build::guarded(
                    stmt.span,
                    vec![is_past.clone()],
                    vec![exits.new_exit(stmt.span)],
                ));
            }
            block.push(stmt);
        });
    }
    let body = Body::new((&instance, live_out), (&dealings, &costs), stmt, &pruned).ok_or(None)?;
    let commit = Commit::of(&body, &slicer, locs)
        .filter(|commit| commit.locs.is_disjoint(&lead.wanted))
        .ok_or(None)?;
    let (kinds, side_effects) = (dealings.of_block(body.block), effects.side_effects(unit, body.block));
    let kinds = Kinds { output: kinds.output && side_effects.output.is_some(), ..kinds };
    let is_plain = lead.state.is_empty() && commit.regions.is_empty() && kinds == Kinds::default();
    if is_plain && cfg::escape(&counted.body).is_none() {
        return Err(None);
    }
    let may_overshoot = may_leave || effects.side_effects(unit, &counted.body).error_exit.is_some();
    if may_overshoot && lead.slice.is_unchecked {
        return Err(None);
    }
    let (operations, serial_operations) = (costs.of_block(unit, body.block), lead.cost + commit.cost);
    if kinds.input && operations - serial_operations < LEAST_WORK {
        return Err(Some(Obstacle::new(Cause::OnlyReads, stmt.span)));
    }
    let is_kept =
        |&loc: &Loc| loc != instance.loc(counted.var) && !lead.wanted.contains(&loc) && body.is_lasting(loc);
    let is_traceless = commit.regions.is_empty()
        && !kinds.output
        && !body.changing.iter().any(|loc| is_kept(loc) || !body.is_scalar(*loc));
    let (test, units_written) =
        (test_of(&body, &slicer, &commit, &exits)?, units_written(&body, &commit, kinds)?);
    let may_overshoot = may_overshoot || !exits.0.is_empty() && test.is_some();
    let tested =
        test.iter().flat_map(|test| &test.mod_ref.writes).filter_map(|&loc| instance.var_of(loc)).collect();
    let overheads = [
        (true, MARKING),
        (!commit.regions.is_empty(), RECORDING),
        (kinds.output || kinds.input, TRANSFERRING),
    ];
    let overhead: f64 = overheads.iter().filter(|each| each.0).map(|each| each.1).sum();
    let is_free =
        lead.sequences.is_some() && commit.regions.is_empty() && exits.0.is_empty() && !kinds.output;
    let is_free = is_free || commit.screening.is_some();
    let has_neighbours = shares_a_block(&body, &lead, &commit);
    let most_gain = Costs::at_most(effects).of_block(unit, body.block)
        - 2.0 * serial_operations
        - if is_free { 0.0 } else { overhead };
    drop(body);
    let body = pruned.blocks_mut().next().map(std::mem::take).unwrap_or_default();
    Ok(Stages {
        unit,
        body,
        exits: exits.0,
        lead,
        commit,
        test,
        tested,
        kinds,
        units_written,
        may_leave,
        may_overshoot,
        is_traceless,
        has_neighbours,
        operations,
        serial_operations,
        most_gain,
    })
}

/// Gives each carried value to the lead or the commit, whichever it adds less to.
fn choose(body: &Body, slicer: &Slicer, exits: &Exits) -> Result<(Lead, Commit), Option<Obstacle>> {
    let (instance, total) = (body.instance, body.costs.of_block(body.instance.id, body.block).max(1.0));
    let (mut carried, mut drawn) = (body.carried(), BTreeSet::new());
    visit::stmts(body.block, &mut |stmt| {
        if body.dealings.of(stmt).input {
            drawn.extend(
                instance
                    .effects
                    .of_stmt(instance.id, stmt)
                    .writes
                    .into_iter()
                    .filter(|loc| carried.contains_key(loc)),
            );
        }
    });
    let forced =
        Lead::of(body, slicer, drawn, HashSet::new()).filter(|lead| lead.cost <= MOST_SERIAL * total);
    let (mut lead, mut commit) = (forced.ok_or_else(|| draws::of_runtime(body))?, Commit::default());
    let claimed = super::directive(body.original).map_or(&[][..], |directive| &directive.private);
    carried.retain(|&loc, _| !claimed.iter().any(|&var| instance.loc(var) == loc));
    for (&loc, &kind) in carried.iter().take(MOST_TRIED) {
        if lead.wanted.contains(&loc) || commit.locs.contains(&loc) {
            continue;
        }
        let is_sure = kind == Carried::Scalar
            && (draws::is_recurrence(body, loc) || body.references(loc).any(|each| each.update.is_some()));
        let so_far = lead.cost + commit.cost;
        let most = if is_sure { total * MOST_SERIAL } else { so_far + (total - so_far) * MOST_UNFORCED };
        let with = |locs: &BTreeSet<Loc>| locs.iter().copied().chain([loc]).collect();
        let reads_data = |new: &Lead| {
            let is_data = |loc: &&Loc| {
                **loc == instance.loc(body.counted.var)
                    || !body.is_scalar(**loc) && body.changing.contains(loc)
            };
            new.slice
                .mod_ref
                .reads
                .iter()
                .filter(is_data)
                .any(|loc| !new.wanted.contains(loc) && !lead.slice.mod_ref.reads.contains(loc))
        };
        // A table that follows the loop's data is more likely a scatter, which the symbol handler orders.
        let ahead = Lead::of(body, slicer, with(&lead.wanted), HashSet::new())
            .filter(|new| kind == Carried::Scalar || kind == Carried::Table && !reads_data(new))
            .filter(|new| new.wanted.is_disjoint(&commit.locs) && new.cost + commit.cost <= most);
        let behind = Commit::of(body, slicer, with(&commit.locs))
            .filter(|new| kind != Carried::Table || new.has_threshold_in(body, loc));
        let behind = behind.filter(|new| new.locs.is_disjoint(&lead.wanted) && lead.cost + new.cost <= most);
        match (ahead, behind) {
            (Some(new), Some(other)) if new.cost - lead.cost > other.cost - commit.cost + LOGGING => {
                commit = other
            }
            (Some(new), _) => lead = new,
            (None, Some(new)) => commit = new,
            (None, None) if is_sure => return Err(draws::of_seed(body, loc)),
            (None, None) => {}
        }
    }
    // The lead stops at the exits that it can tell with next to nothing more, as at the end of its input.
    let mut in_order = Vec::new();
    visit::stmts(body.block, &mut |stmt| {
        in_order.extend(exits.0.get(&stmt.id).filter(|id| !commit.deferred.contains(id)))
    });
    for &exit in in_order
        .iter()
        .take(MOST_TRIED)
        .filter(|_| !lead.slice.kept.is_empty() && lead.sequences.is_none())
        .collect::<Vec<_>>()
    {
        let new =
            Lead::of(body, slicer, lead.wanted.clone(), lead.exits.iter().copied().chain([exit]).collect());
        let is_slight =
            |new: &Lead| new.cost <= lead.cost + SLIGHT && new.slice.is_unchecked == lead.slice.is_unchecked;
        lead = new.filter(|new| new.wanted == lead.wanted && is_slight(new)).unwrap_or(lead);
    }
    Ok((lead, commit))
}

/// What logging a record and replaying it costs, in operations.
const LOGGING: f64 = 20.0;
/// What an iteration costs besides, and what more if it has input or output.
const MARKING: f64 = 20.0;
const TRANSFERRING: f64 = 300.0;
const SLIGHT: f64 = 12.0;

fn shares_a_block(body: &Body, lead: &Lead, commit: &Commit) -> bool {
    let (instance, mut locs) = (body.instance, BTreeSet::from_iter(lead.slice.mod_ref.all()));
    visit::stmts(body.block, &mut |stmt| {
        if commit.deferred.contains(&stmt.id) {
            locs.extend(instance.effects.of_stmt(instance.id, stmt).all());
        }
    });
    // A chunk that is undone after its work must have written only what it names.
    commit.screening.is_some() || locs.into_iter().any(|loc| !body.areas(loc).is_empty())
}

/// For deferred statements whose subscripts might run on into storage that the other stages touch, the conditions
/// under which they do. Such an iteration is left to the loop as written.
fn overrun_checks(body: &Body, commit: &Commit) -> Result<Vec<(StmtId, Expr)>, Option<Obstacle>> {
    let instance = body.instance;
    let (mut own, mut others) = (Vec::new(), BTreeSet::new());
    visit::stmts(body.block, &mut |stmt| match commit.deferred.contains(&stmt.id) {
        true => own.push(stmt),
        false => others.extend(instance.effects.of_stmt(instance.id, stmt).all()),
    });
    let areas =
        |locs: &mut dyn Iterator<Item = &Loc>| locs.flat_map(|&loc| body.areas(loc)).collect::<BTreeSet<_>>();
    let (touched, written) = (areas(&mut others.iter()), areas(&mut others.intersection(&body.changing)));
    let mut checks = Vec::new();
    for stmt in own {
        let may_reach =
            |loc: Loc, writes: bool| !body.areas(loc).is_disjoint(if writes { &touched } else { &written });
        let references = body.footprint.references.values().filter(|each| each.stmt.id == stmt.id);
        for each in references.filter(|each| may_reach(each.loc, each.writes)) {
            if body.footprint.is_in_bounds(each, 0..each.subscripts.len()) {
                continue;
            }
            let place = each.place.filter(|place| !place.is_whole()).ok_or(None)?;
            let has_end = instance.unit().vars[place.var].dims.iter().all(|dim| dim.upper.is_some());
            checks.push((
                stmt.id,
                oxyc_ir::harmless::is_outside(instance.unit(), place).filter(|_| has_end).ok_or(None)?,
            ));
        }
    }
    Ok(checks)
}

/// The test runs in the middle of a nest, where no array is at hand.
fn test_of(
    body: &Body,
    slicer: &Slicer,
    commit: &Commit,
    exits: &Exits,
) -> Result<Option<Slice>, Option<Obstacle>> {
    let seeds = &exits.0 & &commit.deferred;
    if seeds.is_empty() {
        return Ok(None);
    }
    let may_keep = |stmt: &Stmt| commit.deferred.contains(&stmt.id);
    let criterion = Criterion {
        wanted: BTreeSet::new(),
        seeds: &seeds,
        may_keep: &may_keep,
        repeats: true,
        forced: Forced::Nothing,
    };
    let test = slicer.of(body.instance.id, body.block, criterion).ok_or(None)?;
    let (mut is_fit, mut operands) = (true, Vec::new());
    visit::stmts(body.block, &mut |stmt| {
        if let Some(region) = commit.regions.get(&stmt.id) {
            operands.clone_from(&region.operands);
        }
        if test.kept.contains(&stmt.id) {
            is_fit &= !matches!(&stmt.kind, StmtKind::Call(call) if !matches!(call.callee, Callee::Unit(_)) && !seeds.contains(&stmt.id));
            is_fit &= visit::parts(stmt).into_iter().all(|part| has_only_scalars(body, part, &operands));
        }
    });
    let statics =
        test.calls.values().flat_map(|part| part.mod_ref.all()).filter(|loc| matches!(loc, Loc::Class(_)));
    let is_number = |loc: Loc| body.is_scalar(loc) && body.var(loc).is_some_and(|var| var.ty.is_value());
    is_fit &= statics.chain(test.mod_ref.writes.iter().copied()).all(is_number)
        && !test.calls.values().any(|part| part.is_unchecked);
    is_fit.then_some(Some(test)).ok_or(None)
}

fn has_only_scalars(body: &Body, part: Part, operands: &[Expr]) -> bool {
    match part {
        Part::Expr(expr) => {
            operands.contains(expr)
                || visit::operands(expr).into_iter().all(|part| has_only_scalars(body, part, operands))
        }
        Part::Place(place) => body.is_scalar(body.instance.loc(place.var)),
    }
}

/// Nothing may be written to a unit that has been read ahead. The runtime sees to that for output that it captures.
fn units_written(body: &Body, commit: &Commit, kinds: Kinds) -> Result<Vec<Expr>, Option<Obstacle>> {
    let (mut units, mut unknown) = (Vec::new(), None);
    visit::stmts(body.block, &mut |stmt| {
        if kinds.input && commit.deferred.contains(&stmt.id) && body.dealings.of(stmt).output {
            let is_steady = |unit: &&Expr| {
                loads(unit)
                    .iter()
                    .all(|place| place.is_whole() && !body.changing.contains(&body.instance.loc(place.var)))
            };
            match dealings::unit_written(stmt) {
                Some(unit) if is_steady(&unit) => units.push(unit.clone()),
                None if dealings::runtime_call(stmt).is_some() => {}
                _ => unknown = Some(Obstacle::new(Cause::InputOutput, stmt.span)),
            }
        }
    });
    unknown.map_or(Ok(units), |obstacle| Err(Some(obstacle)))
}
