//! The last passes before LLVM. They leave only what has a counterpart among its instructions.
//!
//! Emitted Rust is written in types that keep shapes, lengths and complex numbers whole, so it does without them.
//! It shares the definitions that they apply: the descriptor, [`crate::convention`] and [`crate::powers`].

mod arithmetic;
mod calls;
mod parts;
mod rare;
mod shapes;
mod vectorise;

use std::collections::{HashMap, HashSet};

pub(crate) use arithmetic::expand_arithmetic;
pub(crate) use calls::make_calls_explicit;
use oxyc_ir::{Field, Intrinsic, StmtId, UnitId, VarId};
pub(crate) use parts::split_long_routines;
pub(crate) use rare::find_rare_branches;
pub(crate) use shapes::evaluate_shapes;
pub(crate) use vectorise::vectorise;

/// What the passes have settled, and the IR does not say.
#[derive(Debug, Default)]
pub struct Tables {
    /// The variable that holds each field of a descriptor that is not constant, the base aside.
    pub fields: HashMap<(UnitId, VarId, Field), VarId>,
    /// For a debugger: the source's variable that each dope leads to, as it was before it was flattened.
    pub targets: HashMap<(UnitId, VarId), oxyc_ir::Var>,
    /// By the `DO` statement.
    pub hints: HashMap<StmtId, Hint>,
    /// The running extremes that each innermost loop may [hold apart](crate::extremes).
    pub extremes: HashMap<StmtId, Vec<(VarId, Intrinsic)>>,
    /// The assignments that stand for so many iterations of their loop at once.
    pub lanes: HashMap<StmtId, u32>,
    /// The routines that were cut out of a long one, and must not go back into it.
    pub parts: HashSet<UnitId>,
    /// The `IF`s whose first branch is seldom taken, and the calls in those branches.
    pub rare: HashSet<StmtId>,
    /// The calls that checks make in such branches, which are to leave all registers as they are.
    pub slow_paths: HashSet<StmtId>,
}

/// What LLVM is told of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// No iteration touches an element that another assigns.
    Independent,
    /// Its stores lie too far apart for vectors to pay.
    Scattered,
    /// An array gives its end, as for a row of a sparse matrix. The processor then guesses wrong where each run of it
    /// ends, and would do so twice if it were unrolled.
    Ragged,
    /// It finds a position, in a known number of trips. If it were unrolled first, it would become a chain of branches.
    Search,
    /// It runs only if the test for a faster version fails.
    Spare,
    /// It is in vectors already.
    Vectorised,
}
