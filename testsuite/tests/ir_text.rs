//! The IR's text: every test program parses back at each stage, and bad text gets an error at its place.

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{
    self as ir, Expr, Flags, LabelId, PrimaryMap, Program, Sharing, StmtKind, Storage, Type, print, visit,
};
use oxyc_passes::pipeline::{Context, Options, Stage};
use oxyc_testsuite::process::root;

fn parse(text: &str) -> Result<Program, String> {
    let mut sources = Sources::default();
    let file = sources.add("text.ir".to_owned(), text.into());
    ir::parse::program(&sources, file).map_err(|error| ir::diagnostic::render(&sources, &error, false))
}

/// The program without what its text does not say, none of which has a meaning.
fn essence(mut program: Program) -> Program {
    let none = Span::default();
    for unit in program.units.values_mut() {
        (unit.span, unit.comments) = (none, Vec::new());
        for var in unit.vars.values_mut() {
            var.span = none;
            var.distribution.iter_mut().for_each(|distribution| distribution.span = none);
            var.dims
                .iter_mut()
                .filter(|dim| dim.lower.as_int() == Some(1))
                .for_each(|dim| dim.lower = Expr::long(1));
            if var.storage == Storage::Procedure && var.ty != Type::Char {
                var.ty = Type::INT;
            }
        }
        let mut labels: PrimaryMap<LabelId, LabelId> = PrimaryMap::new();
        let mut renumber = |label: &mut LabelId| {
            let known = labels.iter().find(|(_, old)| *old == label).map(|(new, _)| new);
            *label = known.unwrap_or_else(|| labels.push(*label));
        };
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            stmt.span = none;
            match &mut stmt.kind {
                StmtKind::Label(label) | StmtKind::Goto(label) => renumber(label),
                StmtKind::Switch(_, cases) => cases.iter_mut().for_each(|case| renumber(&mut case.1)),
                StmtKind::On(section, _) => section.span = none,
                StmtKind::Broadcast(list) | StmtKind::Distribute(list) => {
                    list.iter_mut().for_each(|each| each.span = none)
                }
                StmtKind::Do(counted) => {
                    counted.all_reductions_mut().for_each(|clause| clause.span = none);
                    let Some(directive) = &mut counted.directive else { return };
                    directive.span = none;
                    if let Sharing::On(section) = &mut directive.sharing {
                        section.span = none;
                    }
                }
                _ => {}
            }
        });
        unit.labels.clear();
    }
    program
}

fn parses_back(program: &Program, stage: &str) -> Result<(), String> {
    let mut parsed = Program::default();
    for print in [print::program, print::complete] {
        let text = print(program);
        parsed = parse(&text).map_err(|error| format!("{stage}: {error}"))?;
        let again = print(&parsed);
        if again != text {
            return Err(format!(
                "{stage}: the text changes: {:?}",
                text.lines().zip(again.lines()).find(|(a, b)| a != b)
            ));
        }
    }
    let (own, parsed) = (essence(program.clone()), essence(parsed));
    if own != parsed {
        let (own, parsed) = (format!("{own:#?}"), format!("{parsed:#?}"));
        let is_aside = |line: &&str| {
            line.trim_end_matches(',').trim().parse::<u64>().is_ok()
                || line.contains("start:")
                || line.contains("end:")
        };
        let mut pairs =
            own.lines().filter(|line| !is_aside(line)).zip(parsed.lines().filter(|line| !is_aside(line)));
        return Err(format!("{stage}: the text leaves something out: {:?}", pairs.find(|(a, b)| a != b)));
    }
    Ok(())
}

/// A program that the front end refuses with these flags has no IR.
fn compile(path: &Path, flags: Flags) -> Option<(Sources, Program)> {
    let mut sources = Sources::default();
    let file = sources.add(path.display().to_string(), fs::read(path).expect("the file can be read"));
    let mut include =
        |name: &str, _: &str| Some((name.to_owned(), fs::read(path.with_file_name(name)).ok()?));
    let inputs = [(file, oxyc_frontend::Options { flags, ..Default::default() })];
    let (program, diagnostics) = oxyc_frontend::compile_each(&mut sources, &inputs, &mut include);
    diagnostics
        .iter()
        .all(|each| each.severity != ir::diagnostic::Severity::Error)
        .then_some((sources, program))
}

fn at_each_stage(sources: &Sources, mut program: Program) -> Result<(), String> {
    parses_back(&program, "front end")?;
    let options = Options { trace: Some(Default::default()), ..Options::of(&program) };
    let mut context = Context::new(&program, sources, &options);
    for stage in Stage::ALL {
        context.run_through(&mut program, stage);
        parses_back(&program, &format!("{stage:?}"))?;
    }
    Ok(())
}

/// Each is the body of a main program with an integer `i` and a real array `a`.
const BAD_BODIES: &[&str] = &[
    "i = 1 ? 2",
    "i = (1 + 2",
    "do i = 1, 2\n  end if",
    "i = j",
    "i = frob(1)",
    "i = 1.0",
    "i = min(1)",
    "a(1, 2) = 0.0",
    "a(1:2) = 0.0",
    "i = 99999999999999999999",
    "a(1) = 1e99",
    "call nowhere()",
    "call @nothing()",
    "call @flush_all(1)",
    "call external f(\"\\q\")",
    "goto 10",
    "goto L4000000000",
    "10:\n  10:",
    "real*4 i",
    "real*3 x",
    "real*4 x, volatile",
    "real*4 x, in /c/ at 0",
    "real*4 x, static = {0: 9223372036854775807*1.0}",
    "i = i%x",
    "record nothing r",
    "integer*8 d(0_8:6_8), allocatable[real*4, 1]",
    "integer*8 d(0_8:0_8), pointer[record nothing, 0]",
    "!$ loop split sideways\n  do i = 1, 2\n  end do",
];

/// Each is the body of a main program with a record `r` and an array `rs` of them.
const BAD_RECORDS: &[&str] = &[
    "r%y = 1",
    "r%v = 1",
    "rs%x = 1",
    "r%x(1) = 1",
    "r%x = 1.0",
    "r = rs(1)",
    "r = call external f()",
    "!$ broadcast r",
    "integer*4 part, in m::g at 4",
];

/// Each is a whole text.
const BAD_TEXTS: &[&str] = &[
    "program p\n  return\n",
    "program p\nend\nprogram p\nend\n",
    "record t\n  integer*4 x\n  real*4 x\nend record\n",
    "record t\n  record t again\nend record\n",
    "record t\n  character*(4) name\nend record\n",
    "record t\n  integer*8 next(0:0), pointer[record t, 0, type]\nend record\n",
    "subroutine s(), returns\nend\n",
    "record t\n  real*8 v(1000000000)\nend record\n",
];

fn bad_text() {
    let texts =
        BAD_BODIES.iter().map(|body| format!("program p\n  integer*4 i\n  real*4 a(9)\n  {body}\nend\n"));
    let with_records = |body| {
        let types = "record t\n  integer*4 x\n  integer*4 v(2)\nend record\narea m::g, 8 bytes";
        format!("{types}\nprogram p\n  record t r\n  record t rs(2)\n  {body}\nend\n")
    };
    let texts = texts
        .chain(BAD_RECORDS.iter().map(with_records))
        .chain(BAD_TEXTS.iter().map(|&text| text.to_owned()));
    let errors: String = texts.map(|text| parse(&text).expect_err(&text)).collect();
    insta::with_settings!({snapshot_path => root().join("testsuite/ir"), prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("bad_text", errors);
    });
}

/// What few Fortran programs lead to: names that are keywords or hide others, and constants of every form.
fn corners() -> Result<(), String> {
    let text = fs::read_to_string(root().join("testsuite/ir/corners.ir")).expect("the file can be read");
    let program = parse(&text)?;
    assert_eq!(print::complete(&program), text.split_once("\n\n").expect("a comment comes first").1);
    parses_back(&program, "as written")
}

fn main() {
    let mut trials = vec![
        Trial::test("bad_text", || {
            bad_text();
            Ok(())
        }),
        Trial::test("corners", || Ok(corners()?)),
    ];
    let folder = root().join("testsuite/programs");
    let paths = walkdir::WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    let checked = Flags { check: true, checks_counters: true, checks_recursion: true, ..Flags::default() };
    for (number, path) in paths.filter(|path| path.extension().is_some_and(|end| end == "f")).enumerate() {
        let name = path.strip_prefix(&folder).expect("it lies in the folder").with_extension("");
        let flags =
            if number % 5 == 0 { vec![Flags::default(), checked.clone()] } else { vec![Flags::default()] };
        trials.push(Trial::ignorable_test(name.display().to_string(), move || {
            ir::stack::ensure(|| {
                for flags in flags {
                    let Some((sources, program)) = compile(&path, flags) else {
                        return Ok(libtest_mimic::Completion::ignored_with("it has errors, or needs flags"));
                    };
                    at_each_stage(&sources, program)?;
                }
                Ok(libtest_mimic::Completion::Completed)
            })
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
