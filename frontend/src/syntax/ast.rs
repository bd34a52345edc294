//! Statements as they are written. Whether `a(i)` is an element or a call is not yet known.

use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Class, Type};

use crate::options::Options;

/// In lower case.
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

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// As it is spelt, with any kind after `_`.
    Number(String),
    /// With its kind, which may be empty.
    Logical(bool, String),
    String(Vec<u8>),
    Hollerith(Vec<u8>),
    /// The radix and the digits of a constant such as `Z'FF'`.
    Bits(u32, Vec<u8>),
    Name(Name),
    /// An element, a function reference, a substring or a section.
    Apply(Name, Vec<Expr>),
    /// Of an element or of a string.
    Substring(Box<Expr>, Vec<Expr>),
    /// An expression in parentheses, a complex constant or an implied `DO`.
    Group(Vec<Expr>),
    Unary(Prefix, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Star,
    /// First, last and stride.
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

impl ExprKind {
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (boxed, list): ([Option<&Expr>; 3], &[Expr]) = match self {
            ExprKind::Apply(_, list) | ExprKind::Group(list) => ([None; 3], list),
            ExprKind::Substring(base, list) => ([Some(base), None, None], list),
            ExprKind::Unary(_, inner) | ExprKind::Keyword(_, inner) | ExprKind::Passing(_, inner) => {
                ([Some(inner), None, None], &[])
            }
            ExprKind::Binary(_, left, right) => ([Some(left), Some(right), None], &[]),
            ExprKind::Range(parts) => (parts.each_ref().map(Option::as_deref), &[]),
            _ => ([None; 3], &[]),
        };
        boxed.into_iter().flatten().chain(list)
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

#[derive(Debug)]
pub struct Statement {
    pub label: Option<Label>,
    pub kind: StatementKind,
    pub span: Span,
    /// Every name in it, even if it could not be parsed. A directive has none.
    pub mentions: Vec<Mention>,
}

#[derive(Debug)]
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
    /// It stands in parentheses, and `=` follows it.
    Keyword,
}

#[derive(Debug)]
pub enum StatementKind {
    Header(Header),
    Entry(Header),
    Declaration(Declaration),
    Data(Vec<DataSet>),
    Format(Vec<u8>),
    Include(Vec<u8>),
    Action(Action),
    /// With the construct's name.
    Open(Option<Name>, Opening),
    /// With the name that it repeats.
    Branch(Branch, Option<Name>),
    End(Construct, Option<Name>),
    Directive(Directive),
    Comment(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Construct {
    Unit,
    Do,
    If,
    Select,
    ParBlock,
    On,
}

#[derive(Debug)]
pub enum Opening {
    /// With the label of its last statement.
    Do(Option<Label>, LoopControl),
    If(Expr),
    Select(Expr),
    ParBlock,
    On(Vec<Section>),
}

#[derive(Debug)]
pub enum LoopControl {
    /// The variable, and its start, end and any step.
    Counted(Name, Vec<Expr>),
    While(Expr),
    Forever,
}

#[derive(Debug)]
pub enum Branch {
    /// `IF` or `ELSE IF`.
    When(Expr),
    Else,
    Case(Vec<Expr>),
    Default,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnitKind {
    Program,
    Subroutine,
    Function,
    BlockData,
}

#[derive(Debug)]
pub struct Header {
    pub kind: UnitKind,
    pub name: Option<Name>,
    /// `None` for `*`.
    pub params: Vec<Option<Name>>,
    pub ty: Option<TypeSpec>,
    pub result: Option<Name>,
    pub recursive: bool,
}

impl Header {
    pub fn new(kind: UnitKind, name: Option<Name>, params: Vec<Option<Name>>) -> Header {
        Header { kind, name, params, ty: None, result: None, recursive: false }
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

#[derive(Debug)]
pub struct TypeSpec {
    pub base: BaseType,
    /// What follows `*`.
    pub size: Option<Expr>,
    /// What stands in parentheses: a kind, or a length.
    pub selector: Vec<Expr>,
}

#[derive(Debug)]
pub enum Declaration {
    /// With its attributes.
    Typed(TypeSpec, Vec<Section>, Vec<Entity>),
    /// Each type with its letters. None at all is `IMPLICIT NONE`.
    Implicit(Vec<(TypeSpec, Vec<Expr>)>),
    Parameter(Vec<Expr>),
    Equivalence(Vec<Vec<Expr>>),
    List(ListKind, Vec<ListItem>),
    /// One that could not be parsed, with the names in it.
    Broken(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListKind {
    Common,
    Namelist,
    Dimension,
    Save,
    External,
    Intrinsic,
    /// `INTENT` and the like, which change nothing here.
    Ignored,
}

#[derive(Debug)]
pub enum ListItem {
    /// A name between slashes, empty for blank `COMMON`.
    Group(Name),
    Member(Section),
}

/// A name, with the list in parentheses after it if it has one.
#[derive(Debug)]
pub struct Section {
    pub name: Name,
    pub list: Option<Vec<Expr>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Entity {
    pub declarator: Section,
    pub size: Option<Expr>,
    pub initial: Option<Initializer>,
}

#[derive(Debug)]
pub enum Initializer {
    Value(Expr),
    Data(Vec<DataValue>),
}

#[derive(Debug)]
pub struct DataSet {
    pub objects: Vec<Expr>,
    pub values: Vec<DataValue>,
}

#[derive(Debug)]
pub struct DataValue {
    pub repeat: Option<Expr>,
    pub value: Expr,
}

/// An executable statement that opens no block.
#[derive(Debug)]
pub enum Action {
    /// Or the definition of a statement function.
    Assignment(Expr, Expr),
    Assign(Label, Name),
    Call(Name, Vec<Expr>),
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
    Halt(Halt, Option<Expr>),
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Stop,
    ErrorStop,
    Pause,
}

#[derive(Debug)]
pub enum Directive {
    /// Each array with a cut or `*` for each dimension.
    Data(Class, Vec<Placement>),
    Loop(LoopDirective),
    /// Clauses that stand alone.
    Reduce(Vec<Clause>),
    Broadcast(Vec<Section>),
    Distribute(Vec<Section>),
    Host(Vec<Name>),
    Pure(Vec<Name>),
}

#[derive(Debug)]
pub struct Placement {
    pub array: Name,
    pub per_dim: Option<Vec<Option<DimDistribution>>>,
    pub span: Span,
}

/// Words that should be a partition and a mapping.
#[derive(Debug)]
pub struct DimDistribution {
    pub partition: Name,
    pub block: Option<Expr>,
    pub mapping: Name,
}

#[derive(Debug)]
pub struct LoopDirective {
    pub sharing: Sharing,
    pub clauses: Vec<Clause>,
}

#[derive(Debug)]
pub enum Sharing {
    Distributed(DimDistribution),
    On(Vec<Section>),
    Copy,
}

#[derive(Debug)]
pub struct Clause {
    pub word: Name,
    pub operator: Option<Name>,
    pub names: Vec<Name>,
    pub span: Span,
}
