//! The footprint of some statements: every reference that they make, through calls too, with
//! subscripts as polynomials in the loop indices and in values known before the statements start.

pub mod beliefs;
mod blas;
mod bounds;
mod bundles;
mod calls;
mod counters;
pub mod cover;
pub mod dependence;
mod facts;
mod frame;
mod guards;
pub mod index_arrays;
pub mod limits;
mod lists;
pub mod overruns;
mod patterns;
mod records;
pub mod section;
mod separation;
mod values;
mod walk;
mod walker;

use std::collections::{HashMap, HashSet};

use oxyc_ir::id_type;
use oxyc_ir::{Expr, Place, PrimaryMap, Stmt, StmtId, StmtKind, UnitId, VarId};

use crate::affine::Poly;
use crate::alias_classes::Loc;
use crate::reduction::Update;

id_type! {
    /// A symbol of the polynomials. One that is made later may depend on earlier ones.
    Sym
}
id_type! {
    /// A loop, or a callee's body.
    ScopeId
}
id_type! {
    RefId
}

pub type Value = Poly<Sym>;

#[derive(Debug)]
pub enum Symbol {
    /// The value of an expression before the statements start.
    Invariant(Expr),
    Index(ScopeId),
    Varying(Varying),
}

/// A value that is not followed. It stays the same for the rest of one iteration of its scope.
#[derive(Debug, Default)]
pub struct Varying {
    pub scope: Option<ScopeId>,
    pub lower: Vec<Value>,
    pub upper: Vec<Value>,
    /// It differs from this value by a multiple of this number.
    pub congruent: Option<(Value, i64)>,
    /// For the range analysis, which may give looser limits than `lower` and `upper`, and gives them more often.
    pub cases: Cases,
    /// The symbols that it varies with in a way that `cases` do not show.
    pub operands: Vec<Sym>,
    /// Its number, if it is read from an index array.
    pub index_read: Option<usize>,
    /// What it is equal to, where it has been given other limits than that has. Only the search for scratch arrays
    /// looks through it.
    stands_for: Option<Value>,
}

#[derive(Debug)]
pub struct Range {
    pub index: Sym,
    pub start: Value,
    pub end: Value,
    /// The index does not pass it. It is nearer than `end` where the step is known to overshoot that.
    pub last: Value,
    pub step: Value,
}

#[derive(Debug)]
pub struct Scope<'p> {
    pub parent: Option<ScopeId>,
    /// The `DO`, `ON` or call. Loops made of jumps have none.
    pub stmt: Option<&'p Stmt>,
    /// Of a `DO` loop.
    pub range: Option<Range>,
    pub repeats: bool,
    /// Whether a jump may leave it early.
    pub escapes: bool,
    /// The positions of the references that are made in it.
    references: std::ops::Range<usize>,
    carries: Vec<Carry>,
}

/// The least and greatest index in each dimension.
pub type Rectangle = Vec<(Value, Value)>;

/// The values of a scalar that a loop changes.
#[derive(Debug)]
struct Carry {
    /// When the loop starts, and when it has ended.
    first: Value,
    last: Value,
    /// When an iteration starts, and when it ends or leaves the loop.
    current: Value,
    next: Value,
}

/// The value of a scalar after two branches, and at the end of each.
#[derive(Debug)]
pub struct Join {
    value: Value,
    ways: [Value; 2],
}

#[derive(Debug)]
pub struct Reference<'p> {
    /// The variable of the unit at hand, whatever a callee names it.
    pub var: VarId,
    pub loc: Loc,
    pub subscripts: Vec<Value>,
    pub writes: bool,
    /// Whether it is a write that replaces the whole element.
    pub replaces: bool,
    /// Whether it happens in every iteration of every loop around it.
    pub certain: bool,
    /// Whether a callee's vector is laid over the array, and may well run on from one column into the next.
    /// Of a scalar: whether it is taken for the start of an array.
    pub spills: bool,
    /// Set if it is either side of a reduction's update.
    pub update: Option<Update>,
    pub scope: Option<ScopeId>,
    /// What holds whenever it is made.
    pub facts: Option<FactId>,
    /// The statement of the unit at hand, which is a call for a callee's reference.
    pub stmt: &'p Stmt,
    /// Where the unit at hand names the element itself.
    pub place: Option<&'p Place>,
    /// The last element that is named on the way to it.
    source: Option<SourceId>,
}

id_type! {
    SourceId
}

/// An element that is named on the way to a reference: an actual argument, or the reference itself.
#[derive(Debug)]
struct Source<'p> {
    unit: UnitId,
    /// `None` for a call of the unit that is not followed.
    place: Option<&'p Place>,
    /// Whether the unit at hand names it.
    is_own: bool,
    /// Its part of [`Footprint::believed`].
    believed: std::ops::Range<usize>,
    /// The actual argument that its array is laid over.
    earlier: Option<SourceId>,
}

/// How far a callee's subscript is past a bound. That is taken not to be above zero where some facts hold.
#[derive(Debug)]
struct Believed {
    dim: usize,
    excess: Value,
    facts: Option<FactId>,
}

/// The order of references, and what controls them.
#[derive(Debug)]
pub enum Node {
    Reference(RefId),
    Scope(ScopeId, Vec<Node>),
    /// Just one of the two runs.
    Either([Vec<Node>; 2], Vec<Join>),
    /// The program ends here.
    Stop,
}

#[derive(Debug, Default)]
pub struct Footprint<'p> {
    pub symbols: PrimaryMap<Sym, Symbol>,
    pub scopes: PrimaryMap<ScopeId, Scope<'p>>,
    /// In the order of the text, with a statement's reads before its writes.
    pub references: PrimaryMap<RefId, Reference<'p>>,
    pub tree: Vec<Node>,
    pub facts: PrimaryMap<FactId, Fact>,
    purpose: Purpose,
    first_scopes: HashMap<StmtId, ScopeId>,
    index_reads: Vec<IndexRead<'p>>,
    /// What is known of each variable that is referred to.
    arrays: HashMap<VarId, Declared>,
    sources: PrimaryMap<SourceId, Source<'p>>,
    believed: Vec<Believed>,
    /// See [`Footprint::is_masked`].
    masked: std::cell::OnceCell<HashSet<(VarId, usize)>>,
    /// The loads among the invariants whose subscripts were clamped, with the conditions that this changed nothing.
    clamped: HashMap<Expr, Vec<Expr>>,
    /// Set during [`Footprint::with_guards`].
    guards: std::cell::RefCell<Option<Guards>>,
    /// The subscripts of each `LOOP ON` and `ON`, where they name one index.
    pub places: Vec<(ScopeId, Vec<Option<Value>>)>,
}

/// Who a footprint is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    /// The planner. A subscript that has no limits is taken to keep to its array, as one of the [`beliefs`].
    #[default]
    Planning,
    /// The same, for a symbol handler, which checks each load that it makes.
    Handler,
    /// Code that every PE runs. No declared bound is believed.
    Replicated,
    /// The loop passes. No declared bound is believed, and calls are taken by their mod/ref sets.
    Local,
    /// A summary of the unit. No declared bound is believed, and invariants are evaluated anew for each call.
    Summary,
}

impl Purpose {
    fn believes_bounds(self) -> bool {
        matches!(self, Purpose::Planning | Purpose::Handler)
    }
}

id_type! {
    FactId
}

/// Something that holds in part of the code.
#[derive(Debug)]
pub struct Fact {
    /// It is not negative; or, if `is_unequal`, it is not zero.
    pub value: Value,
    pub is_unequal: bool,
    /// The same as a condition, if it can be evaluated before the statements start.
    pub test: Option<Expr>,
    /// Whether it says only that a loop with a fixed range has an iteration.
    pub is_plain: bool,
    /// What held before it.
    pub earlier: Option<FactId>,
}

/// One way in which a symbol got its value. Each of `limits` then bounds it, and `facts` held.
#[derive(Clone, Debug)]
pub struct Case {
    pub limits: Vec<Value>,
    pub facts: Option<FactId>,
}

impl Case {
    pub fn of(limit: Value) -> Case {
        Case { limits: vec![limit], facts: None }
    }
}

/// The ways in which a value may have come about, for its lower limit and for its upper.
pub type Cases = [Option<Vec<Case>>; 2];

fn between(least: Value, most: Value) -> Cases {
    [least, most].map(|limit| Some(vec![Case::of(limit)]))
}

type Shape = Vec<(Value, Option<Value>)>;

/// A variable of the unit at hand, and how its declaration fits its storage.
#[derive(Debug)]
struct Declared {
    pub shape: Shape,
    pub is_dummy: bool,
    /// Whether its storage may go on past a last bound that is constant, as that of a dummy `w(10)` does.
    pub is_understated: bool,
    /// Whether it lies in an area that has other storage too.
    pub has_neighbours: bool,
}

impl Declared {
    /// Whether there may be storage past its last bound.
    pub fn may_be_longer(&self) -> bool {
        self.is_dummy || self.is_understated || self.has_neighbours
    }
}

fn strides(shape: &Shape) -> Vec<Value> {
    let mut stride = Value::constant(1);
    let next = |(lower, upper): &(Value, Option<Value>)| {
        let extent = upper.clone().unwrap_or(lower.clone()) - lower + 1;
        let after = stride.clone() * extent;
        std::mem::replace(&mut stride, after)
    };
    shape.iter().map(next).collect()
}

#[derive(Debug)]
struct IndexRead<'p> {
    reference: Reference<'p>,
    /// The value that is read, and the least and the greatest that it can be.
    value: Value,
    ends: [Value; 2],
    /// Whether it is part of a subscript that no test guards.
    is_surely_used: bool,
}

#[derive(Debug, Default)]
struct Guards {
    /// A likely value for each invariant. The guards hold for these, so they cannot contradict one another.
    likely: HashMap<Sym, i64>,
    /// Sums of invariants that no guard may test.
    barred: Vec<Value>,
    /// Each sum that is guarded to be at least some number, with the greatest of those.
    made: Vec<(Value, i64)>,
}

impl<'p> Footprint<'p> {
    /// A scope and those around it, from the inside out.
    pub fn around(&self, scope: Option<ScopeId>) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(scope, |&scope| self.scopes[scope].parent)
    }

    /// Whether `inner` is `outer` or lies in it. `None` stands for the whole footprint.
    pub fn is_within(&self, inner: Option<ScopeId>, outer: Option<ScopeId>) -> bool {
        outer.is_none() || self.around(inner).any(|scope| Some(scope) == outer)
    }

    pub fn scope_of(&self, stmt: &Stmt) -> Option<ScopeId> {
        self.first_scopes.get(&stmt.id).copied()
    }

    /// Whether the scope belongs to the unit at hand, and not to a callee.
    pub fn is_own(&self, scope: Option<ScopeId>) -> bool {
        !self
            .around(scope)
            .any(|scope| self.scopes[scope].stmt.is_some_and(|stmt| matches!(stmt.kind, StmtKind::Call(_))))
    }

    pub fn within(&self, scope: ScopeId) -> impl Iterator<Item = &Reference<'p>> {
        self.references.as_values_slice()[self.scopes[scope].references.clone()].iter()
    }

    pub fn is_invariant(&self, value: &Value) -> bool {
        value.symbols().all(|&sym| matches!(self.symbols[sym], Symbol::Invariant(_)))
    }

    /// Whether a symbol gets its value in an iteration of the scope. Its own index does not.
    pub fn is_made_in(&self, sym: Sym, scope: Option<ScopeId>) -> bool {
        match &self.symbols[sym] {
            Symbol::Invariant(_) => false,
            Symbol::Index(own) => Some(*own) != scope && self.is_within(Some(*own), scope),
            Symbol::Varying(varying) => self.is_within(varying.scope, scope),
        }
    }

    /// Whether a subscript is made of loop indices and invariants, over ranges that are known, give or take a little.
    pub fn is_affine(&self, value: &Value) -> bool {
        const LITTLE: i64 = 16;
        let varies = |sym: Sym| matches!(self.symbols[sym], Symbol::Varying(_));
        let width = self.interval(value, &varies).and_then(|(lo, hi)| (hi - lo).as_constant());
        width.is_some_and(|width| width <= LITTLE) && self.is_bounded(value)
    }

    /// `(c, d)` if the value is `c*i + d` for the loop's index `i`, and both are invariant.
    pub fn linear_in(&self, value: &Value, scope: ScopeId) -> Option<(Value, Value)> {
        let (scale, shift) = match &self.scopes[scope].range {
            Some(range) => value.linear_in(&range.index)?,
            None => (Value::constant(0), value.clone()),
        };
        (self.is_invariant(&scale) && self.is_invariant(&shift)).then_some((scale, shift))
    }

    /// Writes out an invariant value.
    pub fn expr(&self, value: &Value) -> Expr {
        value.to_expr(&mut |&sym| match &self.symbols[sym] {
            Symbol::Invariant(expr) => expr.clone(),
            _ => unreachable!("only invariant values are written out"),
        })
    }
}

impl Reference<'_> {
    pub fn span(&self) -> oxyc_ir::source::Span {
        self.place
            .map(|place| place.span)
            .filter(|span| *span != Default::default())
            .unwrap_or(self.stmt.span)
    }
}
