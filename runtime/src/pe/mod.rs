//! One PE: who it is, and how it talks to the others.

pub mod collective;
pub mod comm;
pub(crate) mod host;
pub mod stats;
#[cfg(test)]
pub(crate) mod testing;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use crate::grid::{Grid, Team};
use crate::trace::Tracer;
use crate::transport::Transport;

/// What the layers ask of the process that they run in.
pub(crate) trait Upcalls {
    /// Ends the program after a run-time error on this PE, or on several.
    fn fail(&self, message: &str) -> !;
    /// The same, and in a program built with `-g` it says which calls led here.
    fn fail_with_backtrace(&self, message: &str) -> !;
    /// Ends the program with an exit status. All PEs call it.
    fn finish(&self, code: i32) -> !;
    /// Does the output of another PE, which has taken an error exit, until that ends the program.
    fn serve(&self, soloist: usize) -> !;
    /// Starts the timer that notices an iteration that does not end.
    fn start_ticking(&self);
}

/// The context of this layer. That of each higher layer contains it, and dereferences to it.
pub struct Pe {
    me: Cell<usize>,
    grid: Cell<Grid>,
    transport: RefCell<Option<Box<dyn Transport>>>,
    to_self: RefCell<VecDeque<Vec<u8>>>,
    /// Its real number and grid while it acts as the only PE, and whether the others wait for it.
    real_place: Cell<Option<(usize, Grid, bool)>>,
    /// The PE that runs the program's end alone, after an error exit.
    pub(crate) soloist: Cell<Option<usize>>,
    pub stats: stats::Counts,
    pub(crate) trace: Tracer,
    pub(crate) upcalls: &'static dyn Upcalls,
}

impl Pe {
    /// The one PE of a 1x1 grid.
    pub(crate) const fn new(upcalls: &'static dyn Upcalls) -> Pe {
        Pe {
            me: Cell::new(0),
            grid: Cell::new(Grid::SINGLE),
            transport: RefCell::new(None),
            to_self: RefCell::new(VecDeque::new()),
            real_place: Cell::new(None),
            soloist: Cell::new(None),
            stats: stats::Counts::new(),
            trace: Tracer::off(),
            upcalls,
        }
    }

    pub(crate) fn place(&self, me: usize, grid: Grid) {
        self.me.set(me);
        self.grid.set(grid);
    }

    /// This PE's number.
    #[inline]
    pub fn me(&self) -> usize {
        self.me.get()
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.grid().count()
    }

    #[inline]
    pub fn grid(&self) -> Grid {
        self.grid.get()
    }

    /// The PEs that differ from this one only along some axes.
    #[inline]
    pub fn team(&self, axes: u8) -> Team {
        self.grid().team(self.me(), axes)
    }

    /// Ends the program after a run-time error. The output so far is written, one message is printed, and
    /// the exit status is 2.
    pub fn fail(&self, message: &str) -> ! {
        self.upcalls.fail(message)
    }
}
