//! The errors that compiled code finds in its own arithmetic and control. `at` is `file:line`.

use crate::checks::bounds::refuse;
use crate::pe::Pe;

#[cold]
fn fault(pe: &Pe, at: &[u8], problem: &str) -> ! {
    refuse(pe, &[at, b":"].concat(), problem.to_owned())
}

#[cold]
pub fn zero_divisor(pe: &Pe, at: &[u8]) -> ! {
    fault(pe, at, "an integer is divided by zero")
}

#[cold]
pub fn zero_step(pe: &Pe, at: &[u8]) -> ! {
    fault(pe, at, "the step of this DO loop is zero")
}

#[cold]
pub fn integer_overflow(pe: &Pe, at: &[u8]) -> ! {
    fault(pe, at, "an integer overflows")
}

#[cold]
pub fn changed_counter(pe: &Pe, at: &[u8], name: &[u8]) -> ! {
    fault(pe, at, &format!("`{}` counts this DO loop, and was changed inside it", name.escape_ascii()))
}

#[cold]
pub fn reentered(pe: &Pe, at: &[u8], name: &[u8]) -> ! {
    fault(pe, at, &format!("`{}` is called while it runs, and is not RECURSIVE", name.escape_ascii()))
}
