//! Runs a loop with updates in strips, with one test for room before each. It then vectorises if it would have without
//! the sum, and its terms are handed over in bulk.

use std::collections::{BTreeMap, HashSet};

use oxyc_analysis::cfg;
use oxyc_analysis::operands::loads;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{
    Arg, BinaryOp, Block, Do, Expr, ExprKind, Place, Stmt, StmtKind, Storage, Type, VarId, fold, visit,
};

use super::buffers::{Buffers, DUE};
use super::marks::{self, is_mark};
use super::steps::{self, Target};
use crate::loops::is_local_scalar;
use crate::spmd::runtime as rt;
use crate::spmd::words::number;

/// A loop with fewer iterations does not repay strips.
const SHORT: i64 = 16;

/// Evenly spaced elements, which need no list.
struct Run {
    address: Expr,
    /// What an increase of the loop's variable by one adds to the address.
    slope: Expr,
    /// Whether each iteration has an element of its own.
    moves: bool,
}

/// What an increase of a variable by one adds to an integer, if that is linear in it.
fn slope(index: &Expr, var: VarId) -> Option<Expr> {
    let is_free = |part: &Expr| loads(part).iter().all(|place| place.var != var);
    match &index.kind {
        _ if is_free(index) => Some(Expr::long(0)),
        ExprKind::Load(place) if place.var == var => Some(Expr::long(1)),
        ExprKind::Convert(inner) if inner.ty.is_int() && inner.ty.bytes() <= index.ty.bytes() => {
            slope(inner, var)
        }
        ExprKind::Binary(BinaryOp::Add, a, b) => Some(build::add(slope(a, var)?, slope(b, var)?)),
        ExprKind::Binary(BinaryOp::Sub, a, b) => Some(build::sub(slope(a, var)?, slope(b, var)?)),
        ExprKind::Binary(BinaryOp::Mul, a, b) if is_free(a) || is_free(b) => {
            let (factor, moving) = if is_free(a) { (a, b) } else { (b, a) };
            Some(build::mul((**factor).clone().to(Type::LONG), slope(moving, var)?))
        }
        _ => None,
    }
}

pub fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..))
}

impl Buffers<'_> {
    /// The arrays that a loop gives one term in each iteration, at evenly spaced elements.
    fn runs(&self, counted: &Do) -> BTreeMap<Target, Run> {
        let (mut assigned, mut is_straight, mut writes_far) = (HashSet::new(), true, false);
        visit::stmts(&counted.body, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(place, _) if self.update(stmt).is_none() => {
                assigned.insert(place.var);
                writes_far |= self.unit.vars[place.var].storage != Storage::Local;
            }
            StmtKind::Assign(..) | StmtKind::If(..) => {}
            _ => is_straight &= marks::is_any_mark(stmt),
        });
        let stays = |place: &Place| {
            !assigned.contains(&place.var) && (!writes_far || is_local_scalar(self.unit, place.var))
        };
        let all = self.steps_in(&counted.body);
        let run = |(target, place, _): (Target, &Place, _)| {
            let is_alone = is_straight && matches!(target, Target::Array(_)) && all[&target].len() == 1;
            (is_alone && place.subscripts().iter().flat_map(loads).all(stays)).then_some(())?;
            let slopes: Vec<Expr> =
                place.subscripts().iter().map(|index| slope(index, counted.var)).collect::<Option<_>>()?;
            let (descriptor, mut moving) =
                (self.unit.descriptor(place.var), slopes.iter().filter(|each| each.as_int() != Some(0)));
            let moves = moving.next().is_some_and(|only| only.as_int().is_some()) && moving.next().is_none();
            let elements =
                slopes.iter().enumerate().map(|(dim, slope)| build::mul(slope, descriptor.stride(dim)));
            let slope = build::mul(elements.fold(Expr::long(0), build::add), descriptor.element_bytes());
            Some((target, Run { address: self.address(place), slope, moves }))
        };
        counted.body.iter().filter_map(|stmt| self.update(stmt)).filter_map(run).collect()
    }

    /// Whether a loop has updates, and an iteration makes each at most once and empties no buffer.
    pub fn suits_strips(&self, counted: &Do) -> bool {
        let has_cycle = |block: &Block| cfg::tangles(block).iter().any(|tangle| tangle.1);
        let (mut is_flat, mut marks) = (!has_cycle(&counted.body), 0);
        visit::stmts(&counted.body, &mut |stmt| {
            let repeats = is_loop(stmt) || stmt.blocks().any(has_cycle);
            is_flat &= !self.calls.contains(&stmt.id)
                && (!repeats || self.steps_in(std::slice::from_ref(stmt)).is_empty());
            marks += usize::from(is_mark(stmt, self.number));
        });
        let all = self.steps_in(&counted.body);
        is_flat
            && !all.is_empty()
            && all.values().all(|steps| steps::are_alike(steps) && steps.len() as i64 <= DUE)
            && match marks {
                0 => cfg::constant_trips(counted).is_none_or(|trips| trips >= SHORT),
                1 => self.shares_one_mark(counted),
                _ => false,
            }
    }

    /// Of a loop that marks each iteration: whether one mark will do for a strip. An array's terms need none if each
    /// iteration has an element of its own. A scalar's make a *strand* if each iteration has equally many.
    fn shares_one_mark(&self, counted: &Do) -> bool {
        let (runs, certain) = (self.runs(counted), self.certain_steps(counted));
        let fits = |(target, steps): (&Target, &Vec<steps::Step>)| match target {
            Target::Scalar(_) => certain.get(target) == Some(&steps.len()) || steps[0].idle_term().is_some(),
            Target::Array(_) => runs.get(target).is_some_and(|run| run.moves),
        };
        marks::rising_word(counted, self.number).is_some() && self.steps_in(&counted.body).iter().all(fits)
    }

    /// How many steps each iteration is sure to take.
    fn certain_steps(&self, counted: &Do) -> BTreeMap<Target, usize> {
        let mut counts = BTreeMap::new();
        let is_straight = |stmt: &&Stmt| {
            let mut jumps = false;
            visit::stmts(std::slice::from_ref(stmt), &mut |inner| jumps |= !inner.targets().is_empty());
            !jumps
        };
        for (target, _, steps) in
            counted.body.iter().take_while(is_straight).filter_map(|stmt| self.update(stmt))
        {
            *counts.entry(target).or_default() += steps.len();
        }
        counts
    }

    pub fn in_strips(&mut self, counted: &mut Do, code: &mut Code) {
        let (all, runs, span) = (self.steps_in(&counted.body), self.runs(counted), code.span);
        let (word, certain) = (marks::rising_word(counted, self.number), self.certain_steps(counted));
        // These have all of their buffers, which are empty before and after each strip.
        let is_prompt = |target: &Target| word.is_some() || runs.contains_key(target);
        let room = if all.keys().all(is_prompt) { 2 * DUE } else { DUE };
        let length = room / all.values().map(|steps| steps.len() as i64).max().unwrap_or(1);
        let [start, end, step] = [("start", &counted.start), ("end", &counted.end), ("step", &counted.step)]
            .map(|(name, value)| code.hold(self.unit, name, value.clone().to(Type::LONG)));
        let (index, ty, from) = (counted.var, counted.start.ty, self.unit.new_temporary("strip", Type::LONG));
        code.assign(index, start.clone().to(ty));
        if word.is_some() {
            self.hand_over_all(code);
        }
        runs.keys().filter(|_| word.is_none()).for_each(|&target| self.hand_over(target, 1, code));

        let (first, mut strip, mut body) = (self.unit.load(from), Code::new(span), Code::new(span));
        all.keys()
            .filter(|target| !is_prompt(target))
            .for_each(|&target| self.hand_over(target, DUE, &mut strip));
        strip.assign(index, first.clone().to(ty));
        strip.block.extend(counted.body.extract_if(.., |stmt| is_mark(stmt, self.number)));
        let starts =
            Vec::from_iter(runs.values().map(|run| strip.hold(self.unit, "element", run.address.clone())));
        let mut padding = Code::new(span);
        for (target, steps) in all.iter().filter(|each| word.is_some() && !runs.contains_key(each.0)) {
            let missing = steps.len() - certain.get(target).unwrap_or(&0);
            if let Some(idle) = steps[0].idle_term().filter(|_| missing > 0) {
                self.pad(*target, (steps.len(), missing), idle, [&mut body, &mut padding]);
            }
        }
        // Another loop's mark stays first, where it may be lifted in its turn.
        let others = counted.body.iter().take_while(|stmt| marks::is_any_mark(stmt)).count();
        body.block.splice(..0, counted.body.drain(..others));
        visit::rewrite(&mut counted.body, &mut |stmt, block| {
            let mut code = Code::new(stmt.span);
            match self.update(&stmt) {
                Some((target, place, steps)) => {
                    self.store(target, place, steps, !runs.contains_key(&target), &mut code)
                }
                None => {
                    if stmt.kind == StmtKind::Return {
                        self.hand_over_all(&mut code);
                    }
                    code.block.push(stmt)
                }
            }
            block.append(&mut code.block);
        });
        body.block.extend(counted.body.drain(..).chain(padding.block));

        let furthest = build::add(&first, build::mul(&step, Expr::long(length - 1)));
        let [up, down] = [build::min, build::max].map(|nearer| nearer(end.clone(), furthest.clone()));
        let goes_up = fold::binary(BinaryOp::Gt, step.clone(), Expr::long(0));
        let last = fold::select(goes_up.clone(), up, down);
        self.run_strip(index, [first, last, step.clone()], body.block, &mut strip);
        for ((&target, run), start) in runs.iter().zip(starts) {
            let elements = [start, build::mul(&run.slope, &step)].map(Arg::Value).into();
            self.empty(target, &rt::DEFER_TO_RUN, elements, &mut strip);
        }
        for (&target, steps) in &all {
            if let (Target::Scalar(at), Some(word)) = (target, word) {
                let rise = fold::select(goes_up.clone(), step.clone(), build::sub(Expr::long(0), &step));
                let pace =
                    [number(self.number), number(at), number(word), Arg::Value(rise), number(steps.len())];
                self.empty(target, &rt::DEFER_STRAND, pace.into(), &mut strip);
            }
        }
        code.counted(self.unit, from, [start, end, build::mul(step, Expr::long(length))], strip.block);
    }

    /// A loop that is dealt round has a step of 1 along an axis of one PE. A simple one gets a copy for that.
    fn run_strip(&self, index: VarId, [first, last, step]: [Expr; 3], body: Block, code: &mut Code) {
        let is_simple = body.iter().all(|stmt| matches!(stmt.kind, StmtKind::Assign(..)));
        if step.as_int().is_some() || !is_simple {
            return code.counted(self.unit, index, [first, last, step], body);
        }
        let [dense, spaced] = [Expr::long(1), step.clone()].map(|step| {
            let mut version = Code::new(code.span);
            version.counted(self.unit, index, [first.clone(), last.clone(), step], body.clone());
            version.block
        });
        code.push(StmtKind::If(Expr::binary(BinaryOp::Eq, step, Expr::long(1)), dense, spaced));
    }
}
