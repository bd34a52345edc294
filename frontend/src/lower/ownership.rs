//! Values that own storage through allocatable components, or that have final procedures.
//!
//! The builder copies a record bit by bit, so its temporaries only borrow what their values own. A copy that is to last
//! is then *deepened*: each allocatable in it gets storage of its own. What is overwritten or ends is *destroyed*.
//! Each type that needs it has a routine for each of these, which takes an array of values.

use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Dim, Expr, Place, StmtKind, Storage, Type, Var, build, fold,
};

use super::lowerer::Lowerer;
use crate::builder::{Array, Builder, Handle, Pool, Value, record_place};
use crate::sema::SymbolId;

#[derive(Clone)]
pub enum Tending {
    /// Gives components their default values.
    Initialise,
    Deepen,
    /// With an `INT`: [`FREE`], [`SCALAR`] or [`ELEMENTS`].
    Destroy(Expr),
}

/// No final procedure is called.
const FREE: i64 = 0;
const SCALAR: i64 = 1;
/// Only an elemental one is.
const ELEMENTS: i64 = 2;

impl Tending {
    pub fn freeing() -> Tending {
        Tending::ending(Expr::bool(false), 0)
    }

    /// For the end of a variable of some rank.
    pub fn ending(finalises: Expr, rank: usize) -> Tending {
        let [own, free] =
            [if rank == 0 { SCALAR } else { ELEMENTS }, FREE].map(|how| Expr::int(Type::INT, how));
        Tending::Destroy(fold::select(finalises, own, free))
    }

    /// One of each kind, in the order of [`Tending::number`].
    pub fn all() -> [Tending; 3] {
        [Tending::Initialise, Tending::Deepen, Tending::freeing()]
    }

    pub fn number(&self) -> usize {
        match self {
            Tending::Initialise => 0,
            Tending::Deepen => 1,
            Tending::Destroy(_) => 2,
        }
    }
}

/// A call of such a routine, which is made only if the condition holds.
struct Routine {
    callee: Callee,
    condition: Expr,
    how: Option<Expr>,
}

impl Routine {
    fn call(&self, code: &mut Builder, first: Place, count: Expr) {
        let args = [Arg::Ref(first), Arg::Value(count)].into_iter().chain(self.how.clone().map(Arg::Value));
        let call = Call { callee: self.callee.clone(), args: args.collect(), result: None };
        code.when(self.condition.clone(), |code| code.emit(StmtKind::Call(call)));
    }
}

impl Lowerer<'_> {
    /// For values of a type, or of the dynamic type that a table gives. `None` if there is nothing to do.
    fn routine(&mut self, tending: Tending, ty: Type, table: Option<Expr>) -> Option<Routine> {
        let (callee, condition) = match table {
            None => (self.routine_of(&tending, ty)?, Expr::bool(true)),
            Some(table) => {
                let address = self.tending_in(table, &tending);
                (self.callee_at(address.clone()), Expr::binary(BinaryOp::Ne, address, Expr::long(0)))
            }
        };
        Some(Routine {
            callee,
            condition,
            how: if let Tending::Destroy(how) = tending { Some(how) } else { None },
        })
    }

    /// Of all of a variable or a component, whose elements lie one after another.
    pub fn tend_whole(&mut self, tending: Tending, whole: Place, table: Option<Expr>) {
        let Some(routine) = self.routine(tending, self.code.type_of(&whole), table) else { return };
        let selected = self.code.layouts.records.selected(self.code.unit.vars[whole.var].ty, &whole);
        let count = match selected.last() {
            Some((component, [])) => Expr::long(component.extents().product::<u64>() as i64),
            Some(_) => Expr::long(1),
            None => self.code.element_count(&whole),
        };
        routine.call(&mut self.code, whole, count);
    }

    /// Of the elements of any variable.
    pub fn tend_each(&mut self, tending: Tending, array: &Array, table: Option<Expr>, mask: Option<&Array>) {
        let Some(routine) = self.routine(tending, array.ty, table) else { return };
        self.code.for_each(&array.axes, |code, at| {
            code.masked(mask, at, |code| {
                let element = record_place(array.at(code, at));
                routine.call(code, element, Expr::long(1));
            })
        });
    }

    /// Of the storage that an allocatable or a pointer has, if it has any.
    pub fn tend_handle(&mut self, tending: Tending, handle: &Handle) {
        let whole = Place::of(handle.var).at(self.code.span);
        let (steps, ()) = self.capture(|this| this.tend_whole(tending, whole, handle.read_table()));
        if !steps.is_empty() {
            self.code.when(handle.dope.is_set(), |code| code.block.extend(steps));
        }
    }

    /// Deallocates an allocatable, if it is allocated.
    pub fn release(&mut self, handle: &Handle, finalises: Expr) {
        self.tend_handle(Tending::ending(finalises, handle.form.rank), handle);
        self.code.emit_all(handle.dope.release());
    }

    /// Assigns records that own storage. The value may be, or be owned by, any part of the variable.
    pub fn assign_owners(&mut self, target: &Array, value: &Array, mask: Option<&Array>) {
        let axes = self.code.common_axes(&[target, value].into_iter().chain(mask).collect::<Vec<_>>());
        let mask = mask.map(|mask| self.code.copy_of(mask));
        let (values, old) =
            (self.code.temporary_like("values", value, &axes), self.code.temporary_like("old", value, &axes));
        self.code.fill(&values, value, mask.as_ref());
        self.tend_each(Tending::Deepen, &values, None, mask.as_ref());
        self.code.fill(&old, target, mask.as_ref());
        self.code.fill(target, &values, mask.as_ref());
        self.tend_each(Tending::freeing(), &old, None, mask.as_ref());
    }

    /// Where a statement keeps the values of a type that one part of it makes, if they own storage.
    pub fn pool_for(&mut self, ty: Type) -> Option<Pool> {
        let pool = self.symbols.owns_storage(ty).then(|| self.code.pool(ty.bytes()))?;
        let latest = self.code.at("result", ty, pool.latest());
        let (dispose, ()) = self.capture(|this| this.tend_whole(Tending::freeing(), latest, None));
        self.code.drain_after_statement(&pool, dispose);
        Some(pool)
    }

    /// A type's own routine, which is made at its first need.
    pub fn routine_of(&mut self, tending: &Tending, ty: Type) -> Option<Callee> {
        let (verb, is_needed) = match tending {
            Tending::Initialise => ("initialise", self.symbols.default_of(ty).is_some()),
            Tending::Deepen => ("deepen", self.symbols.owns_storage(ty)),
            Tending::Destroy(_) => ("destroy", self.symbols.needs_destroying(ty)),
        };
        is_needed.then(|| self.generated(verb, ty, |this| this.routine_body(tending, ty)))
    }

    fn routine_body(&mut self, tending: &Tending, ty: Type) {
        let unit = &mut self.code.unit;
        let mut parameter = |var: Var| {
            unit.params.push(unit.vars.push(var));
            unit.params[unit.params.len() - 1]
        };
        let dims = vec![Dim { lower: Expr::long(1), upper: None }];
        let values = parameter(Var { dims, storage: Storage::Dummy, ..Var::temporary("values", ty) });
        let mut by_value = |name, ty| {
            Expr::load(ty, Place::of(parameter(Var { storage: Storage::Value, ..Var::temporary(name, ty) })))
        };
        let count = by_value("count", Type::LONG);
        let how = matches!(tending, Tending::Destroy(_)).then(|| by_value("how", Type::INT));
        let index = self.code.unit.new_temporary("index", Type::LONG);
        let record = Place::element(values, vec![self.code.unit.load(index)]);
        let (body, ()): (Block, ()) = self.capture(|this| match (how, this.symbols.default_of(ty)) {
            (Some(how), _) => this.destroy_record(record, how),
            (None, Some(default)) if matches!(tending, Tending::Initialise) => {
                this.fill_array(&this.code.single(record), default)
            }
            _ => this.symbols.components(ty).iter().for_each(|&id| this.deepen_component(&record, id)),
        });
        self.code.emit_loop(index, [Expr::long(1), count, Expr::long(1)], body);
    }

    fn deepen_component(&mut self, record: &Place, id: SymbolId) {
        let own = self.symbols[id].attributes;
        if own.pointer || !(own.allocatable || self.symbols.declared_type(id).is_record()) {
            return;
        }
        let whole = self.component(record.clone(), id);
        let Some(handle) = self.code.handles.get(&whole.var).filter(|_| own.allocatable).cloned() else {
            return self.tend_whole(Tending::Deepen, whole, None);
        };
        self.code.when(handle.dope.is_set(), |code| {
            let bytes =
                code.keep("bytes", build::mul(code.element_count(&whole), code.element_size_of(&handle)));
            let copy = code.new_storage(bytes.clone(), &handle.form.name);
            code.copy_bytes(copy.clone(), handle.dope.base(), bytes);
            code.emit(handle.dope.set_base(copy));
        });
        self.tend_handle(Tending::Deepen, &handle);
    }

    /// Its own final procedure comes first, then its components, and its parent last.
    fn destroy_record(&mut self, record: Place, how: Expr) {
        let (symbols, ty) = (self.symbols, self.code.type_of(&record));
        let derived = symbols.derived(ty).expect("it is a derived type");
        let is = |op, kind| Expr::binary(op, how.clone(), Expr::int(Type::INT, kind));
        let is_elemental =
            |id: &SymbolId| symbols[*id].interface.as_ref().is_some_and(|own| own.is_elemental);
        let for_scalars = derived.finals.iter().min_by_key(|id| is_elemental(id));
        for (kind, id) in
            [(SCALAR, for_scalars), (ELEMENTS, derived.finals.iter().find(|id| is_elemental(id)))]
        {
            let Some(&id) = id else { continue };
            let (callee, args) =
                (Callee::External(symbols[id].linked_name().to_owned()), vec![Arg::Ref(record.clone())]);
            self.code.emit_if(is(BinaryOp::Eq, kind), StmtKind::Call(Call { callee, args, result: None }));
        }
        let (parent, own) = symbols.components(ty).split_at(usize::from(derived.parent.is_some()));
        for &id in own.iter().filter(|&&id| !symbols[id].attributes.pointer) {
            if symbols[id].attributes.allocatable {
                let var = self.component(record.clone(), id).var;
                self.release(&self.code.handles[&var].clone(), is(BinaryOp::Ne, FREE));
            } else if symbols.declared_type(id).is_record() {
                let whole = self.component(record.clone(), id);
                self.tend_whole(Tending::ending(is(BinaryOp::Ne, FREE), symbols[id].rank), whole, None);
            }
        }
        for &id in parent {
            let whole = self.component(record.clone(), id);
            self.tend_whole(Tending::Destroy(how.clone()), whole, None);
        }
    }
}

/// The address of an element that a variable's [`Array`] has given.
pub fn address_of(code: &Builder, element: Value) -> Expr {
    match element {
        Value::Text(text) => code.address_of(text.place().expect("it is stored")),
        number => code.address_of(&record_place(number)),
    }
}
