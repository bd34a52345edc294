//! The last passes before LLVM. They leave only what has a counterpart among its instructions.
//!
//! Emitted Rust is written in types that keep shapes, lengths and complex numbers whole, so it does without them.
//! It shares the definitions that they apply: the descriptor, [`crate::convention`] and [`crate::powers`].

mod arithmetic;
mod calls;
mod shapes;
mod vectorise;

use std::collections::HashMap;

use oxyc_ir::{Field, PrimaryMap, Program, StmtId, UnitId, VarId};
pub use vectorise::Hint;

/// What the passes have settled about a unit, and its IR does not say.
#[derive(Debug, Default)]
pub struct Tables {
    /// The variable that holds each field of a descriptor that is not constant, the base aside.
    pub fields: HashMap<(VarId, Field), VarId>,
    /// By the `DO` statement.
    pub hints: HashMap<StmtId, Hint>,
    /// The running extremes that each innermost loop may [hold apart](crate::extremes).
    pub extremes: HashMap<StmtId, Vec<(VarId, oxyc_ir::Intrinsic)>>,
    /// The assignments that stand for so many iterations of their loop at once.
    pub lanes: HashMap<StmtId, u32>,
}

pub fn run(program: &mut Program) -> PrimaryMap<UnitId, Tables> {
    let mut tables: PrimaryMap<UnitId, Tables> = program.units.keys().map(|_| Tables::default()).collect();
    let has_traps = program.has_traps();
    // First, because it reads loops as the loop passes left them.
    for (unit, tables) in program.units.values_mut().zip(tables.values_mut()) {
        vectorise::run(unit, has_traps, tables);
    }
    calls::make_explicit(program);
    for (unit, tables) in program.units.values_mut().zip(tables.values_mut()) {
        // After the calls, which give lengths their parameters.
        tables.fields = shapes::evaluate(unit);
        // Last, because a bound may hold a power.
        arithmetic::expand(unit, &tables.lanes);
    }
    debug_assert_eq!(oxyc_ir::verify(program), Ok(()), "after legalising");
    tables
}
