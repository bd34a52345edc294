//! The advisor's edits, made to bytes and to files.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use oxyc_analysis::advisor::Edit;
use oxyc_frontend::source::{FileId, Sources, Span};
use similar::{Algorithm, ChangeTag};
use tempfile::NamedTempFile;

use crate::failure::{Failure, Outcome};

pub struct Patch {
    path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
}

/// Makes edits, which are in order, at the offsets that `locate` gives for those of their spans.
fn splice<'e>(old: &[u8], edits: impl Iterator<Item = &'e Edit>, locate: impl Fn(u32) -> usize) -> Vec<u8> {
    let (mut new, mut done) = (Vec::new(), 0);
    for edit in edits {
        let start = locate(edit.span.start).max(done);
        new.extend(&old[done..start]);
        new.extend(edit.text_in(old, start).bytes());
        done = locate(edit.span.end).max(start);
    }
    new.extend(&old[done..]);
    new
}

/// Edits the very text that was compiled.
pub fn in_place(bytes: &[u8], file: FileId, edits: &[Edit]) -> Vec<u8> {
    splice(bytes, edits.iter().filter(|edit| edit.span.file == file), |offset| offset as usize)
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// The changes to the files on disk. Edits go by line and column, which the preprocessor keeps.
pub fn of_files(sources: &Sources, edits: &[Edit]) -> Outcome<Vec<Patch>> {
    let patch = |edits: &[Edit]| {
        let file = edits[0].span.file;
        let path = PathBuf::from(sources.name(file));
        let old = fs::read(&path).map_err(Failure::io("read", &path))?;
        let ends = old.iter().enumerate().filter(|&(_, &byte)| byte == b'\n').map(|(at, _)| at + 1);
        let starts: Vec<usize> = std::iter::once(0).chain(ends).collect();
        let locate = |start| {
            let (line, column) = sources.line_column(Span { file, start, end: start });
            starts.get(line.saturating_sub(1)).map_or(old.len(), |start| old.len().min(start + column - 1))
        };
        let was_preprocessed = sources.bytes(file).starts_with(b"# ");
        let replaced =
            |edit: &Edit| sources.bytes(file)[edit.span.start as usize..edit.span.end as usize].trim_ascii();
        let is_there = |edit: &Edit| {
            old.get(locate(edit.span.start)..locate(edit.span.end)).map(<[u8]>::trim_ascii)
                == Some(replaced(edit))
        };
        if !(old == sources.bytes(file) || was_preprocessed && edits.iter().all(is_there)) {
            return Err(Failure::Error(format!(
                "{} is not the text that was compiled, so it cannot be patched",
                path.display()
            )));
        }
        let new = splice(&old, edits.iter(), locate);
        Ok(Patch { path, old, new })
    };
    edits.chunk_by(|a, b| a.span.file == b.span.file).map(patch).collect()
}

impl Patch {
    /// In the unified format, byte for byte whatever the file's encoding and line ends.
    pub fn diff(&self) -> Vec<u8> {
        let here = std::env::current_dir().unwrap_or_default();
        let path = self.path.strip_prefix(&here).or(self.path.strip_prefix(".")).unwrap_or(&self.path);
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
        let (old, new) = (lines(&self.old), lines(&self.new));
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

    /// The new text in a file beside the old one, and the path that it is to take. A link is followed.
    fn draft(&self) -> std::io::Result<(NamedTempFile, PathBuf)> {
        let real = fs::canonicalize(&self.path)?;
        let permissions = File::options().append(true).open(&real)?.metadata()?.permissions();
        let mut draft = NamedTempFile::with_prefix_in(".oxyc", real.parent().unwrap_or(Path::new("/")))?;
        draft.write_all(&self.new)?;
        draft.as_file().set_permissions(permissions)?;
        draft.as_file().sync_all()?;
        Ok((draft, real))
    }
}

/// Replaces the files, once all the new ones have been written.
pub fn write(patches: &[Patch]) -> Outcome {
    let drafts = patches.iter().map(|patch| patch.draft().map_err(Failure::io("write", &patch.path)));
    for (draft, path) in drafts.collect::<Outcome<Vec<_>>>()? {
        draft.persist(&path).map_err(|failed| Failure::io("write", &path)(failed.error))?;
    }
    Ok(())
}
