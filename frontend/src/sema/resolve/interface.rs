//! Interface blocks, `PROCEDURE` declarations and `BIND(C)`, and what the attributes of a dummy forbid.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::convert::as_string;
use super::failure::{Checked, REPORTED, fail, not_built};
use super::resolver::{Declared, Resolver};
use super::submodule::is_separate;
use crate::intrinsic::Specific;
use crate::sema::expr::{Expr, ExprKind, Procedure};
use crate::sema::ids::SymbolId;
use crate::sema::scope::{ScopeKind, SymbolTable};
use crate::sema::symbol::{Attributes, Entity, Intent, Storage};
use crate::sema::unit::Role;
use crate::syntax::ast;

pub const EXTERNAL_VALUE: &str = "`VALUE` on such an argument of an external procedure is";

impl<'a> Resolver<'a> {
    pub fn interface_block(&mut self, block: &'a ast::Interface) {
        let generic = block.name.as_ref().map(|name| self.generic(name));
        for body in &block.bodies {
            let Some(name) = body.header.as_ref().and_then(|header| header.name.as_ref()) else { continue };
            let id = self.beside_generic(name, Role::Declared);
            if is_separate(body) {
                self.symbols[id].linked_as = Some(self.separate_name(name));
            }
            let kind = if is_separate(body) { ScopeKind::Contained } else { ScopeKind::Unit };
            let mut opened = self.open_unit(body, kind, Some(id));
            opened.is_interface = true;
            self.specify(&mut opened);
            self.in_unit(body, opened.scope, |this| this.report_untyped());
            let occurrences = self.in_unit(body, opened.scope, |this| this.take_occurrences());
            self.own().occurrences.extend(occurrences);
            if block.is_abstract {
                self.symbols[id].entity = Entity::AbstractInterface;
            } else if is_separate(body) {
                self.symbols[id].entity = Entity::Procedure;
            } else {
                self.declare_external(id);
            }
            generic.into_iter().for_each(|generic| self.add_specific(generic, id));
        }
    }

    /// Of a symbol that has its interface. A dummy becomes a procedure with the other dummies.
    fn declare_external(&mut self, id: SymbolId) {
        self.symbols[id].attributes.external = true;
        if !self.symbols[id].attributes.dummy {
            self.symbols[id].entity = Entity::Procedure;
            self.symbols.pass_as_gfortran_does(id);
            self.link(id, SymbolTable::GLOBAL);
        }
    }

    pub fn import(&mut self, import: &'a ast::Import) {
        let scope = self.at.scope;
        let host = self.symbols[scope].parent.filter(|&host| host != SymbolTable::GLOBAL);
        let Some(host) = host else {
            return self.report(self.span, "there is no host to import from", "remove this");
        };
        let (ast::Import::Names(names) | ast::Import::Only(names)) = import else {
            if self.symbols[scope].kind == ScopeKind::Unit {
                self.symbols[scope].kind = ScopeKind::Contained;
            }
            return;
        };
        for name in names {
            match self.symbols.find(host, &name.text) {
                Some(id) => self.symbols.alias(scope, &name.text, id),
                None => {
                    let message = format!("the host has no `{}`", name.text);
                    self.report(name.span, message, "declare it before the interface block");
                }
            }
            self.symbol(name);
        }
    }

    /// Gives each `PROCEDURE(name)` of the present scope its interface, which may have been declared after it.
    pub fn complete_procedures(&mut self) {
        for id in self.symbols[self.at.scope].members.clone() {
            if self.attempt(|this| this.take_interface(id)).is_none() {
                self.symbols[id].is_broken = true;
            } else if self.symbols[id].attributes.external && self.symbols[id].attributes.pointer {
                self.settle_procedure_pointer(id);
            }
        }
    }

    fn take_interface(&mut self, id: SymbolId) -> Checked<()> {
        let Some(name) = self.pending.get_mut(&id).and_then(|pending| pending.interface.take()) else {
            return Ok(());
        };
        if let Some(result) = self.intrinsic_result(name) {
            self.pending_mut(id).declared = Some(Declared::plain(result));
            return Ok(());
        }
        let model = self.with_interface(name)?;
        self.symbols[id].interface = self.symbols[model].interface.clone();
        let symbol = &mut self.symbols[id];
        if symbol.interface.as_ref().is_some_and(|interface| interface.is_interoperable) {
            symbol.linked_as.get_or_insert(oxyc_ir::c_name(&symbol.name));
        }
        self.declare_external(id);
        Ok(())
    }

    /// Of the name in `PROCEDURE(name)`, if that is an intrinsic function. Its arguments need no interface.
    pub fn intrinsic_result(&self, name: &ast::Name) -> Option<Type> {
        let is_free = self.find(&name.text).is_none_or(|id| self.may_be_intrinsic(id));
        Specific::named(&name.text, self.options).filter(|_| is_free).map(|specific| specific.result)
    }

    /// A procedure or an abstract interface, which must be explicit.
    pub fn with_interface(&mut self, name: &ast::Name) -> Checked<SymbolId> {
        let model = self.symbol(name);
        let model = self.homonym(model).unwrap_or(model);
        self.take_interface(model)?;
        match &self.symbols[model].interface {
            Some(_) => Ok(model),
            None if self.symbols[model].is_broken => Err(REPORTED),

            None => {
                let message = format!("`{}` has no explicit interface", name.text);
                fail(name.span, message, "declare it in an `ABSTRACT INTERFACE` block")
            }
        }
    }

    /// Gives the procedure in hand the name that `BIND(C)` asks for.
    pub fn bind_procedure(&mut self) -> Checked<()> {
        let Some(header) = &self.tree.header else { return Ok(()) };
        let Some(((name, bind), id)) = header.name.as_ref().zip(header.bind.as_ref()).zip(self.own().symbol)
        else {
            return Ok(());
        };
        if self.is_declared_character(id) {
            return not_built(bind.span, "`BIND(C)` on a character function is");
        }
        let is_internal = self.symbols[id].is_internal();
        if let Some(label) = self.binding_label(name, bind)?.filter(|_| !is_internal) {
            self.symbols[id].linked_as = Some(label);
        }
        Ok(())
    }

    /// The IR's name for what has `BIND(C)`. An empty `NAME=` asks for none.
    pub fn binding_label(&mut self, name: &ast::Name, bind: &'a ast::Bind) -> Checked<Option<String>> {
        let Some(written) = &bind.name else { return Ok(Some(oxyc_ir::c_name(&name.text))) };
        let label = self.constant(written).and_then(as_string)?;
        let label = label.as_string().unwrap_or_default().trim_ascii();
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
        if !label.iter().all(is_letter) || label.first().is_some_and(u8::is_ascii_digit) {
            return fail(written.span, "this is no name in C", "use letters, digits and underscores");
        }
        Ok((!label.is_empty()).then(|| oxyc_ir::c_name(&String::from_utf8_lossy(label))))
    }

    /// `PRESENT`.
    pub fn is_present(&mut self, written: &'a ast::Expr, span: Span) -> Checked<Expr> {
        let id = written.as_name().map(|name| self.symbol(name));
        let Some(id) = id.filter(|&id| self.symbols[id].attributes.optional) else {
            return fail(
                written.span,
                "this is no optional argument",
                "give a dummy that is declared `OPTIONAL`",
            );
        };
        let holds = Expr::scalar(Type::BOOL, ExprKind::Present(id), span);
        Ok(self.convert(holds, self.options.default_logical()))
    }

    /// Of a call that gives a scalar of this type.
    pub fn check_result(&self, callee: &Procedure, ty: Type, span: Span) -> Checked<()> {
        if self.is_foreign(callee) { self.check_external_result(ty, span) } else { Ok(()) }
    }

    /// Whether another compiler may have built it.
    pub fn is_foreign(&self, callee: &Procedure) -> bool {
        let Some(symbol) = callee.symbol().map(|id| &self.symbols[id]) else { return false };
        symbol.interface.as_ref().is_some_and(|interface| interface.is_interoperable)
            || (matches!(callee, Procedure::External(_)) && symbol.linked_as.is_none())
    }

    /// gfortran returns a small record in registers and `oxyc` does not, and the other side of a call may be gfortran's.
    fn check_external_result(&self, ty: Type, span: Span) -> Checked<()> {
        if self.symbols.is_in_registers(ty) {
            let message = "an external function that returns a derived type of several numbers in up to 16 bytes is not built yet";
            return fail(span, message, "move the function into a module");
        }
        Ok(())
    }

    /// Settles how a dummy that has the `VALUE` attribute is passed. It is a number, a word or C's `char`, or else
    /// the address of a copy.
    pub fn settle_value(&mut self, id: SymbolId, ty: Type) -> Checked<()> {
        let (symbol, header) = (&self.symbols[id], self.tree.header.as_ref());
        let Attributes { value, optional, .. } = symbol.attributes;
        let is_for_c = header.is_some_and(|header| header.bind.is_some());
        let is_small = ty.is_value() || self.symbols.layouts.is_word(ty) || (ty == Type::Char && is_for_c);
        if !value || (is_small && !optional && symbol.rank == 0) {
            return Ok(());
        }
        if is_for_c || self.symbols[self.unit_scope].parent == Some(SymbolTable::GLOBAL) {
            return not_built(symbol.span, EXTERNAL_VALUE);
        }
        if symbol.rank > 0 || self.type_of(id).is_class {
            return not_built(self.symbols[id].span, "`VALUE` on an array or with `CLASS` is");
        }
        let own = &mut self.symbols[id].attributes;
        (own.value, own.copied) = (false, true);
        self.var_mut(id).storage = Storage::Dummy;
        Ok(())
    }

    /// Of a variable of this type.
    pub fn check_attributes(&self, id: SymbolId, ty: Type) -> Checked<()> {
        let symbol = &self.symbols[id];
        let Attributes { value, intent, optional, .. } = symbol.attributes;
        let Attributes { in_common, equivalenced, result, .. } = symbol.attributes;
        let is_for_c = || self.tree.header.as_ref().is_some_and(|header| header.bind.is_some());
        if result
            && symbol.rank == 0
            && !symbol.attributes.is_movable()
            && (is_for_c() || self.symbols[self.unit_scope].parent == Some(SymbolTable::GLOBAL))
        {
            self.check_external_result(ty, symbol.span)?;
        }
        match () {
            () if ty.is_record() && symbol.attributes.dummy && !self.tree.entries.is_empty() => {
                not_built(symbol.span, "an argument of a derived type with `ENTRY` is")
            }
            () if (in_common || equivalenced)
                && !symbol.attributes.pointer
                && self.symbols.needs_destroying(ty) =>
            {
                fail(
                    symbol.span,
                    "what has allocatables or a final procedure cannot share its storage",
                    "take it out of `COMMON` and `EQUIVALENCE`",
                )
            }
            () if ty.is_record() && result && !self.tree.entries.is_empty() => {
                not_built(symbol.span, "a result of a derived type with `ENTRY` is")
            }
            () if symbol.linked_as.is_some() && self.symbols.module_of(id).is_none() => {
                fail(symbol.span, "only a module's variable can have `BIND(C)`", "move it into a module")
            }
            () if optional && !self.tree.entries.is_empty() => {
                not_built(symbol.span, "`OPTIONAL` with `ENTRY` is")
            }
            () if !value => Ok(()),
            () if matches!(intent, Some(Intent::Out | Intent::InOut)) => {
                fail(symbol.span, "a `VALUE` argument gives nothing back", "remove `VALUE`, or the `INTENT`")
            }
            () if !self.tree.entries.is_empty() => not_built(symbol.span, "`VALUE` with `ENTRY` is"),
            () => Ok(()),
        }
    }

    /// Whether its attributes let the unit in hand give a variable a value.
    pub fn check_writable(&self, id: SymbolId, span: Span) -> Checked<()> {
        let symbol = &self.symbols[id];
        let is_outside = || self.symbols.visible(self.at.scope).all(|scope| scope != symbol.scope);
        let is_pure = || self.units[&self.unit_scope].is_pure;
        let (why, help) = match symbol.attributes {
            Attributes { intent: Some(Intent::In), associate: true, .. } => {
                ("stands for what cannot be changed", "assign it to a variable, and change that")
            }
            Attributes { intent: Some(Intent::In), .. } => {
                ("is `INTENT(IN)`", "make it `INTENT(INOUT)`, or change a copy")
            }
            Attributes { protected: true, .. } if is_outside() => {
                ("is `PROTECTED`", "change it through a procedure of its module")
            }
            _ if self.symbols.unit_of(symbol.scope) != self.unit_scope && is_pure() => {
                ("lies outside this pure procedure", "pass it as an argument, or remove `PURE`")
            }
            _ => return Ok(()),
        };
        let error = Diagnostic::error(span, format!("`{}` {why}, so it cannot be changed here", symbol.name));
        Err(error.with_label(symbol.span, "declared here").with_help(help).into())
    }
}
