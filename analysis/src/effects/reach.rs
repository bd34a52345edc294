//! The static storage that a foreign routine may touch, by itself or by calling the program back.

use std::collections::BTreeSet;

use oxyc_ir::{Arg, UnitId};

use super::{Effects, Reach, Reaches};
use crate::alias_classes::{AliasClassId, Loc};
use crate::call_graph::calls_in;
use crate::environment::LinkEnvironment;

fn classes(locs: &BTreeSet<Loc>) -> impl Iterator<Item = AliasClassId> {
    locs.iter().filter_map(|loc| if let Loc::Class(class) = loc { Some(*class) } else { None })
}

impl Reaches {
    /// By the summaries as they are so far.
    pub(crate) fn new(effects: &Effects, environment: &LinkEnvironment) -> Reaches {
        let (program, foreign) = (effects.program, &effects.program.foreign);
        let mut this = Reaches::default();
        for key in (0..foreign.libraries.len()).map(Some).chain([None]) {
            let knows = |name: &str| {
                key.map_or_else(|| environment.knows(name), |at| foreign.libraries[at].reaches.contains(name))
            };
            let is_named = |&class: &AliasClassId| {
                let area = effects.classes.all[class].extent.as_ref().map(|(area, _)| &program.areas[*area]);
                area.and_then(|area| area.name.qualified()).is_some_and(|name| knows(&name))
            };
            let mut reach =
                Reach { named: effects.classes.all.keys().filter(is_named).collect(), ..Reach::default() };
            let is_within =
                |routine: &str| key.is_none() || foreign.library_of(routine).is_none_or(|at| key == Some(at));
            let handed =
                || effects.calls.handed.iter().filter(|(to, _)| is_within(to)).map(|(_, given)| given);
            let is_called = |&&unit: &&UnitId| {
                knows(&program.units[unit].name) || handed().any(|given| given.units.contains(&unit))
            };
            for &unit in effects.calls.callbacks.iter().filter(|_| !environment.partial).filter(is_called) {
                reach.reads.extend(classes(&effects[unit].mod_ref.reads));
                reach.writes.extend(classes(&effects[unit].mod_ref.writes));
            }
            for routine in handed().flat_map(|given| &given.externals) {
                let (reads, writes) = effects.reach_of(routine);
                reach.reads.extend(reads);
                reach.writes.extend(writes);
            }
            this.libraries.insert(key, reach);
        }
        for (id, unit) in program.units.iter().filter(|_| !foreign.keepers.is_empty()) {
            for call in calls_in(unit) {
                let given = call.args.iter().filter_map(Arg::place).map(|place| place.var).filter(|&var| {
                    let is_lasting = unit.vars[var].is_array() && !unit.vars[var].temporary;
                    is_lasting && effects.classes.loc(id, var) == Loc::Var(var)
                });
                for routine in
                    effects.calls.targets(id, &call.callee).externals.intersection(&foreign.keepers)
                {
                    this.held.entry((id, foreign.library_of(routine))).or_default().extend(given.clone());
                }
            }
        }
        this
    }

    /// What any foreign code names, or touches by calling back.
    pub fn contains(&self, class: AliasClassId) -> bool {
        let holds = |reach: &Reach| {
            [&reach.named, &reach.reads, &reach.writes].iter().any(|set| set.contains(&class))
        };
        self.libraries.get(&None).is_some_and(holds)
    }
}

impl Effects<'_> {
    /// The arrays of a unit, other than alias classes, that a foreign routine may have the address of from an earlier call.
    pub(crate) fn held_by(&self, unit: UnitId, routine: &str) -> impl Iterator<Item = Loc> {
        let foreign = &self.program.foreign;
        let held = foreign
            .keepers
            .get(routine)
            .and_then(|_| self.reaches.held.get(&(unit, foreign.library_of(routine))));
        held.into_iter().flatten().map(|&var| Loc::Var(var))
    }

    /// The alias classes that a foreign routine may read, and those that it may write.
    pub fn reach_of(&self, routine: &str) -> (Vec<AliasClassId>, Vec<AliasClassId>) {
        let foreign = &self.program.foreign;
        let Some(reach) = self.reaches.libraries.get(&foreign.library_of(routine)) else {
            return Default::default();
        };
        let mut given = Vec::new();
        if let Some(exposed) = foreign.exposed.get(routine) {
            given.extend(self.classes.all.keys().filter(|&class| {
                self.classes.all[class].extent.as_ref().is_some_and(|(area, bytes)| {
                    exposed.range((*area, 0)..(*area, bytes.end)).next().is_some()
                })
            }));
        }
        let written = reach.named.iter().filter(|_| !foreign.is_pure(routine)).chain(&reach.writes);
        let read = reach.named.iter().chain(&reach.reads);
        (read.chain(&given).copied().collect(), written.chain(&given).copied().collect())
    }
}
