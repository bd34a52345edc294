//! Which of a nest's sums and products of reals keep their serial order, so that their terms are *deferred*.

use std::collections::BTreeSet;

use oxyc_ir::{
    BinaryOp, Const, Expr, ExprKind, Float, ReduceOp, Stmt, StmtKind, Type, VarId, build, harmless, visit,
};

use super::conflicts::Group;
use super::cost::{Costs, weigh};
use super::draft::Draft;
use super::nest::{Merge, Nest, Placement, Role};

use crate::footprint::Reference;
use crate::instance::Instance;
use crate::operands::loads;
use crate::reduction::{self, Order, Update, other_terms};

/// The terms of an iteration from which a relay is taken to fill its pipeline.
const RELAYED_BYTES: i64 = 4096;

/// Whether a `REDUCE` names a sum: on a loop, on one inside it, or on one round it.
pub fn is_named(instance: &Instance, stmt: &Stmt, var: VarId) -> bool {
    let names = |other: &Stmt| {
        let StmtKind::Do(counted) = &other.kind else { return false };
        counted
            .all_reductions()
            .any(|each| each.op == ReduceOp::Sum && instance.loc(each.var) == instance.loc(var))
    };
    let holds = |outer: &Stmt, is_wanted: &dyn Fn(&Stmt) -> bool| {
        let mut found = false;
        visit::stmts(std::slice::from_ref(outer), &mut |inner| found |= is_wanted(inner));
        found
    };
    let mut is_named = holds(stmt, &names);
    visit::stmts(&instance.unit().body, &mut |outer| {
        is_named = is_named || names(outer) && holds(outer, &|inner| inner.id == stmt.id)
    });
    is_named
}

/// Whether all updates add 1, as to a histogram. Only an 8-byte real is sure to hold a PE's count.
pub(super) fn only_counts(group: &Group) -> bool {
    let one = Const::Real(Float(1.0));
    group.writes().all(|write| {
        let StmtKind::Assign(place, value) = &write.stmt.kind else { return false };
        value.ty == Type::Real(8)
            && matches!(other_terms(value, place).as_deref(), Some([(term, false)]) if term.as_const() == Some(one))
    })
}

impl Draft<'_, '_> {
    /// A product is deferred whatever the user permits, since a part of it might overflow.
    pub(super) fn is_deferred(&self, var: VarId, update: &Update) -> bool {
        update.order == Order::Range || update.order == Order::Rounding && !self.may_reorder(var)
    }

    /// The variables of a group that is only accumulated into, if its terms are deferred.
    pub(super) fn deferred_names(&self, group: &Group) -> Option<Vec<VarId>> {
        let names = BTreeSet::from_iter(group.all().map(|each| each.var));
        let update = group.references[0].1.update.as_ref()?;
        names.iter().any(|&var| self.is_deferred(var, update)).then(|| Vec::from_iter(names))
    }

    fn may_reorder(&self, var: VarId) -> bool {
        self.instance.unit().flags.reorders_sums || is_named(self.instance, self.stmt, var)
    }

    /// See [`Nest::deferred_bytes`]. It is for a `SPLIT` loop that follows no data and writes nothing but sums and scratch.
    pub(super) fn deferred_bytes(&self, nest: &Nest) -> Option<Expr> {
        let (instance, footprint, root) = (self.instance, self.footprint, &nest.loops[0]);
        let only_sums = nest
            .accesses
            .iter()
            .all(|access| !access.writes || matches!(access.role, Role::Sum(_) | Role::Last));
        let is_free = matches!(root.placement, Placement::Own(_))
            && root.placement.is_split()
            && nest.handler.is_none();
        (is_free && only_sums && root.spanned == root.axes() && nest.wavefront.is_none()).then_some(())?;
        (!self.has_cheap_terms()).then_some(())?;
        let is_deferred = |each: &&Reference| {
            each.writes
                && (root.merges.contains(&(each.var, Merge::Deferred))
                    || nest.deferred_arrays.iter().any(|names| names.contains(&each.var)))
        };
        // It only guides speed, so it takes no value that might have to be fetched or checked.
        let is_at_hand = |part: &Expr| {
            let mut is_plain = loads(part).iter().all(|place| place.is_whole());
            visit::exprs(visit::Part::Expr(part), &mut |inner| {
                is_plain &= !matches!(inner.kind, ExprKind::Runtime(..))
            });
            is_plain
        };
        let bytes = |each: &Reference| {
            let around = footprint.around(each.scope).take_while(|&scope| scope != self.root);
            let ranges = around
                .filter_map(|scope| footprint.range_of(scope))
                .filter(|range| range.iter().all(is_at_hand));
            let size = Expr::long(instance.unit().vars[each.var].ty.bytes() as i64);
            ranges
                .map(|range| build::trips(range.map(|part| harmless::expr(instance.unit(), &part))))
                .fold(size, build::mul)
        };
        let bytes = footprint.within(self.root).filter(is_deferred).map(bytes).reduce(build::add)?;
        // A relay does better with one stretch on each PE, if it has strips enough.
        let is_few = Expr::binary(BinaryOp::Lt, bytes.clone(), Expr::long(RELAYED_BYTES));
        Some(if nest.relays { Expr::select(is_few, bytes, Expr::long(0)) } else { bytes })
    }

    /// Whether a scalar's terms take little longer to make than to add up in order. Then the PEs may as well take turns,
    /// each on the data that it has.
    fn has_cheap_terms(&self) -> bool {
        const CHEAP: f64 = 24.0;
        let (effects, unit, body) =
            (self.instance.effects, self.instance.id, std::slice::from_ref(self.stmt));
        let summed = |stmt: &Stmt| match (&stmt.kind, reduction::update(stmt)?.1.order) {
            (StmtKind::Assign(place, _), Order::Rounding | Order::Range) if place.is_whole() => {
                Some(place.var)
            }
            _ => None,
        };
        let (cost, mut vars) = (Costs::new(effects).of_block(unit, body), BTreeSet::new());
        visit::stmts(body, &mut |stmt| vars.extend(summed(stmt)));
        vars.into_iter()
            .any(|var| cost <= weigh(body, &|stmt| if summed(stmt) == Some(var) { CHEAP } else { 0.0 }))
    }

    /// Whether a directive within an iteration may be round a deferred update of the outer loop. If that made a nest of
    /// its own, its terms would have no place in the outer one's order.
    pub(super) fn defers_under_directive(&self, nest: &Nest) -> bool {
        let (instance, footprint) = (self.instance, self.footprint);
        let is_deferred = |each: &&Reference| nest.loops[0].merges.contains(&(each.var, Merge::Deferred));
        footprint.within(self.root).filter(is_deferred).any(|each| {
            let around = footprint.around(each.scope).take_while(|&scope| scope != self.root);
            around.filter_map(|scope| footprint.scopes[scope].stmt).any(|stmt| stmt.has_directive())
                || instance.effects.side_effects_of(instance.id, each.stmt).directive.is_some()
        })
    }
}
