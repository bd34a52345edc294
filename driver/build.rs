//! Builds the runtime as the static library that `oxyc` carries and links into every program.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=../runtime/src");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let archive = out.join("liboxyc_runtime.a");
    if cfg!(clippy) {
        // Linting needs the file to exist, and nothing in it.
        return std::fs::write(&archive, []).expect("OUT_DIR is writable");
    }
    let mut rustc = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"));
    rustc.args(["../runtime/src/lib.rs", "--crate-name=oxyc_runtime", "--crate-type=staticlib"]);
    rustc.args(["--edition=2024", "--cap-lints=allow", "-Cpanic=abort", "-o"]).arg(&archive);
    if env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        rustc.args(["-Copt-level=3", "-Clto=fat", "-Ccodegen-units=1"]);
    } else {
        rustc
            .args(["-Copt-level=2", "-Clto=off"])
            .arg(format!("-Cincremental={}", out.join("incremental").display()));
    }
    run(&mut rustc);
    // The standard library's debug information and bitcode would be most of what each link reads.
    run(Command::new("objcopy").args(["--strip-debug", "-R", ".llvmbc", "-R", ".llvmcmd"]).arg(&archive));
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}
