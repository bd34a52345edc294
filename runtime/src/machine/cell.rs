//! The time that a PE's computing takes.

use super::Cell;
use crate::trace::Trace;
use std::collections::BTreeMap;

/// A real run has times in place of counts. They are scaled as if the computer that made it took this
/// long over a multiply-add.
const REAL_MULTIPLY_ADD: f64 = 0.0005;

/// What each statement of a program costs on each PE.
pub struct Prices {
    in_cache: Vec<f64>,
    /// For each PE, what misses add to those statements that have any.
    misses: Vec<BTreeMap<usize, f64>>,
}

impl Prices {
    pub fn new(cell: &Cell, trace: &Trace) -> Prices {
        let statements = &trace.program.statements;
        let in_cache = statements.iter().map(|statement| {
            statement
                .operations
                .iter()
                .zip(cell.operations)
                .map(|(&count, time)| f64::from(count) * time)
                .sum()
        });
        let misses = trace.pes.iter().map(|record| {
            let by_statement = record.reuses.chunk_by(|a, b| a.statement == b.statement);
            let costs = by_statement.map(|reuses| {
                let samples = |least: f64| -> f64 {
                    let far = reuses.iter().filter(|reuse| reuse.distance as f64 >= least);
                    far.map(|reuse| reuse.samples as f64).sum()
                };
                let statement = reuses[0].statement;
                let bytes = f64::from(statements[statement].bytes) * samples(cell.cache_bytes) / samples(0.0);
                (statement, bytes * cell.miss_per_byte)
            });
            costs.filter(|&(_, cost)| cost > 0.0).collect()
        });
        Prices { in_cache: in_cache.collect(), misses: misses.collect() }
    }

    pub fn statement(&self, pe: usize, statement: usize) -> f64 {
        self.in_cache[statement] + self.misses[pe].get(&statement).unwrap_or(&0.0)
    }
}

impl Cell {
    /// An estimate for computing that took `nanoseconds` in a real run.
    pub fn scale(&self, nanoseconds: u64) -> f64 {
        nanoseconds as f64 / 1000.0 * self.multiply_add / REAL_MULTIPLY_ADD
    }

    /// The time to add one vector of doubles to another.
    pub fn combine(&self, bytes: u64) -> f64 {
        let [add, .., branch, _, element] = self.operations;
        bytes.div_ceil(8) as f64 * (add + branch + 3.0 * element)
    }
}
