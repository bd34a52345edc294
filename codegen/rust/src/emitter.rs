//! What holds for the whole program while its units are emitted.

use std::collections::{BTreeMap, HashSet};

use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{Area, AreaId, AreaName, PrimaryMap, Program, Type, Unit, UnitId, VarId, split_module};
use oxyc_passes::convention::returned;
use oxyc_passes::large_statics::Mapped;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::boundary::Boundary;
use super::records::Records;
use super::sharing::Sharing;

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

pub struct Emitter<'p> {
    pub program: &'p Program,
    pub sources: &'p Sources,
    pub options: &'p Options,
    pub sharing: &'p Sharing,
    pub modules: BTreeMap<Home, Ident>,
    pub functions: PrimaryMap<UnitId, Ident>,
    pub areas: PrimaryMap<AreaId, Ident>,
    pub records: Records,
    /// The local allocatables that free their storage when they are dropped.
    pub owned: HashSet<(UnitId, VarId)>,
    pub boundary: Boundary,
    pub has_traps: bool,
    pub mapped: Mapped,
    /// Whether the units are for different processors, so that each must name its own.
    pub mixes_processors: bool,
    /// Whether a subscript may have been worked out from `LOC`, and so reach any storage.
    pub takes_addresses: bool,
}

/// What a module of the crate stands for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// What a source file has outside modules.
    File(FileId),
    Module(String),
}

impl Home {
    pub fn of(unit: &Unit) -> Home {
        split_module(&unit.name)
            .0
            .map_or(Home::File(unit.span.file), |module| Home::Module(module.to_owned()))
    }

    /// Of a module's variable.
    pub fn of_area(area: &Area) -> Option<Home> {
        split_module(&area.name.qualified()?).0.map(|module| Home::Module(module.to_owned()))
    }
}

/// Whether its subscripts are taken on trust, as Fortran does, and worked out in 64 bits.
pub fn is_for_speed(unit: &Unit) -> bool {
    unit.flags.level >= 3
}

impl Emitter<'_> {
    /// Whether other objects may name an area.
    pub fn is_linked(&self, area: AreaId) -> bool {
        self.program.areas[area].name != AreaName::None && !self.options.owns_commons
    }

    /// The static that holds an area.
    pub fn area_path(&self, area: AreaId) -> TokenStream {
        let name = &self.areas[area];
        match Home::of_area(&self.program.areas[area]).map(|home| &self.modules[&home]) {
            Some(module) => quote!(#module::#name),
            None => quote!(common::#name),
        }
    }

    /// Whether two units are in one module.
    pub fn is_beside(&self, unit: UnitId, other: UnitId) -> bool {
        Home::of(&self.program.units[unit]) == Home::of(&self.program.units[other])
    }

    /// The unit's function, as the unit `from` or else the crate's root names it.
    pub fn path(&self, unit: UnitId, from: Option<UnitId>) -> TokenStream {
        let (module, function) = (&self.modules[&Home::of(&self.program.units[unit])], &self.functions[unit]);
        if from.is_some_and(|from| self.is_beside(unit, from)) {
            quote!(#function)
        } else {
            quote!(#module::#function)
        }
    }

    /// The type of what the unit's function returns.
    pub fn result_type(&self, unit: UnitId) -> Option<Type> {
        let unit = &self.program.units[unit];
        returned(unit, unit.result).map(|result| unit.vars[result].ty)
    }

    pub fn returns_bool(&self, unit: UnitId) -> bool {
        self.program.units[unit].result.is_some_and(|result| self.sharing.is_bool(self.program, unit, result))
    }

    /// A call of the unit, giving the bits of its value.
    pub fn outcome(&self, unit: UnitId, call: TokenStream) -> TokenStream {
        match self.result_type(unit) {
            None => quote!(({ #call; Outcome::default() })),
            Some(_) if self.returns_bool(unit) => quote!(Outcome::of(i32::from(#call))),
            Some(_) => quote!(Outcome::of(#call)),
        }
    }
}
