//! Version 3, for a file that uses modules from other files. It adds their module files to an entry of version 2,
//! since the link may not take the object of a module that has only constants, types and interfaces.
//!
//! The module files are framed as the body of version 2 is, and that entry follows.

use oxyc_support::failure::Outcome;

use super::stored::StoredFile;
use super::v2;
use crate::arguments::Build;
use crate::load::{Loaded, SourceFile};

pub const VERSION: u8 = 3;

/// The name and contents of each.
type ModuleFiles = Vec<(String, Vec<u8>)>;

/// The entry of a file that has been compiled by itself, with no errors. It is of version 2 if that is enough.
pub fn encode(build: &Build, file: &SourceFile, loaded: &Loaded) -> Outcome<Vec<u8>> {
    let read = loaded.includes.iter().filter(|((_, from), _)| from.is_empty());
    let modules: ModuleFiles = read.map(|((name, _), (_, bytes))| (name.clone(), bytes.clone())).collect();
    let head = if modules.is_empty() { Vec::new() } else { v2::framed(VERSION, &modules) };
    Ok([head, v2::encode(build, file, loaded)?].concat())
}

pub fn decode(bytes: &[u8]) -> Option<(StoredFile, &[u8])> {
    let (modules, rest): (ModuleFiles, _) = v2::unframed(bytes)?;
    let (mut stored, rest) = v2::decode(rest)?;
    stored
        .includes
        .extend(modules.into_iter().map(|(name, bytes)| ((name.clone(), String::new()), (name, bytes))));
    Some((stored, rest))
}
