//! Turns what OpenMP claims of a loop into `INDEPENDENT`, so that the run names a data race.
//!
//! OpenMP says nothing of a thread's own variables, nor of those at which threads take turns. A loop whose iterations may
//! meet in one of those gets no claim. It is shared out all the same.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Root;
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::footprint::{Footprint, Reference, Symbol};
use oxyc_analysis::instance::Instance;
use oxyc_analysis::plan::claims::{Claim, claims_of, has_threaded_loops};
use oxyc_ir::build::{self, Code};
use oxyc_ir::source::Sources;
use oxyc_ir::{Arg, BinaryOp, Expr, Program, Stmt, StmtKind, Storage, Text, VarId, library, visit};

struct Finding {
    is_claimed: bool,
    /// The shared variables of which every iteration writes the same part. The plan may well allow for that, and then
    /// checks nothing.
    raced: Vec<String>,
}

pub fn claim(program: &mut Program, analyses: &Analyses, sources: &Sources) {
    if !has_threaded_loops(program) {
        return;
    }
    let effects = analyses.effects(program);
    let (aliases, context) = (Aliases::new(&effects), CallingContext::default());
    let roots = |id, var| aliases.roots(&effects, id, effects.classes.loc(id, var));
    let mut safe = BTreeSet::<Root>::new();
    for (id, unit) in program.units.iter() {
        // A thread's own local is shared by the threads that it goes on to make.
        let is_lasting =
            |var: &VarId| !matches!(unit.vars[*var].storage, Storage::Local | Storage::Automatic);
        let marked = unit.vars.keys().filter(|&var| unit.vars[var].thread_safe).filter(is_lasting);
        safe.extend(marked.flat_map(|var| roots(id, var)));
    }
    let mut findings = HashMap::new();
    for (id, unit) in program.units.iter() {
        let instance = Instance::new(&effects, id, &context);
        let is_safe = |var: VarId| {
            unit.vars[var].thread_safe
                || unit.vars[var].is_indirect()
                || !roots(id, var).is_disjoint(&safe)
                || unit.vars[var].temporary && !matches!(unit.vars[var].storage, Storage::Area(..))
        };
        visit::stmts(&unit.body, &mut |stmt| {
            findings.extend(
                stmt.is_threaded().then(|| Some((stmt.id, examine(&instance, stmt, &is_safe)?))).flatten(),
            )
        });
    }
    let text = |text: String| Arg::Text(Text::Literal(text.into_bytes()));
    for unit in program.units.values_mut() {
        visit::rewrite(&mut unit.body, &mut |mut stmt, block| {
            let mut code = Code::new(stmt.span);
            if let (Some(finding), StmtKind::Do(counted)) = (findings.remove(&stmt.id), &mut stmt.kind) {
                let are_several =
                    Expr::binary(BinaryOp::Gt, build::trips(build::range(counted)), Expr::long(1));
                let directive = counted.directive.as_mut().expect("it is marked");
                let at =
                    format!("{}:{}", sources.origin(directive.span), sources.line_column(directive.span).0);
                directive.independent = finding.is_claimed && finding.raced.is_empty();
                if !finding.raced.is_empty() {
                    let args = [text(at), text(finding.raced.join(", "))];
                    code.when(Some(are_several), |code| code.call(&library::WATCH_RACE, args));
                }
            }
            block.extend(code.block.into_iter().chain([stmt]));
        });
    }
}

/// `None` if nothing can be claimed.
fn examine<'p>(
    instance: &Instance<'_, 'p>,
    stmt: &'p Stmt,
    is_safe: &dyn Fn(VarId) -> bool,
) -> Option<Finding> {
    let (effects, body) = (instance.effects, stmt.blocks().next()?);
    let is_lock = |name: &str| name.starts_with("omp_") && name.ends_with("_lock");
    let takes_turns =
        instance.reached(body)[1..].iter().any(|each| is_lock(&effects.program.units[each.0].name));
    // Under the claim, a foreign routine would count as pure.
    (!takes_turns && effects.side_effects(instance.id, body).impure.is_none()).then_some(())?;
    let footprint = Footprint::of(instance, std::slice::from_ref(stmt));
    let root = footprint.scope_of(stmt)?;
    let written: BTreeSet<VarId> =
        footprint.within(root).filter(|each| each.writes).map(|each| each.var).collect();
    let is_beyond = |&(var, claim): &(VarId, Claim)| {
        claim == Claim::Independent && written.contains(&var) && is_safe(var)
    };
    let is_sure = |write: &&Reference| {
        let inner = || footprint.around(write.scope).take_while(|&scope| scope != root);
        let runs_alike = |scope| {
            let range = footprint.scopes[scope].range.as_ref();
            let has_trips = |range: &oxyc_analysis::footprint::Range| {
                let distance =
                    range.step.as_constant().map(|step| (range.end.clone() - &range.start) * step.signum());
                footprint.is_invariant(&range.start)
                    && distance.and_then(|own| own.as_constant()).is_some_and(|own| own >= 0)
            };
            !footprint.scopes[scope].repeats || range.is_some_and(has_trips)
        };
        let stays = |sym| match footprint.symbols[sym] {
            Symbol::Invariant(_) => true,
            Symbol::Index(scope) => scope != root,
            Symbol::Varying(_) => false,
        };
        write.writes
            && write.certain
            && write.replaces
            && inner().all(runs_alike)
            && write.subscripts.iter().flat_map(|at| at.symbols().copied()).all(stays)
    };
    let raced: BTreeSet<VarId> = footprint.within(root).filter(is_sure).map(|write| write.var).collect();
    Some(Finding {
        is_claimed: !claims_of(instance, stmt, true).iter().any(is_beyond),
        raced: raced
            .into_iter()
            .filter(|&var| !is_safe(var))
            .map(|var| instance.name(var).to_owned())
            .collect(),
    })
}
