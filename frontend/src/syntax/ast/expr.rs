//! Names, expressions, and the types that stand in them and in declarations.

use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Type};

use crate::options::Options;

/// In lower case. A generic specification is a name too, with one spelling for each: `operator(==)`,
/// `operator(.cross.)`, `assignment(=)`, `read(formatted)`.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub number: u32,
    pub span: Span,
}

/// An expression, or anything else that may stand in a list in parentheses.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of its tree.
    pub depth: u32,
}

/// A name, with the list in parentheses after it if it has one.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: Name,
    pub list: Option<Vec<Expr>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// As it is spelt, with any kind after `_`.
    Number(String),
    /// With its kind, which may be empty.
    Logical(bool, String),
    /// With its kind, which may be empty.
    /// If the last field is true, each character has four bytes.
    String(Vec<u8>, String, bool),
    Hollerith(Vec<u8>),
    /// The radix and the digits of a constant such as `Z'FF'`.
    Bits(u32, Vec<u8>),
    Name(Name),
    /// An element, a section, a substring, a function reference or a structure constructor.
    Apply(Name, Vec<Expr>),
    /// `base%name` or `base%name(list)`: a component, a binding, or an inquiry such as `%re` and `%len`.
    Component(Box<Expr>, Box<Section>),
    /// A list after a string, or after another list, as in `a(i)(1:2)` and `x%a(i)(1:2)`.
    Substring(Box<Expr>, Vec<Expr>),
    /// `base[list]`.
    Coindexed(Box<Expr>, Vec<Expr>),
    /// An expression in parentheses, a complex constant or an implied `DO`.
    Group(Vec<Expr>),
    /// An implied `DO` that gives its variable a type. The list is as in a [`ExprKind::Group`].
    TypedLoop(Box<TypeSpec>, Vec<Expr>),
    /// An array constructor. An implied `DO` in it is a [`ExprKind::Group`].
    Array(Option<Box<TypeSpec>>, Vec<Expr>),
    Unary(Prefix, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// A defined operator, by its generic name, with its one or two operands.
    Defined(Name, Vec<Expr>),
    Star,
    /// The `..` of an assumed rank.
    Dots,
    /// First, last and stride. With none of them it is also a deferred bound or length.
    Range([Option<Box<Expr>>; 3]),
    Keyword(Name, Box<Expr>),
    AlternateReturn(Label),
    /// `%VAL(x)` or `%REF(x)`.
    Passing(Name, Box<Expr>),
    /// Stands for what could not be parsed, and has been reported.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prefix {
    Plus,
    Minus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plain(BinaryOp),
    Equivalent,
    Concat,
}

impl Prefix {
    /// The name of the generic interface that may extend it.
    pub fn generic_name(self) -> &'static str {
        match self {
            Prefix::Plus => "operator(+)",
            Prefix::Minus => "operator(-)",
            Prefix::Not => "operator(.not.)",
        }
    }
}

impl Operator {
    /// The name of the generic interface that may extend it.
    pub fn generic_name(self) -> &'static str {
        match self {
            Operator::Concat => "operator(//)",
            Operator::Equivalent => "operator(.eqv.)",
            Operator::Plain(BinaryOp::Add) => "operator(+)",
            Operator::Plain(BinaryOp::Sub) => "operator(-)",
            Operator::Plain(BinaryOp::Mul) => "operator(*)",
            Operator::Plain(BinaryOp::Div) => "operator(/)",
            Operator::Plain(BinaryOp::Pow) => "operator(**)",
            Operator::Plain(BinaryOp::Eq) => "operator(==)",
            Operator::Plain(BinaryOp::Ne) => "operator(/=)",
            Operator::Plain(BinaryOp::Lt) => "operator(<)",
            Operator::Plain(BinaryOp::Le) => "operator(<=)",
            Operator::Plain(BinaryOp::Gt) => "operator(>)",
            Operator::Plain(BinaryOp::Ge) => "operator(>=)",
            Operator::Plain(BinaryOp::And) => "operator(.and.)",
            Operator::Plain(BinaryOp::Or) => "operator(.or.)",
            Operator::Plain(BinaryOp::Xor) => "operator(.neqv.)",
        }
    }
}

impl ExprKind {
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (boxed, lists): ([Option<&Expr>; 3], [&[Expr]; 2]) = match self {
            ExprKind::Apply(_, list)
            | ExprKind::Group(list)
            | ExprKind::Defined(_, list)
            | ExprKind::Array(None, list) => ([None; 3], [list, &[]]),
            ExprKind::Array(Some(ty), list) | ExprKind::TypedLoop(ty, list) => {
                ([ty.size.as_ref(), None, None], [&ty.selector, list])
            }
            ExprKind::Substring(base, list) | ExprKind::Coindexed(base, list) => {
                ([Some(base), None, None], [list, &[]])
            }
            ExprKind::Component(base, part) => {
                ([Some(base), None, None], [part.list.as_deref().unwrap_or_default(), &[]])
            }
            ExprKind::Unary(_, inner) | ExprKind::Keyword(_, inner) | ExprKind::Passing(_, inner) => {
                ([Some(inner), None, None], [&[]; 2])
            }
            ExprKind::Binary(_, left, right) => ([Some(left), Some(right), None], [&[]; 2]),
            ExprKind::Range(parts) => (parts.each_ref().map(Option::as_deref), [&[]; 2]),
            _ => ([None; 3], [&[]; 2]),
        };
        boxed.into_iter().flatten().chain(lists.into_iter().flatten())
    }
}

impl Expr {
    pub fn new(span: Span, kind: ExprKind) -> Expr {
        let below = kind.children().map(|child| child.depth).max().unwrap_or(0);
        Expr { kind, span, depth: below + 1 }
    }

    pub fn binary(left: Expr, operator: Operator, right: Expr) -> Expr {
        Expr::new(left.span.to(right.span), ExprKind::Binary(operator, left.into(), right.into()))
    }

    pub fn as_name(&self) -> Option<&Name> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// The label that an integer constant would be.
    pub fn as_label(&self) -> Option<Label> {
        let ExprKind::Number(digits) = &self.kind else { return None };
        Some(Label { number: digits.parse().ok()?, span: self.span })
    }

    /// Visits every name in it that may be a variable's or a function's.
    pub fn names<'e>(&'e self, visit: &mut impl FnMut(&'e Name)) {
        if let ExprKind::Name(name) | ExprKind::Apply(name, _) = &self.kind {
            visit(name);
        }
        self.kind.children().for_each(|child| child.names(visit));
    }

    pub fn is_star(&self) -> bool {
        matches!(self.kind, ExprKind::Star)
    }

    pub fn is_range(&self) -> bool {
        matches!(self.kind, ExprKind::Range(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BaseType {
    Integer,
    Real,
    DoublePrecision,
    Complex,
    DoubleComplex,
    Logical,
    Character,
    Byte,
}

impl BaseType {
    /// The type that it is where no size or kind follows it.
    pub fn usual(self, options: &Options) -> Type {
        match self {
            BaseType::Integer => options.default_int(),
            BaseType::Byte => Type::Int(1),
            BaseType::Real => Type::Real(options.real_kind()),
            BaseType::DoublePrecision => Type::Real(8),
            BaseType::Complex => Type::Complex(options.real_kind()),
            BaseType::DoubleComplex => Type::Complex(8),
            BaseType::Logical => options.default_logical(),
            BaseType::Character => Type::Char,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TypeSpec {
    pub base: TypeName,
    /// What follows `*`.
    pub size: Option<Expr>,
    /// What stands in parentheses: a kind, a length, or a derived type's parameters.
    pub selector: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeName {
    /// Also where it is written as `TYPE(REAL)`.
    Intrinsic(BaseType),
    /// `TYPE(name)`, or the name alone in a constructor, an `ALLOCATE` or a type guard.
    Derived(Name),
    /// `CLASS(name)`.
    Class(Name),
    /// `CLASS(*)`.
    Unlimited,
    /// `TYPE(*)`.
    Assumed,
    /// `PROCEDURE(interface)` or `PROCEDURE()`.
    Procedure(Option<Name>),
    /// `PROCEDURE(type)`.
    Function(Box<TypeSpec>),
}

impl TypeSpec {
    pub fn plain(base: TypeName, span: Span) -> TypeSpec {
        TypeSpec { base, size: None, selector: Vec::new(), span }
    }
}
