//! Building programs in several ways, and comparing what the builds print.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use serde_json::Value;

use super::batch::{Answer, Batch};
use super::foreign::SOURCE as FOREIGN;
use crate::compare::{self, Tolerance};
use crate::process;

const BUILD_LIMIT: Duration = Duration::from_secs(900);

/// Where the right answers come from.
#[derive(Clone, Debug)]
pub enum Oracle {
    /// The folder keeps its answers for later runs.
    Gfortran(PathBuf),
    /// The command that runs flang.
    Flang(String),
    /// oxyc's build of the program without its directives.
    Serial,
    /// The same executable on one PE.
    OnePe,
}

#[derive(Clone, Debug)]
pub struct Trial {
    /// The flags of each build. With `-c`, the units are dealt into two files.
    pub builds: Vec<String>,
    pub grids: Vec<String>,
    pub oracle: Oracle,
    /// A run that takes this long has hung.
    pub limit: Duration,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// Which of the batch is at fault, where that is known.
    pub program: Option<usize>,
    /// What went wrong, in words that stay the same while the program shrinks.
    pub kind: String,
    pub detail: String,
    /// The cheapest trial that shows it.
    pub trial: Trial,
}

/// How much of the compiler the programs reached.
#[derive(Debug, Default)]
pub struct Tally {
    pub lines: usize,
    pub directives: usize,
    /// How often each warning came.
    pub warnings: BTreeMap<String, usize>,
}

/// What went wrong, and its detail.
type Problem = (String, String);

/// A message less the numbers and names that differ between programs.
fn gist(line: &str) -> String {
    let unquoted = line.split('`').step_by(2).collect::<Vec<_>>().join("_");
    unquoted.chars().filter(|c| !c.is_ascii_digit()).take(110).collect()
}

fn first_error(stderr: &str) -> String {
    gist(stderr.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or_default())
}

fn build(command: &mut Command, stage: &str) -> Result<String, Problem> {
    match process::run_at_most(command, b"", BUILD_LIMIT) {
        (built, _) if built.code == Some(0) => Ok(built.stderr),
        (built, true) => Err((format!("{stage} fails: {}", first_error(&built.stderr)), built.stderr)),
        (built, false) => Err((format!("{stage} hangs"), built.stderr)),
    }
}

fn write(path: PathBuf, bytes: impl AsRef<[u8]>) {
    fs::write(path, bytes).expect("the file is written");
}

/// Puts the routines in C into `foreign.o`.
fn foreign_object(work: &Path) {
    static OBJECT: OnceLock<Vec<u8>> = OnceLock::new();
    let object = OBJECT.get_or_init(|| {
        write(work.join("foreign.c"), FOREIGN);
        process::succeed(Command::new("cc").current_dir(work).args(["-c", "foreign.c"]));
        fs::read(work.join("foreign.o")).expect("cc writes an object")
    });
    write(work.join("foreign.o"), object);
}

/// Gives the compiler's warnings.
fn compile(work: &Path, batch: &Batch, flags: &str) -> Result<String, Problem> {
    let file = |stem: &str, text: String| {
        let name = format!("{stem}.{}", batch.extension());
        write(work.join(&name), text);
        name
    };
    let mut link = process::oxyc(work);
    link.args(flags.split_whitespace().filter(|flag| *flag != "-c")).args(["foreign.o", "-o", "random"]);
    if !flags.split_whitespace().any(|flag| flag == "-c") {
        return build(link.arg(file("random", batch.source())), "the build");
    }
    let [even, odd] = batch.halves();
    let files = [file("even", even), file("odd", odd)];
    build(process::oxyc(work).args(flags.split_whitespace()).args(files), "the build")?;
    build(link.args(["even.o", "odd.o"]), "the build")
}

fn launcher(work: &Path, flags: &str, grid: &str) -> Command {
    let mut command = Command::new(work.join("random"));
    if flags.contains("--mpi") {
        let ranks: usize = grid.split('x').filter_map(|side| side.parse::<usize>().ok()).product();
        command = Command::new("mpirun");
        command.args(["-n", &ranks.to_string()]).arg(work.join("random"));
        command.envs(
            ["OMPI_MCA_rmaps_base_oversubscribe", "OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"]
                .map(|name| (name, "1")),
        );
    }
    // The programs are too small to pay, but the choices that rest on that are to be tried too.
    let share = if grid.starts_with("1x") { "" } else { "always" };
    command.env("OXY_PES", grid).env("OXY_SHARE", share);
    command
}

fn judge(ours: &Answer, right: &Answer) -> Result<(), Problem> {
    if !right.is_orderly() {
        return Err(("the serial run fails".to_owned(), right.stderr.clone()));
    }
    if !ours.is_orderly() {
        return Err((format!("the run fails: {}", first_error(&ours.stderr)), ours.stderr.clone()));
    }
    let wrong = |detail| ("wrong answer".to_owned(), detail);
    compare::outputs(&ours.stdout, &right.stdout, Tolerance::Exact).map_err(wrong)?;
    if ours.code == right.code {
        Ok(())
    } else {
        Err(wrong(format!("exit {:?}, not {:?}", ours.code, right.code)))
    }
}

impl Trial {
    /// The first fault of each program, or one that keeps the whole batch from being built.
    pub fn check(&self, batch: &Batch, tally: &mut Tally) -> Vec<Fault> {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let (work, source) = (folder.path(), batch.source());
        foreign_object(work);
        tally.lines += source.lines().count();
        tally.directives += source.lines().filter(|line| is_directive(line)).count();
        let fault = |program, builds: &[String], grids: &[String], oracle: &Oracle, (kind, detail)| {
            let trial =
                Trial { builds: builds.to_vec(), grids: grids.to_vec(), oracle: oracle.clone(), ..*self };
            Fault { program, kind, detail, trial }
        };
        let given = match self.reference(batch, &source, work) {
            Ok(given) => given,
            Err(problem) => return vec![fault(None, &self.builds, &self.grids, &self.oracle, problem)],
        };
        let mut faults: BTreeMap<usize, Fault> = BTreeMap::new();
        for (number, flags) in self.builds.chunks(1).enumerate() {
            let said = match compile(work, batch, &flags[0]) {
                Ok(said) => said,
                Err(problem) => return vec![fault(None, flags, &[], &Oracle::OnePe, problem)],
            };
            for warning in said.lines().filter(|line| number == 0 && line.contains("warning")) {
                *tally.warnings.entry(gist(warning)).or_default() += 1;
            }
            let on = |grid: &str| batch.answers(&mut launcher(work, &flags[0], grid), self.limit);
            let right =
                given.clone().unwrap_or_else(|| if self.grids.is_empty() { Vec::new() } else { on("1x1") });
            for grid in self.grids.chunks(1) {
                // Once one PE has been found right, it is the cheaper oracle.
                let oracle =
                    if self.grids[0] == "1x1" && grid[0] != "1x1" { &Oracle::OnePe } else { &self.oracle };
                for (index, (ours, right)) in on(&grid[0]).iter().zip(&right).enumerate() {
                    if let Err(problem) = judge(ours, right) {
                        faults
                            .entry(index)
                            .or_insert_with(|| fault(Some(index), flags, grid, oracle, problem));
                    }
                }
            }
        }
        faults.into_values().collect()
    }

    fn reference(&self, batch: &Batch, source: &str, work: &Path) -> Result<Option<Vec<Answer>>, Problem> {
        let serial: String = source.split_inclusive('\n').filter(|line| !is_directive(line)).collect();
        let ask = |compiler: &mut Command| {
            let name = format!("serial.{}", batch.extension());
            write(work.join(&name), &serial);
            compiler.args((batch.extension() == "f").then_some("-std=legacy"));
            compiler.args(["-O0", "-fwrapv", "-w", &name, "foreign.o", "-o", "random"]);
            build(compiler.current_dir(work), "the serial build")?;
            Ok(batch.answers(&mut launcher(work, "", "1"), self.limit))
        };
        let folder = match &self.oracle {
            Oracle::OnePe => return Ok(None),
            Oracle::Serial => return ask(&mut process::oxyc(work)).map(Some),
            Oracle::Flang(command) => return ask(&mut Command::new(command)).map(Some),
            Oracle::Gfortran(folder) => folder,
        };
        let mut hasher = DefaultHasher::new();
        (&serial, FOREIGN).hash(&mut hasher);
        let path = folder.join(format!("v1-{:016x}.json", hasher.finish()));
        let kept: Option<Vec<Value>> =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if let Some(answers) = kept.and_then(|values| values.iter().map(Answer::from_json).collect()) {
            return Ok(Some(answers));
        }
        let answers = ask(&mut Command::new("gfortran"))?;
        fs::create_dir_all(folder).expect("the folder is made");
        write(path, Value::from_iter(answers.iter().map(Answer::to_json)).to_string());
        Ok(Some(answers))
    }
}

fn is_directive(line: &str) -> bool {
    line.starts_with("c$") || line.starts_with("!$oxy")
}
