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

/// Whether a launcher has started several ranks, of which this is the one that speaks for them.
pub fn speaks_for_several_ranks() -> bool {
    let is = |name, value| variable(name).is_some_and(|found| found == value);
    let is_several = |size| variable(size).is_some() && !is(size, "1");
    let launchers = [("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), ("PMI_RANK", "PMI_SIZE")];
    if let Some((rank, size)) = launchers.into_iter().find(|(rank, _)| variable(rank).is_some()) {
        return is(rank, "0") && is_several(size);
    }
    // Slurm's batch script is told of all the job's tasks, but is no step and runs once.
    let is_script = variable("SLURM_JOB_ID").is_some() && variable("SLURM_STEP_ID").is_none();
    let tasks = ["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"].into_iter().find(|size| variable(size).is_some());
    match tasks.filter(|_| !is_script && variable("SLURM_PROCID").is_some()) {
        Some(size) => is("SLURM_PROCID", "0") && is_several(size),
        // PMIx does not tell the number of ranks.
        None => is("PMIX_RANK", "1"),
    }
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
