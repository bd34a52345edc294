//! Running commands under a time limit.

use std::env;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use wait_timeout::ChildExt;

/// Far above what any test needs, so that it catches only a hang.
const LIMIT: Duration = Duration::from_secs(300);

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the test suite lies in the workspace")
}

/// The compiler under test: `$OXYC`, or else the one that cargo builds from this checkout.
pub fn oxyc_path() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| match env::var_os("OXYC") {
        Some(path) => root().join(path),
        None => build_compiler(),
    });
    &PATH
}

fn build_compiler() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args([
        "build",
        "--quiet",
        "--package=oxyc",
        "--message-format=json-render-diagnostics",
    ]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    let output = cargo.output().expect("cargo runs");
    assert!(output.status.success(), "oxyc does not build:\n{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let executables =
        messages.flatten().filter_map(|message| message["executable"].as_str().map(PathBuf::from));
    executables.last().expect("cargo names the executable")
}

/// A command line for the compiler, which will run in `folder`.
pub fn oxyc(folder: &Path) -> Command {
    let mut command = Command::new(oxyc_path());
    command.current_dir(folder);
    command
}

/// What a command did. Each byte of output is one character, as in Latin-1.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn latin1(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| char::from(byte)).collect()
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Ran {
    run_within(command, stdin, LIMIT).unwrap_or_else(|| panic!("no answer from {command:?} in {LIMIT:?}"))
}

/// `None` if it had to be killed at the limit.
pub fn run_within(command: &mut Command, stdin: &[u8], limit: Duration) -> Option<Ran> {
    let (ran, ended) = run_at_most(command, stdin, limit);
    ended.then_some(ran)
}

/// What it did up to the limit, and whether it ended by itself.
pub fn run_at_most(command: &mut Command, stdin: &[u8], limit: Duration) -> (Ran, bool) {
    let [mut input, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().expect("a temporary file"));
    input.write_all(stdin).and_then(|()| input.rewind()).expect("the input is written");
    let copy = |file: &File| file.try_clone().expect("a second handle");
    command.stdin(input).stdout(copy(&stdout)).stderr(copy(&stderr));
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let status = child.wait_timeout(limit).expect("the child can be awaited");
    if status.is_none() {
        child.kill().and_then(|()| child.wait()).expect("the child can be ended");
    }
    let read = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("the output is read");
        latin1(&bytes)
    };
    let code = status.and_then(|status| status.code());
    (Ran { code, stdout: read(stdout), stderr: read(stderr) }, status.is_some())
}

/// Runs a command with no input, and panics unless it succeeds.
#[track_caller]
pub fn succeed(command: &mut Command) -> Ran {
    let ran = run(command, b"");
    assert_eq!(ran.code, Some(0), "{command:?}\n{}", ran.stderr);
    ran
}
