//! `@FILE` among the arguments.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;

use oxyc_support::failure::{Failure, Outcome};

const MOST_DEPTH: usize = 32;

/// Replaces each `@file` with the words in that file.
pub fn expand(words: impl IntoIterator<Item = OsString>) -> Outcome<Vec<OsString>> {
    expand_at(words, 0)
}

fn expand_at(words: impl IntoIterator<Item = OsString>, depth: usize) -> Outcome<Vec<OsString>> {
    let mut all = Vec::new();
    for word in words {
        let Some(name) = word.to_str().and_then(|text| text.strip_prefix('@')) else {
            all.push(word);
            continue;
        };
        if depth == MOST_DEPTH {
            return Err(Failure::Usage(format!("@{name} is more than {depth} response files deep")));
        }
        let text =
            fs::read(name).map_err(Failure::io("read", name))?.into_iter().filter(|&byte| byte != b'\r');
        let inner = shlex::bytes::split(&text.collect::<Vec<_>>())
            .ok_or_else(|| Failure::Usage(format!("@{name} has a quote that is not closed")))?;
        all.extend(expand_at(inner.into_iter().map(OsString::from_vec), depth + 1)?);
    }
    Ok(all)
}
