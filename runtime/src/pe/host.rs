//! Letting PE 0 run for a while as if it were the only PE. The others wait to hear from it.

use std::cell::Cell;

use super::{GRID, ME, finish, grid};
use crate::collective;
use crate::grid::Grid;

thread_local! {
    /// This PE's number and grid while it acts as the only one, and whether the others wait for it.
    static PLACE: Cell<Option<(usize, Grid, bool)>> = const { Cell::new(None) };
}

/// The last byte of PE 0's message.
const GO_ON: u8 = 0;
const FINISH: u8 = 1;

fn step_aside(is_awaited: bool) {
    PLACE.set(Some((ME.replace(0), GRID.replace(Grid::SINGLE), is_awaited)));
}

/// Whether the others have been waiting.
pub(super) fn step_back() -> bool {
    PLACE.take().is_some_and(|(pe, grid, is_awaited)| {
        ME.set(pe);
        GRID.set(grid);
        is_awaited
    })
}

/// From here to [`resume`], which the others call at once, PE 0 is the only PE.
pub fn begin() {
    step_aside(true);
}

/// Gives every PE the message of PE 0. It does not return if the program has ended there.
pub fn resume(mut message: Vec<u8>) -> Vec<u8> {
    step_back();
    message.push(GO_ON);
    collective::broadcast_vec(grid().everyone(), 0, &mut message);
    if message.pop() == Some(FINISH) {
        finish(i32::from_le_bytes(*message.first_chunk().expect("PE 0 sends the status")));
    }
    message
}

/// Has the PEs that are waiting, if any are, end the program too.
pub(super) fn dismiss(code: i32) {
    if step_back() {
        collective::broadcast_vec(grid().everyone(), 0, &mut [&code.to_le_bytes()[..], &[FINISH]].concat());
    }
}

/// Does something that the other PEs know nothing of, and that must not end the program in order.
pub fn unnoticed<R>(action: impl FnOnce() -> R) -> R {
    step_aside(false);
    let result = action();
    step_back();
    result
}
