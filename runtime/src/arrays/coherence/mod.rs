//! Which PEs hold valid copies of an array's elements, and the messages that keep that so.

pub mod accumulate;
pub mod broadcast;
pub mod copies;
pub mod directory;
pub mod exchange;
pub mod index_arrays;
pub mod loops;
pub mod operator;
pub mod reach;
pub mod redistribute;
pub mod region;
pub mod replicated;
pub mod section;
pub mod transfer;
pub mod uses;
