//! The values of expressions, their constants, and conversions between their types.

use super::*;
use oxyc_ir::print::type_name;

#[derive(Clone, Debug)]
pub enum Value {
    /// Or a logical value.
    Number(Expr),
    Text(Text),
    /// This and the next take the type of what they meet.
    Hollerith(Vec<u8>),
    Bits(u64),
}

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
        Type::Char => 1,
    }
}

pub fn with_kind(ty: Type, kind: i64, span: Span, options: &Options) -> Lowered<Type> {
    match (ty, kind) {
        (Type::Real(_) | Type::Complex(_), 4) if options.real_4_is_8 => with_kind(ty, 8, span, options),
        (Type::Int(_), 1 | 2 | 4 | 8) => Ok(Type::Int(kind as u8)),
        (Type::Logical(_), 1 | 2 | 4 | 8) => Ok(Type::Logical(kind as u8)),
        (Type::Real(_), 4 | 8) => Ok(Type::Real(kind as u8)),
        (Type::Complex(_), 4 | 8) => Ok(Type::Complex(kind as u8)),
        (Type::Real(_) | Type::Complex(_), _) => fail(
            span,
            "this precision is not supported",
            "there are REAL*4, REAL*8, COMPLEX*8 and COMPLEX*16",
        ),
        _ => fail(span, "this size is not supported", "integers and logicals have 1, 2, 4 or 8 bytes"),
    }
}

/// The type that two operands are converted to, if they go together.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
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

/// Fails because a value has the wrong type.
pub fn mismatch<T>(span: Span, found: Type, wanted: &str) -> Lowered<T> {
    let message = format!("this is {}, but {wanted} is needed", type_name(found).to_uppercase());
    let help = match found {
        Type::Char => "convert a string with an internal `READ`, or a character with `ICHAR`",
        _ if wanted == "a logical value" => "compare it with something, as in `n .NE. 0`",
        _ => "check the declarations of its names, or convert it",
    };
    fail(span, message, help)
}

fn from_bits(ty: Type, bits: u128) -> Expr {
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

impl Value {
    pub fn ty(&self) -> Option<Type> {
        match self {
            Value::Number(number) => Some(number.ty),
            Value::Text(_) => Some(Type::Char),
            Value::Hollerith(_) | Value::Bits(_) => None,
        }
    }

    /// As assignment converts it, to a type that is not character.
    pub fn coerce(self, ty: Type, span: Span) -> Lowered<Expr> {
        match self {
            Value::Number(number) => {
                let by_integer = number.ty.is_int() || ty.is_int();
                let complex_to_logical = is_logical(ty) != is_logical(number.ty) && !by_integer;
                match complex_to_logical {
                    false => Ok(fold::convert(number, ty)),
                    true => {
                        mismatch(span, number.ty, if is_logical(ty) { "a logical value" } else { "a number" })
                    }
                }
            }
            Value::Hollerith(bytes) | Value::Text(Text::Literal(bytes)) => {
                let padded = std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(b' '));
                Ok(from_bits(ty, u128::from_le_bytes(padded)))
            }
            Value::Bits(bits) => Ok(from_bits(ty, bits.into())),
            Value::Text(_) => mismatch(span, Type::Char, "a number"),
        }
    }

    /// A number or logical value. One with no type takes that of the value beside it.
    pub fn number(self, beside: Option<Type>, span: Span) -> Lowered<Expr> {
        let usual = match self {
            Value::Number(number) => return Ok(number),
            Value::Text(_) => return mismatch(span, Type::Char, "a number"),
            Value::Hollerith(ref bytes) if bytes.len() > 4 => Type::LONG,
            Value::Bits(bits) if bits > u64::from(u32::MAX) => Type::LONG,
            _ => Type::INT,
        };
        self.coerce(beside.filter(|&ty| ty != Type::Char).unwrap_or(usual), span)
    }

    pub fn text(self, span: Span) -> Lowered<Text> {
        match self {
            Value::Text(text) => Ok(text),
            Value::Hollerith(bytes) => Ok(Text::Literal(bytes)),
            other => mismatch(span, other.ty().unwrap_or(Type::INT), "a string"),
        }
    }
}

impl<'a> Lowerer<'a> {
    /// A value as a name of a declared type takes it.
    pub(super) fn conform(&mut self, value: Value, declared: Declared<'a>, span: Span) -> Lowered<Value> {
        if declared.ty != Type::Char {
            return value.coerce(declared.ty, span).map(Value::Number);
        }
        let text = value.text(span)?;
        Ok(Value::Text(match self.length(declared)? {
            Some(length) => self.resized(text, length, span)?,
            None => text,
        }))
    }

    /// A constant's type, given what follows its `_`.
    pub(super) fn with_suffix(&self, ty: Type, suffix: &str, span: Span) -> Lowered<Type> {
        let named = || match &self.symbols[*self.names.get(suffix)?].role {
            symbol::Role::Constant(Value::Number(kind)) => kind.as_int(),
            _ => None,
        };
        match suffix.parse().ok().or_else(named) {
            Some(kind) => with_kind(ty, kind, span, self.options),
            None if suffix.is_empty() => Ok(ty),
            None => fail(span, format!("`{suffix}` is not a kind"), "define it with `PARAMETER`"),
        }
    }

    pub(super) fn number_literal(&mut self, spelling: &'a str, span: Span) -> Lowered<Expr> {
        let (digits, suffix) = spelling.split_once('_').unwrap_or((spelling, ""));
        if spelling.ends_with('_') {
            return fail(span, "a kind must follow the `_`", "write one, as in `1.0_8`");
        }
        let ty = match digits.bytes().rfind(|byte| !matches!(byte, b'0'..=b'9' | b'+' | b'-')) {
            None => self.default_int(),
            Some(b'd') => Type::Real(8),
            Some(b'q') => with_kind(Type::Real(8), 16, span, self.options)?,
            Some(_) => Type::Real(self.real_kind()),
        };
        let ty = self.with_suffix(ty, suffix, span)?;
        let fraction = || digits.replace('d', "e");
        let value = match ty {
            Type::Real(4) => {
                fraction().parse::<f32>().ok().filter(|x| x.is_finite()).map(|x| fold::real(ty, x.into()))
            }
            Type::Real(_) => {
                fraction().parse::<f64>().ok().filter(|x| x.is_finite()).map(|x| fold::real(ty, x))
            }
            // One that is too large for its kind is widened, as `-2147483648` needs.
            _ => digits.parse().ok().map(|whole| {
                Expr::int(if fold::int(ty, whole).as_int() == Some(whole) { ty } else { Type::LONG }, whole)
            }),
        };
        value.map_or_else(
            || fail(span, "this number is too large for its type", "a `D` exponent reaches 1D308"),
            Ok,
        )
    }
}

pub fn bits_literal(radix: u32, digits: &[u8], span: Span) -> Lowered<Value> {
    match u64::from_str_radix(&String::from_utf8_lossy(digits).replace(' ', ""), radix) {
        Ok(bits) => Ok(Value::Bits(bits)),
        Err(_) => {
            fail(span, format!("this is no number of up to 64 bits in base {radix}"), "correct its digits")
        }
    }
}
