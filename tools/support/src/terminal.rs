//! A diagnostic on standard error.

use std::io::{IsTerminal, stderr};

use oxyc_ir::diagnostic::{self, Diagnostic};
use oxyc_ir::source::Sources;

pub fn show(sources: &Sources, diagnostic: &Diagnostic) {
    let colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    eprint!("{}", diagnostic::render(sources, diagnostic, colour));
}
