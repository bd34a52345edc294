//! From the typed IR to SPMD IR, and from there to LLVM or Rust.

mod checks;
mod extremes;
mod foreign;
mod fuse;
mod huge_pages;
mod integers;
pub mod large_statics;
#[cfg(feature = "llvm")]
pub mod llvm;
pub mod loops;
pub mod one_pe;
mod overlap;
pub mod pipeline;
pub mod powers;
mod ranges;
pub mod rust;
pub mod spmd;
pub mod target;
pub mod trace;
