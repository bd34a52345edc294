//! What happens to the variables of a unit or a `BLOCK` when it starts, and when it ends.

use oxyc_ir::{Expr, Place, UnitKind, build};

use super::lowerer::Lowerer;
use super::ownership::Tending;
use crate::builder::{Object, on_leaving};
use crate::sema::{self, Intent, ScopeId, Storage, Symbol, SymbolId};

/// Whether it starts anew with its scope.
fn is_new(symbol: &Symbol) -> bool {
    symbol.variable().is_some_and(|own| matches!(own.storage, Storage::Local | Storage::Automatic))
        && !symbol.is_broken
        && !symbol.attributes.associate
        && !symbol.attributes.dummy
}

impl Lowerer<'_> {
    /// A `BLOCK`, or a construct that has associate names.
    pub fn scoped(&mut self, scope: ScopeId, statements: &[sema::Stmt]) {
        let mut allocations = self.allocations(scope);
        self.code.block.append(&mut allocations);
        self.start_variables(scope);
        let mut body = self.block(statements);
        let (last, ()) = self.capture(|this| this.end_variables(scope));
        on_leaving(&mut body, &last);
        self.code.block.append(&mut body);
    }

    /// Empties what is new or `INTENT(OUT)`, and gives it its default values.
    pub fn start_variables(&mut self, scope: ScopeId) {
        for (id, symbol) in self.symbols.members(scope) {
            let is_output = symbol.attributes.intent == Some(Intent::Out) && symbol.variable().is_some();
            if symbol.is_broken || !(is_output || is_new(symbol)) {
                continue;
            }
            let (start, ()) = self.capture(|this| {
                this.code.span = symbol.span;
                this.start_variable(id, is_output)
            });
            if symbol.attributes.optional && !start.is_empty() {
                let is_present = self.is_present(id);
                self.code.when(is_present, |code| code.block.extend(start));
            } else {
                self.code.block.extend(start);
            }
        }
    }

    fn start_variable(&mut self, id: SymbolId, is_output: bool) {
        let (symbol, ty) = (&self.symbols[id], self.symbols.declared_type(id));
        let (own, default) = (symbol.attributes, self.symbols.default_of(ty));
        let must_destroy = is_output && self.symbols.needs_destroying(ty);
        if own.is_movable() {
            let handle = self.handle(id);
            match is_output {
                true if own.allocatable => self.release(&handle, Expr::bool(true)),
                true => {}
                false => self.code.nullify(&handle),
            }
        } else if own.polymorphic || default.is_some() || must_destroy {
            let var = self.var(id);
            let (whole, table) = (self.code.whole(Place::of(var).at(symbol.span)), self.table_in(var));
            if is_output && (own.polymorphic || must_destroy) && self.code.has_size(&Place::of(var)) {
                let size = self
                    .code
                    .handles
                    .get(&var)
                    .map_or(whole.element_bytes(), |own| self.code.element_size_of(own));
                let (packed, back) = self.packed(Object { view: var, size, table: None });
                self.tend_whole(
                    Tending::Destroy(Expr::bool(true)),
                    Place::of(packed.view).at(symbol.span),
                    table.clone(),
                );
                self.code.block.extend(back);
            }
            match default {
                _ if own.polymorphic => self.tend_each(Tending::Initialise, &whole, table, None),
                Some(value) => self.fill_array(&whole, value),
                None => {}
            }
        }
    }

    /// Finalises and frees. A main program's variables are saved, so they are only freed.
    pub fn end_variables(&mut self, scope: ScopeId) {
        let finalises = Expr::bool(self.code.unit.kind != UnitKind::Main || scope != self.source.scope);
        for (id, symbol) in self.symbols.members(scope) {
            let own = symbol.attributes;
            if own.for_c && own.is_movable() && own.intent != Some(Intent::In) && !symbol.is_broken {
                let (handle, is_there) =
                    (self.handle(id), build::all(own.optional.then(|| self.is_present(id))));
                let (descriptor, ty) = (self.carrier(handle.var), handle.form.ty);
                let (steps, ()) = self.capture(|this| this.write_c_descriptor(descriptor, &handle, own, ty));
                self.code.when(is_there, |code| code.block.extend(steps));
            }
            if !is_new(symbol) || own.result || own.pointer {
                continue;
            }
            if own.allocatable {
                let handle = self.handle(id);
                self.release(&handle, finalises.clone());
            } else if self.symbols.needs_destroying(self.symbols.declared_type(id)) {
                let whole = Place::of(self.var(id)).at(symbol.span);
                self.tend_whole(Tending::Destroy(finalises.clone()), whole, None);
            }
        }
    }
}
