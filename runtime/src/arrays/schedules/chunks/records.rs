//! The log of a chunk: a segment for each iteration, and in it a *record* for each run of deferred statements.
//!
//! A record has a kind, a length and the values that its statements need. Those of kind 0 hold captured output.

use std::ops::Range;

use crate::arrays::schedules::log::Log;
use crate::arrays::schedules::nest::tentative::Outcome;
use crate::arrays::schedules::{Nests, nest};
use crate::io::{Io, solo, tentative};

const OUTPUT: i64 = 0;
const HEAD: usize = 16;

pub(in crate::arrays::schedules) struct Records {
    log: Log,
    is_gathered: bool,
    /// The segment that is being replayed, and where the values of its latest record lie.
    segment: usize,
    values: Range<usize>,
}

impl Records {
    pub const fn new() -> Records {
        Records { log: Log::new(1), is_gathered: false, segment: 0, values: 0..0 }
    }

    pub(super) fn clear(&mut self) {
        self.log.clear();
        self.is_gathered = false;
    }

    pub(super) fn size(&self) -> usize {
        self.log.size()
    }

    #[inline]
    fn begin(&mut self, kind: i64, bytes: usize) {
        self.log.append([kind, bytes as i64].map(i64::to_ne_bytes).as_flattened());
    }

    /// Output that came before what is about to be logged.
    #[inline]
    fn add_output(&mut self, io: Io) {
        tentative::take_captured(io, |calls| {
            self.begin(OUTPUT, calls.len());
            self.log.append(calls);
        });
    }

    /// Goes on to the next record, and gives its kind.
    #[inline]
    fn advance(&mut self) -> Option<i64> {
        while self.is_gathered && self.segment < self.log.count() {
            if let Some(head) = self.log.segment(self.segment).1[self.values.end..].first_chunk::<HEAD>() {
                let [kind, bytes] = [0, 1].map(|word| i64::from_ne_bytes(head.as_chunks().0[word]));
                self.values = self.values.end + HEAD..self.values.end + HEAD + bytes as usize;
                return Some(kind);
            }
            (self.segment, self.values) = (self.segment + 1, 0..0);
        }
        None
    }

    #[inline]
    fn values(&self) -> &[u8] {
        &self.log.segment(self.segment).1[self.values.clone()]
    }
}

/// Gives the size of the log so far.
#[inline]
pub(super) fn begin_iteration(cx: &Nests, io: Io, slot: i64) -> usize {
    let own = &mut *cx.records.borrow_mut();
    own.add_output(io);
    own.log.begin_segment(&[slot]);
    own.size()
}

/// Starts a record, whose values follow.
#[inline]
pub fn defer(cx: &Nests, io: Io, kind: i64, bytes: i64) {
    let own = &mut *cx.records.borrow_mut();
    own.add_output(io);
    own.begin(kind, bytes as usize);
}

#[inline]
pub fn add_value(cx: &Nests, value: &[u8]) {
    cx.records.borrow_mut().log.append(value);
}

/// Gives every PE all the records of a nest that stands, and goes to the first.
pub(super) fn gather(cx: &Nests, io: Io, has_any: bool) {
    let own = &mut *cx.records.borrow_mut();
    if has_any && !std::mem::replace(&mut own.is_gathered, true) {
        own.add_output(io);
        own.log.gather(cx, cx.team(cx.attempt.axes.get()));
    }
    (own.segment, own.values) = (0, 0..0);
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
    cx.records.borrow_mut().advance()
}

/// The test has come to an exit.
pub fn fail_test(cx: &Nests) {
    let own = &mut *cx.records.borrow_mut();
    cx.attempt.outcome.set(Outcome::LostAt(Some(own.log.segment(own.segment).0[0])));
    own.clear();
}

/// Writes the output that comes next, and gives the kind of the record after it.
#[inline]
pub fn next_to_commit(cx: &Nests, io: Io) -> Option<i64> {
    let own = &mut *cx.records.borrow_mut();
    loop {
        match own.advance()? {
            OUTPUT => solo::replay(io, own.values()),
            kind => return Some(kind),
        }
    }
}

#[inline]
pub fn take_value(cx: &Nests, offset: i64, value: &mut [u8]) {
    value.copy_from_slice(&cx.records.borrow().values()[offset as usize..][..value.len()]);
}
