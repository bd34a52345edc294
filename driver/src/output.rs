//! Writing results: never over a source, and all at once or not at all.

use std::fs;
use std::io::{ErrorKind, Write, stdout};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::failure::{Failure, Outcome};
use crate::load;

/// Refuses an output that is one of `inputs`, or is named like Fortran source.
pub fn check(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Outcome {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let Some(existing) = identity(output) else { return Ok(()) };
    let is_input = inputs.into_iter().any(|input| identity(input.as_ref()) == Some(existing));
    if is_input || load::is_source(output) || load::is_free_form(output) {
        return Err(Failure::Usage(format!(
            "-o {} would overwrite a source or input file",
            output.display()
        )));
    }
    Ok(())
}

/// Has `make` write a file beside `output`, and puts it in `output`'s place if that succeeds.
pub fn replace(output: &Path, make: impl FnOnce(&Path) -> Outcome) -> Outcome {
    if fs::metadata(output).is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        // A device such as /dev/null must stay what it is.
        return make(output);
    }
    let parent = output.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let folder = tempfile::Builder::new().prefix(".oxyc").tempdir_in(parent);
    let folder = folder.map_err(|error| Failure::io("write", output)(error.kind().into()))?;
    let draft = folder.path().join("draft");
    make(&draft)?;
    fs::rename(&draft, output).map_err(Failure::io("write", output))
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
