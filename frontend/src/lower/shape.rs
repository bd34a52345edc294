//! The bounds and lengths of variables.

use super::symbol::Role;
use super::*;
use oxyc_ir::limits::{RANK, VARIABLE_BYTES};

impl<'a> Lowerer<'a> {
    /// Makes every variable that the declarations show to be one, now that all have been read.
    pub(super) fn shape_variables(&mut self) {
        for id in self.symbols.keys() {
            let symbol = &self.symbols[id];
            let placed = symbol.dims.is_some() || symbol.in_common || symbol.equivalenced || symbol.saved;
            match symbol.role {
                Role::Variable(var) if self.unit.vars[var].storage != Storage::Procedure => {
                    self.shape(id, var)
                }
                _ if placed => drop(self.attempt(|this| this.variable_of(id, this.symbols[id].span))),
                _ => {}
            }
        }
    }

    pub(super) fn shape(&mut self, id: SymbolId, var: VarId) {
        let (bindings, inlined) = (std::mem::take(&mut self.bindings), self.inlined);
        if self.attempt(|this| this.try_shape(id, var)).is_none() {
            self.symbols[id].role = Role::Broken;
            let var = &mut self.unit.vars[var];
            var.dims.clear();
            var.len = (var.ty == Type::Char).then(|| Expr::long(1));
        }
        (self.bindings, self.inlined) = (bindings, inlined);
    }

    fn try_shape(&mut self, id: SymbolId, var: VarId) -> Lowered<()> {
        let declared = self.type_of(id);
        let Symbol { name, span, dims: written, dummy, result, .. } = self.symbols[id];
        if written.is_some() && result {
            return array_syntax(span);
        }
        if written.is_some_and(|dims| dims.is_empty() || dims.len() > RANK) {
            return fail(span, format!("an array has 1 to {RANK} dimensions"), "correct its bounds");
        }
        let len = if declared.ty == Type::Char { self.length(declared)? } else { None };
        if declared.ty == Type::Char && len.is_none() && !dummy && !result {
            return fail(
                span,
                format!("`{name}` is no dummy argument, so its length cannot be `*`"),
                "give its length",
            );
        }
        let written = written.unwrap_or_default();
        let mut dims = Vec::new();
        for (position, item) in written.iter().enumerate() {
            dims.push(self.dim(item, dummy && position + 1 == written.len())?);
        }
        if let Some(last) = dims.last_mut().filter(|last| dummy && last.extent() == Some(1)) {
            self.symbols[id].nominal_upper = last.upper.take();
        }
        let shaped = &mut self.unit.vars[var];
        (shaped.ty, shaped.len, shaped.dims, shaped.span) = (declared.ty, len, dims, span);
        if dummy || result { Ok(()) } else { self.size_local(id, var) }
    }

    /// A local whose size is not constant is automatic.
    fn size_local(&mut self, id: SymbolId, var: VarId) -> Lowered<()> {
        let Symbol { name, span, saved, in_common, equivalenced, .. } = self.symbols[id];
        let shaped = &mut self.unit.vars[var];
        let bounds = shaped.dims.iter().flat_map(|dim| [Some(&dim.lower), dim.upper.as_ref()]);
        if bounds.chain([shaped.len.as_ref()]).flatten().all(|size| size.as_int().is_some()) {
            if shaped.bytes().is_none_or(|bytes| bytes > VARIABLE_BYTES) {
                return fail(span, format!("`{name}` is larger than any memory"), "correct its bounds");
            }
        } else if saved || in_common || equivalenced || self.unit.kind != UnitKind::Procedure {
            return fail(
                span,
                format!("the size of `{name}` must be constant"),
                "define its bounds with `PARAMETER`",
            );
        } else {
            shaped.storage = Storage::Automatic;
        }
        Ok(())
    }

    /// The length of a character type. `None` is `*`.
    pub(super) fn length(&mut self, declared: Declared<'a>) -> Lowered<Option<Expr>> {
        match declared.len {
            None => Ok(Some(Expr::int(Type::INT, 1))),
            Some(len) if len.is_star() => Ok(None),
            Some(len) => Ok(Some(fold::at_least_zero(self.specification(len)?))),
        }
    }

    fn dim(&mut self, item: &'a ast::Expr, may_be_open: bool) -> Lowered<Dim> {
        let (lower, upper) = match &item.kind {
            ast::ExprKind::Range([Some(lower), Some(upper), None]) => (self.specification(lower)?, &**upper),
            ast::ExprKind::Range(_) => return array_syntax(item.span),
            _ => (Expr::int(Type::INT, 1), item),
        };
        match upper.is_star() {
            true if may_be_open => Ok(Dim { lower, upper: None }),
            true => fail(upper.span, "only the last bound of a dummy argument can be `*`", "give the bound"),
            false => Ok(Dim { lower, upper: Some(self.specification(upper)?) }),
        }
    }

    /// An integer that can be evaluated when the unit is entered.
    fn specification(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        let (code, value) = self.capture(|this| this.integer(written));
        let value = value?;
        let mut stray = None;
        visit::places(visit::Part::Expr(&value), &mut |place| {
            let known = |symbol: &Symbol| symbol.dummy || symbol.in_common || symbol.equivalenced;
            stray = stray.or(Some(place).filter(|place| !self.owner(place.var).is_some_and(known)));
        });
        match stray {
            _ if !code.is_empty() => fail(
                written.span,
                "a bound or length cannot call a function",
                "pass its value as an argument",
            ),
            Some(place) => fail(
                place.span,
                format!("`{}` has no value when the unit starts", self.unit.vars[place.var].name),
                "define it with `PARAMETER`, or make it a dummy argument",
            ),
            None => Ok(value),
        }
    }

    /// A bound of an array, as a `LONG`. It fails for the `*` of an assumed size.
    pub(super) fn bound(&self, var: VarId, dim: usize, side: Side, span: Span) -> Lowered<Expr> {
        let Dim { lower, upper } = &self.unit.vars[var].dims[dim];
        let upper = upper.as_ref().or_else(|| self.owner(var)?.nominal_upper.as_ref());
        let Some(written) = (if side == Side::Lower { Some(lower) } else { upper }) else {
            let message = format!("the size of `{}` is not known here", self.unit.vars[var].name);
            return fail(span, message, "name the elements, as with an implied `DO`");
        };
        Ok(written.as_int().map_or(Expr::field(var, Field::Bound(dim, side)), Expr::long))
    }

    pub(super) fn extent(&self, var: VarId, dim: usize, span: Span) -> Lowered<Expr> {
        Ok(fold::count(self.bound(var, dim, Side::Lower, span)?, self.bound(var, dim, Side::Upper, span)?))
    }

    /// The number of elements that a place stands for, as a `LONG`.
    pub(super) fn element_count(&self, place: &Place) -> Lowered<Expr> {
        (place.subscripts().len()..self.unit.vars[place.var].dims.len())
            .try_fold(Expr::long(1), |count, dim| {
                Ok(fold::binary(BinaryOp::Mul, count, self.extent(place.var, dim, place.span)?))
            })
    }

    pub(super) fn is_whole_array(&self, place: &Place) -> bool {
        place.is_whole() && self.unit.vars[place.var].is_array()
    }
}
