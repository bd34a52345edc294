//! What users stored with an earlier version still opens. The objects are of a program that fills a
//! distributed array with 1 to 100 in a shared loop, and prints their sum. The traces are its runs.

use oxyc_testsuite::project::Project;

fn version_1() -> Project {
    let project = Project::new(&[]);
    project.prints(r#"cp "$ROOT"/testsuite/stored/1/* ."#);
    project
}

#[test]
fn objects_link_and_keep_their_directives() {
    let project = version_1();
    assert_eq!(project.prints("oxyc main.o show.o; OXY_PES=2 OXY_STATS=stats ./a.out"), "total  5050.0\n");
    assert!(project.json("cat stats")["messages"].as_u64().unwrap() > 0);
}

#[test]
fn an_object_s_serial_code_links_with_the_runtime() {
    let project = version_1();
    project.write("zeros.f", "      common /grid/ a(100)\n      a(7) = 3\n      call show\n      end\n");
    assert_eq!(project.prints("oxyc -fno-lto zeros.f show.o; ./a.out"), "total     3.0\n");
}

#[test]
fn a_machine_file_prices_a_run() {
    let run = "oxyc --machine machine.toml main.o show.o; OXY_PES=2x2 OXY_STATS=stats ./a.out >/dev/null; cat stats";
    assert!(version_1().json(run)["model_seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn traces_are_reported() {
    let project = version_1();
    for (trace, headline) in [("measured", "355 µs on 2 PEs"), ("modelled", "55.1 µs on 4 PEs")] {
        project.prints(&format!("oxyc report {trace}.trace --format text | grep -q '^{headline}'"));
    }
}
