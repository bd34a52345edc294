//! The items of a list, each of which is a class and the bytes that hold it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Integer,
    Real,
    Complex,
    Logical,
    Character,
}

impl Class {
    /// The class and the size in bytes for one of the compiler's type codes.
    pub fn of_code(code: i32) -> (Class, usize) {
        let kind = (code % 100) as usize;
        match code / 100 {
            1 => (Class::Integer, kind),
            2 => (Class::Real, kind),
            3 => (Class::Complex, 2 * kind),
            4 => (Class::Logical, kind),
            _ => (Class::Character, kind),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Class::Integer => "INTEGER",
            Class::Real => "REAL",
            Class::Complex => "COMPLEX",
            Class::Logical => "LOGICAL",
            Class::Character => "CHARACTER",
        }
    }
}

/// The value of up to eight bytes, widened with zeros.
pub fn unsigned(item: &[u8]) -> u64 {
    match *item {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => item.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

pub fn integer(item: &[u8]) -> i64 {
    let spare = 64 - 8 * item.len().clamp(1, 8);
    (unsigned(item) as i64) << spare >> spare
}

pub fn set_integer(item: &mut [u8], value: i64) {
    item.iter_mut().zip(value.to_le_bytes()).for_each(|(target, byte)| *target = byte);
}

pub fn real(item: &[u8]) -> f64 {
    let bits = unsigned(item);
    if item.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}
