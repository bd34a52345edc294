//! Which dummies may share storage with one another or with an alias class, and what they may be bound to.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{Call, EntityRef, PrimaryMap, Storage, UnitId, VarId};

use crate::alias_classes::{AliasClassId, Loc, Root};
use crate::call_graph::calls_in;
use crate::context::Overlaps;
use crate::effects::Effects;

/// Whether an access to one of two classes of an area may run on into the other.
pub(crate) type Joins<'a> = &'a dyn Fn(AliasClassId, AliasClassId) -> bool;

pub struct Aliases {
    /// What may overlap in each unit, over all its calls.
    pub overlaps: PrimaryMap<UnitId, Overlaps>,
    /// The units whose arguments may come from foreign code, so that anything may overlap.
    open: Vec<bool>,
    roots: HashMap<(UnitId, VarId), BTreeSet<Root>>,
}

impl Aliases {
    /// Takes it that no access runs on from one member of an area into another. [`crate::neighbours`] does not.
    pub fn new(effects: &Effects) -> Aliases {
        Aliases::with_neighbours(effects, None)
    }

    pub(crate) fn with_neighbours(effects: &Effects, joins: Option<Joins>) -> Aliases {
        let units = &effects.program.units;
        let mut this = Aliases {
            overlaps: units.values().map(|_| Overlaps::default()).collect(),
            open: units.keys().map(|id| effects.calls.callbacks.contains(&id)).collect(),
            roots: HashMap::new(),
        };
        for group in effects.calls.groups.iter().rev() {
            while group.iter().fold(false, |changed, &unit| this.pass_down(effects, unit, joins) | changed)
                && effects.calls.is_recursive(group[0])
            {}
        }
        this
    }

    fn pass_down(&mut self, effects: &Effects, caller: UnitId, joins: Option<Joins>) -> bool {
        let mut changed = false;
        let unit = &effects.program.units[caller];
        for call in calls_in(unit) {
            for callee in effects.calls.targets(caller, &call.callee).units {
                let known = &self.overlaps[caller];
                let known = joins.map_or(Cow::Borrowed(known), |joins| {
                    Cow::Owned(known.with_neighbours(effects, caller, call, joins))
                });
                let inner = known.across(effects, caller, call, callee);
                changed |= self.overlaps[callee].join(inner);
                for (arg, &param) in call.args.iter().zip(&effects.program.units[callee].params) {
                    let Some(place) = arg.place() else { continue };
                    if self.open[caller.index()] && unit.vars[place.var].storage == Storage::Dummy {
                        changed |= !std::mem::replace(&mut self.open[callee.index()], true);
                    }
                    // Only distributed programs ask, and in a large library the sets are large.
                    if effects.program.has_directives {
                        for root in self.roots(effects, caller, effects.classes.loc(caller, place.var)) {
                            changed |= self.roots.entry((callee, param)).or_default().insert(root);
                        }
                    }
                }
            }
        }
        changed
    }

    /// The storage that a location may stand for, in a program with directives.
    pub fn roots(&self, effects: &Effects, unit: UnitId, loc: Loc) -> BTreeSet<Root> {
        match loc {
            Loc::Class(class) => [Root::Class(class)].into(),
            Loc::Var(var) if effects.program.units[unit].vars[var].storage == Storage::Dummy => {
                self.roots.get(&(unit, var)).cloned().unwrap_or_default()
            }
            Loc::Var(var) => [Root::Local(unit, var)].into(),
        }
    }

    /// Whether a location may lie in a `COMMON` block or an `EQUIVALENCE` group that has other storage too.
    pub fn has_neighbours(&self, effects: &Effects, unit: UnitId, loc: Loc) -> bool {
        let has_room = |class| effects.classes.room(effects.program, class) != [0, 0];
        self.roots(effects, unit, loc)
            .into_iter()
            .any(|root| matches!(root, Root::Class(class) if has_room(class)))
    }

    /// Whether a unit's arguments may come from foreign code, so that any of them may overlap.
    pub fn is_open(&self, unit: UnitId) -> bool {
        self.open[unit.index()]
    }

    /// Whether [`Var::exclusive`](oxyc_ir::Var::exclusive) holds for a dummy.
    pub fn is_exclusive(&self, unit: UnitId, dummy: VarId) -> bool {
        !self.is_open(unit) && self.overlaps[unit].partners(Loc::Var(dummy)).next().is_none()
    }
}

impl Overlaps {
    /// With the pairs of a class that a call passes and a neighbour that it is joined to.
    pub(crate) fn with_neighbours(
        &self,
        effects: &Effects,
        caller: UnitId,
        call: &Call,
        joins: Joins,
    ) -> Overlaps {
        let mut wider = self.clone();
        for place in call.args.iter().filter_map(|arg| arg.place()) {
            let Loc::Class(class) = effects.classes.loc(caller, place.var) else { continue };
            for other in effects.classes.neighbours(class).filter(|&other| joins(class, other)) {
                wider.insert(Loc::Class(class), Loc::Class(other));
            }
        }
        wider
    }

    /// What a call makes overlap in the callee, where `self` holds in the caller. Pairs that the
    /// callee only reads are left out.
    pub fn across(&self, effects: &Effects, caller: UnitId, call: &Call, callee: UnitId) -> Overlaps {
        let mod_ref = &effects[callee].mod_ref;
        let bound = call.args.iter().zip(&effects.program.units[callee].params);
        let dummies = bound.filter_map(|(arg, &param)| {
            Some((Loc::Var(param), effects.classes.loc(caller, arg.place()?.var)))
        });
        let dummies: Vec<(Loc, Loc)> = dummies.collect();
        let touched = |loc: Loc| mod_ref.reads.contains(&loc) || mod_ref.writes.contains(&loc);
        // The caller has found out that such dummies lie apart.
        let is_tested =
            |dummy| matches!(dummy, Loc::Var(var) if effects.program.units[callee].vars[var].exclusive);
        let mut inner = Overlaps::default();
        for &(dummy, actual) in dummies.iter().filter(|(dummy, _)| touched(*dummy)) {
            let others = dummies.iter().filter(|other| {
                other.0 != dummy
                    && self.may_overlap(actual, other.1)
                    && !(is_tested(dummy) && is_tested(other.0))
            });
            let classes = self.partners(actual).chain([actual]).filter(|loc| matches!(loc, Loc::Class(_)));
            for other in others.map(|other| other.0).chain(classes).filter(|&other| touched(other)) {
                if mod_ref.writes.contains(&dummy) || mod_ref.writes.contains(&other) {
                    inner.insert(dummy, other);
                }
            }
        }
        inner
    }
}
