//! The command line: flags, separate compilation, foreign code and failures.

use oxyc_testsuite::process::{self, succeed};
use oxyc_testsuite::project::Project;

const HELLO: &str = "      print '(a)', 'hello'\n      end\n";

const MAIN: &str = "      include 'grid.h'
c$    SINGLECOPY a(SPLIT RING)
      call fill
      print '(f8.1)', total()
      end
";
const GRID: &str = "      parameter (n = 100)\n      common /grid/ a(n)\n";
const FILL: &str = "      subroutine fill
      include 'grid.h'
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 a(i) = i
      end
";
const TOTAL: &str = "      function total()
      include 'grid.h'
      total = 0
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 total = total +                                                        a(i)
      end
";
const UNUSED: &str = "      subroutine unused\n      call missing\n      end\n";

fn spread_out() -> Project {
    Project::new(&[
        ("main.f", MAIN),
        ("inc/grid.h", GRID),
        ("fill.f", FILL),
        ("total.f", TOTAL),
        ("unused.f", UNUSED),
    ])
}

#[test]
fn building_file_by_file_gives_the_same_program() {
    let project = spread_out();
    let spmd = project.prints("oxyc -Iinc -ffixed-line-length-132 main.f fill.f total.f --emit spmd");
    project.prints(
        "oxyc -c -I inc main.f fill.f unused.f; oxyc -c -Iinc -ffixed-line-length-none total.f
         ar rc libparts.a fill.o unused.o total.o; rm -r *.f inc",
    );
    assert_eq!(project.prints("oxyc main.o libparts.a --emit spmd"), spmd);
    assert_eq!(project.prints("oxyc -Werror main.o -L. -lparts -o prog; OXY_PES=2x2 ./prog"), "  5050.0\n");
    assert_eq!(
        project.prints("cc -r fill.o total.o -o both.o; oxyc main.o both.o; OXY_PES=3 ./a.out"),
        "  5050.0\n"
    );
}

#[test]
fn objects_without_directives_are_compiled_together_only_under_the_same_flags() {
    let project = spread_out();
    project.prints("sed -i '/^c\\$/d' *.f; oxyc -c -Iinc -ffixed-line-length-0 main.f fill.f total.f");
    let is_inlined = |link: &str| {
        assert_eq!(project.prints(&format!("{link} main.o fill.o total.o; ./a.out")), "  5050.0\n");
        !project.prints("nm a.out").contains(" fill_\n")
    };
    assert!(is_inlined("oxyc"));
    assert!(!is_inlined("oxyc -fno-lto"));
    assert!(!is_inlined("oxyc -c -O1 -Iinc fill.f; oxyc"));
    assert!(!project.prints("objdump -h a.out").contains(".oxyc"));
}

#[test]
fn make_and_cmake_accept_it_as_the_fortran_compiler() {
    let project = spread_out();
    let write = |name, text: &str| project.write(name, text);
    write(
        "Makefile",
        "FFLAGS = -O -g -std=legacy -fPIC -Wall -Iinc -ffixed-line-length-132\nmain: fill.o total.o\n",
    );
    assert_eq!(project.prints("make -s FC=oxyc; OXY_PES=2 ./main"), "  5050.0\n");
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)
         project(grid Fortran)
         include_directories(inc)
         add_compile_options(-ffixed-line-length-132)
         add_library(parts STATIC fill.f total.f unused.f)
         add_executable(main main.f)
         target_link_libraries(main parts)",
    );
    project.prints("FC=oxyc cmake -B build; cmake --build build");
    assert_eq!(project.prints("OXY_PES=2 build/main"), "  5050.0\n");
}

#[test]
fn the_debian_package_holds_a_compiler_its_manual_and_completions() {
    let project = Project::new(&[]);
    let script = process::root().join("scripts/deb");
    let mut pack = project.command(r#"dpkg-deb -x "$(OXYC=$(command -v oxyc) "$SCRIPT" .)" root"#);
    succeed(pack.env("SCRIPT", script));
    assert!(project.prints("dpkg-deb -f oxyc_*.deb Depends").contains("libllvm22"));
    let run = "cd root/usr; bin/oxyc share/doc/oxyc/samples/jacobi.f; echo 40 10 | OXY_PES=2 ./a.out";
    assert!(project.prints(run).contains("check passed"));
    let manual = project.prints("zcat root/usr/share/man/man1/oxyc.1.gz");
    assert!(["machine", ".SH OXYC REPORT", "OXY_PES"].iter().all(|word| manual.contains(word)), "{manual}");
    let complete = "bash -c '. root/usr/share/bash-completion/completions/oxyc
        COMP_WORDS=(oxyc --mach) COMP_CWORD=1; _oxyc oxyc --mach oxyc; echo $COMPREPLY'";
    assert_eq!(project.prints(complete), "--machine\n");
}

#[test]
fn c_code_sees_gfortran_s_calling_convention() {
    let fortran = "      character*6 word, tag
      complex twice, z
      double complex swap
      logical odd
      common /shared/ k, x
      common m
      k = 3
      m = 4
      word = tag('ab', 7, 'xyz')
      z = twice((1.0, 2.0))
      print '(a,5f5.1,l2)', word, z, swap((1d0, 2d0)), x, odd(k)
      end
      character*(*) function back(text, c)
      character*(*) text
      complex c
      write (back, '(a,i1)') text, nint(aimag(c))
      end
";
    let c = "#include <complex.h>
#include <stddef.h>
extern struct { int k; float x; } shared_;
extern int __BLNK__;
void back_(char *, size_t, char *, float complex *, size_t);
void tag_(char *out, size_t len, char *a, int *n, char *b, size_t a_len, size_t b_len) {
    float complex c = (*n + a_len) * I;
    back_(out, len, b, &c, b_len);
    shared_.x = shared_.k * __BLNK__ + (a[1] == 'b');
}
float complex twice_(float complex *z) { return 2 * *z; }
double complex swap_(double complex *z) { return cimag(*z) + creal(*z) * I; }
int odd_(int *k) { return *k % 2; }
";
    let project = Project::new(&[("main.f", fortran), ("side.c", c)]);
    let wanted = "xyz9    2.0  4.0  2.0  1.0 13.0 T\n";
    assert_eq!(project.prints("cc -c side.c; oxyc main.f side.o; ./a.out"), wanted);
    assert_eq!(
        project.prints("ar rc libside.a side.o; oxyc -c -O0 main.f; oxyc -L . -l side main.o; ./a.out"),
        wanted
    );
}

#[test]
fn a_c_main_program_can_call_fortran() {
    let fortran = "      subroutine greet(n)\n      print '(a,i2)', 'from Fortran', n\n      end\n";
    let c = "void greet_(int *);\nint main(void) { int n = 7; greet_(&n); return 0; }\n";
    let project = Project::new(&[("greet.f", fortran), ("main.c", c)]);
    assert_eq!(
        project.prints("cc -c main.c; oxyc -c greet.f; oxyc main.o greet.o; ./a.out"),
        "from Fortran 7\n"
    );
}

#[test]
fn capital_f_files_are_preprocessed() {
    let source = "#include \"size.h\"\n#ifdef BAD\n      k = (\n#endif\n      print '(i3,a)', SIZE + MORE, 'a' // 'b'\n      end\n";
    let project = Project::new(&[("p.F", source), ("inc/size.h", "#define SIZE 40\n")]);
    assert_eq!(project.prints("oxyc -Iinc -DMORE=2 p.F; ./a.out"), " 42ab\n");
    project.fails("oxyc -Iinc -DMORE -D BAD p.F", 1, "p.F:3:");
    project.fails("oxyc p.F", 1, "size.h");
}

#[test]
fn a_failed_build_leaves_files_alone() {
    let project = Project::new(&[
        ("a.f", HELLO),
        ("b.f", HELLO),
        ("bad.f", "      k = (\n      end\n"),
        ("un.f", "      call un\n      end\n"),
    ]);
    project.prints("oxyc a.f -o prog; ln -s a.f alias");
    project.fails("oxyc bad.f -o prog", 1, "bad.f:1:");
    project.fails("oxyc un.f -o prog", 1, "un_");
    for output in ["a.f", "./a.f", "alias", "b.f"] {
        project.fails(&format!("oxyc a.f -o {output}"), 2, "would overwrite");
    }
    project.fails("oxyc -c a.f -o b.f", 2, "would overwrite");
    assert_eq!(
        project.prints("./prog; cat a.f b.f; LC_ALL=C ls -A"),
        format!("hello\n{HELLO}{HELLO}a.f\nalias\nb.f\nbad.f\nprog\nun.f\n")
    );
}

#[test]
fn flags_overrule_the_form_that_a_name_gives() {
    let (free, fixed) =
        ("print '(a)', &\n 'free'\nend\n", "c\n      print '(a)',\n     & 'fixed'\n      end\n");
    let project = Project::new(&[("a.f", free), ("a.f08", free), ("a.txt", free), ("b.f90", fixed)]);
    for (inputs, form) in [
        ("a.f08", "free\n"),
        ("-ffree-form a.f", "free\n"),
        ("-x f95 a.txt", "free\n"),
        ("-ffixed-form b.f90", "fixed\n"),
        ("-x f77 b.f90", "fixed\n"),
    ] {
        assert_eq!(project.prints(&format!("oxyc -O0 -c {inputs} -o p.o; oxyc --check p.o; ./a.out")), form);
    }
    project.fails("oxyc a.f", 1, "-ffree-form");
    project.fails("oxyc b.f90", 1, "-ffixed-form");
}

#[test]
fn wrong_command_lines_name_their_cause() {
    let project = Project::new(&[("a.f", HELLO)]);
    project.fails("oxyc --no-such-flag a.f", 2, "--no-such-flag");
    project.fails("oxyc -ff2c a.f", 2, "-ff2c");
    project.fails("oxyc -march=z80 a.f", 2, "z80");
    project.fails("oxyc -ffixed-line-length-x a.f", 2, "length");
    project.fails("oxyc -O2", 2, "no input files");
    project.fails("oxyc -c a.f a.f -o a.o", 2, "several");
    project.fails("oxyc none.f", 1, "none.f");
    project.fails("oxyc a.f -o no/such/folder", 1, "no/such/folder");
    project.fails(
        "oxyc -c a.f; printf '\\77' > new; objcopy --update-section .oxyc=new a.o; oxyc a.o",
        1,
        "a later version",
    );
}

#[test]
fn arrays_may_pass_two_gibibytes() {
    let main = "      integer*8 n
      parameter (n = 600000000)
      double precision a(n), b(30000,20000)
      common /big/ a /small/ k
      a(n) = 1
      b(30000,20000) = 2
      k = 3
      call show(b, 30000, 20000)
      end
";
    let show = "      subroutine show(b, m, n)
      double precision a(600000000), b(m,n)
      common /big/ a /small/ k
      print '(f4.1)', a(600000000) + b(m,n) + k
      end
";
    let project = Project::new(&[("main.f", main), ("show.f", show)]);
    assert_eq!(
        project.prints("oxyc -O1 main.f show.f; ./a.out; oxyc -c main.f show.f; oxyc main.o show.o; ./a.out"),
        " 6.0\n 6.0\n"
    );
}

#[test]
fn a_big_file_is_compiled_in_pieces() {
    let step = |n| {
        format!(
            "      subroutine s{n}\n      common k\n{}      call s{}\n      end\n",
            "      k = k + 1\n".repeat(500),
            n + 1
        )
    };
    let ends =
        "      subroutine s8\n      end\n      common k\n      call s0\n      print '(i5)', k\n      end\n";
    let project = Project::new(&[("big.f", &((0..8).map(step).collect::<String>() + ends))]);
    assert_eq!(project.prints("oxyc big.f; ./a.out; oxyc -c big.f; oxyc big.o; ./a.out"), " 4000\n 4000\n");
}

#[test]
fn gdb_shows_fortran_lines_and_variables() {
    let source = "      program demo
      real a(0:2,2)
      common /c/ j, k
      data a /1, 2, 3, 4, 5, 6/
      k = 9
      call look(a, 3, 'text')
      end
      subroutine look(b, n, s)
      character*(*) s
      real b(n,2)
      complex z
      z = (1, 2)
      print *, b, s, z
      end
";
    let project = Project::new(&[("demo.f", source)]);
    let said = project.prints(
        "oxyc -g -O0 demo.f
         gdb -batch -ex 'break demo.f:13' -ex run -ex 'p b(2,2)' -ex 'p s' -ex 'p z' -ex 'p n' -ex up -ex 'p a(0,2)' -ex 'p k' a.out",
    );
    for wanted in
        ["$1 = 5\n", "$2 = 'text'\n", "$3 = (1,2)\n", "$4 = 3\n", "at demo.f:6", "$5 = 4\n", "$6 = 9\n"]
    {
        assert!(said.contains(wanted), "no {wanted:?} in:\n{said}");
    }
}

/// `main.o`, and `libparts.a` with the rest of the program.
fn archived() -> Project {
    let project = spread_out();
    project.prints("oxyc -c -Iinc -ffixed-line-length-0 *.f; ar rc libparts.a fill.o total.o");
    project
}

#[test]
fn inputs_that_are_passed_to_the_linker_are_seen() {
    let project = archived();
    let spmd = project.prints("oxyc main.o libparts.a --emit spmd");
    project.write("words", "-L. 'libparts.a'\n");
    for inputs in [
        "-Wl,--whole-archive,libparts.a,--no-whole-archive",
        "-L. -Wl,--whole-archive -lparts -Wl,--no-whole-archive",
        "-Wl,--push-state,--whole-archive,libparts.a,--pop-state",
        "-Wl,--start-group,libparts.a,--end-group",
        "-Wl,-L.,-lparts",
        "-L. -Wl,-Bstatic,-l,parts,-Bdynamic",
        "-Wl,-z,now,--as-needed,fill.o,total.o,-Map,map",
        "-Xlinker -L -Xlinker . -Xlinker --library=parts",
        "-Wl,@words",
        "@words",
    ] {
        assert_eq!(project.prints(&format!("oxyc main.o {inputs} --emit spmd")), spmd, "{inputs}");
        assert_eq!(project.prints(&format!("oxyc main.o {inputs}; OXY_PES=3 ./a.out")), "  5050.0\n");
    }
    assert_eq!(project.prints("LIBRARY_PATH=$PWD oxyc main.o -lparts --emit spmd"), spmd);
    assert_eq!(project.prints("touch libparts.so; oxyc -static main.o -L. -lparts --emit spmd"), spmd);
    project.fails(
        "ar rc libparts.a unused.o; oxyc -O0 main.o -Wl,--whole-archive,libparts.a,-E",
        1,
        "missing_",
    );
}

#[test]
fn objects_that_only_the_linker_finds_get_the_right_data() {
    let project = archived();
    project.prints("echo 'INPUT(total.o)' | tee script > libwrapped.so");
    for hidden in ["script", "-Wl,--as-needed,script", "-L. -lwrapped"] {
        let run = format!("oxyc main.o fill.o {hidden}; OXY_PES=3 ./a.out");
        assert_eq!(project.prints(&run), "  5050.0\n", "{hidden}");
    }
}

#[test]
fn the_flags_of_old_makefiles_are_taken() {
    let project = Project::new(&[("a.f", HELLO), ("loop", "@loop"), ("open", "'a.f")]);
    let flags = "-O2 -gdwarf-2 -ggdb -g3 -ansi -traditional --param max-unroll-times=4 -fall-intrinsics -J mod \
                 -march=native -Wall -Xlinker -z -Xlinker now -lm";
    assert_eq!(project.prints(&format!("oxyc -Werror {flags} a.f; ./a.out")), "hello\n");
    assert!(project.prints("objdump -h a.out").contains(".debug_line"));
    assert_eq!(project.prints(&format!("oxyc advise {flags} -pg a.f")), project.prints("oxyc advise a.f"));
    for flag in ["-p", "-pg", "--coverage"] {
        assert!(project.prints(&format!("oxyc {flag} a.f 2>&1")).contains(&format!("{flag} is ignored")));
    }
    assert_eq!(project.prints("oxyc -dumpversion; oxyc -dumpmachine"), "12\nx86_64-linux-gnu\n");
    for flag in ["-gcodeview", "-nostdlib", "-x c"] {
        project.fails(&format!("oxyc {flag} a.f"), 2, &format!("{flag} is not supported"));
    }
    project.fails("oxyc a.f -Xlinker", 2, "-Xlinker needs a value");
    project.fails("oxyc a.f -Wl,-l", 2, "-l needs a value");
    project.fails("oxyc @loop", 2, "response files deep");
    project.fails("oxyc @open", 2, "not closed");
    project.fails("oxyc @none", 1, "cannot read none");
}

#[test]
fn a_language_can_be_named_and_dependencies_listed() {
    let source = "#include \"size.h\"\n      include 'k.inc'\n      print '(i2)', SIZE + k\n      end\n";
    let project = Project::new(&[
        ("p.src", source),
        ("sys/size.h", "#define SIZE 40\n"),
        ("sys/k.inc", "      k = 1\n"),
        ("my inc/k.inc", "      k = 2\n"),
        ("hello.txt", HELLO),
    ]);
    let compile = "oxyc -c -isystem sys -I 'my inc' -x f77-cpp-input p.src";
    assert_eq!(project.prints(&format!("{compile} -MD; oxyc p.o; ./a.out")), "42\n");
    assert_eq!(project.prints("cat p.d"), "p.o: p.src sys/size.h my\\ inc/k.inc\n");
    assert_eq!(
        project.prints(&format!("{compile} -MMD -MP -MF deps -MT all; cat deps")),
        "all: p.src sys/size.h my\\ inc/k.inc\nsys/size.h:\nmy\\ inc/k.inc:\n"
    );
    project.fails(&format!("{compile} -MD -MF p.src"), 2, "would overwrite");
    assert_eq!(project.prints("oxyc -MD -xf77 hello.txt -o hi; ./hi; cat hi.d"), "hello\nhi: hello.txt\n");
}

#[test]
fn advice_lists_a_transformed_loop_once() {
    let sweep = "      subroutine sweep
      common u(500,500), v(500,500)
      do 10 j = 2, 499
      do 10 i = 2, 499
   10 v(i,j) = u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1)
      do 20 j = 2, 499
      do 20 i = 2, 499
   20 u(i,j) = v(i,j)
      end
";
    let main = "      do 10 k = 1, 50\n   10 call sweep\n      end\n";
    let advice = Project::new(&[("main.f", main), ("sweep.f", sweep)]).prints("oxyc advise main.f sweep.f");
    assert_eq!(advice.matches("sweep.f:6: this loop is fused").count(), 1, "{advice}");
}

#[test]
fn a_shared_library_reaches_only_the_common_blocks_that_it_names() {
    let main = "      common /grid/ a(100) /seen/ b(100)
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, 100
      b(i) = 2*i
   10 a(i) = i
      print '(f6.1)', plus_last(a(100) + 0)
      end\n";
    let library = "extern float seen_[100]; float plus_last_(float *x) { return *x + seen_[99]; }";
    let project = Project::new(&[("main.f", main), ("last.c", library)]);
    let build = "cc -shared -fPIC last.c -o liblast.so; oxyc main.f -L. -llast 2>&1 | grep ^warning";
    assert_eq!(
        project.prints(build),
        "warning: `b` is replicated on every PE: code that oxyc did not compile can reach it\n"
    );
    assert_eq!(project.prints("LD_LIBRARY_PATH=. OXY_PES=3 ./a.out"), " 300.0\n");
}

#[test]
fn a_shared_library_is_loaded_at_run_time_or_linked_and_assembly_is_an_object() {
    let library = "module counter
  integer :: calls = 0
contains
  integer function total(n) bind(c)
    integer, value :: n
    integer, allocatable :: a(:)
    a = [(i, i = 1, n)]
    calls = calls + 1
    print '(a, i2)', 'call', calls
    total = sum(a)
  end function
end module\n";
    let loader = r#"#include <dlfcn.h>
        int main(void) { int (*total)(int) = dlsym(dlopen("./libcounter.so", RTLD_NOW), "total"); return total(4) != 10; }"#;
    let main = "use counter\nprint '(a)', 'start'\nn = total(3)\nprint '(2i2)', n, calls\nend\n";
    let project = Project::new(&[("counter.f90", library), ("loader.c", loader), ("main.f90", main)]);
    let load = "oxyc -shared -fPIC counter.f90 -o libcounter.so; cc loader.c -ldl -o loader; ./loader";
    assert_eq!(project.prints(load), "call 1\n");
    let linked = "oxyc main.f90 -L. -lcounter; LD_LIBRARY_PATH=. ./a.out";
    let assembled = "oxyc -S counter.f90; cc -c counter.s; oxyc main.f90 counter.o; ./a.out";
    for build in [linked, assembled] {
        assert_eq!(project.prints(build), "start\ncall 1\n 6 1\n");
    }
}

#[test]
fn flags_that_change_meaning_in_gfortran_are_done_or_refused() {
    let own = "      function second()\n      second = -7\n      end\n";
    let project = Project::new(&[
        ("a.f", HELLO),
        ("pad.f", "      print *, len('a\n     &b')\n      end\n"),
        ("macro.F", "      k = 1\n#ifdef _OPENMP\n      k = 2\n#endif\n      print *, k + MORE\n      end\n"),
        ("marked.F", "      MORE = 3\n      print *, MORE\n      end\n"),
        ("std.f", &format!("      print *, int(second())\n      end\n{own}")),
        (
            "omp.f",
            "      include 'omp_lib.h'\n      k = 1\nc$ 10 k = 2\nc$   & + omp_get_max_threads()\n      print *, k\n      end\n",
        ),
        (
            "past.f",
            "      real a(2), b(9)\n      common a, b\n      k = 3\n      print *, int(a(k))\n      end\n",
        ),
    ]);
    for flag in
        "-m32 -mx32 -mfpmath=387 -mno-sse2 -mabi=ms -fdec -fdec-math -fdec-format-defaults -frounding-math \
                 -fno-cx-fortran-rules -fcheck=bits -frecord-marker=2 -fcase-preserve -std=c99 -Wp,-P"
            .split(' ')
    {
        project.fails(&format!("oxyc {flag} a.f"), 2, &format!("{flag} is not supported"));
    }
    for (line, wanted) in [
        ("-fno-pad-source pad.f", "2"),
        ("-Wp,-DMORE=10 macro.F", "11"),
        ("-w -fopenmp -DMORE=10 macro.F", "12"),
        ("-w -fopenmp omp.f", "3"),
        ("-fpreprocessed -DMORE=k+ marked.F", "3"),
        ("std.f", "0"),
        ("-std=f95 std.f", "-7"),
        ("-std=f95 -fall-intrinsics std.f", "0"),
        ("-fcheck=all,no-bounds past.f", "0"),
        ("-m64 -msse4.2 -mtune=native -mcmodel=medium -fno-dec -fbounds-check -fno-bounds-check past.f", "0"),
    ] {
        assert_eq!(project.prints(&format!("oxyc {line}; ./a.out")).trim(), wanted, "{line}");
    }
    project.write("axpy.f", "      subroutine axpy(a, x, y)\n      y = a*x + y\n      end\n");
    for (flags, cpu, fuses) in [
        ("-mavx2 -mfma", "x86-64-v3", true),
        ("-mavx2", "x86-64-v3", false),
        ("-march=haswell -mno-avx", "x86-64-v2", false),
        ("-march=haswell -ffp-contract=off -ffp-contract=fast", "haswell", true),
    ] {
        let llvm = project.prints(&format!("oxyc {flags} --emit llvm axpy.f"));
        assert!(
            llvm.contains(&format!("\"{cpu}\"")) && llvm.contains("llvm.fma") == fuses,
            "{flags}: {llvm}"
        );
    }
}

#[test]
fn a_no_break_space_is_named() {
    let project = Project::new(&[
        ("a.f", HELLO),
        ("web.f", "      k =\u{a0}1\n      end\n"),
        ("m.toml", "version =\u{a0}1\n"),
    ]);
    project.fails("oxyc web.f", 1, "no-break space");
    project.fails("oxyc --machine m.toml a.f", 1, "no-break space");
}

#[test]
fn the_time_report_names_each_phase_and_changes_no_result() {
    let project = spread_out();
    let phases = |line: &str| {
        let table = project.prints(&format!("{line} -ftime-report 2>&1 >/dev/null"));
        let name = |row: &str| row.split("  ").next().filter(|name| !name.is_empty()).map(str::to_owned);
        table.lines().filter_map(name).collect::<Vec<_>>()
    };
    let sources = "-Iinc -ffixed-line-length-132 main.f fill.f total.f";
    let build = phases(&format!("oxyc {sources}"));
    assert_eq!(build[..2], ["phase", "front end"]);
    assert_eq!(build[build.len() - 3..], ["LLVM", "link", "total"]);
    assert!(phases(&format!("oxyc advise {sources}")).contains(&"advisor".to_owned()));
    project.prints("oxyc -c -Iinc fill.f -o plain.o; oxyc -c -Iinc fill.f -ftime-report; cmp plain.o fill.o");
}
