//! One test for each file under `golden/`: what the compiler prints of it is pinned in a snapshot.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use oxyc_testsuite::case::is_program;
use oxyc_testsuite::process::{oxyc, root, run, succeed};

type Pinned = fn(&Source) -> String;

/// Each folder, with what is pinned of its files.
const FOLDERS: &[(&str, Pinned)] = &[
    ("advice", advice),
    ("diagnostics", diagnostics),
    ("ir", |source| listing(source, "ir")),
    ("spmd", |source| listing(source, "spmd")),
    ("rust", rust),
];

struct Source {
    path: PathBuf,
    name: String,
}

impl Source {
    fn folder(&self) -> &Path {
        self.path.parent().expect("the file lies in a folder")
    }

    /// The compiler, given the file and the flags of its `flags:` header.
    fn command(&self) -> std::process::Command {
        let text = fs::read(&self.path).expect("the file can be read");
        let text = String::from_utf8_lossy(&text);
        let headers =
            text.lines().filter_map(|line| line.strip_prefix(['c', '!'])?.trim().strip_prefix("flags:"));
        let mut command = oxyc(self.folder());
        command.args(self.path.file_name()).args(headers.flat_map(str::split_whitespace));
        command
    }
}

fn diagnostics(source: &Source) -> String {
    let ran = run(source.command().args(["-fsyntax-only", "-Wall"]), b"");
    format!("{}exit status {}", ran.stderr, ran.code.expect("no signal ends the compiler"))
}

fn advice(source: &Source) -> String {
    let advise = |format| {
        succeed(
            oxyc(source.folder())
                .args(["advise", "--pes", "1x4", "--format", format])
                .args(source.path.file_name()),
        )
        .stdout
    };
    advise("text") + &advise("diff")
}

fn listing(source: &Source, stage: &str) -> String {
    let ran = succeed(source.command().args(["--emit", stage]));
    ran.stderr + &ran.stdout
}

fn rust(source: &Source) -> String {
    let project = tempfile::tempdir().expect("a temporary folder");
    succeed(source.command().args(["--emit", "rust", "-o"]).arg(project.path()));
    let read = |module| fs::read_to_string(project.path().join(format!("src/{module}.rs"))).ok();
    let modules = [source.name.as_str(), "common", "procedures", "foreign"];
    modules.into_iter().filter_map(read).collect::<Vec<_>>().join("\n")
}

fn pin(source: &Source, text: &str) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(source.folder());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(source.name.as_str(), text));
}

fn main() {
    let mut trials = Vec::new();
    for &(folder, print) in FOLDERS {
        let entries = walkdir::WalkDir::new(root().join("testsuite/golden").join(folder)).sort_by_file_name();
        let paths = entries.into_iter().flatten().map(walkdir::DirEntry::into_path);
        for path in paths.filter(|path| is_program(path)) {
            let name = path.file_stem().unwrap_or_default().display().to_string();
            let source = Source { path, name };
            trials.push(Trial::test(format!("{folder}/{}", source.name), move || {
                pin(&source, &print(&source));
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
