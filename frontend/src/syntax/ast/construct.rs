//! The statements that open a construct, and those that start its branches.

use super::expr::{Expr, Label, Name, Section, TypeSpec};

/// What an `END` statement may close.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Construct {
    Do,
    If,
    Select,
    Where,
    Forall,
    Block,
    Associate,
    Critical,
    Team,
    ParBlock,
    On,
    OpenMp,
}

#[derive(Clone, Debug)]
pub enum Opening {
    /// With the label of its last statement.
    Do(Option<Label>, LoopControl),
    If(Expr),
    SelectCase(Expr),
    SelectType(Association),
    SelectRank(Association),
    Where(Expr),
    Forall(Concurrent),
    Block,
    Associate(Vec<Association>),
    /// With any `STAT=` and `ERRMSG=`.
    Critical(Vec<Expr>),
    ChangeTeam(Vec<Expr>),
    ParBlock,
    On(Vec<Section>),
    /// A region. Its block has the directive.
    OpenMp,
}

impl Opening {
    pub fn construct(&self) -> Construct {
        match self {
            Opening::Do(..) => Construct::Do,
            Opening::If(_) => Construct::If,
            Opening::SelectCase(_) | Opening::SelectType(_) | Opening::SelectRank(_) => Construct::Select,
            Opening::Where(_) => Construct::Where,
            Opening::Forall(_) => Construct::Forall,
            Opening::Block => Construct::Block,
            Opening::Associate(_) => Construct::Associate,
            Opening::Critical(_) => Construct::Critical,
            Opening::ChangeTeam(_) => Construct::Team,
            Opening::ParBlock => Construct::ParBlock,
            Opening::On(_) => Construct::On,
            Opening::OpenMp => Construct::OpenMp,
        }
    }

    pub fn selection(&self) -> Option<Selection> {
        match self {
            Opening::SelectCase(_) => Some(Selection::Case),
            Opening::SelectType(_) => Some(Selection::Type),
            Opening::SelectRank(_) => Some(Selection::Rank),
            _ => None,
        }
    }
}

/// What a `SELECT` goes by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Case,
    Type,
    Rank,
}

/// `name => selector`. Where a name stands alone, it is both.
#[derive(Clone, Debug)]
pub struct Association {
    pub name: Name,
    pub selector: Expr,
}

#[derive(Clone, Debug)]
pub enum LoopControl {
    /// The variable, and its start, end and any step.
    Counted(Name, Vec<Expr>),
    While(Expr),
    Concurrent(Concurrent, Vec<Locality>),
    Forever,
}

/// The parentheses after `FORALL` or `DO CONCURRENT`.
#[derive(Clone, Debug)]
pub struct Concurrent {
    pub ty: Option<Box<TypeSpec>>,
    /// Each with its start, end and any step.
    pub indices: Vec<(Name, Vec<Expr>)>,
    pub mask: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Locality {
    Local(Vec<Name>),
    LocalInit(Vec<Name>),
    Shared(Vec<Name>),
    /// With a function's name, or an operator's generic name.
    Reduce(Name, Vec<Name>),
    DefaultNone,
}

/// The parser has checked that it suits its construct.
#[derive(Clone, Debug)]
pub enum Branch {
    /// `ELSE IF`.
    When(Expr),
    Else,
    ElseWhere(Option<Expr>),
    Case(Vec<Expr>),
    TypeIs(TypeSpec),
    ClassIs(TypeSpec),
    /// A constant, or `*`.
    Rank(Expr),
    Default(Selection),
}
