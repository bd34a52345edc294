//! The files of the Cargo project that `--emit rust` writes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use oxyc_passes::target::Target;
use oxyc_support::failure::{Failure, Outcome};

use super::job::Job;
use super::rustc::{LLVM_FLAGS, RUST_VERSION};
use super::{folder, runtime};
use crate::mpi;

const LICENSE: &str = include_str!("../../../LICENSE");

/// Names that Cargo does not let an executable have.
const RESERVED: &[&str] = &["build", "deps", "examples", "incremental", "oxyc-runtime", "oxyc_runtime"];

/// Writes the Cargo project, which links with `other_files` too.
pub fn write(job: &Job, other_files: &[PathBuf], destination: &Path) -> Outcome {
    folder::write(destination, &files(job, other_files)?)
}

fn files(job: &Job, other_files: &[PathBuf]) -> Outcome<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    let mut add = |path: &Path, bytes: &[u8]| drop(files.insert(path.to_owned(), bytes.to_vec()));
    for (name, text) in job.emit().files {
        add(&Path::new("src").join(name), text.as_bytes());
    }
    for (path, text) in runtime::source() {
        add(&Path::new("runtime/src").join(path), text);
    }
    let mut link_args = Vec::new();
    for (index, path) in other_files.iter().enumerate() {
        let name = path.file_name().unwrap_or_default().display();
        let copy = format!("objects/{index}-{name}");
        add(Path::new(&copy), &fs::read(path).map_err(Failure::io("read", path))?);
        link_args.push(format!("format!(\"{{}}/{{}}\", env!(\"CARGO_MANIFEST_DIR\"), {copy:?})"));
    }
    for dir in &job.build.library_dirs {
        let dir = std::path::absolute(dir).map_err(Failure::io("find", dir))?;
        link_args.push(format!("{:?}", format!("-L{}", dir.display())));
    }
    link_args.extend(job.build.libraries.iter().map(|name| format!("{:?}", format!("-l{name}"))));

    if !link_args.is_empty() {
        link_args.extend(crate::link::SERVE_GFORTRAN.map(|flag| format!("{flag:?}")));
    }

    let mut config = String::new();
    if job.build.mpi {
        add(Path::new(mpi::SHIM_NAME), oxyc_runtime::MPI_SHIM.as_bytes());
        link_args.push(format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{}\")", mpi::SHIM_NAME));
        link_args.push(format!("{:?}", mpi::EXPORT_FLAG));
        config += "[target.'cfg(unix)']\nlinker = \"mpicc\"\n";
    }

    let mut add = |path: &str, text: &str| add(Path::new(path), text.as_bytes());
    add("Cargo.toml", &manifest(job));
    add(".gitignore", "/target\n");
    // The runtime's own tests need crates that a project does not have.
    let runtime = package("oxyc-runtime", env!("CARGO_PKG_VERSION")) + "\n[lib]\ntest = false\n";
    add("runtime/Cargo.toml", &runtime);
    add("runtime/LICENSE", LICENSE);
    if job.program.main().is_some() {
        add("src/main.rs", "fn main() {\n    program::main()\n}\n");
    }
    config += "[build]\nrustflags = [\n";
    config.extend(LLVM_FLAGS.map(|(flag, reason)| format!("    # {reason}\n    {flag:?},\n")));
    if let Some(cpu) = Target::shared_by(job.program).filter(|cpu| *cpu != Target::default().cpu) {
        config += &format!("    {:?},\n", format!("-Ctarget-cpu={cpu}"));
    }
    add(".cargo/config.toml", &(config + "]\n"));
    if !link_args.is_empty() {
        add("build.rs", &build_script(&link_args));
    }
    Ok(files)
}

/// After the file that holds the main program, or else the first unit.
fn name(job: &Job) -> String {
    let unit = job.program.main().map(|main| &job.program.units[main]).or(job.program.units.values().next());
    let stem = unit.and_then(|unit| Path::new(job.sources.name(unit.span.file)).file_stem());
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let name: String = stem.unwrap_or_default().to_string_lossy().chars().map(safe).collect();
    let is_fit = name.starts_with(|c: char| c.is_ascii_alphabetic()) && !RESERVED.contains(&name.as_str());
    if is_fit { name } else { format!("fortran-{name}") }
}

fn package(name: &str, version: &str) -> String {
    format!(
        "[package]\nname = {name:?}\nversion = {version:?}\nedition = \"2024\"\nrust-version = {RUST_VERSION:?}\n"
    )
}

fn manifest(job: &Job) -> String {
    let settings = "overflow-checks = false\npanic = \"abort\"";
    let debug = if job.debug { "debug = true\n" } else { "" };
    format!(
        "{}
[lib]
name = \"program\"

[dependencies]
oxyc-runtime = {{ path = \"runtime\" }}

# Fortran's integers wrap, so keep overflow checks off in every profile.
[profile.dev]
{settings}

[profile.release]
{settings}
{debug}
[profile.release.package.{:?}]
codegen-units = 1

[workspace]
",
        package(&name(job), "0.1.0"),
        name(job),
    )
}

/// Each of `link_args` is a Rust expression.
fn build_script(link_args: &[String]) -> String {
    let mut text =
        "//! Links with the objects and libraries that the program calls.\n\nfn main() {\n".to_owned();
    // They come last on the linker's command line, so the C library must follow them again.
    for arg in link_args.iter().map(String::as_str).chain(["\"-lm\"", "\"-lc\""]) {
        writeln!(text, "    println!(\"cargo::rustc-link-arg={{}}\", {arg});").expect("a string grows");
    }
    text + "}\n"
}
