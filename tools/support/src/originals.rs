//! Source files on disk. Objects, executables and traces hold only their names and checksums.

use std::fs;
use std::path::{Path, PathBuf};

use oxyc_ir::source::{self, Original};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// In hexadecimal.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    parts.into_iter().for_each(|part| hash.update(part));
    hash.finalize().iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

/// Without their ends, of whatever kind.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let end = source::line_end(text);
    let lines = text.strip_suffix(&[end]).unwrap_or(text).split(move |&byte| byte == end);
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// A copy with other line ends has the same checksum.
pub fn checksum(text: &[u8]) -> String {
    digest(lines(text).flat_map(|line| [line, b"\n"]))
}

/// The current folder, as `-ffile-prefix-map=OLD=NEW` and its kin have it recorded.
pub fn folder(features: &[String]) -> String {
    let here = std::env::current_dir().unwrap_or_default().display().to_string();
    let maps = features.iter().rev().filter_map(|feature| {
        feature
            .strip_prefix("file-prefix-map=")
            .or(feature.strip_prefix("debug-prefix-map="))?
            .rsplit_once('=')
    });
    let mut mapped = maps.filter_map(|(old, new)| Some(format!("{new}{}", here.strip_prefix(old)?)));
    mapped.next().unwrap_or_else(|| here.clone())
}

/// The file that a text was read from, and those that the preprocessor's line markers name in it.
pub fn of_text(name: &str, text: &[u8], folder: &str) -> Vec<Original> {
    let mut names = vec![name.to_owned()];
    for (_, marked) in lines(text).filter_map(source::line_marker) {
        names.extend((!names.contains(&marked)).then_some(marked));
    }
    let original = |name: String| {
        let checksum = checksum(&read(Path::new(&name))?);
        Some(Original { name, folder: folder.to_owned(), checksum })
    };
    names.into_iter().filter_map(original).collect()
}

/// A pipe or a device cannot be read twice, and may never end.
fn read(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

/// Where it was when it was compiled.
pub fn path(original: &Original) -> PathBuf {
    Path::new(&original.folder).join(&original.name)
}

pub enum Search {
    Found(PathBuf, Vec<u8>),
    /// There is a file of that name, with other contents.
    Changed(PathBuf),
    Missing,
}

/// Looks where the file was compiled, in the current folder and in those `nearby`. Then it tries what the user has
/// `named`: any file, and in a folder each file of that name, at any depth.
pub fn find(original: &Original, nearby: &[&Path], named: &[PathBuf]) -> Search {
    let name = Path::new(&original.name);
    let last = Path::new(name.file_name().unwrap_or_default());
    let folders = [Path::new("")].into_iter().chain(nearby.iter().copied());
    let near = folders.flat_map(|folder| [folder.join(name), folder.join(last)]);
    let has_name = |path: &Path| path.file_name() == name.file_name();
    let walk = named.iter().flat_map(|root| WalkDir::new(root).sort_by_file_name()).flatten();
    let told =
        walk.filter(|entry| entry.depth() == 0 || has_name(entry.path())).map(|entry| entry.into_path());
    let mut search = Search::Missing;
    for path in [path(original)].into_iter().chain(near).chain(told) {
        match read(&path) {
            Some(text) if checksum(&text) == original.checksum => return Search::Found(path, text),
            Some(_) if has_name(&path) && !original.checksum.is_empty() => search = Search::Changed(path),
            _ => {}
        }
    }
    search
}
