//! Which variables of one unit may share storage, going by their declared sizes. An element that is not
//! [within its bounds](oxyc_ir::Within) may also be any other variable of its area.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{Stmt, StmtKind, Storage, Unit, VarId, Within, visit};

use crate::alias_classes::overlapping_runs;

/// The storage that a variable lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Its own, or that of this variable, which nothing outside the unit can reach it by.
    Own(VarId),
    /// An exclusive dummy's.
    Exclusive(VarId),
    /// Static storage that a dummy may lie over, named by the first variable in it.
    Static(VarId),
    /// A dummy's, which may be any other such dummy's or static.
    Passed,
    Unknown,
}

pub struct Regions {
    groups: HashMap<VarId, VarId>,
    /// What each view is laid over, or `None` if that is more than one variable.
    bases: HashMap<VarId, Option<VarId>>,
}

impl Regions {
    pub fn new(unit: &Unit) -> Regions {
        let mut bases = HashMap::new();
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::Bind(view, place) = &stmt.kind {
                bases.entry(*view).or_insert(Some(place.var)).take_if(|base| *base != place.var);
            }
        });
        Regions { groups: overlapping_groups(unit), bases }
    }

    pub fn of(&self, unit: &Unit, mut var: VarId) -> Region {
        for _ in 0..=self.bases.len() {
            match unit.vars[var].storage {
                Storage::View => match self.bases.get(&var) {
                    Some(&Some(base)) => var = base,
                    _ => break,
                },
                Storage::Indirect(_) => break,
                Storage::Area(..) => return Region::Static(self.groups[&var]),
                Storage::Static(_) => return Region::Static(var),
                Storage::Dummy if unit.vars[var].exclusive => return Region::Exclusive(var),
                Storage::Dummy => return Region::Passed,
                _ => return Region::Own(var),
            }
        }
        Region::Unknown
    }

    /// Whether a block may reach a variable's storage by another name, or another's by that variable's name.
    pub fn has_company(&self, unit: &Unit, block: &[Stmt], var: VarId) -> bool {
        let area = |var: VarId| match self.of(unit, var) {
            Region::Static(first) if let Storage::Area(area, _) = unit.vars[first].storage => Some(area),
            _ => None,
        };
        let (mut others, mut may_stray) = (BTreeSet::new(), false);
        visit::block_places(block, &mut |place| {
            others.extend((place.var != var).then_some(place.var));
            let is_held =
                unit.within(place) == Within::Bounds && unit.vars[place.var].storage != Storage::View;
            may_stray |= !is_held && area(place.var).is_some() && area(place.var) == area(var);
        });
        self.any_overlaps(unit, &others, var)
            || may_stray && others.iter().any(|&other| area(other) == area(var))
    }

    /// Whether one of `vars` may share storage with `var`.
    pub fn any_overlaps(&self, unit: &Unit, vars: &BTreeSet<VarId>, var: VarId) -> bool {
        let region = self.of(unit, var);
        vars.iter().any(|&other| self.of(unit, other).may_overlap(region))
    }
}

impl Region {
    pub fn may_overlap(self, other: Region) -> bool {
        use Region::*;
        self == other
            || matches!(
                (self, other),
                (Unknown, _) | (_, Unknown) | (Passed, Static(_)) | (Static(_), Passed)
            )
    }
}

/// For each variable in an area, the first of those that it shares bytes with, directly or through others.
fn overlapping_groups(unit: &Unit) -> HashMap<VarId, VarId> {
    let mut members: Vec<_> = (unit.vars.iter())
        .filter_map(|(id, var)| match var.storage {
            Storage::Area(area, offset) => Some((area, offset, offset + var.bytes()?, id)),
            _ => None,
        })
        .collect();
    members.sort();
    let in_areas = members.chunk_by(|a, b| a.0 == b.0);
    let runs = in_areas.flat_map(|members| overlapping_runs(members, |member| member.1..member.2));
    runs.flat_map(|(_, run)| run.iter().map(|member| (member.3, run[0].3))).collect()
}
