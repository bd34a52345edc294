//! Arrays of the compiler's own: copies of values, and lists that grow.

use oxyc_ir::BinaryOp::Gt;
use oxyc_ir::*;

use super::array::{Array, Axis, Section, with_known_counts};
use super::code::Builder;
use super::linear::{product, sum};
use super::section::Pick;
use super::value::Value;

/// A temporary of more bytes than this is on the heap, even if its size is constant.
const MOST_ON_STACK: u64 = 1 << 12;

/// A vector whose elements are added one by one.
pub struct List {
    store: Array,
    used: VarId,
    /// The variable that holds the size of the store, if that may grow.
    room: Option<VarId>,
}

impl Builder<'_> {
    /// A variable of this shape, whose elements are undefined.
    pub fn temporary(&mut self, name: &str, ty: Type, length: Option<Expr>, axes: &[Axis]) -> Array {
        let own: Vec<_> = axes.iter().map(|axis| self.for_counting(axis)).collect();
        let dims = own.iter().map(|axis| Dim { lower: axis.origin.clone(), upper: Some(axis.last()) });
        let mut made = Var { len: length.clone(), dims: dims.collect(), ..Var::temporary(name, ty) };
        let is_local = made.bytes().is_some_and(|bytes| bytes <= MOST_ON_STACK);
        if !is_local {
            made.storage = Storage::Automatic;
        }
        let var = self.unit.vars.push(made);
        if !is_local {
            self.emit(StmtKind::Allocate(var));
        }
        // Its own bounds would be fields, which do not cancel against those of the arrays beside it.
        let origins: Vec<_> = own.iter().map(|axis| axis.origin.clone()).collect();
        let place = Place::of(var).at(self.span);
        let steps = (0..axes.len()).map(|dim| (dim, Expr::long(1))).collect();
        let section = Section { first: place.clone().with_subscripts(origins.clone()), steps };
        let mut array = Array::new(ty, length, axes.to_vec(), move |code, at| {
            let subscripts = origins.iter().zip(at).map(|(origin, at)| sum(at, origin, 0));
            code.read(place.clone().with_subscripts(subscripts.collect()))
        });
        (array.section, array.is_cheap) = (Some(section), true);
        array
    }

    /// One with the type of an array's elements.
    pub fn temporary_like(&mut self, name: &str, like: &Array, axes: &[Axis]) -> Array {
        self.temporary(name, like.ty, like.length.clone(), axes)
    }

    /// Assigns to what a read of a variable has given.
    pub fn put(&mut self, variable: Value, value: Value) {
        match variable {
            Value::Text(text) => self.assign_text(text, value.text()),
            Value::Number(Expr { kind: ExprKind::Load(place), .. }) => self.store(place, value.number()),
            Value::Number(_) => unreachable!("only a variable is assigned to"),
        }
    }

    pub fn put_at(&mut self, variable: &Array, at: &[Expr], value: Value) {
        let element = variable.at(self, at);
        self.put(element, value);
    }

    /// Assigns each element in storage order, whether or not the two overlap.
    pub fn fill(&mut self, variable: &Array, value: &Array, mask: Option<&Array>) {
        self.for_each(&with_known_counts(&variable.axes, &value.axes), |code, at| {
            code.masked(mask, at, |code| {
                let element = value.at(code, at);
                code.put_at(variable, at, element);
            })
        });
    }

    pub fn copy_of(&mut self, array: &Array) -> Array {
        let copy = self.temporary_like("copy", array, &array.axes);
        self.fill(&copy, array, None);
        copy
    }

    /// In a form whose elements may be asked for many times.
    pub fn cheap(&mut self, array: Array) -> Array {
        if array.is_cheap { array } else { self.copy_of(&array) }
    }

    /// Its elements in storage order, as a vector.
    pub fn flattened(&mut self, array: Array) -> Array {
        if array.rank() == 1 {
            return array;
        }
        let list = self.list(array.ty, array.length.clone(), Some(array.size()));
        self.extend(&list, &array);
        list.store
    }

    /// One of two values. Only the one that is chosen is evaluated.
    pub fn choose(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match condition.as_const() {
            Some(Const::Logical(true)) => return then(self),
            Some(_) => return otherwise(self),
            None => {}
        }
        match (self.aside(then), self.aside(otherwise)) {
            ((first, Value::Number(a)), (second, Value::Number(b)))
                if first.is_empty() && second.is_empty() && !a.ty.is_record() =>
            {
                Expr::select(condition, a, b).into()
            }
            (then, otherwise) => {
                let (ty, length) = self.type_and_length(&then.1);
                let chosen = self.unit.vars.push(Var { len: length, ..Var::temporary("chosen", ty) });
                let is_fixed = self.unit.vars[chosen].bytes().is_some();
                let [then, otherwise] = [then, otherwise].map(|(mut block, value)| {
                    block.extend(self.capture(|code| {
                        if !is_fixed {
                            code.allocate_text(chosen, code.type_and_length(&value).1);
                        }
                        code.put(code.read(Place::of(chosen)), value)
                    }));
                    block
                });
                self.emit(StmtKind::If(condition, then, otherwise));
                self.read(Place::of(chosen))
            }
        }
    }

    /// Gives a string that is allocated in several places the length that it has in this one.
    fn allocate_text(&mut self, text: VarId, length: Option<Expr>) {
        if self.unit.vars[text].storage != Storage::Automatic {
            let held = self.unit.new_temporary("length", Type::LONG);
            self.unit.vars[text].len = Some(self.unit.load(held));
            self.unit.vars[text].storage = Storage::Automatic;
        }
        let held = self.unit.vars[text].len.as_ref().and_then(Expr::as_var).expect("it has just been made");
        self.set(held, length.expect("it is a string"));
        self.emit(StmtKind::Allocate(text));
    }

    /// An empty list. It grows by itself unless the `most` that it will hold is known.
    pub fn list(&mut self, ty: Type, length: Option<Expr>, most: Option<Expr>) -> List {
        let used = self.unit.new_temporary("used", Type::LONG);
        self.set(used, Expr::long(0));
        let room = most.is_none().then(|| self.unit.new_temporary("room", Type::LONG));
        room.into_iter().for_each(|room| self.set(room, Expr::long(64)));
        let size = most.or(room.map(|room| self.unit.load(room))).expect("it has one or the other");
        List { store: self.temporary("list", ty, length, &[Axis::of(size)]), used, room }
    }

    /// Adds a scalar, or each element of an array.
    pub fn extend(&mut self, list: &List, values: &Array) {
        let used = self.unit.load(list.used);
        if let Some(room) = list.room {
            let needed = sum(&used, &values.size(), 0);
            self.when(fold::binary(Gt, needed.clone(), self.unit.load(room)), |code| {
                let held = code.listed(list);
                let saved = code.copy_of(&held);
                code.set(room, product(&needed, &Expr::long(2)));
                code.emit(StmtKind::Allocate(list.store.variable().var));
                code.fill(&held, &saved, None);
            });
        }
        self.for_each(&values.axes, |code, at| {
            let (mut position, mut stride) = (used.clone(), Expr::long(1));
            for (at, axis) in at.iter().zip(&values.axes) {
                position = sum(&position, &product(at, &stride), 0);
                stride = product(&stride, &axis.count);
            }
            let element = values.at(code, at);
            code.put_at(&list.store, &[position], element);
        });
        self.set(list.used, sum(&used, &values.size(), 0));
    }

    pub fn push(&mut self, list: &List, value: Value) {
        let (ty, length) = self.type_and_length(&value);
        self.extend(list, &Array::new(ty, length, Vec::new(), move |_, _| value.clone()));
    }

    /// What has been added.
    pub fn listed(&mut self, list: &List) -> Array {
        self.pick(&list.store, vec![Pick::Triplet([None, Some(self.unit.load(list.used)), None])])
    }

    /// A vector of scalars and of the elements of arrays.
    pub fn joined_arrays(&mut self, ty: Type, length: Option<Expr>, parts: &[Array]) -> Array {
        let size = parts.iter().fold(Expr::long(0), |size, part| sum(&size, &part.size(), 0));
        if parts.iter().all(|part| part.rank() == 0) {
            let vector = self.temporary("list", ty, length, &[Axis::of(size)]);
            for (position, part) in (0..).zip(parts) {
                let value = part.at(self, &[]);
                self.put_at(&vector, &[Expr::long(position)], value);
            }
            return vector;
        }
        let list = self.list(ty, length, Some(size));
        parts.iter().for_each(|part| self.extend(&list, part));
        list.store
    }
}
