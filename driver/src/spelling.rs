//! gfortran's command line, put as clap reads it.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use crate::dependencies::Dependencies;
use crate::failure::{Failure, Outcome};
use crate::linker_words::LinkerWords;
use crate::load::{self, Language};

/// The gfortran that `oxyc` stands in for, as build scripts ask for it.
const GFORTRAN_VERSION: &str = "12";
const MACHINE: &str = "x86_64-linux-gnu";

const RESPONSE_FILE_DEPTH: usize = 32;

/// Clap's own options whose value may be the next word.
const VALUED: &[&str] =
    &["-o", "-I", "-D", "-U", "-f", "-m", "--machine", "--backend", "--emit", "--format", "--pes"];

/// Flags that ask for what `oxyc` does anyway, or only tune gfortran.
const HARMLESS: &[&str] = &[
    "-g0",
    "-gz",
    "-gsplit-dwarf",
    "-gstrict-dwarf",
    "-pipe",
    "-pedantic",
    "-pedantic-errors",
    "-static-libgfortran",
    "-ansi",
    "-traditional",
    "-traditional-cpp",
];

/// The words for clap, and what it has no way to read.
#[derive(Default)]
pub struct Spelt {
    pub words: Vec<OsString>,
    /// What `-dumpversion` or `-dumpmachine` asks for.
    pub answer: Option<&'static str>,
    pub languages: Vec<(PathBuf, Language)>,
    /// Searched after the `-I` folders.
    pub system_dirs: Vec<PathBuf>,
    pub linker: LinkerWords,
    pub dependencies: Dependencies,
    /// Of flags that are taken and not honoured.
    pub warnings: Vec<String>,
}

/// Replaces each `@file` with the words in that file.
pub fn expand(words: impl IntoIterator<Item = OsString>, depth: usize) -> Outcome<Vec<OsString>> {
    let mut all = Vec::new();
    for word in words {
        let Some(name) = word.to_str().and_then(|text| text.strip_prefix('@')) else {
            all.push(word);
            continue;
        };
        if depth == RESPONSE_FILE_DEPTH {
            return Err(Failure::Usage(format!("@{name} is more than {depth} response files deep")));
        }
        let text =
            fs::read(name).map_err(Failure::io("read", name))?.into_iter().filter(|&byte| byte != b'\r');
        let inner = shlex::bytes::split(&text.collect::<Vec<_>>())
            .ok_or_else(|| Failure::Usage(format!("@{name} has a quote that is not closed")))?;
        all.extend(expand(inner.into_iter().map(OsString::from_vec), depth + 1)?);
    }
    Ok(all)
}

/// Takes the words after `oxyc`, or after `oxyc advise`, which has no use for the flags that only shape a build.
pub fn respell(words: Vec<OsString>, builds: bool) -> Outcome<Spelt> {
    let links = builds && !words.iter().any(|word| word == "-c");
    let (mut spelt, mut language) = (Spelt::default(), None);
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let mut next = || words.next().ok_or_else(|| Failure::Usage(format!("{text} needs a value")));
        // The value of an option that may be joined to it.
        let mut value = |option: &str| match word.as_encoded_bytes()[option.len()..].to_vec() {
            joined if joined.is_empty() => next(),
            joined => Ok(OsString::from_vec(joined)),
        };
        let starts =
            |options: &[&'static str]| options.iter().copied().find(|option| text.starts_with(option));
        let mut for_build = |word: OsString| spelt.words.extend(builds.then_some(word));
        match text.as_str() {
            "--" => {
                spelt.words.push(word);
                spelt.words.extend(words.by_ref());
            }
            "-dumpversion" => spelt.answer = Some(GFORTRAN_VERSION),
            "-dumpmachine" => spelt.answer = Some(MACHINE),
            "-cpp" | "-nocpp" => spelt.words.push(format!("-{text}").into()),
            "-O" => for_build("-O1".into()),
            "-W" => for_build("-Wextra".into()),
            "-c" | "-w" | "-v" | "--check" | "--auto" | "--mpi" => for_build(word),
            "-s" | "-static" | "-rdynamic" | "-pthread" | "-pie" | "-no-pie" | "-shared"
            | "-static-libgcc" => for_build(format!("--link-flag={text}").into()),
            "-p" | "-pg" => spelt.warnings.push(format!("{text} is ignored, so a run writes no gmon.out")),
            "--coverage" | "-coverage" => {
                spelt.warnings.push(format!("{text} is ignored, so a run writes no counts for gcov"))
            }
            "-MD" | "-MMD" => spelt.dependencies.wanted = true,
            "-MP" => spelt.dependencies.phony = true,
            "--param" => drop(next()?),
            "-Xlinker" => {
                let passed = next()?;
                spelt.linker.pass(links.then_some(passed), &mut spelt.words)?
            }
            _ if VALUED.contains(&text.as_str()) => {
                let value = next()?;
                spelt.words.extend([word, value]);
            }
            _ if HARMLESS.contains(&text.as_str()) || text.starts_with("--param=") => {}
            _ if text.starts_with("-std=") => spelt.words.push(format!("-f{}", &text[1..]).into()),
            _ if let Some(list) = text.strip_prefix("-Wl,") => {
                spelt.linker.pass(list.split(',').filter(|_| links).map(OsString::from), &mut spelt.words)?
            }
            _ if let Some(list) = text.strip_prefix("-Wp,") => {
                let passed = list.split(',').map(OsString::from);
                if let Some(other) =
                    list.split(',').find(|word| !["-D", "-U", "-I"].iter().any(|flag| word.starts_with(flag)))
                {
                    return Err(Failure::Usage(format!("-Wp,{other} is not supported")));
                }
                spelt.words.extend(passed)
            }
            _ if let Some(option) = starts(&["-l", "-L"]) => {
                let value = value(option)?;
                spelt.linker.pass([option.into(), value].into_iter().filter(|_| links), &mut spelt.words)?
            }
            _ if let Some(option) = starts(&["-isystem", "-idirafter"]) => {
                spelt.system_dirs.push(value(option)?.into())
            }
            _ if text.starts_with("-J") => drop(value("-J")?),
            _ if text.starts_with("-MF") => spelt.dependencies.file = Some(value("-MF")?.into()),
            _ if text.starts_with("-MT") => spelt.dependencies.add_target(&value("-MT")?, false),
            _ if text.starts_with("-MQ") => spelt.dependencies.add_target(&value("-MQ")?, true),
            _ if text.starts_with("-x") => language = language_named(&value("-x")?.to_string_lossy())?,
            _ if is_debugging(&text) => for_build("-g".into()),
            _ if starts(&["-O", "-m", "-W"]).is_some() => for_build(word),
            "-E" | "-h" | "-V" => spelt.words.push(word),
            _ if starts(&["--", "-o", "-I", "-D", "-U", "-f"]).is_some() => spelt.words.push(word),
            _ if text.starts_with('-') => return Err(Failure::Usage(format!("{text} is not supported"))),
            _ => {
                let path = Path::new(&word);
                // As in gfortran, `-x f95` leaves the form to the file's name.
                let chosen = language.filter(|&(_, is_fixed)| is_fixed || load::is_source(path));
                spelt.languages.extend(chosen.map(|(language, _)| (path.to_owned(), language)));
                spelt.linker.note_file(path);
                spelt.words.push(word);
            }
        }
    }
    spelt.linker.finish()?;
    Ok(spelt)
}

fn is_debugging(flag: &str) -> bool {
    let kind = flag.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(kind, "-g" | "-ggdb" | "-gdwarf" | "-gdwarf-" | "-gstabs" | "-gstabs+")
}

/// What `-x` makes of the files after it, and whether it says that they are in fixed form.
fn language_named(name: &str) -> Outcome<Option<(Language, bool)>> {
    Ok(match name {
        "none" => None,
        "f77" | "f95" => Some((Language::Plain, name == "f77")),
        "f77-cpp-input" | "f95-cpp-input" => Some((Language::Preprocessed, name == "f77-cpp-input")),
        _ => {
            return Err(Failure::Usage(format!(
                "-x {name} is not supported; try f77, f77-cpp-input or none"
            )));
        }
    })
}
