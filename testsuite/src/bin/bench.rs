//! Times the programs under `benchmarks/` beside their peers. `docs/reference/performance.md` has the method.

use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::{Parser, ValueEnum};
use oxyc_testsuite::benchmark::{Benchmark, without_directives};
use oxyc_testsuite::compare::{self, Tolerance};
use oxyc_testsuite::process::{latin1, oxyc_path};
use oxyc_testsuite::project::MPI_ENVIRONMENT;

/// Prints a table of seconds. The ratio is the best peer's time over that of the last column.
#[derive(Parser)]
struct Options {
    mode: Mode,
    /// The programs to time [default: all]
    names: Vec<String>,
    /// The fastest of this many runs counts
    #[arg(long, default_value = "5")]
    runs: NonZero<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    /// No directives: gfortran, flang and oxyc
    Serial,
    /// All cores: gfortran with OpenMP, and oxyc
    Openmp,
    /// All cores under mpirun: the explicit MPI twin, and oxyc --mpi
    Mpi,
    /// No directives: oxyc through LLVM and through Rust
    Rust,
}

struct Entrant {
    name: &'static str,
    compiler: Vec<String>,
    source: String,
}

/// Empty if the program has no form for the mode.
fn entrants(mode: Mode, benchmark: &Benchmark) -> Vec<Entrant> {
    let entrant = |name, compiler: &str, source: &String| {
        let word = |word| if word == "oxyc" { oxyc_path().display().to_string() } else { String::from(word) };
        Entrant { name, compiler: compiler.split(' ').map(word).collect(), source: source.clone() }
    };
    let (source, plain) = (&benchmark.source, &without_directives(&benchmark.source));
    match mode {
        Mode::Serial => vec![
            entrant("gfortran", "gfortran -w", plain),
            entrant("flang", "flang-22 -w", plain),
            entrant("oxyc", "oxyc", plain),
        ],
        Mode::Openmp => {
            let threaded = benchmark.twin("omp").unwrap_or_else(|| source.clone());
            vec![entrant("openmp", "gfortran -w -fopenmp", &threaded), entrant("oxyc", "oxyc", source)]
        }
        Mode::Mpi => benchmark.twin("mpi").map_or_else(Vec::new, |explicit| {
            vec![
                entrant("explicit", "mpif77 -w -fallow-argument-mismatch", &explicit),
                entrant("oxyc", "oxyc --mpi", source),
            ]
        }),
        Mode::Rust => vec![entrant("llvm", "oxyc", plain), entrant("rust", "oxyc --backend rust", plain)],
    }
}

fn output(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    if output.status.success() {
        Ok(latin1(&output.stdout))
    } else {
        Err(format!("{name} failed:\n{}", latin1(&output.stderr)))
    }
}

/// Each entrant's fastest time. Every run must print what the first entrant's first run does.
fn measure(options: &Options, entrants: &[Entrant], work: &Path) -> Result<Vec<f64>, String> {
    for Entrant { name, compiler, source } in entrants {
        let file = format!("{name}.f");
        fs::write(work.join(&file), source).map_err(|error| error.to_string())?;
        output(Command::new(&compiler[0]).current_dir(work).args(&compiler[1..]).args([
            "-O3",
            "-march=native",
            &file,
            "-o",
            name,
        ]))?;
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get).to_string();
    let (mut best, mut wanted) = (vec![f64::INFINITY; entrants.len()], None);
    for _ in 0..options.runs.get() {
        for (entrant, best) in entrants.iter().zip(&mut best) {
            let mut command = Command::new(work.join(entrant.name));
            if let Mode::Mpi = options.mode {
                command = Command::new("mpirun");
                command.args(["-n", &cores]).arg(work.join(entrant.name));
                command.envs(MPI_ENVIRONMENT);
            }
            let start = Instant::now();
            let printed = output(&mut command)?;
            *best = best.min(start.elapsed().as_secs_f64());
            compare::outputs(&printed, wanted.get_or_insert_with(|| printed.clone()), Tolerance::LastDigit)
                .map_err(|fault| format!("{}: {fault}", entrant.name))?;
        }
    }
    Ok(best)
}

fn table(options: &Options) -> Result<(), String> {
    let mut benchmarks = Benchmark::all();
    if let Some(unknown) =
        options.names.iter().find(|name| benchmarks.iter().all(|known| known.name != **name))
    {
        return Err(format!("there is no benchmark {unknown}"));
    }
    benchmarks.retain(|benchmark| options.names.is_empty() || options.names.contains(&benchmark.name));
    let mut ratios = Vec::new();
    for benchmark in benchmarks {
        let (entrants, work) =
            (entrants(options.mode, &benchmark), tempfile::tempdir().map_err(|error| error.to_string())?);
        let times = measure(options, &entrants, work.path())
            .map_err(|fault| format!("{}: {fault}", benchmark.name))?;
        let Some((ours, peers)) = times.split_last() else { continue };
        if ratios.is_empty() {
            let names: Vec<_> = entrants.iter().map(|entrant| entrant.name).collect();
            println!("| program | {} | ratio |\n{}|", names.join(" | "), "|---".repeat(names.len() + 2));
        }
        let ratio = peers.iter().copied().fold(f64::INFINITY, f64::min) / ours;
        let seconds: Vec<_> = times.iter().map(|time| format!("{time:.3}")).collect();
        println!("| {} | {} | {ratio:.2} |", benchmark.name, seconds.join(" | "));
        ratios.push(ratio);
    }
    if ratios.is_empty() {
        return Err("none of these programs has an MPI twin".to_owned());
    }
    println!(
        "\nGeometric mean: {:.2}",
        (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
    );
    Ok(())
}

fn main() -> ExitCode {
    table(&Options::parse()).map_or_else(
        |fault| {
            eprintln!("bench: {fault}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
