//! The tokens of the IR's text.

use std::ops::Range;

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
#[logos(skip(r"!([^$\n][^\n]*)?", allow_greedy = true))]
pub enum Token<'t> {
    #[regex(r"[a-z_][a-z0-9_$]*(::[A-Za-z_$][A-Za-z0-9_$]*)?(\.[0-9]+)?")]
    Word(&'t str),
    #[regex(r"[0-9]+(_[1248])?")]
    Int(&'t str),
    #[regex(r"[0-9]+(\.[0-9]+|(\.[0-9]+)?[ed]-?[0-9]+)|(Inf|NaN([0-9a-f]{16})?)_([48]|1[06])")]
    #[regex(r"[0-9]+\.[0-9]+(E[-+][0-9]+)?_1[06]")]
    Real(&'t str),
    #[regex(r"\.(true|false)\.(_[1248])?")]
    Logical(&'t str),
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Quoted(&'t str),
    /// A label that has no number in the source.
    #[regex("L[0-9]+")]
    Label(&'t str),
    #[regex(r"[-+*/(),:=<>%@#\[\]{}]|\*\*|[=/<>]=|::|!\$|\.(not|and|or|neqv)\.")]
    // The blank tells these from an array of that name.
    #[regex(r"(if|while|switch) \(")]
    Sign(&'t str),
    #[token("\n")]
    LineEnd,
}

/// Each token with where it starts and ends, or the first text that is none. Lines without a token leave no trace.
pub fn tokens(text: &str) -> Result<Vec<(usize, Token<'_>, usize)>, Range<usize>> {
    let mut tokens = Vec::new();
    for (token, at) in Token::lexer(text).spanned().chain([(Ok(Token::LineEnd), text.len()..text.len())]) {
        let token = token.map_err(|()| at.clone())?;
        let end = if token == Token::LineEnd { at.start } else { at.end };
        if token != Token::LineEnd || !matches!(tokens.last(), None | Some((_, Token::LineEnd, _))) {
            tokens.push((at.start, token, end));
        }
    }
    Ok(tokens)
}
