//! Operations that all members of a team call together. They run over binomial trees of plain
//! messages, so every transport combines values in the same order.

use super::Pe;
use super::comm::{self, quiet};
use crate::grid::{Team, binomial_children, binomial_parent, rank_of};
use crate::trace::Event;
use std::ops::Range;

/// Gives the root's bytes to all members, which know their length.
pub fn broadcast(pe: &Pe, team: Team, root: usize, bytes: &mut [u8]) {
    down_tree(pe, team, root, bytes, |parent, bytes| quiet::recv_into(pe, parent, bytes));
}

/// Gives the root's bytes to all members, whatever their length.
pub fn broadcast_vec(pe: &Pe, team: Team, root: usize, bytes: &mut Vec<u8>) {
    down_tree(pe, team, root, bytes, |parent, bytes| *bytes = quiet::recv(pe, parent));
}

fn down_tree<B: AsRef<[u8]> + ?Sized>(
    pe: &Pe,
    team: Team,
    root: usize,
    bytes: &mut B,
    receive: impl FnOnce(usize, &mut B),
) {
    let run = || {
        if let Some(parent) = binomial_parent(team, root, pe.me()) {
            receive(parent, bytes);
        }
        pass_on(pe, binomial_children(team, root, pe.me()), (*bytes).as_ref());
        (*bytes).as_ref().len() as u64
    };
    if team.len() > 1 {
        pe.trace.transfer(run, |&bytes| [Event::Broadcast { axes: axes_of(pe, team), root, bytes }]);
    }
}

/// The axes that give this PE's `team` of several.
fn axes_of(pe: &Pe, team: Team) -> u8 {
    (1..=2).find(|&axes| team.len() < pe.count() && pe.team(axes) == team).unwrap_or(3)
}

fn pass_on(pe: &Pe, children: impl Iterator<Item = usize>, bytes: &[u8]) {
    for child in children {
        pe.stats.count_transfer(bytes.len());
        quiet::send(pe, child, bytes);
    }
}

/// Combines all members' values, and gives each the same result. `combine` gets the value of some
/// lower-numbered PEs, which it replaces, and that of the next higher ones.
pub fn all_reduce(pe: &Pe, team: Team, value: &mut [u8], combine: &mut dyn FnMut(&mut [u8], &[u8])) {
    all_reduce_stamped(pe, team, value.len(), value, combine);
}

/// Gives every member each bit that any has set. So each can bring a part of some bytes, and zeros for the rest.
pub fn overlay(pe: &Pe, team: Team, bytes: &mut [u8]) {
    all_reduce(pe, team, bytes, &mut |into, from| into.iter_mut().zip(from).for_each(|(a, b)| *a |= b));
}

/// What a machine's library sends for a value with its index.
pub const PAIR: usize = 16;

/// The same, for values that carry stamps to settle ties. A modelled machine would use an index for
/// that, and send only `payload` bytes.
pub fn all_reduce_stamped(
    pe: &Pe,
    team: Team,
    payload: usize,
    value: &mut [u8],
    combine: &mut dyn FnMut(&mut [u8], &[u8]),
) {
    if team.len() > 1 {
        let event = |_: &()| [Event::Reduce { axes: axes_of(pe, team), bytes: payload as u64 }];
        pe.trace.transfer(|| reduce(pe, team, value, combine), event);
    }
}

fn reduce(pe: &Pe, team: Team, value: &mut [u8], combine: &mut dyn FnMut(&mut [u8], &[u8])) {
    let tree = TwinTree::new(team, pe.me());
    let (mut short, mut long) = ([0; 64], Vec::new());
    let other = short.get_mut(..value.len()).unwrap_or_else(|| {
        long.resize(value.len(), 0);
        &mut long
    });
    for (child, _) in tree.children() {
        quiet::recv_into(pe, child, other);
        combine(value, other);
    }
    pass_on(pe, std::iter::once(tree.above()), value);
    if !tree.is_root() {
        quiet::recv_into(pe, tree.above(), value);
    } else {
        quiet::recv_into(pe, tree.above(), other);
        if tree.rank != 0 {
            value.swap_with_slice(other);
        }
        combine(value, other);
    }
    pass_on(pe, tree.children().rev().map(|(child, _)| child), value);
}

/// Returns once all members have called it.
pub fn barrier(pe: &Pe, team: Team) {
    if team.len() > 1 {
        pe.trace.transfer(|| meet(pe, team), |()| [Event::Barrier { axes: axes_of(pe, team) }]);
    }
}

fn meet(pe: &Pe, team: Team) {
    let tree = TwinTree::new(team, pe.me());
    tree.children().for_each(|(child, _)| quiet::recv_into(pe, child, &mut []));
    quiet::send(pe, tree.above(), &[]);
    quiet::recv_into(pe, tree.above(), &mut []);
    tree.children().rev().for_each(|(child, _)| quiet::send(pe, child, &[]));
}

/// Delivers messages to members that do not know who will write to them. Takes messages with their
/// receivers, and gives those for this PE with their senders, sorted by sender.
pub fn all_to_all(pe: &Pe, team: Team, outgoing: Vec<(usize, Vec<u8>)>) -> Vec<(usize, Vec<u8>)> {
    let me = pe.me();
    let (mut incoming, outgoing): (Vec<_>, Vec<_>) = outgoing.into_iter().partition(|(to, _)| *to == me);
    if team.len() == 1 {
        assert!(outgoing.is_empty(), "a collective involves only members of its team");
        return incoming;
    }
    let senders = senders(pe, team, outgoing.iter().map(|(to, _)| *to));
    for (to, bytes) in outgoing {
        comm::send(pe, to, &bytes);
    }
    incoming.extend(senders.into_iter().map(|from| (from, comm::recv(pe, from))));
    incoming.sort_by_key(|(from, _)| *from);
    incoming
}

/// The members of a team of several that name this PE among their `receivers`, in order, once for each time they do.
pub fn senders(pe: &Pe, team: Team, receivers: impl Iterator<Item = usize>) -> Vec<usize> {
    // To a machine model this is the barrier that tells when all messages have arrived.
    pe.trace.transfer(|| find_senders(pe, team, receivers), |_| [Event::Barrier { axes: axes_of(pe, team) }])
}

fn find_senders(pe: &Pe, team: Team, receivers: impl Iterator<Item = usize>) -> Vec<usize> {
    /// The receiver's rank and the sender's number.
    type Notice = [u8; 8];
    fn read(notice: &Notice) -> (usize, usize) {
        let word = u64::from_le_bytes(*notice);
        ((word >> 32) as usize, word as u32 as usize)
    }
    fn send_those(pe: &Pe, notices: &mut Vec<Notice>, to: usize, goes: impl Fn(usize) -> bool) {
        let going: Vec<Notice> = notices.extract_if(.., |notice| goes(read(notice).0)).collect();
        quiet::send(pe, to, going.as_flattened());
    }

    let mut notices: Vec<Notice> =
        receivers.map(|to| ((rank_of(team, to) as u64) << 32 | pe.me() as u64).to_le_bytes()).collect();
    let tree = TwinTree::new(team, pe.me());
    for (child, _) in tree.children() {
        notices.extend(quiet::recv(pe, child).as_chunks().0);
    }
    send_those(pe, &mut notices, tree.above(), |rank| !tree.subtree().contains(&rank));
    notices.extend(quiet::recv(pe, tree.above()).as_chunks().0);
    for (child, subtree) in tree.children().rev() {
        send_those(pe, &mut notices, child, |rank| subtree.contains(&rank));
    }
    let mut senders: Vec<usize> = notices.iter().map(|notice| read(notice).1).collect();
    senders.sort_unstable();
    senders
}

/// This PE's place in two binomial trees that cover a team of several. Their roots trade what they
/// have gathered, which saves a step over one tree: two PEs need a single exchange.
struct TwinTree {
    team: Team,
    rank: usize,
    /// The rank of the second root.
    half: usize,
    /// The most ranks that this PE's subtree can have: a power of two.
    reach: usize,
}

impl TwinTree {
    fn new(team: Team, me: usize) -> TwinTree {
        let (rank, half) = (rank_of(team, me), team.len().next_power_of_two() / 2);
        TwinTree { team, rank, half, reach: 1 << (rank | half).trailing_zeros() }
    }

    fn is_root(&self) -> bool {
        self.reach == self.half
    }

    /// The parent, or the other root.
    fn above(&self) -> usize {
        self.team.member(self.rank ^ self.reach)
    }

    fn subtree(&self) -> Range<usize> {
        self.rank..self.rank + self.reach
    }

    /// The children in rising order, each with the ranks of its subtree.
    fn children(&self) -> impl DoubleEndedIterator<Item = (usize, Range<usize>)> {
        (0..self.reach.ilog2())
            .map(|bit| self.rank + (1 << bit)..self.rank + (2 << bit))
            .filter(|subtree| subtree.start < self.team.len())
            .map(|subtree| (self.team.member(subtree.start), subtree))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pe::testing::on_grid;

    #[test]
    fn a_reduction_keeps_to_its_team() {
        let sums = on_grid("2x3", |pe| {
            [1, 2, 3].map(|axes| {
                let mut sum = [pe.me() as u8];
                all_reduce(&pe, pe.team(axes), &mut sum, &mut |low, high| low[0] += high[0]);
                sum[0]
            })
        });
        assert_eq!(sums, [[3, 3, 15], [5, 3, 15], [7, 3, 15], [3, 12, 15], [5, 12, 15], [7, 12, 15]]);
    }

    #[test]
    fn a_pe_learns_who_has_written_to_it() {
        let letters =
            on_grid("5", |pe| all_to_all(&pe, pe.team(3), vec![(pe.me() / 3, vec![pe.me() as u8])]));
        let from = |pes: Range<usize>| pes.map(|pe| (pe, vec![pe as u8])).collect::<Vec<_>>();
        assert_eq!(letters, [from(0..3), from(3..5), vec![], vec![], vec![]]);
    }
}
