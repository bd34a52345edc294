//! Makes the IR's variables from the symbols.

use oxyc_ir::{
    Area, AreaName, Block, Dim, Expr, Initial, Stmt, StmtKind, Storage, Type, Var, VarId, build, visit,
};

use super::lowerer::Lowerer;
use super::packing::spaced;
use crate::builder::Object;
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
        if let Some(arg) = self.arguments.get(&id) {
            return self.stand_in(id, arg.clone());
        }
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
            Entity::Variable(variable) => (variable.ty, self.storage(id, variable)),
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
        self.code.unit.vars[var].optional = symbol.attributes.optional;
        let is_constructs =
            self.code.options.openmp && self.symbols[symbol.scope].kind == sema::ScopeKind::Construct;
        self.code.unit.vars[var].thread_safe = symbol.attributes.thread_safe || is_constructs;
        self.vars.insert(id, var);
        self.unshaped.insert(id);
    }

    fn storage(&self, id: SymbolId, variable: &sema::Variable) -> Storage {
        let symbol = &self.symbols[id];
        match variable.storage {
            _ if self.is_returned_by_address(id) => Storage::Local,
            _ if symbol.attributes.result
                && (symbol.attributes.described || self.has_entries() || !variable.ty.is_value()) =>
            {
                Storage::Dummy
            }
            sema::Storage::Local | sema::Storage::Pointee(_) => Storage::Local,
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
        let outer = std::mem::take(&mut self.arguments);
        let (mut setup, ()) = self.capture(|this| {
            this.code.span = symbol.span;
            this.try_shape(id, var, variable)
        });
        self.arguments = outer;
        if !setup.is_empty() && self.has_entries() {
            self.diagnostics.push(sema::call_in_specification(symbol.span));
        }
        if self.code.unit.vars[var].storage == Storage::Automatic {
            setup.push(Stmt::new(symbol.span, StmtKind::Allocate(var)));
        }
        if !setup.is_empty() {
            self.late.insert(var);
            self.setups.push((id, setup));
        }
    }

    fn try_shape(&mut self, id: SymbolId, var: VarId, variable: &sema::Variable) {
        let symbol = &self.symbols[id];
        let own = symbol.attributes;
        let mut len = variable.length.as_ref().map(|length| self.specification(id, length));
        if own.described {
            let dims = variable.dims.iter().filter(|_| !own.has_deferred_shape());
            let lowers = dims.map(|dim| self.specification(id, &dim.lower)).collect();
            self.describe(id, var, len, lowers);
            self.code.unit.vars[var].distribution = variable.distribution.clone();
            return self.shape_dummy(id, var, variable);
        }
        let dims = self.declared_dims(id, variable);
        let is_counted = own.ucs4 && own.dummy && len.is_none();
        let is_late =
            is_counted || !self.code.block.is_empty() && self.code.unit.vars[var].storage == Storage::Dummy;
        if is_late && own.result {
            len = None;
        }
        let shaped = &mut self.code.unit.vars[var];
        (shaped.len, shaped.dims, shaped.span) = (len, dims, symbol.span);
        (shaped.addressed, shaped.distribution) = (own.target, variable.distribution.clone());
        self.loosen(id, var);
        self.share(id, var);
        if let sema::Storage::Pointee(pointer) = variable.storage {
            let pointer = self.var(pointer);
            self.lay_at(var, self.code.unit.load(pointer));
            self.code.unit.vars[var].addressed = true;
        } else if is_late && !own.result {
            self.lay_over_parameter(var, if own.ucs4 { 4 } else { 1 });
        }
    }

    /// Sets the handle of a dummy, where its caller has not done that.
    fn shape_dummy(&mut self, id: SymbolId, var: VarId, variable: &sema::Variable) {
        let (own, handle) = (self.symbols[id].attributes, self.code.handles[&var].clone());
        let (steps, ()) = self.capture(|this| {
            if own.for_c {
                this.read_c_descriptor(this.carrier(var), &handle);
            } else if own.explicit_shape {
                let dims = this.declared_dims(id, variable);
                let object = this.object_in(&handle);
                let view = spaced(&mut this.code, variable.ty, dims, handle.dope.base(), object.size.clone());
                this.point(&handle, &Object { view, ..object });
            }
        });
        if !steps.is_empty() {
            let is_there =
                build::all(own.optional.then(|| self.code.unit.descriptor(self.carrier(var)).is_present()));
            self.code.when(is_there, |code| code.block.extend(steps));
        }
        if variable.dims.last().is_some_and(|last| last.upper.is_none()) {
            self.code.unit.vars[var].dims.last_mut().expect("it is an array").upper = None;
        }
    }

    fn declared_dims(&mut self, id: SymbolId, variable: &sema::Variable) -> Vec<Dim> {
        let dim = |sema::Dim { lower, upper }: &sema::Dim| Dim {
            lower: self.specification(id, lower),
            upper: upper.as_ref().map(|upper| self.specification(id, upper)),
        };
        variable.dims.iter().map(dim).collect()
    }

    /// A parameter's bounds are evaluated on entry. So a dummy whose bounds take statements lies over one that has none.
    /// So does a string whose length comes in characters that are no bytes.
    fn lay_over_parameter(&mut self, var: VarId, character_bytes: i64) {
        let (declared, code) = (self.code.unit.vars[var].clone(), &mut self.code);
        let dims = declared.dims.iter().take(1).map(|_| Dim { lower: Expr::long(1), upper: None }).collect();
        let passed = code.unit.vars.push(Var { len: None, dims, distribution: None, ..declared.clone() });
        code.unit.vars[var].len = declared.len.or_else(|| {
            (declared.ty == Type::Char)
                .then(|| build::mul(code.element_size(passed), Expr::long(character_bytes)))
        });
        self.lay_at(var, self.code.unit.descriptor(passed).base());
        self.carriers.insert(var, vec![passed]);
    }

    /// Makes a variable lie at an address, with the bounds and the length that it has now.
    fn lay_at(&mut self, var: VarId, base: Expr) {
        let code = &mut self.code;
        let Var { name, ty, len, mut dims, span, addressed, .. } = code.unit.vars[var].clone();
        for Dim { lower, upper } in &mut dims {
            upper.iter_mut().chain([lower]).for_each(|bound| *bound = code.keep("bound", bound.clone()));
        }
        let len = len.map(|len| code.keep("length", len));
        code.unit.vars[var] =
            Var { span, addressed, temporary: false, ..Var::at(&name, ty, len, dims, base) };
    }

    /// The parameter that brings a dummy.
    pub fn carrier(&self, var: VarId) -> VarId {
        self.carriers.get(&var).map_or(var, |carriers| carriers[0])
    }

    /// Old code gives a dummy a last extent of 1 where it means `*`.
    pub fn loosen(&mut self, id: SymbolId, var: VarId) {
        let last = self.code.unit.vars[var].dims.last_mut();
        let is_borrowed =
            |own: &sema::Variable| matches!(own.storage, sema::Storage::Dummy | sema::Storage::Pointee(_));
        let is_borrowed = self.symbols[id].variable().is_some_and(is_borrowed);
        if let Some(last) = last.filter(|last| is_borrowed && last.extent() == Some(1)) {
            self.code.nominal_uppers.extend(last.upper.take().map(|upper| (var, upper)));
        }
    }

    /// A bound or the length of a variable. If it cannot be left to the IR's declaration, it is worked out here.
    fn specification(&mut self, id: SymbolId, size: &sema::Expr) -> Expr {
        let (symbol, earlier) = (&self.symbols[id], self.code.block.len());
        let mut value = self.settled(size);
        // The bounds of dummies are evaluated before any copy is made.
        for (dummy, &passed) in self.passed.iter().filter(|_| symbol.scope == self.source.scope) {
            visit::places_mut(visit::PartMut::Expr(&mut value), &mut |place| {
                if self.vars.get(dummy) == Some(&place.var) && self.symbols.declared_type(*dummy).is_value() {
                    place.var = passed;
                }
            });
        }
        let mut is_early = self.code.block.len() == earlier;
        let is_local = self.code.unit.vars[self.vars[&id]].storage == Storage::Automatic;
        visit::vars(visit::Part::Expr(&value), &mut |var| is_early &= is_local || !self.late.contains(&var));
        // Those of a variable that has a dope vector are evaluated at each use.
        let may_change = |part: &sema::Expr| match part.designator() {
            Some(variable) => self.symbols[variable.root()].attributes.intent != Some(sema::Intent::In),
            None => matches!(part.kind, sema::ExprKind::Extent(..) | sema::ExprKind::Lower(..)),
        };
        if is_early && !(symbol.attributes.described && size.find(&may_change).is_some()) {
            return value;
        }
        self.code.keep("bound", value)
    }

    /// What gives a scope's variables their bounds and their storage, before all else in it.
    pub fn allocations(&mut self, scope: ScopeId) -> Block {
        for (id, symbol) in self.symbols.members(scope) {
            if symbol
                .variable()
                .is_some_and(|own| own.storage == sema::Storage::Automatic || symbol.attributes.described)
            {
                self.var(id);
            }
        }
        let symbols = self.symbols;
        self.setups
            .extract_if(.., |(id, _)| symbols[*id].scope == scope)
            .flat_map(|(_, setup)| setup)
            .collect()
    }
}
