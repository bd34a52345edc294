//! Version 1, which holds the source and its included files as text.

use std::collections::BTreeMap;

use oxyc_ir::source::Original;
use serde::Deserialize;

use super::Capsule;
use crate::flags::CodeFlags;
use crate::load::{Form, SourceFile};
use crate::originals;

pub const VERSION: u8 = 1;

#[derive(Deserialize)]
struct Stored {
    name: String,
    /// After preprocessing.
    text: Vec<u8>,
    features: Vec<String>,
    /// The path and contents, by the name in the `INCLUDE` line and the including file's.
    includes: BTreeMap<(String, String), (String, Vec<u8>)>,
    level: Option<u8>,
    cpu: Option<String>,
    unfused: bool,
    debug: bool,
    check: bool,
    auto: bool,
    rust: bool,
    has_directives: bool,
}

pub fn decode(bytes: &[u8]) -> Option<(Capsule, &[u8])> {
    let (stored, rest) = postcard::take_from_bytes::<Stored>(&bytes[1..]).ok()?;
    let Stored { name, text, includes, has_directives, .. } = stored;
    let switches = [
        (stored.unfused, "-ffp-contract=off"),
        (stored.debug, "-g"),
        (stored.check, "--check"),
        (stored.auto, "--auto"),
        (stored.rust, "--backend=rust"),
    ];
    // These had no effect on what the text means.
    let is_kept = |feature: &&String| !["openmp", "openacc", "no-pad-source"].contains(&feature.as_str());
    let words = (stored.features.iter().filter(is_kept).map(|feature| format!("-f{feature}")))
        .chain(stored.level.map(|level| format!("-O{level}")))
        .chain(stored.cpu.map(|cpu| format!("-march={cpu}")))
        .chain(switches.iter().filter(|each| each.0).map(|each| each.1.to_owned()));
    let build = super::command(&words.collect::<Vec<_>>());
    let (flags, source_bytes) = (CodeFlags::of(&build), text.len());
    let original =
        Original { name: name.clone(), folder: originals::folder(&[]), checksum: originals::checksum(&text) };
    let was_preprocessed = text.starts_with(b"# ");
    let file = SourceFile {
        name,
        bytes: text,
        features: build.source.features,
        flags: flags.unit.clone(),
        originals: Vec::from_iter((!was_preprocessed).then_some(original)),
        form: Form::Carried,
    };
    Some((Capsule { file, includes, flags, has_directives, source_bytes }, rest))
}
