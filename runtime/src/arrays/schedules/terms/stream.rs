//! The deferred updates of one scalar or array, in a log for each PE that is to commit some.
//!
//! A segment holds the step and the targets of an [`Update`], the [`Pace`] of a strand, and then its terms.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::braid::{Braid, Pace};
use super::steps::{Carry, Step, Targets, Terms, Update};
use crate::arrays::coherence::committers::Committers;
use crate::arrays::schedules::log::{self, Log};
use crate::os::traps;
use crate::pe::Pe;

/// The stride that stands for [`Targets::Listed`] in a segment.
const LISTED: i64 = i64::MIN;
const HEADER: usize = 32;

pub enum Totals {
    /// A scalar's value, or in a batch its value for each of the outer iterations.
    Scalar(Vec<u8>),
    Array(Rc<Committers>),
}

pub struct Stream {
    pub totals: Totals,
    /// The size of a total.
    pub size: usize,
    carry: Carry,
    braid: Braid,
    /// By the PE that commits them.
    outboxes: BTreeMap<usize, Outbox>,
}

struct Outbox {
    log: Log,
    /// The moment, step and targets of the last segment, while it can take more terms.
    open: Option<(u64, Step, Targets)>,
}

/// When the PE's next terms are made.
pub struct Clock {
    pub stamp: Vec<i64>,
    /// Counts the changes of the stamp.
    pub moment: u64,
    /// The bytes that all logs hold, or a few more.
    pub held: usize,
    /// Empty logs, which keep their memory.
    pub spare: Vec<Log>,
}

impl Stream {
    pub fn new(totals: Totals, size: usize) -> Stream {
        Stream { totals, size, carry: Carry::default(), braid: Braid::default(), outboxes: BTreeMap::new() }
    }

    /// `pace` is that of a strand.
    #[inline]
    pub fn defer(&mut self, clock: &mut Clock, committer: usize, update: Update, pace: Option<Pace>) {
        let outbox =
            self.outboxes.entry(committer).or_insert_with(|| Outbox { log: clock.new_log(), open: None });
        let (before, form) = (outbox.log.size(), Some((clock.moment, update.step, update.targets)));
        if outbox.open != form || pace.is_some() {
            outbox.log.begin_segment(&clock.stamp);
            outbox.log.append(encode(&update, pace).as_flattened());
            let can_grow = matches!(update.targets, Targets::Listed | Targets::Run { stride: 0, .. });
            outbox.open = form.filter(|_| can_grow && pace.is_none());
        }
        outbox.log.append(update.terms);
        clock.held += outbox.log.size() - before;
    }

    /// Makes an update at once, or defers it for a committer. If there is none, it is another team's.
    #[inline]
    pub fn take(
        &mut self,
        pe: &Pe,
        clock: &mut Clock,
        (is_due, committer): (bool, Option<usize>),
        update: Update,
    ) {
        match committer {
            _ if is_due => self.take_now(pe, update),
            Some(committer) => self.defer(clock, committer, update, None),
            None => {}
        }
    }

    #[inline]
    fn take_now(&mut self, pe: &Pe, update: Update) {
        let count = update.count();
        self.apply(pe, update.step, update, count)
    }

    /// Makes `count` updates on this PE's totals.
    pub fn apply(&mut self, pe: &Pe, step: Step, terms: impl Terms, count: usize) {
        count_work(pe, count);
        self.totals.change(|totals| step.apply(terms, totals, self.size, &mut self.carry));
    }

    /// Puts the segments in serial order, on a PE whose iterations were not.
    pub fn sort(&mut self) {
        self.outboxes.values_mut().for_each(|outbox| outbox.log.sort());
    }

    /// The other PEs that are to commit terms from up to some time.
    pub fn receivers(&self, me: usize, horizon: &[i64]) -> impl Iterator<Item = usize> {
        let due = self
            .outboxes
            .iter()
            .filter(move |(to, outbox)| **to != me && outbox.log.count_until(horizon) > 0);
        due.map(|(&to, _)| to)
    }

    pub fn send(&self, pe: &Pe, horizon: &[i64]) {
        for to in self.receivers(pe.me(), horizon) {
            let log = &self.outboxes[&to].log;
            log.send_first(pe, to, log.count_until(horizon));
        }
    }

    /// Commits the terms that some PEs have sent, together with this one's from up to the same time.
    pub fn commit(&mut self, pe: &Pe, clock: &mut Clock, senders: &[usize], horizon: &[i64]) {
        let (outboxes, mut received) = (std::mem::take(&mut self.outboxes), clock.new_log());
        senders.iter().for_each(|&from| received.receive(pe, from));
        let own = outboxes.get(&pe.me()).map(|own| (&own.log, own.log.count_until(horizon)));
        let segments = log::merged(own.into_iter().chain([(&received, received.count())]));
        self.totals.change(|totals| {
            let mut apply = |update: Update| {
                count_work(pe, update.count());
                update.step.apply(update, totals, self.size, &mut self.carry)
            };
            for (stamp, segment) in segments {
                self.braid.take_until(stamp).into_iter().for_each(&mut apply);
                match decode(segment) {
                    (update, Some(pace)) => self.braid.add(stamp, pace, update),
                    (update, None) => apply(update),
                }
            }
            self.braid.take_until(horizon).into_iter().for_each(apply);
        });
        clock.recycle(received);
        self.outboxes = outboxes;
        self.drop_until(clock, horizon);
    }

    /// The stamps and sizes of a scalar's segments from up to some time, unless it has strands.
    pub fn plain_until(&self, horizon: &[i64]) -> Option<Vec<(&[i64], usize)>> {
        self.braid.is_empty().then_some(())?;
        let logs = self.outboxes.values().map(|outbox| &outbox.log);
        let segments = logs.flat_map(|log| (0..log.count_until(horizon)).map(|number| log.segment(number)));
        segments.map(|(stamp, bytes)| decode(bytes).1.is_none().then_some((stamp, bytes.len()))).collect()
    }

    /// Commits a scalar's terms from between two times here, wherever they were to go. They stay in their log.
    pub fn commit_own(&mut self, pe: &Pe, after: Option<&[i64]>, until: &[i64]) {
        let outboxes = std::mem::take(&mut self.outboxes);
        for Outbox { log, .. } in outboxes.values() {
            for number in after.map_or(0, |after| log.count_until(after))..log.count_until(until) {
                let update = decode(log.segment(number).1).0;
                self.take_now(pe, update);
            }
        }
        self.outboxes = outboxes;
    }

    /// Forgets the terms from up to some time.
    pub fn drop_until(&mut self, clock: &mut Clock, horizon: &[i64]) {
        for outbox in self.outboxes.values_mut() {
            clock.held -= outbox.log.size();
            outbox.log.drop_first(outbox.log.count_until(horizon));
            clock.held += outbox.log.size();
            outbox.open = None;
        }
    }

    /// Each segment's committer, stamp and bytes.
    pub fn segments(&self) -> impl Iterator<Item = (usize, &[i64], &[u8])> {
        self.outboxes.iter().flat_map(|(&committer, Outbox { log, .. })| {
            (0..log.count())
                .map(|number| log.segment(number))
                .map(move |(stamp, bytes)| (committer, stamp, bytes))
        })
    }

    /// Logs one of those again, and gives its step.
    pub fn restore(&mut self, clock: &mut Clock, committer: usize, segment: &[u8]) -> Step {
        let (update, pace) = decode(segment);
        let step = update.step;
        self.defer(clock, committer, update, pace);
        step
    }

    /// Forgets the terms that are left.
    pub fn clear(&mut self, clock: &mut Clock) {
        self.braid.clear();
        self.empty_logs(clock);
    }

    pub fn empty_logs(&mut self, clock: &mut Clock) {
        for outbox in std::mem::take(&mut self.outboxes).into_values().rev() {
            clock.held -= outbox.log.size();
            clock.recycle(outbox.log);
        }
    }
}

impl Totals {
    /// Lends them to `work`, whose arithmetic is the program's own and may trap.
    fn change(&mut self, work: impl FnOnce(&mut [u8])) {
        traps::resume();
        match self {
            Totals::Scalar(totals) => work(totals),
            Totals::Array(committers) => committers.storage.update(work),
        }
        traps::suspend();
    }
}

#[inline]
fn count_work(pe: &Pe, updates: usize) {
    if pe.trace.is_counting() {
        pe.trace.work(updates);
    }
}

impl Clock {
    fn new_log(&mut self) -> Log {
        self.spare.pop().unwrap_or_default().reused(self.stamp.len())
    }

    fn recycle(&mut self, log: Log) {
        self.spare.push(log);
    }
}

#[inline]
fn encode(update: &Update, pace: Option<Pace>) -> [[u8; 8]; HEADER / 8] {
    let (first, stride) =
        if let Targets::Run { first, stride } = update.targets { (first, stride) } else { (0, LISTED) };
    let Pace { word, rise, width } = pace.unwrap_or(Pace { word: 0, rise: 0, width: 0 });
    [update.step.0 | (word as i64) << 16 | (width as i64) << 32, first, stride, rise].map(i64::to_ne_bytes)
}

#[inline]
fn decode(segment: &[u8]) -> (Update<'_>, Option<Pace>) {
    let (header, terms) = segment.split_at(HEADER);
    let [form, first, stride, rise] =
        std::array::from_fn(|word| i64::from_ne_bytes(header.as_chunks().0[word]));
    let targets = if stride == LISTED { Targets::Listed } else { Targets::Run { first, stride } };
    let pace = Pace { word: (form >> 16) as u16 as usize, rise, width: (form >> 32) as usize };
    (Update { step: Step((form as u16).into()), targets, terms }, (rise != 0).then_some(pace))
}
