//! The library that compiled programs run on. It depends on `std` alone.

pub mod abi;
pub mod collective;
pub mod comm;
pub mod grid;
pub mod pe;
mod per_pe;
pub mod stats;
pub mod sys;
mod transport;

pub use per_pe::PerPe;
