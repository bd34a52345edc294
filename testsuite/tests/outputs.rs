//! Where results are written, and what is left when they cannot be.

use oxyc_testsuite::project::Project;

const HELLO: &str = "      print '(a)', 'hello'\n      end\n";

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let files = [
        ("p.F", "#include \"defs.h\"\n      include 'a.out'\n      print *, N + k\n      end\n"),
        ("defs.h", "#include \"inner.h\"\n"),
        ("inner.h", "#define N 4\n"),
        ("a.out", "      k = 1\n"),
        ("words", "p.F\n"),
    ];
    let project = Project::new(&files);
    project.prints("ln -s defs.h link; ln inner.h twin; oxyc -c p.F; ar rc libp.a p.o");
    for output in ["defs.h", "inner.h", "a.out", "link", "twin", "words"] {
        for flags in ["-o", "-c -o", "-E -o", "--emit ir -o", "-MD -o", "-c -MD -MF", "-o p -MD -MF"] {
            project.fails(&format!("oxyc @words {flags} {output}"), 2, "would overwrite");
        }
    }
    for line in ["oxyc p.F", "oxyc p.o -o defs.h", "oxyc p.o -L. -lp -o libp.a"] {
        project.fails(line, 2, "would overwrite");
    }
    files.iter().for_each(|(name, text)| assert_eq!(project.prints(&format!("cat {name}")), *text));
    assert_eq!(
        project.prints("LC_ALL=C ls -A | xargs"),
        "a.out defs.h inner.h libp.a link p.F p.o twin words\n"
    );
}

#[test]
fn links_and_devices_are_written_through() {
    let project =
        Project::new(&[("a.f", HELLO), ("other.f", HELLO), ("bad.f", "      call absent\n      end\n")]);
    project.prints(
        "mkdir bin; ln -s real bin/inner; ln -s bin/inner outer; ln -s round round; ln -s other.f alias",
    );
    assert_eq!(
        project.prints("oxyc a.f -o outer; oxyc a.f -o outer; readlink outer; bin/real"),
        "bin/inner\nhello\n"
    );
    project.fails("oxyc bad.f -o outer", 1, "absent_");
    assert_eq!(project.prints("./outer; ls -A bin"), "hello\ninner\nreal\n");
    project.fails("oxyc a.f -o round", 1, "symbolic links");
    project.fails("oxyc a.f -o alias", 2, "would overwrite");

    let listing = project.prints("oxyc a.f --emit ir");
    let between = "(echo before; oxyc a.f --emit ir -o /dev/stdout; echo after) > all; cat all";
    assert_eq!(project.prints(between), format!("before\n{listing}after\n"));
    assert_eq!(project.prints("oxyc a.f -o /dev/stdout | cat > piped; chmod +x piped; ./piped"), "hello\n");
    project.prints("oxyc a.f -o /dev/null; oxyc -c a.f -o /dev/null; test -c /dev/null");
}

#[test]
fn a_limit_on_address_space_is_no_obstacle() {
    let step =
        |n| format!("      subroutine s{n}\n      common k\n{}      end\n", "      k = k + 1\n".repeat(900));
    let project = Project::new(&[("a.f", HELLO), ("big.f", &(0..4).map(step).collect::<String>())]);
    let build = "oxyc a.f big.f; ./a.out; oxyc -c a.f big.f; oxyc advise a.f big.f > /dev/null";
    assert_eq!(project.prints(&format!("ulimit -v 2000000; {build}")), "hello\n");
    assert_eq!(project.prints(&format!("ulimit -d 1000000; {build}")), "hello\n");
}

#[test]
fn a_limit_on_file_size_gives_a_message_and_leaves_nothing() {
    let project = Project::new(&[("a.f", HELLO), ("tmp/kept", "")]);
    for (blocks, flags) in [(1, ""), (1, "-c"), (1, "--emit llvm -o a.ll"), (100, "")] {
        project.fails(&format!("ulimit -f {blocks}; TMPDIR=tmp oxyc {flags} a.f"), 1, "File too large");
        assert_eq!(project.prints("find . | sort | xargs"), ". ./a.f ./tmp ./tmp/kept\n");
    }
}
