//! The samples at their small sizes: as written on four grids, and with the advisor's directives alone.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::{Ran, oxyc, root, run, succeed};

fn main() {
    let mut trials = vec![Trial::test("pgmres reads Matrix Market files", || {
        matrix_market();
        Ok(())
    })];
    for case in Case::all_in(&root().join("samples")) {
        let name = case.path.file_stem().unwrap().display().to_string();
        trials.push(Trial::test(name.clone(), move || {
            let work = tempfile::tempdir().unwrap();
            succeed(oxyc(work.path()).arg(&case.path).args(["-Werror", "-o", "prog"]));
            agrees(&name, work.path(), &["1x1", "1x2", "2x3", "8x8"]);
            let refused = run_on(work.path(), "1x2", b"-5\n");
            assert!(refused.code == Some(1) && refused.stdout.contains(": expected "), "{refused:?}");

            let plain = case.path.file_name().unwrap();
            fs::write(work.path().join(plain), case.without_directives()).unwrap();
            succeed(oxyc(work.path()).arg(plain).args(["--auto", "-O1", "-Werror", "-o", "prog"]));
            agrees(&name, work.path(), &["2x3"]);
            Ok(())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run_on(work: &Path, grid: &str, input: &[u8]) -> Ran {
    run(Command::new(work.join("prog")).current_dir(work).env("OXY_PES", grid), input)
}

fn agrees(name: &str, work: &Path, grids: &[&str]) {
    let expected = |extension| {
        fs::read_to_string(root().join(format!("samples/expected/{name}.small.{extension}"))).unwrap()
    };
    for grid in grids {
        let ran = run_on(work, grid, expected("in").as_bytes());
        assert_eq!((ran.code, ran.stdout), (Some(0), expected("out")), "on {grid}: {}", ran.stderr);
    }
}

fn matrix_market() {
    let work = tempfile::tempdir().unwrap();
    succeed(oxyc(work.path()).arg(root().join("samples/pgmres.f")).args(["-O1", "-o", "prog"]));
    let solve = |text: &str| {
        fs::write(work.path().join("3 by 3.mtx"), text).unwrap();
        run_on(work.path(), "1x2", b"3 by 3.mtx\n").stdout
    };
    // Out of order, with a repeated entry, comments and blank lines.
    let good = "%%MatrixMarket matrix coordinate real SYMMETRIC\n% made up\n\n3 3 6\n3 3 4\n2 1 -1\n1 1 3\n2 2 4e0\n1 1 1\n3 2 -1";
    let solved = solve(good);
    assert!(solved.contains("3 unknowns,       7 non-zeros") && solved.contains("check passed"), "{solved}");
    assert_eq!(solve(&format!("\u{feff}{}", good.replace('\n', "\r\n").replace("2 1", "2\t1"))), solved);
    for (from, to, complaint) in [
        ("3 3 6", "3 3 7", "the file ends too soon"),
        ("3 3 6", "3 4 6", "the matrix is not square"),
        ("3 2 -1", "4 2 -1", "bad entry: 4 2 -1"),
        ("3 3 4", "3 1 4", "ILU(0) meets a zero pivot in row      3"),
        ("real", "complex", "expected a real matrix in coordinate format"),
    ] {
        assert_eq!(solve(&good.replace(from, to)), format!("pgmres: {complaint}\n"));
    }
    assert_eq!(run_on(work.path(), "1x2", b"absent.mtx\n").stdout, "pgmres: cannot open absent.mtx\n");
}
