//! Objects: values that have an address, a size and a dynamic type. Pointers and associate names are laid over them.

use oxyc_ir::{Dim, Expr, Indirect, Place, Storage, Type, Var, VarId, build, fold, indirect};

use super::lowerer::Lowerer;
use super::packing::gathered;
use crate::builder::{Form, Handle, Object, Operation, Value, record_place};
use crate::sema::{self, Designator, ExprKind, Pointing, SymbolId};

impl Lowerer<'_> {
    /// What is no variable is stored in a temporary, which lasts as long as the statement.
    pub fn object(&mut self, value: &sema::Expr) -> Object {
        let is_stored = matches!(value.kind, ExprKind::Call(..) | ExprKind::Structure(_)) && value.rank == 0;
        let (view, within) = match &value.kind {
            ExprKind::Designator(part) if !part.has_vector() => self.locate(part),
            ExprKind::Designator(part) if self.symbols.is_polymorphic(value) => {
                let whole = self.unsubscripted(part);
                let (size, all) =
                    (self.object_in(&self.code.handles[&whole.var]).size, self.code.whole(whole.clone()));
                let elements = self.pick(all, &part.subscripts);
                (gathered(&mut self.code, &elements, &size), whole.var)
            }
            ExprKind::At(address, length) => {
                let (address, length) =
                    (self.number(address), length.as_ref().map(|length| self.number(length)));
                let dims = vec![Dim { lower: Expr::long(1), upper: None }; value.rank];
                let view = Var::at("target", value.ty, length, dims, self.code.keep("address", address));
                let view = self.code.unit.vars.push(view);
                (view, view)
            }
            _ if self.symbols.attributes_of(value).is_movable() => {
                let var = self.handle_of(value).var;
                (var, var)
            }
            _ if self.symbols.is_polymorphic(value)
                || (self.symbols.owns_storage(value.ty) && !is_stored) =>
            {
                let var = self.clone_of(value).var;
                (var, var)
            }
            _ => {
                let view = if value.rank == 0 {
                    self.stored_scalar(value, is_stored)
                } else {
                    self.stored_array(value)
                };
                (view, view)
            }
        };
        let handle = self.code.handles.get(&within).filter(|_| self.symbols.is_polymorphic(value));
        let size =
            handle.map_or_else(|| self.code.element_size(view), |handle| self.code.element_size_of(handle));
        Object { view, size, table: handle.and_then(Handle::read_table) }
    }

    pub fn object_in(&self, handle: &Handle) -> Object {
        Object { view: handle.var, size: self.code.element_size_of(handle), table: handle.read_table() }
    }

    /// A variable that lies over a designator's elements, and the one that they are picked from.
    fn locate(&mut self, part: &Designator) -> (VarId, VarId) {
        if let Some(parent) = part.parent.as_ref().filter(|parent| parent.rank > 0) {
            let records = self.object(parent).view;
            let subscripts = part.parts().map(|index| self.number(index)).collect();
            let view = self.code.component_view(records, self.component_id(part.symbol), subscripts);
            return (self.second_name(view, records), view);
        }
        let whole = self.unsubscripted(part);
        let whole = if whole.is_whole() { whole.var } else { self.lying_at(&whole) };
        if part.subscripts.is_empty() {
            return (self.as_declared(whole), whole);
        }
        let array = self.code.whole(Place::of(whole).at(part.span));
        let array = self.pick(array, &part.subscripts);
        self.code.check_ends(&array);
        let view = self.code.view(&array).expect("it has no vector subscript");
        (self.second_name(view, whole), whole)
    }

    /// A [loosened](Lowerer::loosen) dummy, with its last bound again.
    fn as_declared(&mut self, array: VarId) -> VarId {
        if !self.code.nominal_uppers.contains_key(&array) {
            return array;
        }
        let elements = self.code.whole(Place::of(array));
        let view = self.code.view(&elements).expect("a variable is stored");
        let lowers = elements.axes.iter().map(|axis| axis.origin.clone()).collect::<Vec<_>>();
        self.code.unit.vars[view] = self.code.unit.vars[view].clone().rebase(lowers);
        self.second_name(view, array)
    }

    fn second_name(&mut self, view: VarId, original: VarId) -> VarId {
        self.code.selectors.insert(view, original);
        view
    }

    /// A variable for an element or a component.
    fn lying_at(&mut self, place: &Place) -> VarId {
        let view = indirect::section(&self.code.layouts.records, &self.code.unit, place, &[]);
        let view = self.code.unit.vars.push(view);
        self.second_name(view, place.var)
    }

    fn stored_scalar(&mut self, value: &sema::Expr, is_stored: bool) -> VarId {
        match self.value(value) {
            Value::Text(text) => {
                let text = if value.designator().is_some() { text } else { self.code.copied(text) };
                let place = text.place().expect("it is stored");
                let address = self.code.text_address(text.clone());
                let view =
                    Var::at("string", Type::Char, Some(self.code.text_length(&text)), Vec::new(), address);
                let view = self.code.unit.vars.push(view);
                self.second_name(view, place.var)
            }
            record if is_stored && value.ty.is_record() => record_place(record).var,
            number => {
                let copy = self.code.unit.new_temporary("value", value.ty);
                self.code.set(copy, number.number());
                copy
            }
        }
    }

    fn stored_array(&mut self, value: &sema::Expr) -> VarId {
        if let ExprKind::ConstantArray(constant) = &value.kind {
            return self.code.constant_storage(constant).var;
        }
        let array = self.array(value);
        let is_own =
            matches!(value.kind, ExprKind::Call(..) | ExprKind::Constructor(..)) && array.section.is_some();
        let array = if is_own { array } else { self.code.copy_of(&array) };
        self.code.view(&array).expect("it is stored")
    }

    /// The address of the table of its dynamic type.
    pub fn table_of(&mut self, object: &Object) -> Expr {
        object.table.clone().unwrap_or_else(|| self.table(self.code.unit.vars[object.view].ty))
    }

    /// Makes a handle lead to an object, which may be found through that very handle.
    pub fn point(&mut self, handle: &Handle, object: &Object) {
        let table = handle.table.is_some().then(|| self.table_of(object));
        let code = &mut self.code;
        let view = code.with_rank(object.view, handle.form.rank);
        let mut fields = match handle.size {
            Some(_) if handle.form.rank == 0 => {
                vec![handle.dope.set_base(code.keep("address", code.unit.descriptor(view).base()))]
            }
            _ => handle.dope.associate(&mut code.unit, view),
        };
        if handle.form.has_assumed_rank {
            fields.push(handle.dope.set_rank(code.unit.vars[view].ty, code.rank_of(object.view)));
        }
        let size = handle.size.as_ref().map(|_| code.keep("size", object.size.clone()));
        let table = table.map(|table| code.keep("table", table));
        // A scalar's handle may lie where it leads, so its address changes last.
        let (before, after) = if handle.form.rank == 0 { (Vec::new(), fields) } else { (fields, Vec::new()) };
        code.emit_all(before);
        size.into_iter().for_each(|size| code.set_dynamic(handle, size, table.clone()));
        code.emit_all(after);
    }

    pub fn pointer_assignment(&mut self, Pointing { pointer, target, lowers, uppers }: &Pointing) {
        let mut object = self.object(target);
        let [lowers, uppers] = [lowers, uppers].map(|bounds| {
            let held = |bound| {
                let bound = fold::convert(self.number(bound), Type::LONG);
                self.code.keep("bound", bound)
            };
            bounds.iter().map(held).collect::<Vec<_>>()
        });
        let (handle, whole) = (self.handle_of(pointer), object.view);
        if !lowers.is_empty() {
            object.view = self.with_bounds(whole, lowers, uppers);
            self.code.check_covers(&handle, whole, object.view);
        }
        self.point(&handle, &object);
    }

    /// The same elements with other lower bounds, or with another shape.
    fn with_bounds(&mut self, array: VarId, lowers: Vec<Expr>, uppers: Vec<Expr>) -> VarId {
        let code = &mut self.code;
        let descriptor = code.unit.descriptor(array);
        let (base, span, step) = (descriptor.base(), descriptor.span(), descriptor.stride(0));
        let view = if uppers.is_empty() {
            let view = code.view(&code.whole(Place::of(array))).expect("a variable is stored");
            code.unit.vars[view].clone().rebase(lowers)
        } else {
            let ty = code.unit.vars[array].ty;
            let dims = lowers.into_iter().zip(uppers).map(|(lower, upper)| Dim::new(lower, upper)).collect();
            let packed = Var::at(
                "reshaped",
                ty,
                (ty == Type::Char).then(|| code.element_size(array)),
                dims,
                base.clone(),
            );
            let strides = packed.indirect().into_iter().flat_map(|own| &own.strides);
            let strides = strides.map(|stride| build::mul(stride, &step)).collect();
            Var { storage: Storage::Indirect(Box::new(Indirect { base, span, strides })), ..packed }
        };
        code.unit.vars.push(view)
    }

    pub fn nullify(&mut self, pointer: &sema::Expr) {
        if self.symbols.attributes_of(pointer).callable {
            let place = self.variable(pointer);
            return self.code.store(place, Expr::long(0));
        }
        let handle = self.handle_of(pointer);
        self.code.nullify(&handle);
    }

    pub fn associate(&mut self, name: SymbolId, selector: &sema::Expr) {
        let (mut object, handle) = (self.object(selector), self.handle(name));
        if self.symbols[name].attributes.is_movable() {
            // The name has the very handle of its selector, which has room for any rank.
            let whole = self.handle_of(selector);
            let form = Form { rank: handle.form.rank, has_assumed_rank: false, ..whole.form };
            let laid = self.code.lay(handle.var, form, whole.dope.place, whole.size);
            self.code.handles.insert(handle.var, Handle { table: whole.table, ..laid });
            self.second_name(handle.var, whole.var);
            return;
        }
        if let Some(own) =
            self.code.handles.get(&object.view).filter(|_| self.symbols.attributes_of(selector).is_movable())
        {
            object.table = own.table.is_some().then_some(own.clone()).map(|own| self.table_or_declared(&own));
        }
        self.point(&handle, &object);
        self.second_name(handle.var, object.view);
    }

    /// `ASSOCIATED` with a target.
    pub fn is_associated(&mut self, [pointer, target]: &[sema::Expr; 2]) -> Expr {
        let (handle, target) = (self.handle_of(pointer), self.object(target));
        handle.dope.is_associated_with(self.code.unit.descriptor(target.view))
    }
}

/// What stands in any number of parentheses.
pub fn unparenthesised(value: &sema::Expr) -> &sema::Expr {
    match &value.kind {
        ExprKind::Operation(Operation::Parentheses, inner) => unparenthesised(&inner[0]),
        _ => value,
    }
}

pub fn unconverted(value: &sema::Expr) -> &sema::Expr {
    match &value.kind {
        ExprKind::Operation(Operation::Convert, inner) => &inner[0],
        _ => value,
    }
}
