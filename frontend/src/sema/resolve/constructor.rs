//! Array constructors.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::print::type_name;
use oxyc_ir::source::Span;

use super::failure::{Checked, fail};
use super::resolver::Resolver;
use super::written::implied_do;
use crate::builder::Operation;
use crate::sema::expr::{Entries, Expr, ExprKind};
use crate::sema::scope::ScopeKind;
use crate::syntax::ast;

/// The values in a list and in its implied loops.
fn values<'e>(items: &'e [Entries], found: &mut Vec<&'e Expr>) {
    for item in items {
        match item {
            Entries::Value(value) => found.push(value),
            Entries::ImpliedDo(_, inner) => values(inner, found),
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn constructor(
        &mut self,
        spec: Option<&'a ast::TypeSpec>,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let declared = spec.map(|spec| self.type_spec(spec, None)).transpose()?;
        let mut items = self.entries(list, declared.map(|declared| declared.ty))?;
        let (ty, length) = match declared {
            Some(declared) if declared.ty == Type::Char => {
                let length =
                    declared.length.map_or(Ok(Expr::int(Type::INT, 1, span)), |length| self.index(length))?;
                let ends = vec![Expr::int(Type::INT, 1, span), self.in_bytes(length, declared.is_ucs4)];
                let length = self.operation(Operation::Count, Type::LONG, ends);
                items = self.entries_in_kind(items, declared.is_ucs4, &length);
                (Type::Char, Some(length))
            }
            Some(declared) => (declared.ty, None),
            None => self.type_of_first(&items, span)?,
        };
        let array =
            self.folded(Expr { ty, rank: 1, kind: ExprKind::Constructor(items, length.map(Box::new)), span });
        Ok(super::ucs4::marked(array, declared.is_some_and(|declared| declared.is_ucs4)))
    }

    fn entries_in_kind(&mut self, items: Vec<Entries>, is_ucs4: bool, length: &Expr) -> Vec<Entries> {
        let entry = |item| match item {
            Entries::Value(value) => Entries::Value(self.in_kind(value, is_ucs4, Some(length.clone()))),
            Entries::ImpliedDo(range, inner) => {
                Entries::ImpliedDo(range, self.entries_in_kind(inner, is_ucs4, length))
            }
        };
        items.into_iter().map(entry).collect()
    }

    /// The type and the length of the first value, which all must have.
    fn type_of_first(&mut self, items: &[Entries], span: Span) -> Checked<(Type, Option<Expr>)> {
        let mut all = Vec::new();
        values(items, &mut all);
        let Some(&first) = all.first() else {
            return fail(span, "an empty array needs a type", "write one, as in `[INTEGER ::]`");
        };
        self.are_ucs4(all.iter().copied())?;
        let mut length_of = |value: &Expr| (value.ty == Type::Char).then(|| self.length_of(value.clone()));
        let length = length_of(first);
        for other in all {
            let lengths =
                length.as_ref().and_then(Expr::as_int).zip(length_of(other).and_then(|own| own.as_int()));
            let (own, usual) = match lengths {
                _ if other.ty != first.ty => {
                    (type_name(other.ty).to_uppercase(), type_name(first.ty).to_uppercase())
                }
                Some((usual, own)) if own != usual => {
                    (format!("of length {own}"), format!("of length {usual}"))
                }
                _ => continue,
            };
            let error =
                Diagnostic::error(other.span, format!("this is {own}, but the first value is {usual}"));
            let help = "name the type of all, as in `[REAL :: 1, 2.5]` or `[CHARACTER(3) :: 'a', 'abc']`";
            return Err(error.with_label(first.span, "the first value").with_help(help).into());
        }
        Ok((first.ty, length))
    }

    /// They are converted to `ty` if there is one.
    fn entries(&mut self, list: &'a [ast::Expr], ty: Option<Type>) -> Checked<Vec<Entries>> {
        let entry = |item: &'a ast::Expr| {
            if let Some((inner, name, bounds)) = implied_do(item) {
                let spec =
                    if let ast::ExprKind::TypedLoop(spec, _) = &item.kind { Some(&**spec) } else { None };
                let scope = self.symbols.add_scope(ScopeKind::ImpliedDo, Some(self.at.scope));
                let range = self.index_range(scope, spec, name, bounds)?;
                return Ok(Entries::ImpliedDo(
                    range.into(),
                    self.within(scope, |this| this.entries(inner, ty))?,
                ));
            }
            let value = self.operand(item)?;
            match ty {
                Some(ty) => self.coerce(value, ty),
                None => self.as_typed(value),
            }
            .map(Entries::Value)
        };
        list.iter().map(entry).collect()
    }
}
