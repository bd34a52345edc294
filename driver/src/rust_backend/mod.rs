//! `--backend rust` and `--emit rust`.

mod folder;
mod job;
mod project;
mod runtime;
mod rustc;

pub use job::Job;
pub use project::write as write_project;
pub use runtime::Runtime;
