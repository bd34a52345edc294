//! Operations that all members of a team call together. They run over binomial trees of plain
//! messages, so every transport combines values in the same order.

use crate::comm::quiet;
use crate::grid::Team;
use crate::trace::{self, Event, axes_of};
use crate::{comm, pe, stats};
use std::ops::Range;

/// Gives the root's bytes to all members, which know their length.
pub fn broadcast(team: Team, root: usize, bytes: &mut [u8]) {
    spread(team, root, bytes, quiet::recv_into);
}

/// Gives the root's bytes to all members, whatever their length.
pub fn broadcast_vec(team: Team, root: usize, bytes: &mut Vec<u8>) {
    spread(team, root, bytes, |parent, bytes| *bytes = quiet::recv(parent));
}

fn spread<B: AsRef<[u8]> + ?Sized>(
    team: Team,
    root: usize,
    bytes: &mut B,
    receive: impl FnOnce(usize, &mut B),
) {
    let run = || {
        if let Some(parent) = binomial_parent(team, root, pe::me()) {
            receive(parent, bytes);
        }
        pass_on(binomial_children(team, root, pe::me()), (*bytes).as_ref());
        (*bytes).as_ref().len() as u64
    };
    if team.len() > 1 {
        trace::transfer(run, |&bytes| [Event::Broadcast { axes: axes_of(team), root, bytes }]);
    }
}

fn pass_on(children: impl Iterator<Item = usize>, bytes: &[u8]) {
    for child in children {
        stats::count_transfer(bytes.len());
        quiet::send(child, bytes);
    }
}

/// How many ranks after the root a member comes, going round.
fn place_in_tree(team: Team, root: usize, pe: usize) -> usize {
    (rank_of(team, pe) + team.len() - rank_of(team, root)) % team.len()
}

/// The member from which `pe` gets a broadcast.
pub fn binomial_parent(team: Team, root: usize, pe: usize) -> Option<usize> {
    let place = place_in_tree(team, root, pe);
    (place != 0).then(|| team.member(((place & (place - 1)) + rank_of(team, root)) % team.len()))
}

/// The child with the largest subtree comes first.
pub(crate) fn binomial_children(
    team: Team,
    root: usize,
    pe: usize,
) -> impl DoubleEndedIterator<Item = usize> {
    let place = place_in_tree(team, root, pe);
    let levels = (place | team.len().next_power_of_two()).trailing_zeros();
    let children =
        (0..levels).rev().map(move |bit| place + (1 << bit)).filter(move |&child| child < team.len());
    children.map(move |child| team.member((child + rank_of(team, root)) % team.len()))
}

fn rank_of(team: Team, pe: usize) -> usize {
    team.rank(pe).expect("a collective involves only members of its team")
}

/// Combines all members' values, and gives each the same result. `combine` gets the value of some
/// lower-numbered PEs, which it replaces, and that of the next higher ones.
pub fn all_reduce(team: Team, value: &mut [u8], combine: &mut dyn FnMut(&mut [u8], &[u8])) {
    all_reduce_stamped(team, value.len(), value, combine);
}

/// What a machine's library sends for a value with its index.
pub const PAIR: usize = 16;

/// The same, for values that carry stamps to settle ties. A modelled machine would use an index for
/// that, and send only `payload` bytes.
pub fn all_reduce_stamped(
    team: Team,
    payload: usize,
    value: &mut [u8],
    combine: &mut dyn FnMut(&mut [u8], &[u8]),
) {
    if team.len() > 1 {
        let event = |_: &()| [Event::Reduce { axes: axes_of(team), bytes: payload as u64 }];
        trace::transfer(|| reduce(team, value, combine), event);
    }
}

fn reduce(team: Team, value: &mut [u8], combine: &mut dyn FnMut(&mut [u8], &[u8])) {
    let tree = TwinTree::new(team);
    let (mut short, mut long) = ([0; 64], Vec::new());
    let other = short.get_mut(..value.len()).unwrap_or_else(|| {
        long.resize(value.len(), 0);
        &mut long
    });
    for (child, _) in tree.children() {
        quiet::recv_into(child, other);
        combine(value, other);
    }
    pass_on(std::iter::once(tree.above()), value);
    if !tree.is_root() {
        quiet::recv_into(tree.above(), value);
    } else {
        quiet::recv_into(tree.above(), other);
        if tree.rank != 0 {
            value.swap_with_slice(other);
        }
        combine(value, other);
    }
    pass_on(tree.children().rev().map(|(child, _)| child), value);
}

/// Returns once all members have called it.
pub fn barrier(team: Team) {
    if team.len() > 1 {
        trace::transfer(|| meet(team), |()| [Event::Barrier { axes: axes_of(team) }]);
    }
}

fn meet(team: Team) {
    let tree = TwinTree::new(team);
    tree.children().for_each(|(child, _)| quiet::recv_into(child, &mut []));
    quiet::send(tree.above(), &[]);
    quiet::recv_into(tree.above(), &mut []);
    tree.children().rev().for_each(|(child, _)| quiet::send(child, &[]));
}

/// Delivers messages to members that do not know who will write to them. Takes messages with their
/// receivers, and gives those for this PE with their senders, sorted by sender.
pub fn all_to_all(team: Team, outgoing: Vec<(usize, Vec<u8>)>) -> Vec<(usize, Vec<u8>)> {
    let me = pe::me();
    let (mut incoming, outgoing): (Vec<_>, Vec<_>) = outgoing.into_iter().partition(|(to, _)| *to == me);
    if team.len() == 1 {
        assert!(outgoing.is_empty(), "a collective involves only members of its team");
        return incoming;
    }
    // To a machine model this is the barrier that tells when all messages have arrived.
    let find = || find_senders(team, outgoing.iter().map(|(to, _)| *to));
    let senders = trace::transfer(find, |_| [Event::Barrier { axes: axes_of(team) }]);
    for (to, bytes) in outgoing {
        comm::send(to, &bytes);
    }
    incoming.extend(senders.into_iter().map(|from| (from, comm::recv(from))));
    incoming.sort_by_key(|(from, _)| *from);
    incoming
}

/// The members that name this PE among their `receivers`, in order, once for each time they do.
fn find_senders(team: Team, receivers: impl Iterator<Item = usize>) -> Vec<usize> {
    /// The receiver's rank and the sender's number.
    type Notice = [u8; 8];
    fn read(notice: &Notice) -> (usize, usize) {
        let word = u64::from_le_bytes(*notice);
        ((word >> 32) as usize, word as u32 as usize)
    }
    fn send_those(notices: &mut Vec<Notice>, to: usize, goes: impl Fn(usize) -> bool) {
        let going: Vec<Notice> = notices.extract_if(.., |notice| goes(read(notice).0)).collect();
        quiet::send(to, going.as_flattened());
    }

    let mut notices: Vec<Notice> =
        receivers.map(|to| ((rank_of(team, to) as u64) << 32 | pe::me() as u64).to_le_bytes()).collect();
    let tree = TwinTree::new(team);
    for (child, _) in tree.children() {
        notices.extend(quiet::recv(child).as_chunks().0);
    }
    send_those(&mut notices, tree.above(), |rank| !tree.subtree().contains(&rank));
    notices.extend(quiet::recv(tree.above()).as_chunks().0);
    for (child, subtree) in tree.children().rev() {
        send_those(&mut notices, child, |rank| subtree.contains(&rank));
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
    fn new(team: Team) -> TwinTree {
        let (rank, half) = (rank_of(team, pe::me()), team.len().next_power_of_two() / 2);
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
