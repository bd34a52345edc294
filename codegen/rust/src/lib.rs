//! The Rust emitter: an SPMD program as the source of a crate, written to be read.
//!
//! The types and functions that it is written in are those of the runtime's `fortran` module.

mod behind;
mod boundary;
mod call;
mod codes;
mod comments;
mod data;
mod expression;
mod extremes;
mod function;
mod jumps;
mod kernels;
mod layout;
mod loops;
mod modules;
mod names;
mod pieces;
mod scopes;
mod sharing;
mod statement;

use std::collections::BTreeMap;
use std::path::Path;

use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{AreaId, PrimaryMap, Program, Type, Unit, UnitId};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use boundary::Boundary;
use names::Namer;
use oxyc_passes::large_statics::Mapped;
use oxyc_passes::target::Target;
use sharing::Sharing;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The least `-O` level at which the multiply-adds in complex products are fused, on processors that can.
    pub fuses_from: u8,
    /// No other object names a `COMMON` block.
    pub owns_commons: bool,
    /// Export nothing by gfortran's convention, so that routines take slices wherever they can.
    pub for_rust_callers: bool,
    /// List the Fortran line of each line, for backtraces.
    pub lists_lines: bool,
}

/// A library crate that depends on `oxyc_runtime`. If there is a main program, its `main` runs it.
#[derive(Clone, Debug, Default)]
pub struct Crate {
    /// Each file's name and text. The root is `lib.rs`.
    pub files: Vec<(String, String)>,
}

/// What is known of the whole program while its units are emitted.
struct Emitter<'p> {
    program: &'p Program,
    sources: &'p Sources,
    options: &'p Options,
    sharing: &'p Sharing,
    modules: BTreeMap<FileId, Ident>,
    functions: PrimaryMap<UnitId, Ident>,
    areas: PrimaryMap<AreaId, Ident>,
    boundary: Boundary,
    has_traps: bool,
    mapped: Mapped,
    /// Whether the units are for different processors, so that each must name its own.
    mixes_processors: bool,
    /// Whether a subscript may have been worked out from `LOC`, and so reach any storage.
    takes_addresses: bool,
}

/// Names that a module for a source file cannot have.
const RESERVED_MODULES: &str = "lib main mod rt common foreign procedures entries abi std core alloc oxyc_runtime bool u8 i8 i16 i32 i64 f32 f64";

/// The program must have been through SPMD lowering.
pub fn emit(program: &Program, sources: &Sources, options: &Options) -> Crate {
    let mut program = program.clone();
    for unit in program.units.values_mut() {
        unit.exported &= !options.for_rust_callers;
        loops::untangle(unit);
        jumps::simplify(unit);
    }
    // The calls that become the tests of loops must still be calls here.
    let sharing = Sharing::new(&program);
    program.units.values_mut().for_each(pieces::arrange);
    let mut module_names = Namer::without(&RESERVED_MODULES.split(' ').collect::<Vec<_>>());
    let mut modules = BTreeMap::new();
    for file in program.units.values().map(|unit| unit.span.file) {
        let stem = Path::new(sources.name(file)).file_stem().unwrap_or_default().to_string_lossy();
        modules.entry(file).or_insert_with(|| module_names.fresh(&stem));
    }
    let (mut function_names, mut area_names) = (Namer::default(), Namer::default());
    let areas = program.areas.values().map(|area| match area.common.as_deref() {
        Some("") => "blank",
        name => name.unwrap_or("equivalence"),
    });
    Emitter {
        program: &program,
        sources,
        options,
        sharing: &sharing,
        modules,
        functions: program.units.values().map(|unit| function_names.fresh(&unit.name)).collect(),
        areas: areas.map(|name| names::upper_case(&area_names.fresh(name))).collect(),
        boundary: Boundary::default(),
        has_traps: program.has_traps(),
        mapped: Mapped::of(&program, sources, options.owns_commons),
        mixes_processors: Target::shared_by(&program).is_none(),
        takes_addresses: oxyc_passes::one_pe::takes_addresses(&program),
    }
    .files()
}

/// Whether its subscripts are taken on trust, as Fortran does, and worked out in 64 bits.
fn is_for_speed(unit: &Unit) -> bool {
    unit.flags.level >= 3
}

impl Emitter<'_> {
    /// Whether other objects may name an area.
    fn is_linked(&self, area: AreaId) -> bool {
        self.program.areas[area].common.is_some() && !self.options.owns_commons
    }

    /// Whether two units are in one module.
    fn is_beside(&self, unit: UnitId, other: UnitId) -> bool {
        self.program.units[unit].span.file == self.program.units[other].span.file
    }

    /// The unit's function, as the unit `from` or else the crate's root names it.
    fn path(&self, unit: UnitId, from: Option<UnitId>) -> TokenStream {
        let (module, function) = (&self.modules[&self.program.units[unit].span.file], &self.functions[unit]);
        if from.is_some_and(|from| self.is_beside(unit, from)) {
            quote!(#function)
        } else {
            quote!(#module::#function)
        }
    }

    /// The type of what the unit's function returns.
    fn result_type(&self, unit: UnitId) -> Option<Type> {
        let unit = &self.program.units[unit];
        unit.result.map(|result| unit.vars[result].ty).filter(|&ty| ty != Type::Char)
    }

    fn returns_bool(&self, unit: UnitId) -> bool {
        self.program.units[unit].result.is_some_and(|result| self.sharing.is_bool(self.program, unit, result))
    }

    /// A call of the unit, giving the bits of its value.
    fn outcome(&self, unit: UnitId, call: TokenStream) -> TokenStream {
        match self.result_type(unit) {
            None => quote!(({ #call; Outcome::default() })),
            Some(_) if self.returns_bool(unit) => quote!(Outcome::of(i32::from(#call))),
            Some(_) => quote!(Outcome::of(#call)),
        }
    }
}
