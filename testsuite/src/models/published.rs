//! The published figures that compiled micro-benchmarks measure. Times are in microseconds.

use super::{Modelled, Row, machine_file};

/// The sizes, in doubles, at which a formula is compared.
const SIZES: [u32; 3] = [1, 128, 2048];
const TRIALS: u32 = 50;

pub fn multiply_adds() -> Vec<Row> {
    let mut rows = Vec::new();
    let cases = [
        (
            "ap1000",
            vec![
                ("scalars", 0, 1.0),
                ("elements in cache", 1000, 1.15),
                ("elements out of cache", 50000, 1.91),
            ],
        ),
        ("sc256", vec![("scalars", 0, 3.3), ("elements", 1000, 4.8)]),
        ("iwarp", vec![("scalars", 0, 8.0 / 16.0), ("elements", 1000, 24.0 / 16.0)]),
    ];
    for (machine, cases) in cases {
        let program = Modelled::micro("madd", &machine_file(machine));
        for (operands, n, published) in cases {
            let modelled = program.per_trial("1", 10, &n.to_string()) / f64::from(n.max(1));
            rows.push(Row::new(format!("{machine}: multiply-add on {operands}"), published, modelled));
        }
    }
    rows
}

/// What a message adds to the copying that one PE would do alone.
fn message(program: &Modelled, doubles: u32, distance: u32, and_back: bool) -> f64 {
    let input = format!("{doubles} {} {}", distance + 1, if and_back { "T" } else { "F" });
    let [apart, alone] =
        [&format!("1x{}", 2 * distance), "1"].map(|grid| program.per_trial(grid, TRIALS, &input));
    (apart - alone) / if and_back { 2.0 } else { 1.0 }
}

/// `t_io`, and K9's `q`, which is `t_io` with the multiply-add as the unit.
pub fn streams() -> Vec<Row> {
    let machines =
        [("ap1000", 0.94), ("sc256", 13.0), ("iwarp", 11.0 / 16.0), ("k9", 2.0), ("music", 8.0 / 57.0)];
    let row = |(machine, published): (&str, f64)| {
        let program = Modelled::micro("message", &machine_file(machine));
        // MUSIC's controller copies while the processor computes, so only a round trip shows the bus.
        let modelled = message(&program, 2048, 1, machine == "music") / 2048.0;
        Row::new(format!("{machine}: a double of a long message"), published, modelled)
    };
    machines.map(row).into()
}

fn ping_pongs(machine: &str, what: &str, cases: &[(u32, f64, f64)]) -> Vec<Row> {
    let program = Modelled::micro("message", machine);
    let mut rows = Vec::new();
    for &(distance, per_byte, fixed) in cases {
        for doubles in SIZES {
            let what = format!("{what}, distance {distance}, {} bytes", 8 * doubles);
            let published = per_byte * f64::from(8 * doubles) + fixed;
            rows.push(Row::new(what, published, message(&program, doubles, distance, true)));
        }
    }
    rows
}

pub fn copied_messages() -> Vec<Row> {
    ping_pongs(&machine_file("ap1000"), "message, copied", &[(1, 0.18, 19.0), (24, 0.18, 24.0)])
}

/// Compiled programs never read in place, so this takes a machine whose receiver does not copy.
pub fn messages_read_in_place() -> Vec<Row> {
    let machine = machine_file("ap1000").replace("receive_per_byte", "# receive_per_byte");
    ping_pongs(&machine, "message, read in place", &[(1, 0.05, 18.0)])
}

fn broadcasts(machine: &str, what: &str, cases: [(u32, f64, f64); 2]) -> Vec<Row> {
    let program = Modelled::micro("broadcast", machine);
    let mut rows = Vec::new();
    for (cells, per_byte, fixed) in cases {
        for doubles in SIZES {
            let what = format!("{what}, {cells} cells, {} bytes", 8 * doubles);
            let modelled = program.per_trial(&format!("1x{cells}"), TRIALS, &doubles.to_string());
            rows.push(Row::new(what, per_byte * f64::from(8 * doubles) + fixed, modelled));
        }
    }
    rows
}

pub fn router_broadcasts() -> Vec<Row> {
    broadcasts(&machine_file("ap1000"), "broadcast by the router", [(8, 0.11, 2.8), (16, 0.13, 2.7)])
}

/// On a machine without its `[broadcast]` table.
pub fn broadcasts_of_messages() -> Vec<Row> {
    let file = machine_file("ap1000");
    let tables: Vec<&str> = file.split("\n\n").filter(|table| !table.contains("[broadcast]")).collect();
    broadcasts(&tables.join("\n\n"), "broadcast made of messages", [(8, 0.20, 27.0), (16, 0.27, 36.0)])
}

pub fn reductions() -> Vec<Row> {
    let program = Modelled::micro("reduce", &machine_file("ap1000"));
    let kinds = [
        ("sum along a row", [23.0, 30.0, 39.0]),
        ("sum over all cells", [44.0, 59.0, 79.0]),
        ("maximum and index along a row", [30.0, 40.0, 52.0]),
        ("maximum and index over all cells", [58.0, 78.0, 104.0]),
    ];
    let mut rows = Vec::new();
    for (kind, (what, figures)) in (1..).zip(kinds) {
        for (side, published) in [4, 8, 16].into_iter().zip(figures) {
            let values = if kind % 2 == 1 { side } else { side * side };
            let modelled = program.per_trial(&format!("{side}x{side}"), 5, &format!("{values} {kind}"));
            rows.push(Row::new(format!("{what}, {side} x {side}"), published, modelled));
        }
    }
    rows
}

pub fn host_transfers() -> Vec<Row> {
    const BYTES: f64 = 200_000.0;
    let program = Modelled::micro("host", &machine_file("ap1000"));
    let mut rows = Vec::new();
    for grid in ["4x4", "8x8"] {
        let [none, written, read] = ["0 0", "1 0", "1 1"].map(|input| program.microseconds(grid, input));
        rows.push(Row::new(
            format!("scatter of 200 kB from the host, {grid}"),
            0.043 * BYTES + 4900.0,
            read - written,
        ));
        rows.push(Row::new(
            format!("gather of 200 kB to the host, {grid}"),
            0.027 * BYTES + 3800.0,
            written - none,
        ));
    }
    rows
}

/// In seconds.
pub fn conjugate_gradients() -> Vec<Row> {
    let program = Modelled::micro("scg", &machine_file("ap1000"));
    let row = |(n, iterations, published)| {
        let modelled = program.microseconds("8x8", &format!("{iterations} {n}")) / 1e6;
        Row::new(format!("conjugate gradients, n = {n}, 8 x 8, seconds"), published, modelled)
    };
    [(100, 222, 0.64), (200, 446, 4.1)].map(row).into()
}
