//! From the typed IR to SPMD IR, and from there to LLVM or Rust.

pub mod spmd;
