//! The parts of declarations.

use oxyc_ir::source::Span;

use super::expr::{Expr, Name};
use super::header::Bind;

/// Of an entity, a type, a component or a binding. The parser does not check that it suits its place.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum AttributeKind {
    Abstract,
    Allocatable,
    Asynchronous,
    Bind(Bind),
    /// In a `CODIMENSION` statement it is empty, and each name has its own cobounds.
    Codimension(Vec<Expr>),
    Contiguous,
    Deferred,
    /// In a `DIMENSION` statement it is empty, and each name has its own bounds.
    Dimension(Vec<Expr>),
    Extends(Name),
    External,
    Intent(Intent),
    Intrinsic,
    Kind,
    Len,
    NonOverridable,
    NoPass,
    Optional,
    Parameter,
    Pass(Option<Name>),
    Pointer,
    Private,
    Protected,
    Public,
    Save,
    Target,
    Value,
    Volatile,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    In,
    Out,
    InOut,
}

/// A name that is declared, with any bounds and cobounds.
#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Name,
    pub list: Option<Vec<Expr>>,
    pub cobounds: Option<Vec<Expr>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub declarator: Declarator,
    pub size: Option<Expr>,
    pub initial: Option<Initializer>,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    Value(Expr),
    /// What follows `=>`.
    Target(Expr),
    Data(Vec<DataValue>),
}

#[derive(Clone, Debug)]
pub enum ListItem {
    /// A name between slashes, empty for blank `COMMON`.
    Group(Name),
    Member(Declarator),
}

#[derive(Clone, Debug)]
pub struct DataSet {
    pub objects: Vec<Expr>,
    pub values: Vec<DataValue>,
}

#[derive(Clone, Debug)]
pub struct DataValue {
    pub repeat: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub module: Name,
    /// `true` for `INTRINSIC`, and `false` for `NON_INTRINSIC`.
    pub is_intrinsic: Option<bool>,
    pub only: bool,
    pub names: Vec<Rename>,
}

/// `local => original`. Where one name is written, it is both.
#[derive(Clone, Debug)]
pub struct Rename {
    pub local: Name,
    pub original: Name,
}

#[derive(Clone, Debug)]
pub enum Import {
    /// `IMPORT` alone, or `IMPORT, ALL`.
    All,
    Names(Vec<Name>),
    /// `IMPORT, ONLY:`. With no names it is `IMPORT, NONE`.
    Only(Vec<Name>),
}

/// A type-bound procedure.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Name,
    /// The procedure, or the interface of a `DEFERRED` one.
    pub procedure: Name,
    pub attributes: Vec<Attribute>,
}

/// A `GENERIC` statement.
#[derive(Clone, Debug)]
pub struct Generic {
    pub name: Name,
    pub attributes: Vec<Attribute>,
    pub specifics: Vec<Name>,
}
