//! Error exits. Of the PEs that reach one, the PE that the serial loop would have reached first
//! runs it and ends the program. The others leave their memory to it and wait.
//!
//! Meanwhile later iterations run on the very data that the exit guards against. A PE that faults in
//! one gives way to any exit, and a PE that is stuck in one breaks off when it hears of an earlier exit.

use std::cell::Cell;

use super::{Active, NESTS};
use crate::interface::codes::nest;
use crate::pe::speculation::{self, Ways};
use crate::{collective, comm, io, pe};

/// When an exit was reached and by which PE, in a form that compares as bytes.
type Claim = [[u8; 8]; 4];
const NO_CLAIM: Claim = [[u8::MAX; 8]; 4];

/// When a statement ran, in words that rise in serial order.
pub(super) type Stamp = [i64; 3];
const AFTER_EVERY_EXIT: Stamp = [i64::MAX; 3];

thread_local! {
    /// Counts the nests that may be broken off, which all PEs do alike.
    static NUMBER: Cell<i64> = const { Cell::new(0) };
    /// That count and the stamp, when the PE last looked.
    static LAST_SEEN: Cell<(i64, Stamp)> = const { Cell::new((0, [0; 3])) };
}

pub(super) fn start(active: &Active) {
    NUMBER.set(NUMBER.get() + i64::from(active.plan.has(nest::MAY_BREAK_OFF)));
}

/// Comes before each run of iterations of a nest that may be broken off.
pub(super) fn speculate() {
    speculation::begin(Ways { after_fault, from_time_to_time });
}

/// Says which iteration is running, in case it reaches an error exit.
pub fn note_iteration(stamp: &[i64]) {
    NESTS.with(|nests| {
        if let Some(active) = nests.last_mut() {
            active.stamp = [0; 3];
            active.stamp[..stamp.len()].copy_from_slice(stamp);
        }
    });
}

/// Comes before an error exit. It returns only on the PE that is to take it.
pub fn reached() {
    speculation::end();
    let Some((stamp, may_be_stuck)) =
        NESTS.with(|nests| nests.last().map(|active| (active.stamp, active.plan.has(nest::MAY_BREAK_OFF))))
    else {
        return;
    };
    if may_be_stuck {
        comm::raise_alarm([NUMBER.get(), stamp[0], stamp[1], stamp[2]]);
    }
    take(unwind(pe::me()));
}

/// Ends a nest's iterations, on a PE that reached no exit. It does not return if another did.
pub(super) fn check(active: &Active) {
    if active.plan.has(nest::HAS_ERROR_EXIT)
        && let Some(winner) = agree(active, None)
    {
        take(unwind(winner));
    }
}

/// The running nest's stamp, unless the runtime was interrupted in its use.
fn stamp() -> Option<Stamp> {
    NESTS.try_with(|nests| nests.last().map(|active| active.stamp)).flatten()
}

/// Returns if no PE reaches an exit, and this is the first to have faulted.
fn after_fault() {
    if stamp().is_some() {
        note_iteration(&AFTER_EVERY_EXIT);
        let winner = unwind(pe::me());
        if winner != pe::me() {
            take(winner);
        }
    }
}

fn from_time_to_time() {
    let Some(now) = stamp().map(|stamp| (NUMBER.get(), stamp)) else { return };
    let is_earlier = |&[number, a, b, c]: &[i64; 4]| number == now.0 && [a, b, c] < now.1;
    if LAST_SEEN.replace(now) == now && comm::alarms().iter().any(is_earlier) {
        after_fault();
    }
}

/// Leaves all nests, and gives the PE whose claim stands.
fn unwind(mut winner: usize) -> usize {
    while let Some(mut active) = NESTS.with(Vec::pop) {
        active.abandon();
        winner = agree(&active, Some(winner)).unwrap_or(winner);
    }
    winner
}

fn take(winner: usize) {
    if winner == pe::me() { io::solo::begin() } else { io::solo::serve(winner) }
}

fn agree(active: &Active, candidate: Option<usize>) -> Option<usize> {
    let (plan, [a, b, c]) = (&active.plan, active.stamp);
    let mut claim =
        candidate.map_or(NO_CLAIM, |pe| [a, b, c, pe as i64].map(|word| (word ^ i64::MIN).to_be_bytes()));
    let (team, root) = (pe::grid().team(pe::me(), plan.scope.axes), &plan.loops[0]);
    if root.all.len() == 1 && root.axes() == plan.scope.axes {
        collective::broadcast(team, plan.sole_runner(), claim.as_flattened_mut());
    } else {
        collective::all_reduce_stamped(
            team,
            collective::PAIR,
            claim.as_flattened_mut(),
            &mut |into, from| {
                if from < into {
                    into.copy_from_slice(from);
                }
            },
        );
    }
    (claim != NO_CLAIM).then(|| (i64::from_be_bytes(claim[3]) ^ i64::MIN) as usize)
}
