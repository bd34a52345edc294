//! Running shared loops: which iterations a PE runs, in what order, and what it sends between them.

pub mod handler;
pub mod merge;
pub mod nest;
pub mod replay;
