//! The common cases of noting a touch, done in line: the code looks at the [tag](super::runtime::codes::tag) of the element in
//! its shadow, and calls the runtime only if there is more to do than setting that.
//!
//! The tags lie in an array of the program. A second one holds the running iteration's tag, and for each shadowed variable
//! a *window*, which says where the runtime has put its tags. A window is empty where the runtime must see every touch.
//! Code that names a small variable itself needs no window, and so no registers for one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use oxyc_analysis::alias_classes::Root;
use oxyc_analysis::plan::claims::Claim;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{
    Area, AreaId, AreaName, Arg, BinaryOp, Dim, Expr, Intrinsic, Place, Program, Stmt, StmtKind, Storage,
    Type, UnaryOp, Unit, Var, VarId, Within, library,
};

use super::runtime::codes::tag::{GROUP, UNSAVED, UNTOUCHED, WINDOW_WORDS};
use super::words::{address, number};

/// Larger variables have tags of the runtime's own, which take a call.
const MOST_TAGS: u64 = 1 << 25;
/// For a variable whose size is not known.
const LIKELY_TAGS: u64 = 1 << 20;

/// A shadowed variable of a nest's unit.
#[derive(Clone, PartialEq)]
pub struct Shadowed {
    pub var: VarId,
    pub grain: i64,
    /// The claim that its tags are kept for.
    pub claim: Claim,
    /// Of a small one, whose old values are all saved at the start: the positions of its tags. They stay unsaved if the
    /// runtime finds that it is part of something else.
    pub small: Option<Range<i64>>,
}

/// The same, as any unit can tell it.
#[derive(Clone, PartialEq)]
pub struct Tagged {
    pub shadowed: Shadowed,
    pub roots: BTreeSet<Root>,
    pub storage: Storage,
}

/// The two arrays, which all nests share.
#[derive(Clone, Copy)]
pub struct Pool {
    areas: [AreaId; 2],
    /// Their elements.
    counts: [u64; 2],
}

/// What one unit has for that.
pub struct Tagger {
    variables: Vec<Tagged>,
    tags: VarId,
    windows: VarId,
    now: VarId,
    /// Whether it is the nest's own unit.
    is_host: bool,
    slot: VarId,
    /// Copies of the windows that it uses.
    opened: BTreeMap<usize, [Expr; 3]>,
    opening: Code,
}

impl Pool {
    /// `nests` has the most bytes and the grain of each variable of each nest.
    pub fn new(program: &mut Program, nests: &[Vec<(Option<u64>, i64)>]) -> Pool {
        let tags = |&(bytes, grain): &(Option<u64>, i64)| {
            bytes.map_or(LIKELY_TAGS, |bytes| (bytes / grain as u64 + 1).next_multiple_of(GROUP as u64))
        };
        let most = nests
            .iter()
            .map(|own| own.iter().map(tags).filter(|&count| count <= MOST_TAGS).sum::<u64>())
            .max();
        let windows = nests.iter().map(Vec::len).max().unwrap_or(0) * WINDOW_WORDS;
        let counts = [most.unwrap_or(0).clamp(1, MOST_TAGS), 1 + windows as u64];
        let area = |bytes| program.areas.push(Area { name: AreaName::None, bytes, initial: Vec::new() });
        Pool { areas: [4 * counts[0], 8 * counts[1]].map(area), counts }
    }

    /// A unit's variable for the tags, or for the windows.
    fn array(self, unit: &mut Unit, at: usize) -> VarId {
        let (name, ty) = [("tags", Type::Int(4)), ("windows", Type::LONG)][at];
        let dims = vec![Dim { lower: Expr::long(0), upper: Some(Expr::long(self.counts[at] as i64 - 1)) }];
        variable_in(unit, self.areas[at], Var { dims, ..Var::temporary(name, ty) })
    }

    /// Whether an array starts in a window, and how many of its elements that has room for.
    pub fn room(self, unit: &mut Unit, number: usize, array: VarId, size: i64) -> [Expr; 2] {
        let windows = self.array(unit, 1);
        let [start, bytes] = [0, 1].map(|at| window_word(windows, number, at));
        let offset = build::sub(unit.descriptor(array).base(), start);
        [is_below(offset.clone(), bytes.clone()), pieces(build::sub(bytes, offset), size)]
    }

    /// `now` is the unit's variable for the running iteration's tag, if it sets that itself.
    pub fn tagger(self, unit: &mut Unit, variables: Vec<Tagged>, now: Option<VarId>) -> Tagger {
        let [tags, windows] = [0, 1].map(|at| self.array(unit, at));
        let slot = unit.new_temporary("slot", Type::LONG);
        let (mut opening, is_host) = (Code::new(unit.span), now.is_some());
        let now = match now {
            Some(now) => {
                let [tag_count, window_count] = self.counts.map(number);
                opening
                    .call(&library::SHADOW_OPEN, [address(tags), tag_count, address(windows), window_count]);
                now
            }
            None => {
                let now = unit.new_temporary("now", Type::Int(4));
                opening.assign(now, Expr::load(Type::LONG, element(windows, Expr::long(0))).to(Type::Int(4)));
                now
            }
        };
        Tagger { variables, tags, windows, now, is_host, slot, opened: BTreeMap::new(), opening }
    }
}

/// The variable that a unit has at the start of an area, which is added if it has none.
pub fn variable_in(unit: &mut Unit, area: AreaId, var: Var) -> VarId {
    let storage = Storage::Area(area, 0);
    let known = unit.vars.keys().find(|&var| unit.vars[var].storage == storage);
    known.unwrap_or_else(|| unit.vars.push(Var { storage, ..var }))
}

fn window_word(windows: VarId, number: usize, at: usize) -> Expr {
    Expr::load(Type::LONG, element(windows, Expr::long((1 + WINDOW_WORDS * number + at) as i64)))
}

/// How many pieces of a size some bytes make.
fn pieces(bytes: Expr, size: i64) -> Expr {
    match size.count_ones() {
        1 if size > 1 => {
            let shift = Expr::long(size.trailing_zeros().into());
            Expr::intrinsic(Type::LONG, Intrinsic::ShiftRightSigned, vec![bytes, shift])
        }
        _ => build::div(bytes, Expr::long(size)),
    }
}

/// Whether a position is from 0 up to a count. Without its sign, a negative one is huge.
fn is_below(position: Expr, count: Expr) -> Expr {
    Expr::binary(BinaryOp::Lt, Expr::binary(BinaryOp::And, position, Expr::long(i64::MAX)), count)
}

fn element(array: VarId, at: Expr) -> Place {
    let mut place = Place::element(array, vec![at]);
    place.within = Within::Bounds;
    place
}

impl Tagger {
    /// What must come before the code that it has made.
    pub fn opening(self) -> Code {
        self.opening
    }

    /// Whether a statement sets the running iteration's tag, and so starts an iteration.
    pub fn is_tick(&self, stmt: &Stmt) -> bool {
        matches!(&stmt.kind, StmtKind::Assign(place, _) if place.var == self.now)
    }

    /// Whether all the shadowed variables that some storage may be are small ones.
    pub fn are_small(&self, roots: &BTreeSet<Root>) -> bool {
        let mut own = self.variables.iter().filter(|each| !each.roots.is_disjoint(roots)).peekable();
        own.peek().is_some() && own.all(|each| each.shadowed.small.is_some())
    }

    pub fn are_all_private(&self) -> bool {
        self.variables.iter().all(|each| each.shadowed.claim == Claim::Private)
    }

    /// Follows the assignment of the running iteration's tag.
    pub fn publish(&self, unit: &Unit, code: &mut Code) {
        code.push(StmtKind::Assign(element(self.windows, Expr::long(0)), unit.load(self.now).to(Type::LONG)));
    }

    /// The shadowed variable that some storage is likely to be, if its tags stand for pieces of this size.
    pub fn find(&self, roots: &BTreeSet<Root>, bytes: &Expr) -> Option<usize> {
        self.variables
            .iter()
            .position(|each| !each.roots.is_disjoint(roots) && bytes.as_int() == Some(each.shadowed.grain))
    }

    /// A variable's address, how many tags it has, and the position of the first.
    fn window(&mut self, unit: &mut Unit, number: usize, grain: i64) -> [Expr; 3] {
        let word = |at: usize| window_word(self.windows, number, at);
        let words = [word(0), pieces(word(1), grain), word(2)];
        self.opened
            .entry(number)
            .or_insert_with(|| words.map(|value| self.opening.hold(unit, "window", value)))
            .clone()
    }

    /// Notes a read of a scalar or an element, a write, or both. `answer` says whether a read has made the PE give up.
    pub fn note(
        &mut self,
        unit: &mut Unit,
        number: usize,
        place: &Place,
        [reads, writes]: [bool; 2],
        answer: VarId,
        code: &mut Code,
    ) {
        let Tagged { shadowed: Shadowed { var, grain, claim, small }, storage, .. } =
            self.variables[number].clone();
        let is_fixed = small.is_some()
            && (self.is_host && place.var == var
                || matches!(storage, Storage::Area(..)) && unit.vars[place.var].storage == storage);
        let [origin, count, first] = match small.clone().filter(|_| is_fixed) {
            Some(tags) => [0, tags.end - tags.start, tags.start].map(Expr::long),
            None => {
                let [start, count, first] = self.window(unit, number, grain);
                [pieces(build::sub(unit.descriptor(place.var).base(), start), grain), count, first]
            }
        };
        let compare = |op, a: &Expr, b: Expr| Expr::binary(op, a.clone(), b);
        code.assign(
            self.slot,
            build::add(origin.clone(), unit.descriptor(place.var).offset(place.subscripts())),
        );
        let (slot, now) = (unit.load(self.slot), unit.load(self.now));
        // With this, the loop keeps nothing in a register for the call alone.
        let values =
            [build::sub(slot.clone(), origin), Expr::long(grain), Expr::bool(reads), Expr::bool(writes)];
        let args = [&[address(place.var)][..], &values.map(Arg::Value), &[address(self.tags)]].concat();
        let call = build::call(code.span, &library::NOTE_TAGGED, args, reads.then_some(answer));
        let is_inside = is_below(slot.clone(), count);
        let tag = element(self.tags, build::add(first, slot));
        let seen = Expr::load(Type::Int(4), tag.clone());
        let is = |value: Expr| compare(BinaryOp::Eq, &seen, value);
        let constant = |value: i32| Expr::int(Type::Int(4), value.into());
        let (is_untouched, is_own, read_now) =
            (is(constant(UNTOUCHED)), is(now.clone()), build::plus(now.clone(), 1));
        let is_odd =
            compare(BinaryOp::Ne, &Expr::binary(BinaryOp::And, seen.clone(), constant(1)), constant(0));
        let is_saved = compare(BinaryOp::Ne, &seen, constant(UNSAVED));
        // When the runtime need not be called, and what the tag then becomes.
        let (is_plain, new) = match (claim, reads, writes) {
            (Claim::Private, true, _) | (Claim::Nothing, true, true) => (is_own, None),
            (Claim::Private, false, _) => {
                (if small.is_some() && !is_fixed { Expr::bool(true) } else { is_saved }, Some(now))
            }
            (_, _, false) => {
                (build::any([is_odd, is_own]), Some(Expr::select(is_untouched, read_now, seen.clone())))
            }
            (Claim::Independent, _, true) => (build::any([is_untouched, is_own, is(read_now)]), Some(now)),
            (Claim::Nothing, false, true) => {
                let is_written = build::all([is_saved, Expr::unary(UnaryOp::Not, is_odd)]);
                (build::any([is_untouched, is_written]), Some(now))
            }
        };
        let set = new.map(|new| build::assign(code.span, tag, new));
        let needs_call = Expr::unary(UnaryOp::Not, build::all([is_inside, is_plain]));
        code.push(StmtKind::If(needs_call, vec![call], set.into_iter().collect()));
    }
}
