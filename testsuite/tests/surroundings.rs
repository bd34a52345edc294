//! A program and the world outside it: foreign routines, a full disk, a closed pipe, too little memory.

use std::fs;
use std::process::Command;

use oxyc_testsuite::process::{Ran, oxyc, run, succeed};
use oxyc_testsuite::project::Project;
use tempfile::TempDir;

/// Builds `prog` from Fortran statements or directives, and C.
fn build(fortran: &str, c: &str) -> TempDir {
    let work = tempfile::tempdir().unwrap();
    let line = |line: &str| format!("{}{line}\n", if line.starts_with("c$") { "" } else { "      " });
    fs::write(work.path().join("a.f"), fortran.lines().map(str::trim).map(line).collect::<String>()).unwrap();
    fs::write(work.path().join("c.c"), format!("#include <stdio.h>\n{c}")).unwrap();
    succeed(Command::new("cc").current_dir(&work).args(["-c", "c.c"]));
    succeed(oxyc(work.path()).args(["a.f", "c.o", "-o", "prog"]));
    work
}

fn shell(work: &TempDir, grid: &str, command: &str) -> Ran {
    run(Command::new("sh").current_dir(work).env("OXY_PES", grid).args(["-c", command]), b"")
}

#[test]
fn a_host_routine_runs_once_and_all_get_its_results() {
    let fortran = "integer a(8)
        c$    SINGLECOPY a(SPLIT RING)
        c$    HOST ask
        c$    LOOP SPLIT RING
        do i = 1, 8
        a(i) = i
        end do
        print '(a)', 'ours'
        call middle(a(3), k)
        n = 0
        c$    LOOP SCATTER RING
        do i = 1, 8
        n = n + k*a(i)
        end do
        print '(i0)', n
        end
        subroutine middle(x, k)
        integer x(*), ask
        k = ask(x, m)
        k = k + m
        end";
    let c = r#"int ask_(int *x, int *m) { printf("theirs %d\n", x[5]); x[4] += 64; *m = 1; return 2; }"#;
    let work = build(fortran, c);
    for grid in ["1", "2x2"] {
        assert_eq!(shell(&work, grid, "./prog").stdout, "ours\ntheirs 8\n300\n");
    }
}

#[test]
fn foreign_output_and_ours_come_in_order() {
    let fortran = "do i = 1, 2000
        print '(i0)', 2*i - 1
        call show(2*i)
        end do
        end";
    let work = build(fortran, r#"void show_(int *n) { printf("%d\n", *n); }"#);
    let counted: String = (1..=4000).map(|number| format!("{number}\n")).collect();
    assert_eq!(shell(&work, "1", "./prog").stdout, counted);
    assert_eq!(shell(&work, "1", "./prog | cat").stdout, counted);
}

#[test]
fn a_full_disk_is_an_error() {
    let fortran = "open (1, file='link')
        write (1, *, iostat=k) 1
        print '(i0)', k
        write (1, *) 2
        end";
    let work = build(fortran, "");
    std::os::unix::fs::symlink("/dev/full", work.path().join("link")).unwrap();
    for grid in ["1", "2x2"] {
        let ran = shell(&work, grid, "./prog");
        assert_eq!((ran.code, &*ran.stdout), (Some(2), "28\n"));
        assert_eq!(ran.stderr, "error: a.f:4: No space left on device (unit 1, file 'link')\n");
    }
}

#[test]
fn output_lost_at_the_end_is_an_error() {
    let work = build("write (7) (i, i = 1, 9000)\nend", "");
    let ran = shell(&work, "1", "ulimit -f 1; ./prog");
    assert_eq!((ran.code, &*ran.stderr), (Some(2), "error: File too large (unit 7, file 'fort.7')\n"));
}

#[test]
fn a_closed_pipe_ends_the_program() {
    let work = build("do while (.true.)\nprint '(a)', 'y'\nend do\nend", "");
    for grid in ["1", "2x2"] {
        let ran = shell(&work, grid, "(./prog; echo $? >&2) | head -1");
        assert_eq!(ran.stdout, "y\n");
        assert_eq!(ran.stderr, "error: a.f:2: Broken pipe (unit 6, file 'stdout')\n2\n");
    }
}

#[test]
fn too_little_memory_is_an_error() {
    let fortran = "print '(a)', 'so far'
        read *, n
        call work(n)
        end
        subroutine work(n)
        double precision w(n,n)
        read *, w
        end";
    let work = build(fortran, "");
    for grid in ["1", "2x2"] {
        let ran = shell(&work, grid, "ulimit -v 4000000; echo 50000 | ./prog");
        assert_eq!((ran.code, &*ran.stdout), (Some(2), "so far\n"));
        assert_eq!(ran.stderr, "error: a.f:6: `w` does not fit in memory: it needs 20000000000 bytes\n");
    }
}

#[test]
fn a_crash_in_foreign_code_keeps_the_output() {
    let fortran = "write (7, '(a)') 'filed'
        print '(a)', 'so far'
        call wild
        end";
    let work = build(fortran, "void wild_(void) { *(volatile int *)8 = 1; }");
    for grid in ["1", "2x2"] {
        let ran = shell(&work, grid, "ulimit -c 0; ./prog || cat fort.7");
        assert_eq!(ran.stdout, "so far\nfiled\n");
        assert_eq!(ran.stderr.matches("crashed on an invalid memory reference").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_shared_loop_answers_each_question_before_it_reads_the_next() {
    let source = "c$    LOOP SCATTER RING
      do 20 i = 1, 1000
      read (*, *, end=30) n
      m = 0
      do 10 k = 1, n
   10 m = mod(31*m + k, 1009)
   20 print '(i0)', m + 9
   30 end
";
    let project = Project::new(&[("p.f", source)]);
    let talk = "n=5; for i in 1 2 3 4; do echo $n; read n <&3; echo $n >> heard; done 3< answers";
    let run = format!("mkfifo answers; ({talk}) | OXY_SHARE=always OXY_PES=3 timeout 60 ./p > answers");
    assert_eq!(project.prints(&format!("oxyc -Werror p.f -o p; {run}; xargs < heard")), "331 155 788 769\n");
}

#[test]
fn a_loop_too_light_for_stages_runs_as_written_unless_told() {
    let source = "      k = 0
c$    LOOP SPLIT RING
      do 10 i = 1, 4000
      if (sin(1.0*i) .gt. 0.5) k = k + 1
   10 if (k .eq. 1000) last = i
      print '(i0)', last
      end
";
    let project = Project::new(&[("p.f", source)]);
    let run = "OXY_PES=2 OXY_STATS=stats ./p; tr -d ' \\n' < stats | grep -o 'iterations...[0-9]*'";
    let printed =
        project.prints(&format!("oxyc -Werror p.f -o p; export OXY_SHARE=; {run}; OXY_SHARE=always; {run}"));
    assert_eq!(printed, "3010\niterations\":[0\n3010\niterations\":[2000\n");
    project.fails("OXY_SHARE=often OXY_PES=2 ./p", 2, "OXY_SHARE=\"often\" is not `always`");
}

#[test]
fn cheap_terms_for_contested_totals_are_not_sent_unless_told() {
    let source = "      real a(100,4000), y(100), z(100)
c$    SINGLECOPY a(*, SPLIT RING)
      y = 0.1
      z = 0.1
c$    LOOP SPLIT RING
      do 10 j = 1, 4000
      do 10 i = 1, 100
   10 a(i,j) = 1.0/(i+j)
c$    LOOP SPLIT RING
      do 20 j = 1, 4000
   20 call add(y, a(1,j))
c$    LOOP SCATTER RING
      do 30 j = 1, 4000
   30 call add(z, y)
      print '(2z9)', y(1), z(100)
      end
      subroutine add(y, x)
      real y(100), x(100)
      do 10 i = 1, 100
   10 y(i) = y(i) + x(i)
      end
";
    let project = Project::new(&[("p.f", source)]);
    let serial = project.prints("oxyc -Werror p.f -o p; OXY_PES=1 ./p");
    let bytes = |share: &str| {
        let printed = project.prints(&format!("OXY_SHARE={share} OXY_PES=3 OXY_STATS=stats ./p; cat stats"));
        let stats: serde_json::Value = serde_json::from_str(printed.strip_prefix(&serial).unwrap()).unwrap();
        stats["bytes"].as_u64().unwrap()
    };
    assert!(bytes("") < 10_000 && bytes("always") > 1_000_000);
}
