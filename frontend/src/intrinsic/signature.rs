//! How an entry of a table says what its arguments must be, and what its result is.

use oxyc_ir::Type;

use super::operands::Operands;
use crate::builder::{Array, Builder, Value};
use crate::types::Category;

/// Names with blanks between them, their dummy arguments, what each takes, the result, and what a reference
/// becomes. A dummy that ends in `?` may be left out, and `...` stands for any number more. The last of the
/// [`Takes`] also holds for the dummies after it.
pub type FunctionEntry = (&'static str, &'static str, &'static [Takes], Gives, Expansion<Value>);
/// One that takes or gives arrays as wholes.
pub type ArrayEntry = (&'static str, &'static str, &'static [Takes], Gives, Expansion<Array>);
pub type SubroutineEntry = (&'static str, &'static str, &'static [Takes], Expansion<()>);

/// A function's number is converted to the type of its result afterwards.
pub type Expansion<T> = fn(&mut Builder, &Operands) -> T;

/// What an argument must be. It is a scalar unless that says otherwise, or the procedure is elemental.
#[derive(Clone, Copy)]
pub enum Takes {
    Number(Category),
    /// The first two arguments, converted to one type. One that stands alone may be real or complex.
    Pair(Category),
    /// The first two arguments, which keep their kinds.
    Unconverted(Category),
    /// All of the arguments: integers and reals, converted to one type, or else strings.
    Extreme,
    /// Whatever assignment would convert to the result's type.
    Converted,
    /// As `Converted`, but a binary constant is first taken for an integer.
    Integral,
    /// One of the parts of a complex result, or as `Converted` if there is no second.
    ComplexPart,
    /// Of any type. A Hollerith constant is a number.
    Scalar,
    /// Of any type and rank. A Hollerith constant is a string.
    Bytes,
    String,
    /// A constant, which is the kind of the result.
    Kind,
    /// Of any rank.
    Ranked(Category),
    /// Of any rank, and converted to the type of the first argument.
    Alike,
    /// What can be compared with the elements of the first argument. As in gfortran, it is converted to their type
    /// unless all are constant.
    Sought,
    /// A variable that is assigned a value of this type.
    Result(Type),
    StringResult,
    /// A variable that is read, or asked for its kind, and then assigned an integer.
    Updated(Category),
    /// An array or a section that has room for so many values like those of this type.
    Values(Type, i64),
    /// The `Values` of a seed, as the only argument.
    Seed,
    /// A real variable of any rank.
    Harvest,
    /// A variable of any rank, or a procedure.
    Storage,
    /// A procedure or an integer.
    Handler,
    /// What the runtime function of the same name takes.
    Library,
}

impl Takes {
    pub fn may_be_array(self) -> bool {
        matches!(
            self,
            Takes::Ranked(_) | Takes::Alike | Takes::Bytes | Takes::Values(..) | Takes::Seed | Takes::Harvest
        )
    }
}

/// The type of a function's result, before any [`Takes::Kind`].
#[derive(Clone, Copy)]
pub enum Gives {
    Is(Type),
    /// This and the next three have the default kind.
    Integer,
    Real,
    Complex,
    Logical,
    /// The type of the first argument.
    First,
    Second,
    /// That of the first two together.
    Common,
    /// As `First`, but real for a complex.
    Part,
    /// A real, of the first argument's kind if that is complex.
    RealPart,
    /// A complex, of the first argument's kind if that is real.
    ComplexOfParts,
    /// What the runtime function of the same name gives.
    Library,
}
