//! Version 1, which holds the source and its included files as text.

use std::collections::BTreeMap;

use oxyc_ir::source::Original;
use oxyc_support::originals;
use serde::Deserialize;

use super::stored::{self, StoredFile};
use crate::flags::CodeFlags;
use crate::load::{Form, SourceFile};

pub const VERSION: u8 = 1;

#[derive(Deserialize)]
struct Body {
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

pub fn decode(bytes: &[u8]) -> Option<(StoredFile, &[u8])> {
    let (body, rest) = postcard::take_from_bytes::<Body>(&bytes[1..]).ok()?;
    let Body { name, text, includes, has_directives, .. } = body;
    let switches = [
        (body.unfused, "-ffp-contract=off"),
        (body.debug, "-g"),
        (body.check, "--check"),
        (body.auto, "--auto"),
        (body.rust, "--backend=rust"),
    ];
    // These had no effect on what the text means.
    let is_kept = |feature: &&String| !["openmp", "openacc", "no-pad-source"].contains(&feature.as_str());
    let words = (body.features.iter().filter(is_kept).map(|feature| format!("-f{feature}")))
        .chain(body.level.map(|level| format!("-O{level}")))
        .chain(body.cpu.map(|cpu| format!("-march={cpu}")))
        .chain(switches.iter().filter(|each| each.0).map(|each| each.1.to_owned()));
    let build = stored::command(&words.collect::<Vec<_>>());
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
    Some((StoredFile { file, includes, flags, has_directives, source_bytes }, rest))
}
