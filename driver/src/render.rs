//! Diagnostics on the terminal.

use std::io::{IsTerminal, stderr};

use oxyc_frontend::diagnostic::{self, Diagnostic, Severity};
use oxyc_frontend::source::Sources;

use crate::cli::Build;
use crate::failure::{Failure, Outcome};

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
        let colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let mut worst = None;
        let mut errors = 0;
        for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.severity >= self.least_shown) {
            errors += usize::from(diagnostic.severity == Severity::Error);
            if errors <= MOST_ERRORS {
                eprint!("{}", diagnostic::render(sources, diagnostic, colour));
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
