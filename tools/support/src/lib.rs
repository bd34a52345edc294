//! What the driver and the tools share. All of it deals with files, the terminal or exit codes.

pub mod extensions;
pub mod failure;
pub mod machines;
pub mod originals;
pub mod output;
pub mod terminal;
