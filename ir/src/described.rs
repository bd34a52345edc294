//! The mark of a variable or a component that is the words of a [`Dope`](super::Dope).

use super::Type;

/// What the source says of a dope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Described {
    pub role: Role,
    /// The declared type of its elements.
    pub ty: Type,
    /// Of a string, in bytes, if that is constant.
    pub length: Option<u64>,
    /// For an assumed rank, the greatest there is.
    pub rank: usize,
    pub varying: Varying,
    /// Whether its elements lie one after another.
    pub is_packed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Allocatable,
    /// An associate name is one too.
    Pointer,
    /// A dummy or a result of assumed shape or type, whose lower bounds are its own.
    Assumed,
}

/// What may change at run time, besides the place and the bounds. The size of an element follows the descriptor if
/// either does. If the type does, the address of its table comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Varying {
    Nothing,
    Length,
    Type,
}

impl Varying {
    pub fn of(is_polymorphic: bool, has_deferred_length: bool) -> Varying {
        match (is_polymorphic, has_deferred_length) {
            (true, _) => Varying::Type,
            (false, true) => Varying::Length,
            (false, false) => Varying::Nothing,
        }
    }
}
