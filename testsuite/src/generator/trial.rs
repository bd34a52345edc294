//! Building a program in several ways, and comparing what the builds print.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::compare::{self, Tolerance};
use crate::process::{self, Ran};

/// A generated program takes milliseconds, so one that takes this long has hung.
const LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Trial {
    /// The flags of each build.
    pub builds: Vec<String>,
    pub grids: Vec<String>,
    /// Whether the right answer is gfortran's, rather than that of the program with no directives.
    pub gfortran: bool,
}

#[derive(Debug)]
pub struct Fault {
    /// What went wrong, in words that stay the same while the program shrinks.
    pub kind: String,
    pub detail: String,
    /// The one build and grid that show it.
    pub trial: Trial,
}

/// What went wrong, and its detail.
type Problem = (String, String);

fn run(command: &mut Command, stage: &str) -> Result<Ran, Problem> {
    process::run_within(command, b"", LIMIT).ok_or_else(|| (format!("{stage} hangs"), String::new()))
}

/// The first line that speaks of an error, less the numbers and names that shrinking changes.
fn gist(stderr: &str) -> String {
    let line = stderr.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or_default();
    line.chars().filter(|c| !c.is_ascii_digit()).take(60).collect()
}

fn build(command: &mut Command, stage: &str) -> Result<(), Problem> {
    let built = run(command, stage)?;
    if built.code == Some(0) {
        Ok(())
    } else {
        Err((format!("{stage} fails: {}", gist(&built.stderr)), built.stderr))
    }
}

impl Trial {
    pub fn check(&self, source: &str) -> Result<(), Box<Fault>> {
        let work = tempfile::tempdir().expect("a temporary folder");
        let work = work.path();
        let fault = |builds: &[String], grids: &[String]| {
            let trial = Trial { builds: builds.to_vec(), grids: grids.to_vec(), gfortran: self.gfortran };
            move |(kind, detail)| Box::new(Fault { kind, detail, trial })
        };
        let right = self.reference(source, work).map_err(fault(&[], &[]))?;
        fs::write(work.join("random.f"), source).expect("the source is written");
        for flags in self.builds.chunks(1) {
            let mut command = process::oxyc(work);
            command.args(flags[0].split_whitespace()).args(["-w", "random.f", "-o", "random"]);
            build(&mut command, "the build").map_err(fault(flags, &[]))?;
            for grid in self.grids.chunks(1) {
                compare_run(work, flags[0].contains("--mpi"), &grid[0], &right)
                    .map_err(fault(flags, grid))?;
            }
        }
        Ok(())
    }

    fn reference(&self, source: &str, work: &Path) -> Result<Ran, Problem> {
        let serial: String = source.split_inclusive('\n').filter(|line| !line.starts_with("c$")).collect();
        fs::write(work.join("serial.f"), serial).expect("the source is written");
        let mut command = if self.gfortran { Command::new("gfortran") } else { process::oxyc(work) };
        command.current_dir(work).args(["-std=legacy", "-O0", "-fwrapv", "-w", "serial.f", "-o", "serial"]);
        build(&mut command, "the serial build")?;
        let ran = run(Command::new(work.join("serial")).env("OXY_PES", "1"), "the serial run")?;
        match ran.code {
            Some(0 | 3..=5) => Ok(ran),
            _ => Err(("the serial run fails".to_owned(), ran.stderr)),
        }
    }
}

fn compare_run(work: &Path, mpi: bool, grid: &str, right: &Ran) -> Result<(), Problem> {
    let mut command = Command::new(if mpi { "mpirun".into() } else { work.join("random") });
    if mpi {
        let ranks: usize = grid.split('x').filter_map(|side| side.parse::<usize>().ok()).product();
        command
            .args(["-n", &ranks.to_string()])
            .arg(work.join("random"))
            .env("OMPI_MCA_rmaps_base_oversubscribe", "1");
    }
    let ran = run(command.env("OXY_PES", grid), "the run")?;
    if !matches!(ran.code, Some(0 | 3..=5)) {
        return Err((format!("the run fails: {}", gist(&ran.stderr)), ran.stderr));
    }
    let wrong = |detail| ("wrong answer".to_owned(), detail);
    compare::outputs(&ran.stdout, &right.stdout, Tolerance::Exact).map_err(wrong)?;
    if ran.code == right.code {
        Ok(())
    } else {
        Err(wrong(format!("exit {:?}, not {:?}", ran.code, right.code)))
    }
}
