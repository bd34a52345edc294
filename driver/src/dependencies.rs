//! `-MD`: a rule for `make` that lists the files that a result was made from.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use oxyc_support::failure::Outcome;
use oxyc_support::output;

#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    pub wanted: bool,
    /// `-MF`.
    pub file: Option<PathBuf>,
    /// `-MP`: an empty rule for each included file, so that `make` outlives its removal.
    pub phony: bool,
    targets: Vec<String>,
}

impl Dependencies {
    pub fn add_target(&mut self, name: &OsStr, quote: bool) {
        let name = name.to_string_lossy();
        self.targets.push(if quote { quoted(&name) } else { name.into_owned() });
    }

    /// `modules` are the module files that were made with the result. `inputs` are all the files that must not be written over.
    pub fn write<'a>(
        &self,
        result: &Path,
        modules: &[PathBuf],
        sources: &[&'a str],
        included: impl Iterator<Item = &'a str>,
        inputs: &[PathBuf],
    ) -> Outcome {
        if !self.wanted || sources.is_empty() {
            return Ok(());
        }
        let mut files: Vec<_> = sources.to_vec();
        for name in included {
            if !files.contains(&name) && Path::new(name).is_file() {
                files.push(name);
            }
        }
        let targets =
            if self.targets.is_empty() { quoted(&result.to_string_lossy()) } else { self.targets.join(" ") };
        let modules = modules.iter().map(|path| quoted(&path.to_string_lossy()) + " ");
        let targets = modules.collect::<String>() + &targets;
        let names: Vec<_> = files.iter().map(|name| quoted(name)).collect();
        let mut text = format!("{targets}: {}\n", names.join(" "));
        text.extend(names[sources.len()..].iter().filter(|_| self.phony).map(|name| format!("{name}:\n")));
        let path = self.file.clone().unwrap_or_else(|| result.with_extension("d"));
        output::check("-MF", &path, inputs)?;
        output::write(&path, text.as_bytes())
    }
}

fn quoted(name: &str) -> String {
    name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}
