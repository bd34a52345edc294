//! The runtime functions that SPMD code calls, and the numbers that they take.

pub use oxyc_ir::library::codes;
pub use oxyc_ir::library::spmd::*;
