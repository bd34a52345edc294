//! One test for each file under `passes/`: the pass that its folder names runs on it alone, and a snapshot pins
//! the result.

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use oxyc_ir::source::Sources;
use oxyc_ir::{diagnostic, parse, print, stack, visit};
use oxyc_passes::pipeline::{Context, Options, PASSES, Pass};
use oxyc_testsuite::process::root;

/// What the pass says, and the program that it leaves.
fn outcome(pass: &Pass, path: &Path) -> Result<String, String> {
    let mut sources = Sources::default();
    let name = path.file_name().unwrap_or_default().display().to_string();
    let file = sources.add(name, fs::read(path).expect("the file can be read"));
    let render = |each: &diagnostic::Diagnostic| diagnostic::render(&sources, each, false);
    let before = parse::program(&sources, file).map_err(|error| render(&error))?;
    let options = Options { trace: Some(Default::default()), ..Options::of(&before) };
    let (mut program, mut context) = (before.clone(), Context::new(&before, &sources, &options));
    context.run(&mut program, pass);

    let notes = context.transformed.iter().map(|each| format!("! {}\n", each.describe(&sources)));
    let mut said: String = context.diagnostics.iter().map(render).chain(notes).collect();
    for unit in program.units.values() {
        visit::stmts(&unit.body, &mut |stmt| {
            if context.tables.rare.contains(&stmt.id) {
                said += &format!("! line {} is rare\n", sources.line_column(stmt.span).0);
            }
        });
    }
    let listing = print::complete(&program);
    if said.is_empty() && listing == print::complete(&before) {
        return Err("the pass does nothing to this file".to_owned());
    }
    Ok(said + &listing)
}

fn pin(path: &Path, text: &str) {
    let name = path.file_stem().unwrap_or_default().display().to_string();
    let folder = path.parent().expect("the file lies in a folder");
    insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

fn main() {
    let mut trials = Vec::new();
    for pass in PASSES {
        let folder = pass.name.to_lowercase().replace([' ', '-'], "_");
        let entries =
            walkdir::WalkDir::new(root().join("testsuite/passes").join(&folder)).sort_by_file_name();
        let paths = entries.into_iter().flatten().map(walkdir::DirEntry::into_path);
        let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "ir")).collect();
        if paths.is_empty() {
            let missing = format!("testsuite/passes/{folder} has no .ir file");
            trials.push(Trial::test(&folder, || Err(missing.into())));
        }
        for path in paths {
            let name = format!("{folder}/{}", path.file_stem().unwrap_or_default().display());
            trials.push(Trial::test(name, move || {
                pin(&path, &stack::ensure(|| outcome(pass, &path))?);
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
