//! Expressions, and the arguments of calls.

mod place;

pub use place::*;

use super::{Const, RuntimeFn, Type, UnitId, VarId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub ty: Type,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Const(Const),
    Load(Place),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// To the expression's type, as assignment converts. Logical and integer convert too.
    Convert(Box<Expr>),
    Intrinsic(Intrinsic, Vec<Expr>),
    /// Condition, then, else. Only the chosen value is evaluated.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A field of a variable's [descriptor](super::Descriptor), as it was when the variable got its shape, or of
    /// an indirect one as it is now. `LONG`.
    Field(VarId, Field),
    /// A runtime function of [`Effect::Pure`](super::Effect::Pure) that writes no argument.
    Runtime(&'static RuntimeFn, Vec<Arg>),
}

/// Dimensions count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    /// The address of the element whose subscripts are the lower bounds, as a number.
    Base,
    /// The size of one element. That of a character variable is its length.
    ElementBytes,
    /// The last dimension of an assumed-size array has no upper one.
    Bound(usize, Side),
    /// How many elements lie from one subscript to the next.
    Stride(usize),
    /// 0 if the base is null, as that of an absent argument is, and otherwise 1.
    Present,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    /// Logical, or bitwise on integers.
    Not,
}

/// Both operands have one type, except that `Pow` may have an integer exponent. Comparisons give
/// `BOOL`. Integer arithmetic wraps, but a subscript is taken not to overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// An integer divisor of zero is a run-time error, here and in [`Intrinsic::Mod`].
    Div,
    Pow,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// Logical, where the right side must not trap if the left decides; bitwise on integers.
    And,
    /// As `And`.
    Or,
    /// `.NEQV.`, or bitwise on integers.
    Xor,
}

/// Operands have the expression's type unless noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Intrinsic {
    /// Of a complex operand, its real modulus.
    Abs,
    /// Two operands. Of reals that are equal, or where one is a NaN, it gives the second.
    Min,
    /// As `Min`.
    Max,
    /// Of two reals, as IEEE 754 defines it: a NaN gives a NaN, and -0 is less than 0. So the order in
    /// which it takes several values does not matter.
    Minimum,
    /// As `Minimum`.
    Maximum,
    /// The remainder, with the sign of the first operand.
    Mod,
    Sign,
    /// Towards zero; `Round` takes halves away from zero. All four are real to real.
    Trunc,
    Round,
    Floor,
    Ceil,
    /// This to `Atanh` take real or complex operands, but for `Log10` and `Atan2`. Those, and `Erf` to `LogGamma`,
    /// take real ones.
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Log10,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
    Gamma,
    LogGamma,
    /// `a*b + c`, rounded once.
    MulAdd,
    /// A complex value from two reals of its kind.
    Complex,
    /// The imaginary part of a complex operand. `Convert` gives the real part.
    Imag,
    Conj,
    /// The count has the value's type and is not negative. From the width up, all bits are shifted out.
    ShiftLeft,
    /// Fills with zeros.
    ShiftRight,
    /// Fills with the sign.
    ShiftRightSigned,
}

/// The bounds of one dimension of an array.
#[derive(Clone, Debug, PartialEq)]
pub struct Dim {
    pub lower: Expr,
    /// `None` for `*`, and for a dummy's last extent of 1.
    pub upper: Option<Expr>,
}

impl Dim {
    /// The number of elements, if it is constant.
    pub fn extent(&self) -> Option<u64> {
        let last = self.upper.as_ref()?.as_int()?.checked_sub(self.lower.as_int()?)?;
        Some(last.checked_add(1)?.max(0) as u64)
    }
}

/// Characters, passed as an address and a length.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Literal(Vec<u8>),
    /// All of a character place. For a whole array, the length is that of one element.
    Place(Place),
    /// First and last position, from 1. It is empty if the last is before the first.
    Substring(Place, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    /// The address of a place. A character place has no length with it.
    Ref(Place),
    /// The address of a temporary that holds the value.
    Temp(Expr),
    /// For [`Param::Value`](super::Param::Value) and [`Storage::Value`](super::Storage::Value).
    Value(Expr),
    /// To a Fortran or C procedure, the lengths follow all other arguments, as gfortran passes them.
    Text(Text),
    /// The address of constant bytes, with no length: a Hollerith constant.
    Bytes(Vec<u8>),
    /// For [`Param::Words`](super::Param::Words): a list of `LONG` values.
    Words(Vec<Expr>),
    /// A character function comes with its length, which is passed as that of a text is.
    Procedure(Callee, Option<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Unit(UnitId),
    /// A procedure that is not part of the program, by its lower-case Fortran name.
    External(String),
    /// A [`Storage::Procedure`](super::Storage::Procedure) dummy, or a `LONG` scalar that holds an address from
    /// [`LOC`](super::library::LOC).
    Dummy(VarId),
    Runtime(&'static RuntimeFn),
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Expr {
        expr.clone()
    }
}

impl Expr {
    pub fn constant(ty: Type, value: Const) -> Expr {
        Expr { ty, kind: ExprKind::Const(value) }
    }

    pub fn int(ty: Type, value: i64) -> Expr {
        Expr::constant(ty, Const::Int(value))
    }

    pub fn long(value: i64) -> Expr {
        Expr::int(Type::LONG, value)
    }

    /// A small whole number, in any type.
    pub fn whole(ty: Type, value: i8) -> Expr {
        Expr::constant(ty, Const::whole(ty, value))
    }

    pub fn bool(value: bool) -> Expr {
        Expr::constant(Type::BOOL, Const::Logical(value))
    }

    pub fn load(ty: Type, place: Place) -> Expr {
        Expr { ty, kind: ExprKind::Load(place) }
    }

    pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
        Expr { ty: operand.ty, kind: ExprKind::Unary(op, Box::new(operand)) }
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let ty = if op.is_comparison() { Type::BOOL } else { left.ty };
        Expr { ty, kind: ExprKind::Binary(op, Box::new(left), Box::new(right)) }
    }

    pub fn intrinsic(ty: Type, function: Intrinsic, operands: Vec<Expr>) -> Expr {
        Expr { ty, kind: ExprKind::Intrinsic(function, operands) }
    }

    pub fn select(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let ty = then.ty;
        Expr { ty, kind: ExprKind::Select(condition.into(), then.into(), otherwise.into()) }
    }

    /// The same value as `ty`.
    pub fn to(self, ty: Type) -> Expr {
        match (self.as_int(), ty) {
            _ if self.ty == ty => self,
            (Some(value), Type::Int(_)) if ty.bytes() >= self.ty.bytes() => Expr::int(ty, value),
            _ => Expr { ty, kind: ExprKind::Convert(Box::new(self)) },
        }
    }

    pub fn as_const(&self) -> Option<Const> {
        if let ExprKind::Const(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Const(Const::Int(value)) => Some(value),
            _ => None,
        }
    }

    /// The scalar variable, if this is nothing but a read of one.
    pub fn as_var(&self) -> Option<VarId> {
        match &self.kind {
            ExprKind::Load(place) if place.is_whole() => Some(place.var),
            _ => None,
        }
    }
}

impl Intrinsic {
    /// The type of its result, given that of its operands.
    pub fn result(self, operand: Type) -> Type {
        match (self, operand) {
            (Intrinsic::Abs | Intrinsic::Imag, Type::Complex(kind)) => Type::Real(kind),
            (Intrinsic::Complex, Type::Real(kind)) => Type::Complex(kind),
            _ => operand,
        }
    }
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

impl Text {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Text::Literal(_) => None,
            Text::Place(place) | Text::Substring(place, ..) => Some(place),
        }
    }
}

impl Arg {
    /// The storage that the callee gets the address of.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Arg::Ref(place) => Some(place),
            Arg::Text(text) => text.place(),
            _ => None,
        }
    }
}
