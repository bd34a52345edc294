//! The advisor's edits, made to bytes and to files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use oxyc_analysis::advisor::Edit;
use oxyc_frontend::tokens;
use oxyc_ir::source::{self, FileId, Sources, Span};
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::output;
use tempfile::NamedTempFile;

pub struct Patch {
    pub path: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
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

/// Edits the very text that was compiled. Line markers keep each line's number as it is on disk.
pub fn in_place(sources: &Sources, file: FileId, edits: &[Edit]) -> Vec<u8> {
    let marked = |edit: &Edit| {
        let (after, mut edit) = (Span { start: edit.span.end, ..edit.span }, edit.clone());
        if let (line, 1) = sources.line_column(after) {
            edit.text += &tokens::marker(sources.origin(after), line);
        }
        edit
    };
    let own: Vec<_> = edits.iter().filter(|edit| edit.span.file == file).map(marked).collect();
    splice(sources.bytes(file), own.iter(), |offset| offset as usize)
}

/// The changes to the files on disk. Edits go by line and column, which the preprocessor keeps.
pub fn of_files(sources: &Sources, edits: &[Edit]) -> Outcome<Vec<Patch>> {
    let patch = |edits: &[Edit]| {
        let file = edits[0].span.file;
        let path = PathBuf::from(sources.name(file));
        let old = fs::read(&path).map_err(Failure::io("read", &path))?;
        let line_end = source::line_end(&old);
        let ends = old.iter().enumerate().filter(|&(_, &byte)| byte == line_end).map(|(at, _)| at + 1);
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
        if !(old == sources.as_given(file) || was_preprocessed && edits.iter().all(is_there)) {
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

/// A file that is ready to be written over, with a copy of its old text beside it.
struct Opened<'a> {
    patch: &'a Patch,
    file: File,
    backup: NamedTempFile,
}

impl Patch {
    fn open(&self) -> io::Result<Opened<'_>> {
        let (file, real) = (File::options().write(true).open(&self.path)?, fs::canonicalize(&self.path)?);
        let mut backup = NamedTempFile::with_prefix_in(".oxyc", output::folder_of(&real))?;
        backup.as_file_mut().write_all(&self.old)?;
        backup.as_file().sync_all()?;
        Ok(Opened { patch: self, file, backup })
    }
}

impl Opened<'_> {
    fn fill(&self, text: &[u8]) -> io::Result<()> {
        self.file.write_all_at(text, 0)?;
        self.file.set_len(text.len() as u64)?;
        self.file.sync_all()
    }

    /// Puts the old text back, or else keeps its copy and says where that is.
    fn restore(mut self) -> Option<String> {
        self.fill(&self.patch.old).err()?;
        self.backup.disable_cleanup(true);
        Some(format!(
            "; the old text of {} is in {}",
            self.patch.path.display(),
            self.backup.path().display()
        ))
    }
}

/// Changes all of the files or none. Each is written in place, so that it keeps its links, owner and permissions.
pub fn write(patches: &[Patch]) -> Outcome {
    let opened = patches.iter().map(|patch| patch.open().map_err(Failure::io("write", &patch.path)));
    let mut opened = opened.collect::<Outcome<Vec<_>>>()?;
    for index in 0..opened.len() {
        if let Err(error) = opened[index].fill(&patches[index].new) {
            let kept: String = opened.drain(..=index).filter_map(Opened::restore).collect();
            return Err(Failure::Error(format!(
                "cannot write {}: {error}{kept}",
                patches[index].path.display()
            )));
        }
    }
    Ok(())
}
