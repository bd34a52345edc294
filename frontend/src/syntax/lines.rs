//! The columns of fixed form: comments, directives, labels and continuation lines.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Sources, Span, line_marker};

use super::ast::Label;
use super::cook::{Cooked, Cooker, Step, is_blank};
use crate::Options;

pub enum Item {
    /// With the text past the last column, if a line has any.
    Statement(Cooked, Option<Span>),
    /// The text after `c$`, and whether `oxy` said that it is meant for us.
    Directive(Cooked, bool),
    Comment(Span, String),
}

/// A file's statements, directives and comments, in order. A file that is not fixed form has none.
pub fn split(
    sources: &Sources,
    file: FileId,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Item> {
    let bytes = sources.bytes(file);
    if let Some(refusal) = not_text(bytes, file) {
        diagnostics.push(refusal);
        return Vec::new();
    }
    let mut reader = Reader {
        file,
        options,
        items: Vec::new(),
        waiting: Vec::new(),
        statement: None,
        cut_off: None,
        directive: None,
        misplaced: Vec::new(),
        diagnostics: Vec::new(),
    };
    let mut offset = if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    for line in bytes[offset..].split(|&byte| byte == b'\n') {
        let end = line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1);
        reader.line(&line[..end], offset as u32);
        offset += line.len() + 1;
    }
    reader.end_statement();

    let name = sources.name(file).to_ascii_lowercase();
    let free_suffix = [".f90", ".f95", ".f03", ".f08"].iter().any(|suffix| name.ends_with(suffix));
    let mostly_misplaced = reader.misplaced.len() > 1 && reader.misplaced.len() * 10 > reader.statements();
    if let Some(&first) = reader.misplaced.first().filter(|_| free_suffix || mostly_misplaced) {
        diagnostics.push(free_form(first));
        return Vec::new();
    }
    diagnostics.extend(reader.misplaced.iter().map(|&span| {
        Diagnostic::error(span, "columns 1 to 5 may hold only a statement's label").with_help(
            "start statements in column 7, and comments with `C` in column 1; free form is not supported",
        )
    }));
    diagnostics.append(&mut reader.diagnostics);
    reader.items
}

pub fn free_form(span: Span) -> Diagnostic {
    Diagnostic::error(span, "free-form source is not supported").with_help(
        "oxyc reads fixed form: labels in columns 1 to 5, a continuation mark in 6, statements in 7 to 72",
    )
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

struct Reader<'a> {
    file: FileId,
    options: &'a Options,
    items: Vec<Item>,
    /// What was met since the open statement began, and so comes after it.
    waiting: Vec<Item>,
    statement: Option<Cooker>,
    cut_off: Option<Span>,
    /// The directive in `waiting` that a `c$&` line would continue.
    directive: Option<usize>,
    /// Text in the label field.
    misplaced: Vec<Span>,
    diagnostics: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn span(&self, offset: u32, length: usize) -> Span {
        Span { file: self.file, start: offset, end: offset + length as u32 }
    }

    fn statements(&self) -> usize {
        self.items.iter().filter(|item| matches!(item, Item::Statement(..))).count()
    }

    fn line(&mut self, line: &[u8], offset: u32) {
        match line {
            [b'c' | b'C' | b'*' | b'!', b'$', ..] => self.directive_line(line, offset),
            [b'd' | b'D', ..] if self.options.d_lines_as_code => self.code_line(line, offset, 1),
            [b'c' | b'C' | b'*' | b'!' | b'd' | b'D', ..] => self.comment(line, offset),
            [b'#', ..] if line_marker(line).is_some() => {}
            [b'#', ..] => self.diagnostics.push(
                Diagnostic::warning(self.span(offset, line.len()), "this preprocessor line is ignored")
                    .with_help("give the file the suffix `.F` to have it preprocessed"),
            ),
            _ => self.code_line(line, offset, 0),
        }
    }

    /// Takes a comment from its marker on.
    fn comment(&mut self, text: &[u8], offset: u32) {
        let words = String::from_utf8_lossy(text[1..].trim_ascii_end()).into_owned();
        self.waiting.push(Item::Comment(self.span(offset, text.len()), words));
    }

    fn directive_line(&mut self, line: &[u8], offset: u32) {
        let explicit = line.get(2..5).is_some_and(|word| word.eq_ignore_ascii_case(b"oxy"));
        let mut start = if explicit { 5 } else { 2 };
        let continues = match &line[start..] {
            [b'&', ..] => true,
            [b' ', b' ', b' ', b'&', ..] if !explicit => true,
            [] | [b' ' | b'\t', ..] => false,
            _ => {
                self.directive = None;
                return self.comment(line, offset);
            }
        };
        if continues {
            start += line[start..].iter().take_while(|&&byte| byte != b'&').count() + 1;
        } else {
            self.directive = Some(self.waiting.len());
            self.waiting.push(Item::Directive(Cooked::new(self.file), explicit));
        }
        match self.directive.map(|index| &mut self.waiting[index]) {
            Some(Item::Directive(cooked, _)) => {
                cooked.push(b' ', offset + start as u32 - 1);
                let text = without_sequence_number(line).iter().enumerate().skip(start);
                for (column, &byte) in text.take_while(|&(_, &byte)| byte != b'!') {
                    cooked.push(if is_blank(byte) { b' ' } else { byte }, offset + column as u32);
                }
            }
            _ if explicit => self.diagnostics.push(
                Diagnostic::error(
                    self.span(offset, start),
                    "there is no directive for this line to continue",
                )
                .with_help("remove the `&`"),
            ),
            _ => self.comment(line, offset),
        }
    }

    /// A line whose label field starts at `first`.
    fn code_line(&mut self, line: &[u8], offset: u32, first: usize) {
        let tab = line.iter().take(6).position(|&byte| byte == b'\t');
        let (field_end, continues, start) = match tab {
            Some(tab) if matches!(line.get(tab + 1), Some(b'1'..=b'9')) => (tab, true, tab + 2),
            Some(tab) => (tab, false, tab + 1),
            None => {
                let marked = line.get(5).is_some_and(|&mark| !is_blank(mark) && mark != b'0');
                (line.len().min(5), marked, line.len().min(6))
            }
        };
        let width = self.options.line_length.map(|columns| columns.saturating_sub(6));
        let end = width.map_or(line.len(), |width| line.len().min(start.saturating_add(width)));
        let Some(lead) = (first..end).find(|&column| !is_blank(line[column])) else { return };
        if line[lead] == b'!' && !(continues && lead + 1 == start) {
            return self.comment(&line[lead..], offset + lead as u32);
        }

        let field = &line[lead.min(field_end)..field_end];
        let field_span = self.span(offset + lead as u32, field.trim_ascii_end().len());
        let digits = || field.iter().filter(|&&byte| !is_blank(byte));
        if !digits().all(u8::is_ascii_digit) || (continues && !field.is_empty()) {
            self.end_statement();
            return self.misplaced.push(field_span);
        }
        if !continues || self.statement.is_none() {
            self.end_statement();
            let number = digits().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
            let label = (number != 0).then_some(Label { number, span: field_span });
            self.statement = Some(Cooker::new(self.file, label, self.options.backslash));
        }
        self.directive = None;
        if self.statement_text(&line[start..end], offset + start as u32, width) {
            let beyond = line[end..].trim_ascii_end();
            if !beyond.is_empty() && without_sequence_number(line).len() > end {
                self.cut_off = Some(self.span(offset + end as u32, beyond.len()));
            }
        }
    }

    /// Feeds the statement field, and says whether no comment began in it.
    fn statement_text(&mut self, text: &[u8], offset: u32, width: Option<usize>) -> bool {
        for (column, &byte) in text.iter().enumerate() {
            let at = offset + column as u32;
            match self.statement.as_mut().map(|cooker| cooker.feed(byte, at)) {
                Some(Step::Comment) => {
                    self.comment(&text[column..], at);
                    return false;
                }
                Some(Step::Separator) => {
                    self.end_statement();
                    self.statement = Some(Cooker::new(self.file, None, self.options.backslash));
                }
                _ => {}
            }
        }
        if let (Some(cooker), Some(width)) = (&mut self.statement, width.filter(|_| !self.options.unpadded)) {
            cooker.pad(width - text.len(), offset + text.len() as u32 - 1);
        }
        true
    }

    fn end_statement(&mut self) {
        let cut_off = self.cut_off.take();
        let cooked = self.statement.take().map(Cooker::finish);
        let cooked = cooked.filter(|cooked| !cooked.text.is_empty() || cooked.label.is_some());
        self.items.extend(cooked.map(|cooked| Item::Statement(cooked, cut_off)));
        self.items.append(&mut self.waiting);
        self.directive = None;
    }
}

/// Drops what can only be a card's number: a word that fills columns 73 to 80 and ends in digits.
fn without_sequence_number(line: &[u8]) -> &[u8] {
    match line.trim_ascii_end().split_at_checked(72) {
        Some((text @ [.., b' '], number @ [_, _, _, _, _, _, b'0'..=b'9', b'0'..=b'9']))
            if number.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b' ') =>
        {
            text
        }
        _ => line,
    }
}
