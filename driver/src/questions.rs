//! What build tools ask a compiler before they trust it. `oxyc` answers as the gfortran that it stands in for.

use std::ffi::OsString;
use std::process::Command;

use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::output;

/// What `--version` says. Meson knows gfortran's flags by the words on its second line.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\nIt stands in for GNU Fortran 12.2.0.");

/// `None` if the command line is no question.
pub fn answer(words: &[OsString]) -> Option<Outcome> {
    let say = |line: &str| output::print(None, format!("{line}\n").as_bytes());
    words.iter().find_map(|word| match word.to_str()? {
        "-dumpversion" => Some(say("12")),
        "-dumpfullversion" => Some(say("12.2.0")),
        "-dumpmachine" => Some(say("x86_64-linux-gnu")),
        "-v" if words.len() == 1 => Some(say(&format!("oxyc {VERSION}"))),
        "-Wl,--version" => Some(ask_cc(words.iter().filter(|word| is_about_linking(word)))),
        text if text.starts_with("-print-") || text.starts_with("--print-") => Some(ask_cc([word])),
        _ => None,
    })
}

fn is_about_linking(word: &OsString) -> bool {
    ["-Wl,", "-fuse-ld="].iter().any(|start| word.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// The C compiler knows the linker and the libraries' folders, since it does the linking.
fn ask_cc<'a>(words: impl IntoIterator<Item = &'a OsString>) -> Outcome {
    let status = Command::new("cc").args(words).status().map_err(Failure::io("run", "cc"))?;
    if status.success() { Ok(()) } else { Err(Failure::Diagnosed) }
}
