//! Makes the IR's variables from the symbols.

use oxyc_ir::{Area, AreaName, Block, Dim, Expr, Initial, Stmt, StmtKind, Storage, Type, Var, VarId, visit};

use super::lowerer::Lowerer;
use crate::link::Linker;
use crate::sema::{self, Entity, ScopeId, SymbolId};

/// Gives each of a unit's areas its place in the program, with the values that `DATA` puts there if it `has_values`.
pub fn place_areas(source: &sema::Unit, symbols: &sema::SymbolTable, has_values: bool, linker: &mut Linker) {
    let mut areas = Vec::new();
    for (number, sema::Area { common, bytes }) in source.areas.iter().enumerate() {
        let id = match (common, &symbols[source.scope].name) {
            (Some(name), _) => linker.common(name),
            // Other objects must find a module's `EQUIVALENCE` group.
            (None, Some(module)) => linker.common(&format!("{module}$equivalence{number}")),
            (None, None) => {
                linker.program.areas.push(Area { name: AreaName::None, bytes: 0, initial: Vec::new() })
            }
        };
        let area = &mut linker.program.areas[id];
        area.bytes = area.bytes.max(*bytes);
        areas.push(id);
    }
    for variable in symbols.members(source.scope).filter_map(|(_, symbol)| symbol.variable()) {
        if let (sema::Storage::Area(area, start), true) = (variable.storage, has_values) {
            let shift = |value: &Initial| Initial { offset: value.offset + start, ..value.clone() };
            linker.program.areas[areas[area]].initial.extend(variable.initial.iter().map(shift));
        }
    }
    linker.areas.insert(source.scope, areas);
}

impl Lowerer<'_> {
    /// The variable of a symbol. One that no declaration shows is made at its first use, so that a listing has it
    /// among the temporaries of the statements around that.
    pub fn var(&mut self, id: SymbolId) -> VarId {
        let first = self.made;
        let is_own = self.symbols.unit_of(self.symbols[id].scope) == self.source.scope;
        while !self.vars.contains_key(&id) {
            self.create(if is_own { self.source.variables[self.made] } else { id });
            self.made += usize::from(is_own);
        }
        self.source.variables[first..self.made].iter().chain([&id]).for_each(|&made| self.shape(made));
        self.vars[&id]
    }

    /// Makes the first so many of the unit's variables.
    pub fn create_variables(&mut self, count: usize) {
        if let Some(&last) = self.source.variables[..count].last() {
            self.var(last);
        }
    }

    fn create(&mut self, id: SymbolId) {
        let symbol = &self.symbols[id];
        let (ty, storage) = match &symbol.entity {
            Entity::Variable(variable) => (variable.ty, self.storage(symbol, variable)),
            Entity::DummyProcedure { has_length: true } => (Type::Char, Storage::Procedure),
            _ => (Type::INT, Storage::Procedure),
        };
        // Entries of one type share their result variable.
        let results =
            self.source.entries.iter().filter(|_| symbol.attributes.result).filter_map(|entry| entry.result);
        let shared = results
            .filter_map(|result| self.vars.get(&result).copied())
            .find(|&var| self.code.unit.vars[var].ty == ty);
        let var = shared.unwrap_or_else(|| {
            let made =
                Var { storage, temporary: false, span: symbol.span, ..Var::temporary(&symbol.name, ty) };
            self.code.unit.vars.push(made)
        });
        self.code.unit.vars[var].optional = symbol.attributes.optional && symbol.variable().is_some();
        self.vars.insert(id, var);
        self.unshaped.insert(id);
    }

    fn storage(&self, symbol: &sema::Symbol, variable: &sema::Variable) -> Storage {
        match variable.storage {
            _ if symbol.attributes.result
                && (symbol.attributes.described || self.has_entries() || !variable.ty.is_value()) =>
            {
                Storage::Dummy
            }
            sema::Storage::Local => Storage::Local,
            sema::Storage::Static => Storage::Static(variable.initial.clone()),
            sema::Storage::Dummy => Storage::Dummy,
            sema::Storage::Automatic => Storage::Automatic,
            sema::Storage::Area(area, offset) => {
                Storage::Area(self.linker.areas[&symbol.scope][area], offset)
            }
        }
    }

    fn shape(&mut self, id: SymbolId) {
        let (symbol, var) = (&self.symbols[id], self.vars[&id]);
        let is_due = self.unshaped.remove(&id);
        let Some(variable) = symbol.variable().filter(|_| is_due) else { return };
        if symbol.is_broken {
            return self.code.unit.vars[var].len = (variable.ty == Type::Char).then(|| Expr::long(1));
        }
        let is_on_entry = symbol.scope == self.source.scope;
        let len = variable.length.as_ref().map(|length| self.specification(length, is_on_entry));
        if symbol.attributes.described {
            let own = variable.dims.iter().filter(|_| !symbol.attributes.allocatable);
            let lowers = own.map(|dim| self.specification(&dim.lower, is_on_entry)).collect();
            return self.describe(id, var, len, lowers);
        }
        self.code.unit.vars[var].addressed |= symbol.attributes.target && symbol.rank > 0;
        let dim = |sema::Dim { lower, upper }: &sema::Dim| Dim {
            lower: self.specification(lower, is_on_entry),
            upper: upper.as_ref().map(|upper| self.specification(upper, is_on_entry)),
        };
        let dims = variable.dims.iter().map(dim).collect();
        let shaped = &mut self.code.unit.vars[var];
        (shaped.len, shaped.dims, shaped.span) = (len, dims, symbol.span);
        shaped.distribution = variable.distribution.clone();
        self.loosen(id, var);
        self.share(id, var);
    }

    /// Old code gives a dummy a last extent of 1 where it means `*`.
    pub fn loosen(&mut self, id: SymbolId, var: VarId) {
        let last = self.code.unit.vars[var].dims.last_mut();
        if let Some(last) = last.filter(|last| self.symbols[id].attributes.dummy && last.extent() == Some(1))
        {
            self.code.nominal_uppers.extend(last.upper.take().map(|upper| (var, upper)));
        }
    }

    fn specification(&mut self, size: &sema::Expr, is_on_entry: bool) -> Expr {
        let (calls, mut value) = self.capture(|this| this.number(size));
        // The bounds of dummies are evaluated before any copy is made.
        for (dummy, &passed) in self.passed.iter().filter(|_| is_on_entry) {
            visit::places_mut(visit::PartMut::Expr(&mut value), &mut |place| {
                if self.vars.get(dummy) == Some(&place.var) {
                    place.var = passed;
                }
            });
        }
        if calls.is_empty() {
            return value;
        }
        self.diagnostics.push(sema::call_in_specification(size.span));
        Expr::int(size.ty, 1)
    }

    /// What gives a scope's automatic variables their storage, before all else in it.
    pub fn allocations(&mut self, scope: ScopeId) -> Block {
        let members = self.symbols.members(scope);
        let automatic = members.filter(|(_, symbol)| {
            symbol.variable().is_some_and(|variable| variable.storage == sema::Storage::Automatic)
        });
        let mut vars: Vec<_> = automatic.map(|(id, symbol)| (self.var(id), symbol.span)).collect();
        vars.sort();
        vars.into_iter().map(|(var, span)| Stmt::new(span, StmtKind::Allocate(var))).collect()
    }

    /// Starts a `BLOCK`.
    pub fn enter(&mut self, scope: ScopeId) {
        let mut allocations = self.allocations(scope);
        self.code.block.append(&mut allocations);
        self.empty_locals(scope);
        self.initialise(scope);
    }
}
