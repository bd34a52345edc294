//! Gives a nest a symbol handler, or finds a way to do without one.

use std::collections::BTreeSet;

use oxyc_ir::VarId;

use super::arrays::{ArrayPlan, Treatment};
use super::conflicts::Group;
use super::draft::{Draft, Refusal};
use super::nest::Nest;
use super::report::{Cause, Obstacle};
use super::slice::{Interest, Slice, Slicer};
use crate::footprint::Reference;
use crate::reduction::Order;

impl<'p> Draft<'_, 'p> {
    /// Gives the arrays whose values the handler reads.
    pub(super) fn plan_handler(
        &self,
        nest: &mut Nest<'p>,
        arrays: &mut [ArrayPlan<'_, 'p>],
    ) -> Result<BTreeSet<VarId>, Refusal> {
        // What cannot be inspected is given up array by array, so each round has fewer.
        while !self.inside && arrays.iter().any(|array| array.inspected) {
            let exact = self.slice(arrays, true);
            let slice = if self.unknown_value(nest, &exact, arrays).is_some() {
                self.slice(arrays, false)
            } else {
                exact
            };
            let is_beyond = |array: &ArrayPlan| {
                array.inspected
                    && array.group.all().any(|each| {
                        slice.loose.contains(&each.var) || slice.read_by_calls.contains(&each.var)
                    })
            };
            if let Some(array) = arrays.iter_mut().find(|array| is_beyond(array)) {
                self.do_without(nest, array, None)?;
                continue;
            }
            // Writes that may not happen would put in order what a shadow finds to be free.
            let is_vague = |array: &ArrayPlan| {
                array.inspected
                    && array.treatment == Treatment::MayDepend
                    && array.group.all().any(|each| slice.perhaps_written.contains(&each.var))
            };
            if arrays.iter().any(is_vague) && self.can_shadow_conflicts(nest, arrays) {
                arrays
                    .iter_mut()
                    .for_each(|array| array.inspected &= array.treatment != Treatment::MayDepend);
                continue;
            }
            let obstacle = self.unknown_value(nest, &slice, arrays);
            let is_restorable = |var: &VarId| {
                self.instance.unit().vars[*var].ty != oxyc_ir::Type::Char
                    || crate::operands::is_text_buffer(&self.instance.unit().vars[*var])
                    || nest.loops[0].counted().is_some()
                        && nest.loops[0].merges.iter().all(|merge| merge.0 != *var)
            };
            let is_private = |var: &VarId| {
                arrays.iter().any(|array| {
                    matches!(array.treatment, Treatment::Private | Treatment::Last(_))
                        && array.group.references[0].1.var == *var
                })
            };
            let merges_inside = nest.loops[1..].iter().flat_map(|inner| &inner.merges).any(|(var, merge)| {
                merge.companions().iter().chain([var]).any(|var| slice.assigned.contains(var))
            });
            if merges_inside && obstacle.is_none() {
                return Err(Refusal::Unfit);
            }
            if obstacle.is_some()
                || slice.has_effects
                || nest.tentative().is_some_and(|tentative| tentative.may_overshoot) && slice.may_run_long()
                || !slice.written_by_calls.iter().all(is_private)
                || !slice.assigned.iter().all(is_restorable)
            {
                for array in arrays.iter_mut().filter(|array| array.inspected) {
                    self.do_without(nest, array, obstacle.as_ref())?;
                }
                break;
            }
            for array in arrays.iter_mut().filter(|array| {
                array.treatment == Treatment::Ordered
                    && self.trusts_clauses()
                    && self.vouches_for(&array.group)
            }) {
                if !array.group.all().any(|each| slice.perhaps_written.contains(&each.var)) {
                    array.treatment = Treatment::Independent;
                }
            }
            let index_arrays = slice.index_arrays.clone();
            nest.handler = Some(slice);
            nest.handler_sees_all =
                arrays.iter().all(|array| array.inspected || array.treatment != Treatment::MayDepend);
            return Ok(index_arrays);
        }
        for array in arrays.iter_mut().filter(|array| array.inspected) {
            array.inspected = false;
            if array.treatment == Treatment::Ordered {
                array.treatment = Treatment::MayDepend;
            }
        }
        Ok(BTreeSet::new())
    }

    /// Whether `INDEPENDENT` vouches for an array. It says nothing of a reduction, which may have to keep its order.
    pub(super) fn vouches_for(&self, group: &Group) -> bool {
        let is_ordered =
            |each: &Reference| each.update.as_ref().is_some_and(|update| update.order != Order::Free);
        self.is_independent() && !group.all().all(is_ordered)
    }

    fn slice(&self, arrays: &[ArrayPlan<'_, 'p>], exact: bool) -> Slice<'p> {
        let mut interests = Vec::new();
        for array in arrays.iter().filter(|array| array.inspected) {
            let ordered = matches!(array.treatment, Treatment::Ordered | Treatment::MayDepend);
            let matters = |each: &&Reference| match array.treatment {
                Treatment::Read => self.is_irregular(each),
                Treatment::Sum(_) => each.writes,
                _ => true,
            };
            interests.extend(
                array
                    .group
                    .all()
                    .filter(matters)
                    .map(|reference| Interest { reference, exact: exact && ordered }),
            );
        }
        let has_open_loop =
            self.footprint.scopes.values().any(|scope| scope.repeats && scope.range.is_none());
        Slicer::run(self.instance, self.body(), &interests, has_open_loop)
    }

    /// A variable that the slice reads, and whose values it cannot know ahead of the loop.
    fn unknown_value(&self, nest: &Nest, slice: &Slice, arrays: &[ArrayPlan]) -> Option<Obstacle> {
        if let Some(scalar) =
            nest.checks.shadows.iter().find(|each| each.is_exposed && slice.inputs.contains(&each.var))
        {
            return Some(Obstacle::of(Cause::IndexArray, self.instance.name(scalar.var), self.stmt.span));
        }
        arrays.iter().find_map(|array| {
            let read = array.group.all().find(|each| {
                !each.writes && (slice.index_arrays.contains(&each.var) || slice.inputs.contains(&each.var))
            })?;
            let is_scratch = matches!(array.treatment, Treatment::Private | Treatment::Last(_));
            let flows = array.conflicts.outer_flow
                && !is_scratch
                && !(self.is_independent() && self.trusts_clauses())
                || !array.conflicts.crossed.is_empty();
            let write =
                array.group.writes().next().filter(|_| {
                    flows || matches!(array.treatment, Treatment::Compared | Treatment::Shadowed)
                })?;
            Some(Obstacle {
                read: Some(read.span()),
                ..Obstacle::of(Cause::IndexArray, self.instance.name(read.var), write.span())
            })
        })
    }

    /// Describes an array by sections that hold all that may be touched, or has it shadowed.
    fn do_without(
        &self,
        nest: &Nest,
        array: &mut ArrayPlan,
        cause: Option<&Obstacle>,
    ) -> Result<(), Refusal> {
        array.inspected = false;
        let is_trusted = || {
            let is_unseen = |each: &Reference| self.is_given_away(each.var);
            self.vouches_for(&array.group) && (self.trusts_clauses() || array.group.writes().any(is_unseen))
        };
        match (&array.treatment, cause) {
            (Treatment::Ordered, _) if is_trusted() => array.treatment = Treatment::Compared,
            (Treatment::Ordered, _) if self.can_shadow(nest, &array.group) => {
                array.treatment = Treatment::Shadowed
            }
            (Treatment::Read | Treatment::Sum(_), _) if self.may_shadow(nest) => {}
            (Treatment::MayDepend, _) | (Treatment::Read | Treatment::Sum(_), None) => {}
            (_, Some(obstacle)) => return Err(obstacle.clone().into()),
            (_, None) => {
                let unknown = array
                    .group
                    .all()
                    .find(|each| each.place.is_none())
                    .unwrap_or(array.group.references[0].1);
                return Err(Obstacle::of(
                    Cause::UnknownElements,
                    self.instance.name(unknown.var),
                    unknown.span(),
                )
                .into());
            }
        }
        Ok(())
    }
}
