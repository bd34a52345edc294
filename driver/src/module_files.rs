//! Writing module files, where `-J` says.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use oxyc_ir::source::Sources;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::{extensions, originals, output};

use crate::arguments::SourceFlags;
use crate::load::SourceFile;
use crate::search::{self, CARRIES, NEEDS, Search};

/// Writes one for each module in a source, and gives their paths. A file that would not change is left untouched, so
/// that `make` rebuilds no user of the module.
pub fn write(file: &SourceFile, flags: &SourceFlags) -> Outcome<Vec<PathBuf>> {
    if extensions::is_ir(file.name.as_ref()) {
        return Ok(Vec::new());
    }
    let mut sources = Sources::default();
    let id = sources.add(file.name.clone(), file.bytes.clone());
    let mut include = |name: &str, from: &str| search::find_include(name, from, &flags.include_dirs);
    let mut paths = Vec::new();
    for (name, bytes) in oxyc_frontend::module_files(&mut sources, id, &file.options()?, &mut include) {
        let path = flags.module_dir.clone().unwrap_or_default().join(name);
        if !fs::read(&path).is_ok_and(|old| search::split(&old).0 == bytes) {
            output::write(&path, &bytes)?;
        }
        paths.push(path);
    }
    Ok(paths)
}

/// Ends a module file with what it needs of others, whose own parts have all been written.
pub fn append_needs(path: &Path, mut search: Search) -> Outcome {
    let old = fs::read(path).map_err(Failure::io("read", path))?;
    let own = search::split(&old).0;
    let folder = |path: &Path| Some(fs::canonicalize(path).ok()?.parent()?.to_owned());
    let (mut due, mut seen) =
        (Vec::from_iter(search::uses(own).into_iter().map(|name| (name, true))), HashSet::new());
    let (mut all, mut carried) = (Vec::new(), String::new());
    while let Some((name, is_ours)) = due.pop() {
        let Some((found, bytes)) = seen.insert(name.clone()).then(|| search.find(&name)).flatten() else {
            continue;
        };
        // One in the same folder is found where this one is, and carries what it needs itself.
        let is_carried = is_ours && folder(found.as_ref()) != folder(path);
        if is_carried {
            carried += &format!("{CARRIES}{name} ");
            bytes.iter().for_each(|byte| _ = write!(carried, "{byte:02x}"));
            carried.push('\n');
        }
        due.extend(search::uses(&bytes).into_iter().map(|name| (name, is_carried)));
        all.extend(bytes);
    }
    let needs = if all.is_empty() {
        String::new()
    } else {
        format!("{NEEDS}{}\n{carried}", originals::checksum(&all))
    };
    let new = [own, needs.as_bytes()].concat();
    if new == old { Ok(()) } else { output::write(path, &new) }
}

/// Whether a source has the word that starts a module. Most that define none need not be parsed to see that.
pub fn may_define_one(file: &SourceFile) -> bool {
    file.bytes.windows(6).any(|word| word.eq_ignore_ascii_case(b"module"))
}
