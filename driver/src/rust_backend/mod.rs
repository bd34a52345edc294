//! `--backend rust` and `--emit rust`.

mod folder;
mod project;
mod runtime;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use oxyc_ir::Program;
use oxyc_ir::source::Sources;
use oxyc_passes::pipeline;
use oxyc_passes::target::Target;
use oxyc_rust as rust;

use crate::capsule;
use crate::cli::{Build, Stage};
use crate::failure::{Failure, Outcome};
use crate::link::Scratch;
use crate::originals::digest;

pub use runtime::Runtime;

/// The entry that the C library calls, since `oxyc` links the executable itself.
const C_MAIN: &str = "\n#[unsafe(export_name = \"main\")]\nextern \"C\" fn c_main() -> ! {\n    main()\n}\n";

/// What `rustc` must tell LLVM, each with its reason.
const LLVM_FLAGS: [(&str, &str); 2] = [
    ("-Cllvm-args=-opt-disable=float2int", "In LLVM 22 this pass can get `587.0 - 587.0 == 0.0` wrong."),
    (
        "-Cllvm-args=-hoist-runtime-checks=false",
        "Tested for a whole nest, the columns of one array seem to overlap, and no vector code runs.",
    ),
];

pub struct Job<'a> {
    pub build: &'a Build,
    pub sources: &'a Sources,
    pub program: &'a Program,
    pub options: &'a pipeline::Options,
    pub debug: bool,
    /// Whether no other object names a `COMMON` block.
    pub owns_commons: bool,
}

impl Job<'_> {
    fn emit(&self) -> rust::Crate {
        let options = rust::Options {
            for_rust_callers: self.build.emit == Some(Stage::Rust) && self.program.main().is_none(),
            fuses_from: 2 + u8::from(self.build.emit.is_some()),
            owns_commons: self.owns_commons,
            lists_lines: self.debug,
        };
        rust::emit(self.program, self.sources, &options)
    }

    /// The program as one object, which needs [`Runtime::archive`].
    pub fn object(&self, runtime: &Runtime, capsule: Option<Vec<u8>>) -> Outcome<Vec<u8>> {
        let scratch = Scratch::new()?;
        let mut files = self.emit().files;
        let root = &mut files[0].1;
        if self.program.main().is_some() {
            root.push_str(C_MAIN);
        }
        if let Some(capsule) = capsule {
            scratch.write("capsule", &capsule)?;
            let lines = format!(
                ".pushsection {},\"e\",@progbits\n.incbin \"capsule\"\n.popsection",
                capsule::SECTION
            );
            root.push_str(&format!("\nstd::arch::global_asm!({lines:?});\n"));
        }
        // The debugger needs the source after the build.
        let folder = match self.debug {
            true => runtime::cache()?.join(format!("source-{}", digest(files.iter().map(|(_, text)| text)))),
            false => scratch.path().to_owned(),
        };
        for (name, text) in &files {
            write_under(&folder.join(name), text.as_bytes())?;
        }

        let mut rustc = rustc(scratch.path());
        rustc.arg(folder.join("lib.rs")).args(["--crate-name=program", "--crate-type=staticlib"]);
        rustc.args(["--emit=obj", "-o", "program.o", "-Ccodegen-units=1", "-Coverflow-checks=off"]);
        rustc.args(["-Cdebug-assertions=off", &format!("-Copt-level={}", self.options.level)]);
        rustc.args(Target::shared_by(self.program).map(|cpu| format!("-Ctarget-cpu={cpu}")));
        rustc.args(LLVM_FLAGS.map(|(flag, _)| flag));
        // The unused lanes of a vector could raise exceptions.
        rustc.args(self.program.has_traps().then_some("-Cno-vectorize-slp"));
        rustc.arg("--extern").arg(runtime.dependency());
        // The tests hold emitted code to its promise of no warnings.
        rustc.args(cfg!(debug_assertions).then_some("--deny=warnings"));
        if self.debug {
            // An instruction that was moved, or stands for several, gets a line near its own and not none.
            rustc.args([
                "-g",
                "-Cllvm-args=-pick-merged-source-locations",
                "-Cllvm-args=-use-unknown-locations=Disable",
            ]);
        } else {
            rustc.arg(format!("--remap-path-prefix={}=src", folder.display()));
        }
        run(self.build, &mut rustc)?;
        let object = scratch.path().join("program.o");
        fs::read(&object).map_err(Failure::io("read", object))
    }

    /// Writes the Cargo project, which links with `other_files` too.
    pub fn project(&self, other_files: &[PathBuf], destination: &Path) -> Outcome {
        folder::write(destination, &project::files(self, other_files)?)
    }
}

fn write_under(path: &Path, bytes: &[u8]) -> Outcome {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Failure::io("write", path))?;
    crate::output::write(path, bytes)
}

/// It runs in a temporary folder, so that no project's toolchain file picks another compiler for one step.
fn rustc(folder: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(folder).args(["--edition=2024", "-Cpanic=abort", "-Cembed-bitcode=no"]);
    command
}

/// Returns what it prints. Its warnings are shown under `-v`.
fn run(build: &Build, command: &mut Command) -> Outcome<Vec<u8>> {
    if build.verbose {
        eprintln!("{command:?}");
    }
    let name = command.get_program().display().to_string();
    let output = (command.output()).map_err(|error| {
        Failure::Error(format!("cannot run {name}, which the Rust back end needs: {error}"))
    })?;
    if build.verbose || !output.status.success() {
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
    }
    match output.status.success() {
        true => Ok(output.stdout),
        false => {
            Err(Failure::Error(format!("{name} failed; it must be Rust {} or later", project::RUST_VERSION)))
        }
    }
}
