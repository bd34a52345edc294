//! One test for each program under `programs/`.

use libtest_mimic::{Arguments, Trial};
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::root;

fn main() {
    let folder = root().join("testsuite/programs");
    let trial = |case: Case| {
        let name = case.path.strip_prefix(&folder).unwrap_or(&case.path).display().to_string();
        Trial::test(name, move || Ok(case.check(&[])?))
    };
    libtest_mimic::run(&Arguments::from_args(), Case::all_in(&folder).into_iter().map(trial).collect())
        .exit();
}
