//! Tells what kind of statement cooked text is, and so where its keywords end.
//!
//! No word is reserved and blanks are gone, so `do10i=1.5` and `do10i=1,5` differ only in a comma. Free form is read
//! in the same way, so that an object can keep any statement as fixed form. Its blanks only show mistakes.

use super::ast::{Construct, Definition, Ending, Prefixes, UnitKind, Verb};
use super::cook::{Cooked, STRING};
use super::keywords::{ATTRIBUTES, KEYWORDS, TYPES};
use super::lexer::{Keyword, Token, Tokens};
use super::scan::{group_length, is_assignment, name_length, outside_parentheses};
use super::special_names::{lex_generics, mark_types};

pub enum Class<'a> {
    Tokens(Tokens<'a>),
    /// A `FORMAT` statement, whose list starts here.
    Format(usize),
    Unknown,
}

/// Where a statement stands, as far as that decides what it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// Between program units.
    Outside,
    /// Between the procedures after a `CONTAINS`.
    Contained,
    /// Between the bodies of an interface block.
    Interface,
    /// With the innermost construct.
    Inside(Option<Construct>),
}

pub fn classify(cooked: &Cooked, place: Place) -> Class<'_> {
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
    if !statement(&mut tokens, place) {
        return Class::Unknown;
    }
    mark_types(&mut tokens);
    Class::Tokens(tokens)
}

/// `PARAMETER n = 3`, which only its blank tells from an assignment.
fn is_bare_parameter(cooked: &Cooked) -> bool {
    let Some(rest) = cooked.text.strip_prefix("parameter") else { return false };
    let (end, name) = ("parameter".len(), name_length(rest));
    name > 0
        && rest[name..].starts_with('=')
        && cooked.span(end - 1, end).end < cooked.span(end, end + 1).start
}

fn statement(tokens: &mut Tokens, place: Place) -> bool {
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
        tokens.take(3, Token::Keyword(Keyword::End(Ending::Unit(None))));
    } else if let [b't', b'y', b'p', b'e', b'*' | b'0'..=b'9' | STRING, ..] = text.as_bytes() {
        keyword_statement(tokens, "type".len(), Keyword::ShortIo(Verb::Write));
    } else if conditional && text.starts_with("if(") {
        tokens.take(2, Token::Keyword(Keyword::If));
        tokens.lex_rest();
    } else if !procedure(tokens, place) && !declaration(tokens) && !attribute_statement(tokens) {
        let is_meant = |&&(word, keyword): &&(&str, Keyword)| {
            text.strip_prefix(word).is_some_and(|rest| may_start(keyword, rest, place))
        };
        let Some(&(word, keyword)) = KEYWORDS.iter().find(is_meant) else { return false };
        let keyword = match (keyword, place) {
            (Keyword::Procedures, Place::Contained) if word != "procedure" => {
                Keyword::Module(UnitKind::ModuleProcedure)
            }
            _ => keyword,
        };
        keyword_statement(tokens, word.len(), keyword);
    }
    true
}

/// False where the text is rather a shorter keyword and a name, as `ELSE ifs` and `MODULE procedures` are.
fn may_start(keyword: Keyword, rest: &str, place: Place) -> bool {
    match keyword {
        Keyword::ElseIf => name_length(rest) < rest.len() || rest.is_empty(),
        Keyword::TypeIs => rest.starts_with('('),
        Keyword::ElseWhere => place != Place::Inside(Some(Construct::If)) || name_length(rest) == 0,
        Keyword::Procedures => place != Place::Outside,
        Keyword::End(Ending::Unit(Some(UnitKind::BlockData))) => {
            place != Place::Inside(Some(Construct::Block))
        }
        _ => true,
    }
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
            } else if tokens.rest().starts_with("concurrent(") {
                tokens.take("concurrent".len(), Token::Keyword(Keyword::Concurrent));
            }
        }
        Keyword::ElseIf => drop(condition(tokens)),
        Keyword::Use
        | Keyword::Import
        | Keyword::Generic
        | Keyword::Interface
        | Keyword::End(Ending::Definition(Definition::Interface)) => lex_generics(tokens),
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
fn procedure(tokens: &mut Tokens, place: Place) -> bool {
    let (position, count) = (tokens.position, tokens.list.len());
    let (mut prefixes, mut typed) = (Prefixes::default(), false);
    loop {
        let words = [
            ("recursive", &mut prefixes.recursive),
            ("non_recursive", &mut prefixes.non_recursive),
            ("pure", &mut prefixes.pure),
            ("impure", &mut prefixes.impure),
            ("elemental", &mut prefixes.elemental),
            ("module", &mut prefixes.module),
        ];
        let found = words.into_iter().find(|(word, _)| tokens.rest().starts_with(word));
        if let Some((word, given)) = found.filter(|(word, _)| *word != "module" || place != Place::Outside) {
            *given = true;
            tokens.position += word.len();
        } else if !typed && type_spec(tokens) {
            typed = true;
        } else {
            break;
        }
    }
    let (text, after) = (tokens.rest(), tokens.position + "function".len());
    let is_function = |rest| {
        let stands_apart = tokens.cooked.gap_within(after - 1, after + 1).is_some();
        !typed || ((stands_apart || !matches!(place, Place::Inside(_))) && is_function_head(rest))
    };
    if text.starts_with("subroutine") && !typed {
        tokens.take("subroutine".len(), Token::Keyword(Keyword::Subroutine(prefixes)));
    } else if text.strip_prefix("function").is_some_and(is_function) {
        tokens.take("function".len(), Token::Keyword(Keyword::Function(prefixes)));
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
            text[name..].starts_with('*') || !list.starts_with(|c: char| c.is_ascii_digit() || c == ':')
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

fn attribute_statement(tokens: &mut Tokens) -> bool {
    let text = tokens.rest();
    let found = ATTRIBUTES.iter().find(|word| text.starts_with(*word));
    let Some(word) = found.filter(|_| !text.starts_with("pointer(")) else { return false };
    tokens.take(word.len(), Token::Attribute(word));
    if matches!(*word, "public" | "private") {
        lex_generics(tokens);
    }
    tokens.lex_rest();
    true
}

/// Takes a type's name, with its size or the list in parentheses after it.
fn type_spec(tokens: &mut Tokens) -> bool {
    let text = tokens.rest();
    let others = [("type", Keyword::Derived), ("class", Keyword::Class), ("procedure", Keyword::Procedure)];
    let other = others
        .into_iter()
        .find(|(word, _)| text.strip_prefix(word).is_some_and(|rest| rest.starts_with('(')));
    let intrinsic = TYPES.iter().find(|(word, _)| text.starts_with(word));
    let Some((word, keyword)) = intrinsic.map(|&(word, base)| (word, Keyword::Type(base))).or(other) else {
        return false;
    };
    tokens.take(word.len(), Token::Keyword(keyword));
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
