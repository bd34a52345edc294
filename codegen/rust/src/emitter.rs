//! What holds for the whole program while its units are emitted.

use std::collections::{BTreeMap, HashMap, HashSet};

use oxyc_ir::source::{FileId, Sources};
use oxyc_ir::{
    Area, AreaId, AreaName, Callee, PrimaryMap, Program, Storage, Type, Unit, UnitId, Var, VarId, library,
    split_module,
};
use oxyc_passes::calls::calls;
use oxyc_passes::convention::returned;
use oxyc_passes::large_statics::Mapped;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::boundary::Boundary;
use super::data;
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
    /// See [`fillers`].
    pub fillers: HashMap<AreaId, Option<(UnitId, VarId)>>,
    pub records: Records,
    /// As [`Dopes`](super::dopes::Dopes) has them.
    pub aliases: HashSet<(UnitId, VarId)>,
    pub dropped: HashSet<(UnitId, VarId)>,
    pub unused: HashSet<UnitId>,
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

/// For each area, a variable that is all of it, if all in it are alike and its first value can be written as theirs.
pub fn fillers(program: &Program) -> HashMap<AreaId, Option<(UnitId, VarId)>> {
    let mut found = HashMap::new();
    for (unit, id, var) in
        program.units.iter().flat_map(|(unit, own)| own.vars.iter().map(move |(id, var)| (unit, id, var)))
    {
        let Storage::Area(area, offset) = var.storage else { continue };
        let Area { bytes, initial, name } = &program.areas[area];
        let filler = found.entry(area).or_insert_with(|| {
            let is_plain = matches!(name, AreaName::Global { .. })
                && var.ty != Type::Char
                && !data::is_large_and_zero(*bytes, initial);
            let is_written = var.ty.is_record() || data::has_literal(var, initial);
            (is_plain && var.bytes() == Some(*bytes) && is_written).then_some((unit, id))
        });
        filler.take_if(|&mut (unit, id)| {
            let first = &program.units[unit].vars[id];
            (0, first.ty, first.bytes()) != (offset, var.ty, var.bytes())
        });
    }
    found
}

/// Whether its subscripts are taken on trust, as Fortran does, and worked out in 64 bits.
pub fn is_for_speed(unit: &Unit) -> bool {
    unit.flags.level >= 3
}

/// Whether `LOC` is taken of anything but procedures.
pub fn locates_data(program: &Program) -> bool {
    let mut all = program.units.values().flat_map(calls);
    all.any(|call| call.callee == Callee::Runtime(&library::LOC) && call.args[0].place().is_some())
}

impl Emitter<'_> {
    /// The variable that a module's area is, if it can be a static of that type.
    pub fn global(&self, id: AreaId) -> Option<&Var> {
        let is_own = !self.is_linked(id) && !self.mapped.areas.contains_key(&id);
        let &(unit, var) = self.fillers.get(&id).filter(|_| is_own)?.as_ref()?;
        Some(&self.program.units[unit].vars[var])
    }

    /// Whether other objects may name an area.
    pub fn is_linked(&self, area: AreaId) -> bool {
        let own = &self.program.areas[area];
        let is_ours = |home| self.program.units.values().any(|unit| Home::of(unit) == home);
        let is_private = self.options.for_rust_callers
            && matches!(own.name, AreaName::Global { .. })
            && Home::of_area(own).is_some_and(is_ours);
        own.name != AreaName::None && !self.options.owns_commons && !is_private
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
