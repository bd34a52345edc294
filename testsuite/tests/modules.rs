//! Modules in several files: their order, their module files, and building them apart.

use oxyc_testsuite::project::Project;

const KINDS: &str = "module kinds\ninteger, parameter :: wp = 8\nend module\n";

const STORE: &str = "module store
use kinds
real(wp) :: total = 0.5_wp
contains
subroutine add(amount)
real(wp), intent(in) :: amount
total = total + amount
end subroutine
end module
";

const MAIN: &str = "use store\ncall add(amount=2.0_wp)\nprint '(f4.1)', total\nend\n";

fn project() -> Project {
    Project::new(&[("a.f90", MAIN), ("b.f90", STORE), ("c.f90", KINDS)])
}

#[test]
fn files_may_come_in_any_order() {
    assert_eq!(project().prints("oxyc *.f90; ./a.out"), " 2.5\n");
    assert_eq!(project().prints("oxyc -c *.f90; oxyc *.o; ./a.out"), " 2.5\n");
}

#[test]
fn a_link_needs_no_module_file_and_no_object_of_constants() {
    let project = project();
    project.prints("mkdir m; for f in c b a; do oxyc -J m -MD -c $f.f90; done; rm -r m");
    assert_eq!(project.prints("cat b.d"), "m/store.mod b.o: b.f90 m/kinds.mod\n");
    for flags in ["-flto", "-fno-lto"] {
        assert_eq!(project.prints(&format!("oxyc {flags} a.o b.o; ./a.out")), " 2.5\n");
    }
}

#[test]
fn a_module_file_changes_only_with_the_interface() {
    let project = project();
    let is_new = |edit: &str| {
        project.prints("oxyc -c c.f90 b.f90; touch -d 2001-01-01 store.mod");
        !project
            .prints(&format!("sed -i '{edit}' b.f90; oxyc -c b.f90; find store.mod -newer c.f90"))
            .is_empty()
    };
    assert!(!is_new(r"s/^total = total/! twice\ninteger, parameter :: n = 2\ntotal = n*total/"));
    assert!(is_new("s/intent(in)/value/"));
}

/// Build tools compile a file again only if a module file that it names itself has changed.
#[test]
fn a_module_file_changes_with_those_that_it_needs() {
    let project = project();
    let again =
        |edit| format!("touch -d 2001-01-01 *.mod; {edit}; oxyc -c c.f90 b.f90; find *.mod -newer a.f90");
    project.prints("oxyc -c c.f90 b.f90; touch -d 2002-01-01 a.f90");
    assert_eq!(project.prints(&again("echo >>c.f90")), "");
    assert_eq!(project.prints(&again("sed -i s/8/4/ c.f90")), "kinds.mod\nstore.mod\n");
}

/// CMake names no folder of a private dependency.
#[test]
fn a_module_file_carries_what_it_needs_from_other_folders() {
    for compiler in ["oxyc", "gfortran"] {
        let project = project();
        project.prints(&format!("mkdir k s; {compiler} -Jk -c c.f90; oxyc -Ik -Js -c b.f90; rm -r k"));
        assert_eq!(
            project.prints("oxyc -Is -MD -c a.f90; oxyc -flto a.o b.o; ./a.out; cat a.d"),
            " 2.5\na.o: a.f90 s/store.mod\n"
        );
    }
}

#[test]
fn a_stored_module_file_and_object_still_open() {
    let project = Project::new(&[("a.f90", MAIN)]);
    project.prints(r#"cp "$ROOT"/testsuite/stored/3/* ."#);
    assert_eq!(project.prints("oxyc -flto a.f90 store.o; ./a.out"), " 2.5\n");
}

#[test]
fn a_small_result_is_refused_where_gfortran_would_return_it_in_registers() {
    let types = "module m\ntype t\nreal :: x(N)\nend type\nend module\n";
    let definition = "type(t) function f()\nuse m\nf%x = 2\nend\n";
    let call =
        |declaration| format!("use m\n{declaration}\ntype(t) v\nv = f()\nprint '(f3.1)', v%x(1)\nend\n");
    let implicit = call("type(t), external :: f");
    let explicit = call("interface\ntype(t) function f()\nimport\nend\nend interface");
    let project = Project::new(&[
        ("small.f90", &types.replace('N', "4")),
        ("large.f90", &types.replace('N', "5")),
        ("f.f90", definition),
        ("implicit.f90", &implicit),
        ("explicit.f90", &explicit),
    ]);
    for file in ["f", "implicit", "explicit"] {
        project.fails(&format!("oxyc -c small.f90 {file}.f90"), 1, "in up to 16 bytes");
    }
    project.prints("mkdir g; cd g; gfortran -c ../large.f90 ../f.f90");
    for file in ["implicit", "explicit"] {
        assert_eq!(project.prints(&format!("oxyc large.f90 {file}.f90 g/f.o; ./a.out")), "2.0\n");
    }
}
