//! Fortran's rules for the types of scalars: their categories and kinds, and how they mix.

use oxyc_ir::{Expr, Intrinsic, Type, WideFloat, fold};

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
    ty.kind()
}

pub fn part(ty: Type) -> Type {
    ty.part()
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

/// The standard's model of the reals of one kind.
pub struct RealModel {
    pub kind: u8,
    pub digits: i64,
    pub max_exponent: i64,
    /// These two count decimal digits.
    pub precision: i64,
    pub range: i64,
}

pub const REAL_MODELS: [RealModel; 4] = [
    RealModel { kind: 4, digits: 24, max_exponent: 128, precision: 6, range: 37 },
    RealModel { kind: 8, digits: 53, max_exponent: 1024, precision: 15, range: 307 },
    RealModel { kind: 10, digits: 64, max_exponent: 16384, precision: 18, range: 4931 },
    RealModel { kind: 16, digits: 113, max_exponent: 16384, precision: 33, range: 4931 },
];

impl RealModel {
    /// Of a real or complex type.
    pub fn of(ty: Type) -> Option<&'static RealModel> {
        REAL_MODELS.iter().find(|model| Type::Real(model.kind) == ty.part())
    }

    pub fn min_exponent(&self) -> i64 {
        3 - self.max_exponent
    }

    /// Two to a power, times 1 and the binary digits of a fraction.
    fn number(&self, power: i64, fraction: u128) -> Expr {
        let bits = ((power + 16383) as u128) << 112 | fraction << (113 - self.digits);
        fold::wide_real(Type::Real(self.kind), WideFloat::from_bits(16, bits))
    }

    pub fn epsilon(&self) -> Expr {
        self.number(1 - self.digits, 0)
    }

    pub fn tiny(&self) -> Expr {
        self.number(self.min_exponent() - 1, 0)
    }
}

/// The largest integer or real of a type.
pub fn huge(ty: Type) -> Option<Expr> {
    match ty {
        Type::Int(_) => Some(Expr::int(ty, i64::MAX >> (64 - 8 * ty.bytes()))),
        Type::Real(_) => {
            RealModel::of(ty).map(|model| model.number(model.max_exponent - 1, (1 << (model.digits - 1)) - 1))
        }
        _ => None,
    }
}

/// The constant that is stored as these bits.
pub fn from_bits(ty: Type, bits: u128) -> Expr {
    from_bytes(ty, &bits.to_le_bytes(), 0)
}

/// The constant that is stored as these characters, and blanks after them.
pub fn from_characters(ty: Type, bytes: &[u8]) -> Expr {
    from_bytes(ty, bytes, b' ')
}

fn from_bytes(ty: Type, bytes: &[u8], filler: u8) -> Expr {
    let bits = u128::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(filler)));
    match ty {
        Type::Real(4) => fold::real(ty, f32::from_bits(bits as u32).into()),
        Type::Real(8) => fold::real(ty, f64::from_bits(bits as u64)),
        Type::Real(kind) => fold::wide_real(ty, WideFloat::from_bits(kind, bits)),
        Type::Complex(_) => {
            let parts = [bytes, bytes.get(ty.part().bytes() as usize..).unwrap_or_default()];
            fold::intrinsic(
                ty,
                Intrinsic::Complex,
                parts.map(|part| from_bytes(ty.part(), part, filler)).into(),
            )
        }
        Type::Logical(_) => fold::logical(ty, bits != 0),
        _ => fold::int(ty, bits as i64),
    }
}
