//! `--emit rust`, and `--backend rust` with the rest of the command line.

use std::fs;
use std::path::Path;
use std::process::Command;

use oxyc_testsuite::process::{Ran, oxyc, root, run, succeed};
use tempfile::{TempDir, tempdir};

const MAIN: &str = "      call twice(21)\n      end\n";
const TWICE: &str = "      subroutine twice(n)\n      print '(i2)', 2*n\n      end\n";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn compile(folder: &Path, words: &str) -> Ran {
    succeed(oxyc(folder).args(words.split(' ')))
}

fn run_program(folder: &Path) -> Ran {
    run(Command::new(folder.join("a.out")).env("OXY_PES", "2"), b"")
}

fn cargo(project: &Path, command: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project).args([command, "--offline"]).env("CARGO_TARGET_DIR", project.join("target"));
    cargo
}

#[test]
fn an_emitted_project_builds_elsewhere_without_warnings_and_runs_on_a_grid() {
    let (work, samples) = (tempdir().unwrap(), root().join("samples"));
    succeed(oxyc(work.path()).arg(samples.join("pgmres.f")).args(["--emit", "rust", "-o", "first"]));
    let project = work.path().join("moved");
    fs::rename(work.path().join("first"), &project).unwrap();
    let module = fs::read_to_string(project.join("src/pgmres.rs")).unwrap();
    assert!(!module.contains("unsafe"));

    let built = succeed(&mut cargo(&project, "build"));
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    let input = fs::read(samples.join("expected/pgmres.small.in")).unwrap();
    let ran = run(Command::new(project.join("target/debug/pgmres")).env("OXY_PES", "2x2"), &input);
    let expected = fs::read_to_string(samples.join("expected/pgmres.small.out")).unwrap();
    let tolerance = oxyc_testsuite::compare::Tolerance::LastDigit;
    assert_eq!(oxyc_testsuite::compare::outputs(&ran.stdout, &expected, tolerance), Ok(()));
}

#[test]
fn emitting_spares_the_files_of_others() {
    let work = folder_with(&[("a.f", MAIN), ("b.f", TWICE), ("both.f", &format!("{MAIN}{TWICE}"))]);
    let (folder, project) = (work.path(), work.path().join("out"));
    let refusal = || run(oxyc(folder).args(["both.f", "--emit", "rust", "-o", "out"]), b"");
    fs::create_dir(&project).unwrap();
    fs::write(project.join("Cargo.toml"), "mine").unwrap();
    assert!(refusal().stderr.contains("Cargo.toml was not written by oxyc"));
    assert!(!project.join("src").exists());

    fs::rename(project.join("Cargo.toml"), project.join("notes")).unwrap();
    compile(folder, "a.f b.f --emit rust -o out");
    let library = fs::read(project.join("src/lib.rs")).unwrap();
    fs::write(project.join("src/lib.rs"), "edited").unwrap();
    assert!(refusal().stderr.contains("lib.rs has been edited"));
    assert_eq!(fs::read_to_string(project.join("src/lib.rs")).unwrap(), "edited");

    fs::write(project.join("src/lib.rs"), library).unwrap();
    fs::write(project.join("src/b.rs"), "edited").unwrap();
    compile(folder, "both.f --emit rust -o out");
    let exists = ["notes", "src/a.rs", "src/b.rs", "src/both.rs"].map(|name| project.join(name).exists());
    assert_eq!(exists, [true, false, true, true]);
}

#[test]
fn objects_and_archives_link_through_either_back_end() {
    let work = folder_with(&[("a.f", MAIN), ("b.f", TWICE)]);
    compile(work.path(), "--backend rust -g -c a.f b.f");
    succeed(Command::new("ar").current_dir(&work).args(["rcs", "libb.a", "b.o"]));
    for link in ["a.o b.o", "--backend rust a.o -L. -lb"] {
        compile(work.path(), link);
        assert_eq!(run_program(work.path()).stdout, "42\n");
    }
}

#[test]
fn foreign_code_calls_and_is_called() {
    let fortran = "
      external square, cube
      character*3 word
      complex turn, z
      common /tally/ calls
      call visit(square, 'four', x)
      call apply(cube, x)
      z = turn((1.0, 2.0))
      print '(4f7.1, 1x, a)', x, calls, z, word()
      end
      function square(x)
      square = x*x
      end
      subroutine apply(f, x)
      x = f(x)
      end
      subroutine back(text, x)
      character*(*) text
      x = x + len(text)
      end
";
    let c = "
#include <complex.h>
#include <string.h>
extern struct { float calls; } tally_;
void back_(const char *text, float *x, long length);
void visit_(float (*f)(float *), char *text, float *x, long length) {
    float n = length;
    *x = f(&n);
    back_(text, x, 2);
    tally_.calls += 1;
}
float cube_(float *x) { return *x * *x * *x; }
float complex turn_(float complex *z) { return *z * I; }
void word_(char *result, long length) { memset(result, 'w', length); }
";
    let work = folder_with(&[("a.f", fortran), ("b.c", c)]);
    succeed(Command::new("cc").current_dir(&work).args(["-c", "b.c"]));
    compile(work.path(), "--backend rust a.f b.o");
    assert_eq!(run_program(work.path()).stdout, " 5832.0    1.0   -2.0    1.0 www\n");
}

#[test]
fn a_subscript_outside_its_storage_is_a_run_time_error() {
    let source = "      real a(3)\n      do i = 1, 4 + iargc()\n      a(i) = i\n      end do\n      print *, a\n      end\n";
    let work = folder_with(&[("a.f", source)]);
    compile(work.path(), "--backend rust a.f");
    let ran = run_program(work.path());
    assert_eq!(ran.code, Some(2));
    assert!(ran.stderr.contains("outside its storage") && ran.stderr.contains("src/a.rs:"), "{}", ran.stderr);
}
