//! Writing module files, where `-J` says.

use std::fs;
use std::path::PathBuf;

use oxyc_ir::source::Sources;
use oxyc_support::failure::Outcome;
use oxyc_support::{extensions, output};

use crate::arguments::SourceFlags;
use crate::load::{self, SourceFile};

/// Writes one for each module in a source, and gives their paths. A file that would not change is left untouched, so
/// that `make` rebuilds no user of the module.
pub fn write(file: &SourceFile, flags: &SourceFlags) -> Outcome<Vec<PathBuf>> {
    if extensions::is_ir(file.name.as_ref()) {
        return Ok(Vec::new());
    }
    let mut sources = Sources::default();
    let id = sources.add(file.name.clone(), file.bytes.clone());
    let mut include = |name: &str, from: &str| load::find_include(name, from, &flags.include_dirs);
    let mut paths = Vec::new();
    for (name, bytes) in oxyc_frontend::module_files(&mut sources, id, &file.options()?, &mut include) {
        let path = flags.module_dir.clone().unwrap_or_default().join(name);
        if !fs::read(&path).is_ok_and(|old| old == bytes) {
            output::write(&path, &bytes)?;
        }
        paths.push(path);
    }
    Ok(paths)
}

/// Whether a source has the word that starts a module. Most that define none need not be parsed to see that.
pub fn may_define_one(file: &SourceFile) -> bool {
    file.bytes.windows(6).any(|word| word.eq_ignore_ascii_case(b"module"))
}
