//! What a statement can see, and may do, where it stands.

use std::cell::{Cell, RefCell};

use super::data::{Array, Span, Type};
use super::signatures::Procedure;
use super::tree::Node;
use super::{Dice, Kinds};

/// How often a statement may run. It keeps runs short, and sums exact in single precision.
const MOST_RUNS: i64 = 2500;

/// An integer that is known to lie in a range.
pub type Index = (String, Span);

/// What stays the same throughout a program.
pub struct World<'a> {
    pub dice: &'a Dice,
    pub n: i64,
    /// The type of most arrays, and of the vectors that the kernels take.
    pub ty: Type,
    /// The rank of most arrays.
    pub rank: usize,
    /// Whether it is mostly plain arithmetic in nests, which the loop optimiser likes. Arrays then hold
    /// fractions, so no `REDUCE` may name them.
    pub dense: bool,
    /// Whether arrays are far larger than their used part, too large to be fetched on the off chance.
    pub roomy: bool,
    /// Whether it has the habits of old code.
    pub habits: bool,
    /// What its ordered loops may hold, and what share of the main program's statements they are, in per cent.
    pub kinds: Kinds,
    pub ordered: i64,
    /// What those loops need among the main program's declarations, and the routines that they call.
    pub declarations: RefCell<Vec<Node>>,
    pub units: RefCell<Vec<Node>>,
    pub last_number: Cell<i64>,
    /// The most runs of any statement so far in the unit being made.
    pub heaviest: Cell<i64>,
}

impl World<'_> {
    /// For labels, and for names that no other unit has.
    pub fn fresh_number(&self) -> i64 {
        self.last_number.set(self.last_number.get() + 1);
        self.last_number.get()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Only here do different names mean different storage.
    Main,
    Subroutine,
    /// It writes nothing outside itself.
    Function,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub world: &'a World<'a>,
    pub dice: &'a Dice,
    pub n: i64,
    pub unit: Unit,
    pub readable: Vec<Array>,
    pub writable: Vec<Array>,
    /// The scalars that may be read.
    pub scalars: Vec<String>,
    pub indices: Vec<Index>,
    /// The variables of the enclosing loops, outermost first.
    pub loops: Vec<Index>,
    /// Which of them suits each dimension, in a nest that is laid over an array.
    pub by_dim: Vec<usize>,
    pub procedures: &'a [Procedure],
    /// The torus axes that enclosing directives use.
    pub axes: u8,
    /// At most how often a statement here runs in one call of its unit.
    pub runs: i64,
    /// Whether it is inside a loop or block that might be shared out.
    pub nested: bool,
    /// Whether to keep to what lets that loop be shared out.
    pub tame: bool,
    /// Whether to keep to affine subscripts.
    pub regular: bool,
}

impl<'a> Scope<'a> {
    pub fn new(world: &'a World, unit: Unit, arrays: &[Array], procedures: &'a [Procedure]) -> Scope<'a> {
        world.heaviest.set(1);
        Scope {
            world,
            dice: world.dice,
            n: world.n,
            unit,
            readable: arrays.to_vec(),
            writable: arrays.to_vec(),
            scalars: ["t1", "t2", "s1", "s2", "s4", "g1", "nn"].map(String::from).into(),
            indices: ["k1", "k2"].map(|name| (name.to_owned(), (1, world.n))).into(),
            loops: Vec::new(),
            by_dim: Vec::new(),
            procedures,
            axes: 0,
            runs: 1,
            nested: false,
            tame: false,
            regular: false,
        }
    }

    /// Books that something here runs so many times over, if the budget allows.
    pub fn afford(&self, times: i64) -> Option<i64> {
        let runs = Some(self.runs * times.max(1)).filter(|&runs| runs <= MOST_RUNS)?;
        self.world.heaviest.set(self.world.heaviest.get().max(runs));
        Some(runs)
    }

    /// Keeps terms from reading an array, also through calls.
    pub fn hide(&mut self, array: &Array) {
        self.readable.retain(|other| other.storage() != array.storage());
        self.procedures = &[];
    }

    /// Narrows the scope, so that iterations pass one another values only by chance.
    pub fn calm_down(&mut self, written: Vec<Array>) {
        let carried = self.dice.chance(if self.world.dense { 70 } else { 35 });
        let apart = |array: &Array| written.iter().all(|other| other.storage() != array.storage());
        self.readable.retain(|array| carried && !array.index || apart(array));
        self.writable = written;
        self.scalars.retain(|name| !name.starts_with(['t', 's']));
        self.indices.retain(|(name, _)| !["k1", "k2"].contains(&&**name));
        self.tame = true;
    }
}
