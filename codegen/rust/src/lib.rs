//! The Rust emitter: an SPMD program as the source of a crate, written to be read.
//!
//! The types and functions that it is written in are those of the runtime's `fortran` module.

mod behind;
mod boundary;
mod call;
mod codes;
mod comments;
mod data;
mod dopes;
mod elements;
mod emitter;
mod entries;
mod expression;
mod extremes;
mod function;
mod kernels;
mod layout;
mod modules;
mod names;
mod phases;
mod records;
mod scopes;
mod sharing;
mod statement;

use std::collections::BTreeMap;
use std::path::Path;

use oxyc_ir::source::Sources;
use oxyc_ir::{AreaName, PrimaryMap, Program, UnitId};
use proc_macro2::Ident;

use boundary::Boundary;
pub use emitter::Options;
use emitter::{Emitter, Home};
pub use modules::Crate;
use names::Namer;
use oxyc_passes::large_statics::Mapped;
use oxyc_passes::target::Target;
use records::Records;
use sharing::Sharing;

/// Names that a module for a source file cannot have.
const RESERVED_MODULES: &str = "lib main mod rt common foreign procedures entries abi std core alloc oxyc_runtime bool u8 i8 i16 i32 i64 f32 f64";

/// The user's routines keep their names before those that the compiler made, which start with `_`.
fn function_names(program: &Program) -> PrimaryMap<UnitId, Ident> {
    let (mut namer, own) = (Namer::default(), |id: UnitId| oxyc_ir::split_module(&program.units[id].name).1);
    let mut order: Vec<_> = program.units.keys().collect();
    order.sort_by_key(|&id| own(id).starts_with('_'));
    let names: BTreeMap<_, _> =
        order.into_iter().map(|id| (id, namer.fresh(own(id).trim_start_matches('_')))).collect();
    names.into_values().collect()
}

/// The program must have been through [`Stage::Structure`](oxyc_passes::pipeline::Stage::Structure).
pub fn emit(program: &Program, sources: &Sources, options: &Options) -> Crate {
    let mut program = program.clone();
    program.units.values_mut().for_each(|unit| unit.exported &= !options.for_rust_callers);
    let has_records = program.records.iter().next().is_some();
    let dopes = dopes::give_types(&mut program);
    // The calls that become the tests of loops must still be calls here.
    let sharing = Sharing::new(&program);
    program.units.values_mut().for_each(phases::arrange);
    let mut module_names = Namer::without(&RESERVED_MODULES.split(' ').collect::<Vec<_>>());
    if has_records {
        module_names.fresh("records");
    }
    let mut modules = BTreeMap::new();
    let mut homes: Vec<_> = program.units.values().map(Home::of).collect();
    homes.extend(program.areas.values().filter_map(Home::of_area));
    // A module keeps its name before a file does.
    homes.sort_by_key(|home| matches!(home, Home::File(_)));
    for home in homes {
        let stem = match &home {
            Home::File(file) => {
                Path::new(sources.name(*file)).file_stem().unwrap_or_default().to_string_lossy().into()
            }
            Home::Module(name) => name.clone(),
        };
        modules.entry(home).or_insert_with(|| module_names.fresh(&stem));
    }
    let mut area_names = Namer::default();
    let areas = program.areas.values().map(|area| match &area.name {
        AreaName::None => "equivalence",
        AreaName::Common(name) if name.is_empty() => "blank",
        AreaName::Common(name) | AreaName::Global { name, .. } => name,
    });
    Emitter {
        program: &program,
        sources,
        options,
        sharing: &sharing,
        modules,
        functions: function_names(&program),
        areas: areas.map(|name| names::upper_case(&area_names.fresh(name))).collect(),
        fillers: emitter::fillers(&program),
        records: Records::new(&program.records, dopes.types),
        aliases: dopes.aliases,
        dropped: dopes.dropped,
        unused: dopes.unused,
        boundary: Boundary::default(),
        has_traps: program.has_traps(),
        mapped: Mapped::of(&program, sources, options.owns_commons),
        mixes_processors: Target::shared_by(&program).is_none(),
        takes_addresses: oxyc_passes::one_pe::takes_addresses(&program) && emitter::locates_data(&program),
    }
    .files()
}
