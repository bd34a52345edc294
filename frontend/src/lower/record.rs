//! Derived types: components, constructors and default initialisation.

use oxyc_ir::{ComponentId, Place, Type};

use super::lowerer::Lowerer;
use crate::builder::{Array, Value, record_place};
use crate::sema::{self, Designator, ExprKind, Intent, ScopeId, SymbolId};

impl Lowerer<'_> {
    fn component_id(&self, component: SymbolId) -> ComponentId {
        let members = &self.symbols[self.symbols[component].scope].members;
        ComponentId(members.iter().position(|&member| member == component).expect("it is a member") as u32)
    }

    /// All of the variable, or of the component of one record, that a designator's subscripts pick from.
    pub fn unsubscripted(&mut self, designator: &Designator) -> Place {
        let Some(parent) = &designator.parent else { return Place::of(self.var(designator.symbol)) };
        let record = record_place(self.value(parent));
        self.code.component(record, self.component_id(designator.symbol))
    }

    /// Of a designator that is an array.
    pub fn component_array(&mut self, parent: &sema::Expr, designator: &Designator) -> Array {
        let id = self.component_id(designator.symbol);
        if parent.rank > 0 {
            let records = self.array(parent);
            let subscripts = designator.parts().map(|index| self.number(index)).collect();
            return self.code.component_of_each(records, id, subscripts);
        }
        let record = record_place(self.value(parent));
        let whole = self.code.component_array(record, id);
        self.pick(whole, &designator.subscripts)
    }

    pub fn structure(&mut self, ty: Type, values: &[Option<sema::Expr>]) -> Value {
        let record = Place::of(self.code.unit.new_temporary("structure", ty)).at(self.code.span);
        self.fill_record(&record, values);
        self.code.read(record)
    }

    /// Assigns the components that have values, none of which reads the record.
    fn fill_record(&mut self, record: &Place, values: &[Option<sema::Expr>]) {
        for (id, value) in self.code.components(self.code.type_of(record)).into_iter().zip(values) {
            let Some(value) = value else { continue };
            let component = self.code.component_array(record.clone(), id);
            self.fill_array(&component, value);
        }
    }

    pub fn fill_array(&mut self, target: &Array, value: &sema::Expr) {
        match &value.kind {
            ExprKind::Structure(values) if target.rank() == 0 => {
                let record = record_place(target.at(&mut self.code, &[]));
                self.fill_record(&record, values)
            }
            _ => {
                let value = self.array(value);
                self.code.fill(target, &value, None)
            }
        }
    }

    /// Gives their default values to the variables of a scope that start anew with it.
    pub fn initialise(&mut self, scope: ScopeId) {
        for (id, symbol) in self.symbols.members(scope) {
            let Some(variable) =
                symbol.variable().filter(|_| !symbol.is_broken && !symbol.attributes.allocatable)
            else {
                continue;
            };
            let is_new = matches!(variable.storage, sema::Storage::Local | sema::Storage::Automatic)
                || symbol.attributes.intent == Some(Intent::Out);
            let Some(value) = self.symbols.default_of(variable.ty).filter(|_| is_new) else { continue };
            let var = self.var(id);
            let (body, ()) = self.capture(|this| {
                let whole = this.code.whole(Place::of(var).at(symbol.span));
                this.fill_array(&whole, value)
            });
            match symbol.attributes.optional.then(|| self.is_present(id)) {
                Some(is_present) => self.code.when(is_present, |code| code.block.extend(body)),
                None => self.code.block.extend(body),
            }
        }
    }
}
