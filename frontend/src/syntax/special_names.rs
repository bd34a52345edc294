//! Finds the names that the grammar cannot tell by one token of look-ahead: those of types, and generic
//! specifications such as `OPERATOR(+)`.

use logos::Logos;
use oxyc_ir::BinaryOp;
use oxyc_ir::diagnostic::Diagnostic;

use super::ast::{Operator, Prefix};
use super::keywords::TYPES;
use super::lexer::{Keyword, Token, Tokens, is_name_char};

/// Takes the text up to its last parenthesis. Each generic specification in it becomes one name.
pub fn lex_generics(tokens: &mut Tokens) {
    while let Some(open) = tokens.rest().find('(') {
        let text = tokens.rest();
        let start = text[..open].trim_end_matches(is_name_char).len();
        let Some(end) = text[open..].find(')').map(|close| open + close + 1) else { return };
        tokens.lex(start);
        match generic_name(&text[start..end]) {
            Some(name) => tokens.take(end - start, Token::Name(name)),
            None => {
                let span = tokens.cooked.span(tokens.position, tokens.position + end - start);
                tokens.fault.get_or_insert(Diagnostic::error(span, "this is no generic specification").with_help(
                    "write a name, or the like of `OPERATOR(+)`, `OPERATOR(.cross.)`, `ASSIGNMENT(=)` or `READ(FORMATTED)`",
                ));
                tokens.position += end - start;
            }
        }
    }
}

/// The one spelling of a word and its parentheses.
fn generic_name(text: &str) -> Option<&str> {
    let inside = match text.strip_suffix(')')?.split_once('(')? {
        ("assignment", "=") | ("read" | "write", "formatted" | "unformatted") => return Some(text),
        ("operator", inside) => inside,
        _ => return None,
    };
    let mut lexer = Token::lexer(inside);
    let operator = match lexer.next()?.ok().filter(|_| lexer.remainder().is_empty())? {
        Token::Defined(_) => return Some(text),
        Token::Not => return Some(Prefix::Not.generic_name()),
        Token::Concat => Operator::Concat,
        Token::Eqv => Operator::Equivalent,
        Token::Comparison(op) => Operator::Plain(op),
        Token::Plus => Operator::Plain(BinaryOp::Add),
        Token::Minus => Operator::Plain(BinaryOp::Sub),
        Token::Star => Operator::Plain(BinaryOp::Mul),
        Token::Slash => Operator::Plain(BinaryOp::Div),
        Token::Power => Operator::Plain(BinaryOp::Pow),
        Token::And => Operator::Plain(BinaryOp::And),
        Token::Or => Operator::Plain(BinaryOp::Or),
        Token::Neqv => Operator::Plain(BinaryOp::Xor),
        _ => return None,
    };
    Some(operator.generic_name())
}

/// Changes each name that stands for a type inside parentheses or brackets.
pub fn mark_types(tokens: &mut Tokens) {
    let list = &mut tokens.list;
    let has_colons = list.iter().any(|token| token.1 == Token::Colons);
    for index in 2..list.len() {
        let Token::Name(name) = list[index].1 else { continue };
        let intrinsic = || TYPES.iter().find(|entry| entry.0 == name).map(|entry| Keyword::Type(entry.1));
        let as_type = || intrinsic().map_or(Token::TypeName(name), Token::Keyword);
        let has_list = list.get(index + 1).is_some_and(|next| next.1 == Token::Open);
        list[index].1 = match (list[index - 2].1, list[index - 1].1) {
            (
                Token::Keyword(Keyword::Derived | Keyword::Class | Keyword::TypeIs | Keyword::ClassIs),
                Token::Open,
            ) => as_type(),
            (Token::Keyword(Keyword::Procedure), Token::Open) => match name {
                "type" if has_list => Token::Keyword(Keyword::Derived),
                "class" if has_list => Token::Keyword(Keyword::Class),
                _ => intrinsic().map_or(Token::Name(name), Token::Keyword),
            },
            (Token::Keyword(Keyword::Allocate | Keyword::Forall | Keyword::Concurrent), Token::Open)
            | (_, Token::OpenArray | Token::OpenBracket)
                if has_colons && ends_in_colons(&list[index + 1..]) =>
            {
                as_type()
            }
            (_, Token::Comma) if name == "integer" && has_colons && ends_in_colons(&list[index + 1..]) => {
                as_type()
            }
            _ => continue,
        };
    }
}

/// Whether `::` comes next, or after a size or a list in parentheses.
fn ends_in_colons(rest: &[(u32, Token, u32)]) -> bool {
    let mut depth = 0;
    for (_, token, _) in rest {
        match token {
            Token::Open => depth += 1,
            Token::Close if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            Token::Star | Token::Number(_) => {}
            other => return *other == Token::Colons,
        }
    }
    false
}
