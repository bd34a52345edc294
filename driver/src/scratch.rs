//! A temporary folder for the files that a link reads.

use std::fs;
use std::path::{Path, PathBuf};

use oxyc_support::failure::{Failure, Outcome};
use tempfile::TempDir;

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/liboxyc_runtime.a"));

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Outcome<Scratch> {
        TempDir::with_prefix("oxyc").map(Scratch).map_err(Failure::io("write in", std::env::temp_dir()))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Outcome<PathBuf> {
        let path = self.0.path().join(name);
        fs::write(&path, bytes).map_err(Failure::io("write", &path))?;
        Ok(path)
    }

    pub fn objects(&self, objects: &[Vec<u8>]) -> Outcome<Vec<PathBuf>> {
        objects
            .iter()
            .enumerate()
            .map(|(index, object)| self.write(&format!("program{index}.o"), object))
            .collect()
    }

    pub fn runtime(&self) -> Outcome<PathBuf> {
        self.write("liboxyc_runtime.a", RUNTIME)
    }
}
