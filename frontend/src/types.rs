//! Fortran's rules for the types of scalars: their categories and kinds, and how they mix.

use oxyc_ir::{Expr, Type, fold};

/// Some types, with what a message calls a value of one of them.
#[derive(Clone, Copy)]
pub struct Category {
    pub fits: fn(Type) -> bool,
    pub name: &'static str,
}

pub const INTEGER: Category = Category { fits: Type::is_int, name: "an integer" };
pub const REAL: Category = Category { fits: is_real, name: "a real" };
pub const COMPLEX: Category = Category { fits: is_complex, name: "a complex" };
pub const LOGICAL: Category = Category { fits: is_logical, name: "a logical value" };
pub const ORDERED: Category =
    Category { fits: |ty| ty.is_int() || is_real(ty), name: "an integer or a real" };
pub const FLOATING: Category =
    Category { fits: |ty| is_real(ty) || is_complex(ty), name: "a real or a complex" };
pub const NUMERIC: Category =
    Category { fits: |ty| ty.is_int() || is_real(ty) || is_complex(ty), name: "a number" };

pub const ANY: Category = Category { fits: |_| true, name: "a value" };
pub const COMPARABLE: Category =
    Category { fits: |ty| (ORDERED.fits)(ty) || ty == Type::Char, name: "an integer, a real or a string" };
pub const SUMMABLE: Category = Category { fits: Type::is_value, name: "a number or a logical value" };

pub fn is_logical(ty: Type) -> bool {
    matches!(ty, Type::Logical(_))
}

pub fn is_real(ty: Type) -> bool {
    matches!(ty, Type::Real(_))
}

pub fn is_complex(ty: Type) -> bool {
    matches!(ty, Type::Complex(_))
}

pub fn kind(ty: Type) -> u8 {
    match ty {
        Type::Int(kind) | Type::Real(kind) | Type::Complex(kind) | Type::Logical(kind) => kind,
        Type::Char | Type::Record(_) => 1,
    }
}

/// The type of a complex value's parts. Any other type is its own.
pub fn part(ty: Type) -> Type {
    if let Type::Complex(kind) = ty { Type::Real(kind) } else { ty }
}

/// The type that two operands are converted to, if they go together.
pub fn common(a: Type, b: Type) -> Option<Type> {
    let wider = kind(a).max(kind(b));
    match (a, b) {
        (Type::Logical(_), Type::Logical(_)) => Some(Type::Logical(wider)),
        (Type::Logical(_) | Type::Char, _) | (_, Type::Logical(_) | Type::Char) => None,
        (Type::Int(_), Type::Int(_)) => Some(Type::Int(wider)),
        (Type::Int(_), other) | (other, Type::Int(_)) => Some(other),
        (Type::Real(_), Type::Real(_)) => Some(Type::Real(wider)),
        _ => Some(Type::Complex(wider)),
    }
}

/// The largest integer or real of a type.
pub fn huge(ty: Type) -> Option<Expr> {
    match ty {
        Type::Int(_) => Some(Expr::int(ty, i64::MAX >> (64 - 8 * ty.bytes()))),
        Type::Real(kind) => Some(fold::real(ty, if kind == 4 { f32::MAX.into() } else { f64::MAX })),
        _ => None,
    }
}

/// The constant that is stored as these bits.
pub fn from_bits(ty: Type, bits: u128) -> Expr {
    let single = |bits: u128| f64::from(f32::from_bits(bits as u32));
    let double = |bits: u128| f64::from_bits(bits as u64);
    match ty {
        Type::Real(4) => fold::real(ty, single(bits)),
        Type::Real(_) => fold::real(ty, double(bits)),
        Type::Complex(4) => fold::complex(ty, (single(bits), single(bits >> 32))),
        Type::Complex(_) => fold::complex(ty, (double(bits), double(bits >> 64))),
        Type::Logical(_) => fold::logical(ty, bits != 0),
        _ => fold::int(ty, bits as i64),
    }
}

/// The constant that is stored as these characters, and blanks after them.
pub fn from_characters(ty: Type, bytes: &[u8]) -> Expr {
    let padded = std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(b' '));
    from_bits(ty, u128::from_le_bytes(padded))
}
