//! The results of functions that are arrays, allocatables or pointers.
//!
//! The caller passes a handle before all other arguments. As in gfortran, a scalar that needs only its address is
//! returned by value, and a deferred length has a parameter of its own.

use oxyc_ir::{Arg, Call, Dim, Expr, Place, Stmt, StmtKind, Type, Var, VarId, visit};

use super::lowerer::Lowerer;
use crate::builder::{Array, Axis, Form, Handle, Varying, difference, handle_words};
use crate::sema::{self, ExprKind, SymbolId};

/// A result of no more elements is better off in a temporary, which can be kept in registers.
const SMALL_RESULT: i64 = 64;

impl Lowerer<'_> {
    /// Or as the one word that it is.
    pub fn is_returned_by_address(&self, result: SymbolId) -> bool {
        let (symbol, own) = (&self.symbols[result], self.symbols[result].attributes);
        let is_plain = |ty| {
            if own.described {
                !own.polymorphic && ty != Type::Char
            } else {
                self.symbols.layouts.is_word(ty)
            }
        };
        own.result && symbol.rank == 0 && is_plain(self.symbols.declared_type(result))
    }

    /// What the function in hand does last, if its result goes back in that way.
    pub fn return_address(&mut self) {
        let results = self.source.entries.iter().filter_map(|entry| entry.result);
        for result in results.filter(|&result| self.is_returned_by_address(result)).collect::<Vec<_>>() {
            let address = if self.symbols[result].attributes.described {
                self.handle(result).dope.base()
            } else {
                let record = Place::of(self.var(result));
                self.code.read(self.code.only_word(record).expect("it is one word")).number()
            };
            self.code.set(self.code.unit.result.expect("it has been made"), address);
        }
    }

    /// The value of a call that is an array.
    pub fn array_call(
        &mut self,
        source: &sema::Call,
        value: &sema::Expr,
        length: Option<&sema::Expr>,
    ) -> Array {
        if self.is_elemental_call(source) {
            return self.elemental_function(source, value.ty, length);
        }
        let result = source.result(self.symbols).expect("it is a function");
        if self.symbols[result].attributes.is_movable() || self.symbols.owns_storage(value.ty) {
            let var = self.result_handle(source, length).var;
            return self.code.whole(Place::of(var).at(value.span));
        }
        let call = self.call(source);
        let (length, axes) =
            (self.result_length(source, &call, length), self.result_axes(source, &call, result));
        let array = self.code.temporary("result", value.ty, length.clone(), &axes);
        self.call_over(array.variable().var, Form { length, ..self.form(result) }, call);
        array
    }

    /// Makes a call whose result is to lie where a variable does.
    fn call_over(&mut self, variable: VarId, form: Form, call: Call) {
        let handle = self.code.new_handle(form);
        let fields = handle.dope.associate(&mut self.code.unit, variable);
        self.code.emit_all(fields);
        self.call_into(&handle, call);
    }

    /// The call in `a = f(x)`, if `f` has an array of explicit shape, and can reach `a` only through its arguments.
    pub fn may_fill<'e>(&self, target: &sema::Expr, value: &'e sema::Expr) -> Option<&'e sema::Call> {
        let (ExprKind::Call(call, None), ExprKind::Designator(variable)) = (&value.kind, &target.kind) else {
            return None;
        };
        let (id, symbol) = (variable.symbol, &self.symbols[variable.symbol]);
        let own = symbol.attributes;
        let is_shared =
            own.target || own.pointer || own.global || own.in_common || own.equivalenced || own.associate;
        let is_framed = |(_, each): (_, &sema::Symbol)| each.attributes.framed && each.captures.contains(&id);
        let is_own = match symbol.variable()?.storage {
            sema::Storage::Local | sema::Storage::Automatic => true,
            sema::Storage::Static => !self.source.is_recursive,
            sema::Storage::Dummy => own.result || own.intent == Some(sema::Intent::Out),
            sema::Storage::Area(..) | sema::Storage::Pointee(_) => false,
        };
        let suits = value.rank > 0
            && value.ty.is_value()
            && !(self.in_forall || self.code.options.flags.check)
            && !self.is_elemental_call(call)
            && !self.symbols[call.result(self.symbols)?].attributes.is_movable()
            && variable.parent.is_none()
            && !(variable.has_vector() || own.polymorphic || is_shared)
            && is_own
            && self.symbols.unit_of(symbol.scope) == self.source.scope
            && !self.symbols.members(self.source.scope).any(is_framed);
        suits.then_some(call)
    }

    /// Has that function fill the variable itself, unless the arguments mention it.
    pub fn assign_result(&mut self, target: &sema::Expr, source: &sema::Call, value: &sema::Expr) {
        let (result, variable) =
            (source.result(self.symbols).expect("it is a function"), self.assigned_variable(target));
        let (mut steps, (call, axes)) = self.capture(|this| {
            let call = this.call(source);
            let axes = this.result_axes(source, &call, result);
            (call, axes)
        });
        steps.push(Stmt::new(self.code.span, StmtKind::Call(call.clone())));
        let size = axes.iter().try_fold(1, |size: i64, axis| size.checked_mul(axis.count.as_int()?));
        let is_copied = size.is_some_and(|size| size <= SMALL_RESULT) || self.mentions(&steps, variable);
        steps.pop();
        self.code.block.extend(steps);
        let bounds: Vec<_> = axes.iter().map(|axis| (Expr::long(1), axis.extent())).collect();
        let handle = self.symbols.attributes_of(target).allocatable.then(|| self.handle_of(target));
        if is_copied {
            let array = self.code.temporary("result", value.ty, None, &axes);
            self.call_over(array.variable().var, self.form(result), call);
            return match handle {
                Some(handle) => self.code.reallocate(&handle, &array, &bounds),
                None => {
                    let target = self.array(target);
                    self.code.assign_array(variable, &target, &array, None)
                }
            };
        }
        if let Some(handle) = handle {
            let is_unfit = self.code.has_other_shape(&handle, &axes);
            self.code.renew(&handle, is_unfit, &bounds);
        }
        let target = self.array(target);
        let view = self.code.view(&target).expect("it has no vector subscript");
        self.call_over(view, self.form(result), call);
    }

    /// Whether some code names a variable, its handle, or what may share its storage.
    fn mentions(&self, block: &[Stmt], variable: VarId) -> bool {
        let (unit, mut found) = (&self.code.unit, false);
        let handle = self.code.handles.get(&variable).map(|handle| handle.dope.place.var);
        let is_it = |var| Some(var) == handle || self.code.may_overlap(var, variable);
        let mut note = |var| found |= is_it(var) || unit.inputs_of(var).into_iter().any(is_it);
        visit::stmts(block, &mut |stmt| {
            visit::parts(stmt).into_iter().for_each(|part| visit::vars(part, &mut note))
        });
        found
    }

    /// Makes a call whose result has a handle. What that owns is freed after the statement.
    pub fn result_handle(&mut self, source: &sema::Call, length: Option<&sema::Expr>) -> Handle {
        let result = source.result(self.symbols).expect("it is a function");
        let (own, call) = (self.symbols[result].attributes, self.call(source));
        let length = self.result_length(source, &call, length);
        let form = Form { length, is_aimed: own.pointer, is_packed: !own.pointer, ..self.form(result) };
        let handle = if own.pointer {
            self.code.new_handle(form)
        } else if own.polymorphic || self.symbols.owns_storage(form.ty) {
            self.pooled_handle(form)
        } else {
            self.temporary_handle(form)
        };
        if !own.is_movable() {
            let axes = self.result_axes(source, &call, result);
            let bounds: Vec<_> = axes.iter().map(|axis| (axis.origin.clone(), axis.last())).collect();
            self.code.allocate(&handle, self.code.element_size(handle.var), &bounds, None);
        }
        if self.is_returned_by_address(result) {
            let address = self.code.call_for(&handle.form.name, call, Type::LONG, None, None).number();
            self.code.emit(handle.dope.set_base(address));
        } else {
            self.call_into(&handle, call);
        }
        handle
    }

    /// A new one each time that this code runs, since the statement may still borrow from the one before.
    pub fn pooled_handle(&mut self, form: Form) -> Handle {
        let pool = self.code.pool(8 * handle_words(form.rank, form.varying) as u64);
        let words = self.code.words_at(&form, pool.latest());
        let handle = self.code.handle_at(form, words);
        let (dispose, ()) = self.capture(|this| this.release(&handle, Expr::bool(false)));
        self.code.drain_after_statement(&pool, dispose);
        self.code.grow_pool(&pool);
        handle
    }

    fn call_into(&mut self, handle: &Handle, mut call: Call) {
        let first = match handle.size.clone().filter(|_| handle.form.varying == Varying::Length) {
            Some(length) => vec![Arg::Ref(handle.dope.place.clone()), Arg::Ref(length)],
            None => vec![self.code.handle_argument(handle, self.code.hidden_length(handle), None)],
        };
        call.args.splice(..0, first);
        self.code.emit_call(call);
    }

    pub fn result_length(
        &mut self,
        source: &sema::Call,
        call: &Call,
        length: Option<&sema::Expr>,
    ) -> Option<Expr> {
        let length = length.map(|length| self.as_callee(source, call, |this| this.number(length)))?;
        Some(self.code.keep("length", oxyc_ir::fold::convert(length, Type::LONG)))
    }

    /// Evaluates the bounds that a function declares.
    fn result_axes(&mut self, source: &sema::Call, call: &Call, result: SymbolId) -> Vec<Axis> {
        let dims = &self.symbols[result].variable().expect("it is a variable").dims;
        self.as_callee(source, call, |this| {
            let axis = |dim: &sema::Dim| {
                let [lower, upper] =
                    [&dim.lower, dim.upper.as_ref().expect("it has a size")].map(|bound| this.number(bound));
                Axis::of(this.code.keep("extent", difference(&upper, &lower, 1)))
            };
            dims.iter().map(axis).collect()
        })
    }

    /// Runs a step in which the callee's dummies stand for the arguments, as in the bounds and length of its result.
    pub fn as_callee<T>(&mut self, source: &sema::Call, call: &Call, step: impl FnOnce(&mut Self) -> T) -> T {
        let dummies = source.interface(self.symbols).into_iter().flat_map(|interface| &interface.dummies);
        let outer = (self.values.clone(), self.arguments.clone());
        for (&dummy, arg) in dummies.flatten().zip(&call.args) {
            let symbol = &self.symbols[dummy];
            let is_counted = symbol.attributes.ucs4 && !symbol.attributes.deferred_length;
            let arg = if is_counted { self.code.counted_in_bytes(arg.clone()) } else { arg.clone() };
            self.arguments.insert(dummy, arg.clone());
            let Some(variable) = symbol.variable() else { continue };
            let value = match arg {
                _ if symbol.rank > 0 || symbol.attributes.described => continue,
                Arg::Ref(place) => Expr::load(variable.ty, place).into(),
                Arg::Temp(number) | Arg::Value(number) => number.into(),
                Arg::Text(text) => match variable.length.as_ref().and_then(sema::Expr::as_int) {
                    Some(length) => self.code.slice(text, Expr::long(1), Expr::long(length)).into(),
                    None => text.into(),
                },
                _ => continue,
            };
            self.values.insert(dummy, value);
        }
        let result = step(self);
        (self.values, self.arguments) = outer;
        result
    }

    /// A variable that is to the caller what a dummy will be to the callee.
    pub fn stand_in(&mut self, dummy: SymbolId, arg: Arg) -> VarId {
        let (symbol, mut form) = (&self.symbols[dummy], self.form(dummy));
        let variable = symbol.variable().expect("it is a variable");
        let address = match &arg {
            Arg::Temp(value) | Arg::Value(value) => {
                let copy = self.code.unit.new_temporary(&form.name, value.ty);
                self.code.set(copy, value.clone());
                self.code.unit.descriptor(copy).base()
            }
            Arg::Text(text) => self.code.text_address(text.clone()),
            _ => arg.place().map_or(Expr::long(0), |place| self.code.address_of(place)),
        };
        let hidden = if let Arg::Text(text) = &arg { Some(self.code.text_length(text)) } else { None };
        let declared = variable.dims.iter().filter(|_| !symbol.attributes.has_deferred_shape());
        let lowers: Vec<_> = declared.map(|dim| self.number(&dim.lower)).collect();
        let size = hidden.clone().filter(|_| form.varying == Varying::Length);
        form.length = form.length.or(hidden);
        if !symbol.attributes.described || symbol.attributes.explicit_shape {
            let address = if symbol.attributes.described { self.code.word_at(address) } else { address };
            let dim = |(dim, lower): (&sema::Dim, Expr)| Dim {
                lower,
                upper: dim.upper.as_ref().map(|upper| self.number(upper)),
            };
            let dims = variable.dims.iter().zip(lowers).map(dim).collect();
            return self.code.unit.vars.push(Var::at(&form.name, form.ty, form.length, dims, address));
        }
        let code = &mut self.code;
        let (words, size) = (code.words_at(&form, address), size.map(|at| code.at("length", Type::LONG, at)));
        let var = code.unit.new_temporary(&form.name, form.ty);
        self.carriers.insert(var, vec![words.var]);
        code.lay(var, form, words, size);
        code.unit.vars[var] = code.unit.vars[var].clone().rebase(lowers);
        var
    }
}
