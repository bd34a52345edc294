//! Lifts the nests of a program with directives out of the code that deals in addresses, so that they can be planned.
//!
//! Each becomes a [version](super::versions), in a routine whose dummies are plain arrays. What is left behind runs
//! on every PE, and asks the runtime for each element by its address.

use std::collections::HashSet;

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{Class, Program, Stmt, StmtId, StmtKind, UnitId, visit};

use super::globals::pass_globals;
use super::guards::simplify_nests;
use super::names;
use super::reach::Reach;
use super::versions::{Aim, add_versions};

/// Gives a warning for each directive that is left behind. Without `tests`, it gives the program as it runs when they
/// all hold.
pub fn lift(program: &mut Program, analyses: &Analyses, tests: bool) -> Vec<Diagnostic> {
    let has_addresses =
        program.units.values().any(|unit| unit.vars.values().any(|var| var.is_indirect() || var.addressed));
    if has_addresses {
        pass_globals(program, !tests);
        program.units.values_mut().for_each(|unit| simplify_nests(&program.records, unit, tests));
    }
    let (own, mut warnings) = (program.units.keys().collect::<Vec<_>>(), Vec::new());
    if has_addresses {
        let fallbacks =
            add_versions(program, analyses, &own, if tests { Aim::Sharing(None) } else { Aim::Advice });
        let settled = fallbacks.iter().filter(|each| !each.is_worth_retrying).map(|each| each.id).collect();
        let more = if tests {
            add_versions(program, analyses, &own, Aim::Sharing(Some(&settled)))
        } else {
            Vec::new()
        };
        let lifted = fallbacks.iter().chain(&more).map(|each| each.id).collect();
        warnings = drop_directives(program, analyses, &own, &lifted);
    }
    for &id in &own {
        for var in program.units[id].vars.values_mut() {
            var.distribution.take_if(|distribution| distribution.class == Class::Inherited);
        }
    }
    warnings
}

fn drop_directives(
    program: &mut Program,
    analyses: &Analyses,
    units: &[UnitId],
    lifted: &HashSet<StmtId>,
) -> Vec<Diagnostic> {
    let (effects, mut dropped, mut warnings) = (analyses.effects(program), lifted.clone(), Vec::new());
    let reach = Reach::new(program, &effects.calls);
    for &id in units.iter().filter(|&&id| !reach.is_plain(id)) {
        visit::stmts(&program.units[id].body, &mut |stmt| {
            if stmt.has_directive()
                && !matches!(stmt.kind, StmtKind::ParBlock(_))
                && !lifted.contains(&stmt.id)
                && let Some((at, why)) = obstacle(program, &reach, id, stmt)
            {
                dropped.insert(stmt.id);
                let directive = oxyc_analysis::plan::directive(stmt);
                let (span, what) =
                    directive.map_or((stmt.span, "block"), |directive| (directive.span, "loop"));
                let warning =
                    Diagnostic::warning(span, format!("this {what} is replicated on every PE: {why}"));
                let help = "name each array alike in all iterations, and leave allocation and pointer assignment outside";
                let is_said =
                    directive.map_or(matches!(stmt.kind, StmtKind::On(..)), |directive| !directive.quiet);
                warnings.extend(is_said.then(|| warning.with_label(at, "here").with_help(help)));
            }
        });
    }
    drop(effects);
    for &id in units {
        visit::rewrite(&mut program.units[id].body, &mut |mut stmt, block| match &mut stmt.kind {
            _ if !dropped.contains(&stmt.id) => block.push(stmt),
            StmtKind::On(_, body) => block.append(body),
            StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {}
            StmtKind::Do(counted) => {
                (counted.directive, counted.reductions) = (None, Vec::new());
                block.push(stmt)
            }
            _ => block.push(stmt),
        });
    }
    warnings
}

/// Why a statement has no version, if the planner cannot take it as it is either.
fn obstacle(program: &Program, reach: &Reach, id: UnitId, stmt: &Stmt) -> Option<(Span, String)> {
    let (unit, alone, mut named) = (&program.units[id], std::slice::from_ref(stmt), Vec::new());
    names::each(alone, &mut |var| {
        named.extend((unit.vars[var].is_indirect() || unit.vars[var].addressed).then_some(var))
    });
    reach.hindrance(id, alone).or_else(|| {
        let is_strided =
            |var: &&_| unit.vars[**var].is_array() && unit.descriptor(**var).stride(0).as_int() != Some(1);
        let mut counters = Vec::new();
        visit::stmts(alone, &mut |inner| {
            counters.extend(names::bare(inner).into_iter().chain(assigned(inner)))
        });
        let moves = |var: &&_| unit.inputs_of(**var).iter().any(|input| counters.contains(input));
        let name = |var| &unit.vars[var].name;
        named.first().map(|&first| {
            match (cfg::escape(alone), named.iter().find(moves), named.iter().find(is_strided)) {
                (Some(jump), ..) => {
                    (jump.span, format!("it reaches `{}` by its address, and a jump leaves it", name(first)))
                }
                (_, Some(&var), _) => {
                    (stmt.span, format!("where `{}` lies changes from one iteration to the next", name(var)))
                }
                (.., Some(&var)) => {
                    (stmt.span, format!("the elements of `{}` do not lie next to one another", name(var)))
                }
                _ => (stmt.span, format!("no test before it can tell where `{}` lies", name(first))),
            }
        })
    })
}

fn assigned(stmt: &Stmt) -> Option<oxyc_ir::VarId> {
    if let StmtKind::Assign(place, _) = &stmt.kind { place.is_whole().then_some(place.var) } else { None }
}
