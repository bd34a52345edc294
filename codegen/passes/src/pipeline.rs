//! The passes between the front end and an emitter, in their order.

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::plan::report::Kind;
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::Sources;
use oxyc_ir::{self as ir, Program};

use crate::loops::{self, Transformed, shared_steps};
use crate::{advice, checks, foreign, fuse, huge_pages, large_statics, one_pe, ranges, spmd};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The highest number after `-O` of any file. Each unit has its own flags.
    pub level: u8,
    /// Whether the messages must be those of the loops as written, for a reader or a machine model.
    pub as_written: bool,
    pub spmd: spmd::Options,
}

type Pass = fn(&mut Program, &mut Vec<Transformed>);

/// The passes of `-O2` and above.
const PASSES: &[(&str, Pass)] = &[
    ("prove bounds", |program, _| ranges::prove(program, &Analyses::default())),
    ("transform loops", |program, done| done.extend(loops::transform(program))),
    ("request huge pages", |program, _| huge_pages::request(program)),
    // Last, because the others match plain sums and products.
    ("fuse multiply-adds", |program, _| fuse::multiply_adds(program)),
];

pub struct Lowered {
    pub diagnostics: Vec<Diagnostic>,
    pub transformed: Vec<Transformed>,
}

/// Turns the front end's program into the SPMD program that every PE runs.
pub fn lower(program: &mut Program, sources: &Sources, options: &Options) -> Lowered {
    let mut transformed = Vec::new();
    debug_assert_eq!(ir::verify(program), Ok(()), "after the front end");
    let analyses = Analyses::new(options.spmd.environment(program));
    let kept_to_one_pe = one_pe::settle(program, &analyses);
    let may_trap = program.has_traps() || program.units.values().any(|unit| unit.flags.checks_overflow);
    let restructures = options.level >= 2
        && !(options.as_written || may_trap || options.spmd.check || analyses.environment.partial);
    let sharing = spmd::Options { for_speed: restructures, ..options.spmd.clone() };
    let mut diagnostics =
        if options.spmd.check && !analyses.environment.partial && checks::has_clauses(program) {
            // The checks keep loops whole, which is not the program's fault.
            let diagnostics = advice::survey(program, &analyses).1;
            checks::clauses(program, sources, &analyses);
            spmd::lower(program, &analyses, &sharing);
            diagnostics
        } else if let Some(blocked) = restructures.then(|| block_shared_loops(program, &analyses)).flatten() {
            (*program, transformed) = (blocked.0, blocked.1.transformed);
            spmd::lower(program, &analyses, &sharing);
            blocked.1.diagnostics
        } else {
            spmd::lower(program, &analyses, &sharing)
        };
    diagnostics.extend(kept_to_one_pe);
    one_pe::forget_exclusive_dummies(program);
    if diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        debug_assert_eq!(ir::verify(program), Ok(()), "after SPMD lowering");
        if options.spmd.check {
            checks::bounds(program, sources);
        }
        checks::counters(program, sources);
        checks::recursion(program, sources);
        large_statics::separate(program);
        // In one file of several, most external routines are our own.
        if !options.spmd.partial {
            foreign::guard(program, &analyses);
        }
        debug_assert_eq!(ir::verify(program), Ok(()), "after adding checks and guards");
    }
    Lowered { diagnostics, transformed }
}

/// The program with its shared factorisations blocked, provided that their loops stay regular.
/// The diagnostics are those of the program as written.
fn block_shared_loops(program: &Program, analyses: &Analyses) -> Option<(Program, Lowered)> {
    let mut blocked = shared_steps::may_block(program).then(|| program.clone())?;
    spmd::keep_unset_scalars(&mut blocked, analyses);
    let original = blocked.clone();
    spmd::mark_exclusive_dummies(&mut blocked, analyses);
    let transformed = shared_steps::block(&mut blocked, analyses, &spmd::runtime::TEAM_SIZE);
    if transformed.is_empty() {
        return None;
    }
    debug_assert_eq!(ir::verify(&blocked), Ok(()), "after blocking shared loops");
    let (diagnostics, (reports, new)) =
        (advice::survey(&original, analyses).1, advice::survey(&blocked, analyses));
    let mut split = reports.iter().filter(|report| transformed.iter().any(|each| each.span == report.span));
    let is_sound = split.all(|report| report.kind == Kind::Regular && report.dependences.is_empty())
        && new.iter().all(|each| diagnostics.contains(each))
        && diagnostics.iter().all(|each| each.severity != Severity::Error);
    is_sound.then_some((blocked, Lowered { diagnostics, transformed }))
}

/// What `-O2` would do to the loops of the front end's program, which may be only part of one.
pub fn transformed_loops(program: &Program, sources: &Sources) -> Vec<Transformed> {
    let mut program = program.clone();
    let mut options = Options { level: 2, ..Options::default() };
    options.spmd.partial = program.main().is_none();
    let Lowered { diagnostics, transformed } = lower(&mut program, sources, &options);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Vec::new();
    }
    // A routine's loop is transformed again in each copy that is inlined.
    let mut loops = Vec::new();
    for each in [transformed, optimise(&mut program, &options)].concat() {
        if !loops.contains(&each) {
            loops.push(each);
        }
    }
    loops
}

/// Makes an SPMD program ready for an emitter, and says what became of its loops.
pub fn optimise(program: &mut Program, options: &Options) -> Vec<Transformed> {
    let mut done = Vec::new();
    for (name, pass) in PASSES.iter().filter(|_| options.level >= 2) {
        pass(program, &mut done);
        debug_assert_eq!(ir::verify(program), Ok(()), "after {name}");
    }
    done
}
