//! Arguments that go with a handle, and those that may be absent.

use oxyc_ir::limits::RANK;
use oxyc_ir::{Arg, Block, Dim, Dope, Expr, Place, Role, Storage, Type, Var, VarId, build};

use super::c_descriptor;
use super::lowerer::Lowerer;
use crate::builder::{Form, Handle, Object, Varying};
use crate::sema::{self, Attributes, ExprKind, Intent, SymbolId};

impl Lowerer<'_> {
    /// Of all of a variable or a component that may be absent or have no storage.
    pub fn is_there(&mut self, value: &sema::Expr) -> Option<Expr> {
        let has_call = |part: &sema::Expr| matches!(part.kind, ExprKind::Call(..));
        let own = self.symbols.attributes_of(value);
        let whole = value.designator().filter(|_| value.find(&has_call).is_none())?;
        let present = own.optional.then(|| self.is_present(whole.symbol));
        let is_set = own.is_movable().then(|| self.handle_of(value).dope.is_set());
        match (present, is_set) {
            (Some(present), Some(is_set)) => Some(Expr::select(present, is_set, Expr::bool(false))),
            (present, is_set) => present.or(is_set),
        }
    }

    /// Emits what packs an array for a call, unless the array is absent. Gives what is passed.
    pub fn if_there(&mut self, actual: &sema::Expr, mut pack: Block, start: Place) -> Place {
        let Some(is_there) = self.is_there(actual) else {
            self.code.block.append(&mut pack);
            return start;
        };
        let code = &mut self.code;
        let is_there = code.keep("present", is_there);
        code.when(is_there.clone(), |code| code.block.append(&mut pack));
        let or_zero = |value| Expr::select(is_there.clone(), value, Expr::long(0));
        let length = (actual.ty == Type::Char).then(|| or_zero(code.element_size(start.var)));
        let passed = Var::at("packed", actual.ty, length, Vec::new(), or_zero(code.address_of(&start)));
        let passed = code.unit.vars.push(passed);
        code.selectors.insert(passed, start.var);
        code.hand_copies_to(start.var, passed, Some(is_there));
        Place::of(passed).at(code.span)
    }

    /// A handle of the caller's own, for a dummy and the type of its argument.
    pub fn handle_for(&mut self, dummy: SymbolId) -> Handle {
        self.handle_like(self.form(dummy))
    }

    fn handle_like(&mut self, form: Form) -> Handle {
        let varying = if form.ty == Type::Char { Varying::Length } else { form.varying };
        self.code.new_handle(Form { name: "actual".to_owned(), varying, is_packed: false, ..form })
    }

    /// Whether it is a dummy like `x(:)`, of which any dope says all that there is to know.
    fn is_plain_shape(&self, id: SymbolId) -> bool {
        let (symbol, own) = (&self.symbols[id], self.symbols[id].attributes);
        let is_special = own.is_movable() || own.polymorphic || own.contiguous || own.value || own.copied;
        let starts_at_one = |variable: &sema::Variable| {
            variable.ty != Type::Char && variable.dims.iter().all(|dim| dim.lower.as_int() == Some(1))
        };
        own.dummy
            && own.described
            && symbol.rank > 0
            && !(is_special || own.assumed_rank || own.for_c || own.foreign)
            && symbol.variable().is_some_and(starts_at_one)
    }

    pub fn described_argument(&mut self, dummy: SymbolId, actual: &sema::Expr) -> Arg {
        let (own, whole) = (self.symbols[dummy].attributes, self.symbols.attributes_of(actual));
        let is_alike = (actual.ty, whole.polymorphic, whole.deferred_length)
            == (self.symbols.declared_type(dummy), own.polymorphic, own.deferred_length);
        let is_shared = own.allocatable || own.pointer && whole.pointer;
        let is_handed_on = own.polymorphic
            && !own.is_movable()
            && !whole.is_movable()
            && actual.rank == 0
            && !own.assumed_rank;
        let is_same_shape = actual.as_whole().is_some_and(|whole| {
            self.is_plain_shape(dummy)
                && self.is_plain_shape(whole.symbol)
                && !self.symbols[whole.symbol].attributes.optional
        });
        let has_layout =
            own.assumed_rank == whole.assumed_rank && !own.for_c && !(whole.for_c && whole.optional);
        if is_alike && whole.described && has_layout && (is_shared || is_handed_on || is_same_shape) {
            let handle = self.handle_of(actual);
            // gfortran leaves this to the caller.
            if own.foreign && own.allocatable && own.intent == Some(Intent::Out) {
                let is_there = build::all(self.is_there(actual));
                let (release, ()) = self.capture(|this| this.release(&handle, Expr::bool(true)));
                self.code.when(is_there, |code| code.block.extend(release));
            }
            return self.code.handle_argument(&handle, self.code.hidden_length(&handle), None);
        }
        let is_there = own.optional.then(|| match own.is_movable() {
            true => {
                whole.optional.then(|| self.is_present(actual.designator().expect("it is a dummy").symbol))
            }
            false => self.is_there(actual),
        });
        let is_there = is_there.flatten().map(|test| self.code.keep("present", test));
        let handle = self.handle_for(dummy);
        let descriptor =
            own.for_c.then(|| self.code.unit.vars.push(c_descriptor::variable(handle.form.rank)));
        let is_moved = is_shared && own.intent != Some(Intent::In) && actual.designator().is_some();
        let (steps, back) = self.capture(|this| {
            let (object, mut back) = this.passed_object(own, actual);
            this.point(&handle, &object);
            descriptor
                .into_iter()
                .for_each(|descriptor| this.write_c_descriptor(descriptor, &handle, own, actual.ty));
            if let Some(theirs) = is_moved.then(|| this.steady_handle(actual)) {
                (back, ()) = this.capture(|this| {
                    descriptor.into_iter().for_each(|descriptor| this.read_c_descriptor(descriptor, &handle));
                    this.point(&theirs, &this.object_in(&handle))
                });
                this.code.hold_scalars(&mut back);
            }
            back
        });
        self.code.when(is_there.clone().unwrap_or(Expr::bool(true)), |code| code.block.extend(steps));
        let length = match own.deferred_length {
            true => self.code.hidden_length(&handle),
            false => (handle.form.ty == Type::Char).then(|| self.code.element_size_of(&handle)),
        };
        let arg = match descriptor.map(|descriptor| Dope::new(Place::of(descriptor), 0)) {
            Some(dope) => self.code.handle_argument(&Handle { dope, ..handle }, None, is_there.clone()),
            None => self.code.handle_argument(&handle, length, is_there.clone()),
        };
        if let Some(passed) = arg.place().filter(|_| !back.is_empty()) {
            self.code
                .copies_out
                .push((passed.var, build::guarded(self.code.span, Vec::from_iter(is_there), back)));
        }
        arg
    }

    /// With the code that copies it back, if the dummy needs a contiguous copy.
    fn passed_object(&mut self, dummy: Attributes, actual: &sema::Expr) -> (Object, Block) {
        if matches!(actual.kind, ExprKind::Null) {
            let (length, rank) = ((actual.ty == Type::Char).then(|| Expr::long(0)), actual.rank % RANK);
            let dims = vec![Dim::new(Expr::long(1), Expr::long(0)); rank];
            let view = self.code.unit.vars.push(Var::at("null", actual.ty, length, dims, Expr::long(0)));
            return (
                Object { view, size: self.code.element_size(view), table: Some(Expr::long(0)) },
                Block::new(),
            );
        }
        let is_variable =
            dummy.intent != Some(Intent::In) && actual.designator().is_some_and(|part| !part.has_vector());
        if dummy.explicit_shape {
            let object = self.object(actual);
            let (object, back) = self.packed(object);
            return (object, if is_variable { back } else { Block::new() });
        }
        let is_substring = actual.designator().is_some() && !matches!(actual.kind, ExprKind::Designator(_));
        // gfortran's code takes strides to count whole elements, unless the dummy is a target.
        let is_spaced =
            dummy.foreign && !dummy.target && actual.rank > 0 && self.symbols.may_be_spaced(actual);
        if dummy.polymorphic
            || dummy.is_movable()
            || self.symbols.attributes_of(actual).assumed_rank
            || !(dummy.contiguous || is_substring || is_spaced)
        {
            return (self.object(actual), Block::new());
        }
        let array = self.array(actual);
        let start = self.code.contiguous(&array, is_variable);
        let view = self.code.at_address(&array, self.code.address_of(&start));
        (Object { view, size: array.element_bytes(), table: None }, self.code.copy_back(start.var))
    }

    /// What an internal procedure is given for its host's variable. It holds the bounds that the host sees.
    pub fn lend_described(&mut self, id: SymbolId) -> Arg {
        let (symbol, own) = (&self.symbols[id], self.handle(id));
        if symbol.attributes.is_movable() || symbol.rank == 0 {
            let is_there =
                (symbol.attributes.for_c && symbol.attributes.optional).then(|| self.is_present(id));
            return self.code.handle_argument(&own, self.code.hidden_length(&own), is_there);
        }
        let (handle, is_there) = (
            self.handle_like(Form { role: Role::Pointer, ..self.form(id) }),
            symbol.attributes.optional.then(|| self.is_present(id)),
        );
        let (steps, ()) = self.capture(|this| this.point(&handle, &this.object_in(&own)));
        self.code.when(build::all(is_there.clone()), |code| code.block.extend(steps));
        self.code.handle_argument(&handle, self.code.hidden_length(&own), is_there)
    }

    /// The parameter for that.
    pub fn receive_described(&mut self, id: SymbolId) -> VarId {
        let symbol = &self.symbols[id];
        let made = Var {
            storage: Storage::Dummy,
            optional: symbol.attributes.optional,
            span: symbol.span,
            ..Var::temporary(&symbol.name, self.symbols.declared_type(id))
        };
        let var = self.code.unit.vars.push(made);
        self.vars.insert(id, var);
        self.describe(id, var, None, Vec::new());
        self.carrier(var)
    }
}
