//! Runs the compiler on a big stack, and turns a panic into a request for a report.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use oxyc_frontend::progress;
use oxyc_frontend::source::Sources;

/// gfortran's code for the same event.
const INTERNAL_ERROR: u8 = 4;

static SOURCES: Mutex<Option<Sources>> = Mutex::new(None);

/// Lets a report name lines of these files.
pub fn remember(sources: &Sources) {
    *SOURCES.lock().unwrap_or_else(PoisonError::into_inner) = Some(sources.clone());
}

pub fn guard(work: impl FnOnce() -> ExitCode + Send + 'static) -> ExitCode {
    panic::set_hook(Box::new(report));
    let worker = thread::Builder::new().stack_size(oxyc_codegen::STACK_BYTES).spawn(work);
    worker.expect("a thread can be started").join().unwrap_or(ExitCode::from(INTERNAL_ERROR))
}

fn report(panic: &panic::PanicHookInfo) {
    eprintln!("oxyc: internal compiler error: {}", panic.payload_as_str().unwrap_or("unknown cause"));
    if let (Some(span), Ok(Some(sources))) = (progress::current(), SOURCES.try_lock().as_deref())
        && sources.ids().any(|file| file == span.file)
    {
        eprintln!("  while compiling {}:{}", sources.origin(span), sources.line_column(span).0);
    }
    if let Some(location) = panic.location() {
        eprintln!("  in oxyc {}, at {location}", env!("CARGO_PKG_VERSION"));
    }
    eprintln!("This is a fault of oxyc. Please report it, with the source and the command line.");
    let trace = Backtrace::capture();
    if trace.status() == BacktraceStatus::Captured {
        eprintln!("{trace}");
    }
}
