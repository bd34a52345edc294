//! Dependence levels. One PE replays everyone's references in serial order, and puts each
//! iteration one level above the other PEs' iterations whose values it reads. The PEs then run
//! level by level, with one message for each partner and level.
//!
//! An iteration that overwrites an element is on no lower level than those that touched it before.
//! So a value that arrives never replaces one that is still to be read.

use std::collections::BTreeMap;

use super::tracker::Tracker;
use crate::arrays::coherence::Arrays;
use crate::arrays::schedules::nest::Run;
use crate::arrays::schedules::nest::plan::Plan;
use crate::arrays::schedules::nest::stage::{Stage, Work};
use crate::arrays::sets::runs::{Bitmap, Runs, put, take};
use crate::interface::codes::{Mode, NestFlags};
use crate::pe::comm;

/// A PE's references to arrays whose order counts, iteration by iteration.
#[derive(Default)]
pub struct References {
    /// For each iteration its number, the length of its references, and those.
    done: Vec<u8>,
    current: Vec<u8>,
}

impl References {
    #[inline]
    pub fn record(&mut self, tracker: usize, start: usize, end: usize, how: Mode) {
        put(&mut self.current, 4 * tracker as i64 + (how & (Mode::READ | Mode::WRITE)).bits());
        put(&mut self.current, start as i64);
        put(&mut self.current, (end - start) as i64);
    }

    #[inline]
    pub fn end_iteration(&mut self, number: impl FnOnce() -> i64) {
        if !self.current.is_empty() {
            put(&mut self.done, number());
            put(&mut self.done, self.current.len() as i64);
            self.done.append(&mut self.current);
        }
    }

    pub fn drop_iteration(&mut self) {
        self.current.clear();
    }
}

/// Each reference's tracker, mode and grains.
fn references(mut bytes: &[u8]) -> impl Iterator<Item = (usize, Mode, std::ops::Range<usize>)> {
    std::iter::from_fn(move || {
        let head = (!bytes.is_empty()).then(|| take(&mut bytes))?;
        let start = take(&mut bytes) as usize;
        Some((head as usize / 4, Mode::from_bits_retain(head % 4), start..start + take(&mut bytes) as usize))
    })
}

#[derive(Clone, Copy, Default)]
struct History {
    /// One more than the rank of the last writer, or 0.
    writer: u32,
    written_on: u32,
    /// The highest level that has touched it.
    touched_on: u32,
    /// One more than the last iteration to write it, counted in the replay.
    written_in: u32,
}

/// What one PE is to do.
#[derive(Default)]
struct Orders {
    /// Iterations' numbers and their levels, above level 0.
    levels: Vec<(i64, u32)>,
    /// By tracker: what it reads before any iteration has written it.
    early: Vec<Bitmap>,
    messages: BTreeMap<MessageKey, Vec<(i64, i64)>>,
}

/// A level, whether it is a send, the partner's rank, and a tracker.
type MessageKey = (u32, bool, usize, usize);

fn replay(cx: &Arrays, logs: &[Vec<u8>], trackers: usize, in_order: bool) -> Vec<Vec<u8>> {
    let mut iterations = Vec::new();
    for (rank, log) in logs.iter().enumerate() {
        let mut log = log.as_slice();
        while !log.is_empty() {
            let (number, len) = (take(&mut log), take(&mut log) as usize);
            iterations.push((number, rank, log.split_off(..len).expect("a log is complete")));
        }
    }
    iterations.sort_by_key(|iteration| iteration.0);
    let new_orders =
        |_| Orders { early: (0..trackers).map(|_| Bitmap::default()).collect(), ..Orders::default() };
    let mut orders: Vec<Orders> = logs.iter().map(new_orders).collect();
    let mut histories: Vec<Vec<History>> = vec![Vec::new(); trackers];
    for (place, &(number, rank, bytes)) in (1..).zip(&iterations) {
        let mut level = orders[rank].levels.last().filter(|_| in_order).map_or(0, |last| last.1);
        for (tracker, how, grains) in references(bytes) {
            cx.trace.work(2 * grains.len());
            let history = &mut histories[tracker];
            history.resize(history.len().max(grains.end), History::default());
            for past in &mut history[grains] {
                if how.intersects(Mode::READ) && past.writer != 0 && past.written_in != place {
                    level = level.max(past.written_on + u32::from(past.writer as usize != rank + 1));
                }
                if how.intersects(Mode::WRITE) {
                    (level, past.written_in) = (level.max(past.touched_on), place);
                }
            }
        }
        for (tracker, how, grains) in references(bytes) {
            for (at, past) in grains.clone().zip(&mut histories[tracker][grains]) {
                match (past.writer as usize).checked_sub(1) {
                    _ if !how.intersects(Mode::READ) => {}
                    None => orders[rank].early[tracker].insert(at, at + 1),
                    Some(writer) if writer != rank => {
                        for (pe, is_send, partner) in [(writer, true, rank), (rank, false, writer)] {
                            let message =
                                orders[pe].messages.entry((past.written_on, is_send, partner, tracker));
                            message.or_default().push((at as i64, at as i64 + 1));
                        }
                    }
                    Some(_) => {}
                }
                past.touched_on = past.touched_on.max(level);
                if how.intersects(Mode::WRITE) {
                    (past.writer, past.written_on) = (rank as u32 + 1, level);
                }
            }
        }
        orders[rank].levels.extend((level > 0).then_some((number, level)));
    }

    let mut last_writes = vec![vec![Runs::default(); trackers]; logs.len()];
    for (tracker, history) in histories.iter().enumerate() {
        for (at, past) in (0..).zip(history).filter(|(_, past)| past.writer != 0) {
            last_writes[past.writer as usize - 1][tracker].push(at, at + 1);
        }
    }
    orders.into_iter().zip(last_writes).map(|(orders, last_writes)| orders.encode(&last_writes)).collect()
}

impl Orders {
    fn encode(self, last_writes: &[Runs]) -> Vec<u8> {
        let mut out = Vec::new();
        for (early, last) in self.early.iter().zip(last_writes) {
            early.to_runs().encode(&mut out);
            last.encode(&mut out);
        }
        put(&mut out, self.levels.len() as i64);
        self.levels
            .iter()
            .flat_map(|&(number, level)| [number, level.into()])
            .for_each(|word| put(&mut out, word));
        for ((level, is_send, partner, tracker), grains) in self.messages {
            [level.into(), is_send.into(), partner as i64, tracker as i64]
                .into_iter()
                .for_each(|word| put(&mut out, word));
            Runs::from_unsorted(grains).encode(&mut out);
        }
        out
    }
}

/// This PE's stages. For each ordered tracker, `sets` gets what the PE must fetch at the start and
/// what it is the last to write.
pub fn stages(
    cx: &Arrays,
    plan: &Plan,
    trackers: &[Tracker],
    log: References,
    sets: &mut [[Runs; 2]],
) -> Vec<Stage> {
    let (root, in_order) = (&plan.loops[0], plan.has(NestFlags::IN_ORDER));
    let team = cx.team(root.axes());
    comm::send(cx, team.member(0), &log.done);
    if team.member(0) == cx.me() {
        let logs: Vec<Vec<u8>> = team.members().map(|from| comm::recv(cx, from)).collect();
        team.members()
            .zip(replay(cx, &logs, trackers.len(), in_order))
            .for_each(|(pe, orders)| comm::send(cx, pe, &orders));
    }
    let orders = comm::recv(cx, team.member(0));
    let orders = &mut orders.as_slice();
    for (tracker, sets) in trackers.iter().zip(sets) {
        let replayed = [Runs::decode(orders), Runs::decode(orders)];
        if tracker.ordered {
            *sets = replayed;
        }
    }

    let raised: Vec<(i64, i64)> =
        (0..take(orders)).map(|_| (root.start + take(orders) * root.step, take(orders))).collect();
    let highest = raised.iter().map(|raised| raised.1).max().unwrap_or(0);
    let mut own: Vec<i64> = plan.own[0].iter().collect();
    if root.step < 0 {
        own.reverse();
    }
    let (mut raised, mut level) = (raised.into_iter().peekable(), 0);
    let mut by_level = BTreeMap::<i64, Vec<i64>>::new();
    for index in own {
        level = raised
            .next_if(|raised| raised.0 == index)
            .map_or(if in_order { level } else { 0 }, |raised| raised.1);
        // The last iteration leaves the last values, so nothing may follow it. Nor does anything need it.
        by_level.entry(if index == root.last() { highest } else { level }).or_default().push(index);
    }
    let stage = |(level, indices)| (level, Stage::of(Work::Runs(Run::gather(indices, root.step))));
    let mut stages: BTreeMap<i64, Stage> = by_level.into_iter().map(stage).collect();
    while !orders.is_empty() {
        let (level, is_send, partner) = (take(orders), take(orders) != 0, team.member(take(orders) as usize));
        let tracker = &trackers[take(orders) as usize];
        let part = (partner, tracker.region.places_of(tracker.offsets(&Runs::decode(orders))));
        let stage =
            stages.entry(level + i64::from(!is_send)).or_insert_with(|| Stage::of(Work::Runs(Vec::new())));
        if is_send { stage.after.sends.push(part) } else { stage.before.receives.push(part) }
    }
    stages.into_values().collect()
}
