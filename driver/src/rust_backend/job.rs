//! A program on its way through the Rust emitter and `rustc`.

use std::fs;

use oxyc_ir::source::Sources;
use oxyc_ir::{Program, timing};
use oxyc_passes::pipeline;
use oxyc_passes::target::Target;
use oxyc_rust as rust;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::originals::digest;

use super::runtime::{self, Runtime};
use super::rustc::{LLVM_FLAGS, run, rustc, write_under};
use crate::arguments::{Build, Stage};
use crate::link_section;
use crate::scratch::Scratch;

/// The entry that the C library calls, since `oxyc` links the executable itself.
const C_MAIN: &str = "\n#[unsafe(export_name = \"main\")]\nextern \"C\" fn c_main() -> ! {\n    main()\n}\n";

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
    pub(super) fn emit(&self) -> rust::Crate {
        let options = rust::Options {
            for_rust_callers: self.build.emit == Some(Stage::Rust) && self.program.main().is_none(),
            fuses_from: 2 + u8::from(self.build.emit.is_some()),
            owns_commons: self.owns_commons,
            lists_lines: self.debug,
        };
        timing::phase("emit Rust", || rust::emit(self.program, self.sources, &options))
    }

    /// The program as one object, which needs [`Runtime::archive`].
    pub fn object(&self, runtime: &Runtime, section: Option<Vec<u8>>) -> Outcome<Vec<u8>> {
        let scratch = Scratch::new()?;
        let mut files = self.emit().files;
        let root = &mut files[0].1;
        if self.program.main().is_some() {
            root.push_str(C_MAIN);
        }
        if let Some(section) = section {
            scratch.write("section", &section)?;
            let lines = format!(
                ".pushsection {},\"e\",@progbits\n.incbin \"section\"\n.popsection",
                link_section::NAME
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
}
