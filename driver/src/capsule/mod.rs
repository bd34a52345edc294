//! What an object from `oxyc -c` carries beside its serial code, so that the link step can
//! compile the whole program again.
//!
//! A capsule's first byte is its version. Each version has a module whose types are its schema, in
//! postcard's encoding. Those types never change: a new need makes a new version.

mod v1;
mod v2;

use crate::cli::{Backend, Build};
use crate::flags::{self, CodeFlags};
use crate::load::{Includes, SourceFile};
pub use v2::encode;

/// It is marked `SHF_EXCLUDE`, so any linker leaves it out of executables.
pub const SECTION: &str = ".oxyc";

#[derive(Debug)]
pub struct Capsule {
    pub file: SourceFile,
    pub includes: Includes,
    pub flags: CodeFlags,
    pub has_directives: bool,
    /// The size of the source that was compiled.
    pub source_bytes: usize,
}

impl Capsule {
    /// A section holds several after `ld -r`. The error completes a sentence about the object.
    pub fn decode_all(mut bytes: &[u8]) -> Result<Vec<Capsule>, &'static str> {
        let mut capsules = Vec::new();
        while let Some(version) = bytes.first() {
            let decoded = match *version {
                v1::VERSION => v1::decode(bytes),
                v2::VERSION => v2::decode(bytes),
                _ => return Err("is damaged, or comes from a later version of oxyc"),
            };
            let (capsule, rest) = decoded.ok_or("is damaged")?;
            capsules.push(capsule);
            bytes = rest;
        }
        Ok(capsules)
    }
}

/// The flags that an object keeps, as a command line spells them.
fn words(build: &Build) -> Vec<String> {
    let switches = [
        (build.debug, "-g"),
        (build.check, "--check"),
        (build.auto, "--auto"),
        (build.uses_rust(), "--backend=rust"),
    ];
    let mut words: Vec<_> = switches.iter().filter(|each| each.0).map(|each| each.1.to_owned()).collect();
    words.extend(build.level.map(|level| format!("-O{level}")));
    words.extend(build.processor.iter().map(|flag| format!("-m{flag}")));
    // These name folders that the user wants left out.
    let features = build.source.features.iter().filter(|feature| !feature.contains("prefix-map="));
    words.extend(features.map(|feature| format!("-f{feature}")));
    words
}

/// The command line of those words. A flag that is refused now was ignored when the object was made, and stays so.
fn command(words: &[String]) -> Build {
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let after = |start| words.iter().filter_map(move |word| word.strip_prefix(start)).map(str::to_owned);
    let mut build = Build {
        level: after("-O").find_map(|level| level.parse().ok()),
        processor: after("-m").filter(|flag| flags::is_known_machine_flag(flag)).collect(),
        debug: has("-g"),
        check: has("--check"),
        auto: has("--auto"),
        backend: Some(if has("--backend=rust") { Backend::Rust } else { Backend::Llvm }),
        ..Build::default()
    };
    build.source.features =
        after("-f").filter(|feature| flags::dialect(std::slice::from_ref(feature)).is_ok()).collect();
    build
}
