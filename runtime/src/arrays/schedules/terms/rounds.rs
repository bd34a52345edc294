//! Rounds, in which a team commits the terms that no PE can still precede.
//!
//! A PE joins a round when its logs are full, and joins one after another once its iterations are done. Each brings its
//! *horizon*, the time of its next term. All terms up to the earliest horizon are committed. So the PE that is furthest
//! behind in serial order empties its logs, and goes on.

use super::Sums;
use super::spill::Spill;
use super::stream::Totals;
use crate::arrays::schedules::log::Log;
use crate::pe::{Pe, collective, comm};

/// The first word of the horizon of a PE that has left the loop early, and of one that has come to its end.
const LEFT: i64 = i64::MIN;
const DONE: i64 = i64::MAX;
/// That of a PE whose horizon is a stamp.
const RUNNING: i64 = 0;

impl Sums {
    /// Joins a round, with iterations still to run.
    #[cold]
    pub fn pause(&mut self, pe: &Pe) {
        if !self.is_void {
            self.take_back(pe);
            self.round(pe, RUNNING);
        }
        if self.is_void {
            self.spilled = Spill::default();
            self.streams.iter_mut().for_each(|stream| stream.clear(&mut self.clock));
        }
        // Then the iterations before this PE's are longer than its room, and it would idle through them.
        if self.clock.held > self.room {
            self.room = self.most_room.min(2 * self.room);
        }
    }

    /// Follows this PE's last iteration, and waits for the others'. Then all have the scalars' totals, unless one
    /// `has_left` early. It gives the logs' memory back.
    pub fn close(&mut self, pe: &Pe, has_left: bool, spare: &mut Vec<Log>) {
        if !std::mem::take(&mut self.is_open) {
            return;
        }
        while !has_left && !self.spilled.is_empty() {
            self.pause(pe);
        }
        self.spilled = Spill::default();
        if !self.course.is_in_order {
            self.streams.iter_mut().for_each(|stream| stream.sort());
        }
        while !self.is_void && self.round(pe, if has_left { LEFT } else { DONE }) != DONE {}
        if !self.is_void && self.relay().is_none() {
            self.share_scalars(pe);
        }
        self.streams.iter_mut().rev().for_each(|stream| stream.clear(&mut self.clock));
        spare.append(&mut self.clock.spare);
    }

    /// Gives the first word of the earliest horizon.
    fn round(&mut self, pe: &Pe, state: i64) -> i64 {
        let team = self.course.team;
        let words = self.clock.stamp.iter().map(|&word| if state == RUNNING { word } else { state });
        // In this form, horizons compare as bytes.
        let mut earliest =
            Vec::from_iter([state].into_iter().chain(words).map(|word| (word ^ i64::MIN).to_be_bytes()));
        collective::all_reduce_stamped(
            pe,
            team,
            collective::PAIR,
            earliest.as_flattened_mut(),
            &mut |into, from| {
                if from < into {
                    into.copy_from_slice(from);
                }
            },
        );
        let earliest = Vec::from_iter(earliest.into_iter().map(|word| i64::from_be_bytes(word) ^ i64::MIN));
        let (state, horizon) = (earliest[0], &earliest[1..]);
        if state == LEFT {
            self.is_void = true;
            return state;
        }
        let relayed = if self.relay().is_some() { self.scalars } else { 0 };
        // A loop that never fills its logs is too short to look for turns.
        let has_turns = relayed == 0 && state == RUNNING && self.take_turns(pe, horizon);
        let shipped = &mut self.streams[if has_turns { self.scalars } else { relayed }..];
        let senders =
            |stream: &super::Stream| collective::senders(pe, team, stream.receivers(pe.me(), horizon));
        let senders = Vec::from_iter(shipped.iter().map(senders));
        shipped.iter().for_each(|stream| stream.send(pe, horizon));
        for (stream, senders) in shipped.iter_mut().zip(senders) {
            stream.commit(pe, &mut self.clock, &senders, horizon);
        }
        if relayed > 0 {
            self.pass_scalars(pe, horizon);
        }
        state
    }

    /// Has `change` work on all the scalars' totals as one string of bytes.
    fn with_scalars(&mut self, change: impl FnOnce(&mut [u8])) {
        let mut all = Vec::new();
        self.scalars().for_each(|totals| all.extend_from_slice(totals));
        change(&mut all);
        let mut rest = &all[..];
        for totals in self.scalars() {
            let len = totals.len();
            totals.copy_from_slice(rest.split_off(..len).unwrap_or_default());
        }
    }

    fn scalars(&mut self) -> impl Iterator<Item = &mut Vec<u8>> {
        let streams = self.streams.iter_mut();
        streams.filter_map(
            |stream| if let Totals::Scalar(totals) = &mut stream.totals { Some(totals) } else { None },
        )
    }

    /// Each PE takes the totals from the one before it, adds its terms, and hands them on. The last tells all.
    fn pass_scalars(&mut self, pe: &Pe, horizon: &[i64]) {
        let (relay, team) = (self.relay().unwrap_or_default(), self.course.team);
        let Some(&last) = relay.last() else { return };
        if let Some(at) = relay.iter().position(|&each| each == pe.me()) {
            let [before, after] = [at.checked_sub(1), Some(at + 1)].map(|at| relay.get(at?).copied());
            before.into_iter().for_each(|from| self.with_scalars(|all| comm::recv_into(pe, from, all)));
            for stream in &mut self.streams[..self.scalars] {
                stream.commit(pe, &mut self.clock, &[], horizon);
            }
            after.into_iter().for_each(|to| self.with_scalars(|all| comm::send(pe, to, all)));
        }
        self.with_scalars(|all| collective::broadcast(pe, team, last, all));
    }

    /// Gives every PE the totals that the others have committed.
    fn share_scalars(&mut self, pe: &Pe) {
        for scalar in 0..self.scalars {
            let Totals::Scalar(totals) = &self.streams[scalar].totals else { continue };
            for slot in 0..totals.len() / self.streams[scalar].size {
                if self.committer_of_scalar(pe, scalar, slot) != pe.me() {
                    self.total(scalar, slot).fill(0);
                }
            }
        }
        let team = self.course.team;
        if self.scalars > 0 {
            self.with_scalars(|all| collective::overlay(pe, team, all));
        }
    }
}
