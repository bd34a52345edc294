//! Derived types: components and constructors.

use oxyc_ir::{ComponentId, Place, Type};

use super::lowerer::Lowerer;
use super::object::unconverted;
use super::ownership::Tending;
use crate::builder::{Array, Value, record_place};
use crate::sema::{self, Designator, ExprKind, SymbolId};

impl Lowerer<'_> {
    pub fn component_id(&self, component: SymbolId) -> ComponentId {
        let members = &self.symbols[self.symbols[component].scope].members;
        ComponentId(members.iter().position(|&member| member == component).expect("it is a member") as u32)
    }

    /// All of one component of a record.
    pub fn component(&mut self, record: Place, component: SymbolId) -> Place {
        let (id, span) = (self.component_id(component), record.span);
        if !self.symbols[component].attributes.described {
            return self.code.component(record, id);
        }
        let var = self.code.component_handle(record, id, self.form(component)).var;
        self.code.unit.vars[var].span = self.symbols[component].span;
        self.code.unit.vars[var].distribution =
            self.symbols[component].variable().and_then(|variable| variable.distribution.clone());
        Place::of(var).at(span)
    }

    /// The same as an array, of any rank.
    fn whole_component(&mut self, record: Place, component: SymbolId) -> Array {
        if !self.symbols[component].attributes.described {
            return self.code.component_array(record, self.component_id(component));
        }
        let whole = self.component(record, component);
        self.code.whole(whole)
    }

    /// Where a scalar of a derived type lies, by subscripts that assigning to an array does not change.
    pub fn steady_record(&mut self, value: &sema::Expr) -> Place {
        let record = record_place(self.value(value));
        self.code.steady_place(record)
    }

    /// All of the variable, or of the component of one record, that a designator's subscripts pick from.
    pub fn unsubscripted(&mut self, designator: &Designator) -> Place {
        let Some(parent) = &designator.parent else { return Place::of(self.var(designator.symbol)) };
        let record = record_place(self.value(parent));
        self.component(record, designator.symbol)
    }

    /// Of a designator that is an array.
    pub fn component_array(&mut self, parent: &sema::Expr, designator: &Designator) -> Array {
        if parent.rank > 0 {
            let records = self.array(parent);
            let subscripts = designator.parts().map(|index| self.number(index)).collect();
            return self.code.component_of_each(records, self.component_id(designator.symbol), subscripts);
        }
        let record = self.steady_record(parent);
        let whole = self.whole_component(record, designator.symbol);
        self.pick(whole, &designator.subscripts)
    }

    pub fn structure(&mut self, ty: Type, values: &[Option<sema::Expr>]) -> Value {
        let pool = self.allocates(ty, values).then(|| self.pool_for(ty)).flatten();
        let record = self.code.new_record("structure", ty, pool.as_ref());
        self.fill_record(&record, values);
        self.code.read(record)
    }

    /// Whether a constructor gives storage to an allocatable.
    fn allocates(&self, ty: Type, values: &[Option<sema::Expr>]) -> bool {
        let mut given = self
            .symbols
            .components(ty)
            .iter()
            .zip(values)
            .filter_map(|(&id, value)| Some((id, value.as_ref()?)));
        given.any(|(id, value)| match (self.symbols[id].attributes, &value.kind) {
            (_, ExprKind::Null) => false,
            (own, _) if own.described => own.allocatable,
            (_, _) => self.has_storage(value),
        })
    }

    /// Whether an allocatable in a value may be allocated.
    fn has_storage(&self, value: &sema::Expr) -> bool {
        match &value.kind {
            ExprKind::Structure(values) => self.allocates(value.ty, values),
            _ => self.symbols.owns_storage(value.ty),
        }
    }

    /// Assigns the components that have values, none of which reads the record. It owns nothing yet.
    fn fill_record(&mut self, record: &Place, values: &[Option<sema::Expr>]) {
        for (&id, value) in self.symbols.components(self.code.type_of(record)).iter().zip(values) {
            let Some(value) = value else { continue };
            if !self.symbols[id].attributes.described {
                let component = self.whole_component(record.clone(), id);
                self.fill_array(&component, value);
                continue;
            }
            let var = self.component(record.clone(), id).var;
            let handle = self.code.handles[&var].clone();
            self.code.nullify(&handle);
            if matches!(value.kind, ExprKind::Null) {
                continue;
            } else if self.symbols[id].attributes.pointer {
                let target = self.object(value);
                self.point(&handle, &target);
            } else {
                let is_there = self.is_there(unconverted(value)).unwrap_or(oxyc_ir::Expr::bool(true));
                let (copy, ()) = self.capture(|this| this.allocate_as(&handle, value));
                self.code.when(is_there, |code| code.block.extend(copy));
            }
        }
    }

    /// Gives a value to what owns nothing yet.
    pub fn fill_array(&mut self, target: &Array, value: &sema::Expr) {
        match &value.kind {
            ExprKind::Structure(values) if target.rank() == 0 => {
                let record = record_place(target.at(&mut self.code, &[]));
                self.fill_record(&record, values)
            }
            _ => {
                let source = self.array(value);
                self.code.fill(target, &source, None);
                if self.has_storage(value) {
                    self.tend_each(Tending::Deepen, target, None, None);
                }
            }
        }
    }
}
