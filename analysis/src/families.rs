//! Families: the arrays, or the dopes, that one declaration stands for.

use oxyc_ir::{AreaId, ComponentId, Place, Program, Projection, Storage, Type, UnitId, VarId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    /// At this byte of an area.
    Global(AreaId, u64),
    Variable(UnitId, VarId),
    Component(Type, ComponentId),
}

pub fn family(program: &Program, unit: UnitId, dope: &Place) -> Family {
    let var = &program.units[unit].vars[dope.var];
    let components = program.records.selected(var.ty, dope);
    let last = dope.path().iter().rev().find_map(|step| match step {
        Projection::Component(id) => Some(*id),
        Projection::Element(_) => None,
    });
    match (last, &var.storage) {
        (Some(id), _) => {
            Family::Component(components.iter().rev().nth(1).map_or(var.ty, |each| each.0.ty), id)
        }
        (None, &Storage::Area(area, start)) => Family::Global(area, start),
        (None, _) => Family::Variable(unit, dope.var),
    }
}
