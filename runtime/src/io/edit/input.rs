//! Reading a number or a logical from a field.

use std::io::Write;

use super::Modes;
use crate::io::error::{Code, Result};
use crate::io::item;

/// The characters of a field that count: blanks are dropped, or are zeros after the leading ones.
fn significant(field: &[u8], modes: Modes) -> std::iter::Peekable<impl Iterator<Item = u8>> {
    let rest = field.iter().skip_while(|&&byte| byte == b' ');
    rest.filter_map(move |&byte| if byte == b' ' { modes.blank_is_zero.then_some(b'0') } else { Some(byte) })
        .peekable()
}

pub fn read_integer(field: &[u8], radix: u32, modes: Modes, target: &mut [u8]) -> Result<()> {
    let bad = || Code::BadValue.error("Bad value during integer read");
    let field = &field[field.iter().take_while(|&&byte| byte == b' ').count()..];
    let mut rest = significant(field, modes);
    let sign = rest.next_if(|byte| matches!(byte, b'+' | b'-'));
    if sign.is_some() && field.last() == sign.as_ref() {
        return Err(bad());
    }
    let negative = sign == Some(b'-');
    let bits = 8 * target.len().clamp(1, 8);
    let largest =
        if radix == 10 { (1 << (bits - 1)) - u64::from(!negative) } else { u64::MAX >> (64 - bits) };
    let mut size = 0u64;
    for byte in rest {
        let digit = char::from(byte).to_digit(radix).ok_or_else(bad)?;
        let next = size.checked_mul(radix.into()).and_then(|size| size.checked_add(digit.into()));
        size = next
            .filter(|&next| next <= largest)
            .ok_or_else(|| Code::Overflow.error("Value overflowed during integer read"))?;
    }
    item::set_integer(target, if negative { size.wrapping_neg() } else { size } as i64);
    Ok(())
}

pub fn read_logical(field: &[u8], target: &mut [u8]) -> Result<()> {
    let text = field.trim_ascii_start();
    let value = match text.strip_prefix(b".").unwrap_or(text).first() {
        Some(b't' | b'T') => 1,
        Some(b'f' | b'F') => 0,
        _ => return Code::BadValue.fail("Bad logical value"),
    };
    item::set_integer(target, value);
    Ok(())
}

/// `implied` is how many digits are a fraction when the field has no point.
pub fn read_real(field: &[u8], implied: usize, modes: Modes, target: &mut [u8]) -> Result<()> {
    parse_real(field, implied, modes, target)
        .ok_or_else(|| Code::BadValue.error("Bad value during floating point read"))
}

/// As [`read_real`], with no message.
pub fn parse_real(field: &[u8], implied: usize, modes: Modes, target: &mut [u8]) -> Option<()> {
    let mut rest = significant(field, modes);
    let mut text = Vec::with_capacity(field.len() + 16);
    text.extend(rest.next_if(|byte| matches!(byte, b'+' | b'-')));
    if rest.peek().is_none() {
        return store_real(b"0", target);
    }
    if matches!(rest.peek(), Some(b'i' | b'I' | b'n' | b'N')) {
        text.extend(field.iter().filter(|byte| !b" +-".contains(byte)).take_while(|&&byte| byte != b'('));
        return store_real(&text, target);
    }
    text.push(b'0');
    text.extend(std::iter::from_fn(|| rest.next_if(u8::is_ascii_digit)));
    let point = rest.next_if_eq(if modes.decimal_comma { &b',' } else { &b'.' }).is_some();
    text.push(b'.');
    text.extend(std::iter::from_fn(|| rest.next_if(u8::is_ascii_digit)));
    let mut exponent = -i64::from(modes.scale);
    if rest.peek().is_some() {
        let letter = rest.next_if(|byte| b"eEdDqQ".contains(byte));
        let sign = rest.next_if(|byte| matches!(byte, b'+' | b'-'));
        sign.or(letter).filter(|mark| field.last() != Some(mark))?;
        let size = rest.try_fold(0, |size, byte| {
            Some(10 * size + i64::from(char::from(byte).to_digit(10)?)).filter(|&size| size < 10_000)
        })?;
        exponent = if sign == Some(b'-') { -size } else { size };
    }
    if !point {
        exponent -= implied as i64;
    }
    if exponent != 0 {
        write!(text, "e{exponent}").ok()?;
    }
    store_real(&text, target)
}

fn store_real(text: &[u8], target: &mut [u8]) -> Option<()> {
    let text = str::from_utf8(text).ok()?;
    let bits = if target.len() == 4 {
        text.parse::<f32>().ok()?.to_bits().into()
    } else {
        text.parse::<f64>().ok()?.to_bits()
    };
    item::set_integer(target, bits as i64);
    Some(())
}
