//! Statements.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Arg, Callee, Expr, LabelId, LoopDirective, Place, ReduceClause, Section, Tentative, VarId};
use crate::source::Span;

pub type Block = Vec<Stmt>;

/// A statement's identity, for side tables. No two statements have the same, even in different programs.
///
/// A statement keeps its id when it is moved, or edited in place. A new statement gets a new id, and so
/// does a clone, with all that it holds: what was found out about the original is not known of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StmtId(u64);

impl StmtId {
    fn fresh() -> StmtId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        StmtId(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Equality leaves the id aside.
#[derive(Debug)]
pub struct Stmt {
    pub id: StmtId,
    pub kind: StmtKind,
    /// The source statement; of a `DO` or block `IF`, its first statement; of a directive, that.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Assign(Place, Expr),
    Call(Call),
    /// Condition, then, else.
    If(Expr, Block, Block),
    Do(Box<Do>),
    While(Expr, Block),
    Label(LabelId),
    Goto(LabelId),
    /// Jumps to the label listed for the integer's value, or goes on if there is none.
    Switch(Expr, Vec<(i64, LabelId)>),
    Return,
    /// Lays a [`Storage::View`](super::Storage::View) variable over the storage that starts at
    /// the place, and evaluates its bounds and length.
    Bind(VarId, Place),
    /// Evaluates the bounds and length of a [`Storage::Automatic`](super::Storage::Automatic)
    /// variable and gives it zeroed storage, until the unit returns or this runs again.
    Allocate(VarId),
    /// The remaining kinds are directives. No emitter sees them.
    ParBlock(Block),
    On(Section, Block),
    Broadcast(Vec<Section>),
    Distribute(Vec<Section>),
}

/// A counted loop. Start, end and step have the integer variable's type and are evaluated once.
/// The body does not assign the variable, which ends one step past the last iteration.
/// A step of zero is a run-time error.
#[derive(Clone, Debug, PartialEq)]
pub struct Do {
    pub var: VarId,
    pub start: Expr,
    pub end: Expr,
    pub step: Expr,
    pub body: Block,
    pub directive: Option<LoopDirective>,
    /// Those of a `REDUCE` that stands alone. The loop is planned as if it had none.
    pub reductions: Vec<ReduceClause>,
}

impl Do {
    /// Those of its directive, and those that stand alone.
    pub fn all_reductions(&self) -> impl Iterator<Item = &ReduceClause> {
        self.directive.iter().flat_map(|directive| &directive.reductions).chain(&self.reductions)
    }

    pub fn all_reductions_mut(&mut self) -> impl Iterator<Item = &mut ReduceClause> {
        self.directive.iter_mut().flat_map(|directive| &mut directive.reductions).chain(&mut self.reductions)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Callee,
    /// Old code lies: their number and types need not be those that a Fortran callee declares.
    pub args: Vec<Arg>,
    /// A scalar of the type that the caller expects, assigned after the call. For a character
    /// function it is the buffer, whose address and length go before all other arguments.
    pub result: Option<VarId>,
}

impl Clone for Stmt {
    fn clone(&self) -> Stmt {
        Stmt::new(self.span, self.kind.clone())
    }
}

impl PartialEq for Stmt {
    fn eq(&self, other: &Stmt) -> bool {
        self.span == other.span && self.kind == other.kind
    }
}

impl Stmt {
    pub fn new(span: Span, kind: StmtKind) -> Stmt {
        Stmt { id: StmtId::fresh(), kind, span }
    }

    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (first, second) = match &self.kind {
            StmtKind::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            StmtKind::Do(counted) => (Some(&counted.body), None),
            StmtKind::While(_, body) | StmtKind::ParBlock(body) | StmtKind::On(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (first, second) = match &mut self.kind {
            StmtKind::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            StmtKind::Do(counted) => (Some(&mut counted.body), None),
            StmtKind::While(_, body) | StmtKind::ParBlock(body) | StmtKind::On(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Whether it is a directive, or a loop that has one.
    pub fn has_directive(&self) -> bool {
        match &self.kind {
            StmtKind::Do(counted) => counted.directive.is_some(),
            StmtKind::ParBlock(_) | StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {
                true
            }
            _ => false,
        }
    }

    /// Whether it is a loop that OpenMP's threads would share out.
    pub fn is_threaded(&self) -> bool {
        matches!(&self.kind, StmtKind::Do(counted) if counted.directive.as_ref().is_some_and(|own| own.threaded))
    }

    /// Of a loop that is the work of a chunk.
    pub fn tentative(&self) -> Option<&Tentative> {
        if let StmtKind::Do(counted) = &self.kind {
            counted.directive.as_ref()?.tentative.as_ref()
        } else {
            None
        }
    }

    /// The labels that it may jump to, those of its blocks aside.
    pub fn targets(&self) -> Vec<LabelId> {
        match &self.kind {
            StmtKind::Goto(label) => vec![*label],
            StmtKind::Switch(_, cases) => cases.iter().map(|&(_, label)| label).collect(),
            _ => Vec::new(),
        }
    }
}
