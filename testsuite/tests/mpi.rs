//! `--mpi`, on real ranks of each MPI that `OXYC_MPIS` names or else that is installed. There must be one.

use oxyc_testsuite::process::{self, Ran};
use oxyc_testsuite::project::Project;

/// Runs `test` with the compiler's and the launcher's command for each MPI.
fn with_each_mpi(project: &Project, test: impl Fn(&str, &str)) {
    let has = |suffix: &&str| !project.prints(&format!("command -v mpicc{suffix} || true")).is_empty();
    let wanted = std::env::var("OXYC_MPIS");
    let mut suffixes: Vec<&str> = match &wanted {
        Ok(wanted) => wanted.split(' ').collect(),
        Err(_) => [".openmpi", ".mpich"].into_iter().filter(has).collect(),
    };
    if suffixes.is_empty() {
        suffixes.push("");
    }
    for suffix in suffixes {
        test(&format!("MPICC=mpicc{suffix} oxyc --mpi"), &format!("mpirun{suffix}"));
    }
}

/// Its sums depend on their order, and it prints every bit of them.
const SMOOTH: &str = "      parameter (nmax = 3000)
      double precision a(nmax), b(nmax), s
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING)
      read *, n
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 a(i) = sin(dble(i))*1.01d0**mod(i, 900)
      s = 0
c$    LOOP SPLIT RING
      do 20 i = 1, n
         b(i) = a(mod(7*i, n) + 1) + a(n + 1 - i)
   20 s = s + b(i)
      print '(3z17)', s, b(1), b(n)
      end
";

#[test]
fn ranks_give_the_bits_and_the_figures_of_shared_memory() {
    let project = Project::new(&[("p.f", SMOOTH)]);
    let run = |launcher: &str| {
        let printed = project.prints(&format!("echo 2999 | OXY_STATS=stats OXY_TRACE=trace {launcher} ./p"));
        let (stats, report) = (project.json("cat stats"), project.json("oxyc report trace --format json"));
        let figures = ["grid", "messages", "bytes", "shared_iterations"].map(|key| stats[key].clone());
        (printed, figures, report["classes"].clone())
    };
    project.prints("oxyc p.f -o p");
    let wanted = run("OXY_PES=6");
    assert!(wanted.1[1].as_u64() > Some(0));
    with_each_mpi(&project, |oxyc, mpirun| {
        for backend in ["llvm", "rust"] {
            project.prints(&format!("{oxyc} --backend {backend} p.f -o p"));
            assert_eq!(run(&format!("{mpirun} -n 6")), wanted, "{mpirun}, {backend}");
        }
    });
}

#[test]
fn ranks_give_the_modelled_time_of_shared_memory() {
    let project = Project::new(&[("p.f", SMOOTH)]);
    let seconds = |oxyc: &str, launcher: &str| {
        let run = format!("echo 500 | OXY_PES=3x1 OXY_STATS=stats {launcher} ./p >output");
        project.json(&format!("{oxyc} --machine ap1000 p.f -o p; {run}; cat stats"))["model_seconds"].as_f64()
    };
    let wanted = seconds("oxyc", "").unwrap();
    with_each_mpi(&project, |oxyc, mpirun| {
        assert_eq!(seconds(oxyc, &format!("{mpirun} -n 3")), Some(wanted))
    });
}

const ENDINGS: &str = "      real a(30)
c$    SINGLECOPY a(SPLIT RING)
      read *, how
      print '(a)', 'so far'
      if (how .eq. 1) stop 7
      last = 30
      if (how .eq. 2) last = 31
c$    LOOP SPLIT RING
      do 10 i = 1, last
         if (how .eq. 3 .and. i .eq. 25) then
            print '(a, i3)', 'bad at', i
            stop 9
         end if
   10 a(i) = i
      read *, a(1)
      end
";

#[test]
fn stop_and_errors_end_every_rank_with_the_right_code() {
    let project = Project::new(&[("p.f", ENDINGS)]);
    with_each_mpi(&project, |oxyc, mpirun| {
        project.prints(&format!("{oxyc} --check p.f -o p"));
        for (how, status, output, told) in [
            (1, 7, "so far\n", "STOP 7"),
            (2, 2, "so far\n", "p.f:14"),
            (3, 9, "so far\nbad at 25\n", "STOP 9"),
            (4, 2, "so far\n", "p.f:15"),
        ] {
            let line = format!("echo {how} | {mpirun} -n 3 ./p");
            let Ran { code, stdout, stderr } = process::run(&mut project.command(&line), b"");
            assert!(code == Some(status) && stdout.starts_with(output), "{line}: {code:?}\n{stdout}{stderr}");
            assert_eq!(stderr.matches(told).count(), 1, "{line}:\n{stderr}");
        }
        project.fails(&format!("OXY_PES=2x2 {mpirun} -n 2 ./p"), 2, "the number of MPI ranks is 2");
    });
}

/// Iteration 2 stops. The later ones, which other ranks run, never end or crash.
const OVERTAKEN: &str = "      integer a(6)
      integer*8 k, m
      read *, how
c$    LOOP SPLIT RING
      do 10 i = 1, 6
         if (i .eq. 2) then
            print *, 'stopped'
            stop 3
         end if
         m = max(0, i - 2)*2_8**60
         if (how .eq. 2) call poke(a(i), 1 + m/2**20)
         x = i
         do 5 k = 1, m
    5    x = sqrt(x + 2)
   10 a(i) = x
      print *, a
      end
      subroutine poke(a, k)
      integer a(*)
      integer*8 k
      a(1) = a(k)
      end
";

#[test]
fn an_error_exit_is_taken_though_later_iterations_never_end_or_crash() {
    let project = Project::new(&[("p.f", OVERTAKEN)]);
    with_each_mpi(&project, |oxyc, mpirun| {
        project.prints(&format!("{oxyc} -Werror p.f -o p"));
        for how in [1, 2] {
            let ran = process::run(&mut project.command(&format!("echo {how} | {mpirun} -n 3 ./p")), b"");
            assert!(
                ran.code == Some(3) && ran.stdout.starts_with(" stopped"),
                "{mpirun}, given {how}: {ran:?}"
            );
        }
    });
}

#[test]
fn a_program_built_without_mpi_says_so_under_mpirun() {
    let project = Project::new(&[("p.f", &SMOOTH.replace("read *, n", "n = 5"))]);
    project.prints("oxyc p.f -o p");
    with_each_mpi(&project, |_, mpirun| {
        let told = project.prints(&format!("{mpirun} -n 2 ./p 2>&1"));
        assert_eq!(told.matches("built without --mpi").count(), 1, "{told}");
    });
}

#[test]
fn a_program_built_without_mpi_says_so_once_under_slurm_and_pmix() {
    let project = Project::new(&[("p.f", &SMOOTH.replace("read *, n", "n = 5"))]);
    project.prints("oxyc p.f -o p");
    let step = "SLURM_JOB_ID=7 SLURM_NTASKS=2 SLURM_STEP_ID=0";
    for (variables, warnings) in [
        (format!("{step} SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$rank"), 1),
        (format!("{step} SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$rank PMIX_RANK=$rank"), 1),
        (format!("{step} SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0"), 0),
        ("SLURM_JOB_ID=7 SLURM_NTASKS=2 SLURM_PROCID=0".to_owned(), 0),
        ("PMIX_RANK=$rank".to_owned(), 1),
    ] {
        let told = project.prints(&format!("for rank in 0 1; do {variables} ./p 2>&1; done"));
        assert_eq!(told.matches("built without --mpi").count(), warnings, "{variables}");
    }
}

/// MPICH 5 tells its launcher of a rank's end from an exit handler, and the job fails at random without that.
#[test]
fn every_rank_runs_its_exit_handlers() {
    let hook = "#include <stdio.h>\n__attribute__((destructor)) static void bye(void) { puts(\"bye\"); }\n";
    let project = Project::new(&[("p.f", "c$    HOST quit\n      end\n"), ("hook.c", hook)]);
    with_each_mpi(&project, |oxyc, mpirun| {
        assert_eq!(
            project.prints(&format!("cc -c hook.c; {oxyc} p.f hook.o -o p; {mpirun} -n 3 ./p")),
            "bye\n".repeat(3)
        );
    });
}

#[test]
fn stop_in_gfortrans_code_ends_the_job_in_order() {
    let main = "c$    HOST quit\n      print '(a)', 'so far'\n      call quit\n      end\n";
    let project =
        Project::new(&[("p.f", main), ("quit.f", "      subroutine quit\n      stop\n      end\n")]);
    with_each_mpi(&project, |oxyc, mpirun| {
        let run = format!("gfortran -c quit.f; {oxyc} p.f quit.o -o p; {mpirun} -n 3 ./p");
        assert_eq!(project.prints(&run), "so far\n");
    });
}

#[test]
fn a_pipeline_counts_each_iteration_once() {
    let sweep = "      real a(0:200, 0:120)
c$    SINGLECOPY a(*, SPLIT RING)
c$    LOOP SPLIT RING
      do 10 j = 1, 120
      do 10 i = 1, 200
   10 a(i,j) = a(i-1,j) + a(i,j-1) + 1
      print *, a(2,2)
      end\n";
    let project = Project::new(&[("p.f", sweep)]);
    project.prints("oxyc -Werror p.f -o p");
    for pes in [1, 2, 4] {
        let stats = project.json(&format!("OXY_PES={pes} OXY_STATS=stats ./p >output; cat stats"));
        let each = stats["shared_iterations"].as_array().into_iter().flatten();
        assert_eq!(each.filter_map(|count| count.as_u64()).sum::<u64>(), 120, "{stats}");
    }
}

#[test]
fn without_an_mpi_oxyc_says_what_to_install() {
    let project = Project::new(&[("p.f", SMOOTH)]);
    project.fails(
        r#"oxyc=$(command -v oxyc); PATH=/nowhere "$oxyc" --mpi p.f"#,
        1,
        "apt install openmpi-bin",
    );
}
