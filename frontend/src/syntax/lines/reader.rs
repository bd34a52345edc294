//! What the two source forms share: the items so far, and the statement and directive that are open.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Span, line_marker};

use crate::options::Options;
use crate::syntax::cook::{Cooked, Cooker, is_blank};
use crate::syntax::directive::is_directive;

pub enum Item {
    /// With the text past the last column, if a line has any.
    Statement(Cooked, Option<Span>),
    /// The text after `c$`, and whether `oxy` or `omp` said that it is meant for us.
    Directive(Cooked, bool),
    Comment(Span, String),
}

pub struct Reader<'a> {
    pub file: FileId,
    pub options: &'a Options,
    pub items: Vec<Item>,
    /// What was met since the open statement began, and so comes after it.
    waiting: Vec<Item>,
    pub statement: Option<Cooker>,
    pub cut_off: Option<Span>,
    /// The directive in `waiting` that a further line would continue.
    pub directive: Option<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(file: FileId, options: &'a Options) -> Self {
        let (items, waiting, diagnostics) = Default::default();
        Reader { file, options, items, waiting, statement: None, cut_off: None, directive: None, diagnostics }
    }

    pub fn span(&self, offset: u32, length: usize) -> Span {
        Span { file: self.file, start: offset, end: offset + length as u32 }
    }

    /// Takes a line that starts with `#`. `suffix` is what would have had the file preprocessed.
    pub fn preprocessor_line(&mut self, line: &[u8], offset: u32, suffix: &str) {
        if line_marker(line).is_none() {
            self.diagnostics.push(
                Diagnostic::warning(self.span(offset, line.len()), "this preprocessor line is ignored")
                    .with_help(format!("give the file the suffix `{suffix}` to have it preprocessed")),
            );
        }
    }

    /// Takes a comment from its marker on.
    pub fn comment(&mut self, text: &[u8], offset: u32) {
        let words = String::from_utf8_lossy(text[1..].trim_ascii_end()).into_owned();
        self.waiting.push(Item::Comment(self.span(offset, text.len()), words));
    }

    /// Whether what follows a plain `c$` is code that only OpenMP's compilers are to see.
    pub fn is_conditional(&self, text: &[u8]) -> bool {
        let words = || String::from_utf8_lossy(before_comment(text)).to_ascii_lowercase().replace('\t', " ");
        self.options.conditional_lines && !is_directive(&words())
    }

    /// Whether a line that starts as a directive does is one of OpenMP's, and those count.
    pub fn is_openmp(&self, line: &[u8]) -> bool {
        self.options.openmp && line.get(2..5).is_some_and(|word| word.eq_ignore_ascii_case(b"omp"))
    }

    /// Its text starts with the `omp` of the line at an offset.
    pub fn start_openmp(&mut self, offset: u32) {
        self.start_directive(true);
        self.directive_text(b"omp", offset + 2);
    }

    pub fn start_directive(&mut self, explicit: bool) {
        self.directive = Some(self.waiting.len());
        self.waiting.push(Item::Directive(Cooked::new(self.file), explicit));
    }

    pub fn open_directive(&mut self) -> Option<&mut Cooked> {
        match &mut self.waiting[self.directive?] {
            Item::Directive(cooked, _) => Some(cooked),
            _ => None,
        }
    }

    /// Adds a line's text to the open directive, after a blank. Says whether one is open.
    pub fn directive_text(&mut self, text: &[u8], offset: u32) -> bool {
        let Some(cooked) = self.open_directive() else { return false };
        cooked.push(b' ', offset - 1);
        for (&byte, offset) in text.iter().zip(offset..) {
            cooked.push(if is_blank(byte) { b' ' } else { byte }, offset);
        }
        true
    }

    pub fn nothing_to_continue(&mut self, span: Span) {
        let error = Diagnostic::error(span, "there is no directive for this line to continue");
        self.diagnostics.push(error.with_help("remove the `&`"));
    }

    pub fn end_statement(&mut self) {
        let cut_off = self.cut_off.take();
        let cooked = self.statement.take().map(Cooker::finish);
        let cooked = cooked.filter(|cooked| !cooked.text.is_empty() || cooked.label.is_some());
        self.items.extend(cooked.map(|cooked| Item::Statement(cooked, cut_off)));
        self.items.append(&mut self.waiting);
        self.directive = None;
    }
}

/// Whether `oxy` follows the two characters that start a directive's line.
pub fn is_explicit(line: &[u8]) -> bool {
    line.get(2..5).is_some_and(|word| word.eq_ignore_ascii_case(b"oxy"))
}

pub fn before_comment(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == b'!').next().unwrap_or(text)
}
