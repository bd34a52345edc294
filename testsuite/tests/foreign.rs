//! Code that another compiler built: it runs once unless it is pure, and it has our units.
//!
//! Each `foreign/NAME.f` is linked with `NAME.c` or `NAME_part.f`, and must do what gfortran's build of them does.

use oxyc_testsuite::process::{self, Ran};
use oxyc_testsuite::project::Project;

fn outcome(project: &Project, line: &str) -> (Option<i32>, String) {
    let Ran { code, stdout, stderr } = process::run(&mut project.command(line), b"");
    eprint!("{line}\n{stderr}");
    (code, stdout)
}

/// A build is its flags, and the ways to start it with `,` between them.
fn matches_gfortran(name: &str, builds: &[(&str, &str)]) {
    let project = Project::new(&[("in", "")]);
    project.prints(&format!(
        "cp $ROOT/testsuite/foreign/{name}[._]* .; [ ! -f {name}.in ] || cp {name}.in in
         if [ -f {name}.c ]; then cc -O2 -c {name}.c -o part.o; else gfortran -O2 -c {name}_part.f -o part.o; fi
         gfortran -std=legacy -w {name}.f part.o -o serial"
    ));
    let wanted = outcome(&project, "./serial word <in");
    assert!(!wanted.1.is_empty());
    for (flags, launchers) in builds {
        project.prints(&format!("oxyc -w {flags} {name}.f part.o -o p"));
        for launcher in launchers.split(',') {
            assert_eq!(outcome(&project, &format!("{launcher} ./p word <in")), wanted, "{flags}, {launcher}");
        }
    }
}

const LLVM: (&str, &str) = ("", "OXY_PES=1,OXY_PES=1x3,OXY_PES=2x2");
const RUST: (&str, &str) = ("--backend rust -O1", "OXY_PES=1x3");
const MPI: (&str, &str) = ("--mpi", "mpirun -n 1,mpirun -n 3");

#[test]
fn every_kind_of_call_runs_once() {
    matches_gfortran(
        "calls",
        &[LLVM, RUST, MPI, ("--machine ap1000", "OXY_PES=2x2"), ("--check -O0", "OXY_PES=2")],
    );
}

#[test]
fn wide_reals_follow_gfortrans_convention() {
    matches_gfortran("wide", &[LLVM, RUST]);
}

#[test]
fn strings_of_kind_4_have_their_lengths_in_characters() {
    matches_gfortran("unicode", &[LLVM, RUST]);
}

#[test]
fn c_descriptors_go_both_ways() {
    matches_gfortran("descriptors", &[LLVM]);
}

#[test]
fn old_interfaces_to_c_work() {
    matches_gfortran("habits", &[LLVM]);
}

#[test]
fn a_cargo_project_serves_gfortrans_objects() {
    let project = Project::new(&[]);
    let build = "cp $ROOT/testsuite/foreign/unit*.f .; gfortran -c unit_part.f; oxyc --emit rust unit.f unit_part.o -o crate";
    assert_eq!(
        project
            .prints(&format!("{build}; cd crate; OXY_PES=2 cargo run --quiet --offline --target-dir target"))
            .trim(),
        "17"
    );
}

#[test]
fn calls_in_loops_are_cheap_and_c_may_end_the_program() {
    matches_gfortran("loops", &[LLVM, RUST, MPI]);
}

#[test]
fn gfortrans_statements_use_our_units_and_its_stop_ends_all_ranks() {
    matches_gfortran("statements", &[LLVM, RUST, MPI, ("-static", "OXY_PES=2")]);
    matches_gfortran("unit", &[LLVM]);
}

#[test]
fn a_librarys_threads_use_our_units() {
    matches_gfortran("threads", &[LLVM]);
}

#[test]
fn all_pes_get_a_seed_and_a_common_block() {
    matches_gfortran("seed", &[LLVM, ("--auto", "OXY_PES=3")]);
    matches_gfortran("host", &[LLVM]);
}

const LOGGER: &str = "#include <stdio.h>\nvoid note_(int *k) { printf(\"note %d\\n\", *k); }\n";

#[test]
fn a_program_without_directives_logs_once() {
    let project =
        Project::new(&[("p.f", "      call note(4)\n      print '(i1)', 5\n      end\n"), ("log.c", LOGGER)]);
    project.prints("cc -c log.c; oxyc -O0 -c p.f");
    for inputs in ["p.f", "p.o"] {
        assert_eq!(project.prints(&format!("oxyc {inputs} log.o -o p; OXY_PES=3 ./p")), "note 4\n5\n");
    }
}

#[test]
fn a_main_program_in_c_or_from_gfortran_shares_its_units() {
    let ours = "      subroutine ours\n      write (10, '(a)') 'ours'\n      end\n";
    let theirs = "      subroutine theirs\n      open (10, file='f')\n      call ours\n      write (10, '(a)') 'theirs'\n      end\n";
    let project = Project::new(&[
        ("ours.f", ours),
        ("theirs.f", theirs),
        ("main.f", "      call theirs\n      end\n"),
        ("start.c", "void theirs_(void);\nint main(void) { theirs_(); }\n"),
    ]);
    project.prints("cc -c start.c; gfortran -c main.f theirs.f");
    for main in ["start.o", "main.o"] {
        assert_eq!(
            project.prints(&format!("oxyc {main} theirs.o ours.f -o p; ./p; cat f; rm f")),
            "ours\ntheirs\n"
        );
    }
}

#[test]
fn a_timer_costs_one_short_message() {
    let main = "      common /big/ a(100000) /theirs/ b(100000)
c$    SINGLECOPY a(SPLIT RING)
      do 20 k = 1, 100
c$    LOOP SPLIT RING
      do 10 i = 1, 100000
   10 a(i) = a(i) + 1
      call timer(t)
   20 if (k .eq. 50) call poke
      print '(3f6.1)', t, a(7), b(9)
      end\n";
    let project = Project::new(&[
        ("p.f", main),
        ("timer.c", "static float now;\nvoid timer_(float *t) { *t = ++now; }\n"),
        ("poke.c", "extern float theirs_[];\nvoid poke_(void) { theirs_[8] = 2; }\n"),
    ]);
    let run = "cc -c timer.c poke.c; oxyc p.f timer.o poke.o; OXY_PES=2 OXY_STATS=stats ./a.out";
    assert_eq!(project.prints(run), " 100.0 100.0   2.0\n");
    let stats = project.json("cat stats");
    assert!(stats["messages"].as_u64() < Some(110) && stats["bytes"].as_u64() < Some(10_000), "{stats}");
}

const ALGEBRA: &str = "      parameter (n = 200)
      double precision a(n,n), b(n,n), c(n,n), ddot, s
      read *, m
      do 10 j = 1, n
      do 10 i = 1, n
   10 a(i,j) = mod(i*j, 7)
      call dgemm('n', 't', m, n, n, 1d0, a, n, a, n, 0d0, b, n)
      s = 0
c$    LOOP SPLIT RING INDEPENDENT
      do 20 j = 1, n
   20 s = s + ddot((n), b(1,j), 1, a(1,j), 1)
      print *, s
      call dpotrf('u', -1, c, n, info)
      print *, 'not reached'
      end
";

#[test]
fn blas_runs_on_every_pe_and_lapacks_error_is_told_once() {
    let project = Project::new(&[("p.f", ALGEBRA)]);
    let wanted = project.prints("gfortran -std=legacy p.f -llapack -lblas -o serial; echo 200 | ./serial");
    assert!(wanted.contains("DPOTRF"));
    project.prints("oxyc -Werror p.f -llapack -lblas -o p");
    assert_eq!(project.prints("echo 200 | OXY_PES=2x2 OXY_STATS=stats ./p"), wanted);
    let stats = project.json("cat stats");
    assert!(stats["bytes"].as_u64() < Some(2_000), "{stats}");
    assert_eq!(stats["shared_iterations"], serde_json::json!([50, 50, 50, 50]));
}

#[test]
fn blas_may_sweep_a_common_block_for_a_count_that_is_read() {
    let main = "      double precision a, b, dasum
      common /one/ a(5,10), b(50)
c$    SINGLECOPY b(SPLIT RING)
      read *, n
c$    LOOP SPLIT RING
      do 10 i = 1, 50
   10 b(i) = i
      print '(f7.1)', dasum(n, a(1,2), 1)
      end\n";
    let project = Project::new(&[("p.f", main)]);
    assert_eq!(project.prints("oxyc p.f -lblas; echo 95 | OXY_PES=3 ./a.out"), " 1275.0\n");
}

#[test]
fn blas_may_sweep_a_common_block_through_its_first_variable() {
    let main = "      double precision a, b, f, c, dasum, ddot
      common /one/ a(50), b(50) /two/ f, c(50)
c$    SINGLECOPY b(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, 50
      c(i) = 2
   10 b(i) = i
      print '(2f7.1)', dasum(100, a, 1), ddot(51, f, 1, f, 1)
      end\n";
    let project = Project::new(&[("p.f", main)]);
    assert_eq!(project.prints("oxyc p.f -lblas; OXY_PES=3 ./a.out"), " 1275.0  200.0\n");
}

#[test]
fn a_routine_that_is_not_pure_after_all_is_refused_in_a_shared_loop() {
    let main = "c$    PURE misuse
      read *, k
c$    LOOP SPLIT RING
      do 10 i = 1, 8
   10 call misuse((i), (k))
      end\n";
    let part = "      subroutine misuse(i, k)
      if (i .lt. 8) return
      write (k, '(a)') 'illegal value'
      stop
      end\n";
    let project = Project::new(&[("p.f", main), ("part.f", part)]);
    project.prints("gfortran -c part.f; oxyc -Werror p.f part.o -o p");
    project.fails("echo 10 | OXY_PES=2 ./p", 2, "part.f:3: a foreign routine uses unit 10 in a shared loop");
    project.fails(
        "echo 6 | OXY_PES=2 ./p >out",
        2,
        "a foreign routine has stopped the program in a shared loop",
    );
    assert_eq!(project.prints("cat out"), "illegal value\n");
}

#[test]
fn block_data_is_aligned_for_gfortrans_vector_code() {
    let blocks = "      block data
      common /one/ i /two/ x(3) /three/ y(17)
      data i, x, y /1, 20*2.0/
      end
      common /one/ i /two/ x(3) /three/ y(17)
      call places
      end\n";
    let c = "#include <stdio.h>
extern char one_, two_, three_;
void places_(void) { printf(\"%ld\\n\", ((long)&one_ | (long)&two_ | (long)&three_) % 64); }\n";
    let project = Project::new(&[("p.f", blocks), ("places.c", c)]);
    for backend in ["llvm", "rust"] {
        assert_eq!(
            project.prints(&format!("cc -c places.c; oxyc --backend {backend} p.f places.o; ./a.out")),
            "0\n"
        );
    }
}
