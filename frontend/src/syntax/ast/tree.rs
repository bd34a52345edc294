//! What statements nest into: units, their specifications, and blocks. Each of these can hold the others.

use std::collections::HashMap;

use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::Span;

use super::action::Action;
use super::construct::{Branch, Opening};
use super::declaration::{Attribute, Binding, DataSet, Entity, Generic, Import, ListItem, Use};
use super::directive::{Clause, LoopDirective, Placement};
use super::expr::{Expr, Label, Name, Section, TypeSpec};
use super::header::Header;
use super::openmp::OpenMp;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub units: Vec<Unit>,
    pub host_routines: Vec<String>,
    pub pure_routines: Vec<String>,
    pub has_directives: bool,
}

/// A program unit, a contained procedure or an interface body.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// A main program need have none.
    pub header: Option<Header>,
    pub entries: Vec<Header>,
    pub specification: Specification,
    /// The names in its `HOST` and `PURE` declarations.
    pub foreign_names: Vec<Name>,
    pub body: Vec<Node>,
    /// Its `CONTAINS` statement.
    pub contains: Option<Span>,
    pub contained: Vec<Unit>,
    pub labels: HashMap<u32, (Target, Span)>,
    /// What the `ASSIGN` statements give to each variable.
    pub assigned: HashMap<String, Vec<Label>>,
    /// Every name in its own statements.
    pub mentions: Vec<Mention>,
    pub layout: UnitLayout,
    pub span: Span,
    pub comments: Vec<(Span, String)>,
}

impl Unit {
    /// Itself, and then each procedure that it contains, at any depth.
    pub fn with_contained(&self) -> Vec<&Unit> {
        [self].into_iter().chain(self.contained.iter().flat_map(Unit::with_contained)).collect()
    }
}

/// What a unit, a `BLOCK` or a type declares, in the order written. Each has the span of its first statement.
#[derive(Clone, Debug, Default)]
pub struct Specification {
    pub declarations: Vec<(Declaration, Span)>,
    pub data: Vec<(DataSet, Span)>,
    pub placements: Vec<(oxyc_ir::Class, Placement)>,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Use(Use),
    Import(Import),
    /// Each type with its letters.
    Implicit(Vec<(TypeSpec, Vec<Expr>)>),
    ImplicitNone {
        types: bool,
        externals: bool,
    },
    /// Of variables, components or procedures.
    Typed(TypeSpec, Vec<Attribute>, Vec<Entity>),
    /// A statement such as `SAVE` or `INTENT(IN) a`. With no items it is for the whole scope.
    Attribute(Attribute, Vec<ListItem>),
    Parameter(Vec<Expr>),
    Equivalence(Vec<Vec<Expr>>),
    Common(Vec<ListItem>),
    Namelist(Vec<ListItem>),
    /// Each pointer with what it points to.
    CrayPointers(Vec<(Name, Section)>),
    Generic(Generic),
    Type(Box<TypeDefinition>),
    Interface(Interface),
    /// The enumerators, with any values.
    Enum(Vec<Entity>),
    /// One that could not be parsed, with the names in it.
    Broken(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct TypeDefinition {
    pub name: Name,
    pub attributes: Vec<Attribute>,
    pub parameters: Vec<Name>,
    pub is_sequence: bool,
    /// Whether `PRIVATE` stands alone before `CONTAINS`, and after it.
    pub has_private_components: bool,
    pub has_private_bindings: bool,
    /// Its declarations are [`Declaration::Typed`] or [`Declaration::Broken`].
    pub components: Specification,
    pub bindings: Vec<Binding>,
    pub generics: Vec<Generic>,
    pub finals: Vec<Name>,
}

impl TypeDefinition {
    pub fn new(name: Name, attributes: Vec<Attribute>, parameters: Vec<Name>) -> TypeDefinition {
        TypeDefinition {
            name,
            attributes,
            parameters,
            is_sequence: false,
            has_private_components: false,
            has_private_bindings: false,
            components: Specification::default(),
            bindings: Vec::new(),
            generics: Vec::new(),
            finals: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub is_abstract: bool,
    /// Of a generic one.
    pub name: Option<Name>,
    pub bodies: Vec<Unit>,
    /// Those in its `MODULE PROCEDURE` and `PROCEDURE` statements.
    pub procedures: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub name: Name,
    pub kind: MentionKind,
}

/// What the tokens beside a name suggest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MentionKind {
    Plain,
    /// It follows `CALL`, or a parenthesis follows it.
    Applied,
    /// It is no name of the scope: it follows `%`, or it stands in parentheses and `=` follows it.
    Keyword,
}

/// What a label stands on.
#[derive(Clone, Debug)]
pub enum Target {
    Executable,
    Format(Vec<u8>),
    Other,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Label(u32),
    /// By its place among the unit's entries.
    Entry(usize),
    Action(Action),
    Block(Box<Block>),
    Broadcast(Vec<Section>),
    Distribute(Vec<Section>),
    /// One that opens nothing.
    OpenMp(Box<OpenMp>),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Option<Name>,
    pub opening: Opening,
    pub directive: Option<(LoopDirective, Span)>,
    /// The clauses that stand alone before a loop.
    pub clauses: Vec<Clause>,
    /// Of a region, or of a loop.
    pub openmp: Option<Box<OpenMp>>,
    /// It is empty unless this is a `BLOCK`.
    pub specification: Specification,
    /// What comes before any branch.
    pub body: Vec<Node>,
    pub branches: Vec<(Branch, Span, Vec<Node>)>,
    /// Of a `DO`: its last statement is a `CONTINUE` that also ends a loop inside it.
    pub shares_continue: bool,
    pub span: Span,
}

impl Block {
    /// The label of a loop's last statement.
    pub fn terminal(&self) -> Option<u32> {
        if let Opening::Do(Some(label), _) = self.opening { Some(label.number) } else { None }
    }
}
