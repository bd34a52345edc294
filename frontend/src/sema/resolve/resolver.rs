//! The resolver's state for one program unit and the procedures in it, and how it goes on after an error.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{Sources, Span};

use super::failure::{Checked, Failure, not_built};
use crate::builder::Builder;
use crate::options::Options;
use crate::sema::expr::Expr;
use crate::sema::ids::{ConstructId, ScopeId, SymbolId};
use crate::sema::scope::SymbolTable;
use crate::sema::stmt::StmtKind;
use crate::sema::unit::{Area, Occurrence};
use crate::syntax::ast;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Compile,
    /// Keep where each name stands, and no statements.
    Index,
}

/// A type as it is declared. A length is resolved later, since it may name what is declared later.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub ty: Type,
    pub length: Option<&'a ast::Expr>,
    pub is_class: bool,
    pub is_ucs4: bool,
}

impl Declared<'_> {
    pub fn plain(ty: Type) -> Self {
        Declared { ty, length: None, is_class: false, is_ucs4: false }
    }
}

/// What the declarations say of a symbol, while that is still syntax.
#[derive(Clone, Copy, Default)]
pub struct Pending<'a> {
    pub declared: Option<Declared<'a>>,
    pub dims: Option<&'a [ast::Expr]>,
    pub cobounds: Option<&'a [ast::Expr]>,
    /// A statement function's dummies, their scope, and its body.
    pub definition: Option<(&'a [ast::Expr], ScopeId, &'a ast::Expr)>,
    /// Of a variable's bounds and length, or a statement function's body.
    pub progress: Progress,
    /// What a statement function expands to.
    pub size: Size,
    /// A type was needed, and no declaration or `IMPLICIT` rule gave one.
    pub is_untyped: bool,
    /// The name in `PROCEDURE(name)`.
    pub interface: Option<&'a ast::Name>,
    /// Of a Cray pointee.
    pub pointer: Option<SymbolId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Progress {
    Due,
    Begun,
    #[default]
    Done,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub operands: usize,
    pub depth: u32,
}

/// Where in an expression the resolver is.
#[derive(Clone, Copy)]
pub struct Position {
    pub scope: ScopeId,
    /// How many operators and references lie above.
    pub depth: u32,
    /// The operands that statement functions have given so far, and the greatest depth.
    pub expanded: Size,
}

/// What is gathered about a unit, a procedure in it, or an interface body.
#[derive(Default)]
pub struct Gathered<'a> {
    /// Of a procedure.
    pub symbol: Option<SymbolId>,
    /// Whether its variables last only for a call.
    pub is_procedure: bool,
    pub is_pure: bool,
    /// The type for each first letter.
    pub implicit: [Option<Declared<'a>>; 26],
    /// The members of each `COMMON` block, in order, and each block's place in that list.
    pub commons: Vec<(&'a str, Vec<SymbolId>)>,
    pub common_places: HashMap<&'a str, usize>,
    /// The name that `BIND(C)` gives to a `COMMON` block.
    pub common_labels: HashMap<&'a str, String>,
    pub saves_all: bool,
    /// Whether a directive of OpenMP in it makes threads or a task.
    pub forks: bool,
    pub variables: Vec<SymbolId>,
    pub areas: Vec<Area>,
    /// Every name in the unit's statements, for directives.
    pub mentioned: OnceCell<HashSet<&'a str>>,
    /// The symbols of its hosts and of modules that it names.
    pub outer: BTreeSet<SymbolId>,
    /// The names that a module lists as public, or as private, and whether the others are private.
    pub access: Vec<(&'a ast::Name, bool)>,
    pub is_private: bool,

    pub occurrences: Vec<Occurrence>,
    /// The text whose names have not all been resolved, with its scope.
    pub unresolved: Vec<(Span, ScopeId)>,
}

/// A construct of OpenMP.
pub struct Region {
    /// That of its copies of variables.
    pub scope: ScopeId,
    pub forks: bool,
    /// The copies that `PRIVATE` names, and those that may be summed in any order.
    pub declared: Vec<SymbolId>,
    pub sums: Vec<(SymbolId, Span)>,
    /// What gives the copies their values, and what combines them with the variables.
    pub first: Vec<StmtKind>,
    pub last: Vec<StmtKind>,
}

pub struct Resolver<'a> {
    /// The unit in hand, whose scope is `unit_scope`.
    pub tree: &'a ast::Unit,
    pub options: &'a Options,
    pub purpose: Purpose,
    pub symbols: &'a mut SymbolTable,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// Works out constants.
    pub scratch: Builder<'a>,

    pub unit_scope: ScopeId,
    pub pending: HashMap<SymbolId, Pending<'a>>,
    pub units: BTreeMap<ScopeId, Gathered<'a>>,
    /// The procedures that are passed as arguments, with where.
    pub passed: Vec<(SymbolId, Span)>,
    /// The types that a scope is still to define, and the components that wait for one.
    pub coming_types: HashSet<(ScopeId, &'a str)>,
    pub untyped_components: Vec<(SymbolId, &'a ast::Name)>,
    /// An error after which no other can be trusted.
    pub fatal: Option<Diagnostic>,
    /// Operands that were resolved to choose among a generic's specifics, for the intrinsic operation to take.
    pub ready: Vec<(&'a ast::Expr, Expr)>,

    /// The statement in hand.
    pub span: Span,
    pub at: Position,
    /// The values of the variables of `DATA`'s loops.
    pub indices: Vec<(SymbolId, i64)>,
    /// Whether a statement has come that ends the statement functions.
    pub executing: bool,
    pub is_forall_statement: bool,
    pub constructs: u32,
    pub open: Vec<(ConstructId, &'a ast::Block)>,
    pub regions: Vec<Region>,
    /// The variables of the loops around the statement, with their loops.
    pub counters: Vec<(SymbolId, Span)>,
    /// Where a scalar dummy is read or assigned. A later call may show that it is a procedure.
    pub dummy_uses: Vec<(SymbolId, Span)>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        tree: &'a ast::Unit,
        sources: &'a Sources,
        options: &'a Options,
        purpose: Purpose,
        symbols: &'a mut SymbolTable,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let unit_scope = SymbolTable::GLOBAL;
        Resolver {
            tree,
            options,
            purpose,
            symbols,
            diagnostics,
            scratch: Builder {
                is_scratch: true,
                ..Builder::new(oxyc_ir::Unit::new("", tree.span), sources, options)
            },
            unit_scope,
            pending: HashMap::new(),
            units: BTreeMap::new(),
            passed: Vec::new(),
            coming_types: HashSet::new(),
            untyped_components: Vec::new(),
            fatal: None,
            ready: Vec::new(),
            span: tree.span,
            at: Position { scope: unit_scope, depth: 0, expanded: Size::default() },
            indices: Vec::new(),
            executing: false,
            is_forall_statement: false,
            constructs: 0,
            open: Vec::new(),
            regions: Vec::new(),
            counters: Vec::new(),
            dummy_uses: Vec::new(),
        }
    }

    /// What has been gathered about the unit in hand.
    pub fn own(&mut self) -> &mut Gathered<'a> {
        self.units.entry(self.unit_scope).or_default()
    }

    /// What has been gathered about the unit that a symbol belongs to, unless that was finished earlier.
    pub fn owner(&self, id: SymbolId) -> Option<&Gathered<'a>> {
        self.units.get(&self.symbols.unit_of(self.symbols[id].scope))
    }

    /// Runs a step with another unit in hand.
    pub fn in_unit<T>(
        &mut self,
        tree: &'a ast::Unit,
        scope: ScopeId,
        step: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.tree, self.unit_scope, self.span);
        (self.tree, self.unit_scope, self.span) = (tree, scope, tree.span);
        let result = self.within(scope, step);
        (self.tree, self.unit_scope, self.span) = outer;
        result
    }

    /// Notes that the names in some text of the present scope have not all been resolved.
    pub fn leave_unresolved(&mut self, text: Span) {
        let scope = self.at.scope;
        self.own().unresolved.push((text, scope));
    }

    pub fn reach(&mut self, statement: Span) {
        self.span = statement;
        oxyc_ir::progress::reached(statement);
    }

    /// Runs one step of the statement in hand. If it fails, that is reported.
    pub fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let (outer, uses) = (self.at, self.dummy_uses.len());
        self.at.expanded = Size::default();
        let result = step(self);
        self.at = outer;
        let report = |Failure(diagnostic)| {
            self.dummy_uses.truncate(uses);
            self.ready.clear();
            self.leave_unresolved(self.span);
            self.diagnostics.extend(diagnostic.map(|boxed| *boxed));
            debug_assert!(!self.diagnostics.is_empty(), "a statement is left out with no error");
        };
        result.map_err(report).ok()
    }

    /// As [`Resolver::attempt`], for text that is not the statement in hand.
    pub fn attempt_at<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let statement = std::mem::replace(&mut self.span, span);
        let result = self.attempt(step);
        self.span = statement;
        result
    }

    /// Runs a step in a scope.
    pub fn within<T>(&mut self, scope: ScopeId, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at.scope, scope);
        let result = step(self);
        self.at.scope = outer;
        result
    }

    /// Reports a part of the language that is not built. See [`not_built`].
    pub fn refuse(&mut self, span: Span, what: &str) {
        self.attempt(|_| not_built::<()>(span, what));
    }

    pub fn report(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.diagnostics.push(Diagnostic::error(span, message).with_help(help));
    }

    pub fn pending(&self, id: SymbolId) -> Pending<'a> {
        self.pending.get(&id).copied().unwrap_or_default()
    }

    pub fn pending_mut(&mut self, id: SymbolId) -> &mut Pending<'a> {
        self.pending.entry(id).or_default()
    }
}
