//! What the compiler and the runtime must agree on: the runtime's functions, the numbers that they take, and the
//! definitions of those that the compiler works out for constants.
//!
//! It imports nothing. The runtime has it as a module, so that the runtime ships as one crate of source. The
//! compiler has it as the crate `oxyc-interface`.

pub mod codes;
pub mod degrees;
pub mod erfc_scaled;
mod flags;
#[macro_use]
mod functions;
pub mod ucs4;
