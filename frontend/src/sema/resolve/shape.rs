//! The bounds and lengths of variables.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::limits::{RANK, VARIABLE_BYTES};
use oxyc_ir::source::Span;
use oxyc_ir::{Side, Type};

use super::failure::{Checked, fail, not_built};
use super::resolver::{Declared, Progress, Resolver};
use crate::builder::Operation;
use crate::intrinsic;
use crate::sema::expr::{Argument, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::symbol::{Attributes, Dim, Entity, Storage};
use crate::syntax::ast;
use crate::types::INTEGER;

pub fn call_in_specification(span: Span) -> Diagnostic {
    Diagnostic::error(span, "such a bound or length with `ENTRY` is not built yet")
        .with_help("pass its value as an argument")
}

impl<'a> Resolver<'a> {
    /// Makes every variable that the declarations show to be one, now that all have been read.
    pub fn shape_variables(&mut self) {
        let members = self.symbols[self.at.scope].members.clone();
        for id in &members {
            self.pending.entry(*id).and_modify(|pending| pending.progress = Progress::Due);
        }
        for id in members {
            let symbol = &self.symbols[id];
            let Attributes { in_common, equivalenced, saved, .. } = symbol.attributes;
            let is_array =
                symbol.rank > 0 && !matches!(&symbol.entity, Entity::Constant(value) if value.rank > 0);
            let is_data = symbol.is_undecided() && !symbol.attributes.external;
            let declared = self.pending(id).declared.filter(|_| is_data);
            // One that is never used is still finalised.
            let has_end = declared.is_some_and(|declared| self.symbols.needs_destroying(declared.ty));
            let is_placed = in_common || equivalenced || self.pending(id).pointer.is_some();
            if symbol.attributes.callable {
                self.pending_mut(id).progress = Progress::Done;
            } else if symbol.variable().is_some() || is_array || is_placed || saved || has_end {
                let span = symbol.span;
                self.attempt_at(span, |this| this.use_as_variable(id, span));
            }
        }
    }

    /// Resolves a variable's bounds and length. Those of the variables that they name are resolved on the way.
    pub fn shape(&mut self, id: SymbolId) {
        let pending = self.pending_mut(id);
        let written =
            pending.dims.into_iter().flatten().chain(pending.declared.and_then(|declared| declared.length));
        let text = written.map(|item| item.span).reduce(Span::to);
        pending.progress = Progress::Begun;
        let shaped = self.within(self.symbols[id].scope, |this| {
            this.attempt_at(text.unwrap_or(this.span), |this| this.try_shape(id))
        });
        self.pending_mut(id).progress = Progress::Done;
        if shaped.is_none() {
            self.symbols[id].is_broken = true;
            let variable = self.var_mut(id);
            (variable.dims, variable.length) = (Vec::new(), None);
        }
    }

    fn try_shape(&mut self, id: SymbolId) -> Checked<()> {
        let (declared, written) = (self.type_of(id), self.pending(id).dims);
        let (span, Attributes { dummy, result, .. }) = (self.symbols[id].span, self.symbols[id].attributes);
        self.check_attributes(id, declared.ty)?;
        self.settle_value(id, declared.ty)?;
        self.settle_cobounds(id)?;
        if written.is_some_and(|dims| dims.is_empty() || dims.len() > RANK) {
            return fail(span, format!("an array has 1 to {RANK} dimensions"), "correct its bounds");
        }
        let length = self.length_in_declaration(id, declared)?;
        let is_deferred = self.symbols[id].attributes.deferred_length;
        if declared.ty == Type::Char && length.is_none() && !dummy && !result && !is_deferred {
            let message =
                format!("`{}` is no dummy argument, so its length cannot be `*`", self.symbols[id].name);
            return fail(span, message, "give its length");
        }
        let written = written.unwrap_or_default();
        let pointer = self.pending(id).pointer;
        if self.gets_dope(id, written)? && pointer.is_none() {
            let dims = self.described_dims(id, written)?;
            let variable = self.var_mut(id);
            (variable.ty, variable.length, variable.dims) = (declared.ty, length, dims);
            return Ok(());
        }
        let mut dims = Vec::new();
        for (position, item) in written.iter().enumerate() {
            dims.push(self.dim(item, (dummy || pointer.is_some()) && position + 1 == written.len())?);
        }
        let variable = self.var_mut(id);
        (variable.ty, variable.length, variable.dims) = (declared.ty, length, dims);
        match pointer {
            Some(pointer) => self.settle_pointee(id, pointer),
            None if dummy || result => Ok(()),
            None => self.size_local(id),
        }
    }

    /// A local whose size is not constant is automatic.
    fn size_local(&mut self, id: SymbolId) -> Checked<()> {
        let (symbol, variable) = (&self.symbols[id], self.var(id));
        let Attributes { saved, in_common, equivalenced, .. } = symbol.attributes;
        let bounds = variable.dims.iter().flat_map(|dim| dim.upper.iter().chain([&dim.lower]));
        if bounds.chain(&variable.length).all(|size| size.as_int().is_some()) {
            if variable.bytes().is_none_or(|bytes| bytes > VARIABLE_BYTES) {
                return fail(
                    symbol.span,
                    format!("`{}` is larger than any memory", symbol.name),
                    "correct its bounds",
                );
            }
        } else if saved
            || in_common
            || equivalenced
            || !(self.owner(id).is_some_and(|unit| unit.is_procedure) || self.is_in_block(id))
        {
            let message = format!("the size of `{}` must be constant", symbol.name);
            return fail(symbol.span, message, "define its bounds with `PARAMETER`");
        } else {
            self.var_mut(id).storage = Storage::Automatic;
        }
        Ok(())
    }

    /// Settles what the type in its declaration makes of a variable or a component, and gives the length of a string.
    pub fn length_in_declaration(&mut self, id: SymbolId, declared: Declared<'a>) -> Checked<Option<Expr>> {
        let is_any = self.symbols.is_unlimited(declared.ty);
        // The size of the elements of such a `TYPE(*)` comes with them.
        let is_open =
            |last: &ast::Expr| matches!(last.kind, ast::ExprKind::Dots | ast::ExprKind::Range([_, None, _]));
        let is_sized = is_any && self.pending(id).dims.and_then(<[_]>::last).is_some_and(is_open);
        let (span, own) = (self.symbols[id].span, &mut self.symbols[id].attributes);
        own.polymorphic = declared.is_class || is_sized;
        own.deferred_length = own.is_movable() && declared.length.is_some_and(ast::Expr::is_range);
        if is_any && !declared.is_class && (own.is_movable() || !own.dummy) {
            return fail(
                span,
                "`TYPE(*)` is only for a dummy argument that is no allocatable or pointer",
                "use `CLASS(*)`",
            );
        }
        if own.polymorphic && !own.is_movable() && !own.dummy {
            let message = "what is declared with `CLASS` must be allocatable, a pointer or a dummy argument";
            return fail(span, message, "declare it with `TYPE`");
        }
        own.ucs4 = declared.is_ucs4;
        if declared.ty == Type::Char && !own.deferred_length {
            self.declared_length(declared)
        } else {
            Ok(None)
        }
    }

    /// The bytes of a character type, which are not negative. `None` is `*`.
    pub fn declared_length(&mut self, declared: Declared<'a>) -> Checked<Option<Expr>> {
        Ok(self.declared_characters(declared)?.map(|count| self.in_bytes(count, declared.is_ucs4)))
    }

    fn declared_characters(&mut self, declared: Declared<'a>) -> Checked<Option<Expr>> {
        match declared.length {
            None => Ok(Some(Expr::int(Type::INT, 1, self.span))),
            Some(written) if written.is_star() => Ok(None),
            Some(written) if written.is_range() => fail(
                written.span,
                "only an allocatable or a pointer can leave its length open",
                "give the length, or make it `ALLOCATABLE`",
            ),
            Some(written) => {
                let length = self.within(self.declaring_scope(), |this| this.specification(written))?;
                let (ty, span) = (length.ty, length.span);
                let args = [length, Expr::int(ty, 0, span)].map(|value| Some(Argument::Value(value)));
                let max = intrinsic::function("max").expect("`MAX` is an intrinsic");
                Ok(Some(self.folded(Expr::scalar(ty, ExprKind::Intrinsic(max, args.into()), span))))
            }
        }
    }

    pub fn dim(&mut self, item: &'a ast::Expr, may_be_open: bool) -> Checked<Dim> {
        let (lower, upper) = match &item.kind {
            ast::ExprKind::Range([Some(lower), Some(upper), None]) => (self.specification(lower)?, &**upper),
            ast::ExprKind::Range([_, None, None]) => {
                return not_built(item.span, "an open shape in this place is");
            }
            ast::ExprKind::Range(_) => return fail(item.span, "these are no bounds", "write `lower:upper`"),
            ast::ExprKind::Dots => {
                return fail(item.span, "only a dummy argument can have any rank", "give the bounds");
            }
            _ => (Expr::int(Type::INT, 1, item.span), item),
        };
        match upper.is_star() {
            true if may_be_open => Ok(Dim { lower, upper: None }),
            true => fail(upper.span, "only the last bound of a dummy argument can be `*`", "give the bound"),
            false => Ok(Dim { lower, upper: Some(self.specification(upper)?) }),
        }
    }

    /// An integer that can be evaluated when the unit is entered.
    pub fn specification(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let value = self.number(written, INTEGER)?;
        let is_unset = |part: &Expr| {
            let ExprKind::Designator(designator) = &part.kind else { return false };
            let symbol = &self.symbols[designator.root()];
            let Attributes { dummy, in_common, equivalenced, .. } = symbol.attributes;
            !(dummy || in_common || equivalenced) && symbol.scope == self.at.scope
        };
        match value.find(&is_unset).and_then(Expr::designator) {
            Some(unset) => fail(
                unset.span,
                format!("`{}` has no value when the unit starts", self.symbols[unset.root()].name),
                "define it with `PARAMETER`, or make it a dummy argument",
            ),
            None => Ok(value),
        }
    }

    /// A bound of an array, as a `LONG`. It fails for the `*` of an assumed size.
    pub fn bound(&self, array: SymbolId, dim: usize, side: Side, span: Span) -> Checked<Expr> {
        let Dim { lower, upper } = &self.var(array).dims[dim];
        let Some(declared) = (if side == Side::Lower { Some(lower) } else { upper.as_ref() }) else {
            let message = format!("the size of `{}` is not known here", self.symbols[array].name);
            return fail(span, message, "name the elements, as with an implied `DO`");
        };
        Ok(match declared.as_int() {
            Some(value) => Expr::int(Type::LONG, value, span),
            None => Expr::scalar(Type::LONG, ExprKind::Bound(array, dim, side), span),
        })
    }

    pub fn extent(&mut self, array: SymbolId, dim: usize, span: Span) -> Checked<Expr> {
        let ends =
            vec![self.bound(array, dim, Side::Lower, span)?, self.bound(array, dim, Side::Upper, span)?];
        Ok(self.operation(Operation::Count, Type::LONG, ends))
    }

    /// The bytes of a string, as a `LONG`. A variable is not read for it.
    pub fn length_of(&mut self, string: Expr) -> Expr {
        let span = string.span;
        let is_variable = string.designator().is_some();
        match string.kind {
            ExprKind::Designator(part) if let Some(length) = self.var(part.symbol).element_bytes() => {
                Expr::int(Type::LONG, length as i64, span)
            }
            ExprKind::Designator(part) if part.parent.is_none() => {
                Expr::scalar(Type::LONG, ExprKind::Length(part.symbol), span)
            }
            ExprKind::Operation(Operation::Substring, mut ends) if is_variable => {
                let base = ends.remove(0);
                if ends.len() == 1 {
                    ends.push(self.length_of(base));
                }
                self.operation(Operation::Count, Type::LONG, ends)
            }
            ExprKind::ConstantArray(array) => Expr::int(Type::LONG, array.length.unwrap_or(0), span),
            ExprKind::Part(array, _) => self.length_of(*array),
            ExprKind::Constructor(_, Some(length)) | ExprKind::Call(_, Some(length))
                if length.as_int().is_some() =>
            {
                self.convert(*length, Type::LONG)
            }
            kind => {
                let length = ExprKind::Operation(Operation::Length, vec![Expr { kind, ..string }]);
                self.folded(Expr::scalar(Type::LONG, length, span))
            }
        }
    }
}
