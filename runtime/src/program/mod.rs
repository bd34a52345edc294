//! This process as a PE: how the run starts and ends, and what it does on a signal.

mod allocator;
mod alone;
mod end;
pub(crate) mod handlers;
mod results;
mod settings;
mod signals;
mod start;
mod supervisor;

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ops::Deref;

pub use alone::run_alone;
pub use end::finish;
use settings::{Settings, Wanted};
pub(crate) use start::describe;
pub use start::start;

use crate::checks::watch::Watch;
use crate::foreign::Foreign;
use crate::grid::Grid;
use crate::io::solo;
use crate::os::process;
use crate::pe::{Pe, Upcalls};
use crate::transport::mpi::Library;
use crate::transport::shm::Segment;

/// The exit status after a run-time error.
const FAILURE: i32 = 2;

/// Who tells the user when this PE comes to grief.
#[derive(Clone, Copy)]
enum Role {
    /// The only PE speaks for itself.
    Alone,
    /// The supervisor speaks for all the PEs that it forked.
    Forked { supervisor: process::Pid, segment: Segment },
    /// MPI ranks agree among themselves.
    Rank(&'static Library),
}

/// The context of this layer, which contains those of all the others.
pub struct Process {
    foreign: Foreign,
    pub(crate) watch: RefCell<Watch>,
    role: Cell<Role>,
    settings: RefCell<Settings>,
    wanted: Cell<Wanted>,
    /// On PE 0, the compiler's [description](crate::trace::program) of the program, for the trace.
    traced_program: Cell<Vec<u8>>,
    is_failing: Cell<bool>,
    /// The grid that PE 0 has left, to run alone.
    left_grid: Cell<Option<Grid>>,
}

impl Deref for Process {
    type Target = Foreign;

    #[inline]
    fn deref(&self) -> &Foreign {
        &self.foreign
    }
}

/// The running PE's context. Only entry points fetch it: what compiled code, the C library or a signal calls.
///
/// A foreign library's thread gets one of its own, as the one PE of a 1x1 grid.
#[inline(always)]
pub fn current() -> &'static Process {
    thread_local! {
        static CURRENT: ManuallyDrop<Process> = const {
            ManuallyDrop::new(Process {
                foreign: Foreign::new(Pe::new(&ToCurrent)),
                watch: RefCell::new(Watch::new()),
                role: Cell::new(Role::Alone),
                settings: RefCell::new(Settings { stats: None, trace: None }),
                wanted: Cell::new(Wanted { stats: false, trace: false }),
                traced_program: Cell::new(Vec::new()),
                is_failing: Cell::new(false),
                left_grid: Cell::new(None),
            })
        };
    }
    // SAFETY: it is never dropped, and is not `Sync`, so the reference stays on a thread that is running.
    CURRENT.with(|process| unsafe { &*std::ptr::from_ref(process) })
}

struct ToCurrent;

impl Upcalls for ToCurrent {
    fn fail(&self, message: &str) -> ! {
        end::fail(current(), message)
    }

    fn fail_with_backtrace(&self, message: &str) -> ! {
        end::fail_with_backtrace(current(), message)
    }

    fn finish(&self, code: i32) -> ! {
        finish(current(), code)
    }

    fn serve(&self, soloist: usize) -> ! {
        solo::serve(current().io(), soloist)
    }

    fn start_ticking(&self) {
        signals::start_ticking();
    }
}

fn report_error(message: &str) {
    process::report(format_args!("error: {message}"));
}
