//! The machine that advice is for, in the few figures that the advisor's estimates use.

use std::num::NonZero;

use oxyc_analysis::advisor::MachineCosts;
use oxyc_runtime::grid::Grid;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::machines;

const MOST_PES: usize = 1 << 20;
/// The advisor counts two loads and a store with the arithmetic.
const OPERATIONS_IN_A_MULTIPLY_ADD: f64 = 5.0;

/// Round figures for processes on a present-day multicore. They are fixed, so advice is repeatable.
fn host() -> MachineCosts {
    let grid = Grid::squarest(std::thread::available_parallelism().map_or(1, NonZero::get).max(2));
    MachineCosts {
        rows: grid.rows as u32,
        cols: grid.cols as u32,
        operation: 1.5e-10,
        latency: 5e-7,
        per_byte: 1.5e-10,
        recall: 3e-8,
        planning: 1e-6,
        start: 5e-4,
        stride_penalty: 2.0,
    }
}

pub fn target(machine: Option<&str>, pes: Option<&str>) -> Outcome<MachineCosts> {
    let mut target = host();
    let mut grid = None;
    if let Some(name) = machine {
        let machine = machines::load(name)?.machine;
        let [multiply_add, latency, per_byte] = machine.rough_costs().map(|microseconds| microseconds / 1e6);
        let operation = multiply_add / OPERATIONS_IN_A_MULTIPLY_ADD;
        target = MachineCosts {
            operation,
            latency,
            per_byte,
            recall: 10.0 * operation,
            planning: 10.0 * operation,
            start: 0.0,
            stride_penalty: 1.1,
            ..target
        };
        grid = Some(machine.grid);
    }
    if let Some(text) = pes {
        grid =
            Some(Grid::parse(text, MOST_PES).map_err(|why| Failure::Usage(format!("--pes {text} {why}")))?);
    }
    Ok(grid.map_or(target, |grid| MachineCosts { rows: grid.rows as u32, cols: grid.cols as u32, ..target }))
}
