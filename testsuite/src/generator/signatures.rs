//! What a caller knows of one of the program's own procedures.

use super::data::Array;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// With bounds of its own, which may differ from the actual argument's.
    Whole,
    /// n elements, from anywhere in an array.
    Vector,
    /// n by n elements, from anywhere in an array, and then the leading dimension.
    Matrix,
}

#[derive(Clone)]
pub struct Dummy {
    pub array: Array,
    pub passing: Passing,
}

/// It takes its arrays, then n, then a subscript, then a variable.
pub struct Procedure {
    /// Its own, and that of an entry.
    pub names: Vec<String>,
    /// A subroutine that takes this one, or any with the same dummies, and calls it.
    pub relay: String,
    pub dummies: Vec<Dummy>,
    pub function: bool,
    /// At most how often a statement runs in one call.
    pub runs: i64,
}
