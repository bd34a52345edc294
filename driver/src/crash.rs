//! Runs the compiler on a big stack, and turns a panic into a request for a report.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use oxyc_ir::source::Sources;
use oxyc_ir::{progress, stack};
use oxyc_support::failure::Failure;

/// gfortran's code for the same event.
const INTERNAL_ERROR: u8 = 4;

static SOURCES: Mutex<Option<Sources>> = Mutex::new(None);

/// Lets a report name lines of these files.
pub fn remember(sources: &Sources) {
    *SOURCES.lock().unwrap_or_else(PoisonError::into_inner) = Some(sources.clone());
}

pub fn guard(work: impl FnOnce() -> ExitCode + Send + 'static) -> ExitCode {
    panic::set_hook(Box::new(report));
    match stack::thread().spawn(work) {
        Ok(worker) => worker.join().unwrap_or(ExitCode::from(INTERNAL_ERROR)),
        Err(error) => Failure::io("start", "a thread")(error).report(),
    }
}

fn describe(cause: &str, location: Option<&panic::Location>) -> String {
    let mut text = format!("oxyc: internal compiler error: {cause}\n");
    if let (Some(span), Ok(Some(sources))) = (progress::current(), SOURCES.try_lock().as_deref())
        && sources.ids().any(|file| file == span.file)
    {
        text += &format!("  while compiling {}:{}\n", sources.origin(span), sources.line_column(span).0);
    }
    if let Some(location) = location {
        text += &format!("  in oxyc {}, at {location}\n", env!("CARGO_PKG_VERSION"));
    }
    text + "This is a fault of oxyc. Please report it, with the source and the command line."
}

fn report(panic: &panic::PanicHookInfo) {
    eprintln!("{}", describe(panic.payload_as_str().unwrap_or("unknown cause"), panic.location()));
    let trace = Backtrace::capture();
    if trace.status() == BacktraceStatus::Captured {
        eprintln!("{trace}");
    }
}

#[cfg(test)]
mod tests {
    use super::{Sources, describe, remember};

    #[test]
    fn an_internal_error_names_the_line_last_worked_on() {
        let mut sources = Sources::default();
        let file = sources.add("a.f".to_owned(), b"      i = 1\n      j = 2\n      end\n".to_vec());
        oxyc_frontend::compile(&mut sources, &[file], &Default::default(), &mut |_, _| None);
        remember(&sources);
        let text = describe("no such loop", None);
        assert!(
            text.starts_with("oxyc: internal compiler error: no such loop\n  while compiling a.f:2\n"),
            "{text}"
        );
        assert!(text.contains("Please report it"));
    }
}
