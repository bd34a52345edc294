//! What `PRIVATE` and `INDEPENDENT` claim of each variable of a loop.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{Do, Program, Stmt, StmtKind, VarId, visit};

use crate::footprint::{Footprint, Reference, Symbol};
use crate::induction;
use crate::instance::Instance;
use crate::liveness::Liveness;
use crate::operands::is_text_buffer;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// It is only read, or is a reduction, an induction or private by the compiler's own finding.
    Nothing,
    Independent,
    Private,
}

pub fn has_threaded_loops(program: &Program) -> bool {
    let mut found = false;
    for unit in program.units.values().filter(|_| program.has_directives) {
        visit::stmts(&unit.body, &mut |stmt| found |= stmt.is_threaded());
    }
    found
}

pub fn claims<'p>(instance: &Instance<'_, 'p>, stmt: &'p Stmt) -> Vec<(VarId, Claim)> {
    let is_independent = |counted: &Do| counted.directive.as_ref().is_some_and(|own| own.independent);
    claims_of(instance, stmt, matches!(&stmt.kind, StmtKind::Do(counted) if is_independent(counted)))
}

/// Those that a loop would have with `INDEPENDENT`, or without it.
pub fn claims_of<'p>(
    instance: &Instance<'_, 'p>,
    stmt: &'p Stmt,
    is_independent: bool,
) -> Vec<(VarId, Claim)> {
    let footprint = Footprint::of(instance, std::slice::from_ref(stmt));
    let (StmtKind::Do(counted), Some(scope)) = (&stmt.kind, footprint.scope_of(stmt)) else {
        return Vec::new();
    };
    let Some(directive) = &counted.directive else { return Vec::new() };
    let exposed = Liveness::new(instance.effects, instance.id, &counted.body, &BTreeSet::new()).at_entry();
    let inductions = induction::variables(instance.effects, instance.id, counted);
    let mut by_var = BTreeMap::<VarId, Vec<_>>::new();
    for (id, reference) in
        footprint.references.iter().filter(|(_, each)| footprint.is_within(each.scope, Some(scope)))
    {
        by_var.entry(reference.var).or_default().push((id, reference));
    }
    // Scratch space is filled before it is read, at places that do not move with the loop.
    let stays = |write: &Reference| {
        let mut symbols = write.subscripts.iter().flat_map(|index| index.symbols());
        symbols.all(|&sym| {
            matches!(footprint.symbols[sym], Symbol::Invariant(_))
                || matches!(footprint.symbols[sym], Symbol::Index(own) if own != scope)
        })
    };
    let claim = |(var, references): (VarId, Vec<(_, &Reference)>)| {
        let (declared, cover) = (&instance.unit().vars[var], footprint.cover(var));
        let is_reduced =
            references.iter().all(|each| each.1.update.is_some() && each.1.update == references[0].1.update);
        let is_scratch = match declared.is_array() {
            true => {
                references.iter().any(|each| !each.1.writes)
                    && references.iter().all(|(id, each)| {
                        if each.writes { stays(each) } else { cover.reads.contains_key(id) }
                    })
            }
            false => {
                !exposed.contains(&instance.loc(var))
                    || inductions.iter().any(|each| each.0 == var)
                    || is_text_buffer(declared)
            }
        };
        let is_at_stake = declared.is_array() || references.iter().any(|each| each.1.writes);
        (
            var,
            match is_independent && is_at_stake && !is_reduced && !is_scratch {
                _ if directive.private.iter().any(|&own| instance.loc(own) == instance.loc(var))
                    && var != counted.var =>
                {
                    Claim::Private
                }
                true => Claim::Independent,
                false => Claim::Nothing,
            },
        )
    };
    by_var.into_iter().map(claim).collect()
}
