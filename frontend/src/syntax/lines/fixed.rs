//! The columns of fixed form: comments, directives, labels and continuation lines.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::reader::{Item, Reader, before_comment, is_explicit};
use crate::syntax::ast::Label;
use crate::syntax::cook::{Cooker, Step, is_blank};

/// Each line comes with its offset.
pub fn read<'l>(reader: &mut Reader, lines: impl Iterator<Item = (&'l [u8], u32)>) {
    let mut fixed = Fixed { reader, misplaced: Vec::new() };
    lines.for_each(|(line, offset)| fixed.line(line, offset));
    let Fixed { reader, misplaced } = fixed;
    reader.end_statement();

    let statements = reader.items.iter().filter(|item| matches!(item, Item::Statement(..))).count();
    if misplaced.len() > 1 && misplaced.len() * 10 > statements {
        (reader.items, reader.diagnostics) = (Vec::new(), vec![free_form(misplaced[0])]);
        return;
    }
    reader.diagnostics.extend(misplaced.iter().map(|&span| {
        Diagnostic::error(span, "columns 1 to 5 may hold only a statement's label").with_help(
            "start statements in column 7, and comments with `C` in column 1; for free form, give `-ffree-form`",
        )
    }));
}

pub fn free_form(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this looks like free form, but the file is read as fixed form")
        .with_help("give the file the suffix `.f90`, or give `-ffree-form`")
}

struct Fixed<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// Text in the label field.
    misplaced: Vec<Span>,
}

impl Fixed<'_, '_> {
    fn line(&mut self, line: &[u8], offset: u32) {
        match line {
            [b'c' | b'C' | b'*' | b'!', b'$', rest @ ..] if self.is_conditional(rest) => {
                self.code_line(line, offset, 2)
            }
            [b'c' | b'C' | b'*' | b'!', b'$', ..] if self.reader.is_openmp(line) => {
                self.openmp_line(line, offset)
            }
            [b'c' | b'C' | b'*' | b'!', b'$', ..] => self.directive_line(line, offset),
            [b'd' | b'D', ..] if self.reader.options.d_lines_as_code => self.code_line(line, offset, 1),
            [b'c' | b'C' | b'*' | b'!' | b'd' | b'D', ..] => self.reader.comment(line, offset),
            [b'#', ..] => self.reader.preprocessor_line(line, offset, ".F"),
            _ => self.code_line(line, offset, 0),
        }
    }

    /// Of a line from its third column on.
    fn is_conditional(&self, rest: &[u8]) -> bool {
        let mut field = rest.iter().take(3).take_while(|&&byte| byte != b'\t');
        let continues_directive = rest.starts_with(b"   &") && self.reader.directive.is_some();
        field.all(|&byte| byte == b' ' || byte.is_ascii_digit())
            && !continues_directive
            && self.reader.is_conditional(rest)
    }

    /// Its columns are those of a statement.
    fn openmp_line(&mut self, line: &[u8], offset: u32) {
        let end = self.reader.options.line_length.map_or(line.len(), |columns| columns.min(line.len()));
        if line.get(5).is_none_or(|&mark| is_blank(mark) || mark == b'0') {
            self.reader.start_openmp(offset);
        }
        if !self.reader.directive_text(before_comment(line.get(6..end).unwrap_or_default()), offset + 6) {
            self.reader.nothing_to_continue(self.reader.span(offset, 6));
        }
    }

    fn directive_line(&mut self, line: &[u8], offset: u32) {
        let (reader, explicit) = (&mut *self.reader, is_explicit(line));
        let mut start = if explicit { 5 } else { 2 };
        let continues = match &line[start..] {
            [b'&', ..] => true,
            [b' ', b' ', b' ', b'&', ..] if !explicit => true,
            [] | [b' ' | b'\t', ..] => false,
            _ => {
                reader.directive = None;
                return reader.comment(line, offset);
            }
        };
        if continues {
            start += line[start..].iter().take_while(|&&byte| byte != b'&').count() + 1;
        } else {
            reader.start_directive(explicit);
        }
        let text = before_comment(&without_sequence_number(line)[start..]);
        match reader.directive_text(text, offset + start as u32) {
            true => {}
            false if explicit => reader.nothing_to_continue(reader.span(offset, start)),
            false => reader.comment(line, offset),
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
        let width = self.reader.options.line_length.map(|columns| columns.saturating_sub(6));
        let end = width.map_or(line.len(), |width| line.len().min(start.saturating_add(width)));
        let Some(lead) = (first..end).find(|&column| !is_blank(line[column])) else { return };
        if line[lead] == b'!' && !(continues && lead + 1 == start) {
            return self.reader.comment(&line[lead..], offset + lead as u32);
        }

        let field = &line[lead.min(field_end)..field_end];
        let field_span = self.reader.span(offset + lead as u32, field.trim_ascii_end().len());
        let digits = || field.iter().filter(|&&byte| !is_blank(byte));
        if !digits().all(u8::is_ascii_digit) || (continues && !field.is_empty()) {
            self.reader.end_statement();
            return self.misplaced.push(field_span);
        }
        if !continues || self.reader.statement.is_none() {
            self.reader.end_statement();
            let number = digits().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
            let label = (number != 0).then_some(Label { number, span: field_span });
            self.reader.statement =
                Some(Cooker::new(self.reader.file, label, false, self.reader.options.backslash));
        }
        self.reader.directive = None;
        if self.statement_text(&line[start..end], offset + start as u32, width) {
            let beyond = line[end..].trim_ascii_end();
            if !beyond.is_empty() && without_sequence_number(line).len() > end {
                self.reader.cut_off = Some(self.reader.span(offset + end as u32, beyond.len()));
            }
        }
    }

    /// Feeds the statement field, and says whether no comment began in it.
    fn statement_text(&mut self, text: &[u8], offset: u32, width: Option<usize>) -> bool {
        for (column, &byte) in text.iter().enumerate() {
            let at = offset + column as u32;
            match self.reader.statement.as_mut().map(|cooker| cooker.feed(byte, at)) {
                Some(Step::Comment) => {
                    self.reader.comment(&text[column..], at);
                    return false;
                }
                Some(Step::Separator) => {
                    self.reader.end_statement();
                    self.reader.statement =
                        Some(Cooker::new(self.reader.file, None, false, self.reader.options.backslash));
                }
                _ => {}
            }
        }
        if let (Some(cooker), Some(width)) =
            (&mut self.reader.statement, width.filter(|_| !self.reader.options.unpadded))
        {
            cooker.pad(width - text.len(), offset + text.len() as u32 - 1);
        }
        true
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
