//! Prints the tables of `docs/internals/models.md`.

use clap::{Parser, ValueEnum};
use oxyc_testsuite::models::programs::{self, MACHINES, SAMPLES, Sample};
use oxyc_testsuite::models::{Row, patterns, published};

/// Sets the machine models beside the published figures, and gives the samples' modelled speed-ups.
#[derive(Parser)]
struct Options {
    /// The tables to print [default: all]
    tables: Vec<Table>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Multiply-adds, and doubles sent to a neighbour
    Cells,
    /// The AP1000's messages, broadcasts, reductions, barrier and host
    Ap1000,
    /// The generalised hypercube's collectives
    Hypercube,
    /// Conjugate gradients and PGMRES
    Solvers,
    /// Gaussian elimination beside LINPACK
    Linpack,
    /// The seven samples on each machine
    Samples,
}

fn main() {
    let Options { tables } = Options::parse();
    for table in if tables.is_empty() { Table::value_variants() } else { &tables } {
        match table {
            Table::Cells => compare(&[published::multiply_adds, published::streams]),
            Table::Ap1000 => compare(&[
                published::copied_messages,
                published::messages_read_in_place,
                published::router_broadcasts,
                published::broadcasts_of_messages,
                published::reductions,
                patterns::barriers,
                published::host_transfers,
            ]),
            Table::Hypercube => compare(&[patterns::hypercube]),
            Table::Solvers => compare(&[published::conjugate_gradients, programs::pgmres]),
            Table::Linpack => compare(&[programs::linpack]),
            Table::Samples => samples(),
        }
        println!();
    }
}

/// At least three significant digits.
fn figure(value: f64) -> String {
    let decimals = [1.0, 10.0, 100.0].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$}")
}

fn compare(groups: &[fn() -> Vec<Row>]) {
    println!("| what | published | model | error |\n|---|--:|--:|--:|");
    for row in groups.iter().flat_map(|group| group()) {
        let error = (100.0 * row.error()).round() as i64;
        println!("| {} | {} | {} | {error:+} % |", row.what, figure(row.published), figure(row.modelled));
    }
}

fn samples() {
    println!("| sample | input | {} |\n|---|---|{}", MACHINES.join(" | "), "--:|".repeat(MACHINES.len()));
    for (name, input) in SAMPLES {
        let speed_ups = Sample::build(name).speed_ups(input).map(|speed_up| format!("{speed_up:.1}"));
        println!("| `{name}` | {} | {} |", input.replace('\n', ", "), speed_ups.join(" | "));
    }
}
