//! Expressions with their types and ranks.

use std::sync::Arc;

use oxyc_ir::source::Span;
use oxyc_ir::{Const, Side, Type};

use super::ids::SymbolId;
use crate::builder::{ConstantArray, Operation};
use crate::intrinsic::{Function, Specific};

#[derive(Clone)]
pub struct Expr {
    /// A typeless constant has the type that it takes where nothing gives it another.
    pub ty: Type,
    /// 0 for a scalar.
    pub rank: usize,
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    Constant(Constant),
    ConstantArray(Arc<ConstantArray>),
    /// Its values have its type. Strings come with their length.
    Constructor(Vec<Entries>, Option<Box<Expr>>),
    /// A value of a derived type, by its components. A default value leaves out those that have none.
    Structure(Vec<Option<Expr>>),
    Designator(Designator),
    /// A part of an array that is no variable.
    Part(Box<Expr>, Vec<Subscript>),
    /// An array's extent in a dimension (from 0), where no declaration gives that. No element is evaluated for it.
    Extent(Box<Expr>, usize),
    /// The lower bound of an allocatable or pointer component in a dimension (from 0).
    Lower(Box<Expr>, usize),
    /// The value of an [`Entity::Associate`](super::Entity::Associate).
    Associate(SymbolId),
    /// A bound of an array's dimension (from 0) that is not constant.
    Bound(SymbolId, usize, Side),
    /// The length of a character variable or dummy function that is not constant.
    Length(SymbolId),
    /// Whether an allocatable or a pointer has storage.
    IsSet(Box<Expr>),
    /// Whether a pointer is associated with a target.
    Associated(Box<[Expr; 2]>),
    /// No storage. It stands only for a pointer or an allocatable that is a component or an argument.
    Null,
    /// That of a variable's first element, as a `LONG`.
    Address(Box<Expr>),
    /// A scalar, or an array of assumed size, at an address. A string comes with its length. It is only a pointer's target.
    At(Box<Expr>, Option<Box<Expr>>),
    IsContiguous(Box<Expr>),
    /// That of the argument of an assumed-rank dummy, as a `LONG`.
    Rank(SymbolId),
    /// That of a procedure, as a `LONG`.
    Entry(Procedure),
    /// The address of the procedure that an object's dynamic type has for the binding of this number.
    Binding(Box<Expr>, usize),
    /// How an object's dynamic type stands to a type.
    IsType(Box<Expr>, Kinship, Type),
    /// The same, to the dynamic type of a second object.
    IsTypeOf(Box<[Expr; 2]>, Kinship),
    /// The size of one element of a polymorphic object, as a `LONG`.
    DynamicSize(Box<Expr>),
    /// Whether an optional dummy is there.
    Present(SymbolId),
    Operation(Operation, Vec<Expr>),
    /// With the length of a character result.
    Call(Box<Call>, Option<Box<Expr>>),
    /// Its arguments have the types of its dummies.
    StatementFunction(SymbolId, Vec<Expr>),
    /// Its arguments are in the order of the dummies. A kind has been used up.
    Intrinsic(&'static Function, Vec<Option<Argument>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kinship {
    Same,
    /// Or is the same.
    Extends,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Or a logical value.
    Number(Const),
    String(Vec<u8>),
    /// A string of kind 4, as its bytes.
    Ucs4(Vec<u8>),
    /// This and the next are typeless: they take the type of what they meet. No statement holds one.
    Hollerith(Vec<u8>),
    Bits(u128),
}

/// An item of an array constructor.
#[derive(Clone)]
pub enum Entries {
    Value(Expr),
    ImpliedDo(Box<IndexRange>, Vec<Entries>),
}

/// An index that belongs to one construct or constructor, and its start, end and step, which have its type.
#[derive(Clone)]
pub struct IndexRange {
    pub index: SymbolId,
    pub bounds: [Expr; 3],
}

/// A variable or a component, or an element or a section of one.
#[derive(Clone)]
pub struct Designator {
    /// Of a component: the value that it is selected from.
    pub parent: Option<Box<Expr>>,
    pub symbol: SymbolId,
    /// None at all for a scalar or a whole array.
    pub subscripts: Vec<Subscript>,
    /// With any substring's range that follows a scalar's name.
    pub span: Span,
}

#[derive(Clone)]
pub enum Subscript {
    /// A scalar or a vector.
    Index(Expr),
    /// First, last and stride.
    Triplet(Box<[Option<Expr>; 3]>),
}

#[derive(Clone)]
pub struct Call {
    pub callee: Procedure,
    /// In the order of the dummies.
    pub args: Vec<Actual>,
}

#[derive(Clone)]
pub enum Procedure {
    /// Or a module procedure, or an internal one.
    External(SymbolId),
    Dummy(SymbolId),
    /// The one at an address. It is called as the symbol would be.
    At(SymbolId, Box<Expr>),
    /// Only as an argument, with where it is named.
    Intrinsic(Specific, Span),
}

/// An argument of an external or dummy procedure.
#[derive(Clone)]
pub enum Actual {
    /// The address of a variable, or of a copy of any other value.
    Reference(Expr),
    /// `%VAL`, or for a dummy that has the `VALUE` attribute.
    Value(Expr),
    Hollerith(Vec<u8>),
    /// A character function comes with its length.
    Procedure(Procedure, Option<Expr>),
    /// For an optional dummy of this type.
    Absent(Type),
}

/// An argument of an intrinsic.
#[derive(Clone)]
pub enum Argument {
    /// Of any rank.
    Value(Expr),
    /// It may be a whole array.
    Variable(Expr),
    Procedure(Procedure, Option<Expr>),
}

impl Expr {
    pub fn scalar(ty: Type, kind: ExprKind, span: Span) -> Expr {
        Expr { ty, rank: 0, kind, span }
    }

    pub fn number(ty: Type, value: Const, span: Span) -> Expr {
        Expr::scalar(ty, ExprKind::Constant(Constant::Number(value)), span)
    }

    pub fn int(ty: Type, value: i64, span: Span) -> Expr {
        Expr::number(ty, Const::Int(value), span)
    }

    pub fn string(bytes: Vec<u8>, span: Span) -> Expr {
        Expr::scalar(Type::Char, ExprKind::Constant(Constant::String(bytes)), span)
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        if let ExprKind::Constant(constant) = &self.kind { Some(constant) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Constant::Number(Const::Int(value)) = self.as_constant()? { Some(*value) } else { None }
    }

    pub fn as_string(&self) -> Option<&[u8]> {
        if let Constant::String(bytes) | Constant::Ucs4(bytes) = self.as_constant()? {
            Some(bytes)
        } else {
            None
        }
    }

    /// Whether it is a constant of any rank.
    pub fn is_constant(&self) -> bool {
        matches!(self.kind, ExprKind::Constant(_) | ExprKind::ConstantArray(_))
    }

    /// Whether it is an array that is only a part of a variable.
    pub fn is_section(&self) -> bool {
        self.rank > 0 && self.designator().is_some() && self.as_whole().is_none()
    }

    /// The variable, if it is all of one.
    pub fn as_whole(&self) -> Option<&Designator> {
        let ExprKind::Designator(designator) = &self.kind else { return None };
        (designator.subscripts.is_empty() && designator.parent.is_none()).then_some(designator)
    }

    /// Whether it is a string component or a part of a complex variable. Each mention of one is a new variable of the IR.
    pub fn has_own_variable(&self) -> bool {
        let parent = self.designator().and_then(|part| part.parent.as_ref());
        parent.is_some_and(|parent| self.ty == Type::Char || !parent.ty.is_record())
    }

    pub fn is_hollerith(&self) -> bool {
        matches!(self.as_constant(), Some(Constant::Hollerith(_)))
    }

    /// `None` if it is typeless.
    pub fn own_type(&self) -> Option<Type> {
        let is_typeless = matches!(self.as_constant(), Some(Constant::Hollerith(_) | Constant::Bits(_)));
        (!is_typeless).then_some(self.ty)
    }

    /// What it is, or is a substring of, if that is storage.
    pub fn designator(&self) -> Option<&Designator> {
        match &self.kind {
            ExprKind::Designator(designator) => Some(designator),
            ExprKind::Operation(Operation::Substring, operands) => operands[0].designator(),
            _ => None,
        }
    }

    /// The first expression in it that passes a test, the arguments of procedures aside.
    pub fn find(&self, test: &impl Fn(&Expr) -> bool) -> Option<&Expr> {
        if test(self) {
            return Some(self);
        }
        match &self.kind {
            ExprKind::Operation(_, operands) | ExprKind::StatementFunction(_, operands) => {
                operands.iter().find_map(|operand| operand.find(test))
            }
            ExprKind::Designator(designator) => designator
                .parent
                .as_deref()
                .into_iter()
                .chain(designator.parts())
                .find_map(|part| part.find(test)),
            ExprKind::Structure(values) => values.iter().flatten().find_map(|value| value.find(test)),
            ExprKind::Associated(pair) | ExprKind::IsTypeOf(pair, _) => {
                pair.iter().find_map(|value| value.find(test))
            }
            ExprKind::Part(array, subscripts) => subscripts
                .iter()
                .flat_map(Subscript::parts)
                .chain([&**array])
                .find_map(|part| part.find(test)),
            ExprKind::Constructor(items, _) => items.iter().find_map(|item| item.find(test)),
            ExprKind::Intrinsic(_, args) => args.iter().flatten().find_map(|arg| match arg {
                Argument::Value(inner) | Argument::Variable(inner) => inner.find(test),
                Argument::Procedure(..) => None,
            }),
            _ => None,
        }
    }
}

impl Designator {
    pub fn whole(symbol: SymbolId, span: Span) -> Designator {
        Designator { parent: None, symbol, subscripts: Vec::new(), span }
    }

    /// The variable that it is a part of. For a part of a constant, it is the outermost component.
    pub fn root(&self) -> SymbolId {
        self.parent.as_ref().and_then(|parent| parent.designator()).map_or(self.symbol, Designator::root)
    }

    /// Whether it is all of a variable, or of one record's component, so that it has the bounds that are declared.
    pub fn has_own_bounds(&self) -> bool {
        self.subscripts.is_empty() && self.parent.as_ref().is_none_or(|parent| parent.rank == 0)
    }

    /// Itself, and then each designator that it is a component of.
    pub fn path(&self) -> impl Iterator<Item = &Designator> {
        std::iter::successors(Some(self), |part| part.parent.as_ref()?.designator())
    }

    /// Whether a subscript is a vector, so that its elements lie at no even steps.
    pub fn has_vector(&self) -> bool {
        self.path().flat_map(Designator::parts).any(|part| part.rank > 0)
    }

    /// The expressions in its subscripts.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.subscripts.iter().flat_map(Subscript::parts)
    }
}

impl Procedure {
    /// The symbol that has its interface, if it has one.
    pub fn symbol(&self) -> Option<SymbolId> {
        match *self {
            Procedure::External(id) | Procedure::Dummy(id) | Procedure::At(id, _) => Some(id),
            Procedure::Intrinsic(..) => None,
        }
    }
}

impl Subscript {
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let parts = match self {
            Subscript::Index(index) => [Some(index), None, None],
            Subscript::Triplet(parts) => parts.each_ref().map(Option::as_ref),
        };
        parts.into_iter().flatten()
    }

    /// How many dimensions it gives to a section.
    pub fn rank(&self) -> usize {
        if let Subscript::Index(index) = self { index.rank } else { 1 }
    }
}

impl Entries {
    fn find(&self, test: &impl Fn(&Expr) -> bool) -> Option<&Expr> {
        match self {
            Entries::Value(value) => value.find(test),
            Entries::ImpliedDo(range, items) => {
                let bound = range.bounds.iter().find_map(|bound| bound.find(test));
                bound.or_else(|| items.iter().find_map(|item| item.find(test)))
            }
        }
    }
}
