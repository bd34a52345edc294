//! One source file of a link-time section, in the terms that every version is read into.

use crate::arguments::{Backend, Build};
use crate::flags::{self, CodeFlags};
use crate::load::{Includes, SourceFile};

#[derive(Debug)]
pub struct StoredFile {
    pub file: SourceFile,
    pub includes: Includes,
    pub flags: CodeFlags,
    pub has_directives: bool,
    /// The size of the source that was compiled.
    pub source_bytes: usize,
}

/// The flags that an object keeps, as a command line spells them.
pub fn words(build: &Build) -> Vec<String> {
    let switches = [
        (build.debug, "-g"),
        (build.check, "--check"),
        (build.trust_clauses, "--trust-clauses"),
        (build.auto, "--auto"),
        (build.source.reorder_sums, "--reorder-sums"),
        (build.uses_rust(), "--backend=rust"),
    ];
    let mut words: Vec<_> = switches.iter().filter(|each| each.0).map(|each| each.1.to_owned()).collect();
    words.extend(build.level.map(|level| format!("-O{level}")));
    words.extend(build.processor.iter().map(|flag| format!("-m{flag}")));
    // A prefix map names folders that the user wants left out.
    let is_kept = |feature: &&String| !feature.contains("prefix-map=") && !feature.ends_with("time-report");
    let features = build.source.features.iter().filter(is_kept);
    words.extend(features.map(|feature| format!("-f{feature}")));
    words
}

/// The command line of those words. A flag that is refused now was ignored when the object was made, and stays so.
pub fn command(words: &[String]) -> Build {
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let after = |start| words.iter().filter_map(move |word| word.strip_prefix(start)).map(str::to_owned);
    let mut build = Build {
        level: after("-O").find_map(|level| level.parse().ok()),
        processor: after("-m").filter(|flag| flags::is_known_machine_flag(flag)).collect(),
        debug: has("-g"),
        check: has("--check"),
        trust_clauses: has("--trust-clauses"),
        auto: has("--auto"),
        backend: Some(if has("--backend=rust") { Backend::Rust } else { Backend::Llvm }),
        ..Build::default()
    };
    build.source.reorder_sums = has("--reorder-sums");
    build.source.features =
        after("-f").filter(|feature| flags::dialect(std::slice::from_ref(feature)).is_ok()).collect();
    build
}
