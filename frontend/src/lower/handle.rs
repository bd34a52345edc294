//! The handles of variables and components, and the parameters that bring them.

use oxyc_ir::{Arg, BinaryOp, Described, Dim, Expr, Place, Role, Storage, Type, Var, VarId, build};

use super::c_descriptor;
use super::lowerer::Lowerer;
use crate::builder::{Form, Handle, Varying};
use crate::sema::{self, ExprKind, SymbolId};

impl Lowerer<'_> {
    /// That of a variable or a component. Any length but a constant is left out.
    pub fn form(&self, id: SymbolId) -> Form {
        let (symbol, variable) = (&self.symbols[id], self.symbols[id].variable().expect("it is a variable"));
        let own = symbol.attributes;
        Form {
            name: symbol.name.clone(),
            role: own.role(),
            ty: variable.ty,
            rank: symbol.rank,
            has_assumed_rank: own.assumed_rank,
            length: variable.length.as_ref().and_then(sema::Expr::as_int).map(Expr::long),
            varying: Varying::of(own.polymorphic, own.deferred_length),
            is_packed: own.allocatable || own.contiguous,
            is_aimed: own.pointer || own.target,
        }
    }

    /// Gives a variable's storage to its handle, and makes the variable lie where that says. Without `lowers` it has
    /// the bounds that are stored.
    pub fn describe(&mut self, id: SymbolId, var: VarId, length: Option<Expr>, lowers: Vec<Expr>) {
        let (symbol, mut form) = (&self.symbols[id], Form { length, ..self.form(id) });
        if form.role == Role::Assumed && lowers.len() < form.rank {
            form.role = Role::Pointer;
        }
        let code = &mut self.code;
        let Var { ty, storage, optional, .. } = code.unit.vars[var].clone();
        let is_from_c = symbol.attributes.for_c && symbol.scope == self.source.scope;
        let has_hidden_length = ty == Type::Char && storage == Storage::Dummy && !is_from_c;
        let varying = if has_hidden_length { Varying::Nothing } else { form.varying };
        let words = Described { varying, ..form.described() }.variable(&form.name);
        let own = code.unit.vars.push(Var { storage: storage.clone(), optional, ..words });
        let (mut carriers, mut size) = (vec![own], None);
        let dummy = |name, ty| Var { storage: Storage::Dummy, optional, ..Var::temporary(name, ty) };
        let is_result = symbol.attributes.result && symbol.scope == self.source.scope;
        if is_from_c {
            let dims = vec![Dim { lower: Expr::long(0), upper: None }];
            carriers[0] = code.unit.vars.push(Var { dims, ..dummy("c_descriptor", Type::LONG) });
            code.unit.vars[own] = form.words();
            if ty == Type::Char && form.varying == Varying::Nothing {
                form.length.get_or_insert(c_descriptor::element_bytes(carriers[0]));
            }
        } else if has_hidden_length && is_result && form.varying == Varying::Length {
            carriers.push(code.unit.vars.push(dummy("length", Type::LONG)));
            size = Some(Place::of(carriers[1]));
        } else if has_hidden_length {
            // It comes as a string does.
            carriers[0] = code.unit.vars.push(dummy(&symbol.name, ty));
            let (dims, descriptor) = (code.unit.vars[own].dims.clone(), code.unit.descriptor(carriers[0]));
            let (base, hidden) = (descriptor.base(), descriptor.element_bytes());
            code.unit.vars[own] = Var::at("dope", Type::LONG, None, dims, base);
            match form.varying {
                Varying::Nothing => {
                    let is_counted =
                        symbol.attributes.ucs4 && symbol.scope == self.source.scope && !is_result;
                    form.length.get_or_insert(build::mul(hidden, Expr::long(if is_counted { 4 } else { 1 })));
                }
                _ => size = Some(code.at("length", Type::LONG, hidden)),
            }
        }
        code.lay(var, form, Place::of(own).at(symbol.span), size);
        code.unit.vars[var] = code.unit.vars[var].clone().rebase(lowers);
        self.carriers.insert(var, carriers);
        self.share(id, own);
    }

    pub fn handle(&mut self, id: SymbolId) -> Handle {
        let var = self.var(id);
        self.code.handles[&var].clone()
    }

    /// Of all of a variable or a component that has one, or of a function's result.
    pub fn handle_of(&mut self, whole: &sema::Expr) -> Handle {
        match &whole.kind {
            ExprKind::Designator(designator) => {
                let var = self.unsubscripted(designator).var;
                self.code.handles[&var].clone()
            }
            ExprKind::Call(call, length) => self.result_handle(call, length.as_deref()),
            _ => unreachable!("nothing else has a handle"),
        }
    }

    /// Under `--check`, an allocatable or a pointer must have storage even where no element is touched.
    pub fn check_storage(&mut self, value: &sema::Expr) {
        let is_call = |part: &sema::Expr| matches!(part.kind, ExprKind::Call(..));
        if self.code.options.flags.checks_pointers
            && self.symbols.attributes_of(value).is_movable()
            && value.find(&is_call).is_none()
        {
            let handle = self.handle_of(value);
            self.code.check_address(handle.dope.base(), &handle.form.name);
        }
    }

    /// The address of the table of a polymorphic variable's type.
    pub fn table_in(&self, var: VarId) -> Option<Expr> {
        self.code.handles.get(&var)?.read_table()
    }

    pub fn is_present(&mut self, dummy: SymbolId) -> Expr {
        if let Some(Arg::Procedure(actual, _)) = self.arguments.get(&dummy).cloned() {
            return Expr::binary(BinaryOp::Ne, self.entry_of(actual), Expr::long(0));
        }
        let var = self.var(dummy);
        self.code.unit.descriptor(self.carrier(var)).is_present()
    }
}
