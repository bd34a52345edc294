//! Allocatable variables, and the other arrays whose shape is passed with them.

use oxyc_ir::source::Span;
use oxyc_ir::{Side, Type};

use super::actuals::Actuals;
use super::failure::{Checked, fail, mismatch, not_built};
use super::resolver::Resolver;
use crate::sema::expr::{Designator, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::{Allocation, StmtKind};
use crate::sema::symbol::{Attributes, Dim, Intent};
use crate::syntax::ast::{self, ExprKind as Written};

impl<'a> Resolver<'a> {
    /// Settles whether a variable with these bounds has a dope vector.
    pub fn gets_dope(&mut self, id: SymbolId, ty: Type, bounds: &[ast::Expr]) -> Checked<bool> {
        let symbol = &self.symbols[id];
        let (span, Attributes { allocatable, dummy, result, in_common, equivalenced, .. }) =
            (symbol.span, symbol.attributes);
        let is_open = |item: &ast::Expr| matches!(item.kind, Written::Range([_, None, None]));
        let is_deferred = |item: &ast::Expr| matches!(item.kind, Written::Range([None, None, None]));
        let has_open = bounds.iter().any(is_open);
        let is_described = allocatable || has_open || (result && !bounds.is_empty());
        match () {
            () if !is_described => return Ok(false),
            () if !self.tree.entries.is_empty() => {
                return not_built(span, "an array of this kind with `ENTRY` is");
            }
            () if allocatable && bounds.is_empty() && (result || ty == Type::Char) => {
                return not_built(span, "an allocatable scalar that is a string or a result is");
            }
            () if in_common || equivalenced => {
                return fail(
                    span,
                    "the size of this must be constant",
                    "take it out of `COMMON` and `EQUIVALENCE`",
                );
            }
            () if allocatable && !bounds.iter().all(is_deferred) => {
                return fail(
                    span,
                    "an allocatable array gets its bounds from `ALLOCATE`",
                    "write `:` for each dimension",
                );
            }
            () if has_open && !allocatable && !(dummy && bounds.iter().all(is_open)) => {
                let message = "only a dummy argument or an allocatable array can leave its shape open, and then all of it";
                return fail(span, message, "give its bounds, or make it `ALLOCATABLE`");
            }
            () => self.symbols[id].attributes.described = true,
        }
        Ok(true)
    }

    pub fn described_dims(&mut self, id: SymbolId, bounds: &'a [ast::Expr]) -> Checked<Vec<Dim>> {
        let mut dims = Vec::new();
        for (position, item) in bounds.iter().enumerate() {
            let own = |side| Expr::scalar(Type::LONG, ExprKind::Bound(id, position, side), item.span);
            let upper = Some(own(Side::Upper));
            if self.symbols[id].attributes.allocatable {
                dims.push(Dim { lower: own(Side::Lower), upper });
                continue;
            }
            let dim = match &item.kind {
                Written::Range([None, None, None]) => {
                    Dim { lower: Expr::int(Type::INT, 1, item.span), upper }
                }
                Written::Range([Some(lower), None, None]) => Dim { lower: self.specification(lower)?, upper },
                _ => self.dim(item, false)?,
            };
            // It is evaluated at each use.
            let may_change = |part: &Expr| {
                part.designator().is_some_and(|variable| {
                    self.symbols[variable.root()].attributes.intent != Some(Intent::In)
                })
            };
            if let Some(part) = dim.lower.find(&may_change) {
                return not_built(part.span, "a lower bound that is not `INTENT(IN)` in this place is");
            }
            dims.push(dim);
        }
        Ok(dims)
    }

    pub fn is_described(&self, value: &Expr) -> bool {
        value.as_whole().is_some_and(|whole| self.symbols[whole.symbol].attributes.described)
    }

    pub fn allocatable(&mut self, written: &'a ast::Expr) -> Checked<SymbolId> {
        match &written.kind {
            Written::Name(name) => self.allocatable_named(name),
            Written::Component(..) => not_built(written.span, "allocatable components are"),
            Written::Coindexed(..) => not_built(written.span, "coarrays are"),
            _ => fail(written.span, "this is no allocatable variable", "give the name of one"),
        }
    }

    fn allocatable_named(&mut self, name: &ast::Name) -> Checked<SymbolId> {
        let id = self.variable(name)?;
        if self.symbols[id].attributes.allocatable {
            Ok(id)
        } else {
            self.misuse(id, name.span, "`ALLOCATABLE`")
        }
    }

    /// Of `ALLOCATE`, if it `gives` storage, or of `DEALLOCATE`.
    pub fn allocation(
        &mut self,
        spec: Option<&'a ast::TypeSpec>,
        written: &'a ast::Allocation,
        gives: bool,
    ) -> Checked<Allocation> {
        let ty = spec.map(|spec| self.type_spec(spec, None)).transpose()?.map(|declared| declared.ty);
        let model = written
            .source
            .as_deref()
            .or(written.mold.as_deref())
            .map(|model| self.operand(model))
            .transpose()?;
        let mut objects = Vec::new();
        for object in &written.objects {
            let (id, list) = match &object.kind {
                Written::Apply(name, list) if gives => (self.allocatable_named(name)?, &list[..]),
                _ => (self.allocatable(object)?, &[][..]),
            };
            self.check_definable(id, object.span)?;
            let variable = self.designate(Designator::whole(id, object.span));
            if let Some(other) =
                ty.or(model.as_ref().map(|model| model.ty)).filter(|&other| other != variable.ty)
            {
                return mismatch(object.span, variable.ty, &self.describe_value(other, 0));
            }
            model.iter().try_for_each(|model| self.check_assignable(&variable, model))?;
            if gives && !(list.is_empty() && model.as_ref().is_some_and(|model| model.rank > 0)) {
                self.check_rank(id, list.len(), object.span)?;
            }
            let bounds = list.iter().map(|item| match &item.kind {
                Written::Range([Some(lower), Some(upper), None]) => {
                    Ok([self.index(lower)?, self.index(upper)?])
                }
                _ => Ok([Expr::int(Type::INT, 1, item.span), self.index(item)?]),
            });
            objects.push((id, bounds.collect::<Checked<_>>()?));
        }
        Ok(Allocation {
            objects,
            model: model
                .map(|model| self.as_typed(model))
                .transpose()?
                .map(|model| (model, written.source.is_some())),
            status: written.stat.as_deref().map(|stat| self.result(stat, Type::INT)).transpose()?,
            message: written.errmsg.as_deref().map(|errmsg| self.result(errmsg, Type::Char)).transpose()?,
        })
    }

    pub fn move_alloc(&mut self, list: &'a [ast::Expr], span: Span) -> Checked<StmtKind> {
        let actuals = Actuals::new("move_alloc", "from to", list, span)?;
        let (from, to) = (self.allocatable(actuals.at(0))?, self.allocatable(actuals.at(1))?);
        [from, to].into_iter().try_for_each(|id| self.check_definable(id, span))?;
        if (self.var(from).ty, self.symbols[from].rank) != (self.var(to).ty, self.symbols[to].rank) {
            return fail(span, "these differ in type or rank", "declare the two alike");
        }
        Ok(StmtKind::MoveAlloc(from, to))
    }
}
