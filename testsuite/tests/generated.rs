//! A quick run of the generator of random programs. `generate` makes long ones.

use std::ops::Range;
use std::time::Duration;

use oxyc_testsuite::generator::{self, Batch, Kinds, Manner, Oracle, Tally, Trial};
use oxyc_testsuite::process::{oxyc, root, succeed};

fn try_seeds(seeds: Range<u64>, flags: &str, manner: Manner) {
    let grids = ["1x1", "1x3", "2x2", "2x3"].map(String::from);
    let grids = grids[..if manner == Manner::Modern { 1 } else { grids.len() }].to_vec();
    let limit = Duration::from_secs(120);
    let trial = Trial { builds: vec![flags.to_owned()], grids, oracle: Oracle::Serial, limit };
    let faults = trial.check(&Batch::of_seeds(seeds.clone(), manner), &mut Tally::default());
    let (first, count) = (seeds.start, seeds.count());
    let manner = match manner {
        Manner::Legal => "--legal",
        Manner::Old => "",
        Manner::Ordered(_) => "--ordered",
        Manner::Modern => "--modern",
        Manner::Distributed => "--distributed",
    };
    assert!(
        faults.is_empty(),
        "{faults:#?}\nTo shrink: generate --first {first} --count {count} --build='{flags}' {manner}"
    );
}

#[test]
fn plain() {
    (0..2).for_each(|batch| try_seeds(25 * batch..25 * batch + 25, "-O0", Manner::Legal));
}

#[test]
fn with_old_habits() {
    (2..6).for_each(|batch| try_seeds(25 * batch..25 * batch + 25, "-O0", Manner::Old));
}

#[test]
fn in_serial_order() {
    try_seeds(200..225, "-O0", Manner::Ordered(Kinds::ALL));
    try_seeds(225..235, "-O2", Manner::Ordered(Kinds::ALL));
}

#[test]
fn optimised() {
    (100..110).for_each(|seed| try_seeds(seed..seed + 1, "-O3", Manner::Old));
}

#[test]
fn checked_and_file_by_file() {
    try_seeds(110..135, "-O0 --check -c", Manner::Legal);
}

#[test]
fn through_rust() {
    try_seeds(135..145, "-O0 --backend rust", Manner::Old);
}

#[test]
fn modern() {
    try_seeds(0..2, "-O2 -c", Manner::Modern);
    try_seeds(6..7, "-O0 --backend rust", Manner::Modern);
}

#[test]
fn modern_with_directives() {
    try_seeds(7..8, "-O0", Manner::Distributed);
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let fails = |source: &str| source.contains("MULTICOPY") && source.contains("call axpy");
    let program = (0..)
        .map(|seed| generator::program(seed, Manner::Legal))
        .find(|program| fails(&program.source("")))
        .expect("one is found");
    let small = generator::shrink(program.clone(), &mut |smaller| fails(&smaller.source(""))).source("");
    assert!(fails(&small));
    assert!(2 * small.len() < program.source("").len(), "{small}");
}

/// A run seldom shows this: the PEs' stacks mostly hold the same leftovers.
#[test]
fn the_range_of_an_index_array_is_found_before_it_is_tested() {
    let folder = root().join("testsuite/programs/spmd");
    let listing = succeed(oxyc(&folder).args(["range_guards_request.f", "--emit", "spmd"])).stdout;
    let uses: Vec<_> =
        listing.lines().map(str::trim).filter(|line| line.contains("least.1")).skip(1).collect();
    assert!(uses[0].starts_with("call @value_range") && uses[1].starts_with("if ("), "{uses:#?}");
}
