//! The tree of a file's scopes, and the symbols that they hold.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use oxyc_ir::PrimaryMap;
use oxyc_ir::source::Span;

use super::ids::{ScopeId, SymbolId};
use super::symbol::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// The program units, external procedures and `COMMON` blocks that the file defines or names.
    Global,
    /// The intrinsic procedures that the file uses.
    Intrinsics,
    Unit,
    /// Its dummies.
    StatementFunction,
    /// The variable of an implied `DO` in `DATA`.
    ImpliedDo,
    /// The selector of a `SELECT CASE`.
    Construct,
}

impl ScopeKind {
    /// Whether a name that it lacks is looked for in the scope around it. A unit sees a global name only through a
    /// symbol of its own.
    fn sees_host(self) -> bool {
        matches!(self, ScopeKind::StatementFunction | ScopeKind::ImpliedDo | ScopeKind::Construct)
    }
}

pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// In the order in which they were first met.
    pub members: Vec<SymbolId>,
    names: HashMap<String, SymbolId>,
}

pub struct SymbolTable {
    scopes: PrimaryMap<ScopeId, Scope>,
    symbols: PrimaryMap<SymbolId, Symbol>,
}

impl Default for SymbolTable {
    fn default() -> Self {
        let mut table = SymbolTable { scopes: PrimaryMap::new(), symbols: PrimaryMap::new() };
        table.add_scope(ScopeKind::Global, None);
        table.add_scope(ScopeKind::Intrinsics, None);
        table
    }
}

impl SymbolTable {
    pub const GLOBAL: ScopeId = ScopeId(0);
    pub const INTRINSICS: ScopeId = ScopeId(1);

    pub(super) fn add_scope(&mut self, kind: ScopeKind, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { kind, parent, members: Vec::new(), names: HashMap::new() })
    }

    /// A scope's own symbol of that name, which is made if there is none.
    pub(super) fn declare(&mut self, scope: ScopeId, name: &str, span: Span) -> SymbolId {
        self.own(scope, name).unwrap_or_else(|| {
            let id = self.symbols.push(Symbol::new(name, scope, span));
            self.scopes[scope].members.push(id);
            self.scopes[scope].names.insert(name.to_owned(), id);
            id
        })
    }

    pub fn own(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.scopes[scope].names.get(name).copied()
    }

    /// A scope, and then those whose names it sees.
    pub fn visible(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| {
            self[inner].parent.filter(|_| self[inner].kind.sees_host())
        })
    }

    /// What a name stands for in a scope.
    pub fn find(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.visible(scope).find_map(|scope| self.own(scope, name))
    }

    pub fn members(&self, scope: ScopeId) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        self[scope].members.iter().map(|&id| (id, &self[id]))
    }

    /// Whether every file that has the symbol's name in that scope means the same thing by it.
    pub fn is_program_wide(&self, id: SymbolId) -> bool {
        self[self[id].scope].parent.is_none()
    }
}

impl Index<ScopeId> for SymbolTable {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id]
    }
}

impl Index<SymbolId> for SymbolTable {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id]
    }
}

impl IndexMut<SymbolId> for SymbolTable {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id]
    }
}
