//! Array constructors that are not constant.

use oxyc_ir::{Expr, Place, Type, VarId, fold, visit};

use super::lowerer::Lowerer;
use crate::builder::{Array, List, Value, progression};
use crate::sema::{self, Entries, IndexRange};

impl Lowerer<'_> {
    pub fn constructor(&mut self, ty: Type, items: &[Entries], length: Option<&sema::Expr>) -> Array {
        let length = length.map(|length| {
            self.start_indices(items);
            let length = self.number(length);
            self.code.steady(length)
        });
        if let [Entries::ImpliedDo(range, inner)] = items
            && let [Entries::Value(value)] = &inner[..]
            && value.rank == 0
        {
            return self.tabulated(range, value, length);
        }
        if items.iter().all(|item| matches!(item, Entries::Value(_))) {
            let part = |item: &Entries| {
                if let Entries::Value(value) = item { Some(self.array(value)) } else { None }
            };
            let parts: Vec<_> = items.iter().filter_map(part).collect();
            return self.code.joined_arrays(ty, length, &parts);
        }
        let list = self.code.list(ty, length, None);
        self.append(&list, items);
        self.code.listed(&list)
    }

    /// The length may be that of the first value, which may name the indices around it.
    fn start_indices(&mut self, mut items: &[Entries]) {
        while let Some(Entries::ImpliedDo(range, inner)) = items.first() {
            let start = self.value(&range.bounds[0]);
            self.values.insert(range.index, start);
            items = inner;
        }
    }

    /// Makes the variable for an index, and gives it with its start, end and step.
    pub fn index_range(&mut self, range: &IndexRange) -> (VarId, [Expr; 3]) {
        let bounds = range.bounds.each_ref().map(|bound| self.number(bound));
        let index = self.code.unit.new_temporary(&self.symbols[range.index].name, bounds[0].ty);
        self.values.insert(range.index, self.code.read(Place::of(index)));
        (index, bounds)
    }

    /// One scalar for each value of an index. If that is a formula, nothing is stored.
    fn tabulated(&mut self, range: &IndexRange, value: &sema::Expr, length: Option<Expr>) -> Array {
        let (index, bounds) = self.index_range(range);
        let indices = progression(bounds.map(|bound| self.code.steady(bound)));
        let (steps, element) = self.capture(|this| this.value(value));
        // The index can be replaced only where it is written, and not where it helps to find a variable.
        let is_open = |formula: &Expr| {
            let mut is_open = true;
            visit::vars(visit::Part::Expr(formula), &mut |var| {
                is_open &= !self.code.unit.inputs_of(var).contains(&index)
            });
            is_open
        };
        if let (Value::Number(formula), []) = (element.clone(), &steps[..])
            && is_open(&formula)
        {
            return self.code.elemental(value.ty, None, vec![indices], move |_, at| {
                let mut element = formula.clone();
                visit::exprs_mut(visit::PartMut::Expr(&mut element), &mut |part| {
                    if part.as_var() == Some(index) {
                        *part = fold::convert(at[0].clone().number(), part.ty);
                    }
                });
                element.into()
            });
        }
        let table = self.code.temporary("list", value.ty, length, &indices.axes);
        self.code.for_each(&indices.axes, |code, at| {
            let now = indices.at(code, at).number();
            code.store(Place::of(index), now);
            code.block.extend(steps);
            code.put_at(&table, at, element);
        });
        table
    }

    fn append(&mut self, list: &List, items: &[Entries]) {
        for item in items {
            match item {
                Entries::Value(value) => {
                    let values = self.array(value);
                    self.code.extend(list, &values);
                }
                Entries::ImpliedDo(range, inner) => {
                    let (index, bounds) = self.index_range(range);
                    let (body, ()) = self.capture(|this| this.append(list, inner));
                    self.code.emit_loop(index, bounds, body);
                }
            }
        }
    }
}
