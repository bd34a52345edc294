//! Types and constants.

/// The number is gfortran's kind: the size in bytes, of one part for `Complex`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Int(u8),
    Real(u8),
    Complex(u8),
    /// Operators give 0 or 1. Any other value is true, and a copy of it keeps its bits.
    Logical(u8),
    /// Of variables only, whose length is [`Var::len`](super::Var::len). No expression has it.
    Char,
}

impl Type {
    pub const INT: Type = Type::Int(4);
    pub const LONG: Type = Type::Int(8);
    pub const BOOL: Type = Type::Logical(4);

    /// The size of a value, or of one character.
    pub fn bytes(self) -> u64 {
        match self {
            Type::Int(kind) | Type::Real(kind) | Type::Logical(kind) => kind.into(),
            Type::Complex(kind) => 2 * u64::from(kind),
            Type::Char => 1,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }
}

/// A real constant, compared by its bits. One of kind 4 is held exactly.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Float {}

impl std::hash::Hash for Float {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    Int(i64),
    Real(Float),
    Complex(Float, Float),
    Logical(bool),
}
