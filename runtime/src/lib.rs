//! The library that compiled programs run on. It depends on `std` alone.
//!
//! Each group of modules below imports only from the groups before it.

// The system, and what knows nothing of a running PE.
pub mod grid;
#[macro_use]
pub mod interface;
mod os;
mod real;
mod text;
#[macro_use]
mod wide;

// Carrying bytes, and the record of a run.
pub mod machine;
pub mod trace;
mod transport;

// One PE, with its messages.
pub mod pe;

// What a PE does for the program.
mod arrays;
mod checks;
pub mod io;
mod variables;

// What reaches outside the program.
mod foreign;
mod intrinsics;

// The process: its start, its signals and its end.
pub mod program;

// The entry points.
pub mod abi;
pub mod fortran;

pub use transport::mpi::SHIM as MPI_SHIM;
