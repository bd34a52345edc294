//! Makes the IR's variables from the symbols.

use oxyc_ir::{Area, AreaName, Block, Dim, Expr, Initial, Stmt, StmtKind, Storage, Type, Var, VarId};

use super::lowerer::Lowerer;
use crate::sema::{self, Entity, SymbolId};

impl Lowerer<'_> {
    /// Gives each of the unit's areas its place in the program, with the values that `DATA` puts there.
    pub fn place_areas(&mut self) {
        for sema::Area { common, bytes } in &self.source.areas {
            let id = match common {
                Some(name) => self.linker.common(name),
                None => self.linker.program.areas.push(Area {
                    name: AreaName::None,
                    bytes: 0,
                    initial: Vec::new(),
                }),
            };
            let area = &mut self.linker.program.areas[id];
            area.bytes = area.bytes.max(*bytes);
            self.areas.push(id);
        }
        for variable in self.symbols.members(self.source.scope).filter_map(|(_, symbol)| symbol.variable()) {
            if let sema::Storage::Area(area, start) = variable.storage {
                let shift = |value: &Initial| Initial { offset: value.offset + start, ..value.clone() };
                self.linker.program.areas[self.areas[area]]
                    .initial
                    .extend(variable.initial.iter().map(shift));
            }
        }
    }

    /// The variable of a symbol. One that no declaration shows is made at its first use, so that a listing has it
    /// among the temporaries of the statements around that.
    pub fn var(&mut self, id: SymbolId) -> VarId {
        let first = self.vars.len();
        while !self.vars.contains_key(&id) {
            self.create(self.source.variables[self.vars.len()]);
        }
        self.source.variables[first..self.vars.len()].iter().chain([&id]).for_each(|&made| self.shape(made));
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
        self.vars.insert(id, var);
        self.unshaped.insert(id);
    }

    fn storage(&self, symbol: &sema::Symbol, variable: &sema::Variable) -> Storage {
        match variable.storage {
            _ if symbol.attributes.result && (self.has_entries() || variable.ty == Type::Char) => {
                Storage::Dummy
            }
            sema::Storage::Local => Storage::Local,
            sema::Storage::Static => Storage::Static(variable.initial.clone()),
            sema::Storage::Dummy => Storage::Dummy,
            sema::Storage::Automatic => Storage::Automatic,
            sema::Storage::Area(area, offset) => Storage::Area(self.areas[area], offset),
        }
    }

    fn shape(&mut self, id: SymbolId) {
        let (symbol, var) = (&self.symbols[id], self.vars[&id]);
        let is_due = self.unshaped.remove(&id);
        let Some(variable) = symbol.variable().filter(|_| is_due) else { return };
        if symbol.is_broken {
            return self.code.unit.vars[var].len = (variable.ty == Type::Char).then(|| Expr::long(1));
        }
        let len = variable.length.as_ref().map(|length| self.specification(length));
        let dim = |sema::Dim { lower, upper }: &sema::Dim| Dim {
            lower: self.specification(lower),
            upper: upper.as_ref().map(|upper| self.specification(upper)),
        };
        let mut dims: Vec<Dim> = variable.dims.iter().map(dim).collect();
        if let Some(last) = dims.last_mut().filter(|last| symbol.attributes.dummy && last.extent() == Some(1))
        {
            self.code.nominal_uppers.extend(last.upper.take().map(|upper| (var, upper)));
        }
        let shaped = &mut self.code.unit.vars[var];
        (shaped.len, shaped.dims, shaped.span) = (len, dims, symbol.span);
        shaped.distribution = variable.distribution.clone();
    }

    fn specification(&mut self, size: &sema::Expr) -> Expr {
        let (calls, value) = self.capture(|this| this.number(size));
        if calls.is_empty() {
            return value;
        }
        self.diagnostics.push(sema::call_in_specification(size.span));
        Expr::int(size.ty, 1)
    }

    /// What gives the automatic variables their storage, before all else.
    pub fn allocations(&self) -> Block {
        let vars = self.code.unit.vars.iter();
        let automatic = vars.filter(|(_, var)| var.storage == Storage::Automatic && !var.temporary);
        automatic.map(|(id, var)| Stmt::new(var.span, StmtKind::Allocate(id))).collect()
    }
}
