//! The statements that must wait for the serial order: those that touch a carried value which the work decides, and
//! all that depends on them. The work logs what they need in their place.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, BinaryOp, Callee, Expr, ExprKind, Place, Stmt, StmtId, StmtKind, Storage, Type, VarId};

use super::body::Body;
use super::cost::weigh;
use super::dealings::{self, Kinds};
use super::screens::{Screen, Screener, cannot_trap};
use super::slice::{Criterion, Forced, Slice, Slicer};
use crate::alias_classes::Loc;
use crate::cfg;
use crate::liveness::Liveness;
use crate::operands::{is_text_buffer, loads};

/// A scratch array that is no larger is logged whole, where the commit picks its elements.
const LARGEST_COPY: u64 = 2048;
/// The operations that it takes to log a record and to replay it.
pub(super) const RECORDING: f64 = 100.0;
/// The share of its tests that a screen is taken to pass, and of the loop's operations that it must save.
const PASSED: f64 = 0.001;
const WORTH_SCREENING: f64 = 0.05;

/// A run of statements of one block that are deferred together.
pub struct Region {
    pub length: usize,
    /// The parts of its expressions that the work evaluates.
    pub operands: Vec<Expr>,
    /// The variables of which it gets the work's copy.
    pub copies: Vec<VarId>,
    /// It is used only if the commit has a [`Screening`].
    pub screen: Option<Screen>,
}

/// What it takes to undo a chunk whose [screens](super::screens) may have missed something.
pub struct Screening {
    /// The deferred statements, to be run with checks that keep them within these variables.
    pub slice: Slice,
    /// All that must be set back.
    pub undone: Vec<VarId>,
}

#[derive(Default)]
pub struct Commit {
    /// By their first statements.
    pub regions: HashMap<StmtId, Region>,
    /// Every statement in them.
    pub deferred: HashSet<StmtId>,
    pub screening: Option<Screening>,
    /// The storage that only the commit may touch.
    pub(super) locs: BTreeSet<Loc>,
    pub(super) cost: f64,
}

/// What the work must log for one region.
struct Inputs<'i, 'b, 'a, 'p> {
    body: &'i Body<'b, 'a, 'p>,
    /// What has no value in the work.
    dirty: BTreeSet<Loc>,
    region: Region,
    /// What the work changes, and cannot hand over.
    missing: BTreeSet<Loc>,
}

impl Commit {
    /// Defers all that some locations lead to. `None` if that takes in what the lead must do.
    pub(super) fn of(body: &Body, slicer: &Slicer, mut locs: BTreeSet<Loc>) -> Option<Commit> {
        loop {
            let (mut commit, mut runs) = (Commit { locs: locs.clone(), ..Commit::default() }, Vec::new());
            let ranges =
                find_runs(body, body.block, &locs, &mut runs).unwrap_or_else(|| vec![0..body.block.len(); 1]);
            runs.extend(ranges.into_iter().map(|range| &body.block[range]));
            let mut savings = HashMap::new();
            for run in runs {
                (!body.dealings.of_block(run).is_for_lead()).then_some(())?;
                let region = region_of(body, run, &mut locs);
                let evaluated = region.operands.iter().map(|operand| {
                    let stmt = Stmt::new(run[0].span, StmtKind::While(operand.clone(), Vec::new()));
                    body.costs.of_stmt_alone(body.instance.id, &stmt) - 1.0
                });
                savings.insert(run[0].id, evaluated.sum::<f64>());
                visit::stmts(run, &mut |stmt| _ = commit.deferred.insert(stmt.id));
                commit.regions.insert(run[0].id, region);
            }
            if locs == commit.locs {
                commit.cost = weigh(body.block, &|stmt| match commit.deferred.contains(&stmt.id) {
                    true => {
                        body.costs.of_stmt(body.instance.id, stmt) - savings.get(&stmt.id).unwrap_or(&0.0)
                    }
                    false => 0.0,
                });
                commit.screening = commit.screening(body, slicer);
                commit.cost *= if commit.screening.is_some() { PASSED } else { 1.0 };
                return locs.iter().all(|&loc| body.has_one_name(loc)).then_some(commit);
            }
        }
    }

    /// Whether a region makes its tests against a threshold that lies there.
    pub(super) fn has_threshold_in(&self, body: &Body, loc: Loc) -> bool {
        let thresholds =
            self.regions.values().flat_map(|region| &region.screen).flat_map(|each| &each.thresholds);
        thresholds.flat_map(|each| loads(&each.value)).any(|place| body.instance.loc(place.var) == loc)
    }

    /// `None` unless that pays, and a chunk can be undone after its commit has begun. What the work writes without
    /// reading it is simply written again.
    fn screening(&self, body: &Body, slicer: &Slicer) -> Option<Screening> {
        let (instance, index) = (body.instance, body.instance.loc(body.counted.var));
        let logging =
            weigh(body.block, &|stmt| if self.regions.contains_key(&stmt.id) { RECORDING } else { 0.0 });
        let pays = self.cost + logging > WORTH_SCREENING * body.costs.of_block(instance.id, body.block);
        (pays && self.regions.values().all(|region| region.screen.is_some())).then_some(())?;
        let is_quiet = body.dealings.of_block(body.block) == Kinds::default()
            && instance.effects.side_effects(instance.id, body.block).error_exit.is_none();
        (is_quiet && body.changing.iter().all(|&loc| body.has_one_name(loc))).then_some(())?;
        let is_undone = |&&loc: &&Loc| loc != index && (self.locs.contains(&loc) || body.is_inherited(loc));
        let undone =
            body.changing.iter().filter(is_undone).map(|&loc| body.kept_size(loc).and(instance.var_of(loc)));
        let criterion = Criterion {
            wanted: self.locs.clone(),
            seeds: &HashSet::new(),
            may_keep: &|stmt| self.deferred.contains(&stmt.id),
            repeats: true,
            forced: Forced::Nothing,
        };
        let slice = slicer.of(instance.id, body.block, criterion)?;
        // A program keeps to an array of its own that has no neighbours.
        let stands_alone = |&loc: &Loc| {
            body.is_scalar(loc)
                || body.areas(loc).is_empty()
                    && body.var(loc).is_some_and(|var| var.storage != Storage::Dummy)
        };
        (!slice.is_unchecked || self.locs.iter().all(stands_alone)).then_some(())?;
        Some(Screening { undone: undone.collect::<Option<_>>()?, slice })
    }
}

/// The block's own runs of deferred statements. Those of the blocks in it go to `inner`. `None` if one of them jumps
/// out of the block, so that the statement round it must be deferred.
fn find_runs<'s>(
    body: &Body,
    block: &'s [Stmt],
    locs: &BTreeSet<Loc>,
    inner: &mut Vec<&'s [Stmt]>,
) -> Option<Vec<Range<usize>>> {
    let (mut is_deferred, mut nested) = (vec![false; block.len()], Vec::new());
    for (at, stmt) in block.iter().enumerate() {
        is_deferred[at] =
            body.instance.effects.of_stmt(body.instance.id, stmt).all().any(|loc| locs.contains(&loc));
        let mut own = Vec::new();
        for child in stmt.blocks().filter(|_| !is_deferred[at]).collect::<Vec<_>>() {
            match find_runs(body, child, locs, &mut own) {
                Some(ranges) => own.extend(ranges.into_iter().map(|range| &child[range])),
                None => is_deferred[at] = true,
            }
        }
        nested.push(own);
    }
    let (transfers, tangles) = (dealings::internal_transfers(block), cfg::tangles(block));
    let position = |label| block.iter().position(|stmt| stmt.kind == StmtKind::Label(label));
    loop {
        let before = is_deferred.clone();
        for transfer in transfers.iter().filter(|transfer| before[(*transfer).clone()].contains(&true)) {
            is_deferred[transfer.clone()].fill(true);
        }
        // What a deferred jump passes over is deferred too. If others jump in there, all that they tie together is.
        for at in (0..block.len()).filter(|&at| before[at]) {
            let tangle =
                || tangles.iter().find(|(tangle, _)| tangle.contains(&at)).map(|(tangle, _)| tangle.clone());
            for label in jumps_out(&block[at..=at]) {
                match position(label)? {
                    to if to > at => is_deferred[at..to].fill(true),
                    _ => is_deferred[tangle()?].fill(true),
                }
            }
            if let StmtKind::Label(label) = block[at].kind {
                let run = run_around(&before, at);
                let mut others = block[..run.start].chunks(1).chain(block[run.end..].chunks(1));
                if others.any(|other| jumps_out(other).contains(&label)) {
                    is_deferred[tangle()?].fill(true);
                }
            }
        }
        if is_deferred == before {
            break;
        }
    }
    inner.extend(
        nested
            .into_iter()
            .zip(&is_deferred)
            .filter(|(_, is_deferred)| !**is_deferred)
            .flat_map(|(own, _)| own),
    );
    let starts = (0..block.len()).filter(|&at| is_deferred[at] && (at == 0 || !is_deferred[at - 1]));
    Some(starts.map(|at| run_around(&is_deferred, at)).collect())
}

fn run_around(is_deferred: &[bool], at: usize) -> Range<usize> {
    let before = is_deferred[..at].iter().rev().take_while(|&&each| each).count();
    at - before..at + is_deferred[at..].iter().take_while(|&&each| each).count()
}

/// The labels outside some statements that they jump to.
pub fn jumps_out(stmts: &[Stmt]) -> Vec<oxyc_ir::LabelId> {
    let (own, mut found) = (cfg::labels(stmts), Vec::new());
    visit::stmts(stmts, &mut |stmt| {
        found.extend(stmt.targets().into_iter().filter(|label| !own.contains(label)))
    });
    found
}

/// Adds to `locs` what the run turns out to need to itself.
fn region_of(body: &Body, run: &[Stmt], locs: &mut BTreeSet<Loc>) -> Region {
    let (effects, id) = (body.instance.effects, body.instance.id);
    let (written, exposed) =
        (effects.of_block(id, run).writes, Liveness::new(effects, id, run, &BTreeSet::new()).at_entry());
    let last = &run[run.len() - 1];
    let is_local = |&loc: &Loc| {
        let is_buffer = body.var(loc).is_some_and(is_text_buffer) && !exposed.contains(&loc);
        is_buffer && !body.liveness.is_live_after(last, loc)
            || body.is_scalar(loc)
                && !exposed.contains(&loc)
                && !body.liveness.is_live_after(last, loc)
                && !body.is_lasting(loc)
    };
    locs.extend(written.iter().filter(|loc| !is_local(loc)));
    let region = Region { length: run.len(), operands: Vec::new(), copies: Vec::new(), screen: None };
    let mut inputs = Inputs { body, dirty: &*locs | &written, region, missing: BTreeSet::new() };
    let mut is_certain = true;
    for stmt in run {
        is_certain &= !matches!(stmt.kind, StmtKind::Label(_));
        inputs.stmt(stmt, is_certain);
        stmt.blocks().for_each(|inner| visit::stmts(inner, &mut |stmt| inputs.stmt(stmt, false)));
        is_certain &= cfg::escape(std::slice::from_ref(stmt)).is_none();
    }
    locs.extend(inputs.missing);
    let screen = Screener { body, locs, operands: &inputs.region.operands }.of_block(run, &jumps_out(run));
    Region { screen, ..inputs.region }
}

impl Inputs<'_, '_, '_, '_> {
    fn changes(&self, var: VarId) -> bool {
        let loc = self.body.instance.loc(var);
        self.body.changing.contains(&loc) && !self.dirty.contains(&loc)
    }

    /// `is_certain` says whether it runs whenever the region does, so that the work may evaluate its parts.
    fn stmt(&mut self, stmt: &Stmt, is_certain: bool) {
        let (instance, mut named) = (self.body.instance, BTreeSet::new());
        if let StmtKind::Call(call) = &stmt.kind {
            let targets = instance.effects.calls.targets(instance.id, &call.callee);
            for &callee in &targets.units {
                let statics =
                    instance.effects[callee].mod_ref.reads.iter().filter(|loc| matches!(loc, Loc::Class(_)));
                named.extend(statics.filter(|loc| self.body.changing.contains(loc)));
            }
        }
        self.missing.extend(named.difference(&self.dirty));
        for part in visit::parts(stmt) {
            match part {
                Part::Place(place) if let Some(value) = passed_value(self.body.instance, stmt, place) => {
                    self.expr(&value, is_certain)
                }
                part => self.part(part, is_certain),
            }
        }
    }

    fn part(&mut self, part: Part, is_certain: bool) {
        match part {
            Part::Expr(expr) => self.expr(expr, is_certain),
            Part::Place(place) => {
                place.indices().for_each(|index| self.expr(index, is_certain));
                if self.changes(place.var) {
                    self.copy(place.var);
                }
            }
        }
    }

    fn expr(&mut self, expr: &Expr, is_certain: bool) {
        let places = loads(expr);
        if !places.iter().any(|place| self.changes(place.var)) {
            return;
        }
        let is_clean = places.iter().all(|place| !self.dirty.contains(&self.body.instance.loc(place.var)));
        if is_clean && (is_certain || self.is_harmless(expr)) {
            self.region.operands.extend((!self.region.operands.contains(expr)).then(|| expr.clone()));
            return;
        }
        let is_lazy =
            matches!(expr.kind, ExprKind::Select(..) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..));
        for (position, operand) in visit::operands(expr).into_iter().enumerate() {
            self.part(operand, is_certain && !(is_lazy && position > 0));
        }
    }

    fn is_harmless(&self, expr: &Expr) -> bool {
        cannot_trap(expr)
            && loads(expr).into_iter().all(|place| place.is_whole() || self.body.is_always_in_bounds(place))
    }

    fn copy(&mut self, var: VarId) {
        let (declared, loc) = (&self.body.instance.unit().vars[var], self.body.instance.loc(var));
        let is_small = declared.bytes().is_some_and(|bytes| bytes <= LARGEST_COPY);
        if !is_small || declared.is_array() && self.body.moves(loc) {
            self.missing.insert(loc);
        } else if !self.region.copies.contains(&var) {
            self.region.copies.push(var);
        }
    }
}

/// The value of an element that is passed to a scalar dummy which is only read.
pub fn passed_value(instance: &crate::instance::Instance, stmt: &Stmt, place: &Place) -> Option<Expr> {
    let StmtKind::Call(call) = &stmt.kind else { return None };
    let Callee::Unit(callee) = call.callee else { return None };
    let (declared, ty) = (&instance.effects.program.units[callee], instance.unit().vars[place.var].ty);
    let mut given = call.args.iter().zip(&declared.params).filter(|(arg, _)| arg.place() == Some(place));
    let is_value = |(arg, &param): (&Arg, &VarId)| {
        matches!(arg, Arg::Ref(_))
            && !declared.vars[param].is_array()
            && declared.vars[param].ty == ty
            && !instance.effects[callee].mod_ref.writes.contains(&Loc::Var(param))
    };
    let is_written = instance.effects.of_stmt(instance.id, stmt).writes.contains(&instance.loc(place.var));
    (!place.is_whole() && ty != Type::Char && !is_written && given.all(is_value))
        .then(|| Expr::load(ty, place.clone()))
}
