//! The start and end of an emitted program.

use crate::pe;

/// Runs the main program on every PE. A panic becomes a run-time error, which ends them all.
pub fn run(program: fn(), has_directives: bool) -> ! {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a panic");
        match panic.location() {
            Some(place) => pe::fail(&format!("{message} (at {}:{} of the Rust)", place.file(), place.line())),
            None => pe::fail(message),
        }
    }));
    pe::start(has_directives);
    program();
    pe::finish(0)
}
