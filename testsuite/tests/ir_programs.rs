//! Builds and runs each program under `ir/programs/` through both back ends. They use what Fortran 77 cannot say.

use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::{root, succeed};

/// It is linked with gfortran's build of `NAME_part.f90`, if there is one.
fn check(path: &Path, backend: &str) -> Result<(), String> {
    let work = tempfile::tempdir().expect("a temporary folder");
    let stem = path.file_stem().unwrap_or_default().display();
    let (part, object) = (path.with_file_name(format!("{stem}_part.f90")), work.path().join("part.o"));
    let mut flags = vec!["--backend", backend];
    if part.exists() {
        succeed(Command::new("gfortran").current_dir(&work).arg("-c").arg(&part).arg("-o").arg(&object));
        flags.extend(object.to_str());
    }
    Case::read(path).check(&flags)
}

fn main() {
    let entries = walkdir::WalkDir::new(root().join("testsuite/ir/programs")).sort_by_file_name();
    let paths = entries.into_iter().flatten().map(walkdir::DirEntry::into_path);
    let mut trials = Vec::new();
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "ir")) {
        for backend in ["llvm", "rust"] {
            let (name, path) =
                (format!("{backend}/{}", path.file_stem().unwrap_or_default().display()), path.clone());
            trials.push(Trial::test(name, move || Ok(check(&path, backend)?)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
