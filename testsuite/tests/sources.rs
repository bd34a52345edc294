//! Sources at and past the limits, and the flags that change what a source means to the linker.

use oxyc_testsuite::project::Project;

/// One statement, on as many continuation lines as it needs.
fn continued(statement: &str) -> String {
    let lines: Vec<_> = statement.as_bytes().chunks(66).map(String::from_utf8_lossy).collect();
    format!("      {}\n", lines.join("\n     &"))
}

fn parenthesised(depth: usize) -> String {
    continued(&format!("k={}7{}", "(".repeat(depth), ")".repeat(depth)))
}

fn nested(depth: usize) -> String {
    ["      if (k .eq. 7) then\n".repeat(depth), "      end if\n".repeat(depth)].concat()
}

fn branches(count: usize) -> String {
    format!("      if (k .lt. 0) then\n{}      end if\n", "      else if (k .lt. 0) then\n".repeat(count))
}

#[test]
fn a_source_just_within_the_limits_runs() {
    let source =
        [parenthesised(4_990), nested(245), branches(4_990), "      print '(i1)', k\n      end\n".into()];
    let project = Project::new(&[("a.f", &source.concat())]);
    assert_eq!(project.prints("oxyc -O0 a.f; ./a.out"), "7\n");
}

#[test]
fn a_source_past_a_limit_is_told_which() {
    let project = Project::new(&[]);
    for (statements, message) in [
        (parenthesised(50_000), "more than 5000 operators deep"),
        (continued(&format!("print*,k{}", ",k".repeat(100_000))), "more than 200000 characters"),
        (nested(1_000), "more than 250 deep"),
        (branches(6_000), "more than 5000 branches"),
        ("      include 'a.f'\n".to_owned(), "more than 32 files deep"),
        (continued(&format!("real a(1{})", ",1".repeat(15))), "1 to 15 dimensions"),
        ("      k = = 1\n".repeat(130), "30 more errors are not shown"),
    ] {
        project.write("a.f", statements + "      end\n");
        project.fails("oxyc a.f", 1, message);
    }
}

#[test]
fn errors_in_included_and_preprocessed_files_name_their_own_lines() {
    let project = Project::new(&[
        ("a.F", "#include \"sizes.h\"\n#ifdef __GFORTRAN__\n      k = N +\n#endif\n      end\n"),
        ("sizes.h", "#define N 3\n\n\n      integer k\n"),
        ("b.f", "      include 'bad.inc'\n      end\n"),
        ("headers/bad.inc", "c     A comment.\n      real (\n"),
    ]);
    project.fails("oxyc a.F", 1, "a.F:3:");
    project.fails("oxyc -I headers b.f", 1, "headers/bad.inc:2:");
}

#[test]
fn the_underscoring_flags_decide_the_symbols() {
    let fortran = "
      common /a_b/ k
      k = 20
      call to_c
      end
      subroutine show(n)
      print '(i2)', n
      end
";
    let c = "extern int BLOCK; void SHOW(int *); void TO_C(void) { int n = BLOCK + 1; SHOW(&n); }";
    let project = Project::new(&[("a.f", fortran), ("b.c", c)]);
    for (flag, symbols) in [
        ("-fno-underscoring", "-DBLOCK=a_b -DSHOW=show -DTO_C=to_c"),
        ("-fsecond-underscore --backend rust", "-DBLOCK=a_b__ -DSHOW=show_ -DTO_C=to_c__"),
    ] {
        assert_eq!(project.prints(&format!("cc -c {symbols} b.c; oxyc {flag} a.f b.o; ./a.out")), "21\n");
    }
}

#[test]
fn a_flag_that_is_not_honoured_draws_a_warning() {
    let project = Project::new(&[("a.f", "      end\n")]);
    assert!(project.prints("oxyc -fprofile-arcs a.f 2>&1; ./a.out").contains("-fprofile-arcs is ignored"));
}

#[test]
fn a_link_needs_a_main_program() {
    Project::new(&[("a.f", "")]).fails("oxyc a.f", 1, "there is no main program");
}
