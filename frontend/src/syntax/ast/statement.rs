//! One statement as the grammar gives it, before it has a place in the tree.

use oxyc_ir::source::Span;

use super::action::Action;
use super::construct::{Branch, Construct, Opening};
use super::declaration::{Attribute, DataSet, Entity, Rename};
use super::directive::Directive;
use super::expr::{Label, Name};
use super::header::{Header, UnitKind};
use super::openmp::OpenMp;
use super::tree::{Declaration, Mention};

#[derive(Debug)]
pub struct Statement {
    pub label: Option<Label>,
    pub kind: StatementKind,
    pub span: Span,
    /// Every name in it, even if it could not be parsed. A directive has none.
    pub mentions: Vec<Mention>,
}

#[derive(Debug)]
pub enum StatementKind {
    Header(Header),
    Entry(Header),
    Contains,
    /// That of a type, an interface or an enumeration is still empty.
    Declaration(Declaration),
    Member(Member),
    Data(Vec<DataSet>),
    Format(Vec<u8>),
    Include(Vec<u8>),
    Action(Action),
    /// With the construct's name.
    Open(Option<Name>, Opening),
    /// With the name that it repeats.
    Branch(Branch, Option<Name>),
    End(Ending, Option<Name>),
    Directive(Directive),
    OpenMp(OpenMp),
    Comment(String),
}

/// A statement that can stand only in a definition.
#[derive(Debug)]
pub enum Member {
    Sequence,
    /// `PROCEDURE` with no parentheses, in a type or an interface.
    Procedures(Vec<Attribute>, Vec<Rename>),
    Final(Vec<Name>),
    Enumerators(Vec<Entity>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// `None` for `END` alone.
    Unit(Option<UnitKind>),
    Definition(Definition),
    Construct(Construct),
}

/// A declaration of several statements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Definition {
    Type,
    Interface,
    Enum,
}
