//! The lines of free form: comments, directives, labels, `&` and `;`.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::reader::{Reader, before_comment, is_explicit};
use crate::syntax::ast::Label;
use crate::syntax::cook::{Cooker, Step, is_blank};
use crate::syntax::openmp;

/// Each line comes with its offset.
pub fn read<'l>(reader: &mut Reader, lines: impl Iterator<Item = (&'l [u8], u32)>) {
    let mut free = Free { reader, statement_mark: None, directive_mark: None };
    lines.for_each(|(line, offset)| free.line(line, offset));
    free.end_directive();
    if let Some(mark) = free.statement_mark {
        let error = Diagnostic::error(mark, "this continues the statement, but the file ends");
        free.reader.diagnostics.push(error.with_help("remove the `&`"));
    }
    free.reader.end_statement();
}

struct Free<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// The `&` that asks for another line of the statement, and of the directive.
    statement_mark: Option<Span>,
    directive_mark: Option<Span>,
}

fn leading_blanks(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_blank(byte)).count()
}

impl Free<'_, '_> {
    fn line(&mut self, line: &[u8], offset: u32) {
        let blanks = leading_blanks(line);
        let (text, offset) = (&line[blanks..], offset + blanks as u32);
        match text {
            [] => {}
            [b'#', ..] if blanks == 0 => self.reader.preprocessor_line(text, offset, ".F90"),
            [b'!', b'$', rest @ ..] if self.is_conditional(rest) => {
                let blanks = leading_blanks(rest);
                match &rest[blanks..] {
                    [] => {}
                    comment @ [b'!', ..] => self.reader.comment(comment, offset + 2 + blanks as u32),
                    code => self.code_line(code, offset + 2 + blanks as u32),
                }
            }
            [b'!', b'$', ..] => self.directive_line(text, offset),
            [b'!', ..] => self.reader.comment(text, offset),
            _ => self.code_line(text, offset),
        }
    }

    /// Of a line from after its `!$`.
    fn is_conditional(&self, rest: &[u8]) -> bool {
        let is_code = match self.statement_mark {
            Some(_) => rest.first().is_some_and(|&byte| byte == b'&' || is_blank(byte)),
            None => leading_blanks(rest) > 0 && self.reader.is_conditional(rest),
        };
        is_code && self.reader.options.conditional_lines && self.directive_mark.is_none()
    }

    fn directive_line(&mut self, line: &[u8], offset: u32) {
        let is_openmp = self.reader.is_openmp(line);
        let explicit = is_explicit(line) || is_openmp;
        let mut start = if explicit { 5 } else { 2 };
        if line.get(start).is_some_and(|&byte| byte != b'&' && !is_blank(byte)) {
            return self.reader.comment(line, offset);
        }
        let blanks = leading_blanks(&line[start..]);
        let is_marked = line.get(start + blanks) == Some(&b'&');
        start += if is_marked { blanks + 1 } else { 0 };
        match self.directive_mark.take() {
            Some(_) => {}
            None if !is_marked && is_openmp => self.reader.start_openmp(offset),
            None if !is_marked => self.reader.start_directive(explicit),
            None if explicit => return self.reader.nothing_to_continue(self.reader.span(offset, start)),
            None => return self.reader.comment(line, offset),
        }
        let (mut text, offset) = (before_comment(&line[start..]).trim_ascii_end(), offset + start as u32);
        if let Some(before) = text.strip_suffix(b"&") {
            (text, self.directive_mark) = (before, Some(self.reader.span(offset + before.len() as u32, 1)));
        }
        self.reader.directive_text(text, offset);
    }

    fn end_directive(&mut self) {
        if let Some((mark, cooked)) = self.directive_mark.take().zip(self.reader.open_directive()) {
            let error = Diagnostic::error(mark, "this continues the directive, but no line of it follows");
            let word = if openmp::is_one(cooked) { "omp" } else { "oxy" };
            cooked.fault =
                Some(error.with_help(format!("start the next line with `!${word}`, or remove the `&`")));
        }
    }

    /// A line from its first character that is no blank.
    fn code_line(&mut self, line: &[u8], offset: u32) {
        self.end_directive();
        let mut column = match (self.statement_mark.take(), &mut self.reader.statement) {
            (None, _) => {
                self.reader.end_statement();
                0
            }
            (Some(_), _) if line[0] == b'&' => 1,
            // As in gfortran, a string that lacks this `&` goes on after the blanks.
            (Some(mark), Some(cooker)) if !cooker.is_in_literal() => {
                cooker.feed(b' ', mark.start);
                0
            }
            (Some(_), _) => 0,
        };
        while let Some(&byte) = line.get(column) {
            let at = offset + column as u32;
            let Some(cooker) = &mut self.reader.statement else {
                column += if is_blank(byte) { 1 } else { self.start_statement(&line[column..], at) };
                continue;
            };
            column += 1;
            if byte == b'&' {
                let next = line.get(column + leading_blanks(&line[column..]));
                if next.is_none_or(|&next| next == b'!' && !cooker.is_in_literal()) {
                    self.statement_mark = Some(self.reader.span(at, 1));
                    let comment = column + leading_blanks(&line[column..]);
                    if comment < line.len() {
                        self.reader.comment(&line[comment..], offset + comment as u32);
                    }
                    return;
                }
            }
            match cooker.feed(byte, at) {
                Step::Next => {}
                Step::Comment => return self.reader.comment(&line[column - 1..], at),
                Step::Separator => self.reader.end_statement(),
            }
        }
    }

    /// Gives the length of the label that the text starts with.
    fn start_statement(&mut self, text: &[u8], offset: u32) -> usize {
        let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let span = self.reader.span(offset, length);
        let number = String::from_utf8_lossy(&text[..length]).parse().ok();
        let label =
            number.filter(|number| (1..=99_999).contains(number)).map(|number| Label { number, span });
        if length > 0 && label.is_none() {
            let error = Diagnostic::error(span, "a label is a number from 1 to 99999");
            self.reader
                .diagnostics
                .push(error.with_help("if this goes on from the last line, end that with `&`"));
        }
        self.reader.statement =
            Some(Cooker::new(self.reader.file, label, true, self.reader.options.backslash));
        length
    }
}
