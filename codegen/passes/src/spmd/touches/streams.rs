//! Touches that move evenly through a loop, which one call notes ahead of it.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::affine::Poly;
use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::operands::loads;
use oxyc_analysis::symbolic::{Evaluator, Operator};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Callee, Do, Effect, Expr, ExprKind, Place, Stmt, StmtKind, Type, UnaryOp, VarId, library,
};

use super::{Noter, Touch};
use crate::spmd::runtime::{ERROR_EXIT, codes::stream};

/// A loop with no more trips than this sets its tags in line, which is faster than one call for all.
const FEW_TRIPS: i64 = 6;

impl Noter<'_, '_> {
    /// Whether a loop makes all its trips unless the program ends, and calls nothing that has notes.
    pub(super) fn is_straight(&self, counted: &Do) -> bool {
        let mut is_straight = true;
        visit::stmts(&counted.body, &mut |stmt| {
            is_straight &= match &stmt.kind {
                _ if self.is_tick(stmt) => false,
                StmtKind::Call(call) if let Callee::Runtime(function) = call.callee => {
                    matches!(function.effect, Effect::Pure | Effect::Output | Effect::Stop)
                        || function == &ERROR_EXIT && self.inline.is_some()
                }
                kind => matches!(
                    kind,
                    StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Do(_) | StmtKind::Label(_)
                ),
            }
        });
        is_straight
    }

    /// Makes that call, and gives the touches of each statement that it notes.
    pub(super) fn note_ahead(&self, counted: &Do, code: &mut Code) -> Vec<Vec<Touch>> {
        let trips = build::trips(build::range(counted));
        let is_short =
            self.inline.is_some() && constant_trips(counted).is_some_and(|trips| trips <= FEW_TRIPS);
        if is_short || !self.is_straight(counted) {
            return Vec::new();
        }
        let mut motion = Motion::new(self, counted.var, &counted.body);
        let (mut streams, mut others) = (Vec::new(), Vec::new());
        for (at, stmt) in counted.body.iter().enumerate() {
            for touch in self.before(stmt) {
                match motion.stream(&touch, &counted.start, &counted.step) {
                    Some(words) => streams.push((at, touch, words)),
                    None => others.push(touch),
                }
            }
            others.extend(self.after(stmt));
            for inner in stmt.blocks() {
                visit::stmts(inner, &mut |inner| {
                    others.extend([self.before(inner), self.after(inner)].concat())
                });
            }
            motion.pass(stmt);
        }
        // A read and a write of one element must be noted in their order.
        let is_held_back = |touch: &Touch, others: &[Touch]| {
            others.iter().any(|other| other.writes != touch.writes && self.may_meet(touch, other))
        };
        while let Some(at) = streams.iter().position(|stream| is_held_back(&stream.1, &others)) {
            others.push(streams.remove(at).1);
        }
        let (mut ahead, mut words) = (vec![Vec::new(); counted.body.len()], Vec::<[Expr; 4]>::new());
        let read: Vec<VarId> =
            streams.iter().filter(|each| !each.1.writes).map(|each| each.1.place.var).collect();
        for (at, touch, own) in streams {
            words.extend((!words.contains(&own)).then_some(own));
            ahead[at].push(touch);
        }
        mark_followers(&mut words);
        if !words.is_empty() {
            code.when(Some(Expr::binary(BinaryOp::Gt, trips.clone(), Expr::long(0))), |code| {
                code.ask(self.answer, &library::NOTE_LOOP, [Arg::Value(trips), Arg::Words(words.concat())]);
                self.resume(read, code);
            });
        }
        ahead
    }
}

/// Gives a symbol to each expression that is no polynomial.
#[derive(Default)]
struct Symbols(HashMap<Expr, usize>);

impl Evaluator for Symbols {
    type Symbol = usize;

    fn leaf(&mut self, expr: &Expr) -> Option<Poly<usize>> {
        let next = self.0.len();
        Some(Poly::symbol(*self.0.entry(expr.clone()).or_insert(next)))
    }

    fn inexact(&mut self, expr: &Expr, _: Operator, _: Vec<Poly<usize>>) -> Option<Poly<usize>> {
        self.leaf(expr)
    }
}

/// Marks the reads of a loop that find, after a few trips, only what one of its writes has left.
fn mark_followers(streams: &mut [[Expr; 4]]) {
    const LONGEST_LAG: i64 = 4;
    let mut symbols = Symbols::default();
    let values: Vec<_> =
        streams.iter().map(|words| words.each_ref().map(|word| symbols.value(word))).collect();
    let is_write: Vec<bool> = streams.iter().map(|words| words[3].as_int() == Some(stream::WRITES)).collect();
    for (at, read) in values.iter().enumerate().filter(|each| !is_write[each.0]) {
        let [Some(start), Some(bytes), Some(stride), _] = read else { continue };
        let lag = |(position, write): (usize, &[Option<Poly<usize>>; 4])| {
            let [Some(first), Some(size), Some(step), _] = write else { return None };
            let mut lags = (i64::from(position > at)..=LONGEST_LAG)
                .filter(|_| is_write[position] && (size, step) == (bytes, stride));
            lags.find(|&lag| start.clone() + stride.clone() * lag == *first)
        };
        if let Some(lag) = values.iter().enumerate().filter_map(lag).min() {
            streams[at][3] = Expr::long(stream::FOLLOWS + lag);
        }
    }
}

fn constant_trips(counted: &Do) -> Option<i64> {
    let [start, end, step] = build::range(counted).map(|part| part.as_int());
    end?.checked_sub(start?)?.checked_add(step?)?.checked_div(step?)
}

/// How subscripts move from one trip of a loop to the next.
pub(super) struct Motion<'m, 'a, 'p> {
    noter: &'m Noter<'a, 'p>,
    /// The variable that moves.
    index: VarId,
    written: BTreeSet<Loc>,
    /// The integers that the trip has set so far, in terms of the loop's variable and of what stays the same.
    values: HashMap<VarId, Expr>,
}

impl<'m, 'a, 'p> Motion<'m, 'a, 'p> {
    pub fn new(noter: &'m Noter<'a, 'p>, index: VarId, block: &[Stmt]) -> Self {
        Motion { noter, index, written: noter.written_by(block), values: HashMap::new() }
    }

    fn replaced(expr: &Expr, value_of: impl Fn(VarId) -> Option<Expr>) -> Expr {
        let mut copy = expr.clone();
        visit::exprs_mut(PartMut::Expr(&mut copy), &mut |part| {
            if let Some(value) = part.as_var().and_then(&value_of) {
                *part = value;
            }
        });
        copy
    }

    fn is_steady(&self, expr: &Expr) -> bool {
        loads(expr).iter().all(|place| place.var != self.index && !self.noter.is_among(&self.written, place))
    }

    /// What an integer gains when the loop's variable gains 1, if that is always the same.
    fn slope(&self, expr: &Expr) -> Option<Expr> {
        let long = |factor: &Expr| factor.clone().to(Type::LONG);
        match &expr.kind {
            _ if self.is_steady(expr) => Some(Expr::long(0)),
            _ if !expr.ty.is_int() => None,
            _ if expr.as_var() == Some(self.index) => Some(Expr::long(1)),
            ExprKind::Convert(inner) if inner.ty.bytes() <= expr.ty.bytes() => self.slope(inner),
            ExprKind::Unary(UnaryOp::Neg, inner) => Some(build::sub(Expr::long(0), self.slope(inner)?)),
            ExprKind::Binary(BinaryOp::Add, a, b) => Some(build::add(self.slope(a)?, self.slope(b)?)),
            ExprKind::Binary(BinaryOp::Sub, a, b) => Some(build::sub(self.slope(a)?, self.slope(b)?)),
            ExprKind::Binary(BinaryOp::Mul, a, b) if self.is_steady(a) => {
                Some(build::mul(long(a), self.slope(b)?))
            }
            ExprKind::Binary(BinaryOp::Mul, a, b) if self.is_steady(b) => {
                Some(build::mul(self.slope(a)?, long(b)))
            }
            _ => None,
        }
    }

    /// Goes past a statement of the loop's body.
    fn pass(&mut self, stmt: &Stmt) {
        let noter = self.noter;
        let new = match &stmt.kind {
            StmtKind::Assign(place, value) if place.is_whole() && value.ty.is_int() => {
                let value = Motion::replaced(value, |var| self.values.get(&var).cloned());
                self.slope(&value).map(|_| (place.var, value))
            }
            _ => None,
        };
        let written = noter.written_by(std::slice::from_ref(stmt));
        self.values.retain(|&var, _| !noter.is_among(&written, &Place::of(var)));
        self.values.extend(new);
    }

    /// The words that describe a touch to [`library::NOTE_LOOP`].
    pub fn stream(&self, touch: &Touch, start: &Expr, step: &Expr) -> Option<[Expr; 4]> {
        let [offset, bytes] = self.noter.extent(touch);
        let offset = Motion::replaced(&offset, |var| self.values.get(&var).cloned());
        // A PE that catches up in the loop would get another value for such a variable.
        let may_change = |place: &Place| self.noter.noted.has_shadows && self.noter.is_read_noted(place.var);
        (![&offset, &bytes].into_iter().flat_map(loads).any(may_change)).then_some(())?;
        let slope = self.slope(&offset).filter(|_| touch.guard.is_none() && self.is_steady(&bytes))?;
        let first = Motion::replaced(&offset, |var| (var == self.index).then(|| start.clone()));
        let start = build::add(self.noter.unit().descriptor(touch.place.var).base(), first);
        let stride = build::mul(slope, step.clone().to(Type::LONG));
        Some([start, bytes, stride, Expr::long(if touch.writes { stream::WRITES } else { stream::READS })])
    }
}
