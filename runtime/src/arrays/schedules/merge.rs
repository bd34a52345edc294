//! Brings together the scalars of a shared loop, all in one collective: reductions and last values.

use std::cmp::Ordering;

use crate::arrays::coherence::operator::Operator;
use crate::arrays::schedules::Nests;
use crate::grid::Team;
use crate::interface::codes::op;
use crate::pe::collective;

pub(super) struct Pending {
    /// Each value's operator and the length of its stamp, which says when it was set.
    entries: Vec<(Operator, usize)>,
    /// Each value and then its stamp.
    bytes: Vec<u8>,
    /// How many entries and bytes have been taken.
    taken: (usize, usize),
    /// Those of the last merge.
    axes: u8,
}

impl Pending {
    pub const fn new() -> Pending {
        Pending { entries: Vec::new(), bytes: Vec::new(), taken: (0, 0), axes: 0 }
    }
}

pub fn value_bytes(operator: i64) -> usize {
    Operator(operator).bytes()
}

/// Adds this PE's value to the next merge.
pub fn offer(cx: &Nests, operator: i64, value: &[u8], stamp: &[i64]) {
    let pending = &mut *cx.pending.borrow_mut();
    pending.entries.push((Operator(operator), 8 * stamp.len()));
    pending.bytes.extend(value);
    // In this form, stamps compare as bytes.
    pending.bytes.extend(stamp.iter().flat_map(|word| (word ^ i64::MIN).to_be_bytes()));
}

/// Merges the offers of the PEs along some axes.
pub fn across(cx: &Nests, axes: u8) {
    let team = cx.team(axes);
    let Pending { entries, bytes, axes: last, .. } = &mut *cx.pending.borrow_mut();
    *last = axes;
    if !entries.is_empty() {
        collective::all_reduce_stamped(cx, team, payload(entries), bytes, &mut |into, from| {
            combine(entries, into, from)
        });
    }
}

pub(super) fn last_team(cx: &Nests) -> Team {
    cx.team(cx.pending.borrow().axes)
}

/// The bytes of the values, where one with a stamp makes a pair with its first follower.
fn payload(entries: &[(Operator, usize)]) -> usize {
    let group = |group: &[(Operator, usize)]| {
        let bytes = group.iter().map(|entry| entry.0.bytes()).sum::<usize>();
        if group[0].1 > 0 { bytes.max(collective::PAIR) } else { bytes }
    };
    entries.chunk_by(|_, next| next.0.action() == op::FOLLOW).map(group).sum()
}

/// Takes the offers of one PE among those along some axes.
pub(super) fn adopt(cx: &Nests, root: usize, axes: u8) {
    let pending = &mut *cx.pending.borrow_mut();
    if !pending.entries.is_empty() {
        collective::broadcast(cx, cx.team(axes), root, &mut pending.bytes);
    }
}

/// Hands over the next merged value, in the order of the offers.
pub fn take(cx: &Nests, receive: impl FnOnce(&[u8])) {
    let pending = &mut *cx.pending.borrow_mut();
    let (entry, at) = pending.taken;
    let (operator, stamp) = pending.entries[entry];
    receive(&pending.bytes[at..at + operator.bytes()]);
    pending.taken = (entry + 1, at + operator.bytes() + stamp);
    if pending.taken.0 == pending.entries.len() {
        pending.entries.clear();
        pending.bytes.clear();
        pending.taken = (0, 0);
    }
}

fn combine(entries: &[(Operator, usize)], into: &mut [u8], from: &[u8]) {
    let (mut at, mut replace) = (0, false);
    for &(operator, stamp) in entries {
        let (size, range) = (operator.bytes(), at..at + operator.bytes() + stamp);
        at = range.end;
        let (ours, theirs) = (&mut into[range.clone()], &from[range]);
        let later = theirs[size..].cmp(&ours[size..]);
        let better = || operator.compare(&theirs[..size], &ours[..size]);
        let verdict = match operator.action() {
            op::LATEST => later,
            op::FIRST_MAX | op::FIRST_MIN => better().then(later.reverse()),
            op::LAST_MAX | op::LAST_MIN => better().then(later),
            op::FOLLOW => replace.cmp(&false),
            _ => {
                operator.combine(ours, theirs);
                continue;
            }
        };
        replace = verdict == Ordering::Greater;
        if replace {
            ours.copy_from_slice(theirs);
        }
    }
}
