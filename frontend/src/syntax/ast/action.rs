//! The executable statements that open no block.

use super::construct::Concurrent;
use super::expr::{Expr, ExprKind, Label, Name, TypeSpec};

#[derive(Clone, Debug)]
pub enum Action {
    /// Or the definition of a statement function.
    Assignment(Expr, Expr),
    /// Any new bounds are the ranges in the pointer's last list.
    PointerAssignment(Expr, Expr),
    Assign(Label, Name),
    /// The callee is a name, or a component with no list of its own.
    Call(Expr, Vec<Expr>),
    Allocate(Option<Box<TypeSpec>>, Allocation),
    Deallocate(Allocation),
    Nullify(Vec<Expr>),
    /// With its assignment.
    Where(Expr, Box<Action>),
    /// With its assignment, or pointer assignment.
    Forall(Concurrent, Box<Action>),
    /// With what stands in its parentheses.
    Image(ImageControl, Vec<Expr>),
    Continue,
    Cycle(Option<Name>),
    Exit(Option<Name>),
    Goto(Label),
    ComputedGoto(Vec<Label>, Expr),
    AssignedGoto(Name),
    ArithmeticIf(Expr, [Label; 3]),
    If(Expr, Box<Action>),
    /// The control list and the items.
    Io(Verb, Vec<Expr>, Vec<Expr>),
    Return(Option<Expr>),
    /// With its code, and what follows `QUIET=`.
    Halt(Halt, Option<Expr>, Option<Expr>),
    /// One that could not be parsed.
    Broken,
}

impl Action {
    /// The labels that it names.
    pub fn labels(&self) -> Vec<Label> {
        match self {
            Action::Assign(label, _) | Action::Goto(label) => vec![*label],
            Action::ComputedGoto(labels, _) => labels.clone(),
            Action::ArithmeticIf(_, labels) => labels.to_vec(),
            Action::If(_, action) => action.labels(),
            Action::Call(_, args) => {
                let exit = |arg: &Expr| {
                    if let ExprKind::AlternateReturn(label) = arg.kind { Some(label) } else { None }
                };
                args.iter().filter_map(exit).collect()
            }
            Action::Io(_, control, _) => {
                let label = |(position, item): (usize, &Expr)| match &item.kind {
                    ExprKind::Keyword(word, value)
                        if ["fmt", "err", "end", "eor"].contains(&word.text.as_str()) =>
                    {
                        value.as_label()
                    }
                    _ => item.as_label().filter(|_| position == 1),
                };
                control.iter().enumerate().filter_map(label).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Read,
    Write,
    Open,
    Close,
    Inquire,
    Rewind,
    Backspace,
    Endfile,
    Flush,
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Stop,
    ErrorStop,
    Pause,
}

#[derive(Clone, Debug)]
pub struct Allocation {
    /// The bounds to allocate are an object's last list.
    pub objects: Vec<Expr>,
    pub stat: Option<Box<Expr>>,
    pub errmsg: Option<Box<Expr>>,
    pub source: Option<Box<Expr>>,
    pub mold: Option<Box<Expr>>,
}

/// The statements that concern the images of a coarray program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageControl {
    SyncAll,
    SyncImages,
    SyncMemory,
    SyncTeam,
    Lock,
    Unlock,
    EventPost,
    EventWait,
    FormTeam,
    FailImage,
}
