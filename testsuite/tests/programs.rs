//! One test for each program under `programs/`.

use libtest_mimic::{Arguments, Trial};
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::root;

fn main() {
    let folder = root().join("testsuite/programs");
    let trial = |case: Case| Trial::test(case.name(), move || Ok(case.check(&[])?));
    libtest_mimic::run(&Arguments::from_args(), Case::all_in(&folder).into_iter().map(trial).collect())
        .exit();
}
