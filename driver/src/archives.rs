//! Libraries: where the linker finds them, and the members of archives.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::read::archive::ArchiveFile;
use oxyc_support::failure::{Failure, Outcome};

use crate::arguments::Build;
use crate::scratch::Scratch;

/// The system's own libraries, which know nothing of a Fortran program.
const SYSTEM_LIBRARIES: &[&str] = &["m", "c", "pthread", "dl", "rt", "gfortran"];

/// What the linker takes for `-lNAME`.
pub enum Library {
    Archive(PathBuf),
    Shared(PathBuf),
    System,
    NotFound,
}

/// One for each `-l`.
pub fn libraries(build: &Build) -> Vec<Library> {
    let is_static = build.link_flag.iter().any(|flag| flag == "-static");
    let compiler_dirs = LazyCell::new(compiler_dirs);
    let library = |name: &String| {
        let files = match name.strip_prefix(':') {
            Some(file) => vec![file.to_owned()],
            None if is_static => vec![format!("lib{name}.a")],
            None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        let find = |dirs: &[PathBuf]| {
            dirs.iter().flat_map(|dir| files.iter().map(|file| dir.join(file))).find(|path| path.is_file())
        };
        let is_system = SYSTEM_LIBRARIES.contains(&name.as_str());
        let found = find(&build.library_dirs).or_else(|| if is_system { None } else { find(&compiler_dirs) });
        match found {
            Some(path) if path.extension().is_some_and(|extension| extension == "a") => {
                Library::Archive(path)
            }
            _ if is_system => Library::System,
            Some(path) => Library::Shared(path),
            None => Library::NotFound,
        }
    };
    build.libraries.iter().map(library).collect()
}

/// The folders that `cc` has the linker search after the `-L` ones. They include `LIBRARY_PATH`.
fn compiler_dirs() -> Vec<PathBuf> {
    let output = Command::new("cc").arg("-print-search-dirs").env("LC_ALL", "C").output();
    let listing = output.map(|output| output.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    listing
        .lines()
        .filter_map(|line| line.strip_prefix("libraries: ="))
        .flat_map(std::env::split_paths)
        .collect()
}

/// Shows `visit` the name and contents of each member. It is false if the file is no archive.
pub fn members(path: &Path, bytes: &[u8], mut visit: impl FnMut(&str, &[u8]) -> Outcome) -> Outcome<bool> {
    let Ok(archive) = ArchiveFile::parse(bytes) else { return Ok(false) };
    let damaged = |error| Failure::Error(format!("{} is damaged: {error}", path.display()));
    for member in archive.members() {
        let member = member.map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name());
        if member.is_thin() {
            let file = path.with_file_name(&*name);
            visit(&name, &fs::read(&file).map_err(Failure::io("read", &file))?)?;
        } else {
            visit(&name, member.data(bytes).map_err(damaged)?)?;
        }
    }
    Ok(true)
}

/// `--whole-archive`: puts the members of those archives among the inputs, in a folder that must outlive the link.
pub fn unpack_whole_archives(build: &mut Build) -> Outcome<Option<Scratch>> {
    let mut paths = build.linker.whole_archive_files.clone();
    if !build.linker.whole_archive_libraries.is_empty() {
        for (name, library) in build.libraries.iter().zip(libraries(build)) {
            match library {
                Library::Archive(path) if build.linker.whole_archive_libraries.contains(name) => {
                    paths.push(path)
                }
                _ => {}
            }
        }
    }
    if paths.is_empty() {
        return Ok(None);
    }
    let scratch = Scratch::new()?;
    let file_name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    for path in &paths {
        members(path, &fs::read(path).map_err(Failure::io("read", path))?, |member, bytes| {
            let name = format!("{}-{}-{}", build.inputs.len(), file_name(path), file_name(Path::new(member)));
            scratch.write(&name, bytes).map(|object| build.inputs.push(object))
        })?;
    }
    Ok(Some(scratch))
}
