//! gfortran's arguments, put as clap reads it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use oxyc_support::failure::{Failure, Outcome};

use crate::arguments::Language;
use crate::dependencies::Dependencies;
use crate::linker_words::LinkerWords;

const STANDARD_INPUT: &str = "/dev/stdin";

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
pub struct Translated {
    pub words: Vec<OsString>,
    pub languages: Vec<(PathBuf, Language)>,
    /// Searched after the `-I` folders.
    pub system_dirs: Vec<PathBuf>,
    pub linker: LinkerWords,
    pub dependencies: Dependencies,
    /// Of flags that are taken and not honoured.
    pub warnings: Vec<String>,
}

/// Takes the words after `oxyc`, or after `oxyc advise`, which has no use for the flags that only shape a build.
pub fn translate(words: Vec<OsString>, builds: bool) -> Outcome<Translated> {
    let links = builds && !words.iter().any(|word| word == "-c" || word == "-S");
    let preprocesses = words.iter().any(|word| word == "-E");
    let (mut translated, mut language) = (Translated::default(), None);
    // As in gfortran, only the last level counts, and any `-f` flag overrules it.
    let level = words.iter().rfind(|word| word.as_encoded_bytes().starts_with(b"-O"));
    translated.words.extend(level.filter(|&level| level == "-Ofast").map(|_| "-ffast-math".into()));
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
        let mut for_build = |word: OsString| translated.words.extend(builds.then_some(word));
        match text.as_str() {
            "--" => {
                translated.words.push(word);
                translated.words.extend(words.by_ref());
            }
            "-dM" => translated.words.push("--macros".into()),
            "-" => {
                let unnamed = preprocesses.then_some(Language { is_preprocessed: true, is_fixed: false });
                let needs = || Failure::Usage("standard input as a source needs -x or -E".to_owned());
                translated.languages.push((STANDARD_INPUT.into(), language.or(unnamed).ok_or_else(needs)?));
                translated.words.push(STANDARD_INPUT.into());
            }
            // fpm says so to a compiler whose name it does not know.
            "-module" => translated.words.extend(["-J".into(), next()?]),
            "-cpp" | "-nocpp" => translated.words.push(format!("-{text}").into()),
            "-O" => for_build("-O1".into()),
            "-W" => for_build("-Wextra".into()),
            "-c" | "-S" | "-w" | "-v" | "--check" | "--trust-clauses" | "--auto" | "--mpi" => for_build(word),
            "-s" | "-static" | "-rdynamic" | "-pthread" | "-pie" | "-no-pie" | "-shared"
            | "-static-libgcc" => for_build(format!("--link-flag={text}").into()),
            "-p" | "-pg" => {
                translated.warnings.push(format!("{text} is ignored, so a run writes no gmon.out"))
            }
            "--coverage" | "-coverage" => {
                translated.warnings.push(format!("{text} is ignored, so a run writes no counts for gcov"))
            }
            "-MD" | "-MMD" => translated.dependencies.wanted = true,
            "-MP" => translated.dependencies.phony = true,
            "--param" => drop(next()?),
            "-Xlinker" => {
                let passed = next()?;
                translated.linker.pass(links.then_some(passed), &mut translated.words)?
            }
            _ if VALUED.contains(&text.as_str()) => {
                let value = next()?;
                translated.words.extend([word, value]);
            }
            _ if HARMLESS.contains(&text.as_str()) || text.starts_with("--param=") => {}
            _ if text.starts_with("-std=") => translated.words.push(format!("-f{}", &text[1..]).into()),
            _ if let Some(list) = text.strip_prefix("-Wl,") => translated
                .linker
                .pass(list.split(',').filter(|_| links).map(OsString::from), &mut translated.words)?,
            _ if let Some(list) = text.strip_prefix("-Wp,") => {
                let passed = list.split(',').map(OsString::from);
                if let Some(other) =
                    list.split(',').find(|word| !["-D", "-U", "-I"].iter().any(|flag| word.starts_with(flag)))
                {
                    return Err(Failure::Usage(format!("-Wp,{other} is not supported")));
                }
                translated.words.extend(passed)
            }
            _ if let Some(option) = starts(&["-l", "-L"]) => {
                let value = value(option)?;
                translated
                    .linker
                    .pass([option.into(), value].into_iter().filter(|_| links), &mut translated.words)?
            }
            _ if let Some(option) = starts(&["-isystem", "-idirafter"]) => {
                translated.system_dirs.push(value(option)?.into())
            }
            _ if text.starts_with("-J") => translated.words.extend(["-J".into(), value("-J")?]),
            _ if text.starts_with("-MF") => translated.dependencies.file = Some(value("-MF")?.into()),
            _ if text.starts_with("-MT") => translated.dependencies.add_target(&value("-MT")?, false),
            _ if text.starts_with("-MQ") => translated.dependencies.add_target(&value("-MQ")?, true),
            _ if text.starts_with("-x") => language = language_named(&value("-x")?.to_string_lossy())?,
            _ if is_debugging(&text) => for_build("-g".into()),
            _ if starts(&["-O", "-m", "-W"]).is_some() => for_build(word),
            "-E" | "-h" | "-V" => translated.words.push(word),
            _ if starts(&["--", "-o", "-I", "-D", "-U", "-f"]).is_some() => translated.words.push(word),
            _ if text.starts_with('-') => return Err(Failure::Usage(format!("{text} is not supported"))),
            _ => {
                let path = Path::new(&word);
                translated.languages.extend(language.map(|language| (path.to_owned(), language)));
                translated.linker.note_file(path);
                translated.words.push(word);
            }
        }
    }
    translated.linker.finish()?;
    Ok(translated)
}

fn is_debugging(flag: &str) -> bool {
    let kind = flag.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(kind, "-g" | "-ggdb" | "-gdwarf" | "-gdwarf-" | "-gstabs" | "-gstabs+")
}

/// What `-x` makes of the files after it.
fn language_named(name: &str) -> Outcome<Option<Language>> {
    Ok(match name {
        "none" => None,
        "f77" | "f95" | "f77-cpp-input" | "f95-cpp-input" => Some(Language {
            is_preprocessed: name.ends_with("-cpp-input"),
            is_fixed: name.starts_with("f77"),
        }),
        _ => {
            return Err(Failure::Usage(format!(
                "-x {name} is not supported; try f77, f95, f77-cpp-input, f95-cpp-input or none"
            )));
        }
    })
}
