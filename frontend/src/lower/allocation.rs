//! The statements that give and take storage: `ALLOCATE`, `DEALLOCATE`, `MOVE_ALLOC`, and assignment to an allocatable.

use oxyc_ir::{BinaryOp, Expr, Place, Role, StmtKind, Text, Type, Var, VarId, build, fold};

use super::lowerer::Lowerer;
use super::object::unparenthesised;
use super::ownership::Tending;
use super::packing::copy_elements;
use crate::builder::{Array, Axis, Form, Handle, Varying};
use crate::sema::{self, Allocation, ExprKind};

/// A value that new storage is modelled on.
struct Source {
    array: Array,
    /// What `LBOUND` and `UBOUND` give.
    bounds: Vec<(Expr, Expr)>,
    /// Of one element.
    size: Expr,
    /// Of its type, if that is wanted.
    table: Option<Expr>,
}

fn bounds_of(array: &Array) -> Vec<(Expr, Expr)> {
    array.axes.iter().map(|axis| (axis.origin.clone(), axis.last())).collect()
}

/// Whether operators alone lead from all of an array to a value, which so has its shape.
fn has_operand(value: &sema::Expr, array: sema::SymbolId) -> bool {
    match &value.kind {
        ExprKind::Operation(_, operands) => operands.iter().any(|operand| has_operand(operand, array)),
        _ => value.rank > 0 && value.as_whole().is_some_and(|whole| whole.symbol == array),
    }
}

impl Lowerer<'_> {
    /// If it `is_typed`, its elements are stored and its table is known.
    fn source_of(&mut self, value: &sema::Expr, is_typed: bool) -> Source {
        let (array, size, table) = if is_typed {
            let object = self.object(unparenthesised(value));
            let table = self.table_of(&object);
            (self.code.whole(Place::of(object.view).at(value.span)), object.size, Some(table))
        } else {
            let array = self.array(value);
            (array.clone(), array.element_bytes(), None)
        };
        let has_own = match &value.kind {
            ExprKind::Designator(variable) => variable.has_own_bounds(),
            kind => matches!(kind, ExprKind::ConstantArray(_)),
        };
        let usual = |axis: &Axis| (Expr::long(1), axis.extent());
        let bounds = if has_own { bounds_of(&array) } else { array.axes.iter().map(usual).collect() };
        let (size, table) = (self.code.keep("size", size), table.map(|table| self.code.keep("table", table)));
        Source { array, bounds, size, table }
    }

    /// The size of the elements that a handle gets for a model of some size.
    fn size_for(&self, handle: &Handle, model: Expr) -> Expr {
        if handle.size.is_some() { model } else { self.code.element_size(handle.var) }
    }

    /// Gives new storage a value.
    fn copy_into(&mut self, handle: &Handle, source: &Source) {
        let whole = Place::of(handle.var).at(self.code.span);
        let target = self.code.whole(whole.clone());
        self.code.common_axes(&[&target, &source.array]);
        if handle.table.is_none() {
            self.code.fill(&target, &source.array, None);
        } else {
            copy_elements(&mut self.code, &target, &source.array, &source.size);
        }
        self.tend_whole(Tending::Deepen, whole, handle.read_table());
    }

    /// Gives a copy of a value to a handle that has no storage.
    fn allocate_copy(&mut self, handle: &Handle, source: &Source) {
        self.code.allocate(handle, self.size_for(handle, source.size.clone()), &source.bounds, None);
        self.code.set_dynamic(handle, source.size.clone(), source.table.clone());
        self.copy_into(handle, source);
    }

    /// The same, for a value that has the handle's rank.
    pub fn allocate_as(&mut self, handle: &Handle, value: &sema::Expr) {
        let source = self.source_of(value, handle.table.is_some());
        self.allocate_copy(handle, &source);
    }

    /// The same, for one that has been evaluated.
    pub fn allocate_with(&mut self, handle: &Handle, array: Array) {
        let size = self.code.keep("size", array.element_bytes());
        let bounds = array.axes.iter().map(|axis| (Expr::long(1), axis.extent())).collect();
        self.allocate_copy(handle, &Source { array, bounds, size, table: None });
    }

    /// A copy of a value that is no string, which owns its storage until the statement ends.
    pub fn clone_of(&mut self, value: &sema::Expr) -> Handle {
        let varying = Varying::of(self.symbols.is_polymorphic(value), false);
        let (name, ty, rank) = ("copy".to_owned(), value.ty, value.rank);
        let handle = self.temporary_handle(Form {
            name,
            role: Role::Allocatable,
            ty,
            rank,
            has_assumed_rank: false,
            length: None,
            varying,
            is_packed: true,
            is_aimed: false,
        });
        self.allocate_as(&handle, value);
        handle
    }

    /// An allocatable that has no storage here, and is freed after the statement.
    pub fn temporary_handle(&mut self, form: Form) -> Handle {
        let handle = self.code.new_handle(form);
        let (release, ()) = self.capture(|this| this.release(&handle, Expr::bool(false)));
        self.code.block.extend(release.clone());
        self.code.around_statement(|code| code.nullify(&handle), release);
        handle
    }

    /// Whether an assignment may give its variable new storage.
    pub fn may_reallocate(&self, target: &sema::Expr, value: &sema::Expr) -> bool {
        let own = self.symbols.attributes_of(target);
        let keeps_shape = || {
            let is_plain = !(target.ty.is_record() || self.code.options.flags.check);
            is_plain && target.as_whole().is_some_and(|whole| has_operand(value, whole.symbol))
        };
        own.allocatable
            && (own.polymorphic || own.deferred_length || value.rank == target.rank && !keeps_shape())
    }

    /// Storage that fits the value is kept, since a pointer may lead to it.
    pub fn reassign(&mut self, target: &sema::Expr, value: &sema::Expr) {
        let mut source = self.source_of(value, self.symbols.is_polymorphic(target));
        let handle = self.steady_handle(target);
        if handle.size.is_none() && self.symbols.has_assigned_component(target.ty) {
            return self.reassign_components(&handle, &source);
        }
        if handle.size.is_none() && !self.symbols.owns_storage(target.ty) {
            return self.code.reallocate(&handle, &source.array, &source.bounds);
        }
        let whole = Place::of(handle.var).at(target.span);
        if value.rank < target.rank {
            source.bounds = bounds_of(&self.code.whole(whole.clone()));
        }
        let new = self.code.new_handle(Form { is_aimed: false, ..handle.form.clone() });
        self.code.nullify(&new);
        self.allocate_copy(&new, &source);
        let code = &mut self.code;
        let (size, copy) = (code.element_size_of(&new), code.whole(Place::of(new.var)));
        let is_other = fold::binary(BinaryOp::Ne, code.element_size_of(&handle), size.clone());
        let is_unfit = build::any([code.is_unfit(&handle, &copy), is_other]);
        self.tend_handle(Tending::freeing(), &handle);
        let code = &mut self.code;
        let replace = code.capture(|code| {
            code.emit_all([handle.dope.release(), handle.dope.move_from(&new.dope)].concat())
        });
        let keep = code.capture(|code| {
            code.copy_bytes(handle.dope.base(), new.dope.base(), build::mul(copy.size(), &size));
            code.emit_all(new.dope.release());
        });
        code.emit(StmtKind::If(is_unfit, replace, keep));
        code.set_dynamic(&handle, size, new.read_table());
    }

    /// The components' own assignments need a variable that has its shape, and a value.
    fn reassign_components(&mut self, handle: &Handle, source: &Source) {
        let copy = self.temporary_handle(Form { is_aimed: false, ..handle.form.clone() });
        self.allocate_copy(&copy, source);
        let [target, value] =
            [handle, &copy].map(|each| self.code.whole(Place::of(each.var).at(self.code.span)));
        let (renew, ()) = self.capture(|this| {
            this.release(handle, Expr::bool(false));
            this.code.allocate(handle, source.size.clone(), &bounds_of(&value), None);
            this.tend_whole(Tending::Initialise, Place::of(handle.var), None);
        });
        self.code.when(self.code.is_unfit(handle, &value), |code| code.block.extend(renew));
        self.assign_owners(&target, &value, None);
    }

    /// That of a variable or a component, found with subscripts that the statement does not change.
    pub fn steady_handle(&mut self, whole: &sema::Expr) -> Handle {
        let part = whole.designator().expect("it is a variable");
        let Some(parent) = &part.parent else { return self.handle(part.symbol) };
        let record = self.steady_record(parent);
        let var = self.component(record, part.symbol).var;
        self.code.handles[&var].clone()
    }

    /// The one that gives up its storage may lie in what the other has.
    pub fn move_alloc(&mut self, [from, to]: &[sema::Expr; 2]) {
        let (from, to) = (self.steady_handle(from), self.steady_handle(to));
        let (object, held) = (self.object_in(&from), self.code.new_dope("moved", from.form.described()));
        let table =
            to.table.as_ref().map(|_| self.table_of(&object)).map(|table| self.code.keep("table", table));
        let size = self.code.keep("size", object.size);
        self.code.emit_all(held.move_from(&from.dope));
        self.release(&to, Expr::bool(true));
        self.code.set_dynamic(&to, size, table);
        self.code.emit_all(to.dope.move_from(&held));
    }

    /// `ALLOCATE` if it `gives` storage, or else `DEALLOCATE`.
    pub fn allocation(&mut self, allocation: &Allocation, gives: bool) {
        let status = allocation.status.as_ref().map(|_| self.code.unit.new_temporary("status", Type::INT));
        status.into_iter().for_each(|status| self.code.set(status, fold::zero(Type::INT)));
        let is_typed = allocation.objects.iter().any(|(object, _)| self.symbols.is_polymorphic(object));
        let source = allocation.model.as_ref().map(|(model, _)| self.source_of(model, is_typed));
        for (object, written) in &allocation.objects {
            let (step, ()) = self.capture(|this| match gives {
                true => this.allocate_one(allocation, object, written, source.as_ref(), status),
                false => this.deallocate_one(object, status),
            });
            self.code.when(self.is_well(status), |code| code.block.extend(step));
        }
        let Some((variable, status)) = allocation.status.as_ref().zip(status) else { return };
        let place = self.variable(variable);
        self.code.store(place, self.code.unit.load(status));
        if let Some(message) = &allocation.message {
            let (message, said) =
                (self.text(message), if gives { CANNOT_ALLOCATE } else { CANNOT_DEALLOCATE });
            let has_failed = fold::not(self.is_well(Some(status)));
            self.code.when(has_failed, |code| code.assign_text(message, Text::Literal(said.into())));
        }
    }

    fn is_well(&self, status: Option<VarId>) -> Expr {
        let is_zero = |status| Expr::binary(BinaryOp::Eq, self.code.unit.load(status), fold::zero(Type::INT));
        status.map_or(Expr::bool(true), is_zero)
    }

    fn allocate_one(
        &mut self,
        allocation: &Allocation,
        object: &sema::Expr,
        written: &[[sema::Expr; 2]],
        source: Option<&Source>,
        status: Option<VarId>,
    ) {
        let bounds = match source {
            Some(source) if written.is_empty() => source.bounds.clone(),
            _ => written.iter().map(|[lower, upper]| (self.number(lower), self.number(upper))).collect(),
        };
        let handle = self.steady_handle(object);
        let (ty, length) =
            allocation.ty.as_ref().map_or((object.ty, None), |(ty, length)| (*ty, length.as_ref()));
        let size = match (source, length) {
            (Some(source), _) => source.size.clone(),
            (None, Some(length)) => {
                let length = fold::count(Expr::long(1), self.number(length));
                self.code.keep("length", length)
            }
            (None, None) => Expr::long(ty.bytes() as i64),
        };
        let table = handle
            .table
            .as_ref()
            .map(|_| source.and_then(|source| source.table.clone()).unwrap_or_else(|| self.table(ty)));
        let source = source.filter(|_| allocation.model.as_ref().is_some_and(|&(_, is_copied)| is_copied));
        let mut new = handle.clone();
        if self.symbols.attributes_of(object).pointer {
            // What it points to now may give the bounds or the value.
            new = self.code.new_handle(Form { is_packed: true, is_aimed: false, ..handle.form.clone() });
            let Var { span, distribution, .. } = self.code.unit.vars[handle.var].clone();
            (self.code.unit.vars[new.var].span, self.code.unit.vars[new.var].distribution) =
                (span, distribution);
            self.code.nullify(&new);
        }
        self.code.allocate(&new, self.size_for(&new, size.clone()), &bounds, status);
        let (fill, ()) = self.capture(|this| {
            this.code.set_dynamic(&new, size, table);
            match source {
                Some(source) => this.copy_into(&new, source),
                None => this.tend_whole(Tending::Initialise, Place::of(new.var), new.read_table()),
            }
            if new.var != handle.var {
                this.point(&handle, &this.object_in(&new));
            }
        });
        self.code.when(self.is_well(status), |code| code.block.extend(fill));
    }

    fn deallocate_one(&mut self, object: &sema::Expr, status: Option<VarId>) {
        let (handle, at) = (self.steady_handle(object), self.code.sources.location(self.code.span));
        if !self.symbols.attributes_of(object).pointer {
            self.tend_handle(Tending::Destroy(Expr::bool(true)), &handle);
            return self.code.emit_all(handle.dope.deallocate(status, &at, &handle.form.name));
        }
        // The pointer may lie in what is freed.
        let old = self.code.new_handle(handle.form.clone());
        self.point(&old, &self.object_in(&handle));
        self.tend_handle(Tending::Destroy(Expr::bool(true)), &old);
        self.code.nullify(&handle);
        self.code.emit_all(old.dope.deallocate(status, &at, &handle.form.name));
    }
}

/// What gfortran gives `ERRMSG=`, whatever the cause.
const CANNOT_ALLOCATE: &str = "Attempt to allocate an allocated object";
const CANNOT_DEALLOCATE: &str = "Attempt to deallocate an unallocated object";
