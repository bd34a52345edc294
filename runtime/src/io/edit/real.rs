//! Output under `F`, `E`, `D`, `ES`, `EN` and `G`.

use super::Modes;
use super::decimal::{Decimal, Edited, Rounding};
use crate::io::error::{Code, Result};
use crate::io::item;
use crate::io::records::Records;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RealStyle {
    Fixed,
    Exponent,
    Double,
    Scientific,
    Engineering,
}

/// The `w.dEe` of a descriptor.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    pub digits: usize,
    pub exponent: Option<usize>,
}

/// The shape under `G` that keeps every bit of a real of this size.
pub fn natural_shape(bytes: usize) -> Shape {
    match bytes {
        4 => Shape { width: 16, digits: 9, exponent: Some(2) },
        10 => Shape { width: 30, digits: 21, exponent: Some(4) },
        16 => Shape { width: 45, digits: 36, exponent: Some(4) },
        _ => Shape { width: 25, digits: 17, exponent: Some(3) },
    }
}

/// A number laid out: its digits from `first` on are `whole` before the point and `fraction` after.
struct FieldLayout {
    decimal: Decimal,
    first: i64,
    whole: usize,
    fraction: usize,
    exponent: Option<i64>,
}

fn lay_out<T: Edited>(value: T, style: RealStyle, digits: usize, modes: Modes) -> Result<FieldLayout> {
    let scale = i64::from(modes.scale);
    let (decimal, before, fraction) = match style {
        RealStyle::Fixed => {
            let decimal = value.fixed(digits as i64 + scale, modes.rounding);
            let point = if decimal.is_zero() { 0 } else { decimal.exponent + scale };
            return Ok(FieldLayout {
                decimal,
                first: point.min(0),
                whole: point.max(0) as usize,
                fraction: digits,
                exponent: None,
            });
        }
        RealStyle::Exponent | RealStyle::Double => {
            if digits == 0 && scale == 0 {
                return Code::Format.fail("Precision not greater than zero in format specifier 'E' or 'D'");
            }
            if scale <= -(digits as i64) || scale > digits as i64 + 1 {
                return Code::Format.fail("Scale factor out of range in format specifier 'E' or 'D'");
            }
            let count = digits as i64 + scale.min(1);
            let fraction = if scale > 0 { count - scale } else { digits as i64 };
            (value.significant(count as usize, modes.rounding), scale, fraction as usize)
        }
        RealStyle::Scientific => (value.significant(digits + 1, modes.rounding), 1, digits),
        RealStyle::Engineering => {
            let before = |decimal: &Decimal| {
                if decimal.is_zero() { 1 } else { (decimal.exponent - 1).rem_euclid(3) + 1 }
            };
            let count = before(&value.significant(T::DISTINCT, Rounding::HalfEven)) as usize + digits;
            let decimal = value.significant(count, modes.rounding);
            let before = before(&decimal);
            (decimal, before, digits)
        }
    };
    let exponent = Some(if decimal.is_zero() { 0 } else { decimal.exponent - before });
    Ok(FieldLayout { decimal, first: before.min(0), whole: before.max(0) as usize, fraction, exponent })
}

fn has_minus(value: impl Edited, shown: &Decimal) -> bool {
    value.class().is_sign_negative() && !(shown.is_zero() && crate::io::conventions::unsigned_zero())
}

pub fn write_real(
    records: &mut Records,
    item: &[u8],
    style: RealStyle,
    shape: Shape,
    modes: Modes,
) -> Result<()> {
    match item.len() {
        ..=8 => write_value(records, item::real(item), style, shape, modes),
        _ => write_value(records, item::wide_real(item), style, shape, modes),
    }
}

fn write_value(
    records: &mut Records,
    value: impl Edited,
    style: RealStyle,
    shape: Shape,
    modes: Modes,
) -> Result<()> {
    if !value.class().is_finite() {
        return write_special(records, value.class(), shape.width, modes.plus);
    }
    let FieldLayout { decimal, first, whole, fraction, exponent } =
        lay_out(value, style, shape.digits, modes)?;
    let exponent = exponent.filter(|&exponent| exponent != 0 || shape.width > 0 || shape.exponent.is_some());
    let needed = exponent.map_or(0, |exponent| exponent.unsigned_abs().max(1).ilog10() as usize + 1);
    // An exponent of three digits takes the place of its letter, unless it was given room.
    let (letter, places) = match shape.exponent {
        _ if exponent.is_none() => (false, 0),
        Some(0) => (true, needed),
        None if shape.width == 0 => (true, needed),
        Some(places) => (true, places),
        None => (needed <= 2, needed.clamp(2, 3)),
    };
    let tail = usize::from(letter) + usize::from(exponent.is_some()) + places;
    let sign = if has_minus(value, &decimal) { Some(b'-') } else { modes.plus.then_some(b'+') };
    let least = usize::from(sign.is_some()) + whole + 1 + fraction + tail;
    let zero =
        whole == 0 && (fraction == 0 || shape.width > least || shape.width == 0 && style != RealStyle::Fixed);
    let length = least + usize::from(zero);

    let field = records.field(if shape.width == 0 { length } else { shape.width })?;
    if length > field.len() || needed > places {
        field.fill(b'*');
        return Ok(());
    }
    let start = field.len() - length;
    let mut rest = &mut field[start..];
    let mut take = |count| rest.split_off_mut(..count).expect("the parts add up to the length");
    sign.into_iter().chain(zero.then_some(b'0')).for_each(|byte| take(1)[0] = byte);
    decimal.copy_digits(first, take(whole));
    take(1)[0] = if modes.decimal_comma { b',' } else { b'.' };
    decimal.copy_digits(first + whole as i64, take(fraction));
    if let Some(exponent) = exponent {
        take(letter.into()).fill(if style == RealStyle::Double { b'D' } else { b'E' });
        take(1)[0] = if exponent < 0 { b'-' } else { b'+' };
        let mut size = exponent.unsigned_abs();
        for digit in take(places).iter_mut().rev() {
            *digit = b'0' + (size % 10) as u8;
            size /= 10;
        }
    }
    Ok(())
}

fn write_special(records: &mut Records, value: f64, width: usize, plus: bool) -> Result<()> {
    let text: &[u8] = match width {
        _ if value.is_nan() => b"NaN",
        9.. if value < 0.0 => b"-Infinity",
        _ if value < 0.0 => b"-Inf",
        9.. if plus => b"+Infinity",
        0 | 4.. if plus => b"+Inf",
        8.. => b"Infinity",
        _ => b"Inf",
    };
    records.put_right(text, width)
}

/// The places after the point if `G` picks the fixed form. The limits are worked out in the item's
/// own precision, as gfortran works them out, so that values next to one fall on the same side.
fn fixed_places<T: Edited>(value: T, bytes: usize, digits: usize, rounding: Rounding) -> Option<usize> {
    if !value.class().is_finite() {
        return None;
    }
    let round = |exact: T| exact.in_kind(bytes);
    let (size, [zero, tenth, one, ten]) = (value.magnitude(), [0.0, 0.1, 1.0, 10.0].map(T::from));
    let slack = T::from(match rounding {
        Rounding::Zero => f64::from(value < zero),
        Rounding::Up => 1.0,
        Rounding::Down => 0.0,
        _ => 0.5,
    });
    let top = (0..digits.min(400)).fold(one, |power, _| round(power * ten));
    let shrink = round(one - round(slack / top));
    if digits == 0 || size > zero && (size < round(tenth * shrink) || slack >= round(top - size)) {
        return None;
    }
    if size == zero {
        return Some(digits - 1);
    }
    let powers = std::iter::successors(Some(one), |&power| Some(round(power * ten)));
    Some(digits - powers.take(digits).take_while(|&power| size >= round(power * shrink)).count())
}

/// `exponent_digits` are the digits after the point if the exponent form is picked.
pub fn write_general(
    records: &mut Records,
    item: &[u8],
    shape: Shape,
    exponent_digits: usize,
    modes: Modes,
) -> Result<()> {
    let places = match item.len() {
        bytes @ ..=8 => fixed_places(item::real(item), bytes, shape.digits, modes.rounding),
        bytes => fixed_places(item::wide_real(item), bytes, shape.digits, modes.rounding),
    };
    let Some(digits) = places else {
        return write_real(
            records,
            item,
            RealStyle::Exponent,
            Shape { digits: exponent_digits, ..shape },
            modes,
        );
    };
    let modes = Modes { scale: 0, ..modes };
    if shape.width == 0 {
        let width = match item.len() {
            ..=8 => fixed_width(item::real(item), digits, modes),
            _ => fixed_width(item::wide_real(item), digits, modes),
        };
        return write_real(records, item, RealStyle::Fixed, Shape { width, digits, exponent: None }, modes);
    }
    let blanks =
        shape.exponent.filter(|&places| places > 0).map_or(4, |places| places + 2).min(shape.width - 1);
    write_real(
        records,
        item,
        RealStyle::Fixed,
        Shape { width: shape.width - blanks, digits, exponent: None },
        modes,
    )?;
    let failed = records.text[records.at - 1] == b'*';
    records.field(blanks).map(|field| field.fill(if failed { b'*' } else { b' ' }))
}

/// With a digit before the point.
fn fixed_width(value: impl Edited, digits: usize, modes: Modes) -> usize {
    let decimal = value.fixed(digits as i64, modes.rounding);
    usize::from(has_minus(value, &decimal) || modes.plus) + decimal.exponent.max(1) as usize + 1 + digits
}

/// `G0`.
pub fn write_shortest(records: &mut Records, item: &[u8], modes: Modes) -> Result<()> {
    let digits = natural_shape(item.len()).digits;
    write_general(records, item, Shape { width: 0, digits, exponent: None }, digits, modes)
}
