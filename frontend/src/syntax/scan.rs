//! Looks ahead in cooked text, before it is cut into tokens.

use super::lexer::is_name_char;

/// Whether it is an assignment, or a pointer assignment.
pub fn is_assignment(text: &str) -> bool {
    let name = name_length(text);
    let mut rest = &text[name..];
    let is_loop = text.starts_with("do") && rest.starts_with('=') && outside_parentheses(rest, ",").is_some();
    while let Some(length) = group_length(rest).or_else(|| Some(name_length(rest.strip_prefix('%')?) + 1)) {
        rest = &rest[length..];
    }
    name > 0 && rest.starts_with('=') && !rest.starts_with("==") && !is_loop
}

pub fn name_length(text: &str) -> usize {
    let starts = text.starts_with(|c: char| c.is_ascii_lowercase());
    if starts { text.len() - text.trim_start_matches(is_name_char).len() } else { 0 }
}

/// The length of the parentheses or brackets that the text starts with, and of what is in them.
pub fn group_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix(['(', '['])?;
    Some(outside_parentheses(inside, if text.starts_with('(') { ")" } else { "]" })? + 2)
}

pub fn outside_parentheses(text: &str, wanted: &str) -> Option<usize> {
    let mut depth = 0;
    (0..text.len()).find(|&position| {
        let found = depth == 0 && text[position..].starts_with(wanted);
        match text.as_bytes()[position] {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            _ => {}
        }
        found
    })
}
