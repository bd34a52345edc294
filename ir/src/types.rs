//! Types and constants.

use super::{Float, RecordId, WideFloat};

/// The number is gfortran's kind: the size in bytes, of one part for `Complex`. A real of kind 10 is padded to 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Int(u8),
    Real(u8),
    Complex(u8),
    /// Operators give 0 or 1. Any other value is true, and a copy of it keeps its bits.
    Logical(u8),
    /// Of variables only, whose length is [`Var::len`](super::Var::len). No expression has it.
    Char,
    /// Of variables and components only. No expression has it, so a record is copied component by component.
    Record(RecordType),
}

/// One of the program's [`Records`](super::Records), with its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordType {
    pub id: RecordId,
    pub(crate) bytes: u32,
}

impl Type {
    pub const INT: Type = Type::Int(4);
    pub const LONG: Type = Type::Int(8);
    pub const BOOL: Type = Type::Logical(4);
    /// Every type that an expression may have.
    pub const NUMBERS: [Type; 16] = {
        use Type::*;
        [
            Int(1),
            Int(2),
            Int(4),
            Int(8),
            Real(4),
            Real(8),
            Real(10),
            Real(16),
            Complex(4),
            Complex(8),
            Complex(10),
            Complex(16),
            Logical(1),
            Logical(2),
            Logical(4),
            Logical(8),
        ]
    };

    /// The size of a value, or of one character.
    pub fn bytes(self) -> u64 {
        match self {
            Type::Real(10) => 16,
            Type::Int(kind) | Type::Real(kind) | Type::Logical(kind) => kind.into(),
            Type::Complex(_) => 2 * self.part().bytes(),
            Type::Char => 1,
            Type::Record(record) => record.bytes.into(),
        }
    }

    pub fn kind(self) -> u8 {
        match self {
            Type::Int(kind) | Type::Real(kind) | Type::Complex(kind) | Type::Logical(kind) => kind,
            Type::Char | Type::Record(_) => 1,
        }
    }

    /// The type of a complex value's parts. Any other type is its own.
    pub fn part(self) -> Type {
        if let Type::Complex(kind) = self { Type::Real(kind) } else { self }
    }

    /// Whether it is a number of more than 64 bits, or has two such parts. No vector holds those.
    pub fn is_wide(self) -> bool {
        self.kind() > 8
    }

    /// Whether an expression may have it. Characters and records stay in storage.
    pub fn is_value(self) -> bool {
        !matches!(self, Type::Char | Type::Record(_))
    }

    pub fn is_record(self) -> bool {
        matches!(self, Type::Record(_))
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    Int(i64),
    Real(Float),
    Complex(Float, Float),
    Logical(bool),
    /// These two are for kinds 10 and 16.
    WideReal(WideFloat),
    WideComplex(WideFloat, WideFloat),
}

impl Const {
    /// The two reals of a complex value.
    pub fn parts(self) -> Option<[Const; 2]> {
        match self {
            Const::Complex(re, im) => Some([re, im].map(Const::Real)),
            Const::WideComplex(re, im) => Some([re, im].map(Const::WideReal)),
            _ => None,
        }
    }

    /// As storage holds it.
    pub fn bytes(self, ty: Type) -> Vec<u8> {
        let bits = match self {
            Const::Int(value) => value as u128,
            Const::Logical(value) => value.into(),
            Const::Real(value) => value.bits(ty.kind()).into(),
            Const::WideReal(value) => value.bits(ty.kind()),
            Const::Complex(..) | Const::WideComplex(..) => {
                return self.parts().into_iter().flatten().flat_map(|part| part.bytes(ty.part())).collect();
            }
        };
        bits.to_le_bytes()[..ty.bytes() as usize].to_vec()
    }

    /// A small whole number, as a value of some type.
    pub fn whole(ty: Type, value: i8) -> Const {
        let wide = |value: i8| WideFloat::exact(value.into());
        match ty {
            Type::Real(10..) => Const::WideReal(wide(value)),
            Type::Complex(10..) => Const::WideComplex(wide(value), wide(0)),
            Type::Real(_) => Const::Real(Float(value.into())),
            Type::Complex(_) => Const::Complex(Float(value.into()), Float(0.0)),
            Type::Logical(_) => Const::Logical(value != 0),
            Type::Int(_) | Type::Char => Const::Int(value.into()),
            Type::Record(_) => unreachable!("no constant is a record"),
        }
    }
}
