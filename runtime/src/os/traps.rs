//! The floating-point exceptions that raise `SIGFPE`, in x86's control register for SSE.

use std::cell::Cell;

thread_local! {
    static CHOSEN: Cell<u32> = const { Cell::new(0) };
}

/// Each exception has a bit that says whether it has happened. This far above it is the one that masks it.
const MASK_SHIFT: u32 = 7;
const ALL: u32 = 0x3f;

/// They take effect with [`resume`].
pub fn choose(exceptions: u32) {
    CHOSEN.set(exceptions & ALL);
}

pub fn are_chosen() -> bool {
    CHOSEN.get() != 0
}

pub fn suspend() {
    change(|register| register | ALL << MASK_SHIFT);
}

/// It forgets those that have happened, by which the kernel would name the cause of the next trap.
pub fn resume() {
    change(|register| register & !(CHOSEN.get() | CHOSEN.get() << MASK_SHIFT));
}

fn change(new: impl FnOnce(u32) -> u32) {
    #[cfg(target_arch = "x86_64")]
    if CHOSEN.get() != 0 {
        let mut register = 0_u32;
        // SAFETY: the instructions touch those four bytes alone. Rounding stays as it is, and the runtime does
        // no arithmetic while an exception is unmasked.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", in(reg) &mut register, options(nostack));
            std::arch::asm!("ldmxcsr [{}]", in(reg) &new(register), options(nostack, readonly));
        }
    }
}
