//! Tries random programs on the compiler, and shrinks those that it gets wrong.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use oxyc_testsuite::generator::{self, Trial};

/// Tries random programs on oxyc, and shrinks those that it gets wrong. `OXYC` names the compiler.
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// The flags of a build, such as `--build=-O3` or `--build='--backend rust'`; may be repeated
    #[arg(long, default_value = "-O2", allow_hyphen_values = true)]
    build: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "1x1,1x2,1x3,2x2,2x3,3x4")]
    grids: Vec<String>,
    /// Take the right answers from gfortran, not from oxyc's build with no directives
    #[arg(long)]
    gfortran: bool,
    /// The folder for the programs that fail
    #[arg(long, default_value = "target/faults")]
    keep: PathBuf,
    /// How many faults of one kind to shrink
    #[arg(long, default_value_t = 3)]
    shrink: usize,
    /// Only print the first seed's program
    #[arg(long)]
    print: bool,
}

fn main() -> std::io::Result<ExitCode> {
    let Arguments { first, count, build, grids, gfortran, keep, shrink, print } = Arguments::parse();
    if print {
        print!("{}", generator::program(first).source());
        return Ok(ExitCode::SUCCESS);
    }
    let trial = Trial { builds: build, grids, gfortran };
    let mut kinds: HashMap<String, usize> = HashMap::new();
    for seed in first..first.saturating_add(count) {
        let mut program = generator::program(seed);
        let Err(mut fault) = trial.check(&program.source()) else { continue };
        let seen = kinds.entry(fault.kind.clone()).or_default();
        *seen += 1;
        if *seen <= shrink {
            program = generator::shrink(program, &mut |smaller| match fault.trial.check(&smaller.source()) {
                Err(again) if again.kind == fault.kind => {
                    fault = again;
                    true
                }
                _ => false,
            });
        }
        let path = keep.join(format!("seed{seed}.f"));
        std::fs::create_dir_all(&keep)?;
        std::fs::write(&path, program.source())?;
        std::fs::write(path.with_extension("txt"), &fault.detail)?;
        println!(
            "{}: {} {}: {}",
            path.display(),
            fault.trial.builds.concat(),
            fault.trial.grids.concat(),
            fault.kind
        );
    }
    println!("{count} programs, {} faults", kinds.values().sum::<usize>());
    Ok(if kinds.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
