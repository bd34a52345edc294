//! Dependences that may well not occur, such as that of `a(p(i)) = ...`. Only the run can tell, so a `LOOP` is a bet:
//! it pays for the check, and if iterations do meet they may have to take turns.

use oxyc_ir::Stmt;

use super::profile::{LoopId, Profile, Unproved};
use super::target::MachineCosts;
use crate::footprint::{Footprint, Reference};
use crate::instance::Instance;
use crate::plan::cost::{Costs, weigh};
use crate::plan::nest::Nest;

/// The chance that iterations take turns: if each touches only what it writes, and otherwise.
const IF_OWN: f64 = 0.1;
const IF_OTHERS: f64 = 0.4;
/// The operations that it takes to check one reference.
const CHECKING: f64 = 40.0;
/// The messages that an iteration waits for if they take turns.
const WAITS: f64 = 2.0;

impl Unproved {
    /// `None` if one of the nest's dependences looks real.
    pub fn of<'p>(instance: &Instance<'_, 'p>, stmt: &'p Stmt, nest: &Nest) -> Option<Unproved> {
        let first = nest.dependences.first()?;
        nest.dependences.iter().all(|each| each.distance.is_none()).then_some(())?;
        let footprint = Footprint::of(instance, std::slice::from_ref(stmt));
        let index = footprint.scopes[footprint.scope_of(stmt)?].range.as_ref()?.index;
        let is_irregular = |each: &Reference| each.subscripts.iter().any(|at| !footprint.is_affine(at));
        let indices =
            Vec::from_iter(footprint.scopes.values().filter_map(|scope| Some(scope.range.as_ref()?.index)));
        // As `a(i+m)` and `a(i)` do, for a great enough `m`.
        let may_lie_apart = |a: &Reference, b: &Reference| {
            let mut gaps = a.subscripts.iter().zip(&b.subscripts).map(|(a, b)| a.clone() - b);
            gaps.any(|gap| gap.as_constant().is_none() && !indices.iter().any(|index| gap.mentions(index)))
        };
        let mut chance = IF_OWN;
        for dependence in &nest.dependences {
            let named =
                || footprint.references.values().filter(|each| instance.name(each.var) == dependence.name);
            for write in named().filter(|each| each.writes) {
                // Otherwise every iteration writes the same elements, as a step in time does.
                (is_irregular(write) || write.subscripts.iter().any(|at| at.mentions(&index)))
                    .then_some(())?;
                for other in named().filter(|other| other.subscripts != write.subscripts) {
                    (is_irregular(write) || is_irregular(other) || may_lie_apart(write, other))
                        .then_some(())?;
                    chance = IF_OTHERS;
                }
            }
        }
        let (costs, body) = (Costs::new(instance.effects), std::slice::from_ref(stmt));
        let is_repeated = |each: &Stmt| {
            let written = instance.effects.of_stmt(instance.id, each).writes;
            nest.handler
                .iter()
                .flat_map(|slice| &slice.assigned)
                .any(|&var| written.contains(&instance.loc(var)))
        };
        let repeated =
            weigh(body, &|each| if is_repeated(each) { costs.of_stmt(instance.id, each) } else { 0.0 });
        Some(Unproved {
            name: first.name.clone(),
            chance,
            repeated: repeated / costs.of_block(instance.id, body).max(1.0),
        })
    }

    /// The speed-up that is to be expected, given that of a plain loop.
    pub fn speed(&self, profile: &Profile, id: LoopId, target: &MachineCosts, plain: f64) -> f64 {
        let own = &profile.loops[id];
        let uses = profile.within(id).into_iter().flat_map(|inner| &profile.loops[inner].accesses);
        let checked: f64 = uses.filter(|each| own.written.contains(&each.array)).map(|each| each.count).sum();
        let checking = checked * CHECKING + self.repeated * own.work / plain;
        let in_turn = own.work + own.runs * own.trips * WAITS * target.latency / target.operation;
        // Where taking turns would cost much, the bet is not made.
        match checking + in_turn < 2.0 * own.work {
            true => own.work / (checking + self.chance * in_turn + (1.0 - self.chance) * own.work / plain),
            false => 0.0,
        }
    }

    pub fn help(&self) -> String {
        let name = &self.name;
        format!(
            "the run checks whether iterations meet in `{name}`, and keeps their serial order where they do"
        )
    }
}
