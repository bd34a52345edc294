//! Letting PE 0 run for a while as if it were the only PE. The others wait to hear from it.

use super::{Pe, collective};
use crate::grid::Grid;

/// The last byte of PE 0's message.
const GO_ON: u8 = 0;
const FINISH: u8 = 1;

fn step_aside(pe: &Pe, is_awaited: bool) {
    pe.real_place.set(Some((pe.me(), pe.grid(), is_awaited)));
    pe.place(0, Grid::SINGLE);
}

/// Whether the others have been waiting.
pub fn step_back(pe: &Pe) -> bool {
    pe.real_place.take().is_some_and(|(me, grid, is_awaited)| {
        pe.place(me, grid);
        is_awaited
    })
}

/// From here to [`resume`], which the others call at once, PE 0 is the only PE.
pub fn begin(pe: &Pe) {
    step_aside(pe, true);
}

/// Gives every PE the message of PE 0. It does not return if the program has ended there.
pub fn resume(pe: &Pe, mut message: Vec<u8>) -> Vec<u8> {
    step_back(pe);
    message.push(GO_ON);
    collective::broadcast_vec(pe, pe.grid().everyone(), 0, &mut message);
    if message.pop() == Some(FINISH) {
        pe.upcalls.finish(i32::from_le_bytes(*message.first_chunk().expect("PE 0 sends the status")));
    }
    message
}

/// Has the PEs that are waiting, if any are, end the program too.
pub fn dismiss(pe: &Pe, code: i32) {
    if step_back(pe) {
        collective::broadcast_vec(
            pe,
            pe.grid().everyone(),
            0,
            &mut [&code.to_le_bytes()[..], &[FINISH]].concat(),
        );
    }
}

/// Does something that the other PEs know nothing of, and that must not end the program in order.
pub fn unnoticed<R>(pe: &Pe, action: impl FnOnce() -> R) -> R {
    step_aside(pe, false);
    let result = action();
    step_back(pe);
    result
}
