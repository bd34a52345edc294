//! Starting the PEs.

use super::settings::{self, Settings, Wanted};
use super::{Process, Role, current, end, signals, supervisor};
use crate::grid::Grid;
use crate::io::environment;
use crate::os::{self, backtrace};
use crate::pe::comm::{self, quiet};
use crate::transport::mpi::{Library, Mpi};
use crate::transport::shm::{MAX_PES, Segment, SharedMemory};

/// Starts the PEs, and returns on each of them.
pub fn start(cx: &Process, has_directives: bool) {
    os::posix::fill_standard_descriptors();
    os::deepen_stack();
    os::keep_freed_memory();
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        end::fail_with_backtrace(current(), &format!("{}{place}", panic.payload_as_str().unwrap_or("panic")))
    }));
    if let Some(library) = Library::linked() {
        join_ranks(cx, library);
    } else {
        signals::install();
        read_settings(cx);
        if has_directives && settings::speaks_for_several_ranks() {
            os::process::report(format_args!(
                "warning: this program was built without --mpi, so each rank runs all of it by itself"
            ));
        }
        let default = || if has_directives { Grid::squarest(cores().min(MAX_PES)) } else { Grid::SINGLE };
        fork(cx, requested_grid(cx, MAX_PES).unwrap_or_else(default));
    }
    end::catch_exit();
    // `GFORTRAN_ERROR_BACKTRACE` overrules the program's flags.
    environment::get().backtrace.into_iter().for_each(backtrace::set_enabled);
    if cx.wanted.get().trace {
        cx.trace.start_timing();
    }
}

/// Takes the compiler's description of the program, and the grid of the machine that it was built for, if any.
pub(crate) fn describe(cx: &Process, description: &[u8], statements: usize, machine: Option<Grid>) {
    if let Some(grid) = machine {
        default_to(cx, grid);
        cx.trace.start_counting(statements);
    }
    if cx.trace.is_on() && cx.me() == 0 {
        cx.traced_program.set(description.to_vec());
    }
}

/// Grows a program that has just started without directives to this grid, unless `OXY_PES` or
/// `mpirun` has chosen one.
fn default_to(cx: &Process, grid: Grid) {
    if matches!(cx.role.get(), Role::Alone) && requested_grid(cx, MAX_PES).is_none() {
        fork(cx, grid);
        end::catch_exit();
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn requested_grid(cx: &Process, limit: usize) -> Option<Grid> {
    settings::requested_grid(limit).unwrap_or_else(|error| cx.fail(&error))
}

fn read_settings(cx: &Process) {
    let settings = Settings::from_environment();
    settings.check_files().unwrap_or_else(|error| cx.fail(&error));
    cx.wanted.set(settings.wanted());
    cx.settings.replace(settings);
}

fn fork(cx: &Process, grid: Grid) {
    let count = grid.count();
    if count == 1 {
        return;
    }
    let cores = cores();
    let segment = Segment::new(count)
        .unwrap_or_else(|error| cx.fail(&format!("cannot map shared memory for {count} PEs: {error}")));
    supervisor::launch(cx, grid, segment);
    if count <= cores {
        os::scheduler::start_on_own_core(cx.me(), count);
    }
    comm::connect(cx, Box::new(SharedMemory::new(segment, cx.me(), cores)));
}

/// Only PE 0 reads the environment, which `mpirun` may not pass to other hosts.
fn join_ranks(cx: &Process, library: &'static Library) {
    let (rank, count) = signals::keep_for_this_thread(|| library.init());
    cx.place(rank, Grid { rows: 1, cols: count });
    cx.role.set(Role::Rank(library));
    // After MPI has installed handlers of its own.
    signals::install();
    comm::connect(cx, Box::new(Mpi::new(library, rank, count, |message| current().fail(message))));
    let mut words = [[0; 8]; 3];
    if rank == 0 {
        read_settings(cx);
        signals::flush_regularly();
        let grid = requested_grid(cx, i32::MAX as usize).unwrap_or(Grid::squarest(count));
        if grid.count() != count {
            cx.fail(&format!(
                "OXY_PES asks for {grid} PEs, but the number of MPI ranks is {count}; \
                 start the program with `mpirun -n {}`, or leave OXY_PES unset",
                grid.count()
            ));
        }
        words =
            [grid.rows, cx.wanted.get().stats.into(), cx.wanted.get().trace.into()].map(usize::to_le_bytes);
        let variables = environment::variables();
        for to in 1..count {
            quiet::send(cx, to, words.as_flattened());
            quiet::send(cx, to, &variables);
        }
    } else {
        quiet::recv_into(cx, 0, words.as_flattened_mut());
        environment::adopt(&quiet::recv(cx, 0));
    }
    let [rows, stats, trace] = words.map(usize::from_le_bytes);
    cx.place(rank, Grid { rows, cols: count / rows });
    cx.wanted.set(Wanted { stats: stats != 0, trace: trace != 0 });
}
