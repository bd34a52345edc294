//! The static storage that a foreign routine may touch, by itself or by calling the program back.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{Arg, UnitId, VarId};

use crate::call_graph::{Surroundings, calls_in};
use crate::cells::{CellId, Loc};
use crate::effects::Effects;

#[derive(Clone, Debug, Default, PartialEq)]
struct Reach {
    /// The `COMMON` storage that it names.
    named: BTreeSet<CellId>,
    /// What the routines that it may call read and write.
    reads: BTreeSet<CellId>,
    writes: BTreeSet<CellId>,
}

/// A library's position, or `None` for foreign code of unknown origin.
type Key = Option<usize>;

#[derive(Debug, Default, PartialEq)]
pub struct Reaches {
    libraries: BTreeMap<Key, Reach>,
    /// The dummies and automatic arrays that each unit gives to a library, which may keep their addresses.
    held: BTreeMap<(UnitId, Key), BTreeSet<VarId>>,
}

fn cells(locs: &BTreeSet<Loc>) -> impl Iterator<Item = CellId> {
    locs.iter().filter_map(|loc| if let Loc::Cell(cell) = loc { Some(*cell) } else { None })
}

impl Reaches {
    /// By the summaries as they are so far.
    pub(crate) fn new(effects: &Effects, surroundings: &Surroundings) -> Reaches {
        let (program, foreign) = (effects.program, &effects.program.foreign);
        let mut this = Reaches::default();
        for key in (0..foreign.libraries.len()).map(Some).chain([None]) {
            let knows = |name: &str| {
                key.map_or_else(
                    || surroundings.knows(name),
                    |at| foreign.libraries[at].reaches.contains(name),
                )
            };
            let is_named = |&cell: &CellId| {
                let area = effects.cells.all[cell].extent.as_ref().map(|(area, _)| &program.areas[*area]);
                area.and_then(|area| area.common.as_deref()).is_some_and(knows)
            };
            let mut reach =
                Reach { named: effects.cells.all.keys().filter(is_named).collect(), ..Reach::default() };
            let is_within =
                |routine: &str| key.is_none() || foreign.library_of(routine).is_none_or(|at| key == Some(at));
            let handed =
                || effects.calls.handed.iter().filter(|(to, _)| is_within(to)).map(|(_, given)| given);
            let is_called = |&&unit: &&UnitId| {
                knows(&program.units[unit].name) || handed().any(|given| given.units.contains(&unit))
            };
            for &unit in effects.calls.callbacks.iter().filter(|_| !surroundings.partial).filter(is_called) {
                reach.reads.extend(cells(&effects[unit].touches.reads));
                reach.writes.extend(cells(&effects[unit].touches.writes));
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
                    is_lasting && effects.cells.loc(id, var) == Loc::Var(var)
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
    pub fn contains(&self, cell: CellId) -> bool {
        let holds =
            |reach: &Reach| [&reach.named, &reach.reads, &reach.writes].iter().any(|set| set.contains(&cell));
        self.libraries.get(&None).is_some_and(holds)
    }
}

impl Effects<'_> {
    /// The arrays of a unit, other than cells, that a foreign routine may have the address of from an earlier call.
    pub(crate) fn held_by(&self, unit: UnitId, routine: &str) -> impl Iterator<Item = Loc> {
        let foreign = &self.program.foreign;
        let held = foreign
            .keepers
            .get(routine)
            .and_then(|_| self.reaches.held.get(&(unit, foreign.library_of(routine))));
        held.into_iter().flatten().map(|&var| Loc::Var(var))
    }

    /// The cells that a foreign routine may read, and those that it may write.
    pub fn reach_of(&self, routine: &str) -> (Vec<CellId>, Vec<CellId>) {
        let foreign = &self.program.foreign;
        let Some(reach) = self.reaches.libraries.get(&foreign.library_of(routine)) else {
            return Default::default();
        };
        let mut given = Vec::new();
        if let Some(exposed) = foreign.exposed.get(routine) {
            given.extend(self.cells.all.keys().filter(|&cell| {
                self.cells.all[cell].extent.as_ref().is_some_and(|(area, bytes)| {
                    exposed.range((*area, 0)..(*area, bytes.end)).next().is_some()
                })
            }));
        }
        let written = reach.named.iter().filter(|_| !foreign.is_pure(routine)).chain(&reach.writes);
        let read = reach.named.iter().chain(&reach.reads);
        (read.chain(&given).copied().collect(), written.chain(&given).copied().collect())
    }
}
