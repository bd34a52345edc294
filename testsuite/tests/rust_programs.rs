//! Every program under `programs/` that builds, through the Rust back end.

use libtest_mimic::{Arguments, Trial};
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::root;

fn main() {
    let mut cases = Case::all_in(&root().join("testsuite/programs"));
    cases.retain(|case| !case.headers("expect").iter().any(|expect| expect.starts_with("error")));
    let trials = cases
        .into_iter()
        .map(|case| Trial::test(case.name(), move || Ok(case.check(&["--backend", "rust"])?)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
