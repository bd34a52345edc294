//! The file's numbers and strings, as Fortran's literals.

pub fn integer(digits: &str, kind: usize) -> Option<String> {
    let value: i128 = digits.parse().ok()?;
    let suffix = if kind == 4 { String::new() } else { format!("_{kind}") };
    // The least of a kind has no literal.
    Some(if value < 0 { format!("({}{suffix} - 1{suffix})", value + 1) } else { format!("{value}{suffix}") })
}

/// Of a text such as `-0.18@1`: a fraction in hexadecimal, and a power of 16. An infinity or a NaN has no literal.
pub fn real(text: &str, kind: usize) -> Option<String> {
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (fraction, power) = text.strip_prefix("0.")?.split_once('@')?;
    let fraction = fraction.trim_end_matches('0');
    let power = i32::from(power.parse::<i16>().ok()?) - i32::from(u8::try_from(fraction.len()).ok()?);
    let mut digits = Decimal(vec![0]);
    for digit in fraction.chars() {
        digits.multiply_add(16, digit.to_digit(16)?.into());
    }
    // A sixteenth is 625 times a ten thousandth.
    (0..power.abs()).for_each(|_| digits.multiply_add(if power > 0 { 16 } else { 625 }, 0));
    let exact = format!("{digits}e{}", 4 * power.min(0));
    let shortest = match kind {
        4 => format!("{:e}", exact.parse::<f32>().ok()?),
        8 => format!("{:e}", exact.parse::<f64>().ok()?),
        _ => exact,
    };
    Some(format!("{sign}{shortest}_{kind}"))
}

/// A whole number, nine digits at a time from the lowest.
struct Decimal(Vec<u64>);

impl Decimal {
    const BASE: u64 = 1_000_000_000;

    fn multiply_add(&mut self, factor: u64, mut carry: u64) {
        for group in &mut self.0 {
            carry += *group * factor;
            (*group, carry) = (carry % Decimal::BASE, carry / Decimal::BASE);
        }
        self.0.extend((carry > 0).then_some(carry));
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().rev().try_for_each(|group| write!(f, "{group:09}"))
    }
}

/// Of a text with its quotes doubled, in which `\\` is a backslash and `\U0000000a` any other character.
pub fn string(mut text: &str) -> Option<String> {
    let mut literal = "'".to_owned();
    while let Some((plain, rest)) = text.split_once('\\') {
        literal += plain;
        text = match rest.strip_prefix('\\') {
            Some(rest) => {
                literal.push('\\');
                rest
            }
            None => {
                literal += &format!("'//char({})//'", u8::from_str_radix(rest.get(1..9)?, 16).ok()?);
                &rest[9..]
            }
        };
    }
    Some(format!("{literal}{text}'"))
}
