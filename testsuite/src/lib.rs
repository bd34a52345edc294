//! What the tests share: running `oxyc` and the programs that it builds, and judging what they print.

pub mod benchmark;
pub mod case;
pub mod compare;
pub mod generator;
pub mod models;
pub mod mutate;
pub mod process;
pub mod project;
