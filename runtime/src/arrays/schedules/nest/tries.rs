//! Whether a nest that has checks is worth trying, and whether its clauses are still to be watched.
//!
//! All PEs see the same nests fail, so they decide alike.

use std::collections::BTreeMap;

use crate::arrays::schedules::Nests;
use crate::interface::codes::{doubt, watching};

/// After so many failures in a row, a nest rests.
const PATIENCE: u32 = 3;
/// Each further failure makes the rest so many times longer.
const GROWTH: u64 = 16;

#[derive(Default)]
struct Record {
    /// The tries in a row that have failed, and whether the last is still taken to have succeeded.
    failures: u32,
    stands: bool,
    /// How many more times the loop is replicated without a try.
    rest: u64,
    is_watched: bool,
    is_brief: bool,
    /// Of a loop that runs in chunks: whether the last has failed for no reason that is known.
    has_lost_chunk: bool,
}

pub struct Tries {
    by_site: BTreeMap<i64, Record>,
    /// Of the nest that was last asked about.
    site: i64,
}

impl Tries {
    pub const fn new() -> Tries {
        Tries { by_site: BTreeMap::new(), site: 0 }
    }
}

pub fn may_try(cx: &Nests, site: i64, doubt: i64) -> bool {
    let tries = &mut *cx.tries.borrow_mut();
    let record = tries.by_site.entry(site).or_default();
    if record.stands {
        record.failures = 0;
    }
    record.is_brief = doubt == doubt::ON_ONE_PE && cx.count() == 1;
    record.stands = record.rest == 0 && (record.is_watched || doubt != doubt::ALWAYS && !record.is_brief);
    record.rest = record.rest.saturating_sub(1);
    tries.site = site;
    record.stands
}

pub fn fall_back(cx: &Nests, site: i64) -> i64 {
    let tries = &mut *cx.tries.borrow_mut();
    let record = tries.by_site.entry(site).or_default();
    if std::mem::take(&mut record.stands) {
        record.failures += 1;
        record.rest =
            (record.failures + 1).checked_sub(PATIENCE).map_or(0, |more| GROWTH.saturating_pow(more) - 1);
    }
    match std::mem::replace(&mut record.is_watched, true) {
        true => watching::NOT,
        false if record.is_brief => watching::BRIEFLY,
        false => watching::TO_WARN,
    }
}

pub(super) fn note_lost_chunk(cx: &Nests) {
    let tries = &mut *cx.tries.borrow_mut();
    tries.by_site.entry(tries.site).or_default().has_lost_chunk = true;
}

/// The same as [`fall_back`] for the serial part of a chunk, which sets its own pace.
pub fn watch_chunk(cx: &Nests, site: i64) -> i64 {
    let tries = &mut *cx.tries.borrow_mut();
    let record = tries.by_site.entry(site).or_default();
    tries.site = site;
    let is_due =
        std::mem::take(&mut record.has_lost_chunk) && !std::mem::replace(&mut record.is_watched, true);
    if is_due { watching::IN_PART } else { watching::NOT }
}

/// Has the loop that has just been watched be watched in its next run too.
pub fn watch_again(cx: &Nests) {
    let tries = &mut *cx.tries.borrow_mut();
    tries.by_site.entry(tries.site).or_default().is_watched = false;
}

/// Whether the nest that is being tried has yet to be watched.
pub(super) fn is_unwatched(cx: &Nests) -> bool {
    let tries = cx.tries.borrow();
    tries.by_site.get(&tries.site).is_some_and(|record| !record.is_watched)
}
