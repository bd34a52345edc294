//! One unit as some of its calls find it: what its dummies overlap, how they are distributed, and
//! which PEs are running it together.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{Callee, Stmt, Unit, UnitId, Var, VarId};

use crate::aliases::Overlaps;
use crate::cells::{CellId, Loc, same_layout};
use crate::distributions::Spread;
use crate::effects::Effects;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// Set for a call from inside a shared loop: the torus axes that are still free.
    pub inside: Option<u8>,
    /// The dummies that are distributed.
    pub spreads: BTreeMap<VarId, Spread>,
    pub overlaps: Overlaps,
    pub procedures: BTreeMap<VarId, Callee>,
    /// The array dummies whose actual argument is no array.
    pub stubs: BTreeSet<VarId>,
}

pub struct Scene<'s, 'p> {
    pub effects: &'s Effects<'p>,
    pub id: UnitId,
    pub context: &'s Context,
    /// The unit's variables that lie in each cell.
    cell_vars: BTreeMap<CellId, Vec<VarId>>,
    ever_written: BTreeSet<Loc>,
}

impl<'s, 'p> Scene<'s, 'p> {
    /// The unit must name every cell that it touches, as [`prepare`](crate::prepare) arranges.
    pub fn new(effects: &'s Effects<'p>, id: UnitId, context: &'s Context) -> Self {
        let unit = &effects.program.units[id];
        let mut scene =
            Scene { effects, id, context, cell_vars: BTreeMap::new(), ever_written: BTreeSet::new() };
        for var in unit.vars.keys() {
            if let Loc::Cell(cell) = scene.loc(var) {
                scene.cell_vars.entry(cell).or_default().push(var);
            }
        }
        scene.ever_written = scene.written_by(&unit.body);
        scene
    }

    pub fn unit(&self) -> &'p Unit {
        &self.effects.program.units[self.id]
    }

    pub fn loc(&self, var: VarId) -> Loc {
        self.effects.cells.loc(self.id, var)
    }

    pub fn vars_of(&self, cell: CellId) -> &[VarId] {
        self.cell_vars.get(&cell).map_or(&[], Vec::as_slice)
    }

    pub fn var_of(&self, loc: Loc) -> Option<VarId> {
        match loc {
            Loc::Var(var) => Some(var),
            Loc::Cell(cell) => self.vars_of(cell).first().copied(),
        }
    }

    /// The unit's variable that lies over a cell as another unit's does.
    pub fn var_like(&self, cell: CellId, other: &Var) -> Option<VarId> {
        self.vars_of(cell).iter().copied().find(|&var| same_layout(&self.unit().vars[var], other))
    }

    /// Whether it is a scalar that has its storage to itself.
    pub fn is_plain_scalar(&self, var: VarId) -> bool {
        self.effects.cells.is_whole_scalar(self.effects.program, self.id, var)
            && self.context.overlaps.partners(self.loc(var)).next().is_none()
    }

    /// What a block may write, under any name.
    pub fn written_by(&self, block: &[Stmt]) -> BTreeSet<Loc> {
        let named = self.effects.of_block(self.id, block).writes;
        named.iter().flat_map(|&loc| self.context.overlaps.partners(loc).chain([loc])).collect()
    }

    pub fn is_ever_written(&self, var: VarId) -> bool {
        self.ever_written.contains(&self.loc(var))
    }

    pub fn name(&self, var: VarId) -> &'p str {
        &self.unit().vars[var].name
    }
}
