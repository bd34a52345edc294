//! Error exits. Of the PEs that reach one, the PE that the serial loop would have reached first
//! runs it and ends the program. The others leave their memory to it and wait.

use super::{Active, NESTS};
use crate::spmd::codes::nest;
use crate::{collective, io, pe};

/// When an exit was reached and by which PE, in a form that compares as bytes.
type Claim = [[u8; 8]; 4];
const NO_CLAIM: Claim = [[u8::MAX; 8]; 4];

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
    if NESTS.with(|nests| !nests.is_empty()) {
        unwind(pe::me());
    }
}

/// Ends a nest's iterations, on a PE that reached no exit. It does not return if another did.
pub(super) fn check(active: &Active) {
    if active.plan.has(nest::HAS_ERROR_EXIT)
        && let Some(winner) = agree(active, None)
    {
        unwind(winner);
    }
}

fn unwind(mut winner: usize) {
    while let Some(mut active) = NESTS.with(Vec::pop) {
        active.abandon();
        winner = agree(&active, Some(winner)).unwrap_or(winner);
    }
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
