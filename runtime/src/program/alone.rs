//! Leaving the rest of a run to PE 0, for a program that does what the PEs cannot do alike.

use std::sync::atomic::Ordering::SeqCst;

use super::{Process, Role, signals};
use crate::grid::Grid;
use crate::os::signal::Signal;

/// Returns on PE 0 only, as the one PE of its grid. The others go to the program's end. All PEs must call it,
/// and no array may be distributed.
pub fn run_alone(cx: &Process) {
    if cx.count() == 1 {
        return;
    }
    if cx.me() != 0 {
        // A signal for the whole job is PE 0's to handle. A launcher that must end the others kills them.
        signals::requests().filter(|&signal| signal != Signal::TERMINATE).for_each(Signal::ignore);
        cx.upcalls.finish(0);
    }
    if let Role::Forked { segment, .. } = cx.role.get() {
        segment.statuses[0].alone.store(true, SeqCst);
    }
    cx.left_grid.set(Some(cx.grid()));
    cx.place(0, Grid::SINGLE);
}

/// Takes PE 0 back among the others, for the program's end.
pub(super) fn rejoin(cx: &Process) {
    cx.left_grid.take().into_iter().for_each(|grid| cx.place(0, grid));
}
