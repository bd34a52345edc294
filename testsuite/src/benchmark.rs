//! The programs under `benchmarks/`, and the forms of them that are timed and tested.

use std::fs;
use std::path::PathBuf;

use regex_lite::Regex;

use crate::case::Case;
use crate::process::root;

pub struct Benchmark {
    pub name: String,
    pub path: PathBuf,
    pub source: String,
    /// The `small:` header.
    small: String,
}

impl Benchmark {
    /// All but the twins that are written for OpenMP or MPI.
    pub fn all() -> Vec<Benchmark> {
        let of = |case: Case| Benchmark {
            name: case.path.file_stem().unwrap_or_default().display().to_string(),
            source: fs::read_to_string(&case.path).expect("a benchmark is text"),
            small: case.headers("small").join(" "),
            path: case.path,
        };
        let all = Case::all_in(&root().join("testsuite/benchmarks")).into_iter().map(of);
        all.filter(|benchmark| !benchmark.name.contains('_')).collect()
    }

    /// The source of `NAME_suffix.f`.
    pub fn twin(&self, suffix: &str) -> Option<String> {
        fs::read_to_string(self.path.with_file_name(format!("{}_{suffix}.f", self.name))).ok()
    }

    /// The source with the parameters of its `small:` header.
    pub fn small(&self) -> String {
        self.small.split_whitespace().fold(self.source.clone(), |source, setting| {
            let (name, value) = setting.split_once('=').expect("a setting is name=value");
            let parameter =
                Regex::new(&format!(r"(?m)^( +parameter\b.*?\b{name} *= *)\d+")).expect("a valid pattern");
            parameter.replace(&source, format!("${{1}}{value}")).into_owned()
        })
    }
}

pub fn without_directives(source: &str) -> String {
    source.split_inclusive('\n').filter(|line| !line.starts_with("c$")).collect()
}
