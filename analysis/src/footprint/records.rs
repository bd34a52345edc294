//! Finds where assignments to components come to all of a record, as a copy of one does.

use std::collections::HashSet;

use oxyc_ir::{Place, Records, Stmt, StmtId, StmtKind, Type, Unit};

use crate::operands::loads;

/// The last of each run of a block's assignments that sets every component of one element.
pub(super) fn completing(records: &Records, unit: &Unit, block: &[Stmt]) -> Vec<StmtId> {
    let (mut found, mut element, mut set) = (Vec::new(), None::<Place>, HashSet::new());
    for stmt in block {
        let place = match &stmt.kind {
            StmtKind::Assign(place, _) if is_fixed_component(place) => place,
            _ => {
                element = None;
                continue;
            }
        };
        let own = Some(place.clone().without_components());
        if std::mem::replace(&mut element, own.clone()) != own {
            set.clear();
        }
        if set.insert(place) && set.len() as u64 == numbers_in(records, unit.vars[place.var].ty) {
            found.push(stmt.id);
        }
    }
    found
}

/// Whether it is the same number of the same element, whatever is assigned to that array.
fn is_fixed_component(place: &Place) -> bool {
    place.has_component()
        && place.indices().skip(place.subscripts().len()).all(|index| index.as_int().is_some())
        && place.subscripts().iter().flat_map(loads).all(|read| read.is_whole())
}

fn numbers_in(records: &Records, ty: Type) -> u64 {
    records.of(ty).map_or(1, |record| {
        let each = record
            .components
            .values()
            .map(|each| each.extents().product::<u64>() * numbers_in(records, each.ty));
        each.sum()
    })
}
