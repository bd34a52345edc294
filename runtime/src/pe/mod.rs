//! This process as a PE: who it is, and how the run starts and ends.

mod settings;
pub(crate) mod signals;
mod supervisor;

use crate::grid::Grid;
use crate::sys::process;
use crate::transport::shm::{Region, SharedMemory};
use crate::{comm, per_pe, stats, sys};
use settings::Settings;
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
}

thread_local! {
    static ME: Cell<usize> = const { Cell::new(0) };
    static GRID: Cell<Grid> = const { Cell::new(Grid::SINGLE) };
    static ROLE: Cell<Role> = const { Cell::new(Role::Alone) };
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

/// Starts the PEs, and returns on each of them.
pub fn start(has_directives: bool) {
    sys::deepen_stack();
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        fail(&format!("{}{place}", panic.payload_as_str().unwrap_or("panic")))
    }));
    signals::install();
    let settings = Settings::from_environment();
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let default = || if has_directives { Grid::squarest(cores().min(MAX_FORKED)) } else { Grid::SINGLE };
    let grid =
        settings::requested_grid(MAX_FORKED).unwrap_or_else(|error| fail(&error)).unwrap_or_else(default);
    settings.check_files().unwrap_or_else(|error| fail(&error));
    if grid.count() > 1 {
        fork_pes(grid, cores());
    }
    SETTINGS.with(|slot| *slot = settings);
}

const MAX_FORKED: usize = crate::transport::shm::MAX_PES;

fn fork_pes(grid: Grid, cores: usize) {
    let count = grid.count();
    let region = Region::new(count)
        .unwrap_or_else(|error| fail(&format!("cannot map shared memory for {count} PEs: {error}")));
    GRID.set(grid);
    supervisor::launch(region);
    if count <= cores {
        sys::scheduler::start_on_own_core(me(), count);
    }
    comm::connect(Box::new(SharedMemory::new(region, me(), cores)));
}

/// Ends the program with an exit status. All PEs call it.
pub fn finish(code: i32) -> ! {
    crate::io::close_all();
    let settings = SETTINGS.with(std::mem::take);
    if let Some(file) = &settings.stats
        && let Some(figures) = stats::gather()
    {
        file.write(figures.to_json(None).as_bytes()).unwrap_or_else(|error| fail(&error));
    }
    comm::disconnect();
    // Only PE 0 runs exit handlers, which write out what C routines have printed.
    if me() == 0 { std::process::exit(code) } else { process::exit_now(code) }
}

/// Ends the program after a run-time error on this PE, or on several. The output so far is written,
/// one message is printed, and the exit status is 2.
pub fn fail(message: &str) -> ! {
    // Writing the output may be what fails, or may fail in turn.
    if !FAILING.replace(true) {
        if let Role::Forked { region, .. } = ROLE.get() {
            region.last_words[me()].set(message);
        }
        flush_output();
    }
    if let Role::Alone = ROLE.get() {
        report_error(message);
    }
    process::exit_now(FAILURE)
}

fn report_error(message: &str) {
    process::report(format_args!("error: {message}"));
}

/// Writes out buffered output. False if the buffers are being changed just now.
fn flush_output() -> bool {
    crate::io::flush_all()
}
