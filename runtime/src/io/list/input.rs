//! List-directed input.

use crate::io::edit::{self, Modes};
use crate::io::error::{Code, Error, Result};
use crate::io::item::{self, Class};
use crate::io::records::Records;

/// What the input holds for an item.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Token {
    /// Nothing, so that the item keeps its value.
    #[default]
    Null,
    /// The reader's text.
    Value,
}

#[derive(Default)]
pub struct Reader {
    pub modes: Modes,
    /// In a namelist, `!` starts a comment.
    pub(super) namelist: bool,
    token: Token,
    text: Vec<u8>,
    /// How many more items take the same token.
    pub(super) repeats: usize,
    /// Whether the comma after the last value may be still to come.
    pub(super) comma_due: bool,
    /// Whether a slash has ended the list.
    ended: bool,
    items: usize,
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

impl Reader {
    pub fn new(modes: Modes) -> Reader {
        Reader {
            modes: Modes { decimal_comma: modes.decimal_comma, ..Modes::default() },
            ..Reader::default()
        }
    }

    fn is_separator(&self, byte: u8) -> bool {
        is_blank(byte)
            || [self.modes.separator(), b';', b'/'].contains(&byte)
            || self.namelist && matches!(byte, b'!' | b'$' | b'&')
    }

    /// Moves over blanks, in as many records as it takes, and shows the character after them.
    pub(super) fn skip_blanks(&self, records: &mut Records) -> Result<u8> {
        loop {
            records.at += records.ahead().iter().take_while(|&&byte| is_blank(byte)).count();
            match records.ahead().first() {
                Some(&byte) if !(self.namelist && byte == b'!') => return Ok(byte),
                _ => records.read()?,
            }
        }
    }

    /// As [`Reader::skip_blanks`], and also over the comma that ends the last value.
    pub(super) fn skip_separator(&mut self, records: &mut Records) -> Result<u8> {
        let next = self.skip_blanks(records)?;
        if std::mem::take(&mut self.comma_due) && [self.modes.separator(), b';'].contains(&next) {
            records.at += 1;
            return self.skip_blanks(records);
        }
        Ok(next)
    }

    /// Moves to an item that a child statement reads.
    pub fn pass_over(&mut self, records: &mut Records) -> Result<()> {
        self.skip_separator(records)?;
        self.comma_due = true;
        Ok(())
    }

    pub fn read(&mut self, records: &mut Records, class: Class, target: &mut [u8]) -> Result<()> {
        if self.repeats == 0 && !self.ended {
            self.ended = self.skip_separator(records)? == b'/';
        }
        if self.ended { Ok(()) } else { self.value(records, class, target).map(drop) }
    }

    /// Reads the value that starts here, or repeats the last one.
    pub(super) fn value(&mut self, records: &mut Records, class: Class, target: &mut [u8]) -> Result<Token> {
        self.items += 1;
        if self.repeats == 0 {
            self.repeats = self.repeat_count(records)?;
            self.token = self.scan(records, class.packed())?;
            self.comma_due = true;
        }
        self.repeats -= 1;
        if self.token == Token::Value && class.is_string() {
            records.encoding.assign(class, target, &self.text, false);
        } else if self.token == Token::Value {
            item::with_packed(class, target, |class, target| self.convert(class, target))?;
        }
        Ok(self.token)
    }

    fn repeat_count(&self, records: &mut Records) -> Result<usize> {
        let ahead = records.ahead();
        let length = ahead.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if length == 0 || ahead.get(length) != Some(&b'*') {
            return Ok(1);
        }
        let count = String::from_utf8_lossy(&ahead[..length]).parse::<i32>();
        records.at += length + 1;
        match count {
            Ok(0) => Code::BadValue.fail(format!("Zero repeat count in item {} of list input", self.items)),
            Ok(count) => Ok(count as usize),
            Err(_) => {
                Code::BadValue.fail(format!("Repeat count overflow in item {} of list input", self.items))
            }
        }
    }

    fn scan(&mut self, records: &mut Records, class: Class) -> Result<Token> {
        self.text.clear();
        match (records.ahead().first().filter(|&&byte| !self.is_separator(byte)), class) {
            (None, _) => return Ok(Token::Null),
            (Some(&quote @ (b'\'' | b'"')), Class::Character | Class::Ucs4) => {
                self.scan_string(records, quote)?
            }
            (Some(b'('), Class::Complex) => self.scan_pair(records)?,
            _ => self.scan_word(records, None),
        }
        if records.ahead().first().is_some_and(|&byte| !self.is_separator(byte)) {
            return Err(self.bad(class));
        }
        Ok(Token::Value)
    }

    fn scan_word(&mut self, records: &mut Records, end: Option<u8>) {
        let ahead = records.ahead();
        let length = ahead.iter().take_while(|&&byte| !self.is_separator(byte) && Some(byte) != end).count();
        self.text.extend_from_slice(&ahead[..length]);
        records.at += length;
    }

    fn scan_string(&mut self, records: &mut Records, quote: u8) -> Result<()> {
        records.at += 1;
        loop {
            match *records.ahead() {
                [] => records.read()?,
                [first, second, ..] if first == quote && second == quote => {
                    self.text.push(quote);
                    records.at += 2;
                }
                [first, ..] => {
                    records.at += 1;
                    if first == quote {
                        return Ok(());
                    }
                    self.text.push(first);
                }
            }
        }
    }

    /// Leaves the text as the two parts, each followed by its `,` or `)`.
    fn scan_pair(&mut self, records: &mut Records) -> Result<()> {
        for end in [self.modes.separator(), b')'] {
            records.at += 1;
            self.skip_blanks(records)?;
            self.scan_word(records, Some(b')'));
            if self.skip_blanks(records)? != end {
                return Err(self.bad(Class::Complex));
            }
            self.text.push(end);
        }
        records.at += 1;
        Ok(())
    }

    fn convert(&self, class: Class, target: &mut [u8]) -> Result<()> {
        let text = &self.text[..];
        let converted = match class {
            Class::Character | Class::Ucs4 => unreachable!("a string is no number"),
            Class::Integer => match edit::read_integer(text, 10, Modes::default(), target) {
                Err(error) if error.is(Code::Overflow) => {
                    return Code::BadValue
                        .fail(format!("Integer overflow while reading item {}", self.items));
                }
                read => read.ok(),
            },
            Class::Logical => edit::read_logical(text, target).ok(),
            Class::Real | Class::Extended => real(text, self.modes, target),
            Class::Complex | Class::ExtendedComplex => text.strip_suffix(b")").and_then(|pair| {
                let comma = pair.iter().position(|&byte| byte == self.modes.separator())?;
                let (first, second) = target.split_at_mut(target.len() / 2);
                real(&pair[..comma], self.modes, first)
                    .and_then(|()| real(&pair[comma + 1..], self.modes, second))
            }),
        };
        converted.ok_or_else(|| self.bad(class))
    }

    fn bad(&self, class: Class) -> Error {
        let item = self.items;
        Code::BadValue.error(match class {
            Class::Integer => format!("Bad integer for item {item} in list input"),
            Class::Real | Class::Extended => format!("Bad real number in item {item} of list input"),
            Class::Complex | Class::ExtendedComplex => {
                format!("Bad complex value in item {item} of list input")
            }
            Class::Logical => format!("Bad logical value while reading item {item}"),
            Class::Character | Class::Ucs4 => format!("Invalid string input in item {item}"),
        })
    }
}

/// Unlike a field, a value in a list needs a digit or a point first, and digits in its exponent.
fn real(text: &[u8], modes: Modes, target: &mut [u8]) -> Option<()> {
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let sound = match (unsigned.first()?, unsigned.last()?) {
        (b'i' | b'I' | b'n' | b'N', _) => true,
        _ if unsigned == b"." => false,
        (first, last) => {
            [first, last].into_iter().all(|&byte| byte.is_ascii_digit() || b".,".contains(&byte))
        }
    };
    sound.then(|| edit::parse_real(text, 0, modes, target))?
}
