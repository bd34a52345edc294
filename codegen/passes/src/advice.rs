//! Asks the advisor about a program, which stays as it is. It is shown normalised copies.

use oxyc_analysis::advisor::{self, Advice, Editor, MachineCosts, Overview, Proposal};
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::environment::LinkEnvironment;
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::Sources;
use oxyc_ir::{Distribution, LoopDirective, Program, Sharing, StmtKind, visit};

use crate::survey::normalised;
use crate::{indirect, normalise, one_pe, switches};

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
    let analyses = Analyses::new(LinkEnvironment::of(program, foreign_symbols));
    let Some(written) = sketch(program.clone(), sources, &analyses) else {
        return Advice { speed_ups: [1.0; 2], ..Advice::default() };
    };
    let editor = Editor::new(&written, sources, units, revises);
    advisor::advise(&editor, &analyses, target, |proposal| {
        let directed = proposal.and_then(|proposal| sketch(directed(program, proposal), sources, &analyses));
        let mut copy = directed.unwrap_or_else(|| written.clone());
        normalise::run(&mut copy, &analyses, false);
        match proposal {
            Some(_) => switches::version(&mut copy, &analyses),
            None => switches::turn_off(&mut copy, &analyses),
        }
        copy
    })
}

/// The program with its nests lifted out of the code that deals in addresses. `None` if it must keep to one PE.
fn sketch(mut program: Program, sources: &Sources, analyses: &Analyses) -> Option<Program> {
    if one_pe::has_indirection(&program) {
        program.has_directives = true;
        one_pe::settle_indirection(&mut program, analyses);
        program.has_directives.then_some(())?;
        indirect::resolve_calls(&mut program, sources);
    }
    if program.has_directives {
        indirect::spread(&mut program);
        indirect::inline(&mut program);
        indirect::mark_addressed(&mut program, analyses);
        indirect::lift(&mut program, analyses, false);
    }
    Some(program)
}

fn directed(program: &Program, proposal: &Proposal) -> Program {
    let mut program = Program { has_directives: true, ..program.clone() };
    for unit in program.units.values_mut() {
        for var in unit.vars.values_mut() {
            let is_its = |(name, directive): &&(String, Distribution)| {
                (name, directive.span, directive.per_dim.len()) == (&var.name, var.span, var.dims.len())
            };
            proposal
                .arrays
                .iter()
                .find(is_its)
                .into_iter()
                .for_each(|own| var.distribution = Some(own.1.clone()));
        }
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if let (StmtKind::Do(counted), Some(new)) = (&mut stmt.kind, proposal.loops.get(&stmt.span)) {
                let old = counted.directive.take().filter(|old| !old.from_openmp);
                let reductions = old.map(|old| old.reductions).unwrap_or_default();
                counted.directive = new.map(|distribution| LoopDirective {
                    reductions,
                    ..LoopDirective::plain(Sharing::Distributed(distribution), stmt.span)
                });
            }
        });
    }
    program
}
