//! Chooses the variables that a nest shadows: those in which iterations may depend on one another, where nothing can
//! tell ahead of the loop whether they do.

use std::collections::BTreeSet;

use oxyc_ir::{Arg, Stmt, StmtKind, Storage, VarId, visit};

use super::arrays::{ArrayPlan, Treatment};
use super::checks::Shadow;
use super::claims::Claim;
use super::conflicts::{Conflicts, Group};
use super::draft::{Draft, Refusal, directive};
use super::nest::Nest;
use super::patterns;
use crate::footprint::Reference;

impl<'a, 'p> Draft<'a, 'p> {
    /// Whether a `LOOP` asks for the nest, so that it is worth a try.
    pub(super) fn may_shadow(&self, nest: &Nest) -> bool {
        !self.inside && directive(self.stmt).is_some() && !self.follows_data() && nest.loops[0].axes() != 0
    }

    /// Whether foreign code may touch a variable during the nest, which no shadow would see.
    pub(super) fn is_given_away(&self, var: VarId) -> bool {
        let (effects, aliases) = (self.instance.effects, self.planner.live_out.aliases);
        if effects.side_effects(self.instance.id, self.body()).foreign.is_none() {
            return false;
        }
        let (own, mut found) = (aliases.roots(effects, self.instance.id, self.instance.loc(var)), false);
        for (unit, block) in self.instance.reached(self.body()) {
            visit::stmts(block, &mut |stmt| {
                if matches!(&stmt.kind, StmtKind::Call(call) if effects.calls.targets(unit, &call.callee).foreign)
                    && !(unit == self.instance.id && self.only_receives(stmt, var))
                {
                    let written = effects.of_stmt(unit, stmt).writes;
                    found |=
                        written.into_iter().any(|loc| !aliases.roots(effects, unit, loc).is_disjoint(&own));
                }
            });
        }
        found
    }

    /// Whether a call gives its result to a local number, which the callee never sees.
    pub(super) fn only_receives(&self, stmt: &Stmt, var: VarId) -> bool {
        let (StmtKind::Call(call), declared) = (&stmt.kind, &self.instance.unit().vars[var]) else {
            return false;
        };
        call.result == Some(var)
            && declared.ty.is_value()
            && matches!(declared.storage, Storage::Local | Storage::Static(_))
            && call.args.iter().filter_map(Arg::place).all(|place| place.var != var)
    }

    pub(super) fn can_shadow(&self, nest: &Nest, group: &Group) -> bool {
        self.may_shadow(nest)
            && !variables(group).into_iter().any(|var| self.is_given_away(var) || self.is_record(var))
    }

    pub(super) fn is_private_group(&self, group: &Group) -> bool {
        group.writes().next().is_some()
            && variables(group).into_iter().all(|var| self.is_declared_private(var))
    }

    /// What an array is to the nest, where a clause that is not trusted counts only as far as it can be checked.
    pub(super) fn checked_treatment(
        &self,
        nest: &Nest<'p>,
        group: &Group<'a, 'p>,
        conflicts: &Conflicts,
    ) -> Result<Treatment, Refusal> {
        let is_private = self.is_private_group(group);
        if is_private && group.all().all(|each| self.is_trusted_private(each.var)) {
            return self.as_private(nest, group, conflicts);
        }
        match self.treatment(nest, group, conflicts) {
            proved @ Ok(Treatment::Private | Treatment::Last(_) | Treatment::Regular) => proved,
            other if !is_private || starts_with_read(group.all()) => other,
            _ if variables(group).into_iter().any(|var| self.is_given_away(var)) => {
                self.as_private(nest, group, conflicts)
            }
            Ok(_) | Err(Refusal::Unfit) if self.may_shadow(nest) => Ok(Treatment::Shadowed),
            other => other,
        }
    }

    /// Whether an array that is not distributed looks like scratch space. The symbol handler would order its iterations
    /// one after another.
    pub(super) fn seems_scratch(&self, group: &Group) -> bool {
        let (footprint, first) = (self.footprint, group.references[0].1);
        let Some(index) = footprint.scopes[self.root].range.as_ref().map(|range| range.index) else {
            return false;
        };
        let is_filled = |each: &Reference| each.subscripts.iter().all(|at| footprint.is_affine(at));
        let stays =
            |each: &Reference| each.loc == first.loc && !each.subscripts.iter().any(|at| at.mentions(&index));
        let is_constant = |read: &Reference| read.subscripts.iter().all(|at| at.as_constant().is_some());
        group.all().find(|each| each.writes || !is_constant(each)).is_some_and(|each| each.writes)
            && self.reaching(first.var).is_none()
            && group.all().any(|each| !each.writes)
            && group.all().all(stays)
            && (group.writes().any(is_filled)
                || !self.planner.live_out.is_read_elsewhere(self.instance.id, self.stmt, first.loc)
                || patterns::are_alike(self, &[first.var]))
    }

    /// Shadows a scalar that seems to be carried, or that a call may or may not set. It says whether it does.
    pub(super) fn shadow_scalar(
        &self,
        nest: &mut Nest,
        number: usize,
        references: &[&Reference],
        is_exposed: bool,
    ) -> bool {
        let var = references[0].var;
        if number > 0 || !self.may_shadow(nest) || self.is_given_away(var) {
            return false;
        }
        let claim = match () {
            () if self.is_declared_private(var) => Claim::Private,
            () if is_exposed && self.is_surely_carried(references) => return false,
            () if is_exposed && self.is_independent() => Claim::Independent,
            () => Claim::Nothing,
        };
        let is_kept = self.planner.live_out.is_live(self.instance.id, self.stmt, self.instance.loc(var));
        nest.checks.shadows.push(Shadow { var, claim, is_exposed, is_kept, is_on_conflict: false });
        nest.in_order = true;
        true
    }

    /// Whether a scalar is read before anything can have written it, or is worked out from its own old value.
    fn is_surely_carried(&self, references: &[&Reference]) -> bool {
        let (footprint, var) = (self.footprint, references[0].var);
        let cover = footprint.cover(var);
        let is_update =
            |read: &Reference| matches!(&read.stmt.kind, StmtKind::Assign(place, _) if place.var == var);
        let mut reads = footprint.references.iter().filter(|(_, each)| each.var == var && !each.writes);
        // Writing a substring counts as reading the rest.
        let starts_with_write =
            references[0].writes || references.get(1).is_some_and(|next| next.writes && !next.replaces);
        !starts_with_write || reads.any(|(id, read)| is_update(read) && !cover.reads.contains_key(&id))
    }

    /// Whether a value that the serial program never sees could fail a check that ends the program.
    fn has_fatal_checks(&self) -> bool {
        let mut flags = self.instance.effects.program.units.values().map(|unit| &unit.flags);
        flags.any(|flags| flags.check || flags.checks_overflow || flags.traps != 0)
    }

    /// Whether shadows can take over where the PEs' sections turn out to conflict.
    pub(super) fn can_shadow_conflicts(&self, nest: &Nest, arrays: &[ArrayPlan]) -> bool {
        let is_alone = self.instance.effects.side_effects(self.instance.id, self.body()).directive.is_none();
        let mut may_depend = arrays.iter().filter(|array| array.treatment == Treatment::MayDepend);
        !self.has_fatal_checks()
            && nest.loops.len() == 1
            && (is_alone || nest.loops[0].axes() == nest.team)
            && may_depend.all(|array| self.can_shadow(nest, &array.group))
    }

    /// Lists the arrays that are shadowed, once each has its treatment.
    pub(super) fn plan_shadows(&self, nest: &mut Nest<'p>, arrays: &[ArrayPlan]) -> Result<(), Refusal> {
        let (instance, live_out) = (self.instance, self.planner.live_out);
        let may_depend = || arrays.iter().filter(|array| array.treatment == Treatment::MayDepend);
        let shadows_conflicts = !nest.handler_sees_all && self.can_shadow_conflicts(nest, arrays);
        let shadowed = arrays.iter().filter(|array| array.treatment == Treatment::Shadowed);
        for ArrayPlan { group, treatment, .. } in shadowed.chain(may_depend().filter(|_| shadows_conflicts)) {
            let is_on_conflict = *treatment == Treatment::MayDepend;
            let claim = match () {
                () if !is_on_conflict && self.is_private_group(group) => Claim::Private,
                () if self.vouches_for(group) && !self.seems_scratch(group) => Claim::Independent,
                () => Claim::Nothing,
            };
            let is_exposed = is_on_conflict
                || group
                    .references
                    .iter()
                    .any(|&(id, each)| !each.writes && !self.is_covered(group, id, self.root));
            let is_wanted = |each: &Reference| {
                live_out.is_read(instance.id, self.stmt, each.loc)
                    || claim != Claim::Private
                        && live_out.aliases.has_neighbours(instance.effects, instance.id, each.loc)
            };
            let is_kept = is_on_conflict || group.all().any(is_wanted);
            let shadow = |var| Shadow { var, claim, is_exposed, is_kept, is_on_conflict };
            nest.checks.shadows.extend(variables(group).into_iter().map(shadow));
        }
        if nest.checks.shadows.is_empty() {
            return Ok(());
        }
        nest.in_order |= nest.checks.shadows.iter().any(|shadow| !shadow.is_on_conflict);
        nest.checks.level = self.shadowed_level(nest).ok_or(Refusal::Unfit)?;
        nest.checks.is_barred =
            self.has_fatal_checks() && nest.checks.shadows.iter().any(Shadow::may_be_stale);
        patterns::note(self, nest);
        Ok(())
    }

    /// Inner loops can be shared out too if one of them, just inside the outer one, has only private variables shadowed.
    fn shadowed_level(&self, nest: &Nest<'p>) -> Option<usize> {
        let (footprint, shadows) = (self.footprint, &nest.checks.shadows);
        if nest.loops.len() == 1 {
            return Some(0);
        }
        let is_shadowed = |each: &&Reference| nest.checks.shadow_of(each.var).is_some();
        let holds_all = |level: &usize| {
            let (inner, mut references) =
                (&nest.loops[*level], footprint.within(self.root).filter(is_shadowed));
            let is_vouched = |shadow: &Shadow| {
                shadow.claim == Claim::Private && self.is_vouched_for(inner.stmt, shadow.var)
            };
            footprint.scopes[inner.scope].parent == Some(self.root)
                && shadows.iter().all(is_vouched)
                && references.all(|each| matches!(self.inner_loops(&nest.loops, each)[..], [only] if only.scope == inner.scope))
        };
        // A PE that has given up would miss a merge in the middle of an iteration.
        let is_plain =
            nest.wavefront.is_none() && nest.loops[1..].iter().all(|inner| inner.merges.is_empty());
        (1..nest.loops.len()).find(holds_all).filter(|&level| {
            is_plain && nest.loops[level].axes() | nest.loops[0].axes() == nest.loops[0].spanned
        })
    }
}

pub(super) fn variables(group: &Group) -> BTreeSet<VarId> {
    group.all().map(|each| each.var).collect()
}

/// Whether every iteration starts by reading a variable, which so cannot be private.
pub(super) fn starts_with_read<'r, 'p: 'r>(mut references: impl Iterator<Item = &'r Reference<'p>>) -> bool {
    references.next().is_some_and(|first| !first.writes && first.certain && first.place.is_some())
}
