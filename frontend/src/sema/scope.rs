//! The tree of a program's scopes, and the symbols that they hold.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{PrimaryMap, Type};

use super::expr::{Call, Expr};
use super::ids::{ScopeId, SymbolId};
use super::symbol::{DerivedType, Entity, Interface, Symbol};
use crate::builder::Layouts;
use crate::syntax::ast;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// The program units, external procedures and `COMMON` blocks that the files define or name.
    Global,
    /// The intrinsic procedures that the files use.
    Intrinsics,
    /// A main program, an external procedure, `BLOCK DATA` or an interface body.
    Unit,
    /// Or a submodule, which lies in what it extends.
    Module,
    /// A module procedure, an internal procedure, or an interface body that imports all of its host.
    Contained,
    /// The components of a derived type, in order.
    Type,
    /// Its dummies.
    StatementFunction,
    /// The variable of an implied `DO` in `DATA` or a constructor, or the indices of a `FORALL` or `DO CONCURRENT`.
    ImpliedDo,
    /// What a `BLOCK` declares, the names of an `ASSOCIATE`, or the selector of a `SELECT CASE`.
    Construct,
}

impl ScopeKind {
    /// Whether a name that it lacks is looked for in the scope around it. A unit sees a global name only through a
    /// symbol of its own.
    fn sees_host(self) -> bool {
        self == ScopeKind::Contained || !self.is_unit()
    }

    fn is_unit(self) -> bool {
        matches!(self, ScopeKind::Unit | ScopeKind::Module | ScopeKind::Contained)
    }
}

pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// In the order in which they were first met.
    pub members: Vec<SymbolId>,
    /// Those of its members, and those that it has for the symbols of other scopes.
    names: HashMap<String, SymbolId>,
    /// Of a module.
    pub name: Option<String>,
}

/// What `USE` finds under a module's name.
pub enum Module {
    /// Its public names.
    Resolved(Vec<(String, SymbolId)>),
    /// It has this error, which leaves its names unknown.
    Failed(Diagnostic),
    /// Why it cannot be had, to follow its name, and what to do about that.
    Unavailable(String, &'static str),
}

pub struct SymbolTable {
    scopes: PrimaryMap<ScopeId, Scope>,
    symbols: PrimaryMap<SymbolId, Symbol>,
    pub modules: HashMap<String, Module>,
    /// The scopes of those that are resolved.
    pub(super) module_scopes: HashMap<String, ScopeId>,
    /// The interface body of each separate module procedure, by its module's name and its own.
    pub(super) separate: HashMap<(String, String), ast::Unit>,
    /// The modules that the compiler supplies.
    pub intrinsic_modules: Vec<String>,
    pub(crate) layouts: Layouts,
    /// The definition of each derived type, and the types with `SEQUENCE` by their names and components.
    pub(super) types: HashMap<Type, SymbolId>,
    pub(super) sequence_types: HashMap<String, Type>,
    /// What `CLASS(*)` and `TYPE(*)` declare, once that has been met. It has no definition.
    pub(super) unlimited: Option<Type>,
    /// The names of all bindings, and of all components that point to procedures.
    pub(super) bound_names: HashSet<String>,
    /// The symbols of gfortran's modules that cannot be used, each with what in it is the cause.
    pub(crate) unshared: HashMap<SymbolId, String>,
}

impl Default for SymbolTable {
    fn default() -> Self {
        let mut table = SymbolTable {
            scopes: PrimaryMap::new(),
            symbols: PrimaryMap::new(),
            modules: HashMap::new(),
            module_scopes: HashMap::new(),
            separate: HashMap::new(),
            intrinsic_modules: Vec::new(),
            layouts: Layouts::default(),
            types: HashMap::new(),
            sequence_types: HashMap::new(),
            unlimited: None,
            bound_names: HashSet::new(),
            unshared: HashMap::new(),
        };
        table.add_scope(ScopeKind::Global, None);
        table.add_scope(ScopeKind::Intrinsics, None);
        table
    }
}

impl SymbolTable {
    pub const GLOBAL: ScopeId = ScopeId(0);
    pub const INTRINSICS: ScopeId = ScopeId(1);

    pub(super) fn add_scope(&mut self, kind: ScopeKind, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { kind, parent, members: Vec::new(), names: HashMap::new(), name: None })
    }

    /// A scope's own symbol of that name, which is made if there is none.
    pub(super) fn declare(&mut self, scope: ScopeId, name: &str, span: Span) -> SymbolId {
        self.own(scope, name).unwrap_or_else(|| self.replace(scope, name, span))
    }

    /// A new symbol, which takes the name from any that has it.
    pub(super) fn replace(&mut self, scope: ScopeId, name: &str, span: Span) -> SymbolId {
        let id = self.unnamed(scope, name, span);
        self.alias(scope, name, id);
        id
    }

    /// A new symbol that its name does not lead to.
    pub(super) fn unnamed(&mut self, scope: ScopeId, name: &str, span: Span) -> SymbolId {
        let id = self.symbols.push(Symbol::new(name, scope, span));
        self.scopes[scope].members.push(id);
        id
    }

    /// Gives a scope a name for a symbol.
    pub(super) fn alias(&mut self, scope: ScopeId, name: &str, id: SymbolId) {
        self.scopes[scope].names.insert(name.to_owned(), id);
    }

    /// All of a scope's names, in no order.
    pub fn names(&self, scope: ScopeId) -> impl Iterator<Item = (&str, SymbolId)> {
        self[scope].names.iter().map(|(name, &id)| (name.as_str(), id))
    }

    /// The scope of the program unit, procedure or interface body that a scope lies in, or is.
    pub fn unit_of(&self, mut scope: ScopeId) -> ScopeId {
        while let Some(parent) = self[scope].parent.filter(|_| !self[scope].kind.is_unit()) {
            scope = parent;
        }
        scope
    }

    /// The definition of a derived type.
    pub fn type_of(&self, ty: Type) -> Option<(&Symbol, &DerivedType)> {
        let symbol = &self[*self.types.get(&ty)?];
        if let Entity::Type(derived) = &symbol.entity { Some((symbol, derived)) } else { None }
    }

    /// The value that a variable of a type starts with, if any component has a default.
    pub fn default_of(&self, ty: Type) -> Option<&Expr> {
        self.type_of(ty)?.1.default.as_ref()
    }

    /// The module that declares a symbol.
    pub fn module_of(&self, id: SymbolId) -> Option<&str> {
        self[self[id].scope].name.as_deref()
    }

    pub fn own(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.scopes[scope].names.get(name).copied()
    }

    /// A scope, and then those whose names it sees.
    pub fn visible(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| {
            let is_extended =
                |parent: ScopeId| [inner, parent].iter().all(|&each| self[each].kind == ScopeKind::Module);
            self[inner].parent.filter(|&parent| self[inner].kind.sees_host() || is_extended(parent))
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

impl IndexMut<ScopeId> for SymbolTable {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id]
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

impl Call {
    pub fn interface<'s>(&self, symbols: &'s SymbolTable) -> Option<&'s Interface> {
        symbols[self.callee.symbol()?].interface.as_deref()
    }

    /// Of a function that has an explicit interface.
    pub fn result(&self, symbols: &SymbolTable) -> Option<SymbolId> {
        self.interface(symbols)?.result
    }
}
