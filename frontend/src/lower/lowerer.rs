//! The state of the work on one unit.

use std::collections::{HashMap, HashSet};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{Arg, Block, Expr, LabelId, VarId};

use crate::builder::{Builder, Value};
use crate::link::Linker;
use crate::sema::{self, Jump, SymbolId, SymbolTable};

pub struct Lowerer<'a> {
    pub symbols: &'a SymbolTable,
    pub source: &'a sema::Unit,
    pub linker: &'a mut Linker,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub code: Builder<'a>,

    /// The variables that have been made, and how many of them are the unit's own, which are its first so many.
    pub vars: HashMap<SymbolId, VarId>,
    pub made: usize,
    /// Those of them that do not have their bounds and lengths yet.
    pub unshaped: HashSet<SymbolId>,
    /// Of statement functions' dummies, of selectors, and of the indices of constructs.
    pub values: HashMap<SymbolId, Value>,
    /// The parameter of each `VALUE` dummy, whose variable is a copy of it.
    pub passed: HashMap<SymbolId, VarId>,
    /// The parameters that bring a variable which is not one itself.
    pub carriers: HashMap<VarId, Vec<VarId>>,
    /// What works out each variable's bounds and gives it storage, in the order that they need.
    pub setups: Vec<(SymbolId, Block)>,
    /// The variables that have no shape until their setups have run.
    pub late: HashSet<VarId>,
    /// What stands for a callee's dummies while the shape of its result is worked out.
    pub arguments: HashMap<SymbolId, Arg>,
    pub labels: HashMap<Jump, LabelId>,
    /// Of the `ENTRY` statements.
    pub entries: Vec<LabelId>,
    /// The variable that holds the number of the alternate return.
    pub alternate: Option<VarId>,
    /// Whether the statement in hand is part of a `FORALL`, which must see each element that it assigns.
    pub in_forall: bool,
}

impl Lowerer<'_> {
    /// Gives the code that a step emits, instead of adding it to the current block.
    pub fn capture<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = self.code.open();
        let result = step(self);
        (self.code.close(outer), result)
    }

    pub fn label(&mut self, jump: Jump) -> LabelId {
        let number = if let Jump::Label(number) = jump { Some(number) } else { None };
        *self.labels.entry(jump).or_insert_with(|| self.code.unit.labels.push(number))
    }

    pub fn has_entries(&self) -> bool {
        self.source.entries.len() > 1
    }

    /// A number whose temporaries end as soon as it is known.
    pub fn settled(&mut self, value: &sema::Expr) -> Expr {
        let mark = self.code.mark();
        let mut number = self.number(value);
        if self.code.has_temporaries_since(mark) {
            number = self.code.keep("value", number);
            self.code.end_temporaries(mark);
        }
        number
    }
}
