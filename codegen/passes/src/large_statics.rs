//! Static storage that may not fit in memory.
//!
//! Linux ends an executable whose storage does not fit with a bare SIGSEGV, before any of its code runs. So
//! where there is much, the large areas are left out of it, and each is mapped when a unit first needs it.

use std::collections::HashMap;

use oxyc_ir::source::Sources;
use oxyc_ir::{Area, AreaId, AreaName, Program, Storage};

use crate::huge_pages::static_bytes;

/// The most static storage that stays in the executable whole.
pub const MOST_IN_IMAGE: u64 = 1 << 30;
const LARGE_BYTES: u64 = 1 << 20;

/// Gives each large variable of such a program an area.
pub fn separate(program: &mut Program) {
    if static_bytes(program) <= MOST_IN_IMAGE {
        return;
    }
    for var in program.units.values_mut().flat_map(|unit| unit.vars.values_mut()) {
        if let Some(bytes @ LARGE_BYTES..) =
            var.bytes().filter(|_| var.storage == Storage::Static(Vec::new()))
        {
            var.storage = Storage::Area(
                program.areas.push(Area { name: AreaName::None, bytes, initial: Vec::new() }),
                0,
            );
        }
    }
}

#[derive(Default)]
pub struct Mapped {
    /// The size of each area that is mapped.
    pub areas: HashMap<AreaId, u64>,
    pub total: u64,
    /// The error if they do not fit. It names the largest variable.
    pub complaint: String,
}

impl Mapped {
    /// `owns_commons` says that no other object names a `COMMON` block.
    pub fn of(program: &Program, sources: &Sources, owns_commons: bool) -> Mapped {
        if static_bytes(program) <= MOST_IN_IMAGE {
            return Mapped::default();
        }
        let is_mapped = |area: &Area| {
            area.bytes >= LARGE_BYTES
                && area.initial.is_empty()
                && (owns_commons || area.name == AreaName::None)
        };
        let areas = program.areas.iter().filter(|(_, area)| is_mapped(area));
        let areas: HashMap<AreaId, u64> = areas.map(|(id, area)| (id, area.bytes)).collect();
        let total = areas.values().copied().fold(0, u64::saturating_add).min(i64::MAX as u64);
        let vars = program.units.values().flat_map(|unit| unit.vars.values());
        let members =
            vars.filter(|var| matches!(var.storage, Storage::Area(area, _) if areas.contains_key(&area)));
        let complaint = members.min_by_key(|var| (std::cmp::Reverse(var.bytes()), var.temporary)).map(|var| {
            let (at, name, bytes) = (sources.location(var.span), &var.name, var.bytes().unwrap_or_default());
            format!("{at}: out of memory: `{name}` needs {bytes} bytes, and all the large static arrays {total}")
        });
        Mapped { areas, total, complaint: complaint.unwrap_or_default() }
    }
}
