//! Keeps the server alive through a fault of the compiler.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Turns a fault of the compiler into its message. The panic hook has logged it already.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal compiler error: {}", text.unwrap_or("unknown cause"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_message() {
        let fault = super::guarded(|| panic!("loop {}", 7));
        assert_eq!(fault, Err::<(), _>("internal compiler error: loop 7".to_owned()));
    }
}
