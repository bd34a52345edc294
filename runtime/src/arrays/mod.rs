//! Distributed arrays and shared loops.
//!
//! Every PE keeps an array at its full size and ordinary layout, and touches only its share and
//! the copies that it fetches, so the rest costs no memory. Subscripts need no translation, and a
//! dummy argument finds its distribution by its address.
//!
//! All PEs run the code between shared loops, so each can work out what the others need. Every
//! decision that leads to a message rests on state that all PEs hold alike.

pub mod coherence;
pub mod schedules;
mod sets;
pub mod storage;

#[cfg(test)]
mod tests;
