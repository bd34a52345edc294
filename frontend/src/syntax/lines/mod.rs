//! Sorts a file's lines into statements, directives and comments, in either source form.

mod fixed;
mod free;
mod reader;

pub use fixed::free_form;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Sources, Span};
pub use reader::Item;
use reader::Reader;

use crate::options::{Options, SourceForm};

/// A file's statements, directives and comments, in order. A file that is plainly of another form has none.
pub fn split(
    sources: &Sources,
    file: FileId,
    form: SourceForm,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Item> {
    let bytes = sources.bytes(file);
    if let Some(refusal) = not_text(bytes, file) {
        diagnostics.push(refusal);
        return Vec::new();
    }
    let mut offset = if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let lines = bytes[offset..].split(|&byte| byte == b'\n').map(|line| {
        let (start, end) = (offset, line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1));
        offset += line.len() + 1;
        (&line[..end], start as u32)
    });
    let mut reader = Reader::new(file, options);
    match form {
        SourceForm::Fixed => fixed::read(&mut reader, lines),
        SourceForm::Free => free::read(&mut reader, lines),
    }
    diagnostics.append(&mut reader.diagnostics);
    reader.items
}

fn not_text(bytes: &[u8], file: FileId) -> Option<Diagnostic> {
    let (message, help) = if u32::try_from(bytes.len()).is_err() {
        ("this file is larger than 4 GiB", "split it")
    } else if bytes.iter().take(80).any(|&byte| byte == 0) {
        ("this file is binary or UTF-16", "save it as ASCII, Latin-1 or UTF-8 text")
    } else {
        return None;
    };
    Some(Diagnostic::error(Span { file, start: 0, end: 1 }, message).with_help(help))
}
