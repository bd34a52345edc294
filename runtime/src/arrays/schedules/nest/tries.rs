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
/// How many of a nest's references each PE looks through for iterations of its own that meet.
const SEARCHED: usize = 1 << 17;

#[derive(Default)]
struct Record {
    /// The tries in a row that have failed, and whether the last is still taken to have succeeded.
    failures: u32,
    stands: bool,
    /// Whether the try at hand may have failed over a false clause, and how many have.
    is_suspect: bool,
    suspicions: u64,
    /// How many more times the loop is replicated without a try.
    rest: u64,
    is_watched: bool,
    is_doubted: bool,
    /// Whether the PEs' sections or sets have been found to conflict.
    is_belied: bool,
    searched: usize,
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
    record.is_doubted = doubt == doubt::ALWAYS;
    let is_due = record.is_doubted || doubt == doubt::ON_ONE_PE && cx.count() == 1;
    record.stands = record.rest == 0 && (record.is_watched || !is_due);
    record.rest = record.rest.saturating_sub(1);
    tries.site = site;
    record.stands
}

impl Record {
    /// Says whether there was a try.
    fn fail(&mut self) -> bool {
        let was_tried = std::mem::take(&mut self.stands);
        if was_tried {
            self.failures += 1;
            self.rest =
                (self.failures + 1).checked_sub(PATIENCE).map_or(0, |more| GROWTH.saturating_pow(more) - 1);
        }
        was_tried
    }
}

pub fn fall_back(cx: &Nests, site: i64) -> i64 {
    let tries = &mut *cx.tries.borrow_mut();
    let record = tries.by_site.entry(site).or_default();
    let (was_tried, is_suspect) = (record.fail(), std::mem::take(&mut record.is_suspect));
    record.suspicions += u64::from(is_suspect);
    match std::mem::replace(&mut record.is_watched, true) {
        // A watch that found nothing does not speak for later runs. But it is slow, so it comes ever more seldom.
        _ if is_suspect && record.suspicions.is_power_of_two() => watching::TO_WARN,
        true => watching::NOT,
        false if was_tried || !record.is_doubted => watching::BRIEFLY,
        false => watching::TO_WARN,
    }
}

/// Says that the try which is failing may be doing so over a false clause.
pub(super) fn note_suspicion(cx: &Nests) {
    with_record(cx, |record| record.is_suspect = true);
}

/// Counts the try that has just stood as a failure, since its PEs had to wait for one another.
pub(super) fn note_failure(cx: &Nests) {
    with_record(cx, |record| record.fail());
}

pub(super) fn note_lost_chunk(cx: &Nests) {
    with_record(cx, |record| record.has_lost_chunk = true);
}

/// The same as [`fall_back`] for the serial part of a chunk, which sets its own pace.
pub fn watch_chunk(cx: &Nests, site: i64) -> i64 {
    let tries = &mut *cx.tries.borrow_mut();
    let record = tries.by_site.entry(site).or_default();
    tries.site = site;
    let is_wanted = std::mem::take(&mut record.has_lost_chunk) || cx.count() == 1;
    let is_due = is_wanted && !std::mem::replace(&mut record.is_watched, true);
    if is_due { watching::IN_PART } else { watching::NOT }
}

/// Has the loop that has just been watched be watched in its next run too.
pub fn watch_again(cx: &Nests) {
    with_record(cx, |record| record.is_watched = false);
}

/// Comes where the nest that is being tried seems to belie its claim. It says whether it is yet to be watched for that.
pub(super) fn is_unwatched(cx: &Nests) -> bool {
    with_record(cx, |record| {
        let is_news = !std::mem::replace(&mut record.is_belied, true);
        if is_news {
            (record.is_suspect, record.suspicions, record.is_watched) = (true, 0, false);
        }
        !record.is_watched
    })
}

/// How many more of its references are to be looked through for iterations that meet on one PE.
pub(in crate::arrays::schedules) fn unsearched(cx: &Nests) -> usize {
    with_record(cx, |record| SEARCHED - record.searched)
}

pub(in crate::arrays::schedules) fn leave_unsearched(cx: &Nests, references: usize) {
    with_record(cx, |record| record.searched = SEARCHED - references);
}

/// That of the nest that was last asked about.
fn with_record<R>(cx: &Nests, action: impl FnOnce(&mut Record) -> R) -> R {
    let tries = &mut *cx.tries.borrow_mut();
    action(tries.by_site.entry(tries.site).or_default())
}
