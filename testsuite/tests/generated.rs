//! A quick run of the generator of random programs. `generate` makes long ones.

use oxyc_testsuite::generator::{self, Trial};

fn try_seeds(seeds: std::ops::Range<u64>, flags: &str) {
    let grids = ["1x1", "1x3", "2x2", "2x3"].map(String::from).into();
    let trial = Trial { builds: vec![flags.to_owned()], grids, gfortran: false };
    for seed in seeds {
        if let Err(fault) = trial.check(&generator::program(seed).source()) {
            panic!("{fault:#?}\nTo shrink it: generate --first {seed} --count 1 --build='{flags}'");
        }
    }
}

#[test]
fn optimised() {
    try_seeds(0..20, "-O3");
}

#[test]
fn checked() {
    try_seeds(20..30, "-O0 --check");
}

#[test]
fn through_rust() {
    try_seeds(30..33, "--backend rust");
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let fails = |source: &str| source.contains("MULTICOPY") && source.contains("call axpy");
    let program =
        (0..).map(generator::program).find(|program| fails(&program.source())).expect("one is found");
    let small = generator::shrink(program.clone(), &mut |smaller| fails(&smaller.source())).source();
    assert!(fails(&small));
    assert!(3 * small.len() < program.source().len(), "{small}");
}
