//! The library routines that reach outside the program. PE 0 runs each, and all PEs get its results.

pub(crate) mod addresses;
pub(crate) mod clock;
pub(crate) mod command;
pub(crate) mod errno;
pub(crate) mod files;
pub(crate) mod jumps;
mod permissions;
pub(crate) mod process;
pub(crate) mod random;
pub(crate) mod stop;
