//! The passes between the front end and an emitter, in their order.

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::environment::LinkEnvironment;
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::Sources;
use oxyc_ir::{self as ir, Program, timing};

use crate::loops::{self, Transformed};
use crate::{
    checks, exclusive, factorisations, foreign, fuse, huge_pages, indirect, large_statics, legalise,
    normalise, one_pe, ranges, spmd, structure, survey, switches, trace,
};

/// A part of the list. A listing shows the program at the end of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Puts the program in the form that planning expects.
    Normalise,
    /// Makes the program that every PE runs.
    Spmd,
    Instrument,
    /// The optimisations of `-O2` and above.
    Loops,
    /// Only for the Rust emitter: it is left out on the way to the next stage.
    Structure,
    /// Only for the LLVM emitter.
    Legalise,
}

impl Stage {
    pub const ALL: [Stage; 6] =
        [Stage::Normalise, Stage::Spmd, Stage::Instrument, Stage::Loops, Stage::Structure, Stage::Legalise];
}

pub struct Pass {
    pub stage: Stage,
    pub name: &'static str,
    pub run: fn(&mut Program, &mut Context),
}

const fn pass(stage: Stage, name: &'static str, run: fn(&mut Program, &mut Context)) -> Pass {
    Pass { stage, name, run }
}

pub const PASSES: &[Pass] = {
    use Stage::*;
    &[
        // While the calls are as they were written.
        pass(Normalise, "check arguments", |program, cx| checks::arguments(program, cx.sources)),
        // Early, because the next passes do more for a program that keeps its directives.
        pass(Normalise, "keep indirection to one PE", |program, cx| {
            cx.diagnostics.extend(one_pe::settle_indirection(program, &cx.analyses))
        }),
        pass(Normalise, "resolve calls through addresses", |program, cx| {
            if program.has_directives && one_pe::has_indirection(program) {
                indirect::resolve_calls(program, cx.sources);
            }
        }),
        // Before inlining, while each section still says which array it is of.
        pass(Normalise, "spread distributions", |program, _| {
            if program.has_directives {
                indirect::spread(program);
            }
        }),
        // Before the marks, because it takes away reasons for them.
        pass(Normalise, "inline small procedures", |program, cx| {
            if cx.may_rewrite(program) || program.has_directives && !cx.options.check {
                indirect::inline(program);
            }
        }),
        // Before the rest, because the analyses go by its marks.
        pass(Normalise, "mark addressed storage", |program, cx| {
            indirect::mark_addressed(program, &cx.analyses)
        }),
        // Before any planning, because it may drop every directive.
        pass(Normalise, "keep to one PE", |program, cx| {
            cx.diagnostics.extend(one_pe::settle(program, &cx.analyses))
        }),
        pass(Normalise, "version indirect nests", |program, cx| {
            if program.has_directives {
                cx.diagnostics.extend(indirect::lift(program, &cx.analyses, true));
            } else if cx.may_rewrite(program) {
                let spare = indirect::version(program, &cx.analyses);
                cx.tables.hints.extend(spare.into_iter().map(|id| (id, legalise::Hint::Spare)));
            }
        }),
        // Before flattening, because it makes variables indirect.
        pass(Normalise, "hold freed storage", |program, cx| checks::hold_freed(program, cx.sources)),
        pass(Normalise, "flatten indirect variables", |program, cx| {
            cx.tables.targets.extend(indirect::targets(program));
            indirect::flatten(program, cx.sources)
        }),
        // Before planning, because the checks keep their loops replicated. That is not the program's fault.
        pass(Normalise, "check clauses", |program, cx| {
            if cx.options.check && cx.is_linked() && checks::has_clauses(program) {
                let as_written = survey::survey(program, &cx.analyses).1;
                cx.report_plan(as_written);
                checks::clauses(program, cx.sources, &cx.analyses);
            }
        }),
        // Before planning, which shares out the loops that it makes.
        pass(Normalise, "block factorisations", |program, cx| {
            if cx.restructures
                && let Some((transformed, as_written)) = factorisations::block(program, &cx.analyses)
            {
                cx.transformed.extend(transformed);
                cx.report_plan(as_written);
            }
        }),
        pass(Normalise, "complete calls", |program, cx| spmd::complete_calls(program, &cx.analyses)),
        // Before planning, which must see that a kept scalar carries its value from call to call.
        pass(Normalise, "keep unset scalars", |program, cx| spmd::keep_unset_scalars(program, &cx.analyses)),
        pass(Normalise, "normalise loops", |program, cx| {
            if program.has_directives && cx.is_linked() {
                normalise::run(program, &cx.analyses, true);
            }
        }),
        // After that, which lets a unit name its callees' static variables.
        pass(Normalise, "claim no races", |program, cx| {
            if cx.is_linked() {
                normalise::claim_no_races(program, &cx.analyses, cx.sources);
            }
        }),
        // After `normalise`, which lets a unit name its callees' switches, and their copies share their static variables.
        pass(Normalise, "version switched loops", |program, cx| {
            if program.has_directives && cx.is_linked() {
                switches::version(program, &cx.analyses);
            }
        }),
        pass(Spmd, "share loops", |program, cx| {
            let diagnostics = spmd::lower(program, cx.sources, &cx.analyses, cx.restructures);
            cx.report_plan(diagnostics);
        }),
        pass(Spmd, "pack arrays", |program, cx| {
            // Bounds checks must see the subscripts as they were written.
            if !cx.options.check {
                spmd::packing::pack(program, &cx.analyses);
            }
        }),
        // After planning, to which a local array is scratch space and a static one is not.
        pass(Spmd, "make arrays static", |program, _| spmd::make_arrays_static(program)),
        // After sharing, so that it judges each version of a routine by that version's own calls.
        pass(Spmd, "mark exclusive dummies", |program, cx| {
            exclusive::mark(program, &cx.analyses, cx.restructures);
            one_pe::run_indirection_alone(program);
        }),
        // These three come after sharing, so that they keep no loop replicated.
        pass(Spmd, "check bounds", |program, cx| {
            if cx.options.check {
                checks::bounds(program, cx.sources);
            }
        }),
        pass(Spmd, "check counters", |program, cx| checks::counters(program, cx.sources)),
        pass(Spmd, "check recursion", |program, cx| checks::recursion(program, cx.sources)),
        // After all that makes storage static.
        pass(Spmd, "separate large statics", |program, _| large_statics::separate(program)),
        // After that, because it lends areas to foreign code.
        pass(Spmd, "guard foreign calls", |program, cx| {
            // In one file of several, most external routines are our own.
            if !cx.options.environment.partial {
                foreign::guard(program, &cx.analyses);
            }
        }),
        // Before any loop is transformed, so that every `-O` level gives the same counts.
        pass(Instrument, "trace", |program, cx| {
            if let Some(options) = &cx.options.trace {
                trace::instrument(program, cx.sources, options);
            }
        }),
        // Before the transformations, which reorder only references that keep to their columns.
        pass(Loops, "prove bounds", |program, _| ranges::prove(program, &Analyses::default())),
        pass(Loops, "transform loops", |program, cx| cx.transformed.extend(loops::transform(program))),
        // After `trace`, whose mark tells it of a machine model.
        pass(Loops, "request huge pages", |program, _| huge_pages::request(program)),
        // Last, because the others match plain sums and products.
        pass(Loops, "fuse multiply-adds", |program, _| fuse::multiply_adds(program)),
        pass(Structure, "structure jumps", |program, _| structure::run(program)),
        // Before the tables have anything to say of its statements.
        pass(Legalise, "split long routines", |program, cx| {
            legalise::split_long_routines(program, &cx.analyses, &mut cx.tables)
        }),
        // Before the rest, because it reads loops as the loop passes left them.
        pass(Legalise, "vectorise", |program, cx| legalise::vectorise(program, &mut cx.tables)),
        pass(Legalise, "make calls explicit", |program, _| legalise::make_calls_explicit(program)),
        // After the calls, whose statements are new.
        pass(Legalise, "find rare branches", |program, cx| {
            legalise::find_rare_branches(program, &mut cx.tables)
        }),
        // After the calls, which give lengths their parameters.
        pass(Legalise, "evaluate shapes", |program, cx| legalise::evaluate_shapes(program, &mut cx.tables)),
        // After the shapes, because a bound may hold a power.
        pass(Legalise, "expand arithmetic", |program, cx| legalise::expand_arithmetic(program, &cx.tables)),
    ]
};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The highest number after `-O` of any file. Each unit has its own flags.
    pub level: u8,
    /// Whether any file asks for bounds and clauses to be checked at run time.
    pub check: bool,
    /// Whether the messages must be those of the loops as written, for a reader or a machine model.
    pub as_written: bool,
    /// Whether [`Stage::Loops`] is left out at any level, for a reader.
    pub keeps_loops: bool,
    /// If it is partial, directives are checked and dropped, and the code is serial.
    pub environment: LinkEnvironment,
    /// `None` leaves the marks for traces out.
    pub trace: Option<trace::Options>,
}

impl Options {
    /// What the flags of a program's files ask for.
    pub fn of(program: &Program) -> Options {
        let flags = || program.units.values().map(|unit| &unit.flags);
        let level = flags().map(|flags| flags.level).max().unwrap_or_default();
        Options {
            level,
            check: flags().any(|flags| flags.check || flags.checks_pointers),
            ..Options::default()
        }
    }
}

/// What the passes over one program share, and what they have to say.
pub struct Context<'a> {
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub analyses: Analyses,
    pub diagnostics: Vec<Diagnostic>,
    pub transformed: Vec<Transformed>,
    /// For the LLVM emitter.
    pub tables: legalise::Tables,
    /// Whether shared loops may be made faster and harder to read.
    restructures: bool,
    has_reported_plan: bool,
    /// How many of the passes are behind it.
    done: usize,
}

impl<'a> Context<'a> {
    pub fn new(program: &Program, sources: &'a Sources, options: &'a Options) -> Self {
        debug_assert_eq!(ir::verify(program), Ok(()), "before the passes");
        let partial = options.environment.partial || program.main().is_none();
        let may_trap = program.has_traps() || program.units.values().any(|unit| unit.flags.checks_overflow);
        Context {
            sources,
            options,
            analyses: Analyses::new(LinkEnvironment { partial, ..options.environment.clone() }),
            diagnostics: Vec::new(),
            transformed: Vec::new(),
            tables: legalise::Tables::default(),
            restructures: options.level >= 2 && !(options.as_written || may_trap || options.check || partial),
            has_reported_plan: false,
            done: 0,
        }
    }

    /// Runs the passes that have not run yet, to the end of a stage or to the first error.
    pub fn run_through(&mut self, program: &mut Program, last: Stage) {
        let optimises = self.options.level >= 2 && !self.options.keeps_loops;
        while let Some(pass) = PASSES.get(self.done).filter(|pass| pass.stage <= last && !self.has_failed()) {
            let is_wanted = match pass.stage {
                Stage::Loops => optimises,
                Stage::Structure => last == Stage::Structure,
                _ => true,
            };
            if is_wanted {
                self.run(program, pass);
            }
            self.done += 1;
        }
    }

    pub fn run(&mut self, program: &mut Program, pass: &Pass) {
        timing::phase(pass.name, || (pass.run)(program, self));
        debug_assert_eq!(ir::verify(program), Ok(()), "after {}", pass.name);
    }

    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Whether no check, reader or planner needs the code to be as it was written.
    fn may_rewrite(&self, program: &Program) -> bool {
        let Options { check, as_written, keeps_loops, .. } = *self.options;
        !(check || as_written || keeps_loops || program.has_directives)
    }

    /// Whether the program is entire, with its main program.
    fn is_linked(&self) -> bool {
        !self.analyses.environment.partial
    }

    /// Only the first plan is reported, which is that of the program as it was written.
    fn report_plan(&mut self, diagnostics: Vec<Diagnostic>) {
        if !std::mem::replace(&mut self.has_reported_plan, true) {
            self.diagnostics.extend(diagnostics);
        }
    }
}

/// A copy of the front end's program with no addresses in its nests, as [`survey`] must be shown it, and the warnings.
pub fn lifted(program: &Program, sources: &Sources) -> (Program, Vec<Diagnostic>) {
    let (options, mut copy) = (Options { as_written: true, ..Options::default() }, program.clone());
    let mut context = Context::new(program, sources, &options);
    let count =
        PASSES.iter().position(|pass| pass.name == "flatten indirect variables").map_or(0, |last| last + 1);
    PASSES[..count].iter().for_each(|pass| context.run(&mut copy, pass));
    (copy, context.diagnostics)
}

/// What `-O2` would do to the loops of the front end's program, which may be only part of one.
pub fn transformed_loops(program: &Program, sources: &Sources) -> Vec<Transformed> {
    let mut options = Options { level: 2, ..Options::default() };
    options.environment.partial = program.main().is_none();
    let mut context = Context::new(program, sources, &options);
    context.run_through(&mut program.clone(), Stage::Loops);
    // A routine's loop is transformed again in each copy that is inlined.
    let mut loops = Vec::new();
    for each in context.transformed.iter().filter(|_| !context.has_failed()) {
        if !loops.contains(each) {
            loops.push(each.clone());
        }
    }
    loops
}
