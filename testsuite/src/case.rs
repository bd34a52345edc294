//! A Fortran program whose header comments say what it must do. `testsuite/README.md` lists them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

use crate::compare::{self, Tolerance};
use crate::process::{self, Ran, latin1};

const SERIAL_GRIDS: &str = "1x1 1x2";
const PARALLEL_GRIDS: &str = "1x1 1x2 1x3 2x2 2x3 4x4";

/// Whether a file is a test's source, in either form.
pub fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("f") || end.eq_ignore_ascii_case("f90"))
}

pub struct Case {
    pub path: PathBuf,
    source: String,
}

impl Case {
    pub fn read(path: &Path) -> Case {
        Case { path: path.to_owned(), source: latin1(&fs::read(path).expect("the program can be read")) }
    }

    /// Every program in a folder and below it.
    pub fn all_in(folder: &Path) -> Vec<Case> {
        let paths =
            WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
        paths.filter(|path| is_program(path)).map(|path| Case::read(&path)).collect()
    }

    /// Its path under `programs/`.
    pub fn name(&self) -> String {
        let folder = process::root().join("testsuite/programs");
        self.path.strip_prefix(folder).unwrap_or(&self.path).display().to_string()
    }

    /// Its text with every directive line taken out.
    pub fn without_directives(&self) -> String {
        let is_directive = |line: &&str| {
            ["c$", "C$", "*$"].iter().any(|mark| line.starts_with(mark))
                || line.trim_start().starts_with("!$")
        };
        self.source.split_inclusive('\n').filter(|line| !is_directive(line)).collect()
    }

    /// The values of the comment lines of the form `c     key: value`.
    pub fn headers(&self, key: &str) -> Vec<&str> {
        let comments = self.source.lines().filter_map(|line| line.strip_prefix(['c', 'C', '!']));
        comments
            .filter_map(|text| text.trim_start().strip_prefix(key)?.strip_prefix(": "))
            .map(str::trim)
            .collect()
    }

    /// Builds it with further `flags`, once for each `flags:` header, and holds it to the rest of its header.
    pub fn check(&self, flags: &[&str]) -> Result<(), String> {
        let sets = self.headers("flags");
        let sets = if sets.is_empty() { vec![""] } else { sets };
        sets.into_iter().try_for_each(|own| {
            let flags: Vec<_> = own.split_whitespace().chain(flags.iter().copied()).collect();
            self.check_with(&flags).map_err(|fault| format!("with flags {flags:?}: {fault}"))
        })
    }

    fn check_with(&self, flags: &[&str]) -> Result<(), String> {
        let expect = self.headers("expect").first().copied().unwrap_or("runs");
        let (kind, line) = expect.split_once(" at ").unwrap_or((expect, ""));
        let work = tempfile::tempdir().expect("a temporary folder");
        let mut build = process::oxyc(work.path());
        build.args(flags).arg(&self.path).args(["-o", "prog"]).args((kind == "shared").then_some("-Werror"));
        let built = process::run(&mut build, b"");
        ended_with(&built, (kind == "error").into())?;
        match kind {
            "runs" | "shared" => {}
            "error" | "warning" => self.check_diagnostic(kind, line, &built.stderr)?,
            _ => return Err(format!("unknown header `expect: {expect}`")),
        }
        if kind == "error" {
            return Ok(());
        }
        let grids = if kind == "runs" { SERIAL_GRIDS } else { PARALLEL_GRIDS };
        let may_reorder = flags.contains(&"--reorder-sums")
            || self.source.to_uppercase().replace(' ', "").contains("REDUCE(SUM:");
        let tolerance = if may_reorder && kind != "runs" { Tolerance::LastDigit } else { Tolerance::Exact };
        let mut alone = None;
        for grid in self.headers("grids").first().unwrap_or(&grids).split_whitespace() {
            let on_grid = |fault| format!("on {grid}: {fault}");
            let stats = self.run_on(grid, work.path(), tolerance).map_err(on_grid)?;
            if grid == "1x1" {
                alone = Some(stats);
            } else if grid == "2x2" {
                self.check_stats(&stats, alone.as_ref().filter(|_| kind == "shared")).map_err(on_grid)?;
            }
        }
        Ok(())
    }

    /// A warning may also point at the line after, which is the loop of the directive.
    fn check_diagnostic(&self, kind: &str, line: &str, said: &str) -> Result<(), String> {
        let line: usize = line.parse().map_err(|_| format!("`expect: {kind}` needs `at LINE`"))?;
        let name = self.path.file_name().unwrap_or_default().display();
        let mut lines = line..=line + usize::from(kind == "warning");
        if said.contains(kind) && lines.any(|line| said.contains(&format!("{name}:{line}:"))) {
            return Ok(());
        }
        Err(format!("no {kind} at line {line} in:\n{said}"))
    }

    fn run_on(&self, grid: &str, work: &Path, tolerance: Tolerance) -> Result<Value, String> {
        let (folder, stats) = (work.join(grid), work.join(format!("{grid}.json")));
        fs::create_dir(&folder).expect("a folder to run in");
        let mut program = Command::new(work.join("prog"));
        program.current_dir(folder).env("OXY_PES", grid).env("OXY_SHARE", "always").env("OXY_STATS", &stats);
        let ran = process::run(&mut program, &fs::read(self.path.with_extension("in")).unwrap_or_default());
        let status = self.headers("status").first().map_or(Ok(0), |code| code.parse());
        ended_with(&ran, status.map_err(|_| "`status:` needs a number")?)?;
        let want =
            fs::read(self.path.with_extension("out")).map_err(|error| format!("no .out file: {error}"))?;
        compare::outputs(&ran.stdout, &latin1(&want), tolerance)?;
        if let Some(missing) = self.headers("stderr").into_iter().find(|text| !ran.stderr.contains(text)) {
            return Err(format!("no `{missing}` in:\n{}", ran.stderr));
        }
        Ok(serde_json::from_slice(&fs::read(stats).unwrap_or_default()).unwrap_or_default())
    }

    /// Given the figures of the run on one PE, it also checks that the work was shared.
    fn check_stats(&self, stats: &Value, alone: Option<&Value>) -> Result<(), String> {
        for bound in self.headers("stats").into_iter().chain(alone.map(|_| "messages >= 1")) {
            let words: Vec<_> = bound.split_whitespace().collect();
            let [key, relation, limit] = words[..] else { return Err(format!("malformed `stats: {bound}`")) };
            let total = stats[key].as_array().map(|by_pe| by_pe.iter().filter_map(Value::as_f64).sum());
            let (value, limit) =
                (total.or(stats[key].as_f64()).unwrap_or(f64::NAN), limit.parse().unwrap_or(f64::NAN));
            if !(relation == "<=" && value <= limit || relation == ">=" && value >= limit) {
                return Err(format!("{key} is {value}, not {relation} {limit}"));
            }
        }
        let busiest =
            |stats: &Value| stats["shared_iterations"].as_array()?.iter().filter_map(Value::as_u64).max();
        match alone.map(|alone| (busiest(stats).unwrap_or(0), busiest(alone).unwrap_or(0))) {
            Some((most, all)) if most == 0 || most >= all => {
                Err(format!("the busiest PE ran {most} of {all} shared iterations"))
            }
            _ => Ok(()),
        }
    }
}

fn ended_with(ran: &Ran, code: i32) -> Result<(), String> {
    if ran.code == Some(code) {
        Ok(())
    } else {
        Err(format!("exit {:?}, not {code}:\n{}", ran.code, ran.stderr))
    }
}
