//! Writing results: never over a source, and all at once or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write, stdout};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::extensions::is_fortran;
use crate::failure::{Failure, Outcome};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()))
}

/// Refuses an output that is one of `inputs`, or is named like Fortran source. `flag` is the one that names it.
pub fn check(flag: &str, output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Outcome {
    let Some(existing) = identity(output) else { return Ok(()) };
    let is_input = inputs.into_iter().any(|input| identity(input.as_ref()) == Some(existing));
    if is_input || is_fortran(output) || matches!(follow(output), Ok(Some(path)) if is_fortran(&path)) {
        let name = output.display();
        return Err(Failure::Usage(format!("{flag} {name} would overwrite a source or input file")));
    }
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// The name that a chain of symbolic links ends in, whether or not there is such a file yet. `None` for what must
/// stay what it is: a device, a pipe, or an open file such as `/dev/stdout`.
fn follow(output: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = output.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            let is_special = fs::metadata(&path).is_ok_and(|file| !file.is_file() && !file.is_dir());
            return Ok((!is_special).then_some(path));
        };
        if fs::canonicalize(folder_of(&path))?.starts_with("/proc") {
            return Ok(None);
        }
        path = folder_of(&path).join(target);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

/// Has `make` write a draft, and puts that in `output`'s place if it succeeds. Links are written through.
pub fn replace(output: &Path, make: impl FnOnce(&Path) -> Outcome) -> Outcome {
    let file = follow(output).map_err(Failure::io("write", output))?;
    let folder = file.as_deref().map_or_else(std::env::temp_dir, |file| folder_of(file).to_owned());
    let folder = TempDir::with_prefix_in(".oxyc", folder);
    let folder = folder.map_err(|error| Failure::io("write", output)(error.kind().into()))?;
    let draft = folder.path().join("draft");
    make(&draft)?;
    let placed = match file {
        Some(file) => fs::rename(&draft, file),
        None => fs::read(&draft).and_then(|bytes| send(output, &bytes)),
    };
    placed.map_err(Failure::io("write", output))
}

/// Writes to a device or an open file. A reader that has left has had all that it wanted.
fn send(output: &Path, bytes: &[u8]) -> io::Result<()> {
    let inode = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    // Opened again, standard output would lose its place in a file.
    let sent = if inode(output).is_some_and(|own| Some(own) == inode(Path::new("/dev/stdout"))) {
        stdout().write_all(bytes).and_then(|()| stdout().flush())
    } else {
        File::options().append(true).open(output).and_then(|mut file| file.write_all(bytes))
    };
    sent.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub fn write(output: &Path, bytes: &[u8]) -> Outcome {
    replace(output, |draft| fs::write(draft, bytes).map_err(Failure::io("write", output)))
}

/// To the file if there is one, and otherwise to standard output.
pub fn print(output: Option<&Path>, bytes: &[u8]) -> Outcome {
    match output {
        Some(path) => write(path, bytes),
        None => match stdout().write_all(bytes) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::io("write", "the output")(error))
            }
            _ => Ok(()),
        },
    }
}
