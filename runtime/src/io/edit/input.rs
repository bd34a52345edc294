//! Reading a number or a logical from a field.

use std::ffi::CString;
use std::io::Write;

use super::Modes;
use crate::io::error::{Code, Result};
use crate::io::item;
use crate::wide::{F80, F128};

/// The characters of a field that count: blanks are dropped, or are zeros after the leading ones.
fn significant(field: &[u8], modes: Modes) -> std::iter::Peekable<impl Iterator<Item = u8>> {
    let rest = field.iter().skip_while(|&&byte| byte == b' ');
    rest.filter_map(move |&byte| if byte == b' ' { modes.blank_is_zero.then_some(b'0') } else { Some(byte) })
        .peekable()
}

/// Takes digits from the front, and appends them to `value`. It wraps after 19 of them.
fn take_digits(text: &mut &[u8], value: &mut u64) -> usize {
    let before = text.len();
    while let [byte @ b'0'..=b'9', rest @ ..] = text {
        (*value, *text) = (value.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')), rest);
    }
    before - text.len()
}

/// Whether it took a minus.
fn take_sign(text: &mut &[u8]) -> bool {
    matches!(text, [b'+' | b'-', ..]) && text.split_off_first() == Some(&b'-')
}

fn unindented(field: &[u8]) -> &[u8] {
    &field[field.iter().take_while(|&&byte| byte == b' ').count()..]
}

/// The common case: a sign and up to `most` digits, with no blank among them.
fn plain_integer(mut text: &[u8], most: usize) -> Option<i64> {
    let (negative, mut size) = (take_sign(&mut text), 0);
    let is_plain = (1..=most).contains(&take_digits(&mut text, &mut size)) && text.is_empty();
    is_plain.then(|| if negative { -(size as i64) } else { size as i64 })
}

/// The common case: digits and a power of ten that are both exact, so that one operation rounds rightly.
fn plain_real(mut text: &[u8], modes: Modes, target: &mut [u8]) -> Option<()> {
    const TENS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
        1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let (negative, mut digits) = (take_sign(&mut text), 0);
    let whole = take_digits(&mut text, &mut digits);
    text = text.strip_prefix(b".").filter(|_| !modes.decimal_comma)?;
    let places = take_digits(&mut text, &mut digits);
    let exponent = match text {
        [] => -i64::from(modes.scale),
        [b'e' | b'E' | b'd' | b'D', rest @ ..] => plain_integer(rest, 3)?,
        _ => return None,
    } - places as i64;
    let power =
        TENS.get(exponent.unsigned_abs() as usize).filter(|_| whole + places < 20 && digits < 1 << 53)?;
    let size = if exponent < 0 { digits as f64 / power } else { digits as f64 * power };
    let value = if negative { -size } else { size };
    // Rounding again could go the wrong way only from halfway between two single-precision numbers.
    let bits = match target.len() {
        4 if size.to_bits() & 0x1fff_ffff == 0x1000_0000 => return None,
        4 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    item::set_integer(target, bits as i64);
    Some(())
}

pub fn read_integer(field: &[u8], radix: u32, modes: Modes, target: &mut [u8]) -> Result<()> {
    let bad = || Code::BadValue.error("Bad value during integer read");
    let field = unindented(field);
    if let Some(value) = plain_integer(field, 9).filter(|_| radix == 10 && target.len() >= 4) {
        item::set_integer(target, value);
        return Ok(());
    }
    let mut rest = significant(field, modes);
    let sign = rest.next_if(|byte| matches!(byte, b'+' | b'-'));
    if sign.is_some() && field.last() == sign.as_ref() {
        return Err(bad());
    }
    let negative = sign == Some(b'-');
    let bits = 8 * target.len().clamp(1, 16);
    let largest =
        if radix == 10 { (1 << (bits - 1)) - u128::from(!negative) } else { u128::MAX >> (128 - bits) };
    let mut size = 0u128;
    for byte in rest {
        let digit = char::from(byte).to_digit(radix).ok_or_else(bad)?;
        let next = size.checked_mul(radix.into()).and_then(|size| size.checked_add(digit.into()));
        size = next
            .filter(|&next| next <= largest)
            .ok_or_else(|| Code::Overflow.error("Value overflowed during integer read"))?;
    }
    let value = if negative { size.wrapping_neg() } else { size };
    target.iter_mut().zip(value.to_le_bytes()).for_each(|(target, byte)| *target = byte);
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
    (target.len() <= 8)
        .then(|| plain_real(unindented(field), modes, target))
        .flatten()
        .or_else(|| any_real(field, implied, modes, target))
}

fn any_real(field: &[u8], implied: usize, modes: Modes, target: &mut [u8]) -> Option<()> {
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
    if target.len() > 8 {
        // C would also take a number that only starts well.
        let text = text.parse::<f64>().ok().and(CString::new(text).ok())?;
        let bytes = if target.len() == 10 {
            F80::parse(&text).to_ne_bytes()
        } else {
            F128::parse(&text).to_ne_bytes()
        };
        target.copy_from_slice(&bytes[..target.len()]);
        return Some(());
    }
    let bits = if target.len() == 4 {
        text.parse::<f32>().ok()?.to_bits().into()
    } else {
        text.parse::<f64>().ok()?.to_bits()
    };
    item::set_integer(target, bits as i64);
    Some(())
}

#[cfg(test)]
mod tests {
    use super::{Modes, any_real, plain_real};

    #[test]
    fn the_quick_way_gives_the_same_bits() {
        let halfway = ["16777217.", "16777217.0000001", "1.00000005960464", "-0.", "."].map(String::from);
        let spread = (1..20_000u64).map(|count| {
            let digits = count.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (count % 61);
            format!("-{}.{digits}e{}", count % 7, (count % 47) as i64 - 20)
        });
        let mut quick = 0;
        for text in halfway.into_iter().chain(spread) {
            for size in [4, 8] {
                let (mut one, mut other) = (vec![0; size], vec![0; size]);
                any_real(text.as_bytes(), 0, Modes::default(), &mut other).unwrap();
                if plain_real(text.as_bytes(), Modes::default(), &mut one).is_some() {
                    assert_eq!(one, other, "{text}");
                    quick += 1;
                }
            }
        }
        assert!(quick > 10_000, "{quick}");
    }
}
