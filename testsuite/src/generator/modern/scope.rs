//! What a statement may name, and what it must allow for.

use std::cell::{Cell, RefCell};

use crate::generator::Dice;
use crate::generator::tree::Node;

/// Each loop takes the next of these.
pub const INDICES: &str = "integer :: i0, i1, i2, i3, i4, i5, i6, i7, i8";

/// The storage of all that a pointer may lead to.
pub const TARGETS: &str = "targets";

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Integer,
    Real,
    Logical,
}

impl Type {
    pub fn spelling(self) -> &'static str {
        match self {
            Type::Integer => "integer",
            Type::Real => "real(8)",
            Type::Logical => "logical",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    Plain,
    Target,
    Allocatable,
    Pointer,
    /// A name from `ASSOCIATE`, which gfortran 12 takes to be contiguous.
    Associate,
}

/// Or a component.
#[derive(Clone)]
pub struct Variable {
    /// What stands before its subscripts, and after them.
    pub stem: String,
    pub suffix: &'static str,
    pub ty: Type,
    pub shape: Vec<i64>,
    /// Its lower bounds, unless the program must ask for them.
    pub lower: Option<Vec<i64>>,
    /// Variables that may overlap have the same.
    pub storage: String,
    pub holding: Holding,
    pub is_writable: bool,
    pub in_module: bool,
}

impl Variable {
    pub fn new(name: &str, ty: Type, shape: &[i64]) -> Variable {
        Variable {
            stem: name.to_owned(),
            suffix: "",
            ty,
            shape: shape.to_vec(),
            lower: Some(vec![1; shape.len()]),
            storage: name.to_owned(),
            holding: Holding::Plain,
            is_writable: true,
            in_module: false,
        }
    }

    pub fn whole(&self) -> String {
        format!("{}{}", self.stem, self.suffix)
    }

    /// The name that is declared.
    pub fn name(&self) -> &str {
        self.stem.split(['%', '(']).next().unwrap_or_default()
    }

    /// gfortran 12's library misreads a pointer to a component of each element.
    pub fn may_be_pointed_to(&self) -> bool {
        matches!(self.holding, Holding::Target | Holding::Pointer) && self.suffix.is_empty()
    }

    /// As in `(:,:)`.
    pub fn deferred_shape(&self) -> String {
        listed(self.shape.iter().map(|_| ":".to_owned()))
    }

    pub fn settle(&self) -> Node {
        let whole = self.whole();
        let bounds =
            if self.shape.is_empty() { String::new() } else { format!(", lbound({whole}), ubound({whole})") };
        Node::line(format!("call settle({whole}); call show('{whole}'{bounds})")).global(self.name())
    }
}

/// In parentheses, unless there is nothing.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}

/// What all scopes of a program have in common.
pub struct Shared {
    /// Most extents are these, or a little more.
    pub extents: [i64; 2],
    /// The percentage of numbers that the compiler is not told.
    hidden: i64,
    names: Cell<usize>,
    pub procedures: RefCell<Vec<Node>>,
}

impl Shared {
    pub fn new(dice: &Dice) -> Shared {
        let most = dice.pick([4, 6, 9, 9, 19, 37]);
        let rows = dice.between(most / 2, most);
        let extents = [rows, if dice.chance(50) { rows } else { dice.between(2, most) }];
        Shared {
            extents,
            hidden: dice.pick([0, 0, 30, 100]),
            names: Cell::new(0),
            procedures: RefCell::default(),
        }
    }
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub dice: &'a Dice,
    pub shared: &'a Shared,
    pub variables: Vec<Variable>,
    /// The trips of the loops round here, whose indices count from 1.
    pub loops: Vec<i64>,
    /// About how often this code runs.
    pub repeats: i64,
    /// Whether all writable variables are settled.
    pub is_settled: bool,
    /// Whether records may be assigned and pointers moved, since nothing else names their storage.
    pub may_move: bool,
    /// The percentage of known bounds that the program asks for all the same.
    pub inquiries: i64,
    /// Whether there may be vector subscripts. gfortran 12 gets many of them wrong under a mask.
    pub may_gather: bool,
    /// Under `WHERE` or `FORALL`, gfortran 12 misses what a function or a transformation reads, or crashes on it.
    pub is_masked: bool,
    /// A part of a writable array has at least this rank.
    pub least_rank: usize,
    /// How many calls deep this is.
    pub calls: usize,
}

impl<'a> Scope<'a> {
    pub fn new(dice: &'a Dice, shared: &'a Shared) -> Self {
        let (variables, loops) = Default::default();
        Scope {
            dice,
            shared,
            variables,
            loops,
            repeats: 1,
            is_settled: true,
            may_move: true,
            may_gather: true,
            is_masked: false,
            least_rank: 0,
            inquiries: 7,
            calls: 0,
        }
    }

    pub fn name(&self, stem: &str) -> String {
        format!("{stem}{}", self.shared.names.replace(self.shared.names.get() + 1))
    }

    /// The variable `z` is zero.
    pub fn number(&self, value: i64) -> String {
        if self.dice.chance(self.shared.hidden) { format!("z{value:+}") } else { value.to_string() }
    }

    pub fn some_type(&self) -> Type {
        self.dice.pick([[Type::Integer; 4], [Type::Real; 4]].concat().into_iter().chain([Type::Logical]))
    }

    /// An extent for one more dimension of an operand, which keeps the run short.
    pub fn further_extent(&self, shape: &[i64]) -> i64 {
        if self.repeats * shape.iter().product::<i64>() > 300 || self.dice.chance(20) {
            self.dice.between(1, 3)
        } else {
            self.dice.pick(self.shared.extents)
        }
    }

    pub fn some_shape(&self, rank: usize) -> Vec<i64> {
        (0..rank).fold(Vec::new(), |shape, _| [shape.clone(), vec![self.further_extent(&shape)]].concat())
    }

    /// The scope inside one more loop, and that loop's index.
    pub fn in_loop(&self, trips: i64) -> (Scope<'a>, String) {
        let mut inner = self.clone();
        inner.loops.push(trips);
        inner.repeats *= trips.max(1);
        (inner, format!("i{}", self.loops.len()))
    }

    pub fn keeping(&self, keeps: impl Fn(&Variable) -> bool) -> Scope<'a> {
        Scope {
            variables: self.variables.iter().filter(|each| keeps(each)).cloned().collect(),
            ..self.clone()
        }
    }

    pub fn with(&self, variable: Variable) -> Scope<'a> {
        let mut inner = self.clone();
        // It is twice as likely to be picked as the others.
        inner.variables.extend([variable.clone(), variable]);
        inner
    }

    /// The scope that a module procedure starts with.
    pub fn callee(&self) -> Scope<'a> {
        let visible = self.keeping(|each| each.in_module);
        Scope { loops: Vec::new(), may_move: false, calls: self.calls + 1, ..visible }
    }

    pub fn settle_all(&self) -> Vec<Node> {
        self.variables.iter().filter(|each| each.is_writable).map(Variable::settle).collect()
    }
}
