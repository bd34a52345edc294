//! The deferred updates of one scalar or array, in a log for each PE that is to commit some.
//!
//! A segment holds the step and the targets of an [`Update`], and then its terms.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::steps::{Carry, Step, Targets, Update};
use crate::arrays::coherence::committers::Committers;
use crate::arrays::schedules::log::{self, Log};
use crate::os::traps;
use crate::pe::Pe;

/// The stride that stands for [`Targets::Listed`] in a segment.
const LISTED: i64 = i64::MIN;
const HEADER: usize = 24;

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
        Stream { totals, size, carry: Carry::default(), outboxes: BTreeMap::new() }
    }

    #[inline]
    pub fn defer(&mut self, clock: &mut Clock, committer: usize, Update { step, targets, terms }: Update) {
        let outbox =
            self.outboxes.entry(committer).or_insert_with(|| Outbox { log: clock.new_log(), open: None });
        let before = outbox.log.size();
        if outbox.open != Some((clock.moment, step, targets)) {
            let (first, stride) =
                if let Targets::Run { first, stride } = targets { (first, stride) } else { (0, LISTED) };
            outbox.log.begin_segment(&clock.stamp);
            outbox.log.append([step.0, first, stride].map(i64::to_ne_bytes).as_flattened());
            outbox.open = matches!(stride, 0 | LISTED).then_some((clock.moment, step, targets));
        }
        outbox.log.append(terms);
        clock.held += outbox.log.size() - before;
    }

    /// Makes updates on this PE's totals.
    pub fn apply<'u>(&mut self, pe: &Pe, updates: impl IntoIterator<Item = Update<'u>>) {
        let (size, carry) = (self.size, &mut self.carry);
        let apply = |totals: &mut [u8]| {
            for update in updates {
                if pe.trace.is_counting() {
                    pe.trace.work(update.count());
                }
                update.apply(totals, size, carry);
            }
        };
        // These are the program's own operations.
        traps::resume();
        match &mut self.totals {
            Totals::Scalar(totals) => apply(totals),
            Totals::Array(committers) => committers.storage.update(apply),
        }
        traps::suspend();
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
        let (mut outboxes, mut received) = (std::mem::take(&mut self.outboxes), clock.new_log());
        senders.iter().for_each(|&from| received.receive(pe, from));
        let own = outboxes.get(&pe.me()).map(|own| (&own.log, own.log.count_until(horizon)));
        self.apply(pe, log::merged(own.into_iter().chain([(&received, received.count())])).map(decode));
        clock.recycle(received);
        for outbox in outboxes.values_mut() {
            clock.held -= outbox.log.size();
            outbox.log.drop_first(outbox.log.count_until(horizon));
            clock.held += outbox.log.size();
            outbox.open = None;
        }
        self.outboxes = outboxes;
    }

    /// Forgets the terms that are left.
    pub fn clear(&mut self, clock: &mut Clock) {
        for outbox in std::mem::take(&mut self.outboxes).into_values().rev() {
            clock.held -= outbox.log.size();
            clock.recycle(outbox.log);
        }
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
fn decode(segment: &[u8]) -> Update<'_> {
    let (header, terms) = segment.split_at(HEADER);
    let [step, first, stride] = std::array::from_fn(|word| i64::from_ne_bytes(header.as_chunks().0[word]));
    let targets = if stride == LISTED { Targets::Listed } else { Targets::Run { first, stride } };
    Update { step: Step(step), targets, terms }
}
