//! Sources in C among the inputs. As with gfortran, the system's C compiler takes them.

use std::path::Path;
use std::process::Command;

use oxyc_support::failure::{Failure, Outcome};

use crate::arguments::Build;
use crate::scratch::Scratch;

pub fn is_one(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "c")
}

/// With the flags that mean the same in both languages.
pub fn compile(build: &Build, source: &Path, output: Option<&Path>) -> Outcome {
    let (mut cc, flags) = (Command::new("cc"), &build.source);
    cc.args([if build.assembly { "-S" } else { "-c" }, "-fPIC"]);
    cc.arg(format!("-O{}", build.level.unwrap_or(2)));
    cc.args(build.debug.then_some("-g")).args(build.quiet.then_some("-w"));
    cc.args(build.processor.iter().map(|flag| format!("-m{flag}")));
    cc.args(flags.include_dirs.iter().flat_map(|dir| [Path::new("-I"), dir]));
    cc.args(flags.defines.iter().map(|name| format!("-D{name}")));
    cc.args(flags.undefines.iter().map(|name| format!("-U{name}")));
    cc.args(output.into_iter().flat_map(|path| [Path::new("-o"), path])).arg(source);
    let status = cc.status().map_err(Failure::io("run", "cc"))?;
    if status.success() { Ok(()) } else { Err(Failure::Diagnosed) }
}

/// Puts an object in the place of each. The objects last as long as the result.
pub fn compile_for_link(build: &mut Build) -> Outcome<Option<Scratch>> {
    let links = !build.compile_only && !build.preprocess_only && !build.source.syntax_only();
    let is_c = |path: &Path| is_one(path) && !build.source.is_source(path);
    let positions: Vec<_> = (0..build.inputs.len()).filter(|&at| is_c(&build.inputs[at])).collect();
    if !links || build.emit.is_some() || positions.is_empty() {
        return Ok(None);
    }
    let scratch = Scratch::new()?;
    for at in positions {
        let object = scratch.write(&format!("c{at}.o"), b"")?;
        compile(build, &build.inputs[at], Some(&object))?;
        build.inputs[at] = object;
    }
    Ok(Some(scratch))
}
