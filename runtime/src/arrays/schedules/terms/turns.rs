//! A round in which the scalars' totals go to their terms. Where the PEs' iterations alternate in long stretches, that
//! spares sending the terms. Each total leaves its committer, has a *turn* on the PE of each stretch, and comes back.

use super::Sums;
use crate::arrays::schedules::log::Log;
use crate::pe::{Pe, comm};

/// With fewer bytes of terms in a turn, sending those takes less time than waiting for the totals.
const LONG: usize = 16 << 10;
/// Stands for the PE of a turn that cannot be taken.
const NOBODY: u32 = u32::MAX;

impl Sums {
    /// Commits the scalars' terms up to some time, or says that they must be sent after all. The whole team calls it.
    pub(super) fn take_turns(&mut self, pe: &Pe, horizon: &[i64]) -> bool {
        let Some(turns) = self.turns(pe, horizon) else { return false };
        let (me, scalars) = (pe.me(), 0..self.scalars);
        let homes = Vec::from_iter(scalars.clone().map(|scalar| self.committer_of_scalar(pe, scalar, 0)));
        for scalar in scalars.clone().filter(|&scalar| homes[scalar] == me && turns[0].0 != me) {
            comm::send(pe, turns[0].0, self.total(scalar, 0));
        }
        for (at, (_, until)) in turns.iter().enumerate().filter(|(_, turn)| turn.0 == me) {
            let (before, after) = (at.checked_sub(1).map(|at| &turns[at]), turns.get(at + 1));
            // One total goes on while this PE adds to the next.
            for scalar in scalars.clone() {
                let [from, to] = [before, after].map(|turn| turn.map_or(homes[scalar], |turn| turn.0));
                if from != me {
                    comm::recv_into(pe, from, self.total(scalar, 0));
                }
                self.streams[scalar].commit_own(pe, before.map(|turn| &turn.1[..]), until);
                if to != me {
                    comm::send(pe, to, self.total(scalar, 0));
                }
            }
        }
        let last = turns[turns.len() - 1].0;
        for scalar in scalars {
            if homes[scalar] == me && last != me {
                comm::recv_into(pe, last, self.total(scalar, 0));
            }
            self.streams[scalar].drop_until(&mut self.clock, horizon);
        }
        true
    }

    /// Each turn's PE and the stamp of its last terms, in serial order. There is at least one.
    fn turns(&self, pe: &Pe, horizon: &[i64]) -> Option<Vec<(usize, Vec<i64>)>> {
        (self.scalars > 0 && self.course.is_innermost && !self.course.is_batch).then_some(())?;
        let due = self.streams[..self.scalars].iter().map(|stream| stream.plain_until(horizon));
        let due = due.collect::<Option<Vec<_>>>().map(|all| all.concat());
        let is_long =
            |due: &Vec<(&[i64], usize)>| due.iter().map(|each| each.1).sum::<usize>() >= LONG * due.len();
        let (own, runner) =
            due.filter(is_long).map_or((vec![(horizon, 0)], NOBODY), |due| (due, pe.me() as u32));
        let mut all = Log::new(horizon.len());
        for (stamp, _) in own {
            all.begin_segment(stamp);
            all.append(&runner.to_ne_bytes());
        }
        all.gather(pe, self.course.team);
        let mut turns: Vec<(usize, Vec<i64>)> = Vec::new();
        for (stamp, runner) in (0..all.count()).map(|number| all.segment(number)) {
            let runner =
                Some(u32::from_ne_bytes(runner.as_chunks().0[0])).filter(|&each| each != NOBODY)? as usize;
            turns.pop_if(|last| last.0 == runner);
            turns.push((runner, stamp.to_vec()));
        }
        (!turns.is_empty()).then_some(turns)
    }
}
