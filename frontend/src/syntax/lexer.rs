//! The tokens of cooked text.

use logos::{Lexer, Logos};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{BinaryOp, Class};

use super::ast::{BaseType, Ending, Halt, ImageControl, Prefixes, Selection, UnitKind, Verb};
use super::cook::Cooked;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip " ")]
pub enum Token<'a> {
    #[regex("[a-z][a-z0-9_$]*")]
    Name(&'a str),
    #[regex(r"\.?[0-9]+", number)]
    Number(&'a str),
    /// With its kind, which may be empty.
    #[regex(r"\.(true|false)\.", logical)]
    Logical((bool, &'a str)),
    /// With its kind, which may be empty. The contents of this and the next two are filled in by [`Tokens::lex`].
    /// The last field says whether it is [wide](super::cook::WIDE).
    #[regex(r"([a-z][a-z0-9_$]*_|[0-9]+_)?'\\?", string)]
    String((&'a [u8], &'a str, bool)),
    #[token("\"", |_| &[][..])]
    Hollerith(&'a [u8]),
    #[regex("[boxz]'|'[boxz]", radix)]
    Bits((u32, &'a [u8])),
    #[regex(r"\.eq\.|==", |_| BinaryOp::Eq)]
    #[regex(r"\.ne\.|/=", |_| BinaryOp::Ne)]
    #[regex(r"\.lt\.|<", |_| BinaryOp::Lt)]
    #[regex(r"\.le\.|<=", |_| BinaryOp::Le)]
    #[regex(r"\.gt\.|>", |_| BinaryOp::Gt)]
    #[regex(r"\.ge\.|>=", |_| BinaryOp::Ge)]
    Comparison(BinaryOp),
    #[token(".not.")]
    Not,
    #[token(".and.")]
    And,
    #[token(".or.")]
    Or,
    #[token(".eqv.")]
    Eqv,
    #[token(".neqv.")]
    #[token(".xor.")]
    Neqv,
    #[regex(r"\.[a-z]+\.", priority = 1)]
    Defined(&'a str),
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("**")]
    Power,
    #[token("//")]
    Concat,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    /// This and the next are joined by [`Tokens::take`].
    OpenArray,
    CloseArray,
    #[token("=>")]
    Arrow,
    #[token("..")]
    Dots,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    #[token(":")]
    Colon,
    #[token("::")]
    Colons,
    #[token("%")]
    Percent,
    #[token("&")]
    Ampersand,
    /// Only its place makes a word a keyword, so the lexer finds none of these.
    Keyword(Keyword),
    /// The first word of a statement such as `SAVE`.
    Attribute(&'a str),
    /// A derived type's.
    TypeName(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Program,
    BlockData,
    /// `MODULE`, or the `MODULE PROCEDURE` that starts a unit.
    Module(UnitKind),
    Submodule,
    Subroutine(Prefixes),
    Function(Prefixes),
    Contains,
    Entry,
    End(Ending),
    Type(BaseType),
    /// `TYPE`, before a parenthesis.
    Derived,
    Class,
    /// Before a parenthesis.
    Procedure,
    /// `PROCEDURE` before anything else.
    Procedures,
    TypeDefinition,
    Sequence,
    Generic,
    Final,
    Interface,
    AbstractInterface,
    Enum,
    Enumerator,
    Use,
    Import,
    Implicit,
    ImplicitNone,
    CrayPointer,
    Parameter,
    Equivalence,
    Common,
    Namelist,
    Data,
    Include,
    Assign,
    Call,
    Continue,
    Cycle,
    Exit,
    Goto,
    If,
    Then,
    ElseIf,
    Else,
    Do,
    While,
    Concurrent,
    Select(Selection),
    Case,
    TypeIs,
    ClassIs,
    Rank,
    Default(Selection),
    Where,
    ElseWhere,
    Forall,
    Block,
    Associate,
    Critical,
    ChangeTeam,
    Image(ImageControl),
    Allocate,
    Deallocate,
    Nullify,
    Return,
    Halt(Halt),
    /// With a control list in parentheses.
    Io(Verb),
    /// With only a format, or only a unit.
    ShortIo(Verb),
    Placement(Class),
    Loop,
    LoopOn,
    Copy,
    Reduce,
    StartParBlock,
    StartOn,
    Broadcast,
    Distribute,
    Host,
    Pure,
}

/// Takes in the fraction, exponent and kind after a number's first digits. In `1.eq.2` the point
/// is the operator's, which no regular expression without look-ahead can tell.
fn number<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> &'a str {
    let digits = |text: &'a str| text.trim_start_matches(|c: char| c.is_ascii_digit());
    let mut rest = lexer.remainder();
    if let Some(fraction) = rest.strip_prefix('.').filter(|_| !lexer.slice().starts_with('.')) {
        let after_word = fraction.trim_start_matches(|c: char| c.is_ascii_lowercase());
        if after_word.len() == fraction.len() || !after_word.starts_with('.') {
            rest = digits(fraction);
        }
    }
    if let Some(exponent) = rest.strip_prefix(['e', 'd', 'q']) {
        let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if digits(exponent).len() < exponent.len() {
            rest = digits(exponent);
        }
    }
    if rest.starts_with('_') {
        rest = rest.trim_start_matches(is_name_char);
    }
    lexer.bump(lexer.remainder().len() - rest.len());
    lexer.slice()
}

fn logical<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> (bool, &'a str) {
    let kind = lexer.remainder().strip_prefix('_').unwrap_or_default();
    let kind = &kind[..kind.len() - kind.trim_start_matches(is_name_char).len()];
    lexer.bump(kind.len() + usize::from(!kind.is_empty()));
    (lexer.slice().starts_with(".t"), kind)
}

fn string<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> (&'a [u8], &'a str, bool) {
    let marked = lexer.slice().strip_suffix(char::from(super::cook::WIDE));
    (&[], marked.unwrap_or(lexer.slice()).strip_suffix("_'").unwrap_or_default(), marked.is_some())
}

fn radix<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> (u32, &'a [u8]) {
    match lexer.slice().trim_matches('\'') {
        "b" => (2, &[]),
        "o" => (8, &[]),
        _ => (16, &[]),
    }
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

/// The tokens of a statement so far, each between its offsets in the source.
pub struct Tokens<'a> {
    pub cooked: &'a Cooked,
    pub list: Vec<(u32, Token<'a>, u32)>,
    /// How much of the text they stand for.
    pub position: usize,
    /// The first character that belongs to no token.
    pub fault: Option<Diagnostic>,
}

impl<'a> Tokens<'a> {
    pub fn new(cooked: &'a Cooked) -> Self {
        Tokens { cooked, list: Vec::new(), position: 0, fault: None }
    }

    pub fn rest(&self) -> &'a str {
        &self.cooked.text[self.position..]
    }

    /// Makes one token of the next `length` characters.
    pub fn take(&mut self, length: usize, token: Token<'a>) {
        let span = self.cooked.span(self.position, self.position + length);
        if let Token::Name(word) | Token::Number(word) = token
            && let Some(gap) = self.cooked.gap_within(self.position, self.position + length)
            && !["doubleprecision", "doublecomplex", "inout"].contains(&word)
        {
            self.fault.get_or_insert_with(|| blank_within(self.cooked, self.position, gap));
        }
        // Only in `OPERATOR(/)` does a slash beside a parenthesis belong to no constructor, and that is one token.
        match (self.list.last_mut(), token) {
            (Some(last @ (_, Token::Open, _)), Token::Slash) => *last = (last.0, Token::OpenArray, span.end),
            (Some(last @ (_, Token::Slash, _)), Token::Close) => {
                *last = (last.0, Token::CloseArray, span.end)
            }
            _ => self.list.push((span.start, token, span.end)),
        }
        self.position += length;
    }

    /// Cuts the next `length` characters into tokens.
    pub fn lex(&mut self, length: usize) {
        let start = self.position;
        let text = &self.rest()[..length];
        for (token, range) in Token::lexer(text).spanned() {
            self.position = start + range.start;
            let contents = |skipped| self.cooked.literal(self.position + skipped);
            let token = match token {
                Ok(Token::String((_, kind, is_wide))) => {
                    Token::String((contents(range.len() - 1 - usize::from(is_wide)), kind, is_wide))
                }
                Ok(Token::Hollerith(_)) => Token::Hollerith(contents(0)),
                Ok(Token::Bits((radix, _))) => {
                    Token::Bits((radix, contents(usize::from(!self.rest().starts_with('\'')))))
                }
                Ok(token) => token,
                Err(()) => {
                    let span = self.cooked.span(self.position, self.position + 1);
                    self.fault.get_or_insert_with(|| stray(span, self.cooked.text.as_bytes()[self.position]));
                    continue;
                }
            };
            self.take(range.len(), token);
        }
        self.position = start + length;
    }

    pub fn lex_rest(&mut self) {
        self.lex(self.rest().len());
    }
}

/// Two words stand side by side in free form, the first of them at `start`.
fn blank_within(cooked: &Cooked, start: usize, gap: usize) -> Diagnostic {
    let rest = &cooked.text[gap..];
    let end = cooked.text.len() - rest.trim_start_matches(is_name_char).len();
    let message = format!("`{}` cannot follow `{}`", &cooked.text[gap..end], &cooked.text[start..gap]);
    let help = match &cooked.text[..gap] {
        "do" if start == 0 => "a loop is written `DO i = first, last`",
        _ if start == 0 => "a declaration that gives a value needs `::`, and a name can have no blank in it",
        _ => "is a comma or an operator missing?",
    };
    Diagnostic::error(cooked.span(gap, end), message).with_help(help)
}

fn stray(span: oxyc_ir::source::Span, byte: u8) -> Diagnostic {
    match byte {
        b'.' => Diagnostic::error(span, "this point belongs to no number or operator")
            .with_help("the operators are .EQ. .NE. .LT. .LE. .GT. .GE. .NOT. .AND. .OR. .EQV. and .NEQV."),
        _ => Diagnostic::error(span, "this character has no meaning in Fortran")
            .with_help("remove it, or put it in a string or a comment"),
    }
}
