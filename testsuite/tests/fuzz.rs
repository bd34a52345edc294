//! Damaged source, formats, input and traces must draw an error or be accepted: no panic, hang or
//! runaway memory.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use oxyc_ir::diagnostic::{self, Severity};
use oxyc_ir::layout::SourceForm;
use oxyc_ir::source::Sources;
use oxyc_passes::pipeline;
use oxyc_runtime::grid::Grid;
use oxyc_runtime::io::{Io, calls};
use oxyc_runtime::trace::Trace;
use oxyc_testsuite::case::Case;
use oxyc_testsuite::generator;
use oxyc_testsuite::mutate::{mutant, seeds};
use oxyc_testsuite::process::{self, root};

const HANG: Duration = Duration::from_secs(120);
const MOST_KIB: u64 = 1 << 20;

fn peak_kib() -> u64 {
    let status = fs::read_to_string("/proc/self/status").expect("Linux tells a process's status");
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
    peak.expect("the status holds the peak of memory")
}

/// `accepts` says whether a mutant was still valid. Both outcomes must be common, or little is tested.
fn fuzz(count: u64, samples: &[impl AsRef<[u8]>], accepts: impl Fn(&[u8]) -> bool + Send + 'static) {
    let ((tasks, waiting), (done, verdicts)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    let work = move || {
        waiting.iter().try_for_each(|text| done.send(catch_unwind(AssertUnwindSafe(|| accepts(&text))).ok()))
    };
    oxyc_ir::stack::thread().spawn(work).expect("a thread");
    let (mut outcomes, mut panics) = ([0; 2], Vec::new());
    for seed in seeds(count) {
        let text = mutant(&mut Rng::with_seed(seed), samples);
        let keep = || {
            let path = format!("{}/mutant{seed}.f", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&path, &text).expect("the mutant is kept");
            path
        };
        tasks.send(text.clone()).expect("the worker is there");
        match verdicts.recv_timeout(HANG).unwrap_or_else(|_| panic!("{} causes a hang", keep())) {
            Some(accepted) => outcomes[usize::from(accepted)] += 1,
            None => panics.push(keep()),
        }
        assert!(peak_kib() < MOST_KIB, "{}, or another test's mutant, takes too much memory", keep());
    }
    assert!(panics.is_empty(), "these cause a panic: {panics:#?}");
    assert!(
        outcomes.iter().all(|&some| 50 * some > seeds(count).count()),
        "refused and accepted: {outcomes:?}"
    );
}

fn compiles(text: &[u8]) -> bool {
    compiles_as("mutant.f", text)
}

fn compiles_as(name: &str, text: &[u8]) -> bool {
    let mut sources = Sources::default();
    let file = sources.add(name.to_owned(), text.to_vec());
    let (mut program, mut diagnostics) =
        oxyc_frontend::compile(&mut sources, &[file], &Default::default(), &mut |_, _| None);
    let sound = |found: &[diagnostic::Diagnostic]| found.iter().all(|one| one.severity != Severity::Error);
    let options = pipeline::Options { level: 3, ..Default::default() };
    if sound(&diagnostics) {
        let mut passes = pipeline::Context::new(&program, &sources, &options);
        passes.run_through(&mut program, pipeline::Stage::Legalise);
        diagnostics.append(&mut passes.diagnostics);
    }
    for one in &diagnostics {
        assert!(!diagnostic::render(&sources, one, false).is_empty());
    }
    sound(&diagnostics)
}

fn programs_in(form: SourceForm, folders: &[&str]) -> Vec<Vec<u8>> {
    let cases = folders.iter().flat_map(|folder| Case::all_in(&root().join(folder)));
    let chosen = cases.filter(|case| SourceForm::by_name(&case.path) == Some(form));
    chosen.map(|case| fs::read(&case.path).expect("a program")).collect()
}

#[test]
fn source() {
    fuzz(1000, &programs_in(SourceForm::Fixed, &["testsuite/programs"]), compiles);
}

#[test]
fn source_in_free_form() {
    let samples = programs_in(SourceForm::Free, &["testsuite/programs", "testsuite/golden/diagnostics"]);
    fuzz(1000, &samples, |text| compiles_as("mutant.f90", text));
}

#[test]
fn source_with_many_directives() {
    let samples: Vec<_> =
        (0..200).map(|seed| generator::program(seed, generator::Manner::Old).source("")).collect();
    fuzz(500, &samples, compiles);
}

/// The description and the PEs' records in the trace of a run on two PEs.
fn trace_parts(flags: &[&str]) -> Vec<Vec<u8>> {
    let work = tempfile::tempdir().expect("a temporary folder");
    let source = work.path().join("a.f");
    fs::write(&source, generator::program(3, generator::Manner::Old).source(""))
        .expect("the source is written");
    process::succeed(process::oxyc(work.path()).arg("-O0").args(flags).arg(source));
    let mut run = Command::new(work.path().join("a.out"));
    process::succeed(run.current_dir(&work).envs([("OXY_PES", "1x2"), ("OXY_TRACE", "trace")]));
    let file = fs::read(work.path().join("trace")).expect("a trace");
    let mut rest = &file[Trace::encode(PAIR, &[], std::iter::empty()).len() - 1..];
    let part = || {
        let digits = rest.split_off(..=rest.iter().position(|&byte| byte < 128)?)?;
        let length = digits.iter().rev().fold(0, |length, byte| length << 7 | usize::from(byte & 127));
        rest.split_off(..length).map(<[u8]>::to_vec)
    };
    std::iter::from_fn(part).collect()
}

const PAIR: Grid = Grid { rows: 1, cols: 2 };

/// A checksum turns away damage by accident. Here it is made right again, to reach what lies behind it.
#[test]
fn traces() {
    const SEAM: &str = "\u{fdd0}";
    let samples = [&[][..], &["--machine", "ap1000"]].map(|flags| trace_parts(flags).join(SEAM.as_bytes()));
    let work = tempfile::tempdir().expect("a temporary folder");
    fuzz(100, &samples, move |joined| {
        let text = process::latin1(joined);
        let seam = process::latin1(SEAM.as_bytes());
        let mut parts = text.split(&seam).map(|part| part.chars().map(|c| c as u8).collect::<Vec<u8>>());
        let trace = Trace::encode(PAIR, &parts.next().unwrap_or_default(), parts);
        fs::write(work.path().join("trace"), trace).expect("the trace is written");
        let mut report = Command::new("sh");
        report.args(["-c", "ulimit -d 2000000; exec \"$0\" report trace"]).arg(process::oxyc_path());
        let ran = process::run(report.current_dir(&work), b"");
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        ran.code == Some(0)
    });
}

const INTERNAL: i32 = -1;
const INT4: i32 = 104;
const REAL8: i32 = 208;

fn io() -> Io {
    oxyc_runtime::program::current().io()
}

/// Goes on with a `READ` from these lines, which handles every condition.
fn read_from(text: &[u8]) {
    let lines = text.split(|&byte| byte == b'\n');
    let file: Vec<u8> =
        lines.flat_map(|line| line.iter().copied().chain(std::iter::repeat(b' ')).take(100)).collect();
    calls::io_read_internal(io(), &file, 100, file.len() as i64 / 100);
    calls::io_handle(io(), 7);
}

fn read_items() -> bool {
    calls::read_array(io(), &mut [0; 8], INT4, 0, 2);
    calls::read_array(io(), &mut [0; 16], REAL8, 0, 2);
    calls::read_complex4(io(), &mut [0; 8]);
    calls::read_logical1(io(), &mut [0]);
    calls::read_text(io(), &mut [0; 5]);
    calls::io_end(io());
    calls::io_status(io()) == 0
}

#[test]
fn formats() {
    let samples = [
        "(2i5, 1p, 2e12.4e3, 0p, 2(f8.2, 1x), l2, a)",
        "(i0, z8.8/sp, es10.2, en12.3, t30, 2g14.6, tl5, l1:'it''s', 3habc, a3, $)",
        "(bz, 2(o4, :), ru, -2p, f0.3, d10.3, dc, g0, f3.0//*(g9.2, tr1))",
    ];
    fuzz(20_000, &samples, |format| {
        calls::read_formatted(io(), INTERNAL, format, b"");
        read_from(b"   12  -3  1.5e3 4,5.25 6 7 8 9 T\n1 2 3 4 5 6 7 8 9 0");
        read_items();
        calls::write_formatted(io(), INTERNAL, format, b"");
        calls::io_write_internal(io(), 100, 4);
        calls::io_handle(io(), 7);
        [0, i32::MIN].into_iter().for_each(|value| calls::write_int4(io(), value));
        [-9.9996e-5, f64::MAX].into_iter().for_each(|value| calls::write_real8(io(), value));
        calls::write_complex4(io(), 0.0, f32::INFINITY);
        calls::write_logical4(io(), 1);
        calls::write_text(io(), b"words");
        calls::io_end_internal(io(), &mut [0; 400], 100, 4);
        calls::io_status(io()) == 0
    });
}

#[test]
fn list_directed_input() {
    let samples = [
        "1, -2 3.5 4d-2 (1.0,\n 2e3) .true. 'it''s'",
        "2*7 ,, inf\n1* t bare / rest",
        "1;2;2*nan(1) (0,0),f,\"a\nb\"",
    ];
    fuzz(20_000, &samples, move |text| {
        calls::read_list(io(), INTERNAL, b"");
        read_from(text);
        read_items()
    });
}

#[test]
fn namelist_input() {
    let samples = [
        "&g k = 1, 2*3 m(0,1:2) = 1.5 2 ! note\n s(2)(1:3) = 'abc', t = T /",
        " $G m(-1:1:2,2) = ,4 k(2) = 5, 6\n t = .f. s = 2*\"x\" $end",
    ];
    let variables: [(&[u8], _, _, &[i64], _); 4] = [
        (b"k", INT4, 4, &[1, 3], 12),
        (b"m", REAL8, 8, &[-1, 1, 1, 2], 48),
        (b"s", 501, 4, &[1, 2], 8),
        (b"t", 404, 4, &[], 4),
    ];
    fuzz(20_000, &samples, move |text| {
        calls::read_namelist(io(), INTERNAL, b"g", b"");
        read_from(text);
        variables.iter().for_each(|&(name, code, size, bounds, _)| {
            calls::namelist_declare(io(), name, code, size, bounds)
        });
        variables.iter().for_each(|&(name, .., bytes)| calls::namelist_get(io(), name, &mut vec![0; bytes]));
        calls::io_end(io());
        calls::io_status(io()) == 0
    });
}
