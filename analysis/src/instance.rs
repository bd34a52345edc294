//! An instance of a unit: the unit in one calling context.

use std::collections::BTreeSet;

use oxyc_ir::{Stmt, StmtKind, Unit, UnitId, Var, VarId, visit};

use crate::alias_classes::{AliasClassId, Loc, same_layout};
use crate::context::CallingContext;
use crate::effects::Effects;

pub struct Instance<'s, 'p> {
    pub effects: &'s Effects<'p>,
    pub id: UnitId,
    pub context: &'s CallingContext,
}

impl<'s, 'p> Instance<'s, 'p> {
    /// The unit must name every alias class that it touches, as the pass `normalise` arranges.
    pub fn new(effects: &'s Effects<'p>, id: UnitId, context: &'s CallingContext) -> Self {
        Instance { effects, id, context }
    }

    pub fn unit(&self) -> &'p Unit {
        &self.effects.program.units[self.id]
    }

    pub fn loc(&self, var: VarId) -> Loc {
        self.effects.classes.loc(self.id, var)
    }

    pub fn vars_of(&self, class: AliasClassId) -> &[VarId] {
        self.effects[self.id].class_vars.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn var_of(&self, loc: Loc) -> Option<VarId> {
        match loc {
            Loc::Var(var) => Some(var),
            Loc::Class(class) => self.vars_of(class).first().copied(),
        }
    }

    /// The unit's variable that lies over an alias class as another unit's does.
    pub fn var_like(&self, class: AliasClassId, other: &Var) -> Option<VarId> {
        self.vars_of(class).iter().copied().find(|&var| same_layout(&self.unit().vars[var], other))
    }

    /// Whether it is a scalar that has its storage to itself.
    pub fn is_plain_scalar(&self, var: VarId) -> bool {
        self.effects.classes.is_unshared_scalar(self.effects.program, self.id, var)
            && self.context.overlaps.partners(self.loc(var)).next().is_none()
    }

    /// What a block may write, under any name.
    pub fn written_by(&self, block: &[Stmt]) -> BTreeSet<Loc> {
        let named = self.effects.of_block(self.id, block).writes;
        named.iter().flat_map(|&loc| self.context.overlaps.partners(loc).chain([loc])).collect()
    }

    /// A block of the unit, and then the bodies of all the units that it may call.
    pub fn reached<'b>(&self, block: &'b [Stmt]) -> Vec<(UnitId, &'b [Stmt])>
    where
        'p: 'b,
    {
        let (effects, mut seen) = (self.effects, BTreeSet::new());
        let (mut all, mut next) = (vec![(self.id, block)], 0);
        while let Some(&(unit, block)) = all.get(next) {
            visit::stmts(block, &mut |stmt| {
                let StmtKind::Call(call) = &stmt.kind else { return };
                let callees =
                    effects.calls.targets(unit, &call.callee).units.into_iter().filter(|&id| seen.insert(id));
                all.extend(callees.map(|id| (id, &effects.program.units[id].body[..])));
            });
            next += 1;
        }
        all
    }

    pub fn is_ever_written(&self, var: VarId) -> bool {
        let mut names = self.context.overlaps.partners(self.loc(var)).chain([self.loc(var)]);
        names.any(|name| self.effects[self.id].written.contains(&name))
    }

    pub fn name(&self, var: VarId) -> &'p str {
        &self.unit().vars[var].name
    }
}
