//! Loops whose effects must keep their serial order. They run in *chunks* of iterations, each in three stages:
//!
//! 1. All PEs run the *lead*, which finds the seeds and the input that each iteration starts from.
//! 2. The *work* is shared out, as a [tentative](super::nest::tentative) nest. It logs what must wait.
//! 3. All PEs *commit* the log in serial order.
//!
//! An iteration that leaves the loop, or fails, is left to the loop as written, which follows each chunk.

mod budget;
mod pace;
mod patience;
pub mod records;

use std::collections::BTreeMap;

use super::nest::tentative::Outcome;
use super::{Nests, nest};
use crate::interface::codes::{PER_BLOCK_LENGTH, Stages};
use crate::io::ahead::{self, Phase};
use crate::io::{Io, tentative};
use budget::Budget;
use pace::Pace;
use patience::Patience;

/// An attempt that fails is followed by one that ends before the failure. That may find an earlier one.
const MOST_ATTEMPTS: u32 = 4;
/// A PE whose log is longer gives up, which shortens the chunk.
const LONGEST_LOG: usize = 32 << 20;
/// Where the work screens, a log of this length shows that the thresholds are still too easy to pass.
const LONGEST_SCREENED_LOG: usize = 1 << 20;
/// A loop with no count is taken to be stuck after this many trips, unless the clock decides.
const MOST_TRIPS: i64 = 1 << 28;

/// Enough to keep the PEs' shares of a scattered chunk even.
const BLOCKS_PER_PE: i64 = 64;

/// What it costs to start a chunk, in operations.
const STARTING: i64 = 50_000;

/// The loop that is running. Its iterations reach no other of its kind.
pub(super) struct Chunks {
    site: i64,
    stages: Stages,
    /// The iterations before the chunk, or before its serial part.
    done: i64,
    /// The chunk's length, as it was planned and as it is now.
    planned: i64,
    count: i64,
    attempts: u32,
    pace: Pace,
    patience: Patience,
    lead_budget: Budget,
    work_budget: Budget,
    /// By site, how many iterations ran last time.
    history: BTreeMap<i64, i64>,
}

impl Chunks {
    pub const fn new() -> Chunks {
        Chunks {
            site: 0,
            stages: Stages::empty(),
            done: 0,
            planned: 0,
            count: 0,
            attempts: 0,
            pace: Pace::IDLE,
            patience: Patience::new(),
            lead_budget: Budget::new(),
            work_budget: Budget::new(),
            history: BTreeMap::new(),
        }
    }
}

/// `room` is the most iterations for which the lead can keep what they start from. Sharing out saves at most
/// `gain` operations on each.
pub fn begin(cx: &Nests, site: i64, stages: Stages, trips: i64, room: i64, gain: i64) {
    let own = &mut *cx.chunks.borrow_mut();
    let before = own.history.get(&site).copied();
    let expected = before
        .filter(|_| stages.intersects(Stages::MAY_LEAVE))
        .map_or(trips, |before| trips.min(4 * before + 64));
    let pays = expected.saturating_mul(gain) >= STARTING || cx.always_shares();
    own.pace = Pace::new(cx, stages, trips, if pays { room.min(records::MOST_SLOTS) } else { 0 }, before);
    (own.site, own.stages, own.done) = (site, stages, 0);
    [&mut own.lead_budget, &mut own.work_budget].into_iter().for_each(|budget| budget.renew(false));
}

/// Starts the next chunk, and gives the iterations before it and its length. That may be 0.
pub fn next(cx: &Nests, io: Io) -> Option<[i64; 2]> {
    let own = &mut *cx.chunks.borrow_mut();
    own.patience.end_serial(patience::now(cx));
    own.planned = own.pace.chunk(cx, own.done)?;
    (own.count, own.attempts) = (own.planned, 0);
    [&mut own.lead_budget, &mut own.work_budget].into_iter().for_each(|budget| budget.renew(true));
    if own.count > 0 {
        tentative::enter(io, Phase::Lead);
    }
    Some([own.done, own.count])
}

/// Says how many iterations the lead has got through.
pub fn end_lead(cx: &Nests, count: i64) {
    cx.chunks.borrow_mut().count = count;
}

/// Whether the work is to be attempted, and for how many iterations. If not, that many stand.
pub fn attempt(cx: &Nests, io: Io) -> (bool, i64) {
    let own = &mut *cx.chunks.borrow_mut();
    match cx.attempt.outcome.get() {
        _ if own.attempts == 0 => {}
        Outcome::Stands => {
            records::gather(cx, io, own.stages.intersects(Stages::LOGS));
            return (false, own.count);
        }
        Outcome::LostAt(Some(slot))
            if own.stages.intersects(Stages::TRACELESS) && !cx.attempt.has_shadows.get() =>
        {
            own.count = slot;
            return (false, own.count);
        }
        _ if own.stages.intersects(Stages::SCREENS) => own.count = 0,
        Outcome::LostAt(Some(slot)) if own.attempts < MOST_ATTEMPTS => own.count = slot,
        _ => own.count = 0,
    }
    own.attempts += 1;
    cx.attempt.reset();
    own.patience.begin_attempt();
    cx.records.borrow_mut().open(own.stages);
    tentative::enter(io, Phase::Work);
    (own.count > 0, own.count)
}

/// Comes in each iteration of the work, before all that it logs and all that may leave the loop. The PE may give up here.
#[inline]
pub fn begin_iteration(cx: &Nests, io: Io, slot: i64) {
    cx.attempt.slot.set(Some(slot));
    let size = records::begin_iteration(cx, io, slot);
    let screens = || cx.chunks.borrow().stages.intersects(Stages::SCREENS);
    if size > LONGEST_SCREENED_LOG && (size > LONGEST_LOG || screens()) {
        nest::give_up(cx);
    }
}

/// Whether a loop that has made so many trips is to be taken for one that never ends. With 0, it has a count.
pub fn is_stuck(cx: &Nests, trips: i64) -> bool {
    // The lead must end alike on all PEs.
    let is_timed = ahead::phase() == Phase::Work;
    match cx.attempt.slot.get().filter(|_| is_timed) {
        _ if !may_overshoot(cx) => trips >= MOST_TRIPS,
        Some(slot) => cx.chunks.borrow_mut().patience.is_exhausted(slot, patience::now(cx)),
        None => is_too_long(cx, (trips / 2) as f64),
    }
}

/// Whether so many more trips of inner loops are too many. The lead has one budget for the whole chunk.
pub fn is_too_long(cx: &Nests, trips: f64) -> bool {
    may_overshoot(cx)
        && match ahead::phase() {
            Phase::Work => cx.chunks.borrow_mut().work_budget.refuses(cx.attempt.slot.get(), trips),
            _ => cx.chunks.borrow_mut().lead_budget.refuses(None, trips),
        }
}

fn may_overshoot(cx: &Nests) -> bool {
    ahead::phase() != Phase::Serial && cx.chunks.borrow().stages.intersects(Stages::MAY_OVERSHOOT)
}

/// The distribution for a loop of a nest that follows no data. A long chunk that is to be scattered is dealt out in
/// blocks, since all that is noted of an iteration would otherwise be noted for each.
pub fn distribution(cx: &Nests, number: i64, asked: i64) -> i64 {
    let (axes, block) = (asked % PER_BLOCK_LENGTH, asked / PER_BLOCK_LENGTH);
    if number > 0 || block == 0 || ahead::phase() != Phase::Work {
        return asked;
    }
    let fitting = cx.chunks.borrow().count / (BLOCKS_PER_PE * cx.team(axes as u8).len() as i64);
    // Blocks of two stand for a plain `SCATTER`. An odd length keeps work that has a short period balanced.
    axes + PER_BLOCK_LENGTH * if block > 2 { block } else { fitting | 1 }
}

/// Comes after a statement of input or output in the work. The PE gives up if it failed.
#[inline]
pub fn check_transfer(cx: &Nests) -> bool {
    ahead::has_failed() && nest::give_up(cx)
}

/// Comes between the work and the commit, once the input is where the chunk leaves it.
pub fn end_work(io: Io) {
    tentative::enter(io, Phase::Serial);
}

pub fn begin_screened(io: Io) {
    tentative::enter(io, Phase::Lead);
}

/// Whether the chunk stands. If not, compiled code sets its variables back.
pub fn end_screened(cx: &Nests, io: Io) -> bool {
    let has_failed = ahead::has_failed();
    tentative::enter(io, Phase::Serial);
    if has_failed {
        cx.chunks.borrow_mut().count = 0;
    }
    !has_failed
}

/// Ends the chunk. It gives the iterations before the serial part, and how many that has.
pub fn serial_part(cx: &Nests) -> [i64; 2] {
    let own = &mut *cx.chunks.borrow_mut();
    let logged = cx.records.borrow().size();
    own.done += own.count;
    let count =
        own.pace.serial_part(cx, own.done, [own.planned, own.count], logged, cx.attempt.follows_blocks.get());
    own.done += count;
    own.patience.begin_serial(if own.count < own.planned { count } else { 0 }, patience::now(cx));
    [own.done - count, count]
}

/// Ends the loop, after some number of iterations.
pub fn end(cx: &Nests, iterations: i64) {
    let own = &mut *cx.chunks.borrow_mut();
    own.patience.begin_serial(0, patience::now(cx));
    own.history.insert(own.site, iterations);
    if cx.count() == 1 {
        cx.stats.add_shared_iterations(iterations as u64);
    }
}
