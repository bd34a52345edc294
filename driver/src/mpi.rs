//! `--mpi`: the user's `mpicc` links the program, and compiles the runtime's few MPI calls with it.

use std::io::ErrorKind;
use std::process::Command;

use oxyc_support::failure::{Failure, Outcome};

use crate::scratch::Scratch;

pub const SHIM_NAME: &str = "oxy_mpi.c";
/// The runtime looks the shim's table up by name, so that other programs need no shim.
pub const EXPORT_FLAG: &str = "-Wl,--export-dynamic-symbol=oxy_mpi_table";

/// The linking command, with the shim among its inputs.
pub fn linker(scratch: &Scratch) -> Outcome<Command> {
    let mut mpicc =
        Command::new(std::env::var_os("MPICC").filter(|name| !name.is_empty()).unwrap_or("mpicc".into()));
    mpicc.args(["-O1", EXPORT_FLAG]);
    mpicc.arg(scratch.write(SHIM_NAME, oxyc_runtime::MPI_SHIM.as_bytes())?);
    Ok(mpicc)
}

/// What to say when `mpicc` cannot be started.
pub fn missing(name: &str, error: &std::io::Error) -> Failure {
    let cause = if error.kind() == ErrorKind::NotFound {
        "was not found".to_owned()
    } else {
        format!("cannot be run: {error}")
    };
    Failure::Error(format!(
        "--mpi links through {name}, which {cause}. Load your cluster's MPI module, name the wrapper in MPICC, \
         or install an MPI: on Debian, `apt install openmpi-bin libopenmpi-dev` or `apt install mpich libmpich-dev`"
    ))
}
