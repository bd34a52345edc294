//! What the compiler and the runtime must agree on.

pub mod codes;
