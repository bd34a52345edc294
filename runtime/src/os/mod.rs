//! The operating system, as far as `std` does not reach it: Linux on x86-64.

pub(crate) mod backtrace;
pub(crate) mod c;
pub(crate) mod errno;
pub(crate) mod interrupted;
mod memory;
pub(crate) mod posix;
pub(crate) mod process;
pub(crate) mod scheduler;
pub(crate) mod signal;
pub(crate) mod traps;
mod unwind;

pub use memory::{advise_huge_pages, release_pages};
pub(crate) use memory::{
    deepen_stack, has_room_for, keep_freed_memory, map_code, map_private, map_shared, peak_memory,
};
