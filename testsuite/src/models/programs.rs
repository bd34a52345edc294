//! Modelled speed-ups of the samples, each over the same source with no directives on one PE.

use serde_json::Value;

use super::{Modelled, Row, machine_file, read};

pub const MACHINES: [&str; 7] = ["ap1000", "sc256", "iwarp", "k9", "music", "gh", "cluster"];

/// The seven problems of the 1992 measurements, each with its input.
pub const SAMPLES: [(&str, &str); 7] = [
    ("gauss", "400"),
    ("orthes", "256"),
    ("svd", "256"),
    ("gfft", "30030 4"),
    ("fft2d", "256 2"),
    ("fluid", "32"),
    ("pgmres", "15564\n1e-4"),
];

pub struct Sample {
    parallel: Modelled,
    serial: Modelled,
}

impl Sample {
    pub fn build(name: &str) -> Sample {
        let (source, machine) = (read(format!("samples/{name}.f")), machine_file("ap1000"));
        let plain: String = source.split_inclusive('\n').filter(|line| !line.starts_with("c$")).collect();
        Sample { parallel: Modelled::build(&source, &machine), serial: Modelled::build(&plain, &machine) }
    }

    /// On each of [`MACHINES`] at its own size.
    pub fn speed_ups(&self, input: &str) -> [f64; MACHINES.len()] {
        let serial = self.serial.report("1", input);
        let [torus, ring] = ["8x8", "1x63"].map(|grid| self.parallel.report(grid, input));
        MACHINES.map(|name| ratio(&serial, if name == "music" { &ring } else { &torus }, "machines", name))
    }
}

fn ratio(serial: &Value, parallel: &Value, table: &str, machine: &str) -> f64 {
    let seconds = |report: &Value| report[table][machine].as_f64().expect("the report prices every machine");
    seconds(serial) / seconds(parallel)
}

pub fn pgmres() -> Vec<Row> {
    let sample = Sample::build("pgmres");
    let machines = [
        ("machines", "ap1000", [5.5, 6.7, 7.0]),
        ("machines", "sc256", [3.3, 3.9, 4.1]),
        ("k9", "q = 2", [7.8, 8.2, 8.3]),
        ("k9", "q = 4", [4.9, 5.2, 5.3]),
    ];
    let runs = ["1e-4", "1e-8", "1e-12"].map(|tolerance| {
        let input = format!("\n{tolerance}\n");
        (tolerance, sample.serial.report("1", &input), sample.parallel.report("8x8", &input))
    });
    let mut rows = Vec::new();
    for (table, machine, figures) in machines {
        for ((tolerance, serial, parallel), published) in runs.iter().zip(figures) {
            let what = format!("PGMRES to {tolerance}, {}{machine}", if table == "k9" { "k9, " } else { "" });
            rows.push(Row::new(what, published, ratio(serial, parallel, table, machine)));
        }
    }
    rows
}

/// `samples/gauss.f` stands in for the blocked assembly code that was measured.
pub fn linpack() -> Vec<Row> {
    let sample = Sample::build("gauss");
    let serial = sample.serial.microseconds("1", "1000");
    let row = |(cells, published): (&str, f64)| {
        let modelled = serial / sample.parallel.microseconds(cells, "1000");
        Row::new(format!("LINPACK, n = 1,000, {cells} cells"), published, modelled)
    };
    [("4", 3.9), ("16", 13.9), ("64", 46.0), ("256", 108.0)].map(row).into()
}
