//! Makes the [`Profile`]: walks the program from its start, through calls, with symbolic integers.

mod dopes;
mod odds;
mod storage;

use std::collections::{HashMap, HashSet};

use oxyc_ir::source::Span;
use oxyc_ir::*;

use super::planner::Judge;
use super::profile::{
    self, ArrayId, Depths, Estimate, Loop, LoopId, Profile, ROOT, Site, SiteId, Total, UnknownId, Use,
    Verdict,
};
use super::ranges::{self, Spot};
use super::values::{Unknown, Unknowns};
use crate::alias_classes::{AliasClassId, Loc};
use crate::call_graph::calls_in;
use crate::effects::Effects;
use crate::operations::{Operation, Operations};
use crate::{cfg, induction};

/// Past this many statements, calls are no longer followed.
const MOST_STATEMENTS: usize = 100_000;
/// A unit with many paths of calls below it is followed this often, and then only where it runs far more often.
const MOST_VISITS: usize = 3;
const MOST_DEPTH: u32 = 60;
/// An innermost loop with fewer iterations is not worth planning.
const FEWEST_TRIPS: i64 = 8;
/// Operations in a call that is not followed.
const CALL_WORK: f64 = 100.0;

/// What each kind takes, in simple operations.
const PRICES: &[(Operation, u32)] = {
    use Operation::*;
    &[
        (Add, 1),
        (Multiply, 1),
        (Single, 1),
        (Integer, 1),
        (Element, 1),
        (Call, 5),
        (Divide, 8),
        (Function, 60),
    ]
};

/// What a variable stands for in one call of its unit.
#[derive(Clone)]
enum Referent {
    Slot(usize),
    Array(View),
    Procedure(UnitId),
    Dope(crate::families::Family),
}

/// Storage that all calls share. What addresses reach is one alias class, so that is told apart by its place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Static {
    Class(AliasClassId),
    Addressed(oxyc_ir::AreaId, u64),
}

/// An array variable laid over storage.
#[derive(Clone)]
struct View {
    array: ArrayId,
    /// Where it starts in each dimension of the storage, from 0.
    origin: Vec<Estimate>,
    /// Its own lower bounds and strides.
    dims: Vec<(Estimate, Estimate)>,
}

/// What is known of an integer array, such as one that holds the sizes of a grid.
#[derive(Default)]
struct Contents {
    /// The elements that have been read since it was last written.
    read: HashMap<Vec<Estimate>, Estimate>,
    /// The likely values of elements that were assigned one by one, and the greatest of any element.
    likely: HashMap<Vec<Estimate>, f64>,
    greatest: Option<f64>,
}

struct Activation {
    unit: UnitId,
    /// The depth of the loop in which it was called.
    depth: u32,
    bindings: HashMap<VarId, Referent>,
    site: Option<SiteId>,
    /// The labels in the loop that it is in, and how often that runs.
    innermost: Option<(HashSet<LabelId>, f64)>,
}

/// The calls of one unit that have been followed.
#[derive(Clone, Copy, Default)]
struct Visits {
    number: usize,
    /// How often the busiest of them runs, and its operations each time.
    count: f64,
    work: f64,
}

struct Run<'a, 'p> {
    effects: &'a Effects<'p>,
    judge: &'a Judge<'a, 'p>,
    profile: Profile,
    symbols: Unknowns,
    slots: Vec<Estimate>,
    static_slots: HashMap<Static, usize>,
    static_arrays: HashMap<Static, ArrayId>,
    dopes: dopes::Dopes,
    local_arrays: HashMap<(UnitId, VarId), ArrayId>,
    strides: HashMap<ArrayId, Vec<Estimate>>,
    /// By the array that holds each, its rank and where it starts.
    pieces: HashMap<(ArrayId, usize, Vec<Estimate>), ArrayId>,
    contents: HashMap<ArrayId, Contents>,
    sites: HashMap<oxyc_ir::StmtId, SiteId>,
    spots: Vec<Spot>,
    stack: Vec<UnitId>,
    current: LoopId,
    /// How often the present statement runs.
    count: f64,
    confined: bool,
    statements: usize,
    visits: HashMap<UnitId, Visits>,
}

pub fn profile<'a, 'p>(effects: &'a Effects<'p>, judge: &'a Judge<'a, 'p>) -> Profile {
    let first = Run::through(effects, judge, HashMap::new());
    let guesses = ranges::guess_sizes(&first.profile, &first.symbols);
    let mut run = if guesses.is_empty() { first } else { Run::through(effects, judge, guesses) };
    ranges::settle(&mut run.profile, &run.symbols, &run.spots);
    run.profile.is_open_ended = 2.0 * work_to_a_test(&run.profile, ROOT) > run.profile.loops[ROOT].work;
    run.profile
}

/// The operations of the loops inside one that end on a test.
fn work_to_a_test(profile: &Profile, id: LoopId) -> f64 {
    let of = |&child: &LoopId| match profile.loops[child].site {
        Some(_) => work_to_a_test(profile, child),
        None => profile.loops[child].work,
    };
    profile.loops[id].children.iter().map(of).sum()
}

impl<'a, 'p> Run<'a, 'p> {
    fn through(effects: &'a Effects<'p>, judge: &'a Judge<'a, 'p>, guesses: HashMap<UnknownId, f64>) -> Self {
        let mut run = Run {
            effects,
            judge,
            profile: Profile::default(),
            symbols: Unknowns::default(),
            slots: Vec::new(),
            static_slots: HashMap::new(),
            dopes: dopes::Dopes::new(effects.program),
            static_arrays: HashMap::new(),
            local_arrays: HashMap::new(),
            strides: HashMap::new(),
            pieces: HashMap::new(),
            contents: HashMap::new(),
            sites: HashMap::new(),
            spots: Vec::new(),
            stack: Vec::new(),
            current: ROOT,
            count: 1.0,
            confined: false,
            statements: 0,
            visits: HashMap::new(),
        };
        run.symbols.guesses = guesses;
        run.profile.loops.push(Loop { runs: 1.0, trips: 1.0, ..Loop::default() });
        let program = effects.program;
        let calls = program.units.values().flat_map(calls_in);
        let called: HashSet<&Callee> = calls.map(|call| &call.callee).collect();
        let uncalled = program.units.keys().filter(|&unit| !called.contains(&Callee::Unit(unit)));
        // A library has no main program, so each of its entry points is run once.
        for unit in program.main().map_or_else(|| uncalled.collect(), |main| vec![main]) {
            run.enter(Activation { unit, depth: 0, bindings: HashMap::new(), site: None, innermost: None });
        }
        run.profile.loops[ROOT].work += run.profile.loops[ROOT].own_work;
        run
    }

    fn unit(&self, frame: &Activation) -> &'p Unit {
        &self.effects.program.units[frame.unit]
    }

    fn depth(&self) -> u32 {
        self.profile.loops[self.current].depth
    }

    /// All the loops that are running.
    fn running(&self) -> Depths {
        (2 << self.depth()) - 2
    }

    fn enter(&mut self, mut frame: Activation) {
        self.stack.push(frame.unit);
        self.block(&mut frame, &self.effects.program.units[self.stack[self.stack.len() - 1]].body, true);
        self.stack.pop();
    }

    fn touch(&mut self, frame: &mut Activation, place: &Place, write: bool) {
        let declared = &self.unit(frame).vars[place.var];
        if !declared.is_array()
            || declared.dope.is_some()
            || self.effects.program.records.holds_dopes(declared.ty)
        {
            return;
        }
        let (array, position) = self.locate(frame, place);
        let subscripts = position.iter().map(|value| self.symbols.subscript(value)).collect();
        let access = Use { array, write, subscripts, count: self.count, span: place.span };
        let accesses = &mut self.profile.loops[self.current].accesses;
        let same = |other: &&mut Use| {
            other.array == array && other.write == write && other.subscripts == access.subscripts
        };
        match accesses.iter_mut().rev().take(64).find(same) {
            Some(other) => other.count = other.count.max(access.count),
            None => accesses.push(access),
        }
    }

    /// Counts the work and the reads of what a statement evaluates.
    fn evaluate(&mut self, frame: &mut Activation, stmt: &Stmt) {
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| {
                if let ExprKind::Load(place) = &expr.kind {
                    self.touch(frame, place, false);
                }
            });
        }
        self.add_work(Operations::of(stmt, self.unit(frame)).cost(PRICES).into());
    }

    fn total(&mut self, frame: &mut Activation, var: VarId) -> Total {
        match self.unit(frame).vars[var].is_array() {
            true => Total::Array(self.view(frame, var).array),
            false => Total::Scalar(self.slot(frame, var)),
        }
    }

    fn add_work(&mut self, operations: f64) {
        self.profile.loops[self.current].own_work += operations * self.count;
    }

    /// The slots of the scalars that a block may assign.
    fn assigned(&mut self, frame: &mut Activation, block: &[Stmt]) -> Vec<usize> {
        let written = self.effects.of_block(frame.unit, block).writes;
        let vars = &self.unit(frame).vars;
        let slot = |loc| match loc {
            Loc::Var(var) if vars[var].is_array() => None,
            Loc::Var(var) => Some(self.slot(frame, var)),
            Loc::Class(class) => self.static_slots.get(&Static::Class(class)).copied(),
        };
        written.into_iter().filter_map(slot).collect()
    }

    /// Gives slots unknown values, of about the size that they had.
    fn forget(&mut self, slots: &[usize]) {
        for &slot in slots {
            let likely = self.symbols.likely(&self.slots[slot]).filter(|&size| size != 0.0);
            self.slots[slot] = self.symbols.derive(&[], self.running(), None, likely);
        }
    }

    fn block(&mut self, frame: &mut Activation, block: &'p [Stmt], outermost: bool) {
        let mut last_jump = HashMap::new();
        if block.iter().any(|stmt| matches!(stmt.kind, StmtKind::Label(_))) {
            for at in 0..block.len() {
                visit::stmts(&block[at..=at], &mut |stmt| {
                    last_jump.extend(stmt.targets().into_iter().map(|label| (label, at)))
                });
            }
        }
        let mut at = 0;
        while let Some(stmt) = block.get(at) {
            let back = if let StmtKind::Label(label) = stmt.kind {
                last_jump.get(&label).filter(|&&last| last > at)
            } else {
                None
            };
            let starts_work = match &stmt.kind {
                StmtKind::Call(call) => !matches!(call.callee, Callee::Runtime(_)),
                kind => back.is_some() || matches!(kind, StmtKind::Do(_) | StmtKind::While(..)),
            };
            if outermost && starts_work {
                self.mark_spot(frame, stmt.span);
            }
            match back {
                Some(&last) => {
                    self.repeat_to_a_test(frame, &block[at + 1..=last]);
                    at = last;
                }
                None => self.statement(frame, stmt),
            }
            at += 1;
        }
    }

    /// Notes a place where a `DISTRIBUTE` could stand, with what it could name there.
    fn mark_spot(&mut self, frame: &mut Activation, span: Span) {
        if self.depth() > 0 || self.confined || self.spots.len() > 200 {
            return;
        }
        let mut spot = Spot { span, integers: Vec::new(), arrays: Vec::new() };
        for (id, var) in self.unit(frame).vars.iter().filter(|(_, var)| !var.temporary) {
            let is_stored = matches!(self.effects.classes.loc(frame.unit, id), Loc::Class(_))
                || var.storage == Storage::Local;
            if var.is_indirect() {
                continue;
            } else if var.is_array() && is_stored {
                spot.arrays.push((self.view(frame, id).array, var.name.clone()));
            } else if !var.is_array() && var.ty.is_int() && var.storage != Storage::Procedure {
                let slot = self.slot(frame, id);
                spot.integers.push((var.name.clone(), self.slots[slot].clone()));
            }
        }
        self.spots.push(spot);
    }

    fn statement(&mut self, frame: &mut Activation, stmt: &'p Stmt) {
        self.statements += 1;
        if !matches!(stmt.kind, StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_)) {
            self.evaluate(frame, stmt);
        }
        if let StmtKind::Assign(place, _) = &stmt.kind
            && super::sums::is_update(stmt)
        {
            let total = self.total(frame, place.var);
            self.profile.loops[self.current].terms.push((total, self.count));
        }
        match &stmt.kind {
            StmtKind::Assign(place, value) if self.write_word(frame, place, value) => {
                self.touch(frame, place, true)
            }
            StmtKind::Assign(place, value) if self.unit(frame).vars[place.var].is_array() => {
                self.touch(frame, place, true);
                if value.ty.is_int() {
                    self.store(frame, place, value);
                }
            }
            StmtKind::Assign(place, value) => {
                let (value, slot) = (self.value(frame, value), self.slot(frame, place.var));
                self.slots[slot] = value;
            }
            StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. })
                if oxyc_ir::Dope::is_allocation(function) =>
            {
                self.allocate(frame, args)
            }
            StmtKind::Allocate(var) => _ = frame.bindings.remove(var),
            StmtKind::Call(call) => self.call(frame, stmt, call),
            StmtKind::If(condition, then, otherwise) => {
                self.branch(frame, stmt, condition, [then, otherwise])
            }
            StmtKind::Do(counted) => self.counted(frame, stmt, counted),
            StmtKind::While(_, body) => self.repeat_to_a_test(frame, body),
            StmtKind::ParBlock(body) => self.block(frame, body, false),
            StmtKind::On(_, body) => {
                let outside = std::mem::replace(&mut self.confined, true);
                self.block(frame, body, false);
                self.confined = outside;
            }
            StmtKind::Distribute(sections) => {
                for section in sections {
                    let array = self.view(frame, section.var).array;
                    self.profile.arrays[array].ranged = true;
                }
            }
            _ => {}
        }
    }

    fn counted(&mut self, frame: &mut Activation, stmt: &'p Stmt, counted: &'p Do) {
        let span = stmt.span;
        let [start, end, step] =
            [&counted.start, &counted.end, &counted.step].map(|expr| self.value(frame, expr));
        let length = end.clone() - &start;
        let as_row = self.symbols.subscript(&length);
        let stride = self.symbols.likely(&step).filter(|&stride| stride != 0.0).unwrap_or(1.0);
        let trips = self.trips(frame, counted, [&start, &end], stride);
        let outer: Vec<_> = std::iter::once(self.current).chain(self.profile.around(self.current)).collect();
        for id in outer {
            let around = &mut self.profile.loops[id];
            around.triangular |= (as_row.varies & !as_row.irregular) >> around.depth & 1 == 1;
        }

        let is_leaf = || {
            !counted.body.iter().any(|inner| {
                matches!(inner.kind, StmtKind::Do(_) | StmtKind::Call(_)) || inner.blocks().next().is_some()
            })
        };
        let is_tiny = counted.directive.is_none()
            && cfg::constant_trips(counted).is_some_and(|trips| trips < FEWEST_TRIPS)
            && is_leaf();
        let verdict = if is_tiny {
            Verdict { refused: true, ..Verdict::default() }
        } else {
            self.judge.verdict(frame.unit, stmt, counted)
        };
        let [private, reduced] = [&verdict.private, &verdict.reduced].map(|vars| {
            let arrays: Vec<_> = vars.iter().filter(|&&var| self.unit(frame).vars[var].is_array()).collect();
            arrays.into_iter().map(|&var| self.view(frame, var).array).collect()
        });
        let totals = verdict.sums.iter().map(|sum| self.total(frame, sum.var)).collect();
        let site = *self.sites.entry(stmt.id).or_insert_with(|| {
            let (directive, copies) = (counted.directive.clone(), only_copies(&counted.body));
            self.profile.sites.push(Site {
                unit: frame.unit,
                span,
                directive,
                solitary: verdict.staging.is_some(),
                verdict,
                parent: frame.site,
                copies,
                editable: true,
                follows: false,
            })
        });
        let outer_site = frame.site.replace(site);
        let middle = self.symbols.likely(&start).map(|first| first + stride * (trips - 1.0) / 2.0);
        // The index of a sparse row takes other values in each iteration of the loop over the rows.
        let profile::Variation { irregular, sources, .. } = self.symbols.subscript(&start);
        let irregular = if sources.is_empty() { 0 } else { irregular };

        let mut inductions = Vec::new();
        for (var, increment) in induction::variables(self.effects, frame.unit, counted) {
            let (slot, (rate, rest)) = (self.slot(frame, var), self.value(frame, &increment).divide(&step));
            inductions.extend(
                rest.is_zero().then(|| (slot, self.slots[slot].clone() - rate.clone() * &start, rate)),
            );
        }
        let bounds = Some((start, end));
        let shape = Loop {
            site: Some(site),
            trips,
            bounds,
            moving: as_row.varies != 0,
            private,
            reduced,
            totals,
            ..Loop::default()
        };
        let slot = self.slot(frame, counted.var);
        self.repeat(frame, &counted.body, shape, |run, depth| {
            let index = Unknown {
                index_of: Some(depth),
                varies: 1 << depth | irregular,
                irregular,
                sources,
                likely: middle,
            };
            run.slots[slot] = run.symbols.add(index);
            for (own, offset, rate) in inductions {
                run.slots[own] = offset + rate * &run.slots[slot];
            }
        });
        self.forget(&[slot]);
        frame.site = outer_site;
    }

    fn repeat_to_a_test(&mut self, frame: &mut Activation, body: &'p [Stmt]) {
        let trips = self.trips_to_a_test(frame, body);
        self.repeat(frame, body, Loop { trips, ..Loop::default() }, |_, _| ());
    }

    /// Runs a body once, as the typical iteration of a loop.
    fn repeat(
        &mut self,
        frame: &mut Activation,
        body: &'p [Stmt],
        shape: Loop,
        set_index: impl FnOnce(&mut Self, u32),
    ) {
        if self.depth() >= MOST_DEPTH {
            return;
        }
        let (parent, runs, depth) = (self.current, self.count, self.depth() + 1);
        self.count = (runs * shape.trips).min(1e30);
        let outside = frame.innermost.replace((cfg::labels(body), shape.trips));
        self.current =
            self.profile.loops.push(Loop { parent, depth, runs, confined: self.confined, ..shape });
        self.profile.loops[parent].children.push(self.current);
        let slots = self.assigned(frame, body);
        self.forget(&slots);
        set_index(self, depth);
        self.block(frame, body, false);
        let done = &mut self.profile.loops[self.current];
        done.work += done.own_work;
        let (work, transfers) = (done.work, done.transfers);
        self.profile.loops[parent].work += work;
        self.profile.loops[parent].transfers += transfers;
        (self.current, self.count, frame.innermost) = (parent, runs, outside);
        self.forget(&slots);
    }

    fn call(&mut self, frame: &mut Activation, stmt: &'p Stmt, call: &'p Call) {
        if matches!(call.callee, Callee::Runtime(function) if library::is_transfer(function)) {
            self.profile.loops[self.current].transfers += self.count;
        }
        let callee = procedure(frame, &call.callee).filter(|unit| !self.stack.contains(unit));
        let seen = callee.and_then(|unit| self.visits.get(&unit)).copied();
        let is_worth_following = |&unit: &UnitId| {
            let is_familiar =
                seen.is_some_and(|seen| seen.number >= MOST_VISITS && self.count <= 2.0 * seen.count);
            self.statements < MOST_STATEMENTS && !(is_familiar && self.effects.calls.has_many_paths(unit))
        };
        let Some(unit) = callee.filter(is_worth_following) else {
            self.add_work(seen.map_or(CALL_WORK, |seen| seen.work));
            let written = self.effects.of_stmt(frame.unit, stmt).writes;
            for place in call.args.iter().filter_map(Arg::place) {
                self.touch(frame, place, written.contains(&self.effects.classes.loc(frame.unit, place.var)));
            }
            let slots = self.assigned(frame, std::slice::from_ref(stmt));
            return self.forget(&slots);
        };
        let mut inner =
            Activation { unit, depth: self.depth(), bindings: HashMap::new(), site: None, innermost: None };
        let declared = self.unit(&inner);
        let mut arrays = Vec::new();
        for (&param, arg) in declared.params.iter().zip(&call.args) {
            let place = arg.place();
            let element = place.filter(|place| self.unit(frame).vars[place.var].is_array());
            if declared.vars[param].dope.is_some() {
                let passed = place.and_then(|place| self.family(frame, place));
                inner.bindings.extend(passed.map(|passed| (param, Referent::Dope(passed))));
                continue;
            }
            if declared.vars[param].is_array() {
                // A dummy with a directive is an array of its own.
                arrays.extend(
                    element
                        .filter(|_| {
                            declared.vars[param]
                                .distribution
                                .as_ref()
                                .is_none_or(|own| own.class == oxyc_ir::Class::Inherited)
                        })
                        .map(|place| (param, place)),
                );
                continue;
            }
            let value = match (arg, place, element) {
                (Arg::Procedure(passed, _), ..) => {
                    inner
                        .bindings
                        .extend(procedure(frame, passed).map(|unit| (param, Referent::Procedure(unit))));
                    continue;
                }
                (_, Some(place), None) if place.has_component() => {
                    self.value(frame, &Expr::load(declared.vars[param].ty, place.clone()))
                }
                (_, Some(place), None) => {
                    inner.bindings.insert(param, Referent::Slot(self.slot(frame, place.var)));
                    continue;
                }
                (_, _, Some(place)) => {
                    self.touch(frame, place, self.effects[unit].mod_ref.writes.contains(&Loc::Var(param)));
                    self.value(frame, &Expr::load(declared.vars[param].ty, place.clone()))
                }
                (Arg::Temp(value) | Arg::Value(value), ..) => self.value(frame, value),
                _ => continue,
            };
            inner.bindings.insert(param, Referent::Slot(self.slots.len()));
            self.slots.push(value);
        }
        for (param, place) in arrays {
            let view = self.pass(frame, place, &mut inner, param);
            inner.bindings.insert(param, Referent::Array(view));
        }
        if let (Some(result), Some(own)) = (call.result, declared.result) {
            inner.bindings.insert(own, Referent::Slot(self.slot(frame, result)));
        }
        let done = |run: &Self| run.profile.loops[run.current].work + run.profile.loops[run.current].own_work;
        let before = done(self);
        self.enter(inner);
        let (work, visits) = (done(self) - before, self.visits.entry(unit).or_default());
        visits.number += 1;
        if self.count > visits.count {
            (visits.count, visits.work) = (self.count, work / self.count);
        }
    }
}

fn procedure(frame: &Activation, callee: &Callee) -> Option<UnitId> {
    match callee {
        Callee::Unit(unit) => Some(*unit),
        Callee::Dummy(var) => {
            if let Some(Referent::Procedure(unit)) = frame.bindings.get(var) {
                Some(*unit)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// Whether a loop's body is a perfect nest around one assignment of an element to another array's.
fn only_copies(body: &[Stmt]) -> bool {
    let mut statements = body.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Label(_)));
    match (statements.next().map(|stmt| &stmt.kind), statements.next()) {
        (Some(StmtKind::Do(inner)), None) => only_copies(&inner.body),
        (Some(StmtKind::Assign(to, Expr { kind: ExprKind::Load(from), .. })), None) => {
            to.var != from.var && !to.is_whole() && !from.is_whole()
        }
        _ => false,
    }
}
