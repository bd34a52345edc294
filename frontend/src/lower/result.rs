//! The results of functions that are arrays, allocatables or pointers.
//!
//! The caller passes a handle before all other arguments. As in gfortran, a scalar that needs only its address is
//! returned by value, and a deferred length has a parameter of its own.

use oxyc_ir::{Arg, Call, Dim, Expr, Place, Type, Var, VarId};

use super::lowerer::Lowerer;
use crate::builder::{Array, Axis, Form, Handle, Varying, difference, handle_words};
use crate::sema::{self, SymbolId};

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
        let handle = self.code.new_handle(Form { length, ..self.form(result) });
        let fields = handle.dope.associate(&mut self.code.unit, array.variable().var);
        self.code.emit_all(fields);
        self.call_into(&handle, call);
        array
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
            self.arguments.insert(dummy, arg.clone());
            let Some(variable) = symbol.variable() else { continue };
            let value = match arg.clone() {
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
