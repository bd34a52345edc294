//! The statements that start a program unit or an `ENTRY`.

use oxyc_ir::source::Span;

use super::expr::{Expr, Name, TypeSpec};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnitKind {
    Program,
    Subroutine,
    Function,
    BlockData,
    Module,
    Submodule,
    /// `MODULE PROCEDURE name`, whose interface says what it is and declares its dummy arguments.
    ModuleProcedure,
}

impl UnitKind {
    /// What follows `END`.
    pub fn word(self) -> &'static str {
        match self {
            UnitKind::Program => "PROGRAM",
            UnitKind::Subroutine => "SUBROUTINE",
            UnitKind::Function => "FUNCTION",
            UnitKind::BlockData => "BLOCK DATA",
            UnitKind::Module => "MODULE",
            UnitKind::Submodule => "SUBMODULE",
            UnitKind::ModuleProcedure => "PROCEDURE",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Header {
    pub kind: UnitKind,
    pub name: Option<Name>,
    /// `None` for `*`.
    pub params: Vec<Option<Name>>,
    pub ty: Option<TypeSpec>,
    pub result: Option<Name>,
    pub prefixes: Prefixes,
    pub bind: Option<Bind>,
    /// Of a submodule: its module, and then any parent submodule.
    pub ancestors: Vec<Name>,
}

impl Header {
    pub fn new(kind: UnitKind, name: Option<Name>, params: Vec<Option<Name>>) -> Header {
        let (prefixes, ancestors) = (Prefixes::default(), Vec::new());
        Header { kind, name, params, ty: None, result: None, prefixes, bind: None, ancestors }
    }

    /// The name of a module. That of a submodule follows its module's and a `$`.
    pub fn module_name(&self) -> Option<String> {
        let own = &self.name.as_ref()?.text;
        match self.kind {
            UnitKind::Module => Some(own.clone()),
            UnitKind::Submodule => Some(format!("{}${own}", self.ancestors.first()?.text)),
            _ => None,
        }
    }

    /// The same, of what a submodule extends.
    pub fn parent_name(&self) -> Option<Name> {
        let names: Vec<_> = self.ancestors.iter().map(|name| name.text.as_str()).collect();
        Some(Name { text: names.join("$"), span: self.ancestors.last()?.span })
    }
}

/// The words before `SUBROUTINE` or `FUNCTION`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prefixes {
    pub recursive: bool,
    pub non_recursive: bool,
    pub pure: bool,
    pub impure: bool,
    pub elemental: bool,
    pub module: bool,
}

/// `BIND(C)`.
#[derive(Clone, Debug)]
pub struct Bind {
    /// What follows `NAME=`.
    pub name: Option<Expr>,
    pub span: Span,
}
