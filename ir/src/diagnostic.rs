//! What every phase reports, as data.

use codespan_reporting::diagnostic as report;
use codespan_reporting::term::{self, termcolor::Buffer};

use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Valid but odd or slow: shown under `-Wall` only.
    Remark,
    /// A directive was not honoured.
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// Other places that explain it.
    pub labels: Vec<(Span, String)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity, message: message.into(), span, labels: Vec::new(), help: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// A diagnostic as a terminal shows it, with its source lines unless they are only a listing. It ends in a blank line.
pub fn render(sources: &Sources, diagnostic: &Diagnostic, colour: bool) -> String {
    let label = |style, span: Span| {
        report::Label::new(style, (span.file, sources.origin(span)), covered(sources, span))
    };
    let mut shown = report::Diagnostic::new(match diagnostic.severity {
        Severity::Remark => report::Severity::Note,
        Severity::Warning => report::Severity::Warning,
        Severity::Error => report::Severity::Error,
    })
    .with_message(&diagnostic.message);
    let primary = (report::LabelStyle::Primary, diagnostic.span, "");
    let others = diagnostic.labels.iter().map(|(span, text)| (report::LabelStyle::Secondary, *span, &**text));
    for (style, span, text) in [primary].into_iter().chain(others).filter(|each| each.1 != Span::default()) {
        if sources.is_listing(span.file) {
            let (file, line) = (sources.origin(span), sources.line_column(span).0);
            let text = if text.is_empty() { "the source is missing or has changed" } else { text };
            shown.notes.push(format!("{file}:{line}: {text}"));
        } else {
            shown.labels.push(label(style, span).with_message(text));
        }
    }
    if diagnostic.severity == Severity::Error && has_no_break_space(sources, diagnostic.span) {
        shown
            .notes
            .push("this has a no-break space, as text from a web page may; type a plain one".to_owned());
    }
    shown.notes.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    let mut buffer = if colour { Buffer::ansi() } else { Buffer::no_color() };
    term::emit_to_write_style(&mut buffer, &config, sources, &shown).expect("writing to memory cannot fail");
    String::from_utf8_lossy(buffer.as_slice()).into_owned()
}

/// Nothing on the screen tells it from a blank.
fn has_no_break_space(sources: &Sources, span: Span) -> bool {
    span != Span::default() && sources.text(span.file)[covered(sources, span)].contains('\u{a0}')
}

/// The whole characters that a span touches.
fn covered(sources: &Sources, span: Span) -> std::ops::Range<usize> {
    let text = sources.text(span.file);
    text.floor_char_boundary(span.start as usize)..text.ceil_char_boundary(span.end as usize)
}
