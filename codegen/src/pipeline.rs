//! The passes between the front end and an emitter, in their order.

use oxyc_analysis::plan;
use oxyc_frontend::diagnostic::{Diagnostic, Severity};
use oxyc_frontend::ir::{self, Program};
use oxyc_frontend::source::Sources;

use crate::loops::{self, Transformed};
use crate::target::Target;
use crate::{checks, foreign, fuse, huge_pages, spmd};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The number after `-O`.
    pub level: u8,
    pub target: Target,
    pub spmd: spmd::Options,
}

type Pass = fn(&mut Program, &Options, &mut Vec<Transformed>);

/// The passes of `-O2` and above.
const PASSES: &[(&str, Pass)] = &[
    ("transform loops", |program, _, done| done.extend(loops::transform(program))),
    ("request huge pages", |program, _, _| huge_pages::request(program)),
    // Last, because the others match plain sums and products.
    ("fuse multiply-adds", |program, options, _| fuse::multiply_adds(program, &options.target)),
];

/// Turns the front end's program into the SPMD program that every PE runs.
pub fn lower(program: &mut Program, sources: &Sources, options: &Options) -> Vec<Diagnostic> {
    debug_assert_eq!(ir::verify(program), Ok(()), "after the front end");
    let surroundings = options.spmd.surroundings(program);
    let diagnostics = if options.spmd.check && !surroundings.partial && checks::has_clauses(program) {
        // The checks keep loops whole, which is not the program's fault.
        let diagnostics = plan::survey(program, &surroundings).1;
        checks::clauses(program, sources, &surroundings);
        spmd::lower(program, &options.spmd);
        diagnostics
    } else {
        spmd::lower(program, &options.spmd)
    };
    if diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        debug_assert_eq!(ir::verify(program), Ok(()), "after SPMD lowering");
        if options.spmd.check {
            checks::bounds(program, sources);
        }
        foreign::guard(program, sources, options.spmd.partial);
        debug_assert_eq!(ir::verify(program), Ok(()), "after adding checks and guards");
    }
    diagnostics
}

/// What `-O2` would do to the loops of the front end's program, which may be only part of one.
pub fn transformed_loops(program: &Program, sources: &Sources) -> Vec<Transformed> {
    let mut program = program.clone();
    let mut options = Options { level: 2, ..Options::default() };
    options.spmd.partial = program.main().is_none();
    let diagnostics = lower(&mut program, sources, &options);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Vec::new();
    }
    optimise(&mut program, &options)
}

/// Makes an SPMD program ready for an emitter, and says what became of its loops.
pub fn optimise(program: &mut Program, options: &Options) -> Vec<Transformed> {
    let mut done = Vec::new();
    for (name, pass) in PASSES.iter().filter(|_| options.level >= 2) {
        pass(program, options, &mut done);
        debug_assert_eq!(ir::verify(program), Ok(()), "after {name}");
    }
    done
}
