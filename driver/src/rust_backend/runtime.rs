//! The runtime's source, which `oxyc` carries, and its compiled form, which is kept in the user's cache.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::originals::digest;

use super::rustc::{run, rustc, write_under};
use crate::arguments::Build;
use crate::scratch::Scratch;

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../runtime/src");

const FLAGS: &[&str] = &[
    "--crate-name=oxyc_runtime",
    "--crate-type=rlib,staticlib",
    "-Copt-level=3",
    "-Clto=off",
    "--cap-lints=allow",
];

/// Each source file's path under `src`, and its text.
pub fn source() -> Vec<(&'static Path, &'static [u8])> {
    let (mut files, mut folders) = (Vec::new(), vec![&SOURCE]);
    while let Some(folder) = folders.pop() {
        files.extend(folder.files().map(|file| (file.path(), file.contents())));
        folders.extend(folder.dirs());
    }
    files.sort();
    files
}

pub fn cache() -> Outcome<PathBuf> {
    let advice = "the Rust back end keeps its runtime there, or under XDG_CACHE_HOME if that is set";
    let folder =
        dirs::cache_dir().ok_or(Failure::Error(format!("there is no home folder; {advice}")))?.join("oxyc");
    match fs::create_dir_all(&folder) {
        Ok(()) => Ok(folder),
        Err(error) => Err(Failure::Error(format!("cannot make {}: {error}; {advice}", folder.display()))),
    }
}

/// The runtime as the user's `rustc` compiles it.
pub struct Runtime {
    folder: PathBuf,
}

impl Runtime {
    /// Compiles it, the first time that this source meets this `rustc`.
    pub fn get(build: &Build) -> Outcome<Runtime> {
        let scratch = Scratch::new()?;
        let version = run(build, rustc(scratch.path()).arg("-vV"))?;
        let parts =
            source().into_iter().map(|(_, text)| text).chain(FLAGS.iter().map(|flag| flag.as_bytes()));
        let cache = cache()?;
        let runtime =
            Runtime { folder: cache.join(format!("runtime-{}", digest(parts.chain([&version[..]])))) };
        if runtime.is_built() {
            return Ok(runtime);
        }

        // Under `make -j`, one process compiles it and the others wait.
        let lock = runtime.folder.with_extension("lock");
        let lock = File::create(&lock)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(Failure::io("lock", &lock))?;
        if !runtime.is_built() {
            for (path, text) in source() {
                write_under(&scratch.path().join("runtime/src").join(path), text)?;
            }
            let draft = tempfile::tempdir_in(&cache).map_err(Failure::io("write in", &cache))?;
            run(
                build,
                rustc(scratch.path())
                    .arg("runtime/src/lib.rs")
                    .args(FLAGS)
                    .arg("--out-dir")
                    .arg(draft.path()),
            )?;
            fs::create_dir_all(&runtime.folder).map_err(Failure::io("write", &runtime.folder))?;
            for file in [runtime.library(), runtime.archive()] {
                let built = draft.path().join(file.file_name().unwrap_or_default());
                fs::rename(built, &file).map_err(Failure::io("write", &file))?;
            }
        }
        drop(lock);
        Ok(runtime)
    }

    fn is_built(&self) -> bool {
        self.library().is_file() && self.archive().is_file()
    }

    fn library(&self) -> PathBuf {
        self.folder.join("liboxyc_runtime.rlib")
    }

    /// The runtime and Rust's standard library, for the linker.
    pub fn archive(&self) -> PathBuf {
        self.folder.join("liboxyc_runtime.a")
    }

    /// The value of `--extern`.
    pub fn dependency(&self) -> OsString {
        OsString::from_iter(["oxyc_runtime=".as_ref(), self.library().as_os_str()])
    }
}
