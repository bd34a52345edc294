//! Random programs with random directives, good and bad, to hold the compiler to its promise.
//!
//! Every sum is of whole numbers, so that answers are exact, every element that is reached is in
//! its storage whatever the data are, and every clause is true. All this stays so while a program shrinks.

mod batch;
mod calls;
mod data;
mod expressions;
mod foreign;
mod habits;
mod idioms;
mod kernels;
mod loops;
mod main_program;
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
}

/// The program for a seed.
pub fn program(seed: u64, manner: Manner) -> Node {
    main_program::program(&Dice(fastrand::Rng::with_seed(seed).into()), manner).pruned()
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

    fn pick<T>(&self, items: impl IntoIterator<Item = T>) -> T {
        self.among(items).expect("there is something to pick")
    }
}
