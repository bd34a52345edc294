//! Static storage, cut into cells so that variables in different cells never overlap.

use std::collections::{BTreeMap, HashMap, HashSet};

use oxyc_frontend::id_type;
use oxyc_frontend::ir::visit::{self, Part};
use oxyc_frontend::ir::{AreaId, Callee, IdVec, Program, StmtKind, Storage, Unit, UnitId, Var, VarId};

use crate::touches::{place_of, section_exprs};

id_type! {
    /// A static variable, or a run of an area whose variables overlap one another.
    CellId
}

/// What a variable's name stands for, within one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Loc {
    /// A local or a dummy.
    Var(VarId),
    Cell(CellId),
}

/// Storage as the whole program knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    Local(UnitId, VarId),
    Cell(CellId),
}

#[derive(Debug)]
pub struct Cell {
    /// The area and the bytes of it; `None` for a `Static` variable.
    pub extent: Option<(AreaId, std::ops::Range<u64>)>,
    /// Its variables, leaving out those that no code uses and no directive names.
    pub members: Vec<(UnitId, VarId)>,
    /// Whether they all start at one place with one type and one set of extents, and no unit has two.
    pub uniform: bool,
}

#[derive(Debug, Default)]
pub struct Cells {
    pub all: IdVec<CellId, Cell>,
    of: HashMap<(UnitId, VarId), CellId>,
}

impl Cells {
    pub fn new(program: &Program) -> Cells {
        let mut cells = Cells::default();
        let mut in_area: BTreeMap<AreaId, Vec<(u64, u64, UnitId, VarId)>> = BTreeMap::new();
        for (id, unit) in program.units.entries() {
            let used = used_vars(unit);
            let sprawling = scalars_passed_as_arrays(program, unit);
            for (var, declared) in unit.vars.entries() {
                match declared.storage {
                    Storage::Static(_) => cells.add(program, None, vec![(id, var)]),
                    Storage::Area(area, start)
                        if used.contains(&var) || declared.temporary || declared.distribution.is_some() =>
                    {
                        let end = match declared.bytes() {
                            Some(bytes) if !sprawling.contains(&var) => start + bytes,
                            _ => program.areas[area].bytes,
                        };
                        in_area.entry(area).or_default().push((start, end, id, var));
                    }
                    _ => {}
                }
            }
        }
        for (area, mut vars) in in_area {
            vars.sort();
            let mut rest = vars.as_slice();
            while let Some(&(start, mut end, ..)) = rest.first() {
                let mut count = 1;
                while let Some(next) = rest.get(count).filter(|next| next.0 < end) {
                    end = end.max(next.1);
                    count += 1;
                }
                let members = rest[..count].iter().map(|&(.., unit, var)| (unit, var)).collect();
                cells.add(program, Some((area, start..end)), members);
                rest = &rest[count..];
            }
        }
        cells
    }

    fn add(
        &mut self,
        program: &Program,
        extent: Option<(AreaId, std::ops::Range<u64>)>,
        members: Vec<(UnitId, VarId)>,
    ) {
        let declared = |&(unit, var): &(UnitId, VarId)| &program.units[unit].vars[var];
        let first = declared(&members[0]);
        let filled = extent.as_ref().is_none_or(|(_, bytes)| first.bytes() == Some(bytes.end - bytes.start));
        let units: HashSet<UnitId> = members.iter().map(|member| member.0).collect();
        let uniform = filled
            && units.len() == members.len()
            && members[1..].iter().all(|member| same_layout(first, declared(member)));
        let id = self.all.push(Cell { extent, members, uniform });
        self.of.extend(self.all[id].members.iter().map(|&member| (member, id)));
    }

    pub fn loc(&self, unit: UnitId, var: VarId) -> Loc {
        self.of.get(&(unit, var)).map_or(Loc::Var(var), |&cell| Loc::Cell(cell))
    }

    /// Whether assigning the variable replaces all that its location holds.
    pub fn is_whole_scalar(&self, program: &Program, unit: UnitId, var: VarId) -> bool {
        !program.units[unit].vars[var].is_array()
            && match self.loc(unit, var) {
                Loc::Var(_) => true,
                Loc::Cell(cell) => self.all[cell].uniform,
            }
    }
}

/// Whether two variables lie over the same elements in the same order.
pub fn same_layout(a: &Var, b: &Var) -> bool {
    a.storage == b.storage
        && a.ty == b.ty
        && a.element_bytes() == b.element_bytes()
        && a.dims.iter().map(|dim| dim.extent()).eq(b.dims.iter().map(|dim| dim.extent()))
}

/// The variables that the unit's code, its directives or the bounds of its arrays name.
pub fn used_vars(unit: &Unit) -> HashSet<VarId> {
    let mut used = HashSet::new();
    let mut parts: Vec<Part> =
        unit.vars.iter().flat_map(crate::touches::shape_exprs).map(Part::Expr).collect();
    visit::stmts(&unit.body, &mut |stmt| {
        parts.extend(visit::parts(stmt));
        match &stmt.kind {
            StmtKind::Do(counted) => {
                used.insert(counted.var);
                if let Some(section) = place_of(counted) {
                    used.insert(section.var);
                    parts.extend(section_exprs(section).map(Part::Expr));
                }
            }
            StmtKind::Call(call) => used.extend(call.result),
            StmtKind::On(section, _) => used.extend([section.var]),
            StmtKind::Broadcast(list) | StmtKind::Distribute(list) => {
                used.extend(list.iter().map(|section| section.var))
            }
            _ => {}
        }
    });
    for part in parts {
        visit::places(part, &mut |place| used.extend([place.var]));
    }
    used
}

/// Old code reaches a whole `COMMON` block by passing its first scalar as an array.
fn scalars_passed_as_arrays(program: &Program, unit: &Unit) -> HashSet<VarId> {
    let mut found = HashSet::new();
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Call(call) = &stmt.kind
            && let Callee::Unit(callee) = call.callee
        {
            let callee = &program.units[callee];
            let actuals =
                call.args.iter().zip(&callee.params).filter(|(_, param)| callee.vars[**param].is_array());
            let vars = actuals.filter_map(|(arg, _)| Some(arg.place()?.var));
            found.extend(vars.filter(|&var| !unit.vars[var].is_array()));
        }
    });
    found
}
