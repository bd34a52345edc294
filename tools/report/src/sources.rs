//! Finds the source of a traced program on disk.

use std::path::{Path, PathBuf};

use oxyc_ir::source::Original;
use oxyc_runtime::trace::program::Program;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::originals::{self, Search};
use oxyc_support::output;

#[derive(Default)]
pub struct Sources {
    /// The files that have a source's name, changed or not.
    pub paths: Vec<PathBuf>,
    /// A sentence on each source that cannot be shown.
    pub notes: Vec<String>,
}

/// Fills in the lines of the program's files. `named` are the files and folders that the user gave.
pub fn find(program: &mut Program, trace: &Path, named: &[PathBuf]) -> Outcome<Sources> {
    named.iter().try_for_each(|path| path.metadata().map(drop).map_err(Failure::io("read", path)))?;
    let mut sources = Sources::default();
    for file in program.files.iter_mut().filter(|file| file.lines.is_empty()) {
        let original = Original {
            name: file.name.clone(),
            folder: file.folder.clone(),
            checksum: file.checksum.clone(),
        };
        let fault = match originals::find(&original, &[output::folder_of(trace)], named) {
            Search::Found(path, text) => {
                let line = |line: &[u8]| {
                    String::from_utf8_lossy(line).trim_start_matches('\u{feff}').trim_end().to_owned()
                };
                file.lines = originals::lines(&text).map(line).collect();
                sources.paths.push(path);
                continue;
            }
            Search::Changed(path) => {
                sources.paths.push(path);
                "has changed since it was compiled"
            }
            Search::Missing if file.checksum.is_empty() => {
                sources
                    .notes
                    .push(format!("{} has no checksum on record, so its text is not shown", file.name));
                continue;
            }
            Search::Missing => "was not found",
        };
        sources.notes.push(format!(
            "{} {fault}, so its text is not shown; --source names a folder that holds it as it was",
            file.name
        ));
    }
    Ok(sources)
}
