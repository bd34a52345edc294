//! Reads the text that [`print`](crate::print) writes.
//!
//! The grammar's actions make the IR, with the help of a [`Reader`]. A name may be used before it is declared, so the
//! text is read twice, and the first reading only learns the names.

mod constants;
mod lexer;
mod reader;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/parse/grammar.rs"
);

use lalrpop_util::ParseError;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources};
use crate::{Program, stack, verify};
use lexer::Token;
use reader::{Names, Reader};

/// The program in a file, which keeps the IR's rules; or the first error. Its spans are places in that file.
pub fn program(sources: &Sources, file: FileId) -> Result<Program, Diagnostic> {
    let text = sources.text(file);
    let span = |start, end| reader::span(file, start, end);
    let tokens = lexer::tokens(text)
        .map_err(|at| Diagnostic::error(span(at.start, at.end), "this is no token of the IR"))?;
    let mut names = Names::default();
    let mut read = || {
        let mut reader = Reader::new(file, text, &mut names);
        match grammar::ProgramParser::new().parse(&mut reader, tokens.iter().copied()) {
            Ok(()) => Ok(reader.finish()),
            Err(ParseError::UnrecognizedToken { token: (start, token, end), expected }) => {
                let found = match token {
                    Token::LineEnd => "end of line".to_owned(),
                    _ => format!("`{}`", &text[start..end]),
                };
                Err(unexpected(Diagnostic::error(span(start, end), format!("unexpected {found}")), &expected))
            }
            Err(_) => {
                let end = text.trim_end().len();
                Err(Diagnostic::error(
                    span(end.saturating_sub(1), end),
                    "the text ends before its last `end`",
                ))
            }
        }
    };
    stack::ensure(|| {
        _ = read()?;
        let program = read()??;
        verify(&program)?;
        Ok(program)
    })
}

/// Says what could have come instead, if that is little.
fn unexpected(error: Diagnostic, expected: &[String]) -> Diagnostic {
    if expected.len() > 6 {
        return error;
    }
    error.with_help(format!(
        "expected {}",
        expected.join(" or ").replace('"', "`").replace("`\\n`", "end of line")
    ))
}
