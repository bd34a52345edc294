//! The text of one statement, joined from its lines, with the way back to the source.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Span};

use super::ast::Label;

/// What stands in cooked text for a whole string.
pub const STRING: u8 = b'\'';
/// What stands in cooked text for a whole Hollerith constant.
pub const HOLLERITH: u8 = b'"';

/// What follows a string that has a character above 255. Its contents then have four bytes for each.
pub const WIDE: u8 = b'\\';

/// ASCII in lower case. A statement has no blanks, and a directive keeps its own.
#[derive(Debug, Default)]
pub struct Cooked {
    pub file: FileId,
    pub label: Option<Label>,
    pub text: String,
    /// The source bytes of each character.
    origins: Vec<(u32, u32)>,
    /// The contents of each string and Hollerith constant, by its position in the text.
    literals: Vec<(usize, Vec<u8>)>,
    pub is_free: bool,
    /// In free form, the positions that had blanks before them.
    gaps: Vec<usize>,
    /// Why it cannot be parsed.
    pub fault: Option<Diagnostic>,
}

impl Cooked {
    pub fn new(file: FileId) -> Cooked {
        Cooked { file, ..Cooked::default() }
    }

    pub fn push(&mut self, byte: u8, offset: u32) {
        self.text.push(if byte.is_ascii() { byte.to_ascii_lowercase() as char } else { '?' });
        self.origins.push((offset, offset + 1));
    }

    /// A directive's text as that of a statement would be.
    pub fn without_blanks(&self) -> Cooked {
        let mut bare = Cooked { fault: self.fault.clone(), ..Cooked::new(self.file) };
        for (byte, origin) in self.text.bytes().zip(&self.origins) {
            match byte {
                b' ' => bare.gaps.extend((!bare.text.is_empty()).then_some(bare.text.len())),
                _ => bare.push(byte, origin.0),
            }
        }
        bare
    }

    /// The source of a range of the text. An empty range stands for the character before it.
    pub fn span(&self, start: usize, end: usize) -> Span {
        let Some(last) = self.origins.get(end.max(1) - 1).or(self.origins.last()) else {
            return self.label.map_or(Span::default(), |label| label.span);
        };
        let first = if start < end { self.origins.get(start).unwrap_or(last) } else { last };
        Span { file: self.file, start: first.0, end: last.1 }
    }

    pub fn full_span(&self) -> Span {
        self.span(self.text.len() - self.text.trim_start().len(), self.text.trim_end().len())
    }

    /// The first place inside a range of the text where free form had a blank between two words.
    pub fn gap_within(&self, start: usize, end: usize) -> Option<usize> {
        let gaps = self.gaps[self.gaps.partition_point(|&gap| gap <= start)..].iter().copied();
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        gaps.take_while(|&gap| gap < end).find(|gap| self.text.as_bytes()[gap - 1..=*gap].iter().all(is_word))
    }

    pub fn literal(&self, position: usize) -> &[u8] {
        let found = self.literals.binary_search_by_key(&position, |literal| literal.0);
        found.map_or(&[], |index| &self.literals[index].1)
    }

    /// The text from a position on, with its strings and Hollerith constants spelt out again.
    pub fn text_from(&self, start: usize) -> Vec<u8> {
        let mut spelt = Vec::new();
        for (position, byte) in self.text.bytes().enumerate().skip(start) {
            match byte {
                STRING => {
                    if spelt.last() == Some(&b'\'') {
                        spelt.push(b',');
                    }
                    spelt.push(b'\'');
                    for &byte in self.literal(position) {
                        spelt.extend(std::iter::repeat_n(byte, if byte == b'\'' { 2 } else { 1 }));
                    }
                    spelt.push(b'\'');
                }
                HOLLERITH => {
                    spelt.extend(format!("{}H", self.literal(position).len()).bytes());
                    spelt.extend(self.literal(position));
                }
                _ => spelt.push(byte.to_ascii_uppercase()),
            }
        }
        spelt
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Code,
    Quoted(u8),
    /// After a backslash in a string.
    Escaped(u8),
    /// In `\x`, `\u` or `\U`: the digits that are still to come, and the code so far.
    Coded(u8, usize, u32),
    /// Just after a closing quote, where another one would go on with the string.
    Closed(u8),
    /// This many characters are still to come.
    Hollerith(usize),
}

/// What a character asks of the reader of the line.
#[derive(PartialEq)]
pub enum Step {
    Next,
    /// The rest of the line is a comment.
    Comment,
    /// A `;` has ended the statement.
    Separator,
}

/// Takes a statement's characters one by one.
pub struct Cooker {
    cooked: Cooked,
    state: State,
    backslash: bool,
    /// Whether the string in hand is [`WIDE`].
    is_wide: bool,
}

impl Cooker {
    pub fn new(file: FileId, label: Option<Label>, is_free: bool, backslash: bool) -> Cooker {
        Cooker {
            cooked: Cooked { label, is_free, ..Cooked::new(file) },
            state: State::Code,
            backslash,
            is_wide: false,
        }
    }

    /// Whether the next character belongs to a string or a Hollerith constant.
    pub fn is_in_literal(&self) -> bool {
        !matches!(self.state, State::Code | State::Closed(_))
    }

    pub fn feed(&mut self, byte: u8, offset: u32) -> Step {
        match self.state {
            State::Quoted(quote) if byte == quote => {
                self.extend_literal(None, offset);
                self.state = State::Closed(quote);
            }
            State::Quoted(quote) if byte == b'\\' && self.backslash => self.state = State::Escaped(quote),
            State::Quoted(_) => self.extend_literal(Some(byte), offset),
            State::Escaped(quote) if let Some(index) = b"xuU".iter().position(|&letter| letter == byte) => {
                self.state = State::Coded(quote, 2 << index, 0)
            }
            State::Coded(quote, left, code) => {
                match char::from(byte).to_digit(16).map(|digit| code << 4 | digit) {
                    Some(code) if left > 1 => self.state = State::Coded(quote, left - 1, code),
                    Some(code) => {
                        self.extend_by_code(code);
                        self.state = State::Quoted(quote);
                    }
                    None => {
                        let span = Span { file: self.cooked.file, start: offset, end: offset + 1 };
                        let error = Diagnostic::error(span, "a hexadecimal digit is needed here");
                        self.cooked.fault.get_or_insert(error.with_help(
                            "`\\x` takes two digits, `\\u` four and `\\U` eight; `\\\\` is a backslash",
                        ));
                        self.state = State::Quoted(quote);
                        return self.feed(byte, offset);
                    }
                }
            }
            State::Escaped(quote) => {
                let known = b"abfnrtv0\\".iter().position(|&letter| letter == byte);
                self.extend_literal(
                    Some(known.map_or(b'\\', |index| b"\x07\x08\x0c\n\r\t\x0b\0\\"[index])),
                    offset,
                );
                self.state = State::Quoted(quote);
                if known.is_none() {
                    return self.feed(byte, offset);
                }
            }
            State::Closed(quote) if byte == quote => {
                self.extend_literal(Some(byte), offset);
                self.state = State::Quoted(quote);
            }
            State::Hollerith(left) => {
                self.extend_literal(Some(byte), offset);
                self.state = if left == 1 { State::Code } else { State::Hollerith(left - 1) };
            }
            State::Code | State::Closed(_) => {
                self.end_literal();
                self.state = State::Code;
                return self.code(byte, offset);
            }
        }
        Step::Next
    }

    /// Supplies the blanks that a short line lacks, which count inside a constant.
    pub fn pad(&mut self, blanks: usize, last_offset: u32) {
        for _ in 0..blanks {
            if self.state == State::Code {
                break;
            }
            self.feed(b' ', last_offset);
        }
    }

    pub fn finish(mut self) -> Cooked {
        let last = self.cooked.span(self.cooked.text.len().max(1) - 1, self.cooked.text.len());
        self.end_literal();
        let unfinished = match self.state {
            State::Code | State::Closed(_) => None,
            State::Quoted(_) | State::Escaped(_) | State::Coded(..) => Some(
                Diagnostic::error(last, "this string is never closed")
                    .with_help("end it with the quote that it starts with"),
            ),
            State::Hollerith(_) => Some(
                Diagnostic::error(last, "this Hollerith constant is shorter than its count")
                    .with_help("correct the number before the H"),
            ),
        };
        Cooked { fault: self.cooked.fault.take().or(unfinished), ..self.cooked }
    }

    fn code(&mut self, byte: u8, offset: u32) -> Step {
        match byte {
            b'!' => return Step::Comment,
            b';' => return Step::Separator,
            b'\'' | b'"' => {
                self.start_literal(STRING, offset);
                self.state = State::Quoted(byte);
            }
            b'h' | b'H' if let Some((digits, count)) = self.hollerith_count() => {
                let start = self.cooked.origins[digits].0;
                self.cooked.text.truncate(digits);
                self.cooked.origins.truncate(digits);
                self.start_literal(HOLLERITH, start);
                self.state = State::Hollerith(count);
            }
            _ if is_blank(byte) => {
                let position = self.cooked.text.len();
                if self.cooked.is_free && self.cooked.gaps.last() != Some(&position) {
                    self.cooked.gaps.push(position);
                }
            }
            _ => self.cooked.push(byte, offset),
        }
        Step::Next
    }

    /// Where the text's last digits start and their value, if an `H` after them begins a constant.
    fn hollerith_count(&self) -> Option<(usize, usize)> {
        let text = &self.cooked.text;
        let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let count = text[before.len()..].parse().ok().filter(|&count| count > 0)?;
        let in_format = self.cooked.label.is_some() && text.starts_with("format(");
        let counts = match before.as_bytes() {
            [.., b'(' | b')' | b',' | b'/' | b'=' | b'+' | b'-' | b'<' | b'>'] => true,
            // Not in `REAL*8 HEIGHT`.
            [head @ .., b'*'] => !head.iter().all(u8::is_ascii_lowercase),
            [.., letter, b'.'] => letter.is_ascii_lowercase(),
            [.., b'x' | b':' | b'$' | STRING | HOLLERITH] => in_format,
            _ => false,
        };
        counts.then_some((before.len(), count))
    }

    fn start_literal(&mut self, mark: u8, offset: u32) {
        self.cooked.literals.push((self.cooked.text.len(), Vec::new()));
        self.cooked.push(mark, offset);
    }

    fn end_literal(&mut self) {
        if let (true, Some(&(_, end))) = (std::mem::take(&mut self.is_wide), self.cooked.origins.last()) {
            self.cooked.push(WIDE, end - 1);
        }
    }

    fn extend_by_code(&mut self, code: u32) {
        let Some((_, contents)) = self.cooked.literals.last_mut() else { return };
        if code > 0xff && !std::mem::replace(&mut self.is_wide, true) {
            *contents = contents.iter().flat_map(|&byte| [byte, 0, 0, 0]).collect();
        }
        contents.extend(&code.to_le_bytes()[..if self.is_wide { 4 } else { 1 }]);
    }

    fn extend_literal(&mut self, byte: Option<u8>, offset: u32) {
        if let (Some(literal), Some(origin)) =
            (self.cooked.literals.last_mut(), self.cooked.origins.last_mut())
        {
            literal.1.extend(byte);
            literal.1.extend(byte.filter(|_| self.is_wide).map(|_| [0; 3]).into_iter().flatten());
            origin.1 = offset + 1;
        }
    }
}

/// Form feeds and the end-of-file mark of DOS count as blanks.
pub fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x1a
}
