//! Starting the PEs.

use super::settings::{self, Settings, Wanted};
use super::{GRID, ME, ROLE, Role, SETTINGS, WANTED, fail, me, signals, supervisor};
use crate::comm::{self, quiet};
use crate::grid::Grid;
use crate::io::environment;
use crate::transport::mpi::{Library, Mpi};
use crate::transport::shm::{MAX_PES, Region, SharedMemory};
use crate::{os, trace};

/// Starts the PEs, and returns on each of them.
pub fn start(has_directives: bool) {
    crate::os::libc::fill_standard_descriptors();
    os::deepen_stack();
    os::keep_freed_memory();
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        super::fail_with_backtrace(&format!("{}{place}", panic.payload_as_str().unwrap_or("panic")))
    }));
    if let Some(library) = Library::linked() {
        join_ranks(library);
    } else {
        signals::install();
        read_settings();
        if has_directives && settings::speaks_for_several_ranks() {
            os::process::report(format_args!(
                "warning: this program was built without --mpi, so each rank runs all of it by itself"
            ));
        }
        let default = || if has_directives { Grid::squarest(cores().min(MAX_PES)) } else { Grid::SINGLE };
        fork(requested_grid(MAX_PES).unwrap_or_else(default));
    }
    super::end::catch_exit();
    super::backtrace::obey_environment();
    if WANTED.get().trace {
        trace::start_timing();
    }
}

/// Grows a program that has just started without directives to this grid, unless `OXY_PES` or
/// `mpirun` has chosen one.
pub(crate) fn default_to(grid: Grid) {
    if matches!(ROLE.get(), Role::Alone) && requested_grid(MAX_PES).is_none() {
        fork(grid);
        super::end::catch_exit();
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn requested_grid(limit: usize) -> Option<Grid> {
    settings::requested_grid(limit).unwrap_or_else(|error| fail(&error))
}

fn read_settings() {
    let settings = Settings::from_environment();
    settings.check_files().unwrap_or_else(|error| fail(&error));
    WANTED.set(settings.wanted());
    SETTINGS.with(|slot| *slot = settings);
}

fn fork(grid: Grid) {
    let count = grid.count();
    if count == 1 {
        return;
    }
    let cores = cores();
    let region = Region::new(count)
        .unwrap_or_else(|error| fail(&format!("cannot map shared memory for {count} PEs: {error}")));
    GRID.set(grid);
    supervisor::launch(region);
    if count <= cores {
        os::scheduler::start_on_own_core(me(), count);
    }
    comm::connect(Box::new(SharedMemory::new(region, me(), cores)));
}

/// Only PE 0 reads the environment, which `mpirun` may not pass to other hosts.
fn join_ranks(library: &'static Library) {
    let (rank, count) = signals::keep_for_this_thread(|| library.init());
    ME.set(rank);
    GRID.set(Grid { rows: 1, cols: count });
    ROLE.set(Role::Rank(library));
    // After MPI has installed handlers of its own.
    signals::install();
    comm::connect(Box::new(Mpi::new(library, count)));
    let mut words = [[0; 8]; 3];
    if rank == 0 {
        read_settings();
        signals::flush_regularly();
        let grid = requested_grid(i32::MAX as usize).unwrap_or(Grid::squarest(count));
        if grid.count() != count {
            fail(&format!(
                "OXY_PES asks for {grid} PEs, but the number of MPI ranks is {count}; \
                 start the program with `mpirun -n {}`, or leave OXY_PES unset",
                grid.count()
            ));
        }
        words = [grid.rows, WANTED.get().stats.into(), WANTED.get().trace.into()].map(usize::to_le_bytes);
        let variables = environment::variables();
        for to in 1..count {
            quiet::send(to, words.as_flattened());
            quiet::send(to, &variables);
        }
    } else {
        quiet::recv_into(0, words.as_flattened_mut());
        environment::adopt(&quiet::recv(0));
    }
    let [rows, stats, trace] = words.map(usize::from_le_bytes);
    GRID.set(Grid { rows, cols: count / rows });
    WANTED.set(Wanted { stats: stats != 0, trace: trace != 0 });
}
