//! The resolver's state for one unit, and how it goes on after an error.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{Sources, Span};

use super::failure::{Checked, Failure, not_built};
use crate::builder::Builder;
use crate::options::Options;
use crate::sema::ids::{ConstructId, ScopeId, SymbolId};
use crate::sema::scope::{ScopeKind, SymbolTable};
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
}

/// What the declarations say of a symbol, while that is still syntax.
#[derive(Clone, Copy, Default)]
pub struct Pending<'a> {
    pub declared: Option<Declared<'a>>,
    pub dims: Option<&'a [ast::Expr]>,
    /// A statement function's dummies, their scope, and its body.
    pub definition: Option<(&'a [ast::Expr], ScopeId, &'a ast::Expr)>,
    /// Of a variable's bounds and length, or a statement function's body.
    pub progress: Progress,
    /// What a statement function expands to.
    pub size: Size,
    /// A type was needed, and no declaration or `IMPLICIT` rule gave one.
    pub is_untyped: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Progress {
    #[default]
    Due,
    Begun,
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
    /// The whole array that an elemental function is being applied to.
    pub elemental: Option<SymbolId>,
}

pub struct Resolver<'a> {
    pub tree: &'a ast::Unit,
    pub options: &'a Options,
    pub purpose: Purpose,
    pub symbols: &'a mut SymbolTable,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// Works out constants.
    pub scratch: Builder<'a>,

    pub unit_scope: ScopeId,
    pub pending: HashMap<SymbolId, Pending<'a>>,
    /// The type for each first letter.
    pub implicit: [Option<Declared<'a>>; 26],
    /// The members of each `COMMON` block, in order, and each block's place in that list.
    pub commons: Vec<(&'a str, Vec<SymbolId>)>,
    pub common_places: HashMap<&'a str, usize>,
    pub saves_all: bool,
    pub variables: Vec<SymbolId>,
    pub areas: Vec<Area>,
    /// Every name in the unit's statements, for directives.
    pub mentioned: OnceCell<HashSet<&'a str>>,

    /// The statement in hand.
    pub span: Span,
    pub at: Position,
    /// The values of the variables of `DATA`'s loops.
    pub indices: Vec<(SymbolId, i64)>,
    /// Whether a statement has come that ends the statement functions.
    pub executing: bool,
    pub constructs: u32,
    pub open: Vec<(ConstructId, &'a ast::Block)>,
    /// The variables of the loops around the statement, with their loops.
    pub counters: Vec<(SymbolId, Span)>,
    /// Where a scalar dummy is read or assigned. A later call may show that it is a procedure.
    pub dummy_uses: Vec<(SymbolId, Span)>,

    pub occurrences: Vec<Occurrence>,
    /// The text whose names have not all been resolved, with its scope.
    pub unresolved: Vec<(Span, ScopeId)>,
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
        let unit_scope = symbols.add_scope(ScopeKind::Unit, Some(SymbolTable::GLOBAL));
        Resolver {
            tree,
            options,
            purpose,
            symbols,
            diagnostics,
            scratch: Builder::new(oxyc_ir::Unit::new("", tree.span), sources, options),
            unit_scope,
            pending: HashMap::new(),
            implicit: [None; 26],
            commons: Vec::new(),
            common_places: HashMap::new(),
            saves_all: false,
            variables: Vec::new(),
            areas: Vec::new(),
            mentioned: OnceCell::new(),
            span: tree.span,
            at: Position { scope: unit_scope, depth: 0, expanded: Size::default(), elemental: None },
            indices: Vec::new(),
            executing: false,
            constructs: 0,
            open: Vec::new(),
            counters: Vec::new(),
            dummy_uses: Vec::new(),
            occurrences: Vec::new(),
            unresolved: Vec::new(),
        }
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
            self.unresolved.push((self.span, self.at.scope));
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

    /// Runs a step in a scope, apart from any elemental reference around it.
    pub fn within<T>(&mut self, scope: ScopeId, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.at.scope, scope), self.at.elemental.take());
        let result = step(self);
        (self.at.scope, self.at.elemental) = outer;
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
