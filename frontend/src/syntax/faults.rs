//! What is said of a statement that cannot be parsed.

use oxyc_ir::diagnostic::Diagnostic;

use super::cook::Cooked;
use super::keywords::likely_keyword;

pub fn unknown(cooked: &Cooked) -> Diagnostic {
    let is_old_comment = cooked.text.starts_with('*')
        || cooked.text == "c"
        || (cooked.text.starts_with('c') && cooked.gap_within(0, 2).is_some());
    let help = match likely_keyword(&cooked.text) {
        _ if cooked.is_free && is_old_comment => {
            "in free form a comment starts with `!`; if the file is in fixed form, give `-ffixed-form`".into()
        }
        _ if cooked.text.starts_with("format(") => "give it a label".to_owned(),
        Some(word) => format!("did you mean `{}`?", word.to_uppercase()),
        None if cooked.is_free => {
            "check its spelling; a comment starts with `!`, and a line that goes on ends with `&`".into()
        }
        None => "check its spelling; a comment needs `C` in column 1, and a continuation a mark in column 6"
            .into(),
    };
    Diagnostic::error(cooked.full_span(), "this is not a Fortran statement").with_help(help)
}

pub fn unbalanced(cooked: &Cooked) -> Option<Diagnostic> {
    let fault = |position: usize, what: &str, help: &str| {
        let (noun, partner) = match cooked.text.as_bytes()[position] {
            b'(' => ("parenthesis", ')'),
            b')' => ("parenthesis", '('),
            b'[' => ("bracket", ']'),
            _ => ("bracket", '['),
        };
        Diagnostic::error(cooked.span(position, position + 1), format!("this {noun} {what}"))
            .with_help(format!("{help} the `{partner}` that is missing"))
    };
    let mut open = Vec::new();
    for (position, byte) in cooked.text.bytes().enumerate() {
        match (byte, open.last()) {
            (b'(' | b'[', _) => open.push((position, byte)),
            (b')', Some((_, b'('))) | (b']', Some((_, b'['))) => drop(open.pop()),
            (b')' | b']', None) => return Some(fault(position, "closes nothing", "remove it, or add")),
            (b')' | b']', Some(_)) => break,
            _ => {}
        }
    }
    open.pop().map(|(position, _)| fault(position, "is never closed", "add"))
}

/// The grammar's list of what could come next, in a few words.
pub fn describe(expected: &[String]) -> String {
    let all: Vec<&str> = expected.iter().map(|token| token.trim_matches('"')).collect();
    let (sweeping, kept): (_, &[&str]) = if all.contains(&"CALL") {
        (Some("a statement"), &[])
    } else if all.contains(&"a logical constant") {
        (Some("an expression"), &[])
    } else if all.contains(&"**") {
        (Some("an operator"), &[")", "]", "/)", ","])
    } else {
        (None, &all)
    };
    let listed = all.iter().filter(|token| kept.contains(token));
    let listed =
        listed.map(|token| if token.starts_with("a ") { token.to_string() } else { format!("`{token}`") });
    let words: Vec<String> = sweeping.map(str::to_owned).into_iter().chain(listed).collect();
    match words.split_last() {
        None => "the end of the statement".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
