//! The scalars that keep step with a `DO` loop's index.

use oxyc_ir::{Do, Expr, Place, Stmt, StmtKind};

use super::Value;
use super::walker::{Frame, Slot, Walker};
use crate::operands::loads;
use crate::{cfg, induction};

/// When an iteration starts, it is `first + rate * (index - start)`.
pub(super) struct Counter {
    pub slot: Slot,
    pub first: Value,
    pub rate: Value,
}

impl Walker<'_, '_> {
    /// `written` has all that the loop's body may write.
    pub(super) fn counters(
        &mut self,
        frame: &Frame,
        counted: &Do,
        [start, step]: [&Value; 2],
        written: &[Slot],
    ) -> Vec<Counter> {
        let mut found = Vec::new();
        for (var, increment) in induction::variables(self.instance.effects, frame.unit, counted) {
            let (rate, rest) = self.value(frame, &increment).divide(step);
            if let Some(slot) = self
                .slot(frame, var)
                .filter(|&slot| rest.is_zero() && self.is_steady(frame, slot, &increment, written))
            {
                found.push(Counter { slot, first: self.slot_value(slot), rate });
            }
        }
        let first = start.clone() - step;
        let trailing = counted.body.iter().filter_map(|stmt| self.copy_of_index(frame, counted, stmt));
        let trailing = trailing.filter(|slot| self.values.get(slot) == Some(&first));
        found.extend(trailing.map(|slot| Counter { slot, first: first.clone(), rate: 1.into() }));
        found
    }

    /// The scalar that a statement sets to the index, as in `last = i`, if each iteration that another follows leaves it so.
    fn copy_of_index(&self, frame: &Frame, counted: &Do, stmt: &Stmt) -> Option<Slot> {
        let StmtKind::Assign(place, value) = &stmt.kind else { return None };
        let slot = self.slot(frame, place.var).filter(|_| value.as_var() == Some(counted.var))?;
        let index = self.slot(frame, counted.var)?;
        let written = counted.body.chunks(1).flat_map(|each| self.slots_written(frame, each));
        let is_alone = written.filter(|&other| other == slot || other == index).count() == 1;
        (is_alone && slot != index && cfg::tangles(&counted.body).is_empty()).then_some(slot)
    }

    /// Whether neither an induction variable nor its increment changes under another name.
    fn is_steady(&self, frame: &Frame, own: Slot, increment: &Expr, written: &[Slot]) -> bool {
        let vars = &self.instance.effects.program.units[frame.unit].vars;
        let stays = |place: &&Place| {
            vars[place.var].ty.is_int()
                && self.slot(frame, place.var).is_some_and(|slot| !written.contains(&slot))
        };
        written.iter().filter(|&&slot| slot == own).count() == 1 && loads(increment).iter().all(stays)
    }
}
