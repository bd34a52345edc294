//! What the environment asks of a run.

use crate::grid::Grid;
use std::ffi::OsString;
use std::path::PathBuf;

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The grid that `OXY_PES` names, of at most `limit` PEs.
pub fn requested_grid(limit: usize) -> Result<Option<Grid>, String> {
    let Some(text) = variable("OXY_PES") else { return Ok(None) };
    let text = text.to_string_lossy();
    Grid::parse(&text, limit).map(Some).map_err(|problem| format!("OXY_PES={text:?} {problem}"))
}

/// Whether Open MPI's or MPICH's `mpirun` started this process as the first of several.
pub fn is_first_of_several_ranks() -> bool {
    [("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), ("PMI_RANK", "PMI_SIZE")].into_iter().any(
        |(rank, size)| {
            variable(rank).is_some_and(|rank| rank == "0") && variable(size).is_some_and(|size| size != "1")
        },
    )
}

#[derive(Default)]
pub struct Settings {
    pub stats: Option<ResultFile>,
    pub trace: Option<ResultFile>,
}

/// Which results the PEs must gather. Unlike the files' names, all PEs need to know this.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub stats: bool,
    pub trace: bool,
}

impl Settings {
    pub fn wanted(&self) -> Wanted {
        Wanted { stats: self.stats.is_some(), trace: self.trace.is_some() }
    }

    pub fn from_environment() -> Settings {
        Settings { stats: ResultFile::named_by("OXY_STATS"), trace: ResultFile::named_by("OXY_TRACE") }
    }

    /// Finds a file that cannot be written now, rather than at the end of a long run.
    pub fn check_files(&self) -> Result<(), String> {
        self.stats.iter().chain(&self.trace).try_for_each(ResultFile::check)
    }
}

/// A file that PE 0 writes when the program ends.
pub struct ResultFile {
    variable: &'static str,
    path: PathBuf,
}

impl ResultFile {
    fn named_by(name: &'static str) -> Option<ResultFile> {
        let path = PathBuf::from(variable(name)?);
        // The program may change its directory.
        Some(ResultFile { variable: name, path: std::path::absolute(&path).unwrap_or(path) })
    }

    fn check(&self) -> Result<(), String> {
        let outcome = match std::fs::File::create_new(&self.path) {
            Ok(_) => std::fs::remove_file(&self.path),
            Err(_) if self.path.is_dir() => Err(std::io::ErrorKind::IsADirectory.into()),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
            Err(error) => Err(error),
        };
        outcome.map_err(|error| self.complaint(&error))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), String> {
        std::fs::write(&self.path, bytes).map_err(|error| self.complaint(&error))
    }

    fn complaint(&self, error: &std::io::Error) -> String {
        format!("cannot write {}, which {} names: {error}", self.path.display(), self.variable)
    }
}
