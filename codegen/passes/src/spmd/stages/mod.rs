//! Rewrites the loops that the plan has divided into [stages](oxyc_analysis::plan::stages), so that they run in chunks.
//! The work of a chunk is an ordinary `LOOP` but for being tentative, and the next plan shares it out.
//! [`rt`] shows the shape of the code.

mod elements;
mod jumps;
mod records;
mod screens;
mod slices;

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::cfg;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::plan::stages::{Screening, Stages};
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::codes::{self, RANDOM_WORDS};
use oxyc_ir::library::stages as rt;
use oxyc_ir::{
    Arg, BinaryOp, Block, Dim, Do, Expr, Program, StmtId, StmtKind, Tentative, Type, UnaryOp, Unit, Var,
    VarId, fold, visit,
};

use super::code;
use super::words::{address, number};
use elements::Expansion;
use jumps::Jumps;
use records::{Logging, Record};
use screens::Thresholds;
use slices::{Ending, Slices};

/// The most that a loop keeps of what its iterations start from, in bytes.
const MEMORY: u64 = 64 << 20;

pub fn rewritten(effects: &Effects, staged: &HashMap<StmtId, Stages>) -> Program {
    let (mut slices, mut sites) = (Slices::new(effects.program), 0);
    for id in staged.values().map(|stages| stages.unit).collect::<BTreeSet<_>>() {
        let (original, context) = (&effects.program.units[id], CallingContext::default());
        let (mut unit, instance) = (original.clone(), Instance::new(effects, id, &context));
        // The copy's statements have other ids, and the same order.
        let (mut body, mut in_order, mut found) =
            (std::mem::take(&mut unit.body), Vec::new(), HashMap::new());
        visit::stmts(&original.body, &mut |stmt| in_order.push(staged.get(&stmt.id)));
        let mut in_order = in_order.into_iter();
        visit::stmts(&body, &mut |stmt| {
            found.extend(in_order.next().flatten().map(|stages| (stmt.id, stages)))
        });
        visit::rewrite(&mut body, &mut |stmt, block| match (found.get(&stmt.id), &stmt.kind) {
            (Some(stages), StmtKind::Do(counted)) => {
                sites += 1;
                let code = Code::new(stmt.span);
                block.extend(Chunks::lower(
                    &mut unit,
                    &mut slices,
                    &instance,
                    (stages, counted),
                    sites,
                    code,
                ));
            }
            _ => block.push(stmt),
        });
        slices.rewritten.units[id] = Unit { body, ..unit };
    }
    slices.rewritten
}

/// One loop whose code is being made.
struct Chunks<'c, 'p> {
    unit: &'c mut Unit,
    slices: &'c mut Slices<'p>,
    instance: &'c Instance<'c, 'c>,
    stages: &'c Stages,
    counted: &'c Do,
    start: Expr,
    step: Expr,
    /// The iterations before the chunk, and its length.
    done: VarId,
    count: VarId,
    /// Holds the state of the runtime's generators.
    random: Option<VarId>,
    /// What each iteration starts from is either kept, or jumped to.
    state: Vec<Expansion>,
    jumps: Option<Jumps>,
}

impl<'c, 'p> Chunks<'c, 'p> {
    fn lower(
        unit: &'c mut Unit,
        slices: &'c mut Slices<'p>,
        instance: &'c Instance<'c, 'c>,
        (stages, counted): (&'c Stages, &'c Do),
        site: i64,
        mut code: Code,
    ) -> Block {
        let [start, end, step] = build::range(counted);
        let [start, end, step] = [("start", start), ("end", end), ("step", step)]
            .map(|(name, value)| code.hold(unit, name, value.to(Type::LONG)));
        let [done, count] = ["done", "count"].map(|name| unit.new_temporary(name, Type::LONG));
        if step.as_int().is_none() {
            // This empty loop makes a step of zero the usual error.
            let unused = unit.new_temporary("unused", Type::LONG);
            code.counted(unit, unused, [Expr::long(0), Expr::long(0), step.clone()], Block::new());
        }
        let trips = code.hold(unit, "trips", build::trips([start.clone(), end, step.clone()]));
        let words = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(RANDOM_WORDS)) }];
        let random = stages
            .kinds
            .random
            .then(|| unit.vars.push(Var { dims: words, ..Var::temporary("generators", Type::LONG) }));
        let (carried, lead) =
            (stages.lead.state.iter().copied().chain(random).collect::<Vec<_>>(), &stages.lead);
        let share = MEMORY / (carried.len() + lead.clobbered.len()).max(1) as u64;
        let jumps = lead.sequences.as_ref().map(|sequences| Jumps::new(unit, sequences, random));
        let state: Vec<Expansion> =
            carried.iter().filter(|_| jumps.is_none()).map(|&var| Expansion::new(unit, var, share)).collect();
        let size = |unit: &Unit, var: VarId| unit.vars[var].bytes().unwrap_or(share);
        let undone = stages.commit.screening.as_ref().map_or(&[][..], |screening| &screening.undone);
        let [clobbered, undone] = [&lead.clobbered[..], undone]
            .map(|vars| Vec::from_iter(vars.iter().map(|&var| Expansion::new(unit, var, size(unit, var)))));
        // The last slot holds what the chunk leaves.
        let room = state.iter().map(|each| build::plus(each.slots(unit), -1));
        let fits = clobbered
            .iter()
            .chain(&undone)
            .map(|each| build::mul(build::min(each.slots(unit), Expr::long(1)), &trips));
        let room = room.chain(fits).fold(trips.clone(), build::min);
        let mut this = Chunks {
            unit,
            slices,
            instance,
            stages,
            counted,
            start,
            step,
            done,
            count,
            random,
            state,
            jumps,
        };
        code.call(
            &rt::CHUNKS_BEGIN,
            [
                number(site),
                number(this.flags().bits()),
                Arg::Value(trips.clone()),
                Arg::Value(room),
                number(stages.most_gain.min(1e9) as i64),
            ],
        );
        let mut chunk = Code::new(code.span);
        chunk.when(Some(this.has_iterations()), |code| this.shared_part(&clobbered, &undone, code));
        chunk.call(&rt::SERIAL_PART, [address(done), address(count)]);
        chunk.when(Some(this.has_iterations()), |code| this.serial_part(code));
        code.while_asked(this.unit, &rt::CHUNK_NEXT, vec![address(done), address(count)], chunk.block);
        code.assign(counted.var, this.value_after(trips.clone()));
        code.call(&rt::CHUNKS_END, [Arg::Value(trips)]);
        code.block
    }

    fn logs(&self) -> bool {
        self.stages.kinds.output || !self.stages.commit.regions.is_empty()
    }

    fn flags(&self) -> codes::Stages {
        codes::Stages::LOGS.when(self.logs())
            | codes::Stages::PRINTS.when(self.stages.kinds.output)
            | codes::Stages::MAY_LEAVE.when(self.stages.may_leave)
            | codes::Stages::TRACELESS.when(self.stages.is_traceless)
            | codes::Stages::MAY_OVERSHOOT.when(self.stages.may_overshoot)
            | codes::Stages::SCREENS.when(self.stages.commit.screening.is_some())
    }

    fn has_iterations(&self) -> Expr {
        Expr::binary(BinaryOp::Gt, self.unit.load(self.count), Expr::long(0))
    }

    /// The loop's variable after some iterations.
    fn value_after(&self, iterations: Expr) -> Expr {
        fold::convert(
            build::add(&self.start, build::mul(iterations, &self.step)),
            self.unit.vars[self.counted.var].ty,
        )
    }

    /// A loop over the chunk.
    fn over_chunk(&mut self, body: Block, code: &mut Code) -> Do {
        let first = self.value_after(self.unit.load(self.done));
        let last = self
            .value_after(build::plus(build::add(self.unit.load(self.done), self.unit.load(self.count)), -1));
        let [start, end] =
            [("first", first), ("last", last)].map(|(name, value)| code.hold(self.unit, name, value));
        let step = fold::convert(self.step.clone(), start.ty);
        Do { start, end, step, body, directive: None, ..self.counted.clone() }
    }

    /// How many iterations of the loop come before the one that is running.
    fn iterations_before(&self) -> Expr {
        build::div(build::sub(self.unit.load(self.counted.var).to(Type::LONG), &self.start), &self.step)
    }

    fn serial_part(&mut self, code: &mut Code) {
        let (mut body, inside) = (self.counted.body.clone(), cfg::labels(&self.counted.body));
        let iterations = Arg::Value(build::plus(self.iterations_before(), 1));
        visit::rewrite(&mut body, &mut |stmt, block| {
            if matches!(stmt.kind, StmtKind::Goto(label) if !inside.contains(&label))
                || stmt.kind == StmtKind::Return
            {
                block.push(build::call(stmt.span, &rt::CHUNKS_END, [iterations.clone()], None));
            }
            block.push(stmt);
        });
        let counted = self.over_chunk(body, code);
        code.push(StmtKind::Do(Box::new(counted)));
    }

    fn shared_part(&mut self, clobbered: &[Expansion], undone: &[Expansion], code: &mut Code) {
        let stages = self.stages;
        undone.iter().for_each(|each| each.keep(self.unit, &Expr::long(0), code));
        let screening = stages.commit.screening.as_ref();
        let thresholds = screening.map(|_| Thresholds::hold(self.unit, stages, code));
        if !stages.lead.slice.kept.is_empty() {
            clobbered.iter().for_each(|each| each.keep(self.unit, &Expr::long(0), code));
            if self.jumps.is_some() {
                self.probe(code)
            } else {
                self.lead(code)
            }
            clobbered.iter().for_each(|each| each.recall(self.unit, &Expr::long(0), code));
        }
        let (mut attempt, mut records) = (Code::new(code.span), Vec::new());
        self.work(thresholds.as_ref(), &mut records, &mut attempt);
        self.test(&records, &mut attempt);
        code.while_asked(self.unit, &rt::ATTEMPT_NEXT, vec![address(self.count)], attempt.block);
        self.jumps.iter().for_each(|jumps| jumps.forget(code));
        self.recall(&self.unit.load(self.count), code);
        code.call(&rt::WORK_END, []);
        if let Some((screening, thresholds)) = screening.zip(thresholds) {
            let stands = self.screened_commit(screening, &thresholds, &records, code);
            code.when(Some(Expr::unary(UnaryOp::Not, stands)), |code| {
                undone.iter().for_each(|each| each.recall(self.unit, &Expr::long(0), code))
            });
        } else if self.logs() {
            let replay = |record: &Record| record.replay(self.unit, self.instance, code::serial(record.run));
            let blocks = records.iter().map(replay).collect();
            records::dispatch(self.unit, &rt::COMMIT_NEXT, blocks, code);
        }
    }

    /// It stops where a threshold slips, or where it would write what cannot be set back. It gives whether the chunk stands.
    fn screened_commit(
        &mut self,
        screening: &Screening,
        thresholds: &Thresholds,
        records: &[Record],
        code: &mut Code,
    ) -> Expr {
        let (end, stands) = (self.unit.new_label(), self.unit.new_temporary("stands", Type::BOOL));
        let ending = Ending { label: Some(end), exits: &self.stages.exits, is_checked: true };
        let mut check = Code::new(code.span);
        check.when(Some(thresholds.has_slipped(self.unit)), |code| ending.fail(code));
        let replay = |record: &Record| {
            let sliced = self.slices.block(self.unit, &screening.slice, record.run, &ending);
            let mut block = record.replay(self.unit, self.instance, sliced);
            ending.add_checks(self.unit, &mut block);
            code::tidy_labels(&mut block);
            [block, check.block.clone()].concat()
        };
        let blocks = records.iter().map(replay).collect();
        code.call(&rt::SCREENED_BEGIN, []);
        code.block.extend(check.block);
        records::dispatch(self.unit, &rt::COMMIT_NEXT, blocks, code);
        code.push(StmtKind::Label(end));
        code.ask(stands, &rt::SCREENED_END, []);
        self.unit.load(stands)
    }

    /// Notes what an iteration starts from. It gives whether there is room for more input.
    fn keep(&mut self, slot: &Expr, code: &mut Code) -> Option<Expr> {
        self.random.into_iter().for_each(|random| code.call(&rt::RANDOM_SAVE, [address(random)]));
        self.state.iter().for_each(|each| each.keep(self.unit, slot, code));
        self.stages.kinds.input.then(|| {
            let has_room = self.unit.new_temporary("has_room", Type::BOOL);
            code.ask(has_room, &rt::MARK_INPUT, [Arg::Value(slot.clone())]);
            self.unit.load(has_room)
        })
    }

    fn recall(&mut self, slot: &Expr, code: &mut Code) {
        if let Some(jumps) = &self.jumps {
            return jumps.recall(self.unit, slot, code);
        }
        self.state.iter().for_each(|each| each.recall(self.unit, slot, code));
        self.random.into_iter().for_each(|random| code.call(&rt::RANDOM_RESTORE, [address(random)]));
        if self.stages.kinds.input {
            code.call(&rt::RETURN_INPUT, [Arg::Value(slot.clone())]);
        }
    }

    fn probe(&mut self, code: &mut Code) {
        let Some(jumps) = &self.jumps else { return };
        let (stages, usable, end) =
            (self.stages, self.unit.new_temporary("usable", Type::LONG), self.unit.new_label());
        let (mut probe, ending) =
            (Code::new(code.span), Ending { label: Some(end), exits: &stages.exits, is_checked: true });
        probe.assign(usable, Expr::long(0));
        let is_in_range = jumps.begin(self.unit, &mut probe);
        probe.when(Some(is_in_range), |code| {
            let lead = |unit: &mut Unit| {
                let mut block = self.slices.sliced(unit, &stages.lead.slice, &stages.body, &ending);
                build::relabel(unit, &mut block);
                block
            };
            jumps.probe(self.unit, lead, code);
            code.assign(usable, self.unit.load(self.count));
        });
        probe.push(StmtKind::Label(end));
        code::tidy_labels(&mut probe.block);
        code.block.extend(probe.block);
        code.call(&rt::LEAD_END, [Arg::Value(self.unit.load(usable))]);
    }

    fn lead(&mut self, code: &mut Code) {
        let (stages, slot, end) =
            (self.stages, self.unit.new_temporary("slot", Type::LONG), self.unit.new_label());
        let (mut body, at) = (Code::new(code.span), self.unit.load(slot));
        if let Some(has_room) = self.keep(&at, &mut body) {
            body.when(Some(Expr::unary(UnaryOp::Not, has_room)), |code| code.push(StmtKind::Goto(end)));
        }
        body.assign(self.counted.var, self.value_after(build::add(self.unit.load(self.done), &at)));
        let ending = Ending { label: Some(end), exits: &stages.exits, is_checked: true };
        body.block.extend(self.slices.sliced(self.unit, &stages.lead.slice, &stages.body, &ending));
        build::relabel(self.unit, &mut body.block);
        let mut lead = Code::new(code.span);
        lead.counted(
            self.unit,
            slot,
            [Expr::long(0), build::plus(self.unit.load(self.count), -1), Expr::long(1)],
            body.block,
        );
        self.keep(&at, &mut lead);
        lead.push(StmtKind::Label(end));
        code::tidy_labels(&mut lead.block);
        code.block.extend(lead.block);
        for unit in &stages.units_written {
            let is_read = self.unit.new_temporary("is_read", Type::BOOL);
            code.ask(is_read, &rt::IS_READ_AHEAD, [Arg::Value(unit.clone())]);
            code.when(Some(self.unit.load(is_read)), |code| code.assign(slot, Expr::long(0)));
        }
        code.call(&rt::LEAD_END, [Arg::Value(at)]);
    }

    fn work(&mut self, thresholds: Option<&Thresholds>, records: &mut Vec<Record<'c>>, code: &mut Code) {
        let (stages, mut body) = (self.stages, Code::new(code.span));
        let is_numbered = stages.kinds.output
            || stages.may_overshoot
            || !stages.exits.is_empty()
            || stages.kinds.input
            || stages.kinds.internal;
        let slot = build::sub(self.iterations_before(), self.unit.load(self.done));
        let slot = body.hold(self.unit, "slot", slot);
        // Otherwise an iteration that logs nothing need not call the runtime.
        let mut opening = Code::new(code.span);
        if is_numbered { &mut body } else { &mut opening }
            .call(&rt::BEGIN_ITERATION, [Arg::Value(slot.clone())]);
        let logging = Logging { opening: opening.block, thresholds: thresholds.map(|each| &each.held) };
        self.recall(&slot, &mut body);
        body.block.extend(records::work(self.unit, stages, &stages.body, &logging, records));
        if let Some(jumps) = &self.jumps {
            jumps.forget(code);
            body.assign(jumps.next, build::plus(slot, 1));
        }
        build::relabel(self.unit, &mut body.block);
        let own = self.jumps.as_ref().map(|jumps| jumps.next).or(self.random);
        let tentative = Tentative {
            may_fail: is_numbered || self.logs(),
            has_neighbours: stages.has_neighbours,
            may_overshoot: stages.may_overshoot,
            has_test: stages.test.is_some(),
            own: stages.lead.state.iter().copied().chain(own).collect(),
            kept: self.state.iter().map(|each| each.all).collect(),
        };
        let mut directive = self.counted.directive.clone();
        directive.iter_mut().for_each(|directive| directive.tentative = Some(tentative.clone()));
        let counted = Do { directive, ..self.over_chunk(body.block, code) };
        code.push(StmtKind::Do(Box::new(counted)));
    }

    /// One statement, which leaves the variables as it found them.
    fn test(&mut self, records: &[Record], code: &mut Code) {
        let Some(slice) = &self.stages.test else { return };
        let (mut test, end) = (Code::new(code.span), self.unit.new_label());
        let mut save = |&var: &VarId| {
            let value = self.unit.load(var);
            (var, test.hold(self.unit, "before", value))
        };
        let saved: Vec<(VarId, Expr)> = self.stages.tested.iter().map(&mut save).collect();
        let ending = Ending { label: Some(end), exits: &self.stages.exits, is_checked: false };
        let replay = |record: &Record| match self.slices.sliced(self.unit, slice, record.run, &ending) {
            block if block.is_empty() => block,
            block => record.replay(self.unit, self.instance, block),
        };
        let blocks = records.iter().map(replay).collect();
        test.call(&rt::TEST_BEGIN, []);
        records::dispatch(self.unit, &rt::TEST_NEXT, blocks, &mut test);
        test.push(StmtKind::Label(end));
        saved.into_iter().for_each(|(var, value)| test.assign(var, value));
        code.push(StmtKind::If(Expr::bool(true), test.block, Block::new()));
    }
}
