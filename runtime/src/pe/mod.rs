//! This process as a PE: who it is, and how the run starts and ends.

mod alone;
pub(crate) mod backtrace;
mod end;
pub(crate) mod host;
mod settings;
pub(crate) mod signals;
pub(crate) mod speculation;
mod start;
mod supervisor;

use crate::grid::Grid;
use crate::os::process;
use crate::per_pe;
use crate::transport::mpi::Library;
use crate::transport::shm::Region;
pub use alone::run_alone;
pub(crate) use end::fail_with_backtrace;
pub use end::{fail, finish};
use settings::{Settings, Wanted};
pub(crate) use start::default_to;
pub use start::start;
use std::cell::Cell;

/// The exit status after a run-time error.
const FAILURE: i32 = 2;

/// Who tells the user when this PE comes to grief.
#[derive(Clone, Copy)]
enum Role {
    /// The only PE speaks for itself.
    Alone,
    /// The supervisor speaks for all the PEs that it forked.
    Forked { supervisor: process::Pid, region: Region },
    /// MPI ranks agree among themselves.
    Rank(&'static Library),
}

thread_local! {
    static ME: Cell<usize> = const { Cell::new(0) };
    static GRID: Cell<Grid> = const { Cell::new(Grid::SINGLE) };
    static ROLE: Cell<Role> = const { Cell::new(Role::Alone) };
    static WANTED: Cell<Wanted> = const { Cell::new(Wanted { stats: false, trace: false }) };
    static FAILING: Cell<bool> = const { Cell::new(false) };
}
per_pe!(static SETTINGS: Settings = Settings::default());

/// This PE's number.
#[inline]
pub fn me() -> usize {
    ME.get()
}

#[inline]
pub fn count() -> usize {
    grid().count()
}

#[inline]
pub fn grid() -> Grid {
    GRID.get()
}

fn report_error(message: &str) {
    process::report(format_args!("error: {message}"));
}
