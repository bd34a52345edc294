//! What users stored with an earlier version still opens. The objects are of a program that fills a
//! distributed array with 1 to 100 in a shared loop, and prints their sum. The traces are its runs.

use oxyc_testsuite::project::Project;

const VERSIONS: [u32; 2] = [1, 2];

fn stored(version: u32) -> Project {
    let project = Project::new(&[]);
    project.prints(&format!(r#"cp -r "$ROOT"/testsuite/stored/{version}/* ."#));
    project
}

#[test]
fn objects_link_and_keep_their_directives() {
    for project in VERSIONS.map(stored) {
        assert_eq!(
            project.prints("oxyc main.o show.o; OXY_PES=2 OXY_STATS=stats ./a.out"),
            "total  5050.0\n"
        );
        assert!(project.json("cat stats")["messages"].as_u64().unwrap() > 0);
    }
}

#[test]
fn an_object_s_serial_code_links_with_the_runtime() {
    for project in VERSIONS.map(stored) {
        project.write("zeros.f", "      common /grid/ a(100)\n      a(7) = 3\n      call show\n      end\n");
        assert_eq!(project.prints("oxyc -fno-lto zeros.f show.o; ./a.out"), "total     3.0\n");
        assert!(!project.prints("objdump -h a.out").contains(".oxyc"));
    }
}

#[test]
fn objects_of_different_versions_link_together() {
    let link = r#"ld -r main.o "$ROOT"/testsuite/stored/2/show.o -o both.o; oxyc -g --check both.o"#;
    assert_eq!(stored(1).prints(&format!("{link}; OXY_PES=3 ./a.out")), "total  5050.0\n");
}

#[test]
fn a_machine_file_prices_a_run() {
    let run = "oxyc --machine machine.toml main.o show.o; OXY_PES=2x2 OXY_STATS=stats ./a.out >/dev/null; cat stats";
    assert!(stored(1).json(run)["model_seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn traces_are_reported_with_their_source() {
    for (version, trace, headline) in [
        (1, "measured.trace", "355 µs on 2 PEs"),
        (1, "modelled.trace", "55.1 µs on 4 PEs"),
        (2, "measured.trace --source source", "44.2 ms on 2 PEs"),
        (2, "modelled.trace --source source", "76.6 µs on 4 PEs"),
    ] {
        let holds = format!("grep -q '>{headline}' report.html; grep -q 'a(i) = i' report.html");
        stored(version).prints(&format!("oxyc report {trace}; {holds}"));
    }
}

/// It was compiled with `-fdec -fopenmp`. It prints the 2 that `deep/k.h` sets, through `deep/outer.h`.
#[test]
fn an_old_object_keeps_its_included_files_and_ignored_flags() {
    let project = stored(1);
    project.write("k.h", "      k = 7\n");
    assert_eq!(project.prints("oxyc --check nested.o; ./a.out"), "2\n");
}
