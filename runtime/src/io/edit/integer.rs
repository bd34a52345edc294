//! Output under `I`, `B`, `O` and `Z`.

use crate::io::error::Result;
use crate::io::records::Records;

pub fn write_integer(
    records: &mut Records,
    value: i64,
    width: usize,
    least: usize,
    plus: bool,
) -> Result<()> {
    let mut digits = [0; 20];
    let (mut start, mut rest) = (digits.len(), value.unsigned_abs());
    while rest > 0 {
        let pair = (rest % 100) as u8;
        (start, rest) = (start - 2, rest / 100);
        [digits[start], digits[start + 1]] = [b'0' + pair / 10, b'0' + pair % 10];
    }
    start += usize::from(digits.get(start) == Some(&b'0'));
    let blank = value == 0 && least == 0;
    let sign = if value < 0 { Some(b'-') } else { (plus && !blank).then_some(b'+') };
    write_digits(records, sign, &digits[start..], width, least)
}

/// Writes an item's bits, in a radix that is a power of two.
pub fn write_bits(records: &mut Records, value: &[u8], radix: u32, width: usize, least: usize) -> Result<()> {
    let step = radix.ilog2() as usize;
    let bit = |index: usize| value.get(index / 8).map_or(0, |byte| usize::from(byte >> (index % 8) & 1));
    let digits: Vec<u8> = (0..(8 * value.len()).div_ceil(step))
        .rev()
        .map(|place| {
            b"0123456789ABCDEF"[(0..step).map(|index| bit(place * step + index) << index).sum::<usize>()]
        })
        .skip_while(|&digit| digit == b'0')
        .collect();
    write_digits(records, None, &digits, width, least)
}

fn write_digits(
    records: &mut Records,
    sign: Option<u8>,
    digits: &[u8],
    width: usize,
    least: usize,
) -> Result<()> {
    let length = digits.len().max(least) + usize::from(sign.is_some());
    let field = records.field(if width == 0 { length.max(1) } else { width })?;
    let Some(start) = field.len().checked_sub(length) else {
        field.fill(b'*');
        return Ok(());
    };
    let (front, back) = field[start..].split_at_mut(length - digits.len());
    back.copy_from_slice(digits);
    if digits.len() < least {
        front.fill(b'0');
    }
    if let Some(sign) = sign {
        front[0] = sign;
    }
    Ok(())
}
