//! The values of literals. The lexer has checked their form, and each function gives `None` for one out of range.

use crate::{Const, Expr, Intrinsic, Type, WideFloat, fold};

/// A literal without its `_kind`, and the kind.
fn split_kind(text: &str) -> (&str, u8) {
    text.rsplit_once('_').and_then(|(value, kind)| Some((value, kind.parse().ok()?))).unwrap_or((text, 4))
}

/// It may be 2**63, so that the least integer can be written.
pub fn int(text: &str) -> Option<Expr> {
    let (digits, kind) = split_kind(text);
    let value = digits.parse::<u64>().ok().filter(|&value| value <= i64::MIN.unsigned_abs())?;
    Some(Expr::int(Type::Int(kind), value as i64))
}

pub fn real(text: &str) -> Option<Expr> {
    let (kind, value) = match split_kind(text) {
        ("Inf", kind) => (kind, f64::INFINITY),
        ("NaN", kind) => (kind, f64::NAN),
        (nan, kind) if let Some(bits) = nan.strip_prefix("NaN") => {
            (kind, Some(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)).filter(|value| value.is_nan())?)
        }
        (digits, kind @ 10..) => {
            return Some(fold::wide_real(Type::Real(kind), WideFloat::parse(kind, digits)?));
        }
        _ if text.contains('d') => {
            (8, text.replace('d', "e").parse().ok().filter(|value: &f64| value.is_finite())?)
        }
        _ => (4, text.parse().ok().filter(|value: &f32| value.is_finite())?.into()),
    };
    Some(fold::real(Type::Real(kind), value))
}

pub fn logical(text: &str) -> Expr {
    let (word, kind) = split_kind(text);
    Expr::constant(Type::Logical(kind), Const::Logical(word == ".true."))
}

/// From two real constants of one kind.
pub fn complex(re: &Expr, im: &Expr) -> Option<Expr> {
    let is_sound = re.ty == im.ty && matches!(re.ty, Type::Real(_));
    let parts = vec![re.clone(), im.clone()];
    is_sound
        .then(|| fold::intrinsic(Type::Complex(re.ty.kind()), Intrinsic::Complex, parts))
        .filter(|value| value.as_const().is_some())
}

/// The bytes between the quotes, which are written as `escape_ascii` writes them.
pub fn bytes(quoted: &str) -> Option<Vec<u8>> {
    let mut rest = quoted[1..quoted.len() - 1].bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(b'x') => u8::from_str_radix(str::from_utf8(&[rest.next()?, rest.next()?]).ok()?, 16).ok()?,
            Some(own @ (b'\\' | b'\'' | b'"')) => own,
            Some(_) => return None,
        });
    }
    Some(bytes)
}
