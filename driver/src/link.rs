//! Linking, through the system's C compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::output;

use crate::arguments::Build;
use crate::mpi;
use crate::scratch::Scratch;

/// Has a main program that is already compiled start on PE 0 alone.
pub const LEAVE_TO_PE_0: &str = "-Wl,--wrap=oxy_start";
/// The runtime has the functions of gfortran's library that deal with units. Shared libraries must find them too.
pub const SERVE_GFORTRAN: [&str; 2] =
    ["-Wl,--undefined=_gfortran_st_write", "-Wl,--export-dynamic-symbol=_gfortran_*"];

/// Links objects and archives, the runtime among them, with the libraries of the command line.
pub fn executable(build: &Build, files: &[PathBuf], output: &Path) -> Outcome {
    let scratch = Scratch::new()?;
    output::replace(output, |draft| {
        let mut cc = if build.mpi { mpi::linker(&scratch)? } else { Command::new("cc") };
        // Relaxation would turn references to a COMMON block into offsets that reach only 2 GiB.
        cc.arg("-o").arg(draft).args(["-Wl,--gc-sections", "-Wl,--no-relax"]).args(&build.link_flag);
        if build.makes_library() {
            // Whoever loads it may use gfortran's own library.
            let script =
                scratch.write("exports.map", b"{ local: _gfortran_*; __executable_start; etext; };")?;
            cc.args(["-Xlinker", "--version-script", "-Xlinker"]).arg(script);
            // The runtime asks where the executable's code starts, which the linker tells only an executable.
            cc.arg("-Wl,--defsym=__executable_start=etext");
        } else {
            cc.args(SERVE_GFORTRAN);
        }
        if build.link_flag.iter().any(|flag| flag == "-static")
            && build.libraries.iter().any(|name| name == "gfortran")
        {
            // That library has those functions in the same members as others that are needed.
            cc.arg("-Wl,--allow-multiple-definition");
            // It refers to these weakly, and calls them all once the runtime has brought in some.
            let locks = ["mutex_init", "mutex_destroy", "mutex_lock", "mutex_trylock", "mutex_unlock"];
            cc.args(locks.map(|name| format!("-Wl,--undefined=pthread_{name}")));
        }
        cc.args(build.linker.options.iter().flat_map(|option| ["-Xlinker".as_ref(), option.as_os_str()]));
        cc.args(build.library_dirs.iter().flat_map(|dir| [Path::new("-L"), dir]));
        // The C library's mathematics goes before the runtime, which holds slower copies of some of it.
        let (objects, archives): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| file.extension().is_some_and(|extension| extension == "o"));
        cc.args(objects).args(["-Wl,--start-group", "-lm"]).args(archives);
        cc.args(build.libraries.iter().map(|name| format!("-l{name}"))).arg("-Wl,--end-group");
        if build.source.is_on("openmp") {
            // For what a C compiler made with that flag.
            cc.args(["-Wl,--as-needed", "-lgomp"]);
        }
        run(build, &mut cc)
    })
}

/// Writes the pieces of one source file as one object.
pub fn object(build: &Build, pieces: &[Vec<u8>], output: &Path) -> Outcome {
    if let [only] = pieces {
        return output::write(output, only);
    }
    let scratch = Scratch::new()?;
    let files = scratch.objects(pieces)?;
    output::replace(output, |draft| {
        run(build, Command::new("cc").args(["-r", "-nostdlib", "-o"]).arg(draft).args(files))
    })
}

fn run(build: &Build, command: &mut Command) -> Outcome {
    if build.verbose {
        eprintln!("{command:?}");
    }
    let name = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Failure::Error("linking failed".to_owned())),
        Err(error) if name != "cc" => Err(mpi::missing(&name, &error)),
        Err(error) => Err(Failure::Error(format!("cannot run {name}, which oxyc links with: {error}"))),
    }
}
