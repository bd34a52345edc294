//! What the compiler and the runtime must agree on: the runtime's functions, and the numbers that they take.
//!
//! It imports nothing. The runtime has it as a module, so that the runtime ships as one crate of source. The
//! compiler has it as the crate `oxyc-interface`.

pub mod codes;
mod flags;
#[macro_use]
mod functions;
pub mod ucs4;
