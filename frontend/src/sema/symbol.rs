//! What a name stands for.

use std::sync::Arc;

use oxyc_ir::source::Span;
use oxyc_ir::{Distribution, Initial, Type};

use super::expr::Expr;
use super::ids::{ScopeId, SymbolId};
use super::stmt::Block;
pub use crate::syntax::ast::Intent;

pub struct Symbol {
    /// In lower case. That of a `COMMON` block stands between slashes.
    pub name: String,
    pub scope: ScopeId,
    /// Where it gets its dimensions, or else its type, or else is first met.
    pub span: Span,
    pub entity: Entity,
    pub attributes: Attributes,
    /// The number of dimensions that are declared.
    pub rank: usize,
    /// The external or intrinsic procedure of this name that it refers to. For a result, its function.
    pub procedure: Option<SymbolId>,
    /// Its declaration has an error, so its uses draw no more.
    pub is_broken: bool,
    /// Of a procedure that has an explicit one.
    pub interface: Option<Arc<Interface>>,
    /// The IR's name for a procedure or a module's variable, where its own name does not give that.
    pub linked_as: Option<String>,
    /// Of an internal procedure: the host's variables that it is given with each call.
    pub captures: Vec<SymbolId>,
    /// The type of an external function that a module declares.
    pub result_type: Option<Type>,
    /// Of a component that points to a procedure: the position of the dummy that is given the object.
    pub pass: Option<usize>,
    /// Of a coarray, if they are constant: the lower and upper cobounds on one image.
    pub cobounds: Vec<[i64; 2]>,
    /// Of a static variable whose initial value is more than static data can hold.
    pub start: Option<Start>,
}

/// What gives a variable its initial value as the program runs.
pub struct Start {
    /// A static logical variable, which says that this has been done.
    pub flag: SymbolId,
    pub statements: Block,
}

/// What a caller knows of a procedure.
pub struct Interface {
    /// `None` for an alternate return.
    pub dummies: Vec<Option<SymbolId>>,
    pub result: Option<SymbolId>,
    pub is_pure: bool,
    pub is_elemental: bool,
    /// `BIND(C)`.
    pub is_interoperable: bool,
}

pub struct DerivedType {
    pub ty: Type,
    /// Each component is a variable there.
    pub scope: ScopeId,
    /// A structure of the components' defaults, if there are any.
    pub default: Option<Expr>,
    /// The type that it extends, which is its first component.
    pub parent: Option<Type>,
    pub is_abstract: bool,
    /// What tells it from all other types, in every file alike.
    pub identity: String,
    /// Those of its parent come first, in their places.
    pub bindings: Vec<Binding>,
    /// Each generic binding, with the numbers of its specific ones.
    pub generics: Vec<(String, Vec<usize>)>,
    pub finals: Vec<SymbolId>,
}

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    /// Of a deferred one, it only gives the interface.
    pub procedure: SymbolId,
    /// The position of the dummy that is given the object.
    pub pass: Option<usize>,
    pub is_deferred: bool,
    pub may_be_overridden: bool,
    /// The module outside which it cannot be named.
    pub private_to: Option<ScopeId>,
    pub span: Span,
}

/// A name, an operator or assignment that stands for several procedures.
#[derive(Clone, Default)]
pub struct Generic {
    pub specifics: Vec<SymbolId>,
    /// What else has its name: one of the specifics, or a type.
    pub homonym: Option<SymbolId>,
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub dummy: bool,
    /// It holds the value of the function or of one of its entries.
    pub result: bool,
    pub saved: bool,
    /// It is a string of kind 4. Its length counts bytes, like that of any other.
    pub ucs4: bool,
    pub external: bool,
    pub intrinsic: bool,
    pub in_common: bool,
    pub equivalenced: bool,
    pub intent: Option<Intent>,
    pub optional: bool,
    pub value: bool,
    pub target: bool,
    pub allocatable: bool,
    pub contiguous: bool,
    /// To data. A pointer to a procedure is a `LONG` variable that is `callable`.
    pub pointer: bool,
    pub callable: bool,
    /// It is declared with `CLASS`.
    pub polymorphic: bool,
    pub deferred_length: bool,
    /// It has the greatest rank there is, with an extent of 1 in the dimensions that its argument lacks.
    pub assumed_rank: bool,
    /// It is a construct's name for a selector.
    pub associate: bool,
    /// It lies where a dope vector says: it is allocatable, a pointer, polymorphic, of assumed shape, an associate
    /// name or a function's array.
    pub described: bool,
    /// Of such a dummy: it has bounds of its own, so it takes the elements of its argument as they lie in storage.
    pub explicit_shape: bool,
    /// Of such a dummy: it is passed in a C descriptor.
    pub for_c: bool,
    pub protected: bool,
    pub volatile: bool,
    /// See [`Var::thread_safe`](oxyc_ir::Var::thread_safe).
    pub thread_safe: bool,
    /// Of a `VALUE` dummy that is passed by address: its caller makes the copy.
    pub copied: bool,
    /// Of an internal procedure that has captures and is passed on. It then finds them in a frame.
    pub framed: bool,
    /// It comes from a module of gfortran's, or is a dummy of a procedure that gfortran may have compiled.
    pub foreign: bool,
    /// Of a dummy that takes the address of any data, as gfortran's `NO_ARG_CHECK` asks.
    pub unchecked: bool,
    /// Of a component.
    pub private: bool,
    /// It is static, and units other than its own reach it: it is a module's, or an internal procedure uses it.
    pub global: bool,
}

pub enum Entity {
    /// A name that is only typed is decided by its first use.
    Undecided,
    Variable(Variable),
    Constant(Expr),
    /// It stands for a value that its scope gives it: a statement function's dummy, a selector, or an index that
    /// belongs to one construct.
    Associate(Type),
    /// With its body, if it has been used. An unused one is not checked.
    StatementFunction(Option<StatementFunction>),
    /// Its members, each with where it is listed.
    Namelist(Vec<(SymbolId, Span)>),
    /// A program unit, or an external or intrinsic procedure.
    Procedure,
    /// A character function comes with its length.
    DummyProcedure {
        has_length: bool,
    },
    CommonBlock,
    Generic(Generic),
    Type(DerivedType),
    /// It has an interface and nothing else.
    AbstractInterface,
    Module,
    /// A name that two modules give to different things.
    Ambiguous([SymbolId; 2]),
    /// A name that `ASSOCIATE` gives to part of a variable. Its subscripts do not change.
    Alias(Expr),
}

pub struct Variable {
    pub ty: Type,
    /// Of a string. `None` for `*`.
    pub length: Option<Expr>,
    pub dims: Vec<Dim>,
    pub storage: Storage,
    /// What `DATA` gives it, by byte offsets from its own start.
    pub initial: Vec<Initial>,
    pub distribution: Option<Distribution>,
}

pub struct Dim {
    pub lower: Expr,
    /// `None` for `*`.
    pub upper: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Local,
    Static,
    Dummy,
    /// A local whose size is not constant.
    Automatic,
    /// At a byte offset in one of its unit's areas.
    Area(usize, u64),
    /// At the address that this Cray pointer holds.
    Pointee(SymbolId),
}

pub struct StatementFunction {
    pub dummies: Vec<SymbolId>,
    /// Converted to the function's type.
    pub body: Expr,
}

impl Attributes {
    /// Whether it may be given other storage, or have none.
    pub fn is_movable(self) -> bool {
        self.allocatable || self.pointer
    }

    /// That of its dope vector, if it has one.
    pub fn role(self) -> oxyc_ir::Role {
        match () {
            () if self.allocatable => oxyc_ir::Role::Allocatable,
            () if self.pointer || self.associate => oxyc_ir::Role::Pointer,
            () => oxyc_ir::Role::Assumed,
        }
    }

    /// Whether its lower bounds too are those in its dope vector.
    pub fn has_deferred_shape(self) -> bool {
        self.is_movable() || self.associate
    }
}

impl Symbol {
    pub(super) fn new(name: &str, scope: ScopeId, span: Span) -> Symbol {
        let (entity, attributes) = (Entity::Undecided, Attributes::default());
        Symbol {
            name: name.to_owned(),
            scope,
            span,
            entity,
            attributes,
            rank: 0,
            procedure: None,
            is_broken: false,
            interface: None,
            linked_as: None,
            captures: Vec::new(),
            result_type: None,
            pass: None,
            cobounds: Vec::new(),
            start: None,
        }
    }

    /// What the IR calls a procedure.
    pub fn linked_name(&self) -> &str {
        self.linked_as.as_ref().unwrap_or(&self.name)
    }

    pub fn is_internal(&self) -> bool {
        oxyc_ir::split_module(self.linked_name()).1.contains('$') && self.linked_as.is_some()
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.entity, Entity::Undecided) && !self.is_broken
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let Entity::Variable(variable) = &self.entity { Some(variable) } else { None }
    }
}

impl Variable {
    /// A local one.
    pub fn scalar(ty: Type) -> Variable {
        let (dims, initial) = (Vec::new(), Vec::new());
        Variable { ty, length: None, dims, storage: Storage::Local, initial, distribution: None }
    }

    /// The size of one element, if it is constant.
    pub fn element_bytes(&self) -> Option<u64> {
        match self.ty {
            Type::Char => Some(self.length.as_ref()?.as_int()?.max(0) as u64),
            ty => Some(ty.bytes()),
        }
    }

    /// The number of elements, if it is constant.
    pub fn elements(&self) -> Option<u64> {
        self.dims.iter().try_fold(1u64, |count, dim| count.checked_mul(dim.extent()?))
    }

    pub fn bytes(&self) -> Option<u64> {
        self.elements()?.checked_mul(self.element_bytes()?)
    }
}

impl Dim {
    /// The number of elements, if it is constant.
    pub fn extent(&self) -> Option<u64> {
        let last = self.upper.as_ref()?.as_int()?.checked_sub(self.lower.as_int()?)?;
        Some(last.checked_add(1)?.max(0) as u64)
    }
}
