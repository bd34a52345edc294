//! The documents say what is so.

use std::fs;

use oxyc_testsuite::process::root;
use oxyc_testsuite::project::Project;
use regex_lite::Regex;

/// Each `$` line of a `console` block must succeed and print the lines below it, in which `...` is any text.
#[test]
fn the_tutorial_s_commands_print_what_it_shows() {
    let read = |name: &str| fs::read_to_string(root().join("docs/guide").join(name)).unwrap();
    let (project, page) = (
        Project::new(&[("plate.f", &read("plate.f")), ("plate.f90", &read("plate.f90"))]),
        read("tutorial.md"),
    );
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut printed = String::new();
    for line in blocks.flat_map(str::lines) {
        if let Some(command) = line.strip_prefix("$ ") {
            printed = project.prints(&format!("exec 2>&1; {command}"));
            continue;
        }
        let pieces: Vec<_> = line.split("...").map(regex_lite::escape).collect();
        let pattern = Regex::new(&format!("(?m)^{}$", pieces.join(".*"))).unwrap();
        assert!(pattern.is_match(&printed), "no `{line}` in:\n{printed}");
    }
    assert!(project.prints("cat report.html").contains("plate.f"));
}
