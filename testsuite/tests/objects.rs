//! What objects and executables hold, and how each file keeps its flags when the link step compiles it again.

use std::fs;
use std::path::Path;

use oxyc_frontend::{Options, tokens};
use oxyc_ir as ir;
use oxyc_ir::source::Sources;
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::root;
use oxyc_testsuite::project::Project;

const BACK_ENDS: [&str; 2] = ["--backend llvm", "--backend rust"];

const MAIN: &str = "c     SECRET in a comment
#include \"size.h\"
#ifdef ABSENT
      secret = 1
#endif
      include 'grid.h'
c$    SINGLECOPY a(SPLIT RING) ! secret
c$    secret words after the sentinel
c$    LOOP SPLIT RING
      do 10 i = 1, 100                                                  SECRET01
   10 a(i) = i + offset ! secret
      print '(f6.1)', a(SIZE)
      end
";

fn with_secrets() -> Project {
    let grid = "* secret\n      parameter (offset = 0.5)\n      common /grid/ a(100)\n";
    Project::new(&[("p.F", MAIN), ("size.h", "/* secret */\n#define SIZE 100\n"), ("grid.h", grid)])
}

#[track_caller]
fn assert_holds_no_source(project: &Project, name: &str) {
    let bytes = fs::read(project.path().join(name)).unwrap();
    let text = String::from_utf8_lossy(&bytes).to_lowercase().replace(' ', "");
    for piece in ["secret", "i+offset", "do10i", "loopsplitring", "common/grid/"] {
        assert!(!text.contains(piece), "{name} holds `{piece}`");
    }
}

#[test]
fn objects_and_executables_hold_no_source() {
    let project = with_secrets();
    for flags in ["", "-s", "-g", "--machine ap1000", "--auto --check", "--backend rust -g"] {
        project
            .prints(&format!("oxyc {flags} p.F -o direct; oxyc {flags} -c p.F; oxyc {flags} p.o -o linked"));
        ["direct", "p.o", "linked"].iter().for_each(|name| assert_holds_no_source(&project, name));
        assert_eq!(project.prints("OXY_PES=2 OXY_TRACE=trace ./linked 2>/dev/null"), " 100.5\n");
        assert_holds_no_source(&project, "trace");
    }
    project.write("plain.f", "      end\n");
    let sections = project.prints("oxyc -c -O0 plain.f; oxyc plain.o -Wl,--no-gc-sections; objdump -h a.out");
    assert!(!sections.contains(".oxyc"), "{sections}");
}

#[test]
fn objects_keep_the_directives_of_openmp() {
    let main =
        "      integer a(40)\n      k = 7\nc$omp parallel pri\nc$omp&vate(k)\n      k = 1\n      call fill(a)
c$omp end parallel\n      print '(2i3)', a(40), k\n      end\n";
    let fill = "subroutine fill(a)\ninteger :: a(40)\n!$omp do &\n!$omp schedule(static, 2)\ndo i = 1, 40\na(i) = i\nend do\nend\n";
    let project = Project::new(&[("main.f", main), ("fill.f90", fill)]);
    let run = "oxyc -fopenmp -c main.f fill.f90; oxyc main.o fill.o; OXY_PES=2 OXY_SHARE=always OXY_STATS=stats ./a.out";
    assert_eq!(project.prints(run), " 40  7\n");
    assert_eq!(project.json("cat stats")["shared_iterations"].to_string(), "[20,20]");
}

#[test]
fn any_flipped_bit_is_noticed() {
    let project = Project::new(&[("p.f", "      print *, 7\n      end\n")]);
    project.prints("oxyc -c p.f; objcopy --dump-section .oxyc=section p.o copy.o");
    let [object, section] = ["p.o", "section"].map(|name| fs::read(project.path().join(name)).unwrap());
    let start = object.windows(section.len()).position(|bytes| bytes == section).unwrap();
    let first_byte = (0..8).map(|bit| (0, bit));
    for (offset, bit) in first_byte.chain((1..section.len()).step_by(3).map(|offset| (offset, offset % 8))) {
        let mut damaged = object.clone();
        damaged[start + offset] ^= 1 << bit;
        project.write("bad.o", damaged);
        project.fails("oxyc bad.o", 1, "bad.o is damaged");
    }
    project.fails("ar rc libp.a bad.o; oxyc libp.a", 1, "libp.a(bad.o) is damaged");
}

/// The IR, and the line of each statement in it.
fn meaning(sources: &Sources, program: &ir::Program) -> (String, Vec<(String, usize)>) {
    let (mut program, mut places) = (program.clone(), Vec::new());
    for unit in program.units.values_mut() {
        unit.comments.clear();
        ir::visit::stmts(&unit.body, &mut |stmt| {
            places.push((sources.origin(stmt.span).to_owned(), sources.line_column(stmt.span).0))
        });
    }
    (ir::print::program(&program), places)
}

/// False if the text has errors.
fn tokens_mean_the_same(path: &Path, text: Vec<u8>, options: &Options) -> bool {
    let (mut sources, name) = (Sources::default(), path.display().to_string());
    let include =
        &mut |name: &str, _: &str| Some((name.to_owned(), fs::read(path.with_file_name(name)).ok()?));
    let file = sources.add(name.clone(), text);
    let (program, diagnostics) = oxyc_frontend::compile(&mut sources, &[file], options, include);
    if diagnostics.iter().any(|each| each.severity == oxyc_ir::diagnostic::Severity::Error) {
        return false;
    }
    let listing = tokens::listing(&name, &oxyc_frontend::tokenise(&mut sources, file, options, include));
    let mut rebuilt = Sources::default();
    let file = rebuilt.add(name.clone(), listing);
    let options = Options {
        form: Some(oxyc_frontend::SourceForm::Fixed),
        line_length: None,
        backslash: true,
        ..options.clone()
    };
    let again = oxyc_frontend::compile(&mut rebuilt, &[file], &options, &mut |_, _| None).0;
    assert_eq!(meaning(&rebuilt, &again), meaning(&sources, &program), "{name}:\n{}", rebuilt.text(file));
    true
}

#[test]
fn tokens_keep_all_that_a_source_means() {
    let cases = ["testsuite/programs", "samples"].map(|folder| Case::all_in(&root().join(folder)));
    let is_checked =
        |case: &&Case| tokens_mean_the_same(&case.path, fs::read(&case.path).unwrap(), &Options::default());
    assert!(cases.iter().flatten().filter(is_checked).count() > 100);

    let odd = b"\tpara meter n=3
      character*80, s
      real*8 d1, w(2)
      data w /8hab'c\\n!;, 8h\xe9\"    \r /
      s = \"it's\" // 'a\\\\b\\n\\0' // 'continued
     &here'
      recursive = 1; parameterk = 2
      assign 10 to k
      do 10, i = 1, z'1f', 'A'z
   10 con
     1tinue
   20
   30 format (\"it's\"'b' 'c', 3h'!\\, 2x5hhello, 1p e10.3)
      write (6, 30) 1.eq.2
      end
";
    for backslash in [false, true] {
        assert!(tokens_mean_the_same(
            Path::new("a \"b\".f"),
            odd.to_vec(),
            &Options { backslash, ..Options::default() }
        ));
    }
}

#[test]
fn warnings_at_the_link_step_show_the_line_that_is_on_disk() {
    let source = "      real a(100)\n      include 'loop.h'\n      print *, a\n      end\n";
    let carried = "* A comment.\nc$    LOOP SPLIT RING\n      do 10 i = 1, 100\n   10 read *, a(i)\n";
    let project = Project::new(&[("src/p.f", source), ("src/loop.h", carried)]);
    let direct = project.prints("cd src; oxyc -w -c p.f -o ../p.o; oxyc p.f 2>&1");
    assert!(direct.contains("loop.h:2:7") && direct.contains("LOOP SPLIT RING"), "{direct}");
    assert_eq!(project.prints("oxyc p.o 2>&1"), direct);
    let blind = project.prints("echo c >> src/loop.h; oxyc p.o 2>&1");
    assert!(blind.contains("loop.h:2: the source is missing or has changed"), "{blind}");
    assert!(blind.contains("loop.h:3: the loop") && !blind.contains("do 10"), "{blind}");
}

#[test]
fn lines_are_those_on_disk_under_auto_and_from_objects() {
    let source = "      parameter (n = 600)
      real u(n,n), v(n,n)
c     Relaxes.
      do 10 it = 1, 100
      do 10 j = 2, n-1
      do 10 i = 2, n-1
   10 u(i,j) = u(i,j) + sqrt(v(i,j) + it)
      print *, u(2,2),
     &   u(it*9,1)
      end
";
    let project = Project::new(&[("src/p.f", source)]);
    project.prints("cd src; oxyc -g -O1 -c p.f -o ../p.o");
    assert_eq!(
        project.prints("oxyc --auto p.o --emit spmd"),
        project.prints("cd src; oxyc --auto -O1 p.f --emit spmd")
    );
    project.fails("oxyc --auto --check p.o; OXY_PES=2 ./a.out", 2, "p.f:9: `u`");
    assert!(project.prints("gdb -batch -ex 'list p.f:3,3' a.out").contains("Relaxes."));
}

/// Prints 0 unless it is fused, in a loop that asks to be inlined and transformed.
const RESIDUAL: &str = "      subroutine NAME(n, x, y, z)
      real*8 x(n), y, z(n)
      do 10 i = 1, n
   10 z(i) = x(i)*y - 1
      end
";
const CALLER: &str = "      real*8 x(64), y(64), a(64,64), b(64,64), c(64)
c$    SINGLECOPY c(SPLIT RING)
      read *, x(1), y(1)
      do 10 i = 1, 64
      x(i) = x(1)
   10 y(i) = y(1)
      do 20 j = 1, 64
   20 call fused(64, x, y(j), a(1,j))
      do 30 j = 1, 64
   30 call plain(64, x, y(j), b(1,j))
c$    LOOP SPLIT RING
      do 40 i = 1, 64
   40 c(i) = x(i)*y(i) - 1
      print '(3l2)', a(9,9) .ne. 0, b(9,9) .ne. 0, c(64) .ne. 0
      end
";

#[test]
fn each_file_keeps_its_processor() {
    let project = Project::new(&[("main.f", CALLER), ("input", "10 0.1\n")]);
    ["fused", "plain"]
        .iter()
        .for_each(|name| project.write(&format!("{name}.f"), RESIDUAL.replace("NAME", name)));
    project.prints("oxyc -c -march=x86-64-v3 fused.f; oxyc -c plain.f main.f");
    let fusing = |link: &str| {
        project.prints(&format!("oxyc {link} fused.o plain.o"));
        is_x86_feature_detected!("fma").then(|| project.prints("OXY_PES=2 ./a.out < input"))
    };
    for back_end in BACK_ENDS {
        for (main, wanted) in [
            ("main.o", " T F F\n"),
            ("-march=x86-64-v3 main.f", " T F T\n"),
            ("-march=x86-64-v3 -ffp-contract=off main.f", " T F F\n"),
        ] {
            let printed = fusing(&format!("{back_end} {main}"));
            assert!(printed.as_ref().is_none_or(|text| text == wanted), "{back_end} {main}: {printed:?}");
            assert!(project.prints("objdump -d a.out").contains("vfm"));
        }
    }
    let llvm = project.prints("oxyc main.o fused.o plain.o --emit llvm");
    assert!(llvm.contains("\"x86-64-v3\"") && llvm.contains("\"x86-64\""), "{llvm}");
}

#[test]
fn each_file_keeps_its_level_and_its_checks() {
    let main = "      real a(99), b(99)
c$    SINGLECOPY b(SPLIT RING)
      read *, k
      call loose(a, k)
      print '(a)', 'on'
      call strict(a, k)
      end
";
    let routine = |name: &str, function: &str| {
        format!(
            "      subroutine {name}(a, k)\n      real a(9)\n      do 10 i = 1, k\n   10 a(i) = {function}(a(i))\n      end\n"
        )
    };
    let project = Project::new(&[
        ("main.f", main),
        ("loose.f", &routine("loose", "sin")),
        ("strict.f", &routine("strict", "cos")),
    ]);
    project.prints("oxyc -c main.f; oxyc -c -O3 loose.f; oxyc -c -fcheck=bounds strict.f");
    for back_end in BACK_ENDS {
        project.fails(&format!("oxyc {back_end} *.o; echo 50 | OXY_PES=2 ./a.out"), 2, "strict.f:4");
    }
    project.fails("oxyc --check *.o; echo 50 | ./a.out", 2, "loose.f:4");
    let llvm = project.prints("oxyc -c strict.f; oxyc *.o --emit llvm");
    let calls = |name: &str| llvm.lines().any(|line| line.contains("call ") && line.contains(name));
    assert!(calls("_ZGVbN4v_sinf") && !calls("_ZGVbN4v_cosf"), "{llvm}");
}

#[test]
fn each_file_keeps_its_trust_in_clauses() {
    let routine = |name: &str| {
        format!(
            "      subroutine {name}(a, ix)\n      integer a(9), ix(9)\nc$    LOOP SPLIT RING INDEPENDENT\n      \
             do 10 i = 1, 9\n   10 a(ix(i)) = i\n      end\n"
        )
    };
    let main = "      integer a(9), ix(9)
      data a, ix /9*0, 9*1/
      call trusted(a, ix)
      call checked(a, ix)
      print '(i1)', a(1)
      end
";
    let project = Project::new(&[
        ("main.f", main),
        ("trusted.f", &routine("trusted")),
        ("checked.f", &routine("checked")),
    ]);
    project.prints("oxyc -c main.f checked.f; oxyc -c --trust-clauses trusted.f");
    let said = project.prints("oxyc *.o; OXY_PES=2 ./a.out 2>&1");
    let warning = "warning: checked.f:3: INDEPENDENT is false: iteration i = 2 writes a(1), which iteration i = 1 wrote";
    assert_eq!(said, format!("{warning}\n9\n"));
    assert!(!project.prints("oxyc --trust-clauses *.o; OXY_PES=2 ./a.out 2>&1").contains("warning"));
}

#[test]
fn files_that_spell_symbols_differently_are_never_compiled_as_one() {
    let project = Project::new(&[
        ("main.f", "      call greet\n      end\n"),
        ("bare.f", "      subroutine greet_\n      print '(a)', 'hello'\n      end\n"),
    ]);
    assert_eq!(project.prints("oxyc -c -fno-underscoring bare.f; oxyc main.f bare.o; ./a.out"), "hello\n");
    project.fails("oxyc --check main.f bare.o", 1, "bare.f and main.f differ in -fno-underscoring");
}
