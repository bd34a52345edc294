//! Tries random programs on the compiler, and shrinks those that it gets wrong.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use oxyc_testsuite::generator::{self, Batch, Fault, Kinds, Manner, Node, Oracle, Tally, Trial};

/// Tries random programs on oxyc, and shrinks those that it gets wrong. `OXYC` names the compiler.
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// How many programs share a build, as subroutines. With 1, each is a main program
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    /// The flags of a build, such as `--build=-O3` or `--build='--backend rust'`; may be repeated
    #[arg(long, default_value = "-O0", allow_hyphen_values = true)]
    build: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "1x1,1x2,1x3,2x2,2x3")]
    grids: Vec<String>,
    /// Also run each batch on this many grids that its first seed picks, of up to 4x5
    #[arg(long, default_value_t = 0)]
    random_grids: usize,
    /// Make mostly loops whose effects must keep their order: of these kinds, or of all
    #[arg(long, num_args = 0.., value_delimiter = ',', value_parser = Kinds::NAMES, conflicts_with = "legal")]
    ordered: Option<Vec<String>>,
    /// Keep to declared bounds, and leave out the other habits of old code
    #[arg(long)]
    legal: bool,
    /// Make serial programs in modern Fortran, and run them on one PE
    #[arg(long, conflicts_with_all = ["legal", "ordered", "grids", "random_grids"])]
    modern: bool,
    /// Make modern programs with random directives
    #[arg(long, conflicts_with_all = ["legal", "ordered", "modern"])]
    distributed: bool,
    /// Where gfortran differs, ask flang too. If flang agrees with oxyc, that is no fault
    #[arg(long, value_name = "COMMAND", requires = "gfortran")]
    flang: Option<String>,
    /// Take the right answers from gfortran, not from oxyc's build with no directives
    #[arg(long)]
    gfortran: bool,
    /// The folder for the programs that fail, and for gfortran's answers
    #[arg(long, default_value = "target/generated")]
    keep: PathBuf,
    /// How many faults of one kind to shrink
    #[arg(long, default_value_t = 2)]
    shrink: usize,
    /// The seconds after which a run has hung
    #[arg(long, default_value_t = 60)]
    limit: u64,
    /// Also count the compiler's warnings by their kind
    #[arg(long)]
    warnings: bool,
    /// Only print the first seed's program
    #[arg(long)]
    print: bool,
}

impl Arguments {
    fn manner(&self) -> Manner {
        match &self.ordered {
            _ if self.modern => Manner::Modern,
            _ if self.distributed => Manner::Distributed,
            Some(names) if names.is_empty() => Manner::Ordered(Kinds::ALL),
            Some(names) => Manner::Ordered(Kinds::of(names)),
            None if self.legal => Manner::Legal,
            None => Manner::Old,
        }
    }
}

struct Hunt<'a> {
    arguments: &'a Arguments,
    /// How often each kind of fault came.
    kinds: BTreeMap<String, usize>,
    /// The seeds for which flang agrees with oxyc, and gfortran does not.
    overruled: Vec<u64>,
}

impl Hunt<'_> {
    fn try_seeds(&mut self, trial: &Trial, seeds: Range<u64>, tally: &mut Tally) -> std::io::Result<()> {
        let batch = Batch {
            called: self.arguments.batch > 1,
            ..Batch::of_seeds(seeds.clone(), self.arguments.manner())
        };
        for fault in trial.check(&batch, tally) {
            let before = self.faults() + self.overruled.len();
            match fault.program.or((batch.programs.len() == 1).then_some(0)) {
                Some(index) => {
                    let alone = Batch { programs: vec![batch.programs[index].clone()], ..batch };
                    let fails_alone = || !fault.trial.check(&alone, &mut Tally::default()).is_empty();
                    if self.flang_agrees(trial, &alone) && (batch.programs.len() == 1 || fails_alone()) {
                        self.overruled.push(seeds.start + index as u64);
                    } else {
                        self.pursue(seeds.start + index as u64, alone, fault.clone())?;
                    }
                }
                None => {
                    let middle = seeds.start.midpoint(seeds.end);
                    self.try_seeds(trial, seeds.start..middle, &mut Tally::default())?;
                    self.try_seeds(trial, middle..seeds.end, &mut Tally::default())?;
                }
            }
            if self.faults() + self.overruled.len() == before {
                self.report(&format!("batch{}", seeds.start), &batch, &fault)?;
            }
        }
        Ok(())
    }

    fn flang_agrees(&self, trial: &Trial, batch: &Batch) -> bool {
        self.arguments.flang.clone().is_some_and(|command| {
            Trial { oracle: Oracle::Flang(command), ..trial.clone() }
                .check(batch, &mut Tally::default())
                .is_empty()
        })
    }

    fn faults(&self) -> usize {
        self.kinds.values().sum()
    }

    /// Reports nothing if it was to be shrunk and does not fail alone.
    fn pursue(&mut self, seed: u64, mut alone: Batch, mut fault: Fault) -> std::io::Result<()> {
        if self.kinds.get(&fault.kind).copied().unwrap_or(0) < self.arguments.shrink {
            let mut fails = |program: &Node, called| {
                let batch = Batch { programs: vec![program.clone()], called };
                let faults = fault.trial.check(&batch, &mut Tally::default());
                let again = faults.into_iter().find(|again| again.kind == fault.kind);
                let again = again.filter(|again| !self.flang_agrees(&again.trial, &batch));
                again.map(|again| fault.detail = again.detail).is_some()
            };
            let program = alone.programs.remove(0);
            let Some(called) = [false, true].into_iter().find(|&called| fails(&program, called)) else {
                return Ok(());
            };
            alone = Batch {
                programs: vec![generator::shrink(program, &mut |smaller| fails(smaller, called))],
                called,
            };
        }
        self.report(&format!("seed{seed}"), &alone, &fault)
    }

    fn report(&mut self, name: &str, batch: &Batch, fault: &Fault) -> std::io::Result<()> {
        *self.kinds.entry(fault.kind.clone()).or_default() += 1;
        let path = self.arguments.keep.join(format!("{name}.{}", batch.extension()));
        std::fs::create_dir_all(&self.arguments.keep)?;
        std::fs::write(&path, batch.source())?;
        std::fs::write(path.with_extension("txt"), &fault.detail)?;
        println!(
            "{}: {} {}: {}",
            path.display(),
            fault.trial.builds.concat(),
            fault.trial.grids.concat(),
            fault.kind
        );
        Ok(())
    }
}

fn main() -> std::io::Result<ExitCode> {
    let arguments = &Arguments::parse();
    let &Arguments { first, count, batch, .. } = arguments;
    if arguments.print {
        print!("{}", generator::program(first, arguments.manner()).source(""));
        return Ok(ExitCode::SUCCESS);
    }
    let trial = Trial {
        builds: arguments.build.clone(),
        grids: if arguments.modern { vec!["1x1".to_owned()] } else { arguments.grids.clone() },
        oracle: if arguments.gfortran {
            Oracle::Gfortran(arguments.keep.join("answers"))
        } else {
            Oracle::Serial
        },
        limit: Duration::from_secs(arguments.limit),
    };
    let (mut hunt, mut tally) =
        (Hunt { arguments, kinds: BTreeMap::new(), overruled: Vec::new() }, Tally::default());
    let end = first.saturating_add(count);
    for start in (first..end).step_by(batch as usize) {
        let (mut trial, mut dice) = (trial.clone(), fastrand::Rng::with_seed(start));
        trial
            .grids
            .extend((0..arguments.random_grids).map(|_| format!("{}x{}", dice.u8(1..=4), dice.u8(1..=5))));
        hunt.try_seeds(&trial, start..end.min(start.saturating_add(batch)), &mut tally)?;
    }
    for (warning, times) in tally.warnings.iter().filter(|_| arguments.warnings) {
        println!("{times:6} {warning}");
    }
    if !hunt.overruled.is_empty() {
        println!(
            "flang sides with oxyc against gfortran on {} seeds: {:?}",
            hunt.overruled.len(),
            hunt.overruled
        );
    }
    println!(
        "{count} programs, {} lines, {} directives, {} warnings, {} faults",
        tally.lines,
        tally.directives,
        tally.warnings.values().sum::<usize>(),
        hunt.faults()
    );
    Ok(if hunt.faults() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
