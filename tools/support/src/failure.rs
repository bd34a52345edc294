//! Why a command ends early, and its exit code.

use std::io;
use std::path::Path;
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Errors in the source, which have been printed.
    Diagnosed,
    /// The command line is wrong.
    Usage(String),
    /// A file or a tool let us down.
    Error(String),
}

impl Failure {
    /// For `map_err`: "cannot `verb` `path`", and the cause.
    pub fn io(verb: &str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Failure {
        move |error| Failure::Error(format!("cannot {verb} {}: {error}", path.as_ref().display()))
    }

    pub fn report(&self) -> ExitCode {
        if let Failure::Usage(message) | Failure::Error(message) = self {
            eprintln!("oxyc: error: {message}");
        }
        ExitCode::from(if matches!(self, Failure::Usage(_)) { 2 } else { 1 })
    }
}
