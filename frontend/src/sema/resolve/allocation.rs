//! Allocatables, the other variables that have a dope vector, and the statements that give and take storage.

use oxyc_ir::source::Span;
use oxyc_ir::{Side, Type};

use super::actuals::Actuals;
use super::failure::{Checked, fail, mismatch, not_built};
use super::resolver::Resolver;
use crate::sema::expr::{Designator, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::{Allocation, StmtKind};
use crate::sema::symbol::{Attributes, Dim};
use crate::syntax::ast::{self, ExprKind as Written};

/// The bounds of a variable that are those in its dope vector.
pub fn deferred_dims(id: SymbolId, rank: usize, span: Span) -> Vec<Dim> {
    let own = |dim, side| Expr::scalar(Type::LONG, ExprKind::Bound(id, dim, side), span);
    (0..rank).map(|dim| Dim { lower: own(dim, Side::Lower), upper: Some(own(dim, Side::Upper)) }).collect()
}

impl<'a> Resolver<'a> {
    /// Settles whether a variable or a component with these bounds has a dope vector.
    pub fn gets_dope(&mut self, id: SymbolId, bounds: &[ast::Expr]) -> Checked<bool> {
        let (span, own) = (self.symbols[id].span, self.symbols[id].attributes);
        let Attributes { dummy, result, in_common, equivalenced, polymorphic, .. } = own;
        let is_open =
            |item: &ast::Expr| own.assumed_rank || matches!(item.kind, Written::Range([_, None, None]));
        let is_deferred = |item: &ast::Expr| matches!(item.kind, Written::Range([None, None, None]));
        let has_open = bounds.iter().any(is_open);
        let for_c = dummy && self.tree.header.as_ref().is_some_and(|header| header.bind.is_some());
        let length = self.pending(id).declared.and_then(|declared| declared.length);
        let has_open_length = for_c && length.is_some_and(ast::Expr::is_star);
        let is_described =
            own.is_movable() || polymorphic || has_open || has_open_length || (result && !bounds.is_empty());
        match () {
            () if !is_described => return Ok(false),
            () if own.assumed_rank && !dummy => {
                return fail(span, "only a dummy argument can have any rank", "give its dimensions");
            }
            () if !self.tree.entries.is_empty() => {
                return not_built(span, "a variable of this kind with `ENTRY` is");
            }
            () if for_c && !has_open && !bounds.is_empty() => {
                return not_built(span, "a C descriptor for an array with bounds of its own is");
            }
            () if own.allocatable && own.pointer => {
                return fail(span, "this cannot be both allocatable and a pointer", "remove one of them");
            }
            () if (in_common && !own.pointer) || equivalenced => {
                return fail(
                    span,
                    "the size of this must be constant",
                    "take it out of `COMMON` and `EQUIVALENCE`",
                );
            }
            () if own.is_movable() && !own.assumed_rank && !bounds.iter().all(is_deferred) => {
                return fail(
                    span,
                    "an allocatable array or a pointer gets its bounds with its storage",
                    "write `:` for each dimension",
                );
            }
            () if has_open && !own.is_movable() && !(dummy && bounds.iter().all(is_open)) => {
                let message = "only a dummy argument or an allocatable array can leave its shape open, and then all of it";
                return fail(span, message, "give its bounds, or make it `ALLOCATABLE`");
            }
            () => {}
        }
        let own = &mut self.symbols[id].attributes;
        (own.described, own.for_c, own.explicit_shape) =
            (true, for_c, dummy && !has_open && !bounds.is_empty());
        Ok(true)
    }

    pub fn described_dims(&mut self, id: SymbolId, bounds: &'a [ast::Expr]) -> Checked<Vec<Dim>> {
        let mut dims = deferred_dims(id, bounds.len().max(self.symbols[id].rank), self.symbols[id].span);
        let is_deferred = self.symbols[id].attributes.is_movable();
        let is_dummy = self.symbols[id].attributes.dummy;
        for (dim, (count, item)) in dims.iter_mut().zip((1..).zip(bounds).cycle()).filter(|_| !is_deferred) {
            match &item.kind {
                Written::Range([None, None, None]) | Written::Dots => {
                    dim.lower = Expr::int(Type::INT, 1, item.span)
                }
                Written::Range([Some(lower), None, None]) => dim.lower = self.specification(lower)?,
                _ => *dim = self.dim(item, is_dummy && count == bounds.len())?,
            }
        }
        Ok(dims)
    }

    pub fn is_described(&self, value: &Expr) -> bool {
        value.as_whole().is_some_and(|whole| self.symbols[whole.symbol].attributes.described)
    }

    /// All of the variable or component that is named last, and the list after that name.
    pub fn whole_and_list(&mut self, written: &'a ast::Expr) -> Checked<(Expr, &'a [ast::Expr])> {
        let span = written.span;
        match &written.kind {
            Written::Name(name) | Written::Apply(name, _) => {
                let id = self.variable(name)?;
                let list = if let Written::Apply(_, list) = &written.kind { &list[..] } else { &[] };
                Ok((self.designate(Designator::whole(id, span)), list))
            }
            Written::Component(base, part) => {
                let base = self.reference_or_value(base)?;
                Ok((self.select(base, &part.name, None, span)?, part.list.as_deref().unwrap_or_default()))
            }
            Written::Coindexed(base, _) => self.check_coarrays(span).and_then(|()| self.whole_and_list(base)),
            _ => fail(span, "this is no variable", "give the name of one"),
        }
    }

    /// Fails unless it is all of a variable or a component whose attributes pass a test.
    pub fn require(&self, whole: &Expr, test: fn(Attributes) -> bool, wanted: &str) -> Checked<()> {
        match &whole.kind {
            ExprKind::Designator(_) if test(self.symbols.attributes_of(whole)) => Ok(()),
            ExprKind::Designator(part) if part.has_own_bounds() => {
                self.misuse(part.symbol, whole.span, wanted)
            }
            _ => fail(whole.span, format!("this is not {wanted}"), "name all of a variable or a component"),
        }
    }

    pub fn allocatable(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let whole = self.reference_or_value(written)?;
        self.require(&whole, |own| own.allocatable, "`ALLOCATABLE`").map(|()| whole)
    }

    /// Of `ALLOCATE`, if it `gives` storage, or of `DEALLOCATE`.
    pub fn allocation(
        &mut self,
        spec: Option<&'a ast::TypeSpec>,
        written: &'a ast::Allocation,
        gives: bool,
    ) -> Checked<Allocation> {
        let ty = spec.map(|spec| self.allocated_type(spec)).transpose()?;
        let model = written.source.as_deref().or(written.mold.as_deref());
        let model =
            model.map(|model| self.operand(model).and_then(|model| self.as_typed(model))).transpose()?;

        let given = ty.as_ref().map(|(ty, _)| *ty).or(model.as_ref().map(|model| model.ty));
        let mut objects = Vec::new();
        for object in &written.objects {
            let (variable, list) = if gives {
                self.whole_and_list(object)?
            } else {
                (self.reference_or_value(object)?, &[][..])
            };
            self.require(&variable, Attributes::is_movable, "`ALLOCATABLE` or a pointer")?;
            self.check_movable(&variable)?;
            let id = variable.designator().expect("it is a variable").symbol;
            if let Some(other) = given.filter(|&other| !self.symbols.admits(id, other)) {
                return mismatch(object.span, variable.ty, &self.describe_value(other, 0));
            }
            let has_length = model.is_some() || ty.as_ref().is_some_and(|(_, length)| length.is_some());
            let is_open = self.symbols.is_unlimited(variable.ty) || self.is_abstract(variable.ty);
            if gives
                && ((is_open && given.is_none())
                    || (self.symbols[id].attributes.deferred_length && !has_length))
            {
                let message = format!("`{}` needs a type or a length here", self.symbols[id].name);
                return fail(object.span, message, "write one before `::`, or give `SOURCE=` or `MOLD=`");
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
            objects.push((variable, bounds.collect::<Checked<_>>()?));
        }
        Ok(Allocation {
            objects,
            ty,
            model: model.map(|model| (model, written.source.is_some())),
            status: written.stat.as_deref().map(|stat| self.result(stat, Type::INT)).transpose()?,
            message: written.errmsg.as_deref().map(|errmsg| self.result(errmsg, Type::Char)).transpose()?,
        })
    }

    fn allocated_type(&mut self, spec: &'a ast::TypeSpec) -> Checked<(Type, Option<Expr>)> {
        let declared = self.type_spec(spec, None)?;
        if self.is_abstract(declared.ty) {
            return fail(spec.span, "no object can have an abstract type", "name a type that extends it");
        }
        let length = match declared.length {
            Some(written) if !written.is_star() => Some(self.index(written)?),
            None if declared.ty == Type::Char => Some(Expr::int(Type::INT, 1, spec.span)),
            _ => None,
        };
        Ok((declared.ty, length.map(|length| self.in_bytes(length, declared.is_ucs4))))
    }

    pub fn move_alloc(&mut self, list: &'a [ast::Expr], span: Span) -> Checked<StmtKind> {
        let actuals = Actuals::new("move_alloc", "from to", list, span)?;
        let [from, to] = [self.allocatable(actuals.at(0))?, self.allocatable(actuals.at(1))?];
        [&from, &to].into_iter().try_for_each(|each| self.check_movable(each))?;
        let fits = self.symbols.admits(to.designator().expect("it is a variable").symbol, from.ty)
            && (self.symbols.is_polymorphic(&to) || !self.symbols.is_polymorphic(&from));
        if !fits || from.rank != to.rank {
            return fail(span, "these differ in type or rank", "declare the two alike");
        }
        Ok(StmtKind::MoveAlloc([from, to].into()))
    }
}
