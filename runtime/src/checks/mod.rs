//! The run-time errors that compiled code looks for, always or under `--check`.

pub mod bounds;
pub mod faults;
pub mod freed;
pub mod touches;
pub mod watch;
