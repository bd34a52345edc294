//! What the loop passes need to know of subscripts.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{Stmt, Storage, Unit, Var, VarId, Within, visit};

use super::scalars;

/// Whether it is worth having one for each of some iterations. Several copies of a larger one would not stay in the cache.
pub fn is_small_vector(array: &Var) -> bool {
    array.dims.len() == 1 && !array.ty.is_record() && array.bytes().is_some_and(|bytes| bytes <= 64 << 10)
}

pub fn wanted(unit: &Unit, nest: &[Stmt]) -> HashMap<VarId, Within> {
    let (written, mentioned) = (scalars::written(nest), scalars::mentioned(nest));
    let is_nested = scalars::depth(nest) > 1;
    let wanted = |&var: &VarId| {
        let (declared, is_written) = (&unit.vars[var], written.contains(&var));
        let may_be_work_array = is_written && is_nested && is_small_vector(declared);
        let within = match declared.storage {
            // One element is a token size, which no test would find true.
            _ if declared.dims.iter().all(|dim| dim.extent() == Some(1)) => return None,
            _ if has_rival(unit, var, &written, &mentioned) => Within::Bounds,
            Storage::Dummy | Storage::View | Storage::Area(..) if may_be_work_array => Within::Bounds,
            _ if is_written && declared.dims.len() > 1 => Within::Columns,
            _ => return None,
        };
        Some((var, within))
    };
    mentioned.iter().filter_map(wanted).collect()
}

/// Whether some statements name another variable of an array's area, and assign one of the two.
fn has_rival(unit: &Unit, array: VarId, written: &BTreeSet<VarId>, mentioned: &BTreeSet<VarId>) -> bool {
    let Storage::Area(area, _) = unit.vars[array].storage else { return false };
    let others = if written.contains(&array) { mentioned } else { written };
    others
        .iter()
        .any(|&var| var != array && matches!(unit.vars[var].storage, Storage::Area(same, _) if same == area))
}

/// Whether an element in a block, which is not known to be within its array, may be another of these variables.
pub fn may_stray(
    unit: &Unit,
    block: &[Stmt],
    written: &BTreeSet<VarId>,
    mentioned: &BTreeSet<VarId>,
) -> bool {
    let mut strays = false;
    visit::block_places(block, &mut |place| {
        strays |= unit.within(place) < Within::Bounds && has_rival(unit, place.var, written, mentioned)
    });
    strays
}
