//! The errors that compiled code finds in its own arithmetic and control. `at` is `file:line`.

use crate::checks::bounds::refuse;

#[cold]
fn fault(at: &[u8], problem: &str) -> ! {
    refuse(&[at, b":"].concat(), problem.to_owned())
}

#[cold]
pub fn zero_divisor(at: &[u8]) -> ! {
    fault(at, "an integer is divided by zero")
}

#[cold]
pub fn zero_step(at: &[u8]) -> ! {
    fault(at, "the step of this DO loop is zero")
}

#[cold]
pub fn integer_overflow(at: &[u8]) -> ! {
    fault(at, "an integer overflows")
}

#[cold]
pub fn changed_counter(at: &[u8], name: &[u8]) -> ! {
    fault(at, &format!("`{}` counts this DO loop, and was changed inside it", name.escape_ascii()))
}

#[cold]
pub fn reentered(at: &[u8], name: &[u8]) -> ! {
    fault(at, &format!("`{}` is called while it runs, and is not RECURSIVE", name.escape_ascii()))
}
