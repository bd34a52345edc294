//! Finding included files and module files.
//!
//! A module file from `oxyc` ends in comments about the others that it needs. They give a checksum of them all, so that
//! it changes when they do. They also carry those from other folders, which its users may not be told of.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use oxyc_frontend::USES;

/// Starts the first of those lines.
pub const NEEDS: &str = "! needs ";
/// Before a file's name, and its contents in hexadecimal.
pub const CARRIES: &str = "! carries ";

/// Looks beside the file `from`, then in the `-I` directories, then in the current one.
pub fn find_include(name: &str, from: &str, include_dirs: &[PathBuf]) -> Option<(String, Vec<u8>)> {
    let dirs = Path::new(from).parent().into_iter().chain(include_dirs.iter().map(PathBuf::as_path));
    let path = dirs.chain([Path::new("")]).map(|dir| dir.join(name)).find(|path| path.is_file())?;
    Some((path.display().to_string(), fs::read(&path).ok()?))
}

#[derive(Clone)]
pub struct Search<'a> {
    first_source: &'a str,
    include_dirs: &'a [PathBuf],
    /// What the files so far have carried, by name.
    carried: HashMap<String, (String, Vec<u8>)>,
}

impl<'a> Search<'a> {
    pub fn new(first_source: Option<&'a str>, include_dirs: &'a [PathBuf]) -> Self {
        Search { first_source: first_source.unwrap_or_default(), include_dirs, carried: HashMap::new() }
    }

    /// A module file's path, and its own part. It looks in the current directory, beside the first source, and then in the
    /// `-I` directories, as gfortran does.
    pub fn find(&mut self, name: &str) -> Option<(String, Vec<u8>)> {
        let on_disk =
            find_include(name, "", &[]).or_else(|| find_include(name, self.first_source, self.include_dirs));
        let Some((path, bytes)) = on_disk else { return self.carried.get(name).cloned() };
        let (own, rest) = split(&bytes);
        for (name, digits) in String::from_utf8_lossy(rest)
            .lines()
            .filter_map(|line| line.strip_prefix(CARRIES)?.split_once(' '))
        {
            let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
            let contents: Option<Vec<_>> = (0..digits.len()).step_by(2).map(byte).collect();
            self.carried
                .extend(contents.map(|contents| (name.to_owned(), (format!("{path}/{name}"), contents))));
        }
        Some((path, own.to_vec()))
    }
}

fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

/// A module file's own part, and its comments about the others.
pub fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(lines(bytes).take_while(|line| !line.starts_with(NEEDS.as_bytes())).map(<[u8]>::len).sum())
}

/// The files that an own part names.
pub fn uses(own: &[u8]) -> Vec<String> {
    let names =
        lines(own).next_back().and_then(|line| line.strip_prefix(USES.as_bytes())).unwrap_or_default();
    String::from_utf8_lossy(names).split_whitespace().map(str::to_owned).collect()
}
