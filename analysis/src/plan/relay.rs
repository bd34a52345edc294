//! Ordered array sums whose totals can be *relayed*: passed from PE to PE, a strip at a time, so that no term is deferred.

use oxyc_ir::{Stmt, StmtKind, build};

use super::arrays::{ArrayPlan, Treatment};
use super::cost::{self, Costs};
use super::draft::Draft;
use super::nest::{Access, Merge, Nest, Placement, Role};
use crate::footprint::Reference;

/// A second loop with fewer iterations makes too few strips.
const FEWEST_TRIPS: i64 = 24;
/// The operations that it takes to log a term for a contested element, send it and commit it.
const DEFERRING: f64 = 80.0;

/// Lists the loops in a block, and says whether all round them is cheap and harmless to run again for each strip.
fn loops_in<'p>(block: &'p [Stmt], loops: &mut Vec<&'p Stmt>) -> bool {
    block.iter().all(|stmt| match &stmt.kind {
        StmtKind::Do(_) => {
            loops.push(stmt);
            true
        }
        StmtKind::If(..) => stmt.blocks().all(|inner| loops_in(inner, loops)),
        StmtKind::Assign(..) | StmtKind::Label(_) => true,
        _ => false,
    })
}

impl<'p> Draft<'_, 'p> {
    /// Makes the loop that goes through the totals the nest's second, if there is one.
    pub(super) fn plan_relay(&self, nest: &mut Nest<'p>, arrays: &[ArrayPlan]) -> Option<()> {
        let (footprint, mut loops) = (self.footprint, Vec::new());
        let is_deferred = |array: &&ArrayPlan| {
            matches!(array.treatment, Treatment::Sum(_)) && self.deferred_names(&array.group).is_some()
        };
        let mut sums = arrays.iter().filter(is_deferred).flat_map(|array| array.group.all()).peekable();
        sums.peek().filter(|_| loops_in(self.body(), &mut loops))?;
        let &[stmt] = &loops[..] else { return None };
        let (second, index) = (footprint.scope_of(stmt)?, footprint.scopes[self.root].range.as_ref()?.index);
        let is_inside = |each: &Reference| footprint.is_within(each.scope, Some(second));
        let moves_with_second = |each: &Reference| {
            let mut slopes = each.subscripts.iter().filter_map(|at| footprint.linear_in(at, second));
            slopes.any(|terms| !terms.0.is_zero()) && !each.subscripts.iter().any(|at| at.mentions(&index))
        };
        let is_plain = |array: &ArrayPlan| match array.treatment {
            Treatment::Read => !array.inspected,
            Treatment::Regular | Treatment::Private | Treatment::Sum(_) => {
                !array.inspected && array.group.all().all(is_inside)
            }
            _ => false,
        };
        let trips = build::trips(footprint.range_of(second)?).as_int();
        let fits = sums.all(moves_with_second)
            && arrays.iter().all(is_plain)
            && trips.is_none_or(|trips| trips >= FEWEST_TRIPS)
            && nest.loops[0].axes() != 0
            && nest.loops[1..].iter().all(|inner| inner.scope == second && inner.placement.is_even())
            && nest.loops.iter().all(|each| each.merges.is_empty())
            && !nest.inside
            && nest.tentative().is_none()
            && self.can_run_in_tiles(nest, arrays, stmt);
        fits.then_some(())?;
        if nest.loops.len() == 1 {
            nest.loops.push(self.shared(second, Placement::Everywhere));
        }
        nest.relays = true;
        Some(())
    }

    /// The most PEs on which the work of a term, and that of deferring it, would take longer than the work alone on one.
    pub(super) fn too_few_pes(&self, nest: &Nest) -> i64 {
        let (footprint, instance) = (self.footprint, self.instance);
        let is_deferred = |each: &&Reference| {
            each.writes && nest.deferred_arrays.iter().any(|names| names.contains(&each.var))
        };
        let times = |each: &Reference| {
            let around = footprint.around(each.scope).take_while(|&scope| scope != self.root);
            let trips = around
                .filter_map(|scope| footprint.scopes[scope].stmt)
                .filter(|stmt| matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..)))
                .map(cost::repeats);
            trips.product::<f64>() * if each.certain { 1.0 } else { 0.5 }
        };
        let terms: f64 = footprint.within(self.root).filter(is_deferred).map(times).sum();
        if terms == 0.0 || nest.wavefront.is_some() {
            return 0;
        }
        let work = Costs::new(instance.effects).of_block(instance.id, self.body()).max(terms);
        1 + (DEFERRING * terms / work) as i64
    }

    /// Whether a PE has nothing else to wait for in its iterations.
    pub(super) fn may_take_turns(&self, nest: &Nest) -> bool {
        let is_plain = |access: &Access| matches!(access.role, Role::Plain | Role::Sum(_) | Role::Last);
        nest.loops[0].merges.iter().all(|merge| merge.1 != Merge::Deferred)
            && nest.loops[1..].iter().all(|inner| inner.axes() == 0)
            && nest.handler.is_none()
            && nest.tentative().is_none()
            && nest.accesses.iter().all(is_plain)
    }
}
