//! The rules that hold for every crate of the workspace.

mod imports;

use std::path::Path;
use std::process::Command;

use imports::Crate;
use oxyc_testsuite::process::root;
use serde_json::Value;

/// The crates that deal with the system or with LLVM directly.
const NEED_UNSAFE: [&str; 3] = ["oxyc-runtime", "oxyc-llvm", "oxyc"];

fn packages() -> Vec<Value> {
    let mut cargo = Command::new(env!("CARGO"));
    let output =
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root()).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).expect("cargo describes the workspace");
    metadata["packages"].as_array().unwrap().clone()
}

#[test]
fn no_modules_import_in_a_circle() {
    let mut steps = Vec::new();
    for package in packages() {
        for target in package["targets"].as_array().unwrap() {
            let circles = Crate::read(Path::new(target["src_path"].as_str().unwrap())).circles();
            steps.extend(circles.iter().map(|step| format!("{}: {step}", target["name"])));
        }
    }
    assert!(steps.is_empty(), "these imports lie on circles:\n{}", steps.join("\n"));
}

#[test]
fn a_crate_that_needs_no_unsafe_code_forbids_it() {
    let manifest = |path: &Path| std::fs::read_to_string(path).unwrap();
    assert!(
        manifest(&root().join("Cargo.toml")).contains("[workspace.lints.rust]\nunsafe_code = \"forbid\"")
    );
    for package in packages() {
        let (name, path) = (package["name"].as_str().unwrap(), package["manifest_path"].as_str().unwrap());
        let takes_lints = manifest(path.as_ref()).contains("[lints]\nworkspace = true");
        assert_eq!(takes_lints, !NEED_UNSAFE.contains(&name), "whether {name} takes the workspace's lints");
    }
}

#[test]
fn the_runtime_builds_with_no_other_crate() {
    let runtime = packages().into_iter().find(|package| package["name"] == "oxyc-runtime").unwrap();
    assert!(runtime["dependencies"].as_array().unwrap().iter().all(|dependency| dependency["kind"] == "dev"));
}
