//! The code that makes, sets and passes [handles](Handle).

use oxyc_ir::*;

use super::code::Builder;
use super::form::{Form, Handle, Varying};

impl Builder<'_> {
    /// Makes a variable lie where some words say. The size of an element is kept apart from them if `size` is given.
    pub fn lay(&mut self, var: VarId, form: Form, words: Place, size: Option<Place>) -> Handle {
        let dope = Dope::new(words, form.rank);
        let after = |least: Varying| {
            (form.varying >= least).then(|| dope.word(Dope::words(form.rank) + least as usize - 1))
        };
        let (size, table) = (size.or(after(Varying::Length)), after(Varying::Type));
        let stored = size.clone().filter(|_| form.ty == Type::Char).map(|size| Expr::load(Type::LONG, size));
        let is_packed = form.is_packed && table.is_none();
        let mut target = dope.target(&form.name, form.ty, stored.or(form.length.clone()), is_packed);
        if let (Storage::Indirect(indirect), true) = (&mut target.storage, form.has_assumed_rank) {
            for (position, (dim, stride)) in (0..).zip(target.dims.iter_mut().zip(&mut indirect.strides)) {
                let is_used = Expr::binary(BinaryOp::Gt, dope.stored_rank(), Expr::long(position));
                for field in dim
                    .upper
                    .iter_mut()
                    .chain([&mut dim.lower, stride])
                    .filter(|field| field.as_int().is_none())
                {
                    *field = Expr::select(is_used.clone(), field.clone(), Expr::long(1));
                }
            }
        }
        self.unit.vars[var] = Var { span: self.unit.vars[var].span, addressed: form.is_aimed, ..target };
        let handle = Handle { form, dope, var, size, table };
        self.handles.insert(var, handle.clone());
        handle
    }

    /// The same, with a new variable.
    pub fn handle_at(&mut self, form: Form, words: Place) -> Handle {
        let var = self.unit.vars.push(Var { span: words.span, ..Var::temporary(&form.name, form.ty) });
        self.lay(var, form, words, None)
    }

    /// One of the compiler's own, which starts undefined.
    pub fn new_handle(&mut self, form: Form) -> Handle {
        let words = Place::of(self.unit.vars.push(form.words())).at(self.span);
        self.handle_at(form, words)
    }

    /// That of a component. Each mention of one place gives the same variable.
    pub fn component_handle(&mut self, mut record: Place, id: ComponentId, form: Form) -> Handle {
        record.project(Projection::Component(id));
        if let Some(var) = self.component_handles.get(&record) {
            return self.handles[var].clone();
        }
        let handle = self.handle_at(form, record.clone());
        self.component_handles.insert(record.clone(), handle.var);
        self.holders.insert(handle.var, record);
        handle
    }

    /// As a `LONG`.
    pub fn rank_of(&self, var: VarId) -> Expr {
        let assumed = self.handles.get(&var).filter(|handle| handle.form.has_assumed_rank);
        assumed.map_or(Expr::long(self.unit.vars[var].dims.len() as i64), |handle| handle.dope.stored_rank())
    }

    /// A variable's elements, with dimensions of extent 1 added or left out at the end.
    pub fn with_rank(&mut self, var: VarId, rank: usize) -> VarId {
        let (own, descriptor) = (&self.unit.vars[var], self.unit.descriptor(var));
        if own.dims.len() == rank {
            return var;
        }
        let one = || Expr::long(1);
        let dim = |dim| match dim < own.dims.len() {
            true => {
                (Dim { lower: descriptor.lower(dim), upper: descriptor.upper(dim) }, descriptor.stride(dim))
            }
            false => (Dim::new(one(), one()), one()),
        };
        let (dims, strides) = (0..rank).map(dim).unzip();
        let storage = Storage::Indirect(Box::new(Indirect {
            base: descriptor.base(),
            span: descriptor.span(),
            strides,
        }));
        let len = (own.ty == Type::Char).then(|| descriptor.element_bytes());
        let view = Var { len, dims, storage, ..Var::temporary(&own.name, own.ty) };
        self.unit.vars.push(view)
    }

    /// The size of an element, as a `LONG`.
    pub fn element_size_of(&self, handle: &Handle) -> Expr {
        handle.size.clone().map_or_else(|| self.element_size(handle.var), |size| Expr::load(Type::LONG, size))
    }

    /// Records what varies. A table may be left out if the type does not.
    pub fn set_dynamic(&mut self, handle: &Handle, size: Expr, table: Option<Expr>) {
        for (word, value) in
            [handle.size.clone().zip(Some(size)), handle.table.clone().zip(table)].into_iter().flatten()
        {
            self.store(word, value);
        }
    }

    /// Leaves it with no storage, and frees none.
    pub fn nullify(&mut self, handle: &Handle) {
        self.set_dynamic(handle, Expr::long(0), Some(Expr::long(0)));
        self.emit_all(handle.dope.nullify());
    }

    /// Gives it zeroed storage. What varies is still to be set.
    pub fn allocate(&mut self, handle: &Handle, size: Expr, bounds: &[(Expr, Expr)], status: Option<VarId>) {
        let (Form { ty, name, .. }, at) = (&handle.form, self.sources.location(self.span));
        self.emit_all(handle.dope.allocate(*ty, Some(size), bounds, status, &at, name));
    }

    /// The same, where all of it is about to be assigned.
    pub fn provide(&mut self, handle: &Handle, size: Expr, bounds: &[(Expr, Expr)]) {
        let (Form { ty, name, .. }, at) = (&handle.form, self.sources.location(self.span));
        self.emit(handle.dope.provide(*ty, size, bounds, &at, name));
    }

    /// The address of a copy of some bytes, for which `name` is blamed if there is no room.
    pub fn copied_bytes(&mut self, from: Expr, count: Expr, name: &str) -> Expr {
        let (dope, at) =
            (self.new_dope("new", Described::pointer_to(Type::Char)), self.sources.location(self.span));
        self.emit_all(dope.nullify());
        self.emit(dope.provide(Type::Char, count.clone(), &[], &at, name));
        self.copy_bytes(dope.base(), from, count);
        dope.base()
    }

    /// The address of new zeroed storage, for which `name` is blamed if there is none.
    pub fn new_storage(&mut self, bytes: Expr, name: &str) -> Expr {
        let (dope, at) =
            (self.new_dope("new", Described::pointer_to(Type::Char)), self.sources.location(self.span));
        self.emit_all(
            [dope.nullify(), dope.allocate(Type::Char, Some(bytes), &[], None, &at, name)].concat(),
        );
        dope.base()
    }

    pub fn address_of(&self, place: &Place) -> Expr {
        indirect::address(&self.layouts.records, &self.unit, place)
    }

    /// That of a string's first character. A constant is given storage.
    pub fn text_address(&mut self, text: Text) -> Expr {
        match text {
            Text::Place(place) => self.address_of(&place),
            Text::Substring(place, first, _) => {
                build::add(self.address_of(&place), build::plus(first.to(Type::LONG), -1))
            }
            constant => {
                let stored = self.copied(constant);
                self.text_address(stored)
            }
        }
    }

    /// A scalar that is no string.
    pub fn at(&mut self, name: &str, ty: Type, address: Expr) -> Place {
        Place::of(self.unit.vars.push(Var::at(name, ty, None, Vec::new(), address))).at(self.span)
    }

    /// The words of a handle at an address.
    pub fn words_at(&mut self, form: &Form, address: Expr) -> Place {
        let Var { name, ty, dims, .. } = form.words();
        Place::of(self.unit.vars.push(Var::at(&name, ty, None, dims, address))).at(self.span)
    }

    /// The word at an address.
    pub fn word_at(&mut self, address: Expr) -> Expr {
        Expr::load(Type::LONG, self.at("word", Type::LONG, address))
    }

    /// Copies bytes from one address to another.
    pub fn copy_bytes(&mut self, to: Expr, from: Expr, count: Expr) {
        let [to, from] = [to, from].map(|address| {
            let bytes = Var::at("bytes", Type::Char, Some(count.clone()), Vec::new(), address);
            Text::Place(Place::of(self.unit.vars.push(bytes)))
        });
        self.assign_text(to, from);
    }

    /// A handle as an argument, or none where it `is_there` not. That of strings goes with their length, or if
    /// that varies with the address of their length.
    pub fn handle_argument(&mut self, handle: &Handle, length: Option<Expr>, is_there: Option<Expr>) -> Arg {
        if length.is_none() && is_there.is_none() {
            return Arg::Ref(handle.dope.place.clone());
        }
        let or_zero = |value: Expr| {
            is_there.clone().map_or(value.clone(), |test| Expr::select(test, value, Expr::long(0)))
        };
        let address = or_zero(self.address_of(&handle.dope.place));
        let ty = if length.is_some() { Type::Char } else { Type::LONG };
        let place =
            Place::of(self.unit.vars.push(Var::at("dope", ty, length.map(or_zero), Vec::new(), address)));
        if ty == Type::Char { Arg::Text(Text::Place(place)) } else { Arg::Ref(place) }
    }

    /// What goes with a handle whose callee may give it other storage.
    pub fn hidden_length(&self, handle: &Handle) -> Option<Expr> {
        let own = || {
            handle.size.as_ref().map_or_else(|| self.element_size(handle.var), |size| self.address_of(size))
        };
        (handle.form.ty == Type::Char).then(own)
    }
}
