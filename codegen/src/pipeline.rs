//! The passes between the front end and an emitter, in their order.

use oxyc_frontend::diagnostic::{Diagnostic, Severity};
use oxyc_frontend::ir::{self, Program};
use oxyc_frontend::source::Sources;

use crate::target::Target;
use crate::{checks, foreign, fuse, spmd};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The number after `-O`.
    pub level: u8,
    pub target: Target,
    pub spmd: spmd::Options,
}

type Pass = fn(&mut Program, &Options);

/// Each pass with the least `-O` level that runs it.
const PASSES: &[(&str, u8, Pass)] = &[
    // Last, because the others match plain sums and products.
    ("fuse multiply-adds", 2, |program, options| fuse::multiply_adds(program, &options.target)),
];

/// Turns the front end's program into the SPMD program that every PE runs.
pub fn lower(program: &mut Program, sources: &Sources, options: &Options) -> Vec<Diagnostic> {
    debug_assert_eq!(ir::verify(program), Ok(()), "after the front end");
    let diagnostics = spmd::lower(program, &options.spmd);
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

/// Makes an SPMD program ready for an emitter.
pub fn optimise(program: &mut Program, options: &Options) {
    for (name, _, pass) in PASSES.iter().filter(|(_, level, _)| options.level >= *level) {
        pass(program, options);
        debug_assert_eq!(ir::verify(program), Ok(()), "after {name}");
    }
}
