//! Programs that fail as they run: the message names the line, on every back end and from any PE.

use oxyc_testsuite::process::{self, Ran};
use oxyc_testsuite::project::Project;

const BACKENDS: [&str; 2] = ["llvm", "rust"];

/// Builds `p.f` through each back end. Each run reads a case's input, and must fail with all of its messages.
#[track_caller]
fn each_fails(source: &str, flags: &str, launcher: &str, cases: &[(&str, &[&str])]) {
    let project = Project::new(&[("p.f", source)]);
    for backend in BACKENDS {
        project.prints(&format!("oxyc {flags} --backend {backend} p.f -o p"));
        for (input, messages) in cases {
            let ran = process::run(
                &mut project.command(&format!("{launcher} ./p")),
                format!("{input}\n").as_bytes(),
            );
            let Ran { code, stdout, stderr } = &ran;
            let has_ended_well = *code == Some(0) && stdout.contains("after");
            let has_failed = *code != Some(0) && stdout.contains("before") && !stdout.contains("after");
            let is_right = if messages.is_empty() { has_ended_well } else { has_failed };
            let is_told = messages.iter().all(|message| stderr.contains(message));
            assert!(is_right && is_told, "{flags}, {backend}, {launcher}, given {input}: {ran:?}");
        }
    }
}

const STEPS: &str = "      real a(40)
c$    SINGLECOPY a(SPLIT RING)
      read *, k, n
      print *, 'before'
      do i = 1, 3, k - 1
         a(i) = 0
      end do
      do x = 1, 3, k - 2.0
         a(1) = x
      end do
c$    LOOP SPLIT RING
      do i = 1, 40, k - 3
         a(i) = mod(n, i - 2*k - 30)
      end do
      n = n + a(40)
      print *, 'after', n
      end
";

#[test]
fn a_zero_step_or_divisor_names_its_line() {
    let cases: [(&str, &[&str]); 5] = [
        ("1 9", &["p.f:5: the step of this DO loop is zero"]),
        ("2 9", &["p.f:8: the step of this DO loop is zero"]),
        ("3 9", &["p.f:12: the step of this DO loop is zero"]),
        ("4 9", &["p.f:13: an integer is divided by zero"]),
        ("7 9", &[]),
    ];
    each_fails(STEPS, "", "OXY_PES=3", &cases);
}

#[test]
fn nothing_is_printed_after_another_pe_has_divided_by_zero() {
    let source = "      integer a(100), b(100)
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING)
      read *, k
      do i = 1, 100
         a(i) = i - k
      end do
      print *, 'before'
c$    LOOP SPLIT RING
      do i = 1, 100
         b(i) = 1000 / a(i)
      end do
      print *, 'after'
      end
";
    each_fails(source, "", "OXY_PES=3", &[("90", &["p.f:10: an integer is divided by zero"]), ("0", &[])]);
}

/// Only the last PE follows the wild subscript.
const WILD: &str = "      real a(40)
c$    SINGLECOPY a(SPLIT RING)
      integer*8 far
      read *, far
      print *, 'before'
c$    LOOP SPLIT RING
      do i = 1, 40
         call outer(a(i), 1 + i/40*far)
      end do
      print *, 'after', a(40)
      end
      subroutine outer(x, k)
      integer*8 k
      real w(3)
      data w /1, 2, 3/
      call inner(x, w, k)
      end
      subroutine inner(x, w, k)
      integer*8 k
      real w(*)
      x = w(k)
      end
";
const CALLS: &str = "\n  at p.f:21 in inner\n  at p.f:16 in outer\n  at p.f:8 in the main program\n";
const FAR: &str = "100000000000";

#[test]
fn a_crash_under_g_gives_the_calls_that_led_to_it() {
    each_fails(WILD, "-g -O0", "OXY_PES=1", &[(FAR, &[CALLS])]);
    each_fails(WILD, "-g -O3", "OXY_PES=3", &[(FAR, &["PE 2 crashed", "SIGSEGV", CALLS]), ("1", &[])]);
}

#[test]
fn a_rank_that_crashes_gives_them_too() {
    each_fails(WILD, "-g -O3 --mpi", "mpirun -n 2", &[(FAR, &["PE 1 crashed", CALLS])]);
}

#[test]
fn endless_recursion_gives_the_innermost_calls() {
    let source = "      print *, 'before'
      call dive(1)
      end
      recursive subroutine dive(n)
      if (n .gt. 0) call dive(n + 1)
      print *, 'after'
      end
";
    each_fails(
        source,
        "-g -O0",
        "ulimit -s 20000 &&",
        &[("", &["SIGSEGV", "p.f:5 in dive", "and further calls"])],
    );
}

#[test]
fn gdb_shows_the_line_and_the_variables_of_a_crash() {
    let project = Project::new(&[("p.f", WILD), ("far", FAR)]);
    let sections = project.prints("oxyc -g -O0 p.f -o p; readelf -SW p");
    assert!(sections.contains(".debug_aranges") && !sections.contains(".debug_names"), "{sections}");
    let shown =
        project.prints("OXY_PES=1 gdb -nx -batch -ex 'run <far' -ex 'print k' -ex up -ex 'print w' ./p 2>&1");
    assert!(["p.f:21", "= 100000000001", "= (1, 2, 3)"].iter().all(|text| shown.contains(text)), "{shown}");
}

/// Every operation that could trap has a guard, which the input takes away.
const REALS: &str = "      parameter (n = 64)
      real a(n), b(n)
      double precision d
      complex z(n)
      character*12 text
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING)
      read *, k
      print *, 'before'
      do i = 1, n
         a(i) = mod(i, 3) - 1
         z(i) = cmplx(2e38, 2e38)
      end do
c$    LOOP SPLIT RING
      do i = 1, n
         b(i) = 0
         if (a(i) .ne. 0 .or. k .eq. 1) b(i) = 1/a(i)
         if (a(i) .ge. 0 .or. k .eq. 2) b(i) = b(i) + sqrt(a(i))
         if (a(i) .eq. 0 .or. k .eq. 3) b(i) = b(i) + 3e38*a(i)*2
      end do
      do i = 1, n
         if (k .eq. 4) z(i) = z(i)*z(i)
      end do
      d = 1d100
      write (text, '(a)') '1e999 nan'
      read (text, *, iostat=istat) x, y
      print *, 'after', b(n), z(n), d**(k - 2), a(1)**k, x, y
      end
";

#[test]
fn real_exceptions_trap_where_they_happen_and_nowhere_else() {
    let cases: [(&str, &[&str]); 5] = [
        ("1", &["SIGFPE", "a real is divided by zero", "p.f:16"]),
        ("2", &["an invalid operation", "p.f:17"]),
        ("3", &["a real overflows", "p.f:18"]),
        ("4", &["a real overflows", "p.f:21"]),
        ("5", &[]),
    ];
    each_fails(REALS, "-O3 -ffpe-trap=invalid,zero,overflow", "OXY_PES=2", &cases);
}

#[test]
fn the_traps_of_the_main_program_hold_in_other_objects() {
    let main = "      read *, x\n      call show(x)\n      end\n";
    let part = "      subroutine show(x)\n      if (x .gt. 1) y = x\n      print *, 2*y\n      end\n";
    let project = Project::new(&[("main.f", main), ("part.f", part)]);
    project.prints("oxyc -c -ffpe-trap=invalid main.f; oxyc -c -finit-real=snan part.f; oxyc main.o part.o");
    assert_eq!(project.prints("echo 2 | ./a.out").trim(), "4.00000000");
    project.fails("echo 1 | ./a.out || exit 3", 3, "part.f:3 in show");
    project.fails("oxyc -ffpe-trap=zeros main.f part.f", 2, "may name only these: invalid");
}

#[test]
fn trapv_finds_the_overflow_that_the_serial_order_has() {
    let source = "      integer a(40), s
c$    SINGLECOPY a(SCATTER RING)
      read *, k, m
      print *, 'before'
      do i = 1, 40
         a(i) = m*k**i
      end do
      s = 0
c$    LOOP SCATTER RING
      do i = 1, 40
         s = s + a(i)
      end do
      print *, 'after', s
      end
";
    let cases: [(&str, &[&str]); 3] = [
        ("2 100000000", &["p.f:6: an integer overflows"]),
        ("1 100000000", &["p.f:11: an integer overflows"]),
        ("-1 2000000000", &[]),
    ];
    each_fails(source, "-ftrapv", "OXY_PES=2", &cases);
}

#[test]
fn arrays_that_do_not_fit_in_memory_are_named() {
    let source = "      integer*8 n
      read *, n
      print *, 'before'
      if (n .eq. 1) call fixed
      if (n .gt. 1) call fitted(n)
      print *, 'after'
      end
      subroutine fixed
      common /store/ grid(100000,100000,1000), other(1000000)
      real small(1000000)
      read *, small(1), grid(1,1,1)
      end
      subroutine fitted(n)
      integer*8 n
      double precision work(n,n,n)
      work(n,n,n) = 1
      print *, work(n,n,n)
      end
";
    let cases: [(&str, &[&str]); 4] = [
        ("1", &["p.f:9: out of memory: `grid` needs 40000000000000 bytes"]),
        ("100000", &["p.f:15: `work` does not fit in memory: it needs 8000000000000000 bytes"]),
        ("4194304", &["p.f:15: `work` does not fit in memory: it needs more than"]),
        ("3", &[]),
    ];
    each_fails(source, "", "ulimit -v 4000000 &&", &cases);
    let project = Project::new(&[("p.f", source)]);
    project.fails("oxyc -O0 -c p.f; oxyc p.o; ulimit -v 4000000; echo 1 | ./a.out", 2, "`grid` needs");
}

#[test]
fn large_static_arrays_that_fit_work() {
    let source = "      common /store/ a(200000000), k
      real b(100000000)
c$    SINGLECOPY b(SPLIT RING)
      print *, 'before'
c$    LOOP SPLIT RING
      do i = 1, 100000000, 9999999
         b(i) = 1
      end do
      call put(b(99999991))
      if (a(200000000) + k .eq. 5) print *, 'after'
      end
      subroutine put(x)
      common /store/ a(200000000), k
      a(200000000) = 2*x
      k = 3
      end
";
    each_fails(source, "-g", "OXY_PES=2", &[("", &[])]);
}

#[test]
fn fcheck_finds_a_changed_counter_and_recursion() {
    let source = "      common i
      read *, k
      print *, 'before'
      do i = 1, 3
         call ping(k)
      end do
      print *, 'after', i
      end
      subroutine ping(k)
      common i
      if (k .eq. 1) i = 7
      if (k .ne. 2) return
      call pong
      end
      subroutine pong
      call ping(0)
      end
";
    let cases: [(&str, &[&str]); 3] = [
        ("1", &["p.f:4: `i` counts this DO loop, and was changed inside it"]),
        ("2", &["p.f:9: `ping` is called while it runs"]),
        ("3", &[]),
    ];
    each_fails(source, "-fcheck=all", "", &cases);
    each_fails(source, "-fcheck=do,recursion -frecursive", "", &[cases[0], ("2", &[])]);
}
