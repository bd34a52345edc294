//! Leaving the rest of a run to PE 0, for a program that does what the PEs cannot do alike.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;

use super::{GRID, ROLE, Role, count, finish, me, signals};
use crate::grid::Grid;
use crate::os::signal::Signal;

thread_local! {
    /// The grid that PE 0 has left.
    static WHOLE_GRID: Cell<Option<Grid>> = const { Cell::new(None) };
}

/// Returns on PE 0 only, as the one PE of its grid. The others go to the program's end. All PEs must call it,
/// and no array may be distributed.
pub fn run_alone() {
    if count() == 1 {
        return;
    }
    if me() != 0 {
        // A signal for the whole job is PE 0's to handle. A launcher that must end the others kills them.
        signals::requests().filter(|&signal| signal != Signal::TERMINATE).for_each(Signal::ignore);
        finish(0);
    }
    if let Role::Forked { region, .. } = ROLE.get() {
        region.statuses[0].alone.store(true, SeqCst);
    }
    WHOLE_GRID.set(Some(GRID.replace(Grid::SINGLE)));
}

/// Takes PE 0 back among the others, for the program's end.
pub(super) fn rejoin() {
    WHOLE_GRID.take().into_iter().for_each(|grid| GRID.set(grid));
}
