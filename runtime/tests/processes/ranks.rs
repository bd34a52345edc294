//! The scenarios on real MPI ranks, with each MPI that `OXYC_MPIS` names or else that is installed. There must be one.

use crate::faults::LINE;
use crate::launch::{self, Outcome, figures, outcome};
use std::process::Command;
use std::sync::LazyLock;

struct Mpi {
    launcher: String,
    /// The shim as a shared library, which gives it to this test executable when preloaded.
    shim: String,
}

static MPIS: LazyLock<Vec<Mpi>> = LazyLock::new(|| {
    let build = |suffix: &str| {
        let shim = format!("{}/shim{suffix}-{}.so", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/transport/mpi/shim.c");
        let flags = ["-shared", "-fPIC", "-std=c99", "-Wall", "-Wextra", "-Werror", source, "-o", &shim];
        assert!(Command::new(format!("mpicc{suffix}")).args(flags).status().ok()?.success());
        Some(Mpi { launcher: format!("mpirun{suffix}"), shim })
    };
    if let Ok(wanted) = std::env::var("OXYC_MPIS") {
        return wanted
            .split(' ')
            .map(|suffix| build(suffix).expect("an MPI in OXYC_MPIS is missing"))
            .collect();
    }
    let named: Vec<Mpi> = [".openmpi", ".mpich"].into_iter().filter_map(build).collect();
    if named.is_empty() {
        vec![build("").expect("these tests need an MPI; scripts/test installs one")]
    } else {
        named
    }
});

impl Mpi {
    fn command(&self, scenario: &str, ranks: &str, grid: &str) -> Command {
        let (preload, scenario) = (format!("LD_PRELOAD={}", self.shim), format!("SCENARIO={scenario}"));
        let mut command =
            launch::wrapped(&[&self.launcher, "-n", ranks, "env", &preload, &scenario], "", grid);
        for allowance in
            ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"]
        {
            command.env(allowance, "1");
        }
        command.env("OMPI_MCA_pml", "ob1").env("OMPI_MCA_btl", "self,vader");
        command
    }

    fn run(&self, scenario: &str, ranks: &str) -> Outcome {
        outcome(self.command(scenario, ranks, "").spawn().unwrap())
    }

    fn stats(&self, scenario: &str, ranks: &str) -> String {
        launch::stats_of(&mut self.command(scenario, ranks, ""))
    }
}

#[test]
fn messages_and_collectives_work() {
    for mpi in MPIS.iter() {
        for (scenario, ranks) in [
            ("random-traffic", "3"),
            ("ring-of-long-sends", "3"),
            ("send-past-a-waiter", "3"),
            ("collectives", "4"),
        ] {
            let outcome = mpi.run(scenario, ranks);
            assert!(outcome.status.success(), "{} {scenario}: {outcome:?}", mpi.launcher);
        }
        assert_eq!(mpi.run("bracketing", "5").out, launch::succeeds("bracketing", "5"));
    }
}

#[test]
fn a_message_may_pass_2_gib_and_is_not_stored() {
    for mpi in MPIS.iter() {
        let peaks = figures(&mpi.stats("past-2-gib", "2"), "peak_memory_bytes");
        assert!(
            peaks.len() == 2 && peaks.iter().all(|&peak| peak < 100 << 20),
            "{}: {peaks:?}",
            mpi.launcher
        );
    }
}

#[test]
fn errors_and_stop_end_every_rank() {
    for mpi in MPIS.iter() {
        for (scenario, cause) in [
            ("all-fail", "error: the same on all"),
            ("last-fails-early", "error: only on the last"),
            ("others-fail-while-busy", "error: on PE 1"),
        ] {
            let outcome = mpi.run(scenario, "3");
            let context = format!("{} {scenario}: {outcome:?}", mpi.launcher);
            assert_eq!(outcome.status.code(), Some(2), "{context}");
            assert!(outcome.out.starts_with(LINE), "{context}");
            assert_eq!(
                outcome.err.lines().filter(|line| line.starts_with("error:")).collect::<Vec<_>>(),
                [cause],
                "{context}"
            );
        }
        let outcome = mpi.run("stop-3", "2");
        assert_eq!((outcome.status.code(), &*outcome.out), (Some(3), LINE), "{outcome:?}");
    }
}

#[test]
fn a_grid_that_disagrees_with_mpirun_is_refused() {
    for mpi in MPIS.iter() {
        let outcome = outcome(mpi.command("stop-3", "2", "2x2").spawn().unwrap());
        assert_eq!(outcome.status.code(), Some(2), "{outcome:?}");
        assert_eq!(
            outcome.err.matches("OXY_PES asks for 2x2 PEs, but the number of MPI ranks is 2").count(),
            1
        );
    }
}
