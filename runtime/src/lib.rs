//! The library that compiled programs run on. It depends on `std` alone.

pub mod abi;
mod bounds;
pub mod collective;
pub mod comm;
mod faults;
mod foreign;
pub mod fortran;
pub mod grid;
pub mod io;
pub mod library;
pub mod machine;
mod math;
pub mod pe;
mod per_pe;
pub mod spmd;
pub mod stats;
mod storage;
pub mod sys;
mod system;
mod text;
pub mod trace;
mod transport;
mod watch;

pub use per_pe::PerPe;
pub use transport::mpi::SHIM as MPI_SHIM;
