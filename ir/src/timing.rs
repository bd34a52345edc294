//! How long each phase and pass takes, for `-ftime-report`. Nothing is measured until [`start`].

use std::cell::Cell;
use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// All runs of one phase inside another.
struct Row {
    name: &'static str,
    parent: Option<usize>,
    runs: u64,
    wall: Duration,
    cpu: Duration,
}

static STARTED: OnceLock<Instant> = OnceLock::new();
static ROWS: Mutex<Vec<Row>> = Mutex::new(Vec::new());

thread_local! {
    /// The row of the innermost phase that this thread is in.
    static CURRENT: Cell<Option<usize>> = const { Cell::new(None) };
}

fn rows() -> MutexGuard<'static, Vec<Row>> {
    ROWS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Of all the process's threads.
fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

pub fn start() {
    STARTED.get_or_init(Instant::now);
}

/// Does the work, and counts its time under a name. Phases may nest.
pub fn phase<T>(name: &'static str, work: impl FnOnce() -> T) -> T {
    if STARTED.get().is_none() {
        return work();
    }
    let parent = CURRENT.get();
    let index = {
        let mut rows = rows();
        rows.iter().position(|row| row.name == name && row.parent == parent).unwrap_or_else(|| {
            rows.push(Row { name, parent, runs: 0, wall: Duration::ZERO, cpu: Duration::ZERO });
            rows.len() - 1
        })
    };
    CURRENT.set(Some(index));
    let (wall, cpu) = (Instant::now(), cpu_time());
    let result = work();
    let row = &mut rows()[index];
    row.runs += 1;
    row.wall += wall.elapsed();
    row.cpu += cpu_time() - cpu;
    CURRENT.set(parent);
    result
}

/// A table of the phases so far, in the order in which they first ran. `None` if nothing was measured.
pub fn report() -> Option<String> {
    let (wall, cpu) = (STARTED.get()?.elapsed(), cpu_time());
    let mut text = format!("{:<44}{:>8}{:>10}{:>10}\n", "phase", "runs", "wall s", "cpu s");
    list(&rows(), None, 0, &mut text);
    line(&Row { name: "total", parent: None, runs: 1, wall, cpu }, 0, &mut text);
    Some(text)
}

fn list(rows: &[Row], parent: Option<usize>, depth: usize, text: &mut String) {
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.parent == parent) {
        line(row, depth, text);
        list(rows, Some(index), depth + 1, text);
    }
}

fn line(row: &Row, depth: usize, text: &mut String) {
    let (name, wall, cpu) = ("  ".repeat(depth) + row.name, row.wall.as_secs_f64(), row.cpu.as_secs_f64());
    writeln!(text, "{name:<44}{:>8}{wall:>10.3}{cpu:>10.3}", row.runs).expect("a string takes any text");
}
