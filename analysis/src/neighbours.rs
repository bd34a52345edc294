//! What overlaps once subscripts may pass from one member of a `COMMON` block or `EQUIVALENCE` group into another.
//!
//! [`Aliases`] keeps the members apart. Here two are apart only if it is proved that no access to either, by its
//! name or through a dummy, goes on towards the other.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use oxyc_ir::{
    AreaId, Callee, Effect, Expr, Place, Side, Stmt, StmtKind, Type, Unit, UnitId, Var, VarId, build,
};

use crate::alias_classes::{AliasClassId, Loc};
use crate::aliases::Aliases;
use crate::call_graph::calls_in;
use crate::context::{CallingContext, Overlaps};
use crate::effects::Effects;
use crate::footprint::limits::Limit;
use crate::footprint::overruns::SIDES;
use crate::footprint::{Footprint, Purpose, Reference};
use crate::instance::Instance;
use crate::operands::loads;

/// The alias classes that may be passed on each side.
#[derive(Default)]
pub struct Overruns(HashSet<(AliasClassId, Side)>);

impl Overruns {
    /// Looks only at the areas in which an overrun would make some dummy overlap something.
    pub fn new(effects: &Effects, aliases: &Aliases) -> Overruns {
        Overruns::in_areas(effects, aliases, &areas_at_stake(effects, aliases))
    }

    pub fn in_areas(effects: &Effects, aliases: &Aliases, areas: &BTreeSet<AreaId>) -> Overruns {
        let mut found = Overruns::default();
        for id in effects.program.units.keys().filter(|_| !areas.is_empty()) {
            found.add(effects, aliases, id, areas);
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether an access to one of two classes of an area may reach the other. They are numbered by their place in it.
    pub fn joins(&self, a: AliasClassId, b: AliasClassId) -> bool {
        self.0.contains(&(a.min(b), Side::Upper)) || self.0.contains(&(a.max(b), Side::Lower))
    }

    /// The aliases that there are with these overruns.
    pub fn aliases(&self, effects: &Effects) -> Aliases {
        Aliases::with_neighbours(effects, Some(&|a, b| self.joins(a, b)))
    }

    /// Adds those of the members that a unit names, with all that its callees do to them as dummies.
    fn add(&mut self, effects: &Effects, aliases: &Aliases, id: UnitId, areas: &BTreeSet<AreaId>) {
        let unit = &effects.program.units[id];
        let member = |var: VarId| match effects.classes.loc(id, var) {
            Loc::Class(class) if effects.classes.area(class).is_some_and(|area| areas.contains(&area)) => {
                Some(class)
            }
            _ => None,
        };
        if !unit.vars.keys().any(|var| member(var).is_some()) {
            return;
        }
        let is_passed = passed(unit).any(|(.., place)| member(place.var).is_some());
        let context = CallingContext { overlaps: aliases.overlaps[id].clone(), ..CallingContext::default() };
        let purpose = if is_passed { Purpose::Replicated } else { Purpose::Local };
        let footprint = Footprint::with_purpose(&Instance::new(effects, id, &context), &unit.body, purpose);
        for (var, references) in by_variable(&footprint) {
            let Some(class) = member(var) else { continue };
            let is_own = |reference: &&&Reference| is_passed || reference.place.is_some();
            let (is_loose, elements) = (is_loose(effects, id, var), count(&unit.vars[var]));
            for side in SIDES {
                let is_within = |reference: &&Reference| {
                    let most = offset_limit(&footprint, reference, side).and_then(|limit| limit.constant());
                    most.is_some_and(|most| most <= if side == Side::Upper { elements - 1 } else { 0 })
                };
                if is_loose || !references.iter().filter(is_own).all(is_within) {
                    self.0.insert((class, side));
                }
            }
        }
    }
}

/// The areas of which a call passes one member, while the callee has another and writes one of the two.
fn areas_at_stake(effects: &Effects, aliases: &Aliases) -> BTreeSet<AreaId> {
    let mut found = BTreeSet::new();
    for (id, unit) in effects.program.units.iter() {
        for call in calls_in(unit) {
            let classes =
                call.args.iter().filter_map(|arg| match effects.classes.loc(id, arg.place()?.var) {
                    Loc::Class(class) => effects.classes.area(class),
                    Loc::Var(_) => None,
                });
            for area in classes.collect::<BTreeSet<_>>().difference(&found.clone()) {
                let known = &aliases.overlaps[id];
                let wider =
                    known.with_neighbours(effects, id, call, &|a, _| effects.classes.area(a) == Some(*area));
                let pairs = |overlaps: &Overlaps, callee| overlaps.across(effects, id, call, callee);
                let mut callees = effects.calls.targets(id, &call.callee).units.into_iter();
                found.extend(
                    callees.any(|callee| pairs(&wider, callee) != pairs(known, callee)).then_some(*area),
                );
            }
        }
    }
    found
}

/// The references to each variable, but for what the runtime is told in order to move data.
fn by_variable<'f, 'p>(footprint: &'f Footprint<'p>) -> BTreeMap<VarId, Vec<&'f Reference<'p>>> {
    let communicates = |stmt: &Stmt| {
        matches!(&stmt.kind, StmtKind::Call(call)
            if matches!(call.callee, Callee::Runtime(function) if function.effect == Effect::Communicate))
    };
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for reference in footprint.references.values().filter(|reference| !communicates(reference.stmt)) {
        found.entry(reference.var).or_default().push(reference);
    }
    found
}

/// A scalar that is taken for the start of an array has none.
fn offset_limit(footprint: &Footprint, reference: &Reference, side: Side) -> Option<Limit> {
    footprint.offset_limit(reference, side).filter(|_| !(reference.spills && reference.subscripts.is_empty()))
}

fn count(var: &Var) -> i64 {
    var.dims.iter().map(|dim| dim.extent().unwrap_or(0) as i64).product()
}

/// Each place that a unit passes to a procedure, with the callee and the argument's position.
fn passed(unit: &Unit) -> impl Iterator<Item = (&Callee, usize, &Place)> {
    calls_in(unit).into_iter().flat_map(|call| {
        call.args
            .iter()
            .enumerate()
            .filter_map(|(position, arg)| Some((&call.callee, position, arg.place()?)))
    })
}

/// Whether more than a variable's elements may be reached with no subscript to show it: by a substring or a component, or by a
/// scalar dummy that is wider.
pub(crate) fn is_loose(effects: &Effects, unit: UnitId, var: VarId) -> bool {
    let program = effects.program;
    let declared = &program.units[unit].vars[var];
    let (mut pending, mut seen) = (vec![(unit, var)], HashSet::new());
    while let Some((unit, var)) = pending.pop() {
        let own = &program.units[unit].vars[var];
        if !own.ty.is_value() || own.ty.bytes() > declared.ty.bytes() {
            return true;
        }
        for (callee, position, _) in passed(&program.units[unit]).filter(|(.., place)| place.var == var) {
            let callees = effects.calls.targets(unit, callee).units.into_iter();
            let dummies = callees.filter_map(|id| Some((id, *program.units[id].params.get(position)?)));
            pending.extend(dummies.filter(|&dummy| seen.insert(dummy)));
        }
    }
    false
}

/// For each of some locations, the address of the first byte that some statements reach by it and that after the
/// last, if these can be worked out before the statements.
pub fn addresses_reached<'p>(
    instance: &Instance<'_, 'p>,
    stmts: &'p [Stmt],
    locs: &BTreeSet<Loc>,
    purpose: Purpose,
) -> Option<BTreeMap<Loc, [Expr; 2]>> {
    /// More elements than there can be, and far from overflow.
    const FAR: i64 = 1 << 56;
    let footprint = Footprint::with_purpose(instance, stmts, purpose);
    let mut found: BTreeMap<Loc, [Expr; 2]> = BTreeMap::new();
    for (var, references) in
        by_variable(&footprint).into_iter().filter(|(var, _)| locs.contains(&instance.loc(*var)))
    {
        (instance.unit().vars[var].ty != Type::Char).then_some(())?;
        let descriptor = instance.unit().descriptor(var);
        let end = |side: Side| {
            let limits = references.iter().map(|reference| offset_limit(&footprint, reference, side));
            let offset = footprint.limit_expr(&Limit::greatest(limits.collect::<Option<Vec<_>>>()?), side);
            // An element that is read ahead of time need not be the one that the statements read.
            loads(&offset).iter().all(|place| place.is_whole()).then_some(())?;
            let offset = build::clamp(offset, (Expr::long(-FAR), Expr::long(FAR)));
            let offset = build::add(offset, Expr::long((side == Side::Upper).into()));
            Some(build::add(descriptor.base(), build::mul(offset, descriptor.element_bytes())))
        };
        let [first, after] = [end(Side::Lower)?, end(Side::Upper)?];
        let range = match found.remove(&instance.loc(var)) {
            Some([least, most]) => [build::min(least, first), build::max(most, after)],
            None => [first, after],
        };
        found.insert(instance.loc(var), range);
    }
    (found.len() == locs.len()).then_some(found)
}
