//! The plan for a program with directives: a version of each unit for each way in which it is
//! called, and for each loop that is shared out, what it needs.

mod arrays;
mod batches;
mod calls;
pub mod checks;
pub mod claims;
mod conflicts;
pub(crate) mod cost;
mod doubts;
mod draft;
mod guesses;
mod handler;
mod live_out;
pub mod nest;
mod overruns;
mod patterns;
mod placement;
mod relay;
pub mod report;
mod scalars;
mod shadows;
pub mod slice;
pub mod stages;
mod staging;
pub mod sums;
mod versions;

use std::collections::{BTreeSet, HashMap};

pub use draft::{Planner, Request, directive};
pub use guesses::Guesses;
pub use live_out::LiveOut;
use nest::Nest;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::id_type;
use oxyc_ir::{PrimaryMap, StmtId, UnitId};
use report::Report;

use crate::alias_classes::Root;
use crate::context::CallingContext;
use crate::distributions::Distributions;

id_type! {
    VersionId
}

/// A unit as some of its calls find it. The unit as written stays too, as plain serial code.
pub struct Version<'p> {
    pub unit: UnitId,
    pub context: CallingContext,
    pub nests: HashMap<StmtId, Nest<'p>>,
    pub calls: HashMap<StmtId, VersionId>,
    /// Whether it shares work out or moves data of its own accord, by itself or through calls.
    pub is_active: bool,
}

pub struct Plan<'p> {
    /// Those that the main program reaches, starting with its own.
    pub versions: PrimaryMap<VersionId, Version<'p>>,
    pub distributions: Distributions,
    /// The storage that the runtime looks after: what is distributed, what shared loops write, and
    /// what schedules depend on.
    pub tracked: BTreeSet<Root>,
    /// The vectors whose pieces are passed as arrays of their own.
    pub work_arrays: BTreeSet<Root>,
    /// The loops that are to be rewritten to run in chunks, after which the program must be planned again.
    pub staged: HashMap<StmtId, stages::Stages>,
    pub reports: Vec<Report>,
    pub diagnostics: Vec<Diagnostic>,
}
