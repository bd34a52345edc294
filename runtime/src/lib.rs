//! The library that compiled programs run on. It depends on `std` alone.

pub mod abi;
mod arrays;
mod checks;
pub mod collective;
pub mod comm;
mod foreign;
pub mod fortran;
pub mod grid;
pub mod interface;
mod intrinsics;
pub mod io;
pub mod library;
pub mod machine;
mod os;
pub mod pe;
mod per_pe;
pub mod stats;
mod text;
pub mod trace;
mod transport;

pub use per_pe::PerPe;
pub use transport::mpi::SHIM as MPI_SHIM;
