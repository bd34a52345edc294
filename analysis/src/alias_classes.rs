//! Static storage in alias classes: variables in different classes never overlap.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use oxyc_ir::id_type;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{AreaId, Callee, Expr, PrimaryMap, Program, StmtKind, Storage, Type, Unit, UnitId, Var, VarId};

use crate::call_graph::calls_in;
use crate::operands::{long_substrings, place_of, section_exprs};

id_type! {
    /// A static variable, or a run of an area whose variables overlap one another. Or all that addresses reach.
    AliasClassId
}

/// What a variable's name stands for, within one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Loc {
    /// A local or a dummy.
    Var(VarId),
    Class(AliasClassId),
}

/// Storage as the whole program knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    Local(UnitId, VarId),
    Class(AliasClassId),
}

#[derive(Debug)]
pub struct AliasClass {
    /// The area and the bytes of it; `None` for a `Static` variable, and for what addresses reach.
    pub extent: Option<(AreaId, Range<u64>)>,
    /// Its variables, leaving out those that no code uses and no directive names.
    pub members: Vec<(UnitId, VarId)>,
    /// Whether they all start at one place with one type and one set of extents, and no unit has two.
    pub uniform: bool,
}

#[derive(Debug, Default)]
pub struct AliasClasses {
    pub all: PrimaryMap<AliasClassId, AliasClass>,
    /// That of the indirect variables, and of the [addressed](Var::addressed) ones of any storage.
    pub addressed: Option<AliasClassId>,
    of: HashMap<(UnitId, VarId), AliasClassId>,
}

impl AliasClasses {
    /// The size of some storage, if it is constant.
    pub fn bytes(&self, program: &Program, root: Root) -> Option<u64> {
        let (unit, var) = match root {
            Root::Class(class) if let Some((_, bytes)) = &self.all[class].extent => {
                return Some(bytes.end - bytes.start);
            }
            Root::Class(class) => self.all[class].members[0],
            Root::Local(unit, var) => (unit, var),
        };
        program.units[unit].vars[var].bytes()
    }

    pub fn new(program: &Program) -> AliasClasses {
        let mut classes = AliasClasses::default();
        let mut in_area: BTreeMap<AreaId, Vec<(u64, u64, UnitId, VarId)>> = BTreeMap::new();
        let mut addressed = Vec::new();
        for (id, unit) in program.units.iter() {
            let used = used_vars(unit);
            let (sprawling, texts) = (sprawling_vars(program, unit), running_texts(unit));
            for (var, declared) in unit.vars.iter() {
                match declared.storage {
                    _ if declared.addressed || declared.is_indirect() => addressed.push((id, var)),
                    Storage::Static(_) => classes.add(program, None, vec![(id, var)]),
                    Storage::Area(area, start)
                        if used.contains(&var) || declared.temporary || declared.distribution.is_some() =>
                    {
                        let end = match declared.bytes() {
                            Some(bytes) if !sprawling.contains(&var) => {
                                texts.get(&var).copied().unwrap_or(start + bytes)
                            }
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
            extend_tokens(&mut vars, program.areas[area].bytes, |unit, var| {
                let declared = &program.units[unit].vars[var];
                declared.is_array() && !declared.temporary && is_last_in_area(&program.units[unit], declared)
            });
            for (bytes, run) in overlapping_runs(&vars, |var| var.0..var.1) {
                classes.add(
                    program,
                    Some((area, bytes)),
                    run.iter().map(|&(.., unit, var)| (unit, var)).collect(),
                );
            }
        }
        if !addressed.is_empty() {
            let class = classes.all.next_key();
            classes.of.extend(addressed.iter().map(|&member| (member, class)));
            classes.addressed =
                Some(classes.all.push(AliasClass { extent: None, members: addressed, uniform: false }));
        }
        classes
    }

    fn add(
        &mut self,
        program: &Program,
        extent: Option<(AreaId, Range<u64>)>,
        members: Vec<(UnitId, VarId)>,
    ) {
        let declared = |&(unit, var): &(UnitId, VarId)| &program.units[unit].vars[var];
        let first = declared(&members[0]);
        let filled = extent.as_ref().is_none_or(|(_, bytes)| first.bytes() == Some(bytes.end - bytes.start));
        let units: HashSet<UnitId> = members.iter().map(|member| member.0).collect();
        let uniform = filled
            && units.len() == members.len()
            && members[1..].iter().all(|member| same_layout(first, declared(member)));
        let id = self.all.push(AliasClass { extent, members, uniform });
        self.of.extend(self.all[id].members.iter().map(|&member| (member, id)));
    }

    pub fn loc(&self, unit: UnitId, var: VarId) -> Loc {
        self.of.get(&(unit, var)).map_or(Loc::Var(var), |&class| Loc::Class(class))
    }

    pub fn area(&self, class: AliasClassId) -> Option<AreaId> {
        self.all[class].extent.as_ref().map(|extent| extent.0)
    }

    /// The other classes of its area.
    pub fn neighbours(&self, class: AliasClassId) -> impl Iterator<Item = AliasClassId> {
        let after = (class.0 + 1..self.all.len() as u32).map(AliasClassId);
        let area = self.area(class);
        self.before(class).chain(after.take_while(move |&other| area.is_some() && self.area(other) == area))
    }

    /// How many bytes of its area lie before an alias class, and how many after it.
    pub fn room(&self, program: &Program, class: AliasClassId) -> [u64; 2] {
        let extent = self.all[class].extent.as_ref();
        extent.map_or([0, 0], |(area, bytes)| [bytes.start, program.areas[*area].bytes - bytes.end])
    }

    /// The alias classes that lie before one in its area.
    pub fn before(&self, class: AliasClassId) -> impl Iterator<Item = AliasClassId> {
        let area = |class: AliasClassId| self.all[class].extent.as_ref().map(|extent| extent.0);
        (0..class.0)
            .rev()
            .map(AliasClassId)
            .take_while(move |&other| area(other).is_some() && area(other) == area(class))
    }

    /// The alias classes of each area that are not plain scalars.
    pub fn arrays_by_area(&self, program: &Program) -> BTreeMap<AreaId, BTreeSet<Root>> {
        let mut areas: BTreeMap<AreaId, BTreeSet<Root>> = BTreeMap::new();
        for (id, class) in self.all.iter() {
            let (unit, var) = class.members[0];
            if let Some((area, _)) =
                class.extent.as_ref().filter(|_| !self.is_unshared_scalar(program, unit, var))
            {
                areas.entry(*area).or_default().insert(Root::Class(id));
            }
        }
        areas
    }

    /// Whether assigning the variable replaces all that its location holds.
    pub fn is_unshared_scalar(&self, program: &Program, unit: UnitId, var: VarId) -> bool {
        let declared = &program.units[unit].vars[var];
        !(declared.is_array() || declared.ty.is_record())
            && match self.loc(unit, var) {
                Loc::Var(_) => true,
                Loc::Class(class) => self.all[class].uniform,
            }
    }
}

/// Cuts items that are sorted by their first byte into runs that share bytes, directly or through others.
pub(crate) fn overlapping_runs<T>(
    mut rest: &[T],
    bytes: impl Fn(&T) -> Range<u64>,
) -> impl Iterator<Item = (Range<u64>, &[T])> {
    std::iter::from_fn(move || {
        let (mut all, mut count) = (bytes(rest.first()?), 1);
        while let Some(next) = rest.get(count).map(&bytes).filter(|next| next.start < all.end) {
            (all.end, count) = (all.end.max(next.end), count + 1);
        }
        Some((all, rest.split_off(..count)?))
    })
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
        unit.vars.values().flat_map(crate::operands::shape_exprs).map(Part::Expr).collect();
    visit::stmts(&unit.body, &mut |stmt| {
        parts.extend(visit::parts(stmt));
        match &stmt.kind {
            StmtKind::Do(counted) => {
                used.insert(counted.var);
                used.extend(counted.directive.iter().flat_map(|directive| &directive.private));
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

/// The variables through which a unit reaches the rest of their area. Old code passes a block's first scalar as an
/// array, or declares an array of one element at its start.
fn sprawling_vars(program: &Program, unit: &Unit) -> HashSet<VarId> {
    let (mut found, mut single_trips) = (HashSet::new(), HashSet::new());
    let is_in_area = |var: VarId| matches!(unit.vars[var].storage, Storage::Area(..));
    visit::stmts(&unit.body, &mut |stmt| {
        match &stmt.kind {
            StmtKind::Call(call) => {
                let scalars =
                    call.args.iter().enumerate().filter_map(|(at, arg)| Some((at, arg.place()?.var)));
                let scalars = scalars.filter(|&(_, var)| is_in_area(var) && !unit.vars[var].is_array());
                let sprawls = |&(at, var): &(usize, VarId)| {
                    takes_more(program, &call.callee, at, &unit.vars[var], &mut HashSet::new())
                };
                found.extend(scalars.filter(sprawls).map(|scalar| scalar.1));
            }
            StmtKind::Do(counted) if counted.start == counted.end => _ = single_trips.insert(counted.var),
            StmtKind::Do(counted) => _ = single_trips.remove(&counted.var),
            _ => {}
        }
        let varies = |index: &Expr| {
            index.as_int().is_none() && !index.as_var().is_some_and(|var| single_trips.contains(&var))
        };
        for part in visit::parts(stmt) {
            visit::places(part, &mut |place| {
                let is_single = || unit.vars[place.var].dims.iter().all(|dim| dim.extent() == Some(1));
                if is_in_area(place.var) && place.subscripts().iter().any(varies) && is_single() {
                    found.insert(place.var);
                }
            });
        }
    });
    found
}

/// The character variables in areas whose substrings may run on, each with the end of the characters that follow it.
fn running_texts(unit: &Unit) -> HashMap<VarId, u64> {
    let extent = |var: &Var| match var.storage {
        Storage::Area(area, start) if var.ty == Type::Char => Some((area, start, start + var.bytes()?)),
        _ => None,
    };
    let mut texts: Vec<_> = unit.vars.values().filter_map(extent).collect();
    texts.sort();
    let mut found = HashMap::new();
    visit::stmts(if texts.len() > 1 { &unit.body } else { &[] }, &mut |stmt| {
        for (place, _) in long_substrings(unit, stmt) {
            let Some((area, _, end)) = extent(&unit.vars[place.var]) else { continue };
            let adjoin = |end: u64, next: &(AreaId, u64, u64)| {
                if next.0 == area && next.1 <= end { end.max(next.2) } else { end }
            };
            found.entry(place.var).or_insert_with(|| texts.iter().fold(end, adjoin));
        }
    });
    found
}

/// Whether a callee, or one that it hands the argument on to, takes a scalar argument for an array or for a longer one.
fn takes_more(
    program: &Program,
    callee: &Callee,
    position: usize,
    actual: &Var,
    seen: &mut HashSet<(UnitId, usize)>,
) -> bool {
    let &Callee::Unit(id) = callee else { return false };
    let unit = &program.units[id];
    let Some(&param) = unit.params.get(position).filter(|_| seen.insert((id, position))) else {
        return false;
    };
    unit.vars[param].is_array()
        || unit.vars[param].element_bytes() > actual.element_bytes()
        || calls_in(unit).into_iter().any(|call| {
            let mut passed = call
                .args
                .iter()
                .enumerate()
                .filter(|(_, arg)| arg.place().is_some_and(|place| place.var == param));
            passed.any(|(at, _)| takes_more(program, &call.callee, at, actual, seen))
        })
}

fn is_last_in_area(unit: &Unit, var: &Var) -> bool {
    let Storage::Area(area, start) = var.storage else { return false };
    let follows =
        |other: &Var| matches!(other.storage, Storage::Area(same, later) if same == area && later > start);
    !unit.vars.values().any(|other| follows(other) && !other.temporary)
}

/// A unit's last array, if it ends in the middle of another unit's, has a token size and reaches the area's end.
fn extend_tokens(
    vars: &mut [(u64, u64, UnitId, VarId)],
    end: u64,
    is_last_array: impl Fn(UnitId, VarId) -> bool,
) {
    let mut spans: Vec<(u64, u64)> = vars.iter().map(|var| (var.0, var.1)).collect();
    spans.dedup();
    for (_, own_end, unit, var) in vars {
        if spans.iter().any(|span| span.0 < *own_end && *own_end < span.1) && is_last_array(*unit, *var) {
            *own_end = end;
        }
    }
}
