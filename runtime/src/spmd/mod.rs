//! Distributed arrays and shared loops.
//!
//! Every PE keeps an array at its full size and ordinary layout, and touches only its share and
//! the copies that it fetches, so the rest costs no memory. Subscripts need no translation, and a
//! dummy argument finds its distribution by its address.
//!
//! All PEs run the code between shared loops, so each can work out what the others need. Every
//! decision that leads to a message rests on state that all PEs hold alike.

mod accumulate;
pub mod codes;
mod copies;
mod directory;
mod elements;
mod exchange;
pub mod handler;
pub mod index_arrays;
mod indices;
mod layout;
mod memory;
pub mod merge;
pub mod nest;
mod operator;
mod packing;
mod reach;
pub mod redistribute;
pub mod region;
pub mod replay;
mod runs;
mod section;
mod transfer;
pub mod whole;

/// Whether this PE is running iterations of a shared loop, or its symbol handler.
pub fn is_in_iteration() -> bool {
    nest::NESTS.with(|nests| !nests.is_empty()) || handler::is_running()
}
