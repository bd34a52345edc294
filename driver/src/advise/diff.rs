//! The advisor's changes as a patch for `git apply`.

use std::fs;
use std::path::{Path, PathBuf};

use similar::{Algorithm, ChangeTag};

use super::patch::Patch;

/// Git patches nothing outside the folder that it runs in, and follows no link. So files go by their real
/// names, from a folder that holds them all. If that is not the current one, the user is told.
pub fn of(patches: &[Patch]) -> Vec<u8> {
    let here = std::env::current_dir().unwrap_or_default();
    let paths: Vec<PathBuf> =
        patches.iter().map(|patch| fs::canonicalize(&patch.path).unwrap_or(here.join(&patch.path))).collect();
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let around = paths.iter().take(1).flat_map(|path| path.ancestors().skip(1));
    let repository = around.filter(holds_all).find(|folder| folder.join(".git").exists());
    let base = (Some(here.as_path()).filter(holds_all).or(repository))
        .or(here.ancestors().find(holds_all))
        .unwrap_or(Path::new("/"));
    if base != here {
        eprintln!("oxyc: note: run `git apply` in {}, where the names in this patch start", base.display());
    }
    let diffs = patches.iter().zip(&paths);
    diffs.flat_map(|(patch, path)| unified(patch, path.strip_prefix(base).unwrap_or(path))).collect()
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Byte for byte, whatever the file's encoding and line ends.
fn unified(patch: &Patch, path: &Path) -> Vec<u8> {
    let header = |side: &str| {
        let name = format!("{side}/{}", path.display());
        // Git's quoting is C's. A tab marks the end of a name with blanks.
        if name.contains(['"', '\\', '\t', '\n']) {
            format!("{name:?}")
        } else if name.contains(' ') {
            name + "\t"
        } else {
            name
        }
    };
    let mut diff = format!("--- {}\n+++ {}\n", header("a"), header("b")).into_bytes();
    let (old, new) = (lines(&patch.old), lines(&patch.new));
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), 3) {
        diff.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old[..], &new[..])) {
            diff.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            diff.extend(change.value());
            if !diff.ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}
