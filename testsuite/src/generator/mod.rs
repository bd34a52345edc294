//! Random programs with random directives, good and bad, to hold the compiler to its promise.
//!
//! Every value is a whole number, so that answers are exact, and every subscript is in bounds
//! whatever the data are. Both stay true when any part of a program is dropped.

mod calls;
mod data;
mod expressions;
mod loops;
mod shrink;
mod statements;
mod tree;
mod trial;
mod units;

pub use shrink::shrink;
pub use tree::Node;
pub use trial::{Fault, Trial};

/// The program for a seed.
pub fn program(seed: u64) -> Node {
    units::program(&Dice(fastrand::Rng::with_seed(seed).into()))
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
