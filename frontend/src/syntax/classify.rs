//! Tells what kind of statement cooked text is, and so where its keywords end.
//!
//! No word is reserved and blanks are gone, so `do10i=1.5` and `do10i=1,5` differ only in a comma.

use super::ast::{BaseType, Construct, Halt, ListKind, Verb};
use super::cook::{Cooked, STRING};
use super::lexer::{Keyword, Token, Tokens, is_name_char};

pub enum Class<'a> {
    Tokens(Tokens<'a>),
    /// A `FORMAT` statement, whose list starts here.
    Format(usize),
    /// Part of a later Fortran. Nothing after it in the file can be understood.
    Unsupported(&'static str),
    Unknown,
}

/// A word comes before any that it starts with.
const KEYWORDS: &[(&str, Keyword)] = &[
    ("assign", Keyword::Assign),
    ("backspace", Keyword::Io(Verb::Backspace)),
    ("blockdata", Keyword::BlockData),
    ("call", Keyword::Call),
    ("casedefault", Keyword::Default),
    ("case", Keyword::Case),
    ("close", Keyword::Io(Verb::Close)),
    ("common", Keyword::List(ListKind::Common)),
    ("continue", Keyword::Continue),
    ("cycle", Keyword::Cycle),
    ("data", Keyword::Data),
    ("dimension", Keyword::List(ListKind::Dimension)),
    ("do", Keyword::Do),
    ("elseif", Keyword::ElseIf),
    ("else", Keyword::Else),
    ("endblockdata", Keyword::End(Construct::Unit)),
    ("enddo", Keyword::End(Construct::Do)),
    ("endfile", Keyword::Io(Verb::Endfile)),
    ("endfunction", Keyword::End(Construct::Unit)),
    ("endif", Keyword::End(Construct::If)),
    ("endprogram", Keyword::End(Construct::Unit)),
    ("endselect", Keyword::End(Construct::Select)),
    ("endsubroutine", Keyword::End(Construct::Unit)),
    ("entry", Keyword::Entry),
    ("equivalence", Keyword::Equivalence),
    ("errorstop", Keyword::Halt(Halt::ErrorStop)),
    ("exit", Keyword::Exit),
    ("external", Keyword::List(ListKind::External)),
    ("flush", Keyword::Io(Verb::Flush)),
    ("goto", Keyword::Goto),
    ("implicitnone", Keyword::Implicit),
    ("implicit", Keyword::Implicit),
    ("include", Keyword::Include),
    ("inquire", Keyword::Io(Verb::Inquire)),
    ("intent(inout)", Keyword::List(ListKind::Ignored)),
    ("intent(in)", Keyword::List(ListKind::Ignored)),
    ("intent(out)", Keyword::List(ListKind::Ignored)),
    ("intrinsic", Keyword::List(ListKind::Intrinsic)),
    ("namelist", Keyword::List(ListKind::Namelist)),
    ("open", Keyword::Io(Verb::Open)),
    ("parameter", Keyword::Parameter),
    ("pause", Keyword::Halt(Halt::Pause)),
    ("print", Keyword::ShortIo(Verb::Write)),
    ("program", Keyword::Program),
    ("read", Keyword::Io(Verb::Read)),
    ("return", Keyword::Return),
    ("rewind", Keyword::Io(Verb::Rewind)),
    ("save", Keyword::List(ListKind::Save)),
    ("selectcase", Keyword::Select),
    ("stop", Keyword::Halt(Halt::Stop)),
    ("target", Keyword::List(ListKind::Ignored)),
    ("volatile", Keyword::List(ListKind::Ignored)),
    ("write", Keyword::Io(Verb::Write)),
];

const TYPES: &[(&str, BaseType)] = &[
    ("byte", BaseType::Byte),
    ("character", BaseType::Character),
    ("complex", BaseType::Complex),
    ("doublecomplex", BaseType::DoubleComplex),
    ("doubleprecision", BaseType::DoublePrecision),
    ("integer", BaseType::Integer),
    ("logical", BaseType::Logical),
    ("real", BaseType::Real),
];

const UNSUPPORTED: &[(&str, &str)] = &[
    ("module", "modules are"),
    ("use", "modules are"),
    ("contains", "internal procedures are"),
    ("interface", "interface blocks are"),
    ("type", "derived types are"),
    ("structure/", "derived types are"),
    ("allocat", "allocatable arrays are"),
    ("deallocate(", "allocatable arrays are"),
    ("pointer", "pointers are"),
    ("optional", "optional arguments are"),
    ("value", "`VALUE` arguments are"),
    ("where(", "array syntax is"),
    ("forall(", "array syntax is"),
];

/// `first` says that no statement of the program unit has come yet.
pub fn classify(cooked: &Cooked, first: bool) -> Class<'_> {
    let mut tokens = Tokens::new(cooked);
    let text = tokens.rest();
    if text.starts_with("format(") && cooked.label.is_some() && !is_assignment(text) {
        return Class::Format("format".len());
    }
    if is_bare_parameter(cooked) {
        tokens.take("parameter".len(), Token::Keyword(Keyword::Parameter));
        tokens.lex_rest();
        return Class::Tokens(tokens);
    }
    let name = name_length(text);
    if name > 0 && text[name..].starts_with(':') && !text[name..].starts_with("::") {
        tokens.lex(name + 1);
    }
    if statement(&mut tokens, first) {
        return Class::Tokens(tokens);
    }
    let later = UNSUPPORTED.iter().find(|(word, _)| tokens.rest().starts_with(word));
    later.map_or(Class::Unknown, |&(_, what)| Class::Unsupported(what))
}

/// `PARAMETER n = 3`, which only its blank tells from an assignment.
fn is_bare_parameter(cooked: &Cooked) -> bool {
    let Some(rest) = cooked.text.strip_prefix("parameter") else { return false };
    let (end, name) = ("parameter".len(), name_length(rest));
    name > 0
        && rest[name..].starts_with('=')
        && cooked.span(end - 1, end).end < cooked.span(end, end + 1).start
}

/// The keyword that a misspelt statement most likely starts with.
pub fn likely_keyword(text: &str) -> Option<&'static str> {
    let words = KEYWORDS.iter().map(|entry| entry.0).chain(TYPES.iter().map(|entry| entry.0));
    words.chain(["subroutine", "function", "format"]).filter(|word| word.len() > 3).find(|word| {
        let starts = (word.len() - 1..=word.len() + 1).filter_map(|length| text.get(..length));
        starts.into_iter().any(|start| strsim::osa_distance(start, word) == 1)
    })
}

fn statement(tokens: &mut Tokens, first: bool) -> bool {
    let mut conditional = false;
    if tokens.rest().starts_with("if(") && !is_assignment(tokens.rest()) {
        tokens.take(2, Token::Keyword(Keyword::If));
        if condition(tokens) {
            return true;
        }
        conditional = true;
    }
    let text = tokens.rest();
    if is_assignment(text) || (conditional && !text.starts_with(|c: char| c.is_ascii_lowercase())) {
        tokens.lex_rest();
    } else if text == "end" {
        tokens.take(3, Token::Keyword(Keyword::End(Construct::Unit)));
    } else if let [b't', b'y', b'p', b'e', b'*' | b'0'..=b'9' | STRING, ..] = text.as_bytes() {
        keyword_statement(tokens, "type".len(), Keyword::ShortIo(Verb::Write));
    } else if conditional && text.starts_with("if(") {
        tokens.take(2, Token::Keyword(Keyword::If));
        tokens.lex_rest();
    } else if !procedure(tokens, first) && !declaration(tokens) {
        let Some(&(word, keyword)) = KEYWORDS.iter().find(|(word, _)| text.starts_with(word)) else {
            return false;
        };
        keyword_statement(tokens, word.len(), keyword);
    }
    true
}

/// Takes the condition of an `IF`, and the rest too if `THEN` follows or it is never closed.
fn condition(tokens: &mut Tokens) -> bool {
    let text = tokens.rest();
    let length = group_length(text).unwrap_or(text.strip_suffix("then").unwrap_or(text).len());
    tokens.lex(length);
    let rest = tokens.rest();
    let then = rest.strip_prefix("then").is_some_and(|name| name_length(name) == name.len());
    if then {
        tokens.take(4, Token::Keyword(Keyword::Then));
        tokens.lex_rest();
    }
    then || rest.is_empty()
}

fn keyword_statement(tokens: &mut Tokens, length: usize, keyword: Keyword) {
    let rest = &tokens.rest()[length..];
    let keyword = match keyword {
        Keyword::Io(Verb::Read) if !rest.starts_with('(') => Keyword::ShortIo(Verb::Read),
        Keyword::Io(verb @ (Verb::Rewind | Verb::Backspace | Verb::Endfile | Verb::Flush))
            if group_length(rest) != Some(rest.len()) =>
        {
            Keyword::ShortIo(verb)
        }
        _ => keyword,
    };
    tokens.take(length, Token::Keyword(keyword));
    match keyword {
        Keyword::Assign => {
            digits(tokens);
            tokens.position += if tokens.rest().starts_with("to") { 2 } else { 0 };
        }
        Keyword::Do => {
            digits(tokens);
            tokens.position += usize::from(tokens.rest().starts_with(','));
            if tokens.rest().starts_with("while(") {
                tokens.take(5, Token::Keyword(Keyword::While));
            }
        }
        Keyword::ElseIf => drop(condition(tokens)),
        Keyword::Implicit => {
            while type_spec(tokens) {
                let rest = tokens.rest();
                tokens.lex(outside_parentheses(rest, ",").map_or(rest.len(), |comma| comma + 1));
            }
        }
        _ => {}
    }
    tokens.lex_rest();
}

/// Takes a `SUBROUTINE` or `FUNCTION` statement, if it is one.
fn procedure(tokens: &mut Tokens, first: bool) -> bool {
    let (position, count) = (tokens.position, tokens.list.len());
    let (mut recursive, mut typed) = (false, false);
    loop {
        if let Some(prefix) =
            ["recursive", "pure", "elemental"].iter().find(|word| tokens.rest().starts_with(*word))
        {
            recursive |= *prefix == "recursive";
            tokens.position += prefix.len();
        } else if !typed && type_spec(tokens) {
            typed = true;
        } else {
            break;
        }
    }
    let text = tokens.rest();
    if text.starts_with("subroutine") && !typed {
        tokens.take("subroutine".len(), Token::Keyword(Keyword::Subroutine(recursive)));
    } else if text.strip_prefix("function").is_some_and(|rest| !typed || (first && is_function_head(rest))) {
        tokens.take("function".len(), Token::Keyword(Keyword::Function(recursive)));
    } else {
        tokens.position = position;
        tokens.list.truncate(count);
        return false;
    }
    tokens.lex_rest();
    true
}

/// Whether it is a name with dummy arguments, as `REAL FUNCTIONS(10)` is not.
fn is_function_head(text: &str) -> bool {
    let name = name_length(text);
    let list = text[name..].split_once('(').map(|(_, list)| list);
    name > 0
        && list.is_some_and(|list| {
            text[name..].starts_with('*') || !list.starts_with(|c: char| c.is_ascii_digit())
        })
}

fn declaration(tokens: &mut Tokens) -> bool {
    let typed = type_spec(tokens);
    if typed {
        // As in `CHARACTER*8, A`.
        tokens.position += usize::from(tokens.rest().starts_with(',') && !tokens.rest().contains("::"));
        tokens.lex_rest();
    }
    typed
}

/// Takes a type's name, with its size or the list in parentheses after it.
fn type_spec(tokens: &mut Tokens) -> bool {
    let Some(&(word, base)) = TYPES.iter().find(|(word, _)| tokens.rest().starts_with(word)) else {
        return false;
    };
    tokens.take(word.len(), Token::Keyword(Keyword::Type(base)));
    if tokens.rest().starts_with('*') {
        tokens.take(1, Token::Star);
        digits(tokens);
    }
    tokens.lex(group_length(tokens.rest()).unwrap_or(0));
    true
}

/// Takes digits by themselves, lest `8d1` in `REAL*8 D1` be one number.
fn digits(tokens: &mut Tokens) {
    let text = tokens.rest();
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    if length > 0 {
        tokens.take(length, Token::Number(&text[..length]));
    }
}

pub fn is_assignment(text: &str) -> bool {
    let name = name_length(text);
    let mut rest = &text[name..];
    let simple = !rest.starts_with('(');
    for _ in 0..2 {
        rest = &rest[group_length(rest).unwrap_or(0)..];
    }
    let is_loop = simple && text.starts_with("do") && outside_parentheses(rest, ",").is_some();
    name > 0 && rest.starts_with('=') && !is_loop
}

fn name_length(text: &str) -> usize {
    let starts = text.starts_with(|c: char| c.is_ascii_lowercase());
    if starts { text.len() - text.trim_start_matches(is_name_char).len() } else { 0 }
}

/// The length of the parentheses that the text starts with, and of what is in them.
fn group_length(text: &str) -> Option<usize> {
    Some(outside_parentheses(text.strip_prefix('(')?, ")")? + 2)
}

fn outside_parentheses(text: &str, wanted: &str) -> Option<usize> {
    let mut depth = 0;
    (0..text.len()).find(|&position| {
        let found = depth == 0 && text[position..].starts_with(wanted);
        match text.as_bytes()[position] {
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        found
    })
}
