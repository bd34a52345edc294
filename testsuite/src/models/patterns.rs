//! Published figures for transfers that no Fortran statement makes alone. Their traces are written here.

use oxyc_runtime::grid::Grid;
use oxyc_runtime::trace::{Event, Record, Trace};

use super::{Row, machine_file};
use crate::project::Project;

/// The microseconds that a machine takes over each PE's `events`.
fn price(machine: &str, grid: Grid, events: impl Fn(usize) -> Vec<Event>) -> f64 {
    let record = |pe| {
        let mut bytes = Vec::new();
        events(pe).into_iter().for_each(|event| event.encode(&mut bytes));
        Record::encode(&[], &bytes)
    };
    let project = Project::new(&[("machine.toml", machine)]);
    project.write("trace", Trace::encode(grid, b"", (0..grid.count()).map(record)));
    let report = project.json("oxyc report trace --machine machine.toml --format json");
    report["seconds"].as_f64().expect("the trace is priced") * 1e6
}

pub fn barriers() -> Vec<Row> {
    let row = |side| {
        let grid = Grid { rows: side, cols: side };
        let modelled = price(&machine_file("ap1000"), grid, |_| vec![Event::Barrier { axes: 3 }]);
        Row::new(format!("barrier, {side} x {side}"), 10.6, modelled)
    };
    [4, 32].map(row).into()
}

/// In nanoseconds, with one PE on each of 12 x 12 nodes and messages of 100 words.
pub fn hypercube() -> Vec<Row> {
    const K: usize = 12;
    const WORDS: f64 = 100.0;
    const WORD_TIME: f64 = 2.66;
    let machine = machine_file("gh")
        .replace("nodes_per_row = 36", &format!("nodes_per_row = {K}"))
        .replace("pes_per_node = 8", "pes_per_node = 1");
    let row = |what: &str, published: f64, events: &dyn Fn(usize) -> Vec<Event>| {
        Row::new(
            format!("gh: {what}, ns"),
            published,
            price(&machine, Grid { rows: K, cols: K }, events) * 1e3,
        )
    };
    let (count, bytes) = (K * K, 16 * WORDS as u64);
    let sends = |pe: usize| (1..count).map(move |shift| Event::Send { to: (pe + shift) % count, bytes });
    let receives =
        |pe: usize| (1..count).map(move |shift| Event::Receive { from: (pe + count - shift) % count, bytes });
    let broadcast = |root| Event::Broadcast { axes: 3, root, bytes };
    let half_way = WORD_TIME * WORDS * (K + 1) as f64 / 2.0;
    vec![
        row("a remote word", 14.89, &|pe| match pe {
            0 => vec![Event::Send { to: K + 1, bytes: 16 }],
            _ => Vec::from_iter((pe == K + 1).then_some(Event::Receive { from: 0, bytes: 16 })),
        }),
        row("reduction", 2.0 * WORD_TIME, &|_| vec![Event::Reduce { axes: 3, bytes: 8 }]),
        row("broadcast", WORD_TIME * (WORDS + 1.0), &|_| vec![broadcast(0)]),
        row("all-to-all broadcast", half_way, &|pe| {
            (0..count).map(|shift| broadcast((pe + shift) % count)).collect()
        }),
        row("one-to-all scatter", half_way, &|pe| match pe {
            0 => sends(0).collect(),
            _ => vec![Event::Receive { from: 0, bytes }],
        }),
        row("all-to-all scatter", WORD_TIME * WORDS * K as f64, &|pe| {
            sends(pe).chain(receives(pe)).collect()
        }),
    ]
}
