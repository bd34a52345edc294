//! Values of derived types.
//!
//! While a unit is written, such a value is a read of the place that holds it, and is assigned like a number. So array
//! statements need not know of it. The IR has no such reads, and [`Builder::spell_out_records`] removes them at the end.

use oxyc_ir::*;

use super::array::{Array, Axis};
use super::code::Builder;
use super::linear::sum;
use super::value::Value;

impl Builder<'_> {
    pub fn components(&self, ty: Type) -> Vec<ComponentId> {
        self.layouts.records.of(ty).into_iter().flat_map(|record| record.components.keys()).collect()
    }

    /// The one component of a record that C passes and returns as it does a number.
    pub fn only_word(&self, mut record: Place) -> Option<Place> {
        self.layouts.is_word(self.type_of(&record)).then(|| {
            record.project(Projection::Component(ComponentId(0)));
            record
        })
    }

    /// All of one component of a record, or a part of a complex number. A string is a variable of its own, which lies over the bytes.
    pub fn component(&mut self, mut record: Place, id: ComponentId) -> Place {
        let (ty, span) = (self.type_of(&record), record.span);
        if let Type::Complex(kind) = ty {
            let address = build::plus(self.address_of(&record), i64::from(id.0) * i64::from(kind));
            let part = self.at("part", Type::Real(kind), address);
            self.holders.insert(part.var, record);
            return part;
        }
        record.project(Projection::Component(id));
        if !self.layouts.strings.contains(&(ty, id)) {
            return record;
        }
        let bytes = &self.layouts.records.of(ty).expect("it is a record").components[id];
        let mut dims = bytes.shape();
        let length = dims.remove(0).upper;
        let address = indirect::address(&self.layouts.records, &self.unit, &record);
        let string = self.unit.vars.push(Var::at(&bytes.name, Type::Char, length, dims, address));
        self.holders.insert(string, record);
        Place::of(string).at(span)
    }

    /// The same as an array, of any rank, whose origins are its lower bounds.
    pub fn component_array(&mut self, record: Place, id: ComponentId) -> Array {
        let record = self.steady_place(record);
        let whole = self.component(record, id);
        if whole.is_whole() { self.whole(whole) } else { self.stored_component(whole) }
    }

    /// With subscripts that are [steady](Builder::steady).
    pub fn steady_place(&mut self, mut place: Place) -> Place {
        place.indices_mut().for_each(|index| *index = self.steady(index.clone()));
        place
    }

    /// Of a place that ends in a component.
    fn stored_component(&self, whole: Place) -> Array {
        let selected = self.layouts.records.selected(self.unit.vars[whole.var].ty, &whole);
        let (component, _) = selected[selected.len() - 1];
        let lowers: Vec<_> = component.dims.iter().map(|dim| Expr::long(*dim.start())).collect();
        let axis =
            |(origin, count): (&Expr, u64)| Axis { origin: origin.clone(), count: Expr::long(count as i64) };
        let axes = lowers.iter().zip(component.extents()).map(axis).collect();
        let mut array = Array::new(component.ty, None, axes, move |code, at| {
            let subscripts = lowers.iter().zip(at).map(|(lower, at)| sum(at, lower, 0));
            code.read(subscripted(whole.clone(), subscripts.collect()))
        });
        array.is_cheap = true;
        array
    }

    /// One element of a component of each record of an array.
    pub fn component_of_each(&mut self, records: Array, id: ComponentId, subscripts: Vec<Expr>) -> Array {
        let (ty, length) = self.component_type(records.ty, id);
        let subscripts: Vec<_> = subscripts.into_iter().map(|subscript| self.steady(subscript)).collect();
        let mut array = Array::new(ty, length, records.axes.clone(), move |code, at| {
            let record = record_place(records.at(code, at));
            let whole = code.component(record, id);
            code.read(subscripted(whole, subscripts.clone()))
        });
        array.is_cheap = true;
        array
    }

    /// With the length of a string.
    fn component_type(&self, record: Type, id: ComponentId) -> (Type, Option<Expr>) {
        if let Type::Complex(kind) = record {
            return (Type::Real(kind), None);
        }
        let stored = &self.layouts.records.of(record).expect("it is a record").components[id];
        let length = stored.extents().next().filter(|_| self.layouts.strings.contains(&(record, id)));
        length.map_or((stored.ty, None), |length| (Type::Char, Some(Expr::long(length as i64))))
    }

    /// The same as [`Builder::component_of_each`], as a variable that lies over those elements.
    pub fn component_view(&mut self, records: VarId, id: ComponentId, subscripts: Vec<Expr>) -> VarId {
        let mut whole = self.whole(Place::of(records).at(self.span));
        let (ty, length) = self.component_type(whole.ty, id);
        if !whole.ty.is_record() {
            let view = self.view(&whole).expect("it is a section");
            if let Storage::Indirect(own) = &mut self.unit.vars[view].storage {
                own.base = build::plus(&own.base, i64::from(id.0) * ty.bytes() as i64);
            }
            self.unit.vars[view].ty = ty;
            return view;
        }
        let first = &mut whole.section.as_mut().expect("a variable is stored").first;
        first.project(Projection::Component(id));
        *first = subscripted(first.clone(), length.iter().map(|_| Expr::long(1)).chain(subscripts).collect());
        let view = self.view(&whole).expect("it is a section");
        (self.unit.vars[view].ty, self.unit.vars[view].len) = (ty, length);
        view
    }

    /// Emits what `each` does for the numbers and strings in a value, in order.
    pub fn for_leaves(&mut self, value: Value, each: &dyn Fn(&mut Builder, Value)) {
        let ty = self.type_and_length(&value).0;
        if !ty.is_record() {
            return each(self, value);
        }
        let record = record_place(value);
        for id in self.components(ty) {
            let component = self.component_array(record.clone(), id);
            self.for_elements(&component, |code, element| code.for_leaves(element, each));
        }
    }

    /// The bytes of a type's numbers and strings, with no padding.
    pub fn packed_bytes(&self, ty: Type) -> u64 {
        let Some(record) = self.layouts.records.of(ty) else { return ty.bytes() };
        let bytes = |part: &Component| part.extents().product::<u64>() * self.packed_bytes(part.ty);
        record.components.values().map(bytes).sum()
    }

    /// Turns each assignment of a record into those of its components, and gives a variable to each that is an argument.
    pub fn spell_out_records(&mut self, body: &mut Block) {
        if !self.unit.has_records() {
            return;
        }
        visit::rewrite(body, &mut |mut stmt, block| {
            self.span = stmt.span;
            let (mut copies, is_needed) = self.aside(|code| match &mut stmt.kind {
                StmtKind::Assign(target, value) if value.ty.is_record() => {
                    let mut source = record_place(value.clone().into());
                    // The copy may overwrite the pointer that leads to it.
                    if code.holders.contains_key(&code.original(source.var)) {
                        source = code.copy_of_record(source);
                    }
                    code.copy_record(target.clone(), source);
                    false
                }
                StmtKind::Call(call) => {
                    call.args.iter_mut().for_each(|arg| code.store_argument(arg));
                    true
                }
                _ => true,
            });
            block.append(&mut copies);
            block.extend(is_needed.then_some(stmt));
        });
    }

    fn store_argument(&mut self, arg: &mut Arg) {
        let (Arg::Temp(Expr { ty: Type::Record(_), kind: ExprKind::Load(record) })
        | Arg::Value(Expr { ty: Type::Record(_), kind: ExprKind::Load(record) })) = arg.clone()
        else {
            return;
        };
        *arg = match self.only_word(record.clone()) {
            Some(word) if matches!(arg, Arg::Value(_)) => Arg::Value(self.read(word).number()),
            _ => Arg::Ref(self.copy_of_record(record)),
        };
    }

    fn copy_of_record(&mut self, record: Place) -> Place {
        let copy = Place::of(self.unit.new_temporary("copy", self.type_of(&record)));
        self.copy_record(copy.clone(), record);
        copy
    }

    fn copy_record(&mut self, to: Place, from: Place) {
        // A subscript may read a component that is about to change.
        let (to, from) = (self.steady_place(to), self.steady_place(from));
        for id in self.components(self.type_of(&to)) {
            let [to, from] = [&to, &from].map(|record| {
                let mut whole = record.clone();
                whole.project(Projection::Component(id));
                self.stored_component(whole)
            });
            self.for_each(&to.axes, |code, at| match (to.at(code, at), from.at(code, at)) {
                (target, value) if to.ty.is_record() => {
                    code.copy_record(record_place(target), record_place(value))
                }
                (target, value) => code.put(target, value),
            });
        }
    }
}

pub fn record_place(value: Value) -> Place {
    let ExprKind::Load(place) = value.number().kind else { unreachable!("a record is always stored") };
    place
}

/// An element of the variable or the component that a place ends in.
pub fn subscripted(mut whole: Place, subscripts: Vec<Expr>) -> Place {
    if !subscripts.is_empty() {
        whole.project(Projection::Element(subscripts));
    }
    whole
}
