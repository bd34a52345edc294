//! What it costs a shared loop to keep the serial order of its sums, and so what a `REDUCE` would gain.

use oxyc_ir::{Mapping, Partition, ReduceOp, Stmt, Type, VarId};

use super::choice::Choice;
use super::cost::Model;
use super::profile::{LoopId, Sum, Total};
use crate::footprint::Footprint;
use crate::instance::Instance;
use crate::plan::sums::is_named;
use crate::reduction::{self, Order};

/// The operations that an addition takes when each waits for the one before.
const CHAINED_ADDITION: f64 = 4.0;
/// The operations that it takes to log a term and read it back, and those for one whose element must be looked up.
const LOGGING: f64 = 3.0;
const SORTING: f64 = 12.0;
/// Those that a relay loses for each term, while its pipeline fills.
const FILLING: f64 = 0.5;
const TERM_BYTES: f64 = 8.0;

/// The sums of reals among a loop's reductions that no `REDUCE` names.
pub fn unnamed<'p>(instance: &Instance<'_, 'p>, stmt: &'p Stmt, reduced: &[VarId]) -> Vec<Sum> {
    let vars = &instance.unit().vars;
    let is_real = |&var: &VarId| matches!(vars[var].ty, Type::Real(_) | Type::Complex(_));
    let mut reals = Vec::from_iter(reduced.iter().copied().filter(is_real));
    reals.sort();
    reals.dedup();
    if reals.is_empty() {
        return Vec::new();
    }
    let footprint = Footprint::of(instance, std::slice::from_ref(stmt));
    let is_sum = |var: VarId| {
        let mut updates =
            footprint.references.values().filter(|each| each.var == var).flat_map(|each| &each.update);
        updates.any(|update| update.order == Order::Rounding)
    };
    let sum = |var: VarId| Sum {
        var,
        name: vars[var].name.clone(),
        is_declared: !vars[var].temporary,
        is_permitted: instance.unit().flags.reorders_sums,
    };
    reals.into_iter().filter(|&var| is_sum(var) && !is_named(instance, stmt, var)).map(sum).collect()
}

/// Whether a statement adds to a real.
pub fn is_update(stmt: &Stmt) -> bool {
    reduction::update(stmt)
        .is_some_and(|(_, update)| update.op == ReduceOp::Sum && update.order == Order::Rounding)
}

/// The clause that names some sums.
pub fn clause<'s>(sums: impl IntoIterator<Item = &'s Sum>) -> Option<String> {
    let names = Vec::from_iter(sums.into_iter().map(|sum| sum.name.as_str()));
    (!names.is_empty()).then(|| format!("REDUCE(SUM: {})", names.join(", ")))
}

impl<'a> Model<'a> {
    /// The sums of a loop that is shared out, but for those of a shared loop round it. Each comes with the seconds that
    /// its serial order takes over the whole run.
    pub fn sums(self, choice: &Choice, id: LoopId) -> Vec<(&'a Sum, f64)> {
        let (profile, target, own) = (self.profile, self.target, &self.profile.loops[id]);
        let Some((site, distribution)) = profile.site(id).zip(self.distribution(choice, id)) else {
            return Vec::new();
        };
        if own.totals.is_empty() {
            return Vec::new();
        }
        let axes_of = |loops: &[LoopId]| {
            let shared = loops.iter().filter_map(|&each| self.distribution(choice, each));
            shared.fold(0, |axes, each| axes | each.mapping.axes())
        };
        let pes = |axes: u8| {
            let along =
                [Mapping::Rowwise, Mapping::Colwise].into_iter().filter(|each| each.axes() & axes != 0);
            along.map(|each| target.pieces(each)).product::<f64>()
        };
        let (around, within) = (Vec::from_iter(profile.around(id)), profile.within(id));
        let (teams, team) = (pes(axes_of(&around)), pes(axes_of(&within) & !axes_of(&around)));
        let is_relayed =
            distribution.partition == Partition::Split && team <= target.pieces(distribution.mapping);
        let is_covered = |total: &Total| {
            let mut shared = around.iter().filter(|&&outer| self.distribution(choice, outer).is_some());
            shared.any(|&outer| profile.loops[outer].totals.contains(total))
        };
        let seconds = |total: Total| {
            let terms =
                within.iter().flat_map(|&inner| &profile.loops[inner].terms).filter(|each| each.0 == total);
            let (terms, away) = (terms.map(|each| each.1).sum::<f64>() / teams, 1.0 - 1.0 / team);
            let travel = TERM_BYTES * away * target.per_byte;
            let (in_turn, shared_out) = match total {
                Total::Scalar(_) if is_relayed => {
                    (CHAINED_ADDITION * away * target.operation, LOGGING * target.operation)
                }
                Total::Scalar(_) => {
                    (CHAINED_ADDITION * away * target.operation + travel, LOGGING * target.operation)
                }
                Total::Array(array) if own.scattered.iter().any(|each| each.0 == array) => {
                    (0.0, SORTING * target.operation)
                }
                Total::Array(_) if site.verdict.relays && distribution.partition == Partition::Split => {
                    (0.0, FILLING * target.operation)
                }
                Total::Array(_) => (0.0, LOGGING * target.operation + 2.0 * travel),
            };
            let hops = if is_relayed && matches!(total, Total::Scalar(_)) { team } else { 0.0 };
            let waiting = hops * target.latency + 2.0 * target.collective(team, TERM_BYTES);
            terms * (in_turn + shared_out / team) + own.runs / teams * waiting
        };
        let sums =
            site.verdict.sums.iter().zip(&own.totals).filter(|(_, total)| team > 1.0 && !is_covered(total));
        sums.map(|(sum, &total)| (sum, seconds(total))).collect()
    }
}
