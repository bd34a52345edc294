//! What the units do for iterations that run [ahead](super::ahead): they mark where each one's input starts, and
//! capture its output.

use std::sync::atomic::Ordering::Relaxed;

use super::Io;
use super::ahead::{self, Phase};
use super::forwarding::{self, Call};
use crate::interface::codes::INTERNAL_UNIT;

/// The lead stops once it holds this much input.
const MOST_HELD: usize = 16 << 20;

/// Drops the statements that a failed iteration has left open. `Serial` lets go of the input that is held.
pub fn enter(io: Io, phase: Phase) {
    ahead::enter(phase);
    io.with(|state| {
        let open = std::mem::take(&mut state.statements);
        state.captured.clear();
        if phase == Phase::Lead {
            state.suspended = open;
        } else if phase == Phase::Serial {
            state.statements = std::mem::take(&mut state.suspended);
            state.units.held.drain(..).for_each(|unit| unit.borrow_mut().let_go());
        }
    });
}

/// Notes where the input of an iteration starts, and says whether there is room to read it.
pub fn mark_input(io: Io, slot: i64) -> bool {
    ahead::SLOT.store(slot as usize, Relaxed);
    io.with(|state| state.units.held.iter().map(|unit| unit.borrow_mut().mark()).sum::<usize>() < MOST_HELD)
}

/// Goes back, or on, to where the input of an iteration starts.
pub fn return_input(io: Io, slot: i64) {
    io.with(|state| state.units.held.iter().for_each(|unit| unit.borrow_mut().return_to(slot as usize)));
}

/// Whether the lead has read from a unit, so that nothing may be written to it.
pub fn is_held(io: Io, unit: i32) -> bool {
    io.with(|state| {
        !state.units.held.is_empty() && state.units.get(unit).is_some_and(|unit| unit.borrow().stream.is_held)
    })
}

/// Keeps a call of an external `WRITE` for later, and says whether it was one.
#[inline]
pub(super) fn capture(io: Io, call: Call, numbers: &[i64], texts: &[&[u8]]) -> bool {
    ahead::phase() == Phase::Work && capture_in_work(io, call, numbers, texts)
}

fn capture_in_work(io: Io, call: Call, numbers: &[i64], texts: &[&[u8]]) -> bool {
    let names_unit = matches!(
        call,
        Call::List | Call::Formatted | Call::Unformatted | Call::Namelist | Call::Flush | Call::FlushUnit
    );
    let unit = numbers.first().copied().filter(|_| names_unit);
    // Only input and internal files have statements under way here.
    let is_within = io.with(|state| !state.statements.is_empty());
    match unit {
        Some(INTERNAL_UNIT) => return false,
        None if is_within && !matches!(call, Call::FlushAll) => return false,
        // The calls that follow would be taken for the other statement's.
        Some(_) if is_within => ahead::fail(),
        Some(unit) if is_held(io, unit as i32) => ahead::fail(),
        _ => {}
    }
    io.with(|state| forwarding::encode(call, numbers, texts, &mut state.captured));
    true
}

/// Hands over the calls that have been captured since the last time, if there are any.
#[inline]
pub fn take_captured(io: Io, accept: impl FnOnce(&[u8])) {
    io.with(|state| {
        if !state.captured.is_empty() {
            accept(&state.captured);
            state.captured.clear();
        }
    });
}
