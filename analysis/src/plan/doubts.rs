//! Finds the variables of which a nest's clauses may be false, and the clauses that seem false already.
//!
//! The plan is right either way. This only settles when the loop is watched, so that the user is told.

use std::collections::BTreeMap;

use oxyc_ir::source::Span;
use oxyc_ir::visit;
use oxyc_ir::{Callee, Stmt, StmtKind, Storage, UnitId, VarId};

use super::arrays::{ArrayPlan, Treatment};
use super::draft::{Draft, Refusal, directive};
use super::nest::{Nest, Shared};
use super::shadows::{starts_with_read, variables};
use crate::alias_classes::Loc;
use crate::effects::Effects;
use crate::footprint::Reference;
use crate::footprint::dependence::Carried;

/// How many calls and returns are followed in the search for a reader.
const DEEPEST: usize = 6;

impl<'p> Draft<'_, 'p> {
    pub(super) fn plan_doubts(&self, nest: &mut Nest<'p>, arrays: &[ArrayPlan]) -> Result<(), Refusal> {
        let (instance, root) = (self.instance, &nest.loops[0]);
        let claims = |each: &&Shared| directive(each.stmt).is_some_and(|directive| directive.independent);
        let independent: Vec<&Shared> = nest.loops.iter().filter(claims).collect();
        if self.inside || root.counted().is_none() || self.trusts_clauses() {
            return Ok(());
        }
        let (mut doubted, mut readers) = (Vec::new(), Vec::new());
        let mut private = BTreeMap::<VarId, Vec<&Reference>>::new();
        for reference in self.footprint.within(self.root).filter(|each| self.is_listed_private(each.var)) {
            private.entry(reference.var).or_default().push(reference);
        }
        for (&var, references) in &private {
            let is_index = nest.loops.iter().any(|each| each.counted().is_some_and(|own| own.var == var));
            if is_index || !self.is_declared_private(var) || self.is_given_away(var) {
                continue;
            }
            let is_left = references.iter().any(|each| each.writes);
            let found = if is_left {
                readers_after(instance.effects, instance.id, self.stmt, instance.loc(var), DEEPEST)
            } else {
                Vec::new()
            };
            if !found.is_empty() || starts_with_read(references.iter().copied()) {
                doubted.push(var);
            }
            readers.extend(found);
        }
        for array in arrays.iter().filter(|array| !self.is_private_group(&array.group)) {
            if independent.iter().any(|own| self.seems_dependent(own, array)) {
                doubted.extend(variables(&array.group).into_iter().filter(|&var| !self.is_given_away(var)));
            }
        }
        // The loop that has the clause is then planned by itself.
        if self.is_optional() {
            return if doubted.is_empty() { Ok(()) } else { Err(Refusal::Unfit) };
        }
        let depending = || {
            arrays.iter().filter(|array| matches!(array.treatment, Treatment::MayDepend | Treatment::Ordered))
        };
        let is_claimed = depending().next().is_some()
            && depending().all(|array| self.vouches_for(&array.group) && self.can_shadow(nest, &array.group));
        let checks = &mut nest.checks;
        (checks.is_doubted, checks.readers, checks.is_claimed) = (!doubted.is_empty(), readers, is_claimed);
        let shadowed = checks.shadows.iter().map(|shadow| shadow.var);
        checks
            .suspects
            .extend(shadowed.filter(|&var| self.is_independent() || self.is_declared_private(var)));
        checks.suspects.extend(depending().filter(|_| is_claimed).flat_map(|array| variables(&array.group)));
        checks.suspects.extend(doubted);
        Ok(())
    }

    /// Whether iterations of a loop touch what others write of an array, in a way that the plan allows for.
    fn seems_dependent(
        &self,
        own: &Shared,
        ArrayPlan { group, conflicts, treatment, .. }: &ArrayPlan,
    ) -> bool {
        let (footprint, is_root) = (self.footprint, own.scope == self.root);
        let is_sure = |each: &Reference| each.certain && footprint.is_within(each.scope, Some(own.scope));
        // Pieces of one work array only may overlap. OpenMP claims every loop, so each would be watched for that.
        let is_by_one_name = || {
            group.pairs().into_iter().any(|[(_, write), (_, other)]| {
                write.var == other.var && footprint.carried(write, other, own.scope) != Carried::No
            })
        };
        match treatment {
            Treatment::Carried if own.stmt.is_threaded() && !is_by_one_name() => false,
            Treatment::Carried if is_root => conflicts.outer_flow,
            Treatment::Carried => conflicts.crossed.contains(&own.scope),
            Treatment::Last(_) => is_root && group.all().all(|each| each.writes),
            Treatment::Regular => group.pairs().into_iter().any(|[(_, write), (_, read)]| {
                is_sure(write)
                    && is_sure(read)
                    && matches!(footprint.carried(read, write, own.scope), Carried::At(_))
            }),
            _ => false,
        }
    }
}

/// What some code first does with a variable.
enum FirstUse {
    None,
    /// A statement that is sure to be reached reads it, by this name.
    Read(Span, VarId),
    Other,
}

/// The statements that are the next to touch a variable after a statement, where they read it.
fn readers_after(effects: &Effects, unit: UnitId, stmt: &Stmt, loc: Loc, depth: usize) -> Vec<(Span, VarId)> {
    let declared = &effects.program.units[unit];
    match first_use_after(effects, unit, &declared.body, stmt, loc) {
        Some(FirstUse::Read(at, var)) => return vec![(at, var)],
        Some(FirstUse::None) if depth > 0 => {}
        _ => return Vec::new(),
    }
    let position = match loc {
        Loc::Var(var) if declared.vars[var].storage != Storage::Dummy => return Vec::new(),
        Loc::Var(var) => declared.params.iter().position(|&param| param == var),
        Loc::Class(_) => None,
    };
    let mut found = Vec::new();
    for (caller, own) in effects.program.units.iter() {
        visit::stmts(&own.body, &mut |stmt| {
            let StmtKind::Call(call) = &stmt.kind else { return };
            let actual = match position {
                _ if call.callee != Callee::Unit(unit) => None,
                Some(position) => call
                    .args
                    .get(position)
                    .and_then(|arg| arg.place())
                    .map(|place| effects.classes.loc(caller, place.var)),
                None => Some(loc).filter(|loc| matches!(loc, Loc::Class(_))),
            };
            found.extend(
                actual.into_iter().flat_map(|actual| readers_after(effects, caller, stmt, actual, depth - 1)),
            );
        });
    }
    found
}

/// `None` if the statement is not in the block.
fn first_use_after(
    effects: &Effects,
    unit: UnitId,
    block: &[Stmt],
    after: &Stmt,
    loc: Loc,
) -> Option<FirstUse> {
    block.iter().enumerate().find_map(|(at, stmt)| {
        let within = match stmt.id == after.id {
            true => FirstUse::None,
            false => stmt.blocks().find_map(|inner| first_use_after(effects, unit, inner, after, loc))?,
        };
        Some(if let FirstUse::None = within {
            first_use(effects, unit, &block[at + 1..], loc, DEEPEST)
        } else {
            within
        })
    })
}

fn first_use(effects: &Effects, unit: UnitId, block: &[Stmt], loc: Loc, depth: usize) -> FirstUse {
    let is_touched =
        |stmt: &&Stmt| effects.of_block(unit, std::slice::from_ref(stmt)).all().any(|other| other == loc);
    let stmt = match block
        .iter()
        .find(|stmt| is_touched(stmt) || matches!(stmt.kind, StmtKind::Goto(_) | StmtKind::Return))
    {
        Some(stmt) if stmt.kind != StmtKind::Return => stmt,
        _ => return FirstUse::None,
    };
    let (own, mut named) = (effects.of_stmt(unit, stmt), None);
    for part in visit::parts(stmt) {
        visit::places(part, &mut |place| {
            named = named.or(Some(place.var).filter(|&var| effects.classes.loc(unit, var) == loc))
        });
    }
    match (&stmt.kind, named) {
        (StmtKind::Call(call), _) if let Callee::Unit(id) = call.callee => {
            let callee = &effects.program.units[id];
            let is_passed = |(arg, _): &(&oxyc_ir::Arg, &VarId)| {
                arg.place().is_some_and(|place| Some(place.var) == named)
            };
            let inner = match (call.args.iter().zip(&callee.params).find(is_passed), named) {
                (Some((_, &param)), _) => Loc::Var(param),
                (None, Some(var)) => return FirstUse::Read(stmt.span, var),
                (None, None) if matches!(loc, Loc::Class(_)) => loc,
                (None, None) => return FirstUse::Other,
            };
            match (depth > 0).then(|| first_use(effects, id, &callee.body, inner, depth - 1)) {
                Some(read @ FirstUse::Read(..)) => read,
                _ => FirstUse::Other,
            }
        }
        (StmtKind::Call(_), _) if own.writes.contains(&loc) => FirstUse::Other,
        (_, Some(var)) if own.reads.contains(&loc) => FirstUse::Read(stmt.span, var),
        (StmtKind::Do(counted), None) if !own.writes.contains(&loc) => {
            first_use(effects, unit, &counted.body, loc, depth)
        }
        _ => FirstUse::Other,
    }
}
