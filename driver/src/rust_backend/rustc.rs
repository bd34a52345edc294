//! Running `rustc`, and writing the files that it reads.

use std::fs;
use std::path::Path;
use std::process::Command;

use oxyc_ir::timing;
use oxyc_support::failure::{Failure, Outcome};

use crate::arguments::Build;

/// The oldest Rust that compiles the runtime and the emitted code.
pub const RUST_VERSION: &str = "1.95";

/// What `rustc` must tell LLVM, each with its reason.
pub const LLVM_FLAGS: [(&str, &str); 2] = [
    ("-Cllvm-args=-opt-disable=float2int", "In LLVM 22 this pass can get `587.0 - 587.0 == 0.0` wrong."),
    (
        "-Cllvm-args=-hoist-runtime-checks=false",
        "Tested for a whole nest, the columns of one array seem to overlap, and no vector code runs.",
    ),
];

pub fn write_under(path: &Path, bytes: &[u8]) -> Outcome {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Failure::io("write", path))?;
    oxyc_support::output::write(path, bytes)
}

/// It runs in a temporary folder, so that no project's toolchain file picks another compiler for one step.
pub fn rustc(folder: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(folder).args(["--edition=2024", "-Cpanic=abort", "-Cembed-bitcode=no"]);
    command
}

/// Returns what it prints. Its warnings are shown under `-v`.
pub fn run(build: &Build, command: &mut Command) -> Outcome<Vec<u8>> {
    if build.verbose {
        eprintln!("{command:?}");
    }
    let name = command.get_program().display().to_string();
    let output = timing::phase("rustc", || command.output()).map_err(|error| {
        Failure::Error(format!("cannot run {name}, which the Rust back end needs: {error}"))
    })?;
    if build.verbose || !output.status.success() {
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
    }
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Failure::Error(format!("{name} failed; it must be Rust {} or later", RUST_VERSION))),
    }
}
