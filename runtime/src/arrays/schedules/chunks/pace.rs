//! How long each chunk is. All PEs decide alike, and no result depends on it.

use std::time::Instant;

use crate::interface::codes::Stages;
use crate::io::share;
use crate::pe::Pe;

/// The most that a chunk's log should take, and what it should for each PE so as to stay in the cache.
const MEMORY: i64 = 16 << 20;
const CACHED: i64 = 256 << 10;
/// How long output should have to wait, in seconds.
const LATENCY: f64 = 1.0;
/// The iterations for each PE in the shortest chunk.
const SHORTEST: i64 = 8;
const GROWTH: i64 = 8;
/// Where the work screens, one iteration in so many runs first as it is written, to raise the thresholds.
const WARMING: i64 = 256;

pub struct Pace {
    stages: Stages,
    trips: i64,
    /// The most iterations that the lead has room for.
    room: i64,
    /// Of the next chunk.
    length: i64,
    /// Of the serial part, if the next chunk fails early.
    backoff: i64,
    started: Option<Instant>,
}

impl Pace {
    pub const IDLE: Pace =
        Pace { stages: Stages::empty(), trips: 0, room: 0, length: 0, backoff: 1, started: None };

    /// `before` is the number of iterations that the loop ran last time.
    pub fn new(pe: &Pe, stages: Stages, trips: i64, room: i64, before: Option<i64>) -> Pace {
        let shortest = SHORTEST * pe.count() as i64;
        let length = match before {
            _ if !stages.intersects(Stages::MAY_LEAVE | Stages::LOGS) => trips,
            Some(before) if !stages.intersects(Stages::LOGS) => {
                if before >= trips {
                    trips
                } else {
                    before / 2
                }
            }
            _ => shortest,
        };
        Pace { stages, trips, room: room.max(0), length: length.max(shortest), ..Pace::IDLE }
    }

    /// The length of the chunk after some iterations, if any are left. One PE runs the loop as written.
    pub fn chunk(&mut self, pe: &Pe, done: i64) -> Option<i64> {
        let left = self.trips - done;
        self.started = Some(Instant::now());
        // A short last chunk would leave PEs idle.
        let length = if left / 3 * 2 <= self.length { left } else { self.length };
        let length = match self.stages.intersects(Stages::SCREENS) {
            true if done == 0 => 0,
            true => left,
            false => length,
        };
        (left > 0).then(|| if pe.count() == 1 { 0 } else { length.min(self.room) })
    }

    /// Learns from a chunk of which `stood` iterations stand, and gives the number to run as written.
    pub fn serial_part(
        &mut self,
        pe: &Pe,
        done: i64,
        [planned, stood]: [i64; 2],
        logged: usize,
        follows_blocks: bool,
    ) -> i64 {
        let (left, shortest) = (self.trips - done, SHORTEST * pe.count() as i64);
        if self.stages.intersects(Stages::SCREENS) && self.room > 0 && pe.count() > 1 {
            let serial = if stood < planned { done.saturating_mul(3) } else { 0 };
            return if done == 0 { (self.trips / WARMING).max(1) } else { serial }.min(left);
        }
        if planned == 0 || left == 0 {
            return left;
        }
        if stood < planned {
            // A loop that keeps failing spends less and less of its time on trying.
            let serial = if stood < shortest { self.backoff } else { 1 };
            (self.backoff, self.length) = (serial.saturating_mul(4), stood.max(shortest));
            return serial.min(left);
        }
        let grown = stood.saturating_mul(GROWTH);
        let length = match self.stages.intersects(Stages::MAY_LEAVE) {
            // Only a chunk that spans the blocks keeps all PEs busy.
            may_leave if follows_blocks => match may_leave && grown < self.trips / pe.count() as i64 {
                true => grown,
                false => left,
            },
            // Up to two chunks are lost at the exit.
            true => (done / 4).min(self.in_time(pe, stood)),
            false => grown.min(self.in_time(pe, stood)),
        };
        let memory = if follows_blocks { MEMORY } else { MEMORY.min(CACHED * pe.count() as i64) };
        let fits = (stood as f64 * memory as f64 / logged.max(1) as f64) as i64;
        (self.backoff, self.length) = (1, length.min(fits).max(shortest));
        0
    }

    /// The longest chunk whose output comes out soon enough, going by one that took as long as the last.
    fn in_time(&self, pe: &Pe, length: i64) -> i64 {
        match self.started.filter(|_| self.stages.intersects(Stages::PRINTS) && !pe.trace.is_counting()) {
            Some(started) => {
                share::number(pe, || (length as f64 * LATENCY / started.elapsed().as_secs_f64()) as i64)
            }
            None => i64::MAX,
        }
    }
}
