//! A file and its program units, as semantic analysis leaves them.

use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::Span;

use super::ids::{ScopeId, SymbolId};
use super::scope::SymbolTable;
use super::stmt::Block;
use crate::syntax::ast::{Name, UnitKind};

#[derive(Default)]
pub struct File {
    /// With those of the files before it.
    pub symbols: SymbolTable,
    /// A unit comes before those that it contains.
    pub units: Vec<Unit>,
    /// The names in its `HOST` and `PURE` directives.
    pub host_routines: Vec<String>,
    pub pure_routines: Vec<String>,
    pub has_directives: bool,
}

pub struct Unit {
    pub kind: UnitKind,
    pub name: Option<Name>,
    pub scope: ScopeId,
    /// Of a procedure.
    pub symbol: Option<SymbolId>,
    pub is_internal: bool,
    pub is_recursive: bool,
    /// Of a procedure: its own heading, and then its `ENTRY` statements.
    pub entries: Vec<Entry>,
    /// Its variables and dummy procedures, in the order in which they were found to be such.
    pub variables: Vec<SymbolId>,
    /// How many of those its declarations show.
    pub declared: usize,
    pub areas: Vec<Area>,
    pub body: Block,
    /// From its first statement to its `END`.
    pub span: Span,
    pub comments: Vec<(Span, String)>,
    pub layout: UnitLayout,
    /// Where each name and label stands, once for each place. They are gathered only for an editor.
    pub occurrences: Vec<Occurrence>,
}

pub struct Entry {
    pub name: Option<Name>,
    pub dummies: Vec<SymbolId>,
    pub result: Option<SymbolId>,
    pub has_alternate_returns: bool,
}

/// Storage that variables share: a `COMMON` block as one unit sees it, or a group that `EQUIVALENCE` ties together.
pub struct Area {
    /// It is empty for blank `COMMON`.
    pub common: Option<String>,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub referent: Referent,
    pub role: Role,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// A unit's name for a procedure has been followed to the procedure.
    Symbol(SymbolId),
    Label(u32),
}

/// In rising order of how well it answers "where is this defined?".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Use,
    /// In a list of dummies, or in `COMMON`, `SAVE` or the like.
    Listed,
    /// Given a type or dimensions.
    Declared,
    Defined,
}

impl Unit {
    pub fn is_procedure(&self) -> bool {
        matches!(self.kind, UnitKind::Subroutine | UnitKind::Function)
    }
}
