//! The errors that compiled code finds in its own arithmetic and control. `at` is `file:line`.

use crate::bounds::refuse;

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
