//! Rewrites updates so that they hand their terms to the runtime. In a loop the terms are gathered in a buffer first.
//!
//! A buffer takes twice as much as makes it due. So a loop runs in strips, with one test for room before each, and
//! vectorises if it would have without the sum.

use std::collections::{BTreeMap, HashMap, HashSet};

use oxyc_analysis::cfg;
use oxyc_analysis::operands::loads;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{
    Arg, BinaryOp, Block, Dim, Do, Expr, ExprKind, Place, Stmt, StmtId, StmtKind, Storage, Type, Unit, Var,
    VarId, visit,
};

use super::marks::{is_mark, lift_marks};
use super::steps::{self, Step, Target};
use crate::loops::is_local_scalar;
use crate::spmd::runtime as rt;
use crate::spmd::words::{address, number};

/// A buffer is handed over once it has this many terms.
const DUE: i64 = 512;
/// A loop with fewer iterations does not repay strips.
const SHORT: i64 = 16;

#[derive(Clone, Copy)]
struct Buffer {
    /// That of all its steps.
    code: i64,
    count: VarId,
    terms: VarId,
    /// For an array, the element that each term is for.
    addresses: Option<VarId>,
}

/// How the updates at hand find room for their terms.
#[derive(Clone, Copy, PartialEq)]
enum Room<'r> {
    Unsure,
    /// In a strip. The elements of these targets are evenly spaced, and need no list.
    Sure(&'r BTreeMap<Target, Run>),
}

#[derive(PartialEq)]
struct Run {
    address: Expr,
    /// What an increase of the loop's variable by one adds to the address.
    slope: Expr,
    /// Whether each iteration has an element of its own.
    moves: bool,
}

pub struct Rewriter<'u> {
    /// Without its body.
    unit: &'u mut Unit,
    /// The loop's, in its nest.
    number: usize,
    targets: HashMap<VarId, Target>,
    /// Those whose callees defer terms.
    calls: HashSet<StmtId>,
    /// Of the stretch at hand.
    buffers: BTreeMap<Target, Buffer>,
}

fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..))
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

impl<'u> Rewriter<'u> {
    pub fn new(
        unit: &'u mut Unit,
        number: usize,
        targets: HashMap<VarId, Target>,
        calls: HashSet<StmtId>,
    ) -> Self {
        Rewriter { unit, number, targets, calls, buffers: BTreeMap::new() }
    }

    fn update<'s>(&self, stmt: &'s Stmt) -> Option<(Target, &'s Place, Vec<Step>)> {
        let StmtKind::Assign(place, _) = &stmt.kind else { return None };
        let target = *self.targets.get(&place.var)?;
        steps::of(stmt).map(|(place, steps)| (target, place, steps))
    }

    /// The steps of all updates in some statements, by their targets.
    fn steps_in(&self, block: &[Stmt]) -> BTreeMap<Target, Vec<Step>> {
        let mut all = BTreeMap::<Target, Vec<Step>>::new();
        visit::stmts(block, &mut |stmt| {
            self.update(stmt)
                .into_iter()
                .for_each(|(target, _, steps)| all.entry(target).or_default().extend(steps))
        });
        all
    }

    /// Rewrites what follows a mark in the same block, and leaves the rest.
    pub fn marked(&mut self, mut block: Block) -> Block {
        let mut done = Block::new();
        while !block.is_empty() && !is_mark(&block[0], self.number) {
            let mut stmt = block.remove(0);
            let lifted = self.lift_needless_mark(&mut stmt);
            if !lifted.is_empty() {
                done.extend(lifted.into_iter().chain(self.stretch(vec![stmt])));
                continue;
            }
            stmt.blocks_mut().for_each(|inner| *inner = self.marked(std::mem::take(inner)));
            done.push(stmt);
        }
        let rest = block.split_off(block.len().min(1));
        done.extend(block.into_iter().chain(self.stretch(rest)));
        done
    }

    /// Rewrites statements that begin and end with empty buffers.
    pub fn stretch(&mut self, block: Block) -> Block {
        let Some(span) = block.first().map(|first| first.span) else { return block };
        let (mut code, mut repeated) = (Code::new(span), BTreeMap::new());
        visit::stmts(&block, &mut |stmt| {
            repeated.extend(if is_loop(stmt) {
                self.steps_in(std::slice::from_ref(stmt))
            } else {
                BTreeMap::new()
            })
        });
        for (target, steps) in self.steps_in(&block).into_iter().filter(|each| repeated.contains_key(&each.0))
        {
            if steps.iter().all(|step| step.code == steps[0].code) && steps.len() as i64 <= DUE {
                let buffer = self.new_buffer(target, &steps[0]);
                code.assign(buffer.count, Expr::long(0));
                self.buffers.insert(target, buffer);
            }
        }
        self.block(block, Room::Unsure, &mut code);
        self.hand_over_all(&mut code);
        self.buffers.clear();
        code.block
    }

    fn new_buffer(&mut self, target: Target, step: &Step) -> Buffer {
        let mut array = |name: &str, ty: Type| {
            let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(2 * DUE)) }];
            self.unit.vars.push(Var {
                dims,
                storage: Storage::Static(Vec::new()),
                ..Var::temporary(name, ty)
            })
        };
        let addresses = matches!(target, Target::Array(_)).then(|| array("elements", Type::LONG));
        let terms = array("terms", step.term.ty);
        Buffer { code: step.code, count: self.unit.new_temporary("count", Type::LONG), terms, addresses }
    }

    fn block(&mut self, block: Block, room: Room, code: &mut Code) {
        for mut stmt in block {
            code.span = stmt.span;
            let lifted = self.lift_needless_mark(&mut stmt);
            self.block(lifted, room, code);
            if let Some((target, place, steps)) = self.update(&stmt) {
                self.defer(target, place, steps, room, code);
            } else if let StmtKind::Do(counted) = &mut stmt.kind
                && self.suits_strips(counted)
            {
                self.in_strips(counted, code);
            } else {
                if is_mark(&stmt, self.number)
                    || self.calls.contains(&stmt.id)
                    || stmt.kind == StmtKind::Return
                {
                    self.hand_over_all(code);
                }
                for inner in stmt.blocks_mut() {
                    let mut rewritten = Code::new(code.span);
                    self.block(std::mem::take(inner), room, &mut rewritten);
                    *inner = rewritten.block;
                }
                code.block.push(stmt);
            }
        }
    }

    fn address(&self, place: &Place) -> Expr {
        let descriptor = self.unit.descriptor(place.var);
        build::add(
            descriptor.base(),
            build::mul(descriptor.offset(place.subscripts()), descriptor.element_bytes()),
        )
    }

    fn defer(&mut self, target: Target, place: &Place, steps: Vec<Step>, room: Room, code: &mut Code) {
        if self.unit.flags.check && !place.is_whole() {
            // Its subscripts are still to be checked.
            let element = Expr::load(self.unit.vars[place.var].ty, place.clone());
            code.hold(self.unit, "checked", element);
        }
        let Some(&buffer) = self.buffers.get(&target) else {
            for Step { code: how, term } in steps {
                let rest = [number(how), Arg::Temp(term), number(1)];
                match target {
                    Target::Scalar(at) => code
                        .call(&rt::DEFER_TO_SCALAR, [&[number(self.number), number(at)][..], &rest].concat()),
                    Target::Array(_) => code.call(
                        &rt::DEFER_TO_RUN,
                        [&[Arg::Value(self.address(place)), number(0)][..], &rest].concat(),
                    ),
                }
            }
            return;
        };
        if room == Room::Unsure {
            self.hand_over(target, DUE, code);
        }
        let is_listed = !matches!(room, Room::Sure(runs) if runs.contains_key(&target));
        let next = |array: VarId| Place::element(array, vec![self.unit.load(buffer.count)]);
        for step in steps {
            code.assign(buffer.count, build::plus(self.unit.load(buffer.count), 1));
            code.push(StmtKind::Assign(next(buffer.terms), step.term));
            if let Some(addresses) = buffer.addresses.filter(|_| is_listed) {
                code.push(StmtKind::Assign(next(addresses), self.address(place)));
            }
        }
    }

    /// Empties a buffer if it has at least so many terms.
    fn hand_over(&self, target: Target, least: i64, code: &mut Code) {
        let buffer = self.buffers[&target];
        let (function, whose) = match (target, buffer.addresses) {
            (Target::Scalar(at), _) => (&rt::DEFER_TO_SCALAR, vec![number(self.number), number(at)]),
            (_, addresses) => (&rt::DEFER_TO_LIST, Vec::from_iter(addresses.map(address))),
        };
        let is_due = Expr::binary(BinaryOp::Ge, self.unit.load(buffer.count), Expr::long(least));
        code.when(Some(is_due), |code| self.empty(buffer, function, whose, code));
    }

    fn empty(
        &self,
        buffer: Buffer,
        function: &'static oxyc_ir::RuntimeFn,
        mut args: Vec<Arg>,
        code: &mut Code,
    ) {
        args.extend([number(buffer.code), address(buffer.terms), Arg::Value(self.unit.load(buffer.count))]);
        code.call(function, args);
        code.assign(buffer.count, Expr::long(0));
    }

    fn hand_over_all(&self, code: &mut Code) {
        self.buffers.keys().for_each(|&target| self.hand_over(target, 1, code));
    }

    /// Whether a loop has updates, and an iteration makes each at most once and empties no buffer.
    fn suits_strips(&self, counted: &Do) -> bool {
        let has_cycle = |block: &Block| cfg::tangles(block).iter().any(|tangle| tangle.1);
        let mut is_flat = !has_cycle(&counted.body);
        visit::stmts(&counted.body, &mut |stmt| {
            is_flat &= !is_mark(stmt, self.number)
                && !self.calls.contains(&stmt.id)
                && (!is_loop(stmt) && !stmt.blocks().any(has_cycle)
                    || self.steps_in(std::slice::from_ref(stmt)).is_empty())
        });
        let targets = self.steps_in(&counted.body);
        is_flat
            && !targets.is_empty()
            && targets.keys().all(|target| self.buffers.contains_key(target))
            && cfg::constant_trips(counted).is_none_or(|trips| trips >= SHORT)
    }

    /// The arrays that a loop gives one term in each iteration, at evenly spaced elements.
    fn runs(&self, counted: &Do) -> BTreeMap<Target, Run> {
        let (mut assigned, mut is_straight, mut writes_far) = (HashSet::new(), true, false);
        visit::stmts(&counted.body, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(place, _) if self.update(stmt).is_none() => {
                assigned.insert(place.var);
                writes_far |= self.unit.vars[place.var].storage != Storage::Local;
            }
            StmtKind::Assign(..) | StmtKind::If(..) => {}
            _ => is_straight &= is_mark(stmt, self.number),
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

    /// The order of a loop's iterations does not matter if each adds to elements of its own, or to none. Then this
    /// takes the mark out of its body, and gives one to stand before it.
    fn lift_needless_mark(&self, stmt: &mut Stmt) -> Block {
        let StmtKind::Do(counted) = &stmt.kind else { return Block::new() };
        if !counted.body.iter().any(|stmt| is_mark(stmt, self.number)) {
            return Block::new();
        }
        let (runs, mut marks, mut has_calls) = (self.runs(counted), 0, false);
        visit::stmts(&counted.body, &mut |stmt| {
            marks += usize::from(is_mark(stmt, self.number));
            has_calls |= self.calls.contains(&stmt.id);
        });
        let are_apart =
            self.steps_in(&counted.body).keys().all(|target| runs.get(target).is_some_and(|run| run.moves));
        lift_marks(stmt, |number| number == self.number && are_apart && marks == 1 && !has_calls)
    }

    fn in_strips(&mut self, counted: &mut Do, code: &mut Code) {
        let (all, runs, span) = (self.steps_in(&counted.body), self.runs(counted), code.span);
        let length = DUE / all.values().map(|steps| steps.len() as i64).max().unwrap_or(1);
        let [start, end, step] = [("start", &counted.start), ("end", &counted.end), ("step", &counted.step)]
            .map(|(name, value)| code.hold(self.unit, name, value.clone().to(Type::LONG)));
        let (index, ty) = (counted.var, counted.start.ty);
        code.assign(index, start.clone().to(ty));
        let from = self.unit.new_temporary("strip", Type::LONG);
        let (first, mut strip, mut body) = (self.unit.load(from), Code::new(span), Code::new(span));
        all.keys().for_each(|target| {
            self.hand_over(*target, if runs.contains_key(target) { 1 } else { DUE }, &mut strip)
        });
        if !runs.is_empty() {
            strip.assign(index, first.clone().to(ty));
        }
        let starts =
            Vec::from_iter(runs.values().map(|run| strip.hold(self.unit, "element", run.address.clone())));

        let furthest = build::add(&first, build::mul(&step, Expr::long(length - 1)));
        let [up, down] = [build::min, build::max].map(|nearer| nearer(end.clone(), furthest.clone()));
        let last =
            oxyc_ir::fold::select(oxyc_ir::fold::binary(BinaryOp::Gt, step.clone(), Expr::long(0)), up, down);
        self.block(std::mem::take(&mut counted.body), Room::Sure(&runs), &mut body);
        strip.counted(self.unit, index, [first, last, step.clone()], body.block);
        for ((target, run), start) in runs.iter().zip(starts) {
            let elements = [start, build::mul(&run.slope, &step)].map(Arg::Value).into();
            self.empty(self.buffers[target], &rt::DEFER_TO_RUN, elements, &mut strip);
        }
        code.counted(self.unit, from, [start, end, build::mul(step, Expr::long(length))], strip.block);
    }
}
