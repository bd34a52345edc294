//! Statements as classified tokens: all that a source means, with none of its comments, and the way
//! back from them to a listing that compiles to the same program.

use oxyc_ir::source::{Sources, Span};

use super::classify::{Class, Place, classify};
use super::cook::{Cooked, HOLLERITH, STRING};
use super::{directive, lexer, openmp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Label,
    Keyword,
    Name,
    /// A number or a logical value.
    Constant,
    /// An operator or a mark of punctuation.
    Symbol,
    String,
    Hollerith,
    /// What stands between the strings of a `FORMAT`.
    Descriptors,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    /// The contents of a string or a Hollerith constant. Anything else is in lower case and has no blanks.
    pub value: Vec<u8>,
    pub file: String,
    /// Both count from 1.
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub is_directive: bool,
    pub tokens: Vec<Token>,
}

impl Statement {
    pub(super) fn of_code(sources: &Sources, cooked: &Cooked, place: Place) -> Statement {
        let runs = match classify(cooked, place) {
            Class::Tokens(tokens) => tokens.list.iter().map(run).collect(),
            Class::Format(start) => {
                let list = cooked.span(start, cooked.text.len());
                vec![(list.start, Kind::Descriptors, list.end)]
            }
            Class::Unknown => Vec::new(),
        };
        Statement { is_directive: false, tokens: cut(sources, cooked, &runs) }
    }

    pub(super) fn of_directive(sources: &Sources, cooked: &Cooked) -> Statement {
        let tokens = directive::classify(cooked, true).filter(|_| !openmp::is_one(cooked));
        let tokens = tokens.map(|tokens| tokens.list).unwrap_or_default();
        // One token stands for all of a directive's first words.
        let runs: Vec<_> = tokens.iter().map(run).filter(|run| run.1 != Kind::Keyword).collect();
        Statement { is_directive: true, tokens: cut(sources, cooked, &runs) }
    }
}

/// A kind, between two offsets in the source.
type Run = (u32, Kind, u32);

fn run(&(start, token, end): &(u32, lexer::Token, u32)) -> Run {
    let kind = match token {
        lexer::Token::Name(_) | lexer::Token::TypeName(_) => Kind::Name,
        lexer::Token::Number(_) | lexer::Token::Logical(_) => Kind::Constant,
        lexer::Token::Keyword(_) | lexer::Token::Attribute(_) | lexer::Token::Bits(_) => Kind::Keyword,
        _ => Kind::Symbol,
    };
    (start, kind, end)
}

/// Gives each character of the text to a token. The words that the parser skips are keywords.
fn cut(sources: &Sources, cooked: &Cooked, runs: &[Run]) -> Vec<Token> {
    let token = |kind, value: &[u8], span: Span| {
        let (line, column) = sources.line_column(span);
        Token { kind, value: value.to_vec(), file: sources.origin(span).to_owned(), line, column }
    };
    let label = cooked.label.map(|label| token(Kind::Label, label.number.to_string().as_bytes(), label.span));
    let (mut tokens, mut open) = (Vec::from_iter(label), None);
    for (position, byte) in cooked.text.bytes().enumerate() {
        let span = cooked.span(position, position + 1);
        let index = runs.partition_point(|run| run.0 <= span.start);
        let skipped = if byte.is_ascii_alphabetic() { Kind::Keyword } else { Kind::Symbol };
        let within = runs[..index].last().filter(|run| span.start < run.2);
        let kind = within.map_or(skipped, |run| run.1);
        let before = open.take();
        match byte {
            b' ' => {}
            STRING => tokens.push(token(Kind::String, cooked.literal(position), span)),
            HOLLERITH => tokens.push(token(Kind::Hollerith, cooked.literal(position), span)),
            _ => {
                open = Some((index, within.is_some(), kind));
                match tokens.last_mut().filter(|_| before == open) {
                    Some(last) => last.value.push(byte),
                    None => tokens.push(token(kind, &[byte], span)),
                }
            }
        }
    }
    tokens
}

/// The `-f` flags that a [`listing`] must be read with, after the source's own.
pub const LISTING_FEATURES: [&str; 2] = ["fixed-line-length-none", "backslash"];

/// How many columns further right a token is in a listing than it was in its source.
pub const MARGIN: usize = 6;

/// Fixed-form text with line markers, in which each token has its file and line. `own` is the file that was compiled.
pub fn listing(own: &str, statements: &[Statement]) -> Vec<u8> {
    let (mut text, mut next) = (marker(own, 1).into_bytes(), (own, 1));
    for statement in statements {
        let lines = statement.tokens.chunk_by(|a, b| a.line == b.line && a.file == b.file);
        for (index, tokens) in lines.enumerate() {
            let place = (tokens[0].file.as_str(), tokens[0].line);
            if place != next {
                text.extend(marker(place.0, place.1).bytes());
            }
            next = (place.0, place.1 + 1);
            text.extend(line(statement.is_directive, index > 0, tokens));
        }
    }
    text
}

/// A statement as one line of a listing that keeps no label and no positions.
pub(crate) fn plain_line(statement: &Statement) -> Vec<u8> {
    let tokens = statement.tokens.iter().filter(|token| token.kind != Kind::Label);
    let tokens: Vec<_> = tokens.map(|token| Token { column: 0, ..token.clone() }).collect();
    line(false, false, &tokens)
}

/// The preprocessor's way to say which line comes next.
pub fn marker(file: &str, line: usize) -> String {
    format!("# {line} \"{}\"\n", file.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " "))
}

fn line(is_directive: bool, continues: bool, tokens: &[Token]) -> Vec<u8> {
    let (label, tokens) = tokens.split_at(usize::from(tokens[0].kind == Kind::Label));
    let mut line = match (is_directive, continues) {
        (true, true) => b"c$oxy&".to_vec(),
        (true, false) => b"c$oxy".to_vec(),
        (false, true) => b"     &".to_vec(),
        (false, false) => label.iter().flat_map(|label| label.value.clone()).collect(),
    };
    line.resize(MARGIN, b' ');
    for token in tokens {
        let start = MARGIN + token.column.saturating_sub(1);
        let would_join = token.kind == Kind::String && line.ends_with(b"'");
        line.resize(if start < line.len() || would_join { start.max(line.len() + 1) } else { start }, b' ');
        match token.kind {
            Kind::String => line.extend(quoted(&token.value)),
            Kind::Hollerith => {
                line.extend(format!("{}h", token.value.len()).bytes().chain(token.value.clone()))
            }
            _ => line.extend(&token.value),
        }
    }
    // Its last word must not pass for a card's number, nor a Hollerith constant's last byte for a line end.
    if (is_directive && line.len() == 80) || line.ends_with(b"\r") {
        line.push(b'!');
    }
    line.push(b'\n');
    line
}

fn quoted(contents: &[u8]) -> Vec<u8> {
    let escaped = contents.iter().flat_map(|byte| match byte {
        b'\'' => b"''",
        b'\\' => b"\\\\",
        b'\n' => b"\\n",
        b'\r' => b"\\r",
        0 => b"\\0",
        _ => std::slice::from_ref(byte),
    });
    b"'".iter().chain(escaped).chain(b"'").copied().collect()
}
