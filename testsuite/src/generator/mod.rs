//! Random programs with random directives, good and bad, to hold the compiler to its promise.
//!
//! A sum that `REDUCE` names is of whole numbers, so that answers are exact, and every element that the serial program
//! reaches is in its storage whatever the data are. All this stays so while a program shrinks.

mod batch;
mod calls;
mod data;
mod expressions;
mod foreign;
mod habits;
mod idioms;
mod ingredients;
mod kernels;
mod loops;
mod main_program;
mod modern;
mod ordered;
mod procedures;
mod reductions;
mod scope;
mod shrink;
mod signatures;
mod specials;
mod statements;
mod tree;
mod trial;
mod units;

pub use batch::Batch;
pub use shrink::shrink;
pub use tree::Node;
pub use trial::{Fault, Oracle, Tally, Trial};

/// Whether programs keep to their declared bounds, as they must under `--check`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Legal,
    /// With the habits of old code.
    Old,
    /// Mostly loops whose effects must keep their order, of these kinds. Some programs have old habits.
    Ordered(Kinds),
    /// Serial programs in modern Fortran.
    Modern,
    /// The same, with directives.
    Distributed,
}

/// A set of the kinds of ingredient in `ingredients.txt`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kinds(u16);

impl Kinds {
    pub const NAMES: [&str; 10] =
        ["output", "input", "seed", "counter", "running", "exit", "bits", "switch", "sum", "clause"];
    pub const ALL: Kinds = Kinds((1 << Kinds::NAMES.len()) - 1);
    /// All but the last, which `--check` takes for errors.
    const LEGAL: Kinds = Kinds(Kinds::ALL.0 >> 1);

    pub fn of(names: &[impl AsRef<str>]) -> Kinds {
        let is_named = |bit: &usize| names.iter().any(|name| name.as_ref() == Kinds::NAMES[*bit]);
        Kinds((0..Kinds::NAMES.len()).filter(is_named).map(|bit| 1 << bit).sum())
    }

    fn has(self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        Kinds::NAMES
            .into_iter()
            .enumerate()
            .filter(move |(bit, _)| self.0 >> bit & 1 == 1)
            .map(|(_, name)| name)
    }
}

/// The program for a seed.
pub fn program(seed: u64, manner: Manner) -> Node {
    let dice = &Dice(fastrand::Rng::with_seed(seed).into());
    let is_modern = matches!(manner, Manner::Modern | Manner::Distributed);
    let mut program =
        if is_modern { modern::program(dice) } else { main_program::program(dice, manner) }.pruned();
    if manner == Manner::Distributed {
        modern::directives::add(dice, &mut program);
    }
    program
}

/// A source of choices that can be used in the middle of making another.
struct Dice(std::cell::RefCell<fastrand::Rng>);

impl Dice {
    fn between(&self, low: i64, high: i64) -> i64 {
        self.0.borrow_mut().i64(low..=high)
    }

    fn chance(&self, percent: i64) -> bool {
        self.between(0, 99) < percent
    }

    fn among<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        self.0.borrow_mut().choice(items)
    }

    fn shuffled<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        self.0.borrow_mut().shuffle(&mut items);
        items
    }

    fn pick<T>(&self, items: impl IntoIterator<Item = T>) -> T {
        self.among(items).expect("there is something to pick")
    }
}
