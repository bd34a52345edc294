//! Puts a serial program's big arrays in huge pages, which take fewer faults and fewer TLB entries.

use oxyc_ir::build;
use oxyc_ir::library::USE_HUGE_PAGES;
use oxyc_ir::{Program, Storage};

const WORTHWHILE_BYTES: u64 = 4 << 20;

/// The size of all static storage.
pub fn static_bytes(program: &Program) -> u64 {
    let vars = program.units.values().flat_map(|unit| unit.vars.values());
    let statics = vars.filter(|var| matches!(var.storage, Storage::Static(_))).filter_map(|var| var.bytes());
    statics.chain(program.areas.values().map(|area| area.bytes)).fold(0, u64::saturating_add)
}

/// With directives or a machine, there may be many PEs, and the runtime chooses the pages.
pub fn request(program: &mut Program) {
    if let Some(main) = program.main()
        && !program.has_directives
        && !crate::trace::is_instrumented(&program.units[main])
        && static_bytes(program) >= WORTHWHILE_BYTES
    {
        program.units[main].body.insert(0, build::call(Default::default(), &USE_HUGE_PAGES, [], None));
    }
}
