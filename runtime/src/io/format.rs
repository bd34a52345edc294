//! Parsing a format into a flat list of steps.

use std::collections::HashMap;
use std::rc::Rc;

use super::edit::{RealStyle, Rounding};
use super::error::{Code, Error, Result};
use crate::interface::codes::MOST_DEFINED;

/// A data edit descriptor. A width of 0 asks for as few characters as will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// `I`, `B`, `O` and `Z`, with the least number of digits.
    Integer {
        radix: u32,
        width: usize,
        least: usize,
    },
    Real {
        style: RealStyle,
        width: usize,
        digits: usize,
        exponent: Option<usize>,
    },
    General {
        width: usize,
        digits: Option<usize>,
        exponent: Option<usize>,
    },
    Logical {
        width: usize,
    },
    Text {
        width: Option<usize>,
    },
    /// `DT`, by its place in [`Format::defined`].
    Defined(usize),
}

/// What a procedure that transfers a derived type is told: `iotype` and `v_list`.
pub type Request = (Vec<u8>, Vec<i32>);

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Data(usize, Edit),
    /// The start of a group, with its repeat count.
    Open(usize),
    Close,
    Literal(Vec<u8>),
    /// `X` and `TR`.
    Right(usize),
    Left(usize),
    Column(usize),
    Slash(usize),
    Colon,
    Dollar,
    Scale(i32),
    Plus(bool),
    BlankIsZero(bool),
    DecimalComma(bool),
    Round(Rounding),
}

#[derive(Debug, PartialEq)]
pub struct Format {
    /// Without the outermost parentheses.
    pub steps: Vec<Step>,
    /// Where it starts again when items are left at its end.
    pub reversion: usize,
    pub defined: Vec<Request>,
}

#[derive(Default)]
pub struct Cache(HashMap<Vec<u8>, Rc<Format>>);

impl Cache {
    pub fn get(&mut self, text: &[u8]) -> Result<Rc<Format>> {
        if let Some(format) = self.0.get(text) {
            return Ok(format.clone());
        }
        let format = Rc::new(parse(&mut text.iter().copied())?);
        if self.0.len() >= 1024 {
            self.0.clear();
        }
        self.0.insert(text.to_vec(), format.clone());
        Ok(format)
    }
}

/// Takes no byte after the closing parenthesis.
pub fn parse(text: &mut dyn Iterator<Item = u8>) -> Result<Format> {
    let mut parser = Parser { text: text.peekable(), seen: Vec::new(), defined: Vec::new() };
    parser.format().map_err(|problem| {
        let seen =
            String::from_utf8_lossy(crate::text::trim(&parser.seen[parser.seen.len().saturating_sub(60)..]));
        Error { message: format!("{problem}, at the end of: {seen}"), ..Code::Format.error("") }
    })
}

type Parsed<T> = std::result::Result<T, String>;

struct Parser<'a> {
    text: std::iter::Peekable<&'a mut dyn Iterator<Item = u8>>,
    seen: Vec<u8>,
    defined: Vec<Request>,
}

impl Parser<'_> {
    fn raw(&mut self) -> Option<u8> {
        self.text.next().inspect(|&byte| self.seen.push(byte))
    }

    fn peek(&mut self) -> Option<u8> {
        while matches!(self.text.peek(), Some(b' ' | b'\t')) {
            self.raw();
        }
        self.text.peek().map(u8::to_ascii_uppercase)
    }

    fn next(&mut self) -> Parsed<u8> {
        self.peek().inspect(|_| _ = self.raw()).ok_or_else(|| "Unexpected end of format string".into())
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.peek() == Some(wanted) && self.raw().is_some()
    }

    fn number(&mut self) -> Parsed<Option<usize>> {
        let mut value = None;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            self.raw();
            value = Some(10 * value.unwrap_or(0) + usize::from(digit - b'0'));
            if value > Some(i32::MAX as usize) {
                return Err("Number too large in format".into());
            }
        }
        Ok(value)
    }

    fn width(&mut self) -> Parsed<usize> {
        self.number()?.ok_or_else(|| "Nonnegative width required in format".into())
    }

    /// The number after a mark such as `.`, if the mark is there.
    fn after(&mut self, mark: u8) -> Parsed<Option<usize>> {
        self.eat(mark).then(|| self.width()).transpose()
    }

    fn format(&mut self) -> Parsed<Format> {
        if !self.eat(b'(') {
            self.raw();
            return Err("Missing initial left parenthesis in format".into());
        }
        let mut format = Format { steps: Vec::new(), reversion: 0, defined: Vec::new() };
        let mut depth = 0;
        loop {
            if self.eat(b',') {
                continue;
            }
            let step = self.step()?;
            match (&step, depth) {
                (Step::Close, 0) => {
                    return Ok(Format { defined: std::mem::take(&mut self.defined), ..format });
                }
                (Step::Close, _) => depth -= 1,
                (Step::Open(_), 0) => (format.reversion, depth) = (format.steps.len(), 1),
                (Step::Open(_), _) => depth += 1,
                _ => {}
            }
            format.steps.push(step);
        }
    }

    fn step(&mut self) -> Parsed<Step> {
        let negative = self.eat(b'-');
        let signed = negative || self.eat(b'+');
        let count = self.number()?;
        let letter = self.next()?;
        let repeat = count.unwrap_or(1);
        Ok(match (letter, count) {
            (b'P', Some(scale)) => Step::Scale(if negative { -(scale as i32) } else { scale as i32 }),
            _ if signed => return Err("Expected P edit descriptor in format".into()),
            (b'X', _) => Step::Right(repeat),
            (_, Some(0)) => return Err("Zero is not a valid repeat count in format".into()),
            (b'H', Some(length)) => {
                let text: Option<Vec<u8>> = (0..length).map(|_| self.raw()).collect();
                Step::Literal(text.ok_or("Hollerith constant extends past the end of the format")?)
            }
            (b'(', _) => Step::Open(repeat),
            (b'*', None) if self.eat(b'(') => Step::Open(usize::MAX),
            (b')', None) => Step::Close,
            (b'/', _) => Step::Slash(repeat),
            (b':', None) => Step::Colon,
            (b'$', None) => Step::Dollar,
            (b'\'' | b'"', None) => Step::Literal(self.string(letter)?),
            (b'T', None) => {
                let step = match () {
                    () if self.eat(b'L') => Step::Left,
                    () if self.eat(b'R') => Step::Right,
                    () => Step::Column,
                };
                step(self.number()?.filter(|&n| n > 0).ok_or("Positive width required with T descriptor")?)
            }
            (b'S', None) => {
                Step::Plus(!self.eat(b'S') && (self.eat(b'P') || super::environment::get().optional_plus))
            }
            (b'B', None) if matches!(self.peek(), Some(b'N' | b'Z')) => {
                Step::BlankIsZero(self.next()? == b'Z')
            }
            (b'D', None) if matches!(self.peek(), Some(b'C' | b'P')) => {
                Step::DecimalComma(self.next()? == b'C')
            }
            (b'R', None) => Step::Round(match self.next()? {
                b'U' => Rounding::Up,
                b'D' => Rounding::Down,
                b'Z' => Rounding::Zero,
                b'C' => Rounding::HalfAway,
                b'N' | b'P' => Rounding::HalfEven,
                other => return Err(unexpected(other)),
            }),
            _ => Step::Data(repeat, self.edit(letter)?),
        })
    }

    fn string(&mut self, quote: u8) -> Parsed<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let byte = self.raw().ok_or("Unterminated character constant in format")?;
            if byte == quote {
                if self.text.peek() != Some(&quote) {
                    return Ok(text);
                }
                self.raw();
            }
            text.push(byte);
        }
    }

    fn edit(&mut self, letter: u8) -> Parsed<Edit> {
        match letter {
            b'I' => self.integer(10),
            b'B' => self.integer(2),
            b'O' => self.integer(8),
            b'Z' => self.integer(16),
            b'F' => self.real(RealStyle::Fixed),
            b'D' if self.eat(b'T') => self.defined(),
            b'D' => self.real(RealStyle::Double),
            b'E' if self.eat(b'S') => self.real(RealStyle::Scientific),
            b'E' if self.eat(b'N') => self.real(RealStyle::Engineering),
            b'E' => self.real(RealStyle::Exponent),
            b'G' => {
                let (width, digits) = (self.width()?, self.after(b'.')?);
                let exponent = if digits.is_some() { self.after(b'E')? } else { None };
                Ok(Edit::General { width, digits: digits.or((width > 0).then_some(0)), exponent })
            }
            b'L' => Ok(Edit::Logical { width: self.number()?.unwrap_or(1) }),
            b'A' => match self.number()? {
                Some(0) => Err("Positive width required in format".into()),
                width => Ok(Edit::Text { width }),
            },
            other => Err(unexpected(other)),
        }
    }

    fn defined(&mut self) -> Parsed<Edit> {
        let (mut iotype, mut values) = (b"DT".to_vec(), Vec::new());
        if let Some(quote @ (b'\'' | b'"')) = self.peek() {
            self.raw();
            iotype.extend(self.string(quote)?);
        }
        let mut has_more = self.eat(b'(');
        while has_more {
            let is_negative = self.eat(b'-');
            values.push(self.width()? as i32 * if is_negative { -1 } else { 1 });
            has_more = match self.next()? {
                b',' => true,
                b')' => false,
                other => return Err(unexpected(other)),
            };
        }
        if iotype.len().max(values.len()) > MOST_DEFINED as usize {
            return Err("DT edit descriptor too long in format".into());
        }
        self.defined.push((iotype, values));
        Ok(Edit::Defined(self.defined.len() - 1))
    }

    fn integer(&mut self, radix: u32) -> Parsed<Edit> {
        let (width, least) = (self.width()?, self.after(b'.')?.unwrap_or(1));
        if width > 0 && least > width {
            return Err("Minimum digits exceeds field width".into());
        }
        Ok(Edit::Integer { radix, width, least })
    }

    fn real(&mut self, style: RealStyle) -> Parsed<Edit> {
        let (width, digits) = (self.width()?, self.after(b'.')?.unwrap_or(0));
        let exponent =
            if matches!(style, RealStyle::Fixed | RealStyle::Double) { None } else { self.after(b'E')? };
        Ok(Edit::Real { style, width, digits, exponent })
    }
}

fn unexpected(byte: u8) -> String {
    format!("Unexpected element '{}' in format", byte.escape_ascii())
}
