//! The log of a chunk: a *record* for each run of deferred statements that an iteration reaches.
//!
//! A record has the number of its iteration, a kind, a length and the values that its statements need. Those of kind 0
//! hold captured output. In each segment of the log the iterations rise, and the commit merges the segments as it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::arrays::schedules::log::Log;
use crate::arrays::schedules::nest::tentative::Outcome;
use crate::arrays::schedules::{Nests, nest};
use crate::interface::codes::Stages;
use crate::io::{Io, solo, tentative};

/// The most iterations that a head can tell apart.
pub(super) const MOST_SLOTS: i64 = u32::MAX as i64;
const OUTPUT: u32 = 0;
const HEAD: usize = 16;

pub(in crate::arrays::schedules) struct Records {
    log: Log,
    prints: bool,
    /// The iteration that is logging, or that is being replayed.
    slot: u32,
    is_gathered: bool,
    /// Where the values of the latest record lie, and where its segment ends.
    values: Range<usize>,
    end: usize,
    /// Of each other segment that has records left: the iteration of the next, where that starts, and the end.
    waiting: BinaryHeap<Reverse<(u32, usize, usize)>>,
}

impl Records {
    pub const fn new() -> Records {
        Records {
            log: Log::new(0),
            prints: false,
            slot: u32::MAX,
            is_gathered: false,
            values: 0..0,
            end: 0,
            waiting: BinaryHeap::new(),
        }
    }

    /// Comes before an attempt.
    pub(super) fn open(&mut self, stages: Stages) {
        self.prints = stages.intersects(Stages::PRINTS);
        self.clear();
    }

    fn clear(&mut self) {
        self.log.clear();
        (self.slot, self.is_gathered) = (u32::MAX, false);
        self.rewind();
    }

    pub(super) fn size(&self) -> usize {
        self.log.size()
    }

    #[inline]
    fn begin(&mut self, kind: u32, bytes: usize) {
        let head = [u64::from(self.slot) | u64::from(kind) << 32, bytes as u64];
        self.log.append(head.map(u64::to_ne_bytes).as_flattened());
    }

    /// The iteration, kind and length of the record that starts there.
    #[inline]
    fn head(&self, at: usize) -> (u32, u32, usize) {
        let head = self.log.bytes()[at..][..HEAD].as_chunks().0;
        let (first, length) = (u64::from_ne_bytes(head[0]), u64::from_ne_bytes(head[1]));
        (first as u32, (first >> 32) as u32, length as usize)
    }

    /// Output that came before what is about to be logged.
    #[inline]
    fn add_output(&mut self, io: Io) {
        if self.prints {
            tentative::take_captured(io, |calls| {
                self.begin(OUTPUT, calls.len());
                self.log.append(calls);
            });
        }
    }

    /// Goes back to before the first record.
    fn rewind(&mut self) {
        let segments =
            (0..self.log.count()).map(|number| self.log.extent(number)).filter(|each| !each.is_empty());
        let waiting = segments.map(|each| Reverse((self.head(each.start).0, each.start, each.end))).collect();
        (self.values, self.end, self.waiting) = (0..0, 0, waiting);
    }

    /// Goes on to the next record, and gives its kind.
    #[inline]
    fn advance(&mut self) -> Option<u32> {
        let mut at = self.values.end;
        let own = (at < self.end).then(|| self.head(at).0);
        if own.is_none_or(|own| self.waiting.peek().is_some_and(|other| other.0.0 < own)) {
            at = self.change_segment(own)?;
        }
        let (slot, kind, length) = self.head(at);
        (self.slot, self.values) = (slot, at + HEAD..at + HEAD + length);
        Some(kind)
    }

    /// `own` is the iteration of the present segment's next record. It gives where the earliest record starts.
    fn change_segment(&mut self, own: Option<u32>) -> Option<usize> {
        let Reverse((_, at, end)) = self.waiting.pop()?;
        self.waiting.extend(own.map(|own| Reverse((own, self.values.end, self.end))));
        self.end = end;
        Some(at)
    }

    #[inline]
    fn values(&self) -> &[u8] {
        &self.log.bytes()[self.values.clone()]
    }
}

/// Gives the size of the log so far.
#[inline]
pub(super) fn begin_iteration(cx: &Nests, io: Io, slot: i64) -> usize {
    let own = &mut *cx.records.borrow_mut();
    own.add_output(io);
    if (slot as u32) < std::mem::replace(&mut own.slot, slot as u32) {
        own.log.begin_segment(&[]);
    }
    own.size()
}

/// Starts a record, whose values follow.
#[inline]
pub fn defer(cx: &Nests, io: Io, kind: i64, bytes: i64) {
    let own = &mut *cx.records.borrow_mut();
    own.add_output(io);
    own.begin(kind as u32, bytes as usize);
}

#[inline]
pub fn add_value(cx: &Nests, value: &[u8]) {
    let log = &mut cx.records.borrow_mut().log;
    // A copy of a known length needs no call.
    match value.len() {
        4 => log.append(&value[..4]),
        8 => log.append(&value[..8]),
        _ => log.append(value),
    }
}

/// Gives every PE all the records of a nest that stands, and goes to the first.
pub(super) fn gather(cx: &Nests, io: Io, has_any: bool) {
    let own = &mut *cx.records.borrow_mut();
    if has_any && !std::mem::replace(&mut own.is_gathered, true) {
        own.add_output(io);
        own.log.gather(cx, cx.team(cx.attempt.axes.get()));
    }
    own.rewind();
}

/// Comes before the *test*, which goes through the records to see whether the commit would leave the loop. The
/// nest can still be undone.
pub fn begin_test(cx: &Nests, io: Io) {
    if nest::stands_so_far(cx) {
        gather(cx, io, true);
    }
}

/// The kind of the test's next record.
#[inline]
pub fn next_to_test(cx: &Nests) -> Option<i64> {
    cx.records.borrow_mut().advance().map(i64::from)
}

/// The test has come to an exit.
pub fn fail_test(cx: &Nests) {
    let own = &mut *cx.records.borrow_mut();
    cx.attempt.outcome.set(Outcome::LostAt(Some(own.slot.into())));
    own.clear();
}

/// Writes the output that comes next, and gives the kind of the record after it.
#[inline]
pub fn next_to_commit(cx: &Nests, io: Io) -> Option<i64> {
    let own = &mut *cx.records.borrow_mut();
    loop {
        match own.advance()? {
            OUTPUT => solo::replay(io, own.values()),
            kind => return Some(kind.into()),
        }
    }
}

#[inline]
pub fn take_value(cx: &Nests, offset: i64, value: &mut [u8]) {
    let own = cx.records.borrow();
    let logged = &own.values()[offset as usize..];
    match value.len() {
        4 => value[..4].copy_from_slice(&logged[..4]),
        8 => value[..8].copy_from_slice(&logged[..8]),
        length => value.copy_from_slice(&logged[..length]),
    }
}
