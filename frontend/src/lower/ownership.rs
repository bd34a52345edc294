//! Values that own storage through allocatable components, or that have final procedures.
//!
//! The builder copies a record bit by bit, so its temporaries only borrow what their values own. A copy that is to last
//! is then *deepened*: each allocatable in it gets storage of its own. What is overwritten or ends is *destroyed*.
//! Each type that needs it has a routine for each of these, which takes an array of values.

use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Dim, Duty, Expr, Place, StmtKind, Storage, Type, Var, VarId, build,
    fold,
};

use super::lowerer::Lowerer;
use crate::builder::{Array, Builder, Handle, Pool, Value, record_place};
use crate::sema::{self, SymbolId};

#[derive(Clone)]
pub enum Tending {
    /// Gives components their default values.
    Initialise,
    Deepen,
    /// With whether final procedures are called.
    Destroy(Expr),
}

impl Tending {
    pub fn freeing() -> Tending {
        Tending::Destroy(Expr::bool(false))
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

/// The parameters of the routine that destroys.
pub struct Doomed {
    pub values: VarId,
    pub count: Expr,
    /// That of the variable which ends, or [`Duty::ONLY_FREED`].
    pub rank: Expr,
    pub extents: VarId,
}

/// A call of such a routine, which is made only if the condition holds.
struct Routine {
    callee: Callee,
    condition: Expr,
    finalises: Option<Expr>,
}

impl Routine {
    /// For an array with these extents, of which so many are in use.
    fn call(&self, code: &mut Builder, first: Place, extents: &[Expr], rank: Expr) {
        let count = extents
            .iter()
            .fold(Expr::long(1), |count, extent| fold::binary(BinaryOp::Mul, count, extent.clone()));
        let mut args = vec![Arg::Ref(first), Arg::Value(count.clone())];
        if let Some(finalises) = &self.finalises {
            let shape = if extents.len() > 1 && *finalises != Expr::bool(false) {
                let extents: Vec<_> =
                    extents.iter().map(|extent| code.scalar(extent.clone().into())).collect();
                Arg::Ref(code.joined_arrays(Type::LONG, None, &extents).variable())
            } else {
                Arg::Temp(count)
            };
            args.extend([
                Arg::Value(fold::select(finalises.clone(), rank, Expr::long(Duty::ONLY_FREED))),
                shape,
            ]);
        }
        let call = Call { callee: self.callee.clone(), args, result: None };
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
            finalises: if let Tending::Destroy(finalises) = tending { Some(finalises) } else { None },
        })
    }

    /// Of all of a variable or a component, whose elements lie one after another.
    pub fn tend_whole(&mut self, tending: Tending, whole: Place, table: Option<Expr>) {
        let Some(routine) = self.routine(tending, self.code.type_of(&whole), table) else { return };
        let selected = self.code.layouts.records.selected(self.code.unit.vars[whole.var].ty, &whole);
        let dims = whole.subscripts().len()..self.code.unit.vars[whole.var].dims.len();
        let extents: Vec<_> = match selected.last() {
            Some((component, [])) => component.extents().map(|extent| Expr::long(extent as i64)).collect(),
            Some(_) => Vec::new(),
            None => dims.map(|dim| self.code.extent(whole.var, dim)).collect(),
        };
        let rank =
            if whole.is_whole() { self.code.rank_of(whole.var) } else { Expr::long(extents.len() as i64) };
        routine.call(&mut self.code, whole, &extents, rank);
    }

    /// Of the elements of any variable.
    pub fn tend_each(&mut self, tending: Tending, array: &Array, table: Option<Expr>, mask: Option<&Array>) {
        let Some(routine) = self.routine(tending, array.ty, table) else { return };
        self.code.for_each(&array.axes, |code, at| {
            code.masked(mask, at, |code| {
                let element = record_place(array.at(code, at));
                routine.call(code, element, &[], Expr::long(0));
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
        self.tend_handle(Tending::Destroy(finalises), handle);
        self.code.emit_all(handle.dope.release());
    }

    /// Assigns records that own storage, or whose components have assignments of their own.
    /// The value may be, or be owned by, any part of the variable.
    pub fn assign_owners(&mut self, target: &Array, value: &Array, mask: Option<&Array>) {
        let axes = self.code.common_axes(&[target, value].into_iter().chain(mask).collect::<Vec<_>>());
        let mask = mask.map(|mask| self.code.copy_of(mask));
        let (values, old) =
            (self.code.temporary_like("values", value, &axes), self.code.temporary_like("old", value, &axes));
        self.code.fill(&values, value, mask.as_ref());
        self.tend_each(Tending::Deepen, &values, None, mask.as_ref());
        self.assign_components(target, &values, mask.as_ref());
        self.code.fill(&old, target, mask.as_ref());
        self.code.fill(target, &values, mask.as_ref());
        self.tend_each(Tending::freeing(), &old, None, mask.as_ref());
    }

    /// Whether a value is a function's result, whose storage the variable can take over.
    pub fn is_spent_result(&self, target: &sema::Expr, value: &sema::Expr) -> bool {
        matches!(value.kind, sema::ExprKind::Call(..))
            && value.ty == target.ty
            && !self.symbols.attributes_of(value).described
            && self.symbols.owns_storage(value.ty)
            && !self.symbols.has_assigned_component(value.ty)
    }

    /// The old value takes the result's place, and so is freed after the statement.
    pub fn take_result(&mut self, target: &sema::Expr, value: &sema::Expr) {
        let (result, target) = (record_place(self.value(value)), self.steady_record(target));
        let [result, target] = [result, target].map(|place| self.code.single(place));
        let old = self.code.copy_of(&target);
        self.code.fill(&target, &result, None);
        self.code.fill(&result, &old, None);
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
        let (unit, derived) = (&mut self.code.unit, self.symbols.derived(ty));
        unit.duty = match tending {
            Tending::Initialise => None,
            Tending::Deepen => Some(Duty::Deepens),
            Tending::Destroy(_) if derived.is_some_and(|own| own.finals.is_empty()) => Some(Duty::Frees),
            Tending::Destroy(_) => Some(Duty::Finalises),
        };
        let mut parameter = |var: Var| {
            unit.params.push(unit.vars.push(var));
            unit.params[unit.params.len() - 1]
        };
        let dims = vec![Dim { lower: Expr::long(1), upper: None }];
        let array =
            |name, ty| Var { dims: dims.clone(), storage: Storage::Dummy, ..Var::temporary(name, ty) };
        let number = |name| Var { storage: Storage::Value, ..Var::temporary(name, Type::LONG) };
        let values = parameter(array("values", ty));
        let count = Expr::load(Type::LONG, Place::of(parameter(number("count"))));
        if matches!(tending, Tending::Destroy(_)) {
            let rank = Expr::load(Type::LONG, Place::of(parameter(number("rank"))));
            let extents = parameter(array("extents", Type::LONG));
            return self.destroy(&Doomed { values, count, rank, extents }, ty);
        }
        let index = self.code.unit.new_temporary("index", Type::LONG);
        let record = Place::element(values, vec![self.code.unit.load(index)]);
        let (body, ()): (Block, ()) = self.capture(|this| match this.symbols.default_of(ty) {
            Some(default) if matches!(tending, Tending::Initialise) => {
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
            let copy = code.copied_bytes(handle.dope.base(), bytes, &handle.form.name);
            code.emit(handle.dope.set_base(copy));
        });
        self.tend_handle(Tending::Deepen, &handle);
    }
}

/// The address of an element that a variable's [`Array`] has given.
pub fn address_of(code: &Builder, element: Value) -> Expr {
    match element {
        Value::Text(text) => code.address_of(text.place().expect("it is stored")),
        number => code.address_of(&record_place(number)),
    }
}
