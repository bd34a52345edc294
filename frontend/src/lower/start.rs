//! Initial values that static data cannot hold, such as addresses. The first unit to name the variable assigns them.

use std::collections::HashSet;

use oxyc_ir::{Block, Expr, fold};

use super::lowerer::Lowerer;
use crate::sema::SymbolId;

impl Lowerer<'_> {
    /// For the variables that the unit has named, and for those that these values name. A host has seen to its own.
    pub fn starts(&mut self) -> Block {
        let (symbols, scope, mut done) = (self.symbols, self.source.scope, HashSet::new());
        let is_ours =
            |id: SymbolId| symbols.unit_of(symbols[id].scope) == scope || symbols.module_of(id).is_some();
        let mut block = Block::new();
        loop {
            let due = self.vars.keys().copied().filter(|&id| symbols[id].start.is_some() && is_ours(id));
            let Some(id) = due.filter(|id| !done.contains(id)).min() else { return block };
            let start = symbols[id].start.as_ref().expect("it has just been seen");
            let (flag, statements) = (self.var(start.flag), self.block(&start.statements));
            block.extend(self.code.capture(|code| {
                code.when(fold::not(code.unit.load(flag)), |code| {
                    code.set(flag, Expr::bool(true));
                    code.block.extend(statements);
                })
            }));
            done.insert(id);
        }
    }
}
