//! The words that `-Wl,` and `-Xlinker` pass to the linker. The files and libraries among them become the
//! driver's own inputs, since it must see `oxyc`'s objects.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use oxyc_support::failure::{Failure, Outcome};

use crate::response_files;

/// Options whose value is named like an input, and is none.
const NAMES_A_FILE: &str = "exclude-libs soname h R just-symbols plugin dynamic-linker f F auxiliary filter";

#[derive(Clone, Debug, Default)]
pub struct LinkerWords {
    /// What goes to the linker as it is.
    pub options: Vec<OsString>,
    /// The files and the `-l` names under `--whole-archive`.
    pub whole_archive_files: Vec<PathBuf>,
    pub whole_archive_libraries: Vec<String>,
    in_whole_archive: bool,
    is_static: bool,
    /// Those two, at each `--push-state`.
    pushed: Vec<(bool, bool)>,
    /// The word before, without its dashes, if it was an option that this word may be the value of.
    open_option: Option<String>,
}

impl LinkerWords {
    /// Adds the inputs among `words` to `inputs`, as they are spelt for `oxyc`.
    pub fn pass(&mut self, words: impl IntoIterator<Item = OsString>, inputs: &mut Vec<OsString>) -> Outcome {
        response_files::expand(words)?.into_iter().for_each(|word| self.take(word, inputs));
        Ok(())
    }

    fn take(&mut self, word: OsString, inputs: &mut Vec<OsString>) {
        let text = word.to_string_lossy().into_owned();
        let (option, before) = (text.trim_start_matches('-'), self.open_option.take());
        let joined = |long, short| text.strip_prefix(long).or(text.strip_prefix(short));
        match (before.as_deref(), option) {
            (Some("l" | "library"), _) => self.library(&text, inputs),
            (Some("L" | "library-path"), _) => inputs.extend(["-L".into(), word]),
            _ if text.is_empty() => {}
            (before, _) if !text.starts_with('-') => {
                let path = Path::new(&word);
                let is_code = path.extension().is_some_and(|end| end == "a" || end == "o" || end == "so");
                if before.is_none_or(|before| is_code && !NAMES_A_FILE.split(' ').any(|name| name == before))
                {
                    self.note_file(path);
                    inputs.push(word);
                } else {
                    self.options.push(word);
                }
            }
            (_, "l" | "library" | "L" | "library-path") => self.open_option = Some(option.to_owned()),
            // All libraries are in one group anyway.
            (_, "start-group" | "end-group" | "(" | ")") => {}
            (_, "whole-archive" | "no-whole-archive") => self.in_whole_archive = option == "whole-archive",
            (_, "push-state") => self.pushed.push((self.in_whole_archive, self.is_static)),
            (_, "pop-state") => {
                (self.in_whole_archive, self.is_static) = self.pushed.pop().unwrap_or_default()
            }
            (_, "Bstatic" | "Bdynamic") => self.is_static = option == "Bstatic",
            _ if let Some(name) = joined("--library=", "-l") => self.library(name, inputs),
            _ if let Some(dir) = joined("--library-path=", "-L") => inputs.extend(["-L".into(), dir.into()]),
            _ => {
                self.open_option = (!option.contains('=')).then(|| option.to_owned());
                self.options.push(word);
            }
        }
    }

    fn library(&mut self, name: &str, inputs: &mut Vec<OsString>) {
        let name =
            if self.is_static && !name.starts_with(':') { format!(":lib{name}.a") } else { name.into() };
        inputs.push(format!("-l={name}").into());
        self.whole_archive_libraries.extend(self.in_whole_archive.then_some(name));
    }

    /// To be told of each file of the command line, in its turn.
    pub fn note_file(&mut self, path: &Path) {
        self.whole_archive_files.extend(self.in_whole_archive.then(|| path.to_owned()));
    }

    pub fn finish(&self) -> Outcome {
        match self.open_option.as_deref() {
            Some(option @ ("l" | "library" | "L" | "library-path")) => {
                Err(Failure::Usage(format!("the linker's -{option} needs a value")))
            }
            _ => Ok(()),
        }
    }
}
