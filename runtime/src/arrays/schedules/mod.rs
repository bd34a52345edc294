//! Running shared loops: which iterations a PE runs, in what order, and what it sends between them.

pub mod chunks;
pub mod handler;
pub mod log;
pub mod merge;
pub mod nest;
pub mod replay;
pub mod terms;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;

use super::coherence::Arrays;
use crate::pe::Pe;

/// The context of this layer.
pub struct Nests {
    arrays: Arrays,
    /// Of the nest that is about to start.
    description: RefCell<nest::Description>,
    plans: RefCell<nest::Plans>,
    /// The innermost is last.
    running: RefCell<Vec<nest::Active>>,
    shadows: RefCell<nest::shadows::Shadows>,
    tries: RefCell<nest::tries::Tries>,
    fusion: RefCell<Option<nest::fusion::Fusion>>,
    fusions_seen: RefCell<Vec<nest::fusion::Seen>>,
    speculation: nest::error_exit::Speculation,
    undo: RefCell<nest::rollback::Undo>,
    attempt: nest::tentative::Attempt,
    chunks: RefCell<chunks::Chunks>,
    records: RefCell<chunks::records::Records>,
    inspection: RefCell<Option<handler::Inspection>>,
    /// The values that the next schedule depends on.
    scalars: RefCell<Vec<u8>>,
    marks: handler::ByAccess,
    pending: RefCell<merge::Pending>,
    logs: RefCell<BTreeMap<i64, replay::Log>>,
    /// The memory that ordered sums have used.
    spare_logs: RefCell<Vec<log::Log>>,
}

impl Nests {
    pub(crate) const fn new(pe: Pe) -> Nests {
        Nests {
            arrays: Arrays::new(pe),
            description: RefCell::new(nest::Description::new()),
            plans: RefCell::new(BTreeMap::new()),
            running: RefCell::new(Vec::new()),
            shadows: RefCell::new(nest::shadows::Shadows::new()),
            tries: RefCell::new(nest::tries::Tries::new()),
            fusion: RefCell::new(None),
            fusions_seen: RefCell::new(Vec::new()),
            speculation: nest::error_exit::Speculation::new(),
            undo: RefCell::new(nest::rollback::Undo::new()),
            attempt: nest::tentative::Attempt::new(),
            chunks: RefCell::new(chunks::Chunks::new()),
            records: RefCell::new(chunks::records::Records::new()),
            inspection: RefCell::new(None),
            scalars: RefCell::new(Vec::new()),
            marks: handler::ByAccess::new(),
            pending: RefCell::new(merge::Pending::new()),
            logs: RefCell::new(BTreeMap::new()),
            spare_logs: RefCell::new(Vec::new()),
        }
    }

    /// Whether this PE is running iterations of a shared loop, or its symbol handler.
    pub(crate) fn is_in_iteration(&self) -> bool {
        !self.running.borrow().is_empty() || self.inspection.borrow().is_some()
    }
}

impl Deref for Nests {
    type Target = Arrays;

    #[inline]
    fn deref(&self) -> &Arrays {
        &self.arrays
    }
}
