//! Recording a run, for `OXY_TRACE` and for the machine models.
//!
//! A real run is recorded with the clock. A run under a machine model never reads one: it counts the
//! statements that ran between its transfers.

mod event;
mod file;
pub mod program;
mod recorder;
mod reuse;
mod tracer;

pub use event::{Event, Events, Phase};
pub use file::{Record, Trace};
pub use reuse::Reuse;
pub(crate) use tracer::Tracer;
