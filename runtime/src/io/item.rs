//! The items of a list, each of which is a class and the bytes that hold it.

use std::borrow::Cow;

use crate::wide::{F80, F128};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Integer,
    Real,
    Complex,
    Logical,
    Character,
    /// These two are reals and complex values of kind 10, as they are stored. They are [packed] to be edited.
    Extended,
    ExtendedComplex,
    /// A string of kind 4.
    Ucs4,
}

impl Class {
    /// In the order of their numbers.
    pub const ALL: [Class; 8] = {
        use Class::*;
        [Integer, Real, Complex, Logical, Character, Extended, ExtendedComplex, Ucs4]
    };

    /// The class and the size in bytes for one of the compiler's type codes.
    pub fn of_code(code: i32) -> (Class, usize) {
        let kind = (code % 100) as usize;
        match code / 100 {
            1 => (Class::Integer, kind),
            2 if kind == 10 => (Class::Extended, 16),
            3 if kind == 10 => (Class::ExtendedComplex, 32),
            2 => (Class::Real, kind),
            3 => (Class::Complex, 2 * kind),
            4 => (Class::Logical, kind),
            _ if kind == 4 => (Class::Ucs4, kind),
            _ => (Class::Character, kind),
        }
    }

    /// The class of an item once it is [packed].
    pub fn packed(self) -> Class {
        match self {
            Class::Extended => Class::Real,
            Class::ExtendedComplex => Class::Complex,
            _ => self,
        }
    }

    pub fn is_string(self) -> bool {
        matches!(self, Class::Character | Class::Ucs4)
    }

    /// Of an item that is edited as a string.
    pub fn character_bytes(self) -> usize {
        if self == Class::Ucs4 { 4 } else { 1 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Class::Integer => "INTEGER",
            Class::Real | Class::Extended => "REAL",
            Class::Complex | Class::ExtendedComplex => "COMPLEX",
            Class::Logical => "LOGICAL",
            Class::Character | Class::Ucs4 => "CHARACTER",
        }
    }
}

/// Items as the editors take them, which tell a kind by its size: a real of kind 10 has no padding.
pub fn packed(class: Class, items: &[u8]) -> Cow<'_, [u8]> {
    if class == class.packed() {
        items.into()
    } else {
        items.chunks(16).flat_map(|part| &part[..10]).copied().collect()
    }
}

/// Has an editor change an item in that form.
pub fn with_packed<T>(class: Class, item: &mut [u8], edit: impl FnOnce(Class, &mut [u8]) -> T) -> T {
    if class == class.packed() {
        return edit(class, item);
    }
    let mut bytes = packed(class, item).into_owned();
    let outcome = edit(class.packed(), &mut bytes);
    item.chunks_mut(16).zip(bytes.chunks(10)).for_each(|(part, new)| part[..10].copy_from_slice(new));
    outcome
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

/// Of a real of 10 or 16 bytes.
pub fn wide_real(item: &[u8]) -> F128 {
    let bits = item.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte));
    if item.len() == 10 { F80::from_bits(bits).into() } else { F128::from_bits(bits) }
}
