//! The transport between forked processes: queues in shared memory.
//!
//! A PE that waits moves what arrives into its backlog, so full lanes cannot deadlock. Once that
//! backlog is over its budget the PE is *congested*, and a sender holds back unless the PE waits for
//! it, directly or through others. So a PE stores only what it must to break a circle of waits.

mod lane;
mod patience;
mod segment;

use super::backlog::Backlog;
use super::{Alarm, Piece, Transport};
use crate::os::scheduler;
use lane::{Cursor, Lane};
use patience::Patience;
pub use segment::Segment;
use segment::{Activity, Bell};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

pub const MAX_PES: usize = 4096;

/// Looks at a lane between two looks at the clock.
const POLLS: usize = 64;
/// A spinning PE leaves other lanes alone this long: a piece taken early is copied twice.
const DRAIN_AFTER: Duration = Duration::from_micros(20);
/// Nobody tells a held-back sender that a circle of waits has closed, so it looks at these intervals.
const FIRST_RETRY: Duration = Duration::from_micros(100);
const LAST_RETRY: Duration = Duration::from_millis(50);

pub struct SharedMemory {
    me: usize,
    segment: Segment,
    backlog: Backlog,
    /// `None` when there are more PEs than cores.
    patience: Option<Patience>,
}

impl SharedMemory {
    pub fn new(segment: Segment, me: usize, cores: usize) -> SharedMemory {
        let patience = (segment.statuses.len() <= cores).then(Patience::new);
        let transport = SharedMemory { me, segment, backlog: Backlog::default(), patience };
        transport.activity(me).core.store(scheduler::current_core(), Relaxed);
        transport
    }

    fn bell(&self, pe: usize) -> &'static Bell {
        &self.segment.statuses[pe].bell.0
    }

    fn activity(&self, pe: usize) -> &'static Activity {
        &self.segment.statuses[pe].activity.0
    }

    /// Takes the next piece of a lane, if there is one, and gives its sender. A piece from `wanted`
    /// goes to `drain`, and any other to the backlog.
    #[inline]
    fn pull(&mut self, lane: Lane, wanted: Option<usize>, drain: &mut dyn FnMut(Piece<'_>)) -> Option<usize> {
        let sender = lane.consume(|from, piece| {
            if Some(from) == wanted {
                drain(piece);
            } else {
                self.backlog.push(from, piece);
                self.publish_congestion();
            }
        })?;
        // One sender for each piece: waking a thousand for one free slot would be quadratic.
        if lane.has_blocked_senders()
            && let Some(blocked) = lane.unblock_one()
        {
            self.bell(blocked).ring();
        }
        Some(sender)
    }

    fn publish_congestion(&self) {
        let congested = &self.bell(self.me).congested;
        if congested.load(Relaxed) != self.backlog.is_over_budget() {
            congested.store(self.backlog.is_over_budget(), SeqCst);
        }
    }

    /// Takes a piece from each lane into the backlog. False if there was none.
    fn make_room(&mut self) -> bool {
        (0..self.segment.lanes)
            .filter_map(|index| self.pull(self.segment.lane(index, self.me), None, &mut |_| ()))
            .count()
            > 0
    }

    fn try_receive(&mut self, from: usize, drain: &mut dyn FnMut(Piece<'_>)) -> bool {
        if self.backlog.pop(from, drain) {
            self.publish_congestion();
            return true;
        }
        let lane = self.segment.lane(from, self.me);
        std::iter::from_fn(|| self.pull(lane, Some(from), drain)).any(|sender| sender == from)
    }

    /// Whether `to` is congested and can go on without this PE.
    #[inline]
    fn must_hold_back(&self, to: usize) -> bool {
        self.bell(to).congested.load(SeqCst)
            && !std::iter::successors(Some(to), |&pe| self.activity(pe).awaited())
                .take(self.segment.statuses.len())
                .any(|pe| pe == self.me)
    }

    /// Takes in input until `attempt` succeeds or none is left.
    fn attempt_and_make_room<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> Option<T> {
        loop {
            let result = attempt(self);
            if result.is_some() || !self.make_room() {
                return result;
            }
        }
    }

    /// Repeats `attempt` while spinning is worthwhile.
    fn spin<T>(&mut self, awaited: usize, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> Option<T> {
        self.patience.as_ref()?;
        let mut start = None;
        loop {
            for _ in 0..POLLS {
                if let Some(result) = attempt(self) {
                    return Some(result);
                }
                std::hint::spin_loop();
            }
            let start = *start.get_or_insert_with(Instant::now);
            let core = scheduler::current_core();
            if self.activity(self.me).core.load(Relaxed) != core {
                self.activity(self.me).core.store(core, Relaxed);
            }
            if start.elapsed() >= DRAIN_AFTER {
                self.announce_wait(awaited);
                if let Some(result) = self.attempt_and_make_room(&mut attempt) {
                    return Some(result);
                }
            }
            let shares_core = self.activity(awaited).core.load(Relaxed) == core;
            if shares_core || !self.patience.as_mut()?.lasts(start) {
                return None;
            }
        }
    }

    fn announce_wait(&self, awaited: usize) {
        if self.activity(self.me).awaited() != Some(awaited) {
            self.activity(self.me).set_awaited(Some(awaited));
            if self.backlog.is_over_budget() {
                self.bell(awaited).ring();
            }
        }
    }

    fn end_wait(&self) {
        if self.activity(self.me).awaited().is_some() {
            self.activity(self.me).set_awaited(None);
        }
    }

    /// Sleeps until the bell rings, unless a last `attempt` succeeds.
    fn doze<T>(
        &mut self,
        timeout: Option<Duration>,
        attempt: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let bell = self.bell(self.me);
        bell.prepare();
        let result = self.attempt_and_make_room(attempt);
        if result.is_some() {
            bell.stay_awake();
        } else {
            bell.sleep(timeout);
            self.activity(self.me).core.store(scheduler::current_core(), Relaxed);
        }
        result
    }

    #[cold]
    fn wait_for_room(&mut self, to: usize, lane: Lane, len: usize) -> Cursor {
        let attempt = |this: &mut Self| if this.must_hold_back(to) { None } else { lane.claim(len) };
        self.announce_wait(to);
        self.bell(to).ring();
        // Two PEs that send to each other both end up here, and each must make room for the other.
        let mut claim = self.spin(to, |this| {
            attempt(this).or_else(|| {
                if this.activity(to).awaited() == Some(this.me) {
                    this.make_room();
                }
                None
            })
        });
        let mut retry = FIRST_RETRY;
        loop {
            if let Some(claim) = claim {
                return claim;
            }
            if self.must_hold_back(to) {
                // If this PE was woken to use free room, another must get that chance instead.
                if let Some(sender) = lane.unblock_one() {
                    self.bell(sender).ring();
                }
                claim = self.doze(Some(retry), attempt);
                retry = (retry * 2).min(LAST_RETRY);
            } else {
                claim = self.doze(None, |this| {
                    lane.set_blocked(this.me, true);
                    this.bell(to).ring();
                    lane.claim(len)
                });
                lane.set_blocked(self.me, false);
            }
            claim = claim.or_else(|| attempt(self));
        }
    }
}

impl Transport for SharedMemory {
    fn piece_size(&self) -> usize {
        self.segment.capacity.piece_size()
    }

    fn send(&mut self, to: usize, total: usize, len: usize, fill: &mut dyn FnMut(&mut [u8])) {
        let lane = self.segment.lane(self.me, to);
        let claim = if self.must_hold_back(to) { None } else { lane.claim(len) };
        let claim = claim.unwrap_or_else(|| self.wait_for_room(to, lane, len));
        lane.post(claim, self.me, total, len, fill);
        self.end_wait();
        // A sleeper has no use for this piece yet unless it awaits this PE, or unless others depend
        // on its being taken: senders without room, or one whose piece was queued behind it.
        if !self.bell(to).is_awake()
            && (self.activity(to).awaited() == Some(self.me)
                || lane.has_blocked_senders()
                || lane.has_claims_after(claim))
        {
            self.bell(to).ring();
        }
    }

    fn raise_alarm(&mut self, alarm: Alarm) {
        let status = &self.segment.statuses[self.me];
        status.alarm.iter().zip(alarm).for_each(|(place, word)| place.store(word, SeqCst));
        status.is_alarmed.store(true, SeqCst);
    }

    fn has_alarm(&mut self, matters: &dyn Fn(Alarm) -> bool) -> bool {
        let alarmed = self.segment.statuses.iter().filter(|status| status.is_alarmed.load(SeqCst));
        alarmed.map(|status| status.alarm.each_ref().map(|word| word.load(SeqCst))).any(matters)
    }

    fn receive(&mut self, from: usize, drain: &mut dyn FnMut(Piece<'_>)) {
        let mut attempt = |this: &mut Self| this.try_receive(from, drain).then_some(());
        if attempt(self).or_else(|| self.spin(from, &mut attempt)).is_none() {
            self.announce_wait(from);
            while self.doze(None, &mut attempt).or_else(|| attempt(self)).is_none() {}
        }
        self.end_wait();
    }
}
