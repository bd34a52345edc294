//! Asks the planner and the advisor about a program, which stays as it is. They are shown normalised copies.

use oxyc_analysis::advisor::{self, Advice, Editor, MachineCosts, Overview, Proposal};
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::environment::LinkEnvironment;
use oxyc_analysis::plan::Plan;
use oxyc_analysis::plan::report::Report;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::Sources;
use oxyc_ir::{LoopDirective, Program, Sharing, StmtKind, visit};

use crate::{normalise, one_pe, switches};

/// What becomes of each loop that has a directive or follows distributed data, and the warnings.
pub fn survey(program: &Program, analyses: &Analyses) -> (Vec<Report>, Vec<Diagnostic>) {
    let program = normalised(program, analyses);
    let effects = analyses.effects(&program);
    let plan = Plan::new(&effects, &Aliases::new(&effects));
    (plan.reports, plan.diagnostics)
}

/// What the compiler does with each loop and array, in words.
pub fn summarise(program: &Program, sources: &Sources) -> Overview {
    let analyses = Analyses::new(LinkEnvironment::of(program, Vec::new()));
    advisor::summarise(&analyses.effects(&normalised(program, &analyses)), sources)
}

/// Advises on a program that has no errors. `units` are those of its source files, and
/// `foreign_symbols` those that code which oxyc did not compile defines or refers to. Unless it `revises`, the
/// directives that are written stay as they are.
pub fn advise(
    program: &Program,
    sources: &Sources,
    units: &[UnitLayout],
    foreign_symbols: Vec<String>,
    target: &MachineCosts,
    revises: bool,
) -> Advice {
    if one_pe::indirection(program).is_some() {
        return Advice { speed_ups: [1.0; 2], ..Advice::default() };
    }
    let analyses = Analyses::new(LinkEnvironment::of(program, foreign_symbols));
    let editor = Editor::new(program, sources, units, revises);
    advisor::advise(&editor, &analyses, target, |proposal| {
        let mut copy = program.clone();
        proposal.into_iter().for_each(|proposal| direct(&mut copy, proposal));
        normalise::run(&mut copy, &analyses, false);
        match proposal {
            Some(_) => switches::version(&mut copy, &analyses),
            None => switches::turn_off(&mut copy, &analyses),
        }
        copy
    })
}

fn normalised(program: &Program, analyses: &Analyses) -> Program {
    let mut copy = program.clone();
    one_pe::settle_indirection(&mut copy);
    normalise::run(&mut copy, analyses, false);
    switches::version(&mut copy, analyses);
    copy
}

fn direct(program: &mut Program, proposal: &Proposal) {
    for (unit, var, directive) in &proposal.arrays {
        program.units[*unit].vars[*var].distribution = Some(directive.clone());
    }
    for (id, unit) in program.units.iter_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if let (StmtKind::Do(counted), Some(new)) = (&mut stmt.kind, proposal.loops.get(&(id, stmt.span)))
            {
                let old = counted.directive.take().filter(|old| !old.from_openmp);
                let reductions = old.map(|old| old.reductions).unwrap_or_default();
                counted.directive = new.map(|distribution| LoopDirective {
                    reductions,
                    ..LoopDirective::plain(Sharing::Distributed(distribution), stmt.span)
                });
            }
        });
    }
}
