//! The scalars of a shared loop: inductions, reductions, last values and the loop's own variable.

use oxyc_analysis::plan::nest::Merge;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{Arg, BinaryOp, Block, Callee, Expr, ReduceOp, Stmt, StmtKind, Type, UnaryOp, VarId};

use super::running::{Level, Running};
use super::runtime::{self as rt, codes::op};
use super::version::Lowerer;
use super::words::{self, address, search_action};

/// What a loop has noted at its start. Its range is of `LONG`s.
pub struct Scalars {
    pub number: usize,
    pub start: Expr,
    pub end: Expr,
    pub step: Expr,
    /// Each induction variable, its first value, and what an iteration adds.
    inductions: Vec<(VarId, Expr, Expr)>,
    /// The first values of what foreign code may change.
    originals: Vec<(VarId, Expr)>,
}

const NEVER: i64 = i64::MIN;

fn identity(ty: Type, op: ReduceOp) -> Expr {
    // Adding -0 changes nothing, not even -0. Only integers are multiplied in parts.
    match ty {
        Type::Real(_) | Type::Complex(_) => oxyc_ir::fold::negative_zero(ty),
        _ => Expr::whole(ty, (op == ReduceOp::Product).into()),
    }
}

impl Running<'_, '_> {
    /// How many words say when a statement ran.
    pub fn stamp_length(&self) -> usize {
        let loops = &self.nest.loops;
        if loops.len() == 1 {
            1
        } else if loops[0].axes() == 0 || self.nest.wavefront.is_some() {
            5
        } else {
            3
        }
    }

    /// When the statement at hand runs, in words that rise in serial order.
    pub fn now(&self) -> Vec<Expr> {
        let phase = |level: &Level| {
            level.phase.map_or(Expr::long(0), |phase| Expr::load(Type::LONG, oxyc_ir::Place::of(phase)))
        };
        let words = self.levels.iter().flat_map(|level| [level.progress.clone(), phase(level)]);
        words.chain(std::iter::repeat(Expr::long(0))).take(self.stamp_length()).collect()
    }

    pub fn stamp(&self, var: VarId, code: &mut Code) {
        self.stamps[&var].iter().zip(self.now()).for_each(|(&word, value)| code.assign(word, value));
    }
}

impl<'p> Lowerer<'_, '_, 'p> {
    pub fn make_stamps(&mut self, running: &mut Running) {
        let merges = running.nest.loops.iter().flat_map(|each| &each.merges);
        for (var, _) in
            merges.filter(|merge| !matches!(merge.1, Merge::Reduce(_) | Merge::Deferred | Merge::Adopt))
        {
            if !running.stamps.contains_key(var) {
                let name = format!("{}_when", self.unit.vars[*var].name);
                let stamp: Vec<VarId> =
                    (0..running.stamp_length()).map(|_| self.unit.new_temporary(&name, Type::LONG)).collect();
                stamp.iter().for_each(|&word| running.opening.assign(word, Expr::long(NEVER)));
                running.stamps.insert(*var, stamp);
            }
        }
    }

    /// What notes the time after a statement. A call takes part in a search only if it changes the extreme.
    pub fn stamps_after(&mut self, stmt: &Stmt, running: &Running, before: &mut Code) -> Block {
        let (nest, mut after) = (running.nest, Code::new(stmt.span));
        for &var in nest.stamps.get(&stmt.id).into_iter().flatten() {
            let mut merges = nest.loops.iter().flat_map(|each| &each.merges);
            let is_sought = merges.any(|merge| merge.0 == var && matches!(merge.1, Merge::Extreme { .. }));
            let has_changed = (is_sought && matches!(stmt.kind, StmtKind::Call(_))).then(|| {
                let value = self.unit.load(var);
                Expr::binary(BinaryOp::Ne, before.hold(&mut self.unit, "before", value.clone()), value)
            });
            after.when(has_changed, |after| running.stamp(var, after));
            if let Some(trial) = running.trial.filter(|trial| trial.extreme == var) {
                trial.watch(&self.unit, &mut after);
            }
        }
        after.block
    }

    /// Whether this PE's work counts, of those along some axes that repeat it.
    pub fn is_first(&mut self, axes: u8, running: &mut Running) -> Expr {
        let var = *running.is_first.entry(axes).or_insert_with(|| {
            let var = self.unit.new_temporary("is_first", Type::BOOL);
            running.opening.ask(var, &rt::IS_FIRST, [words::number(axes)]);
            var
        });
        self.unit.load(var)
    }

    /// Notes what the loop's variable and its inductions start from.
    pub fn begin_loop_alone(
        &mut self,
        number: usize,
        range: [Expr; 3],
        running: &Running,
        code: &mut Code,
    ) -> Scalars {
        let own = &running.nest.loops[number];
        let mut hold = |name: &str, value: Expr, is_used_later: bool| {
            let value = value.to(Type::LONG);
            let is_steady = running.is_steady(self.instance, &value);
            if is_steady || !is_used_later { value } else { code.hold(&mut self.unit, name, value) }
        };
        let ([start, end, step], is_counted) = (range, own.keeps_index || !own.inductions.is_empty());
        let (start, end, step) =
            (hold("start", start, is_counted), hold("end", end, is_counted), hold("step", step, true));
        let mut scalars = Scalars { number, start, end, step, inductions: Vec::new(), originals: Vec::new() };
        for (var, increment) in &own.inductions {
            let value = self.unit.load(*var).to(Type::LONG);
            let first = code.hold(&mut self.unit, &format!("{}_first", self.instance.name(*var)), value);
            scalars.inductions.push((*var, first, code.hold(&mut self.unit, "increment", increment.clone())));
        }
        scalars
    }

    /// The same, and readies the scalars that are merged when it ends.
    pub fn begin_loop(
        &mut self,
        number: usize,
        range: [Expr; 3],
        running: &mut Running,
        code: &mut Code,
    ) -> Scalars {
        let (own, mut scalars) =
            (&running.nest.loops[number], self.begin_loop_alone(number, range, running, code));
        if scalars.step.as_int().is_none() {
            // To the runtime a step of zero means no iterations. This empty loop makes it the usual error.
            let unused = self.unit.new_temporary("unused", Type::LONG);
            code.counted(
                &self.unit,
                unused,
                [Expr::long(0), Expr::long(0), scalars.step.clone()],
                Block::new(),
            );
        }
        own.merges.iter().for_each(|merge| self.begin_log(merge, own.body(), running, code));
        for (var, merge) in &own.merges {
            let ty = self.unit.vars[*var].ty;
            match merge {
                Merge::Reduce(op) if !op.is_idempotent() => {
                    let is_later = Expr::unary(UnaryOp::Not, self.is_first(own.spanned, running));
                    code.when(Some(is_later), |code| code.assign(*var, identity(ty, *op)));
                }
                Merge::Changed if ty != Type::Char => {
                    let value = self.unit.load(*var);
                    scalars.originals.push((*var, code.hold(&mut self.unit, "before", value)));
                }
                _ => {}
            }
        }
        scalars
    }

    /// Sets the induction variables for some number of iterations gone by.
    fn advance(&self, scalars: &Scalars, iterations: Expr, code: &mut Code) {
        for (var, first, increment) in &scalars.inductions {
            code.assign(
                *var,
                build::add(first.clone(), build::mul(iterations.clone(), increment.clone()))
                    .to(self.unit.vars[*var].ty),
            );
        }
    }

    /// Sets the induction variables for the iteration at hand.
    pub fn set_inductions(&self, scalars: &Scalars, index: VarId, code: &mut Code) {
        let gone = build::sub(self.unit.load(index).to(Type::LONG), scalars.start.clone());
        self.advance(scalars, build::div(gone, scalars.step.clone()), code);
    }

    pub fn loop_body(&mut self, scalars: &Scalars, running: &mut Running<'_, 'p>) -> Block {
        let (nest, own) = (running.nest, &running.nest.loops[scalars.number]);
        let mut code = Code::new(own.stmt.span);
        let progress = own.counted().map_or(Expr::long(0), |counted| {
            let index = self.unit.load(counted.var).to(Type::LONG);
            let falling = Expr::unary(UnaryOp::Neg, index.clone());
            match scalars.step.as_int() {
                Some(step) => {
                    if step < 0 {
                        falling
                    } else {
                        index
                    }
                }
                None => Expr::select(
                    Expr::binary(BinaryOp::Lt, scalars.step.clone(), Expr::long(0)),
                    falling,
                    index,
                ),
            }
        });
        let is_timed = nest.has_error_exit || !running.stamps.is_empty() || !running.summing.is_empty();
        let mut has_inner = false;
        oxyc_ir::visit::stmts(own.body(), &mut |stmt| has_inner |= nest.number_of(stmt).is_some());
        let phase = (is_timed && has_inner).then(|| self.unit.new_temporary("phase", Type::LONG));
        phase.into_iter().for_each(|phase| code.assign(phase, Expr::long(0)));
        running.levels.push(Level { progress, phase });
        running.mark_time(&mut code);
        own.counted().into_iter().for_each(|counted| self.set_inductions(scalars, counted.var, &mut code));
        let mut may_take_long = false;
        oxyc_ir::visit::stmts(own.body(), &mut |stmt| {
            may_take_long |= match &stmt.kind {
                StmtKind::Call(call) => !matches!(call.callee, Callee::Runtime(_)),
                kind => matches!(kind, StmtKind::Do(_) | StmtKind::While(..) | StmtKind::Label(_)),
            }
        });
        // A PE that is stuck must know whether an error exit came before it.
        if may_take_long && self.may_break_off(nest) {
            code.call(&rt::NOTE_ITERATION, [Arg::Words(running.now())]);
        }
        own.merges
            .iter()
            .filter(|merge| merge.1 == Merge::Changed)
            .for_each(|merge| running.stamp(merge.0, &mut code));
        code.block.extend(self.iteration(own.body(), Some(running)));
        running.levels.pop();
        code.block
    }

    /// `merge` adds the call that brings the offers together.
    pub fn end_loop(
        &mut self,
        scalars: Scalars,
        running: &Running,
        code: &mut Code,
        merge: impl FnOnce(&mut Code),
    ) {
        let own = &running.nest.loops[scalars.number];
        for (var, before) in &scalars.originals {
            let is_same = match before.ty {
                Type::Logical(_) => Expr::unary(
                    UnaryOp::Not,
                    Expr::binary(BinaryOp::Xor, self.unit.load(*var), before.clone()),
                ),
                _ => Expr::binary(BinaryOp::Eq, self.unit.load(*var), before.clone()),
            };
            code.when(Some(is_same), |code| code.assign(running.stamps[var][0], Expr::long(NEVER)));
        }
        let logged = own.merges.iter().filter(|merge| merge.1.is_logged());
        let logs: Vec<_> = logged.filter_map(|(var, _)| Some((*var, running.logs.get(var)?))).collect();
        running
            .trial
            .filter(|_| scalars.number == 0)
            .into_iter()
            .for_each(|trial| trial.end(&self.unit, code));
        logs.iter().for_each(|&(var, log)| self.end_log(var, log, code));
        let mut offers = Vec::new();
        for (var, merge) in &own.merges {
            let (action, followers) = match merge {
                Merge::Reduce(op) => (words::action(*op), &[][..]),
                Merge::Deferred | Merge::Replay => continue,
                Merge::Extreme { op, latest, companions, .. } => {
                    (search_action(*op, *latest), &companions[..])
                }
                Merge::Latest | Merge::Changed | Merge::Adopt => (op::LATEST, &[][..]),
            };
            let is_timed = !matches!(merge, Merge::Reduce(_) | Merge::Adopt);
            offers.push((*var, action, if is_timed { &running.stamps[var][..] } else { &[] }));
            offers.extend(followers.iter().map(|&follower| (follower, op::FOLLOW, &[][..])));
        }
        // Numbers go by way of temporaries, so that the variables themselves can stay in registers.
        let is_text = |this: &Self, var: VarId| this.unit.vars[var].ty == Type::Char;
        for &(var, action, stamp) in &offers {
            let value = if is_text(self, var) { address(var) } else { Arg::Temp(self.unit.load(var)) };
            let stamp = Arg::Words(stamp.iter().map(|&word| self.unit.load(word)).collect());
            code.call(&rt::MERGE_OFFER, [value, Arg::Value(words::operator(&self.unit, var, action)), stamp]);
        }
        merge(code);
        for (var, ..) in offers {
            let merged = if is_text(self, var) {
                var
            } else {
                self.unit.new_temporary("merged", self.unit.vars[var].ty)
            };
            code.call(&rt::MERGE_TAKE, [address(merged)]);
            if merged != var {
                code.assign(var, self.unit.load(merged));
            }
        }
        logs.iter().for_each(|&(var, log)| self.replay(var, log, code));
        self.set_final_values(scalars, running, code);
    }

    /// Leaves the loop's variable and its inductions as the serial loop would.
    pub fn set_final_values(&self, scalars: Scalars, running: &Running, code: &mut Code) {
        let own = &running.nest.loops[scalars.number];
        let trips = build::trips([scalars.start.clone(), scalars.end.clone(), scalars.step.clone()]);
        self.advance(&scalars, trips.clone(), code);
        if let Some(counted) = own.counted().filter(|_| own.keeps_index) {
            code.assign(
                counted.var,
                build::add(scalars.start, build::mul(trips, scalars.step)).to(self.unit.vars[counted.var].ty),
            );
        }
    }
}
