//! Turning one value into a field of characters, and back.

mod decimal;
mod input;
mod integer;
mod real;

use super::specifiers::{Blank, Decimal, Round, Sign};
use super::unit::Connection;

pub use decimal::Rounding;
pub use input::{parse_real, read_integer, read_logical, read_real};
pub use integer::{write_bits, write_integer};
pub use real::{RealStyle, Shape, natural_shape, write_general, write_real, write_shortest};

/// What control descriptors set for the rest of a statement.
#[derive(Clone, Copy, Default)]
pub struct Modes {
    pub scale: i32,
    pub plus: bool,
    pub blank_is_zero: bool,
    pub decimal_comma: bool,
    pub rounding: Rounding,
}

impl Modes {
    /// What stands between values, and between the parts of a complex one.
    pub fn separator(self) -> u8 {
        if self.decimal_comma { b';' } else { b',' }
    }
}

impl Modes {
    /// Those that a statement starts with.
    pub fn of(connection: &Connection) -> Modes {
        Modes {
            scale: 0,
            plus: connection.sign == Sign::Plus
                || (connection.sign == Sign::Processor && super::environment::get().optional_plus),
            blank_is_zero: connection.blank == Blank::Zero,
            decimal_comma: connection.decimal == Decimal::Comma,
            rounding: match connection.round {
                Round::Processor | Round::Nearest => Rounding::HalfEven,
                Round::Compatible => Rounding::HalfAway,
                Round::Up => Rounding::Up,
                Round::Down => Rounding::Down,
                Round::Zero => Rounding::Zero,
            },
        }
    }
}
