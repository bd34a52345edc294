//! Executable statements and directives, with their names resolved.

use oxyc_ir::source::Span;
use oxyc_ir::{DimDistribution, ReduceOp, Type};

use super::expr::{Argument, Call, Expr, IndexRange, Procedure};
use super::ids::{ConstructId, ScopeId, SymbolId};
use crate::intrinsic::Subroutine;
pub use crate::syntax::ast::{Halt, Verb};

pub type Block = Vec<Stmt>;

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Label(u32),
    /// By its place among the unit's `ENTRY` statements.
    Entry(usize),
    /// A variable, and a value of its type that is a scalar or has its rank.
    Assign(Expr, Expr),
    /// Gives an [`Entity::Associate`](super::Entity::Associate) the value that an expression has now.
    Hold(SymbolId, Expr),
    Allocate(Box<Allocation>),
    Deallocate(Box<Allocation>),
    /// From one allocatable to another.
    MoveAlloc(Box<[Expr; 2]>),
    Point(Box<Pointing>),
    /// Of pointers to data or to procedures.
    Nullify(Vec<Expr>),
    /// Lays a construct's variable over its selector.
    Associate(SymbolId, Expr),
    /// In a `FORALL`, a statement that is more than an assignment to elements of one array. Its value is first held
    /// for all indices. The variable then stands for each in turn.
    Staged(Option<(SymbolId, Expr)>, Box<Stmt>),
    /// With its alternate returns.
    Call(Call, Vec<Jump>),
    Intrinsic(&'static Subroutine, Vec<Option<Argument>>),
    Goto(Jump),
    ComputedGoto(Expr, Vec<Jump>),
    /// The variable, and where each value that it may hold leads.
    AssignedGoto(SymbolId, Vec<(i64, Jump)>),
    ArithmeticIf(Expr, [Jump; 3]),
    LogicalIf(Expr, Block),
    Construct(ConstructId, Box<Construct>),
    Io(Box<Io>),
    /// With the number of an alternate return.
    Return(Option<Expr>),
    /// With an integer or a string, and the value of `QUIET=`.
    Halt(Halt, Option<Expr>, Option<Expr>),
    Broadcast(Vec<Section>),
    Distribute(Vec<Section>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    Label(u32),
    Cycle(ConstructId),
    Exit(ConstructId),
}

pub enum Construct {
    /// With the reductions that a `REDUCE` names by itself.
    Do(Box<Counter>, Option<LoopDirective>, Vec<Reduction>, Block),
    While(Expr, Block),
    /// A block `IF` or a `SELECT CASE`. The conditions of the latter compare its selector, which is evaluated first.
    Choice {
        selector: Option<(SymbolId, Expr)>,
        arms: Vec<Arm>,
        otherwise: Block,
    },
    /// A `BLOCK` or an `ASSOCIATE`, with the scope of its variables.
    Scoped(ScopeId, Block),
    /// Each branch with its mask. They hold assignments and other such constructs.
    Where(Vec<(Option<Expr>, Block)>),
    /// It holds assignments, other such constructs, and `WHERE` with one assignment.
    Forall(Concurrent, Block),
    Concurrent(Concurrent, Option<LoopDirective>, Block),
    ParBlock(Block),
    /// With no section if that has an error.
    On(Option<Section>, Block),
}

/// The variable of a counted loop, and its start, end and step, which have its type.
pub struct Counter {
    pub variable: SymbolId,
    pub bounds: [Expr; 3],
}

/// The indices of a `FORALL` or a `DO CONCURRENT`.
pub struct Concurrent {
    pub ranges: Vec<IndexRange>,
    pub mask: Option<Expr>,
}

pub struct Allocation {
    /// Each with its lower and upper bounds, unless it takes those of the model.
    pub objects: Vec<(Expr, Vec<[Expr; 2]>)>,
    /// The type that stands before them, with the length of a string.
    pub ty: Option<(Type, Option<Expr>)>,
    /// What follows `SOURCE=` or `MOLD=`, and whether its value is copied.
    pub model: Option<(Expr, bool)>,
    pub status: Option<Expr>,
    pub message: Option<Expr>,
}

/// An assignment to a pointer to data.
pub struct Pointing {
    pub pointer: Expr,
    pub target: Expr,
    /// The pointer's own, if it is given any.
    pub lowers: Vec<Expr>,
    pub uppers: Vec<Expr>,
}

pub struct Arm {
    pub condition: Expr,
    pub body: Block,
    pub span: Span,
}

pub struct Io {
    pub kind: IoKind,
    /// The specifiers that the runtime only reads, which are strings or integers, in the order written.
    pub specifiers: Vec<(&'static str, Expr)>,
    pub handlers: Handlers,
}

pub enum IoKind {
    /// `READ`, `WRITE` or `PRINT`.
    Transfer(Transfer),
    /// Any other verb, with the questions of an `INQUIRE`.
    File(Verb, Subject, Vec<Question>),
    /// `INQUIRE (IOLENGTH=)`: the variable, and the items.
    Length(Expr, Vec<Item>),
}

/// What a statement does when something goes wrong.
#[derive(Default)]
pub struct Handlers {
    pub jumps: Vec<(IoCondition, Jump)>,
    pub status: Option<Expr>,
    pub message: Option<Expr>,
}

#[derive(Clone, Copy)]
pub enum IoCondition {
    Error,
    EndOfFile,
    EndOfRecord,
}

pub struct Transfer {
    pub is_input: bool,
    /// An integer, or an internal file.
    pub unit: Expr,
    pub format: Format,
    pub items: Vec<Item>,
    /// The variable of `SIZE=`.
    pub size: Option<Expr>,
}

pub enum Format {
    Unformatted,
    List,
    String(Expr),
    /// An array of strings, or storage of another type that holds characters.
    Array(Expr),
    /// A variable, and the format for each value that `ASSIGN` may have given it.
    Assigned(SymbolId, Vec<(i64, Vec<u8>)>),
    Namelist(SymbolId),
}

pub enum Item {
    /// Of any rank.
    Value(Expr),
    /// The same, with the procedure that transfers each element.
    Defined(Expr, Procedure),
    ImpliedDo(Box<Counter>, Vec<Item>),
}

pub enum Subject {
    Unit(Expr),
    File(Expr),
    /// The variable of `NEWUNIT=`.
    NewUnit(Expr),
}

pub struct Question {
    pub word: &'static str,
    pub answer: Answer,
    pub variable: Expr,
}

#[derive(Clone, Copy)]
pub enum Answer {
    String,
    Number,
    Logical,
}

/// A variable or a part of one, in a directive.
pub struct Section {
    pub symbol: SymbolId,
    /// One for each dimension.
    pub ranges: Vec<Range>,
    pub span: Span,
}

pub enum Range {
    All,
    At(Expr),
    Between(Box<[Expr; 2]>),
}

pub struct LoopDirective {
    pub sharing: Sharing,
    pub reductions: Vec<Reduction>,
    pub private: Vec<SymbolId>,
    pub independent: bool,
    pub threaded: bool,
    pub from_openmp: bool,
    pub span: Span,
}

pub enum Sharing {
    Distributed(DimDistribution),
    On(Section),
    Copy,
}

/// One reduced variable; for `MAXLOC` and `MINLOC`, with its indices.
pub struct Reduction {
    pub op: ReduceOp,
    pub symbol: SymbolId,
    pub indices: Vec<SymbolId>,
    pub span: Span,
}
