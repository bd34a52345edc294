//! Code within an iteration of a nest, where all that it reads is at hand.

use oxyc_analysis::cfg::tangles;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::plan::nest::{Merge, Shared};
use oxyc_ir::build::{self, Code};

use oxyc_ir::{Arg, BinaryOp, Block, Do, Expr, Intrinsic, Stmt, StmtKind, Type, UnitId, VarId, harmless};

use super::code;
use super::running::Running;
use super::runtime as rt;
use super::sums;
use super::version::Lowerer;
use super::words::{address, number};

/// Serial code that tells the runtime when it reaches an error exit.
pub fn with_error_exits(effects: &Effects, unit: UnitId, block: &[Stmt]) -> Block {
    let (exits, mut marked) = (effects.error_exits(unit, block), Block::new());
    for (at, stmt) in block.iter().enumerate() {
        let mut code = Code::new(stmt.span);
        if exits.iter().any(|exit| exit.start == at) {
            code.call(&rt::ERROR_EXIT, []);
        }
        marked.extend(
            code.block.into_iter().chain(code::rebuilt(stmt, |inner| with_error_exits(effects, unit, inner))),
        );
    }
    marked
}

impl<'p> Lowerer<'_, '_, 'p> {
    /// `running` is the nest, if it is one of this unit's.
    pub fn iteration(&mut self, block: &'p [Stmt], mut running: Option<&mut Running<'_, 'p>>) -> Block {
        let (effects, id) = (self.instance.effects, self.instance.id);
        let (exits, tangles, mut lowered) = (effects.error_exits(id, block), tangles(block), Block::new());
        let times = running.as_ref().and_then(|running| running.times.clone());
        for (at, stmt) in block.iter().enumerate() {
            let mut code = Code::new(stmt.span);
            let (key, exit) = (stmt.id, exits.iter().find(|exit| exit.contains(&at)));
            let may_stop = match exit {
                Some(exit) => exit.start == at,
                None => {
                    (matches!(stmt.kind, StmtKind::Call(_)) || self.version.nests.contains_key(&key))
                        && effects.side_effects_of(id, stmt).error_exit.is_some()
                }
            };
            if let Some(running) = running.as_deref_mut() {
                running.times =
                    times.clone().filter(|_| !tangles.iter().any(|tangle| tangle.0.contains(&at)));
                if may_stop {
                    code.call(&rt::NOTE_ITERATION, [Arg::Words(running.now())]);
                }
            }
            if exit.is_some() {
                if may_stop {
                    code.call(&rt::ERROR_EXIT, []);
                }
                code.block.extend(code::serial(std::slice::from_ref(stmt)));
            } else if let Some(running) = running.as_deref_mut() {
                self.in_nest(stmt, running, &mut code);
            } else {
                code.block.extend(self.as_planned(stmt, None));
            }
            lowered.extend(code.block);
        }
        running.into_iter().for_each(|running| running.times = times.clone());
        lowered
    }

    fn as_planned(&mut self, stmt: &'p Stmt, mut running: Option<&mut Running<'_, 'p>>) -> Block {
        match (&stmt.kind, self.version.nests.get(&stmt.id)) {
            (_, Some(nest)) => self.nest(nest),
            (StmtKind::Call(call), _) => vec![self.versioned(stmt, call)],
            _ => code::rebuilt(stmt, |block| self.iteration(block, running.as_deref_mut())),
        }
    }

    fn in_nest(&mut self, stmt: &'p Stmt, running: &mut Running<'_, 'p>, code: &mut Code) {
        let (nest, key) = (running.nest, stmt.id);
        if let StmtKind::Do(counted) = &stmt.kind {
            nest.stamps.get(&key).into_iter().flatten().for_each(|&var| running.stamp(var, code));
            if let Some(number) = nest.number_of(stmt) {
                return self.inner_loop(number, counted, running, code);
            }
            let range = build::range(counted);
            let is_steady = range.iter().all(|part| running.is_steady(self.instance, part));
            running.times = running.times.take().filter(|_| is_steady).map(|times| {
                build::mul(times, build::trips(range.map(|part| harmless::expr(&self.unit, &part))))
            });
            return code.block.extend(self.as_planned(stmt, Some(running)));
        }
        running.times =
            running.times.take().filter(|_| matches!(stmt.kind, StmtKind::ParBlock(_) | StmtKind::On(..)));
        let counts = nest.repeated.get(&key).map(|&axes| self.is_first(axes, running));
        let mut lowered = Code::new(stmt.span);
        if self.log_update(stmt, running, &mut lowered) {
            return code.when(counts, |code| code.block.extend(lowered.block));
        }
        lowered.block.extend(self.as_planned(stmt, Some(running)));
        let stamps = self.stamps_after(stmt, running, code);
        code.when(counts, |code| code.block.extend(lowered.block));
        code.block.extend(stamps);
    }

    fn inner_loop(&mut self, at: usize, counted: &'p Do, running: &mut Running<'_, 'p>, code: &mut Code) {
        let own = &running.nest.loops[at];
        let phase = running.levels.last().and_then(|level| level.phase);
        let next_phase = |this: &Self, code: &mut Code| {
            phase
                .into_iter()
                .for_each(|phase| code.assign(phase, build::add(this.unit.load(phase), Expr::long(1))))
        };
        next_phase(self, code);
        let scalars = self.begin_loop(at, build::range(counted), running, code);
        // A batch has its sums round all its outer iterations.
        let deferred = if running.nest.batches.is_empty() {
            sums::deferred_scalars(running.nest, at)
        } else {
            Vec::new()
        };
        let sums = self.open_sums(at, deferred, running, code);
        let values = self.own_values(at, own, &scalars.step, running);
        let is_counted = own.axes() != 0 && own.spanned == own.axes();
        running.times = running
            .times
            .take()
            .zip(values.clone().filter(|_| own.is_fixed))
            .map(|(times, values)| build::mul(times, build::trips(values)));
        let is_steady = running.times.is_some();
        if let Some(times) = running.times.clone().filter(|_| is_counted) {
            running.steady_count = build::add(running.steady_count.clone(), times);
        }
        let count = (is_counted && !is_steady).then(|| self.counter(running));
        let body = self.loop_body(&scalars, running);
        let range = [scalars.start.clone(), scalars.end.clone(), scalars.step.clone()];
        let values = values.map(|run| {
            if own.is_fixed && count.is_none() { self.within_range(counted, run, running) } else { run }
        });
        let mut iterations = Code::new(code.span);
        self.own_iterations((at, own), values, range, count, body, &mut iterations);
        sums::mark_runs(running.nest, at, &mut iterations.block);
        code.block.extend(self.summing(sums.as_ref(), iterations, running).block);
        if !running.nest.batches.is_empty() {
            return self.set_final_values(scalars, running, code);
        }
        self.close_sums(sums, code);
        self.end_loop(scalars, running, code, |code| {
            if own.merges.iter().any(|merge| merge.1 != Merge::Deferred) {
                code.call(&rt::MERGE_ACROSS, [number(own.spanned)]);
            }
        });
        next_phase(self, code);
        running.mark_time(code);
    }

    fn counter(&mut self, running: &mut Running) -> VarId {
        *running.count.get_or_insert_with(|| {
            let count = self.unit.new_temporary("iterations", Type::LONG);
            running.opening.assign(count, Expr::long(0));
            count
        })
    }

    /// All of an inner loop's values on this PE, where they are one range and that range serves.
    pub fn own_values(
        &mut self,
        at: usize,
        own: &Shared,
        step: &Expr,
        running: &mut Running,
    ) -> Option<[Expr; 3]> {
        if !own.placement.is_even() || !own.is_fixed && step.as_int().is_none_or(|step| step.abs() != 1) {
            return None;
        }
        let run = self.run_variables();
        running.before_run.call(&rt::INNER_VALUES, [&[number(at)][..], &run.map(address)].concat());
        let [first, last, apart] = run.map(|var| self.unit.load(var));
        Some([
            first,
            last,
            if own.placement.is_split() && step.as_int().is_some() { step.clone() } else { apart },
        ])
    }

    /// A run of a loop's iterations, written so that the loop transformations can see that it lies within the loop's own range.
    pub fn within_range(&self, counted: &Do, [first, last, step]: [Expr; 3], running: &Running) -> [Expr; 3] {
        let Some(rises) = counted.step.as_int().map(|step| step > 0).filter(|_| self.all.for_speed) else {
            return [first, last, step];
        };
        let limited = |own: Expr, bound: &Expr, is_low: bool| {
            let extreme = if is_low { Intrinsic::Max } else { Intrinsic::Min };
            if running.is_steady(self.instance, bound) {
                Expr::intrinsic(bound.ty, extreme, vec![own.to(bound.ty), bound.clone()])
            } else {
                own
            }
        };
        [limited(first, &counted.start, rises), limited(last, &counted.end, !rises), step]
    }

    /// Runs this PE's part of an inner loop's range, and adds its length to `count`.
    pub fn own_iterations(
        &mut self,
        (at, own): (usize, &Shared),
        values: Option<[Expr; 3]>,
        range: [Expr; 3],
        count: Option<VarId>,
        body: Block,
        code: &mut Code,
    ) {
        let (Some(counted), [start, end, step]) = (own.counted(), range) else { return };
        let run = |this: &mut Self, range: [Expr; 3], code: &mut Code| {
            count.into_iter().for_each(|count| {
                code.assign(count, build::add(this.unit.load(count), build::trips(range.clone())))
            });
            code.counted(&this.unit, counted.var, range, body);
        };
        match values {
            Some(values) if own.is_fixed => run(self, values, code),
            Some([first, last, apart]) => {
                let rises = step.as_int() == Some(1);
                let [later, earlier] =
                    if rises { [build::max, build::min] } else { [build::min, build::max] };
                // The first own value that is not before the start.
                let ahead = build::add(
                    build::sub(later(start, first.clone()), first.clone()),
                    build::sub(apart.clone(), step),
                );
                let from = build::add(first, build::mul(build::div(ahead, apart.clone()), apart.clone()));
                run(self, [from, earlier(end, last), apart], code);
            }
            None => {
                let (from, piece) = (self.unit.new_temporary("from", Type::LONG), self.run_variables());
                code.assign(from, start);
                let end = code.hold(&mut self.unit, "end", end);
                let [first, last, _] = piece.map(|var| self.unit.load(var));
                let mut each = Code::new(code.span);
                run(self, [first, last.clone(), step.clone()], &mut each);
                each.assign(from, Expr::binary(BinaryOp::Add, last, step.clone()));
                let args = [number(at), Arg::Value(self.unit.load(from)), Arg::Value(end), Arg::Value(step)];
                code.while_asked(
                    &mut self.unit,
                    &rt::INNER_NEXT,
                    [&args[..], &piece.map(address)].concat(),
                    each.block,
                );
            }
        }
    }
}
