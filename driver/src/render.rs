//! Diagnostics on the terminal.

use std::borrow::Cow;
use std::collections::HashMap;

use oxyc_frontend::tokens::MARGIN;
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::{FileId, Original, Sources, Span};
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::originals::{self, Search};
use oxyc_support::terminal;

use crate::arguments::Build;

const MOST_ERRORS: usize = 100;

/// Which diagnostics are shown, and which end the build.
#[derive(Clone, Copy, Debug)]
pub struct Reporter {
    least_shown: Severity,
    warnings_fail: bool,
}

impl Default for Reporter {
    fn default() -> Self {
        Reporter { least_shown: Severity::Warning, warnings_fail: false }
    }
}

impl Reporter {
    pub fn of(build: &Build) -> Reporter {
        let mut reporter = Reporter::default();
        for flag in &build.warnings {
            match flag.as_str() {
                "all" => reporter.least_shown = Severity::Remark,
                "error" => reporter.warnings_fail = true,
                "no-error" => reporter.warnings_fail = false,
                _ => {}
            }
        }
        if build.quiet { reporter.errors_only() } else { reporter }
    }

    pub fn errors_only(self) -> Reporter {
        Reporter { least_shown: Severity::Error, ..self }
    }

    /// Prints diagnostics, and fails if any of them must end the build.
    pub fn show(self, sources: &Sources, diagnostics: &[Diagnostic]) -> Outcome {
        let mut shown = Shown::new(sources);
        let mut worst = None;
        let mut errors = 0;
        for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.severity >= self.least_shown) {
            errors += usize::from(diagnostic.severity == Severity::Error);
            if errors <= MOST_ERRORS {
                let diagnostic = shown.on_disk(diagnostic);
                terminal::show(&shown.sources, &diagnostic);
            }
            worst = worst.max(Some(diagnostic.severity));
        }
        if errors > MOST_ERRORS {
            eprintln!("oxyc: {} more errors are not shown", errors - MOST_ERRORS);
        }
        self.judge(worst)
    }

    /// A warning that belongs to no source line.
    pub fn warn(self, message: &str) -> Outcome {
        if self.least_shown > Severity::Warning {
            return Ok(());
        }
        eprintln!("oxyc: warning: {message}");
        self.judge(Some(Severity::Warning))
    }

    fn judge(self, worst: Option<Severity>) -> Outcome {
        match worst {
            Some(Severity::Error) => Err(Failure::Diagnosed),
            Some(Severity::Warning) if self.warnings_fail => {
                Err(Failure::Error("warnings are errors under -Werror".to_owned()))
            }
            _ => Ok(()),
        }
    }
}

/// The sources, and those files behind objects that diagnostics have needed and that are on disk unchanged.
struct Shown<'a> {
    sources: Cow<'a, Sources>,
    found: HashMap<Original, Option<FileId>>,
}

impl Shown<'_> {
    fn new(sources: &Sources) -> Shown<'_> {
        Shown { sources: Cow::Borrowed(sources), found: HashMap::new() }
    }

    fn on_disk(&mut self, diagnostic: &Diagnostic) -> Diagnostic {
        let mut moved = diagnostic.clone();
        for span in [&mut moved.span].into_iter().chain(moved.labels.iter_mut().map(|label| &mut label.0)) {
            *span = self.in_original(*span).unwrap_or(*span);
        }
        moved
    }

    fn in_original(&mut self, span: Span) -> Option<Span> {
        (span != Span::default() && self.sources.is_listing(span.file)).then_some(())?;
        let original = self.sources.original(span)?.clone();
        let file = (*self.found.entry(original).or_insert_with_key(|original| {
            let Search::Found(_, text) = originals::find(original, &[], &[]) else { return None };
            Some(self.sources.to_mut().add(original.name.clone(), text))
        }))?;
        let offset = |start| {
            let (line, column) = self.sources.line_column(Span { start, ..span });
            let mut lines = self.sources.text(file).split_inclusive('\n');
            let before: usize = lines.by_ref().take(line.checked_sub(1)?).map(str::len).sum();
            Some((before + column.saturating_sub(MARGIN + 1).min(lines.next()?.trim_end().len())) as u32)
        };
        let start = offset(span.start)?;
        Some(Span { file, start, end: offset(span.end).unwrap_or(start).max(start) })
    }
}
