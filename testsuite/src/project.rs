//! A folder of files in which a test runs shell commands, as a user would.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::process::{self, Ran, succeed};

/// Lets Open MPI start more ranks than there are cores, as root too, and keeps it off the network.
pub const MPI_ENVIRONMENT: [(&str, &str); 5] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
];

pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::new().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        let folder = path.parent().expect("the file is in the project");
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, contents)).expect("the file is written");
    }

    /// A shell command, with the `oxyc` under test on the path and the checkout in `$ROOT`.
    pub fn command(&self, line: &str) -> Command {
        let folder = process::oxyc_path().parent().expect("oxyc is in a folder");
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap_or_default());
        let mut shell = Command::new("sh");
        shell.current_dir(self.path()).env("PATH", path).env("ROOT", process::root()).envs(MPI_ENVIRONMENT);
        shell.args(["-ec", line]);
        shell
    }

    #[track_caller]
    pub fn prints(&self, line: &str) -> String {
        succeed(&mut self.command(line)).stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        let text = self.prints(line);
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("`{line}` prints no JSON: {error}\n{text}"))
    }

    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, message: &str) {
        let Ran { code: got, stderr, .. } = process::run(&mut self.command(line), b"");
        assert!(got == Some(code) && stderr.contains(message), "`{line}` ended with {got:?}:\n{stderr}");
    }
}
