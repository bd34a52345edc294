//! References to the components of derived types.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::failure::{Checked, REPORTED, fail, mismatch};
use super::resolver::Resolver;
use crate::sema::expr::{Argument, Designator, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::{Entity, Variable};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast;
use crate::syntax::directive::nearest;
use crate::{intrinsic, types};

impl<'a> Resolver<'a> {
    /// A type's own component of that name, or one that it inherits.
    pub fn find_component(&self, record: Type, name: &str) -> Option<SymbolId> {
        self.symbols.ancestors(record).find_map(|ty| self.symbols.own(self.symbols.derived(ty)?.scope, name))
    }

    fn member_of(&mut self, record: Type, name: &ast::Name) -> Checked<SymbolId> {
        let Some((symbol, _)) = self.symbols.type_of(record) else {
            return fail(name.span, "`CLASS(*)` has no components", "find its type with `SELECT TYPE`");
        };
        let Some(id) = self.find_component(record, &name.text) else {
            let types = || self.symbols.ancestors(record);
            let components =
                types().flat_map(|ty| self.symbols.components(ty)).map(|&id| &self.symbols[id].name);
            let bindings = self.symbols.derived(record).into_iter().flat_map(|own| &own.bindings);
            let names = components.chain(bindings.map(|binding| &binding.name)).map(String::as_str);
            let help = match nearest(&name.text, names) {
                Some(meant) if meant == name.text => "it is a procedure, so give it its arguments".to_owned(),
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "correct the name".to_owned(),
            };
            let error =
                Diagnostic::error(name.span, format!("`{}` has no component `{}`", symbol.name, name.text));
            return Err(error.with_label(symbol.span, "defined here").with_help(help).into());
        };
        let home = self.symbols[self.symbols[id].scope].parent;
        if self.symbols[id].attributes.private
            && self.symbols.visible(self.at.scope).all(|scope| Some(scope) != home)
        {
            let error = Diagnostic::error(name.span, format!("the component `{}` is private", name.text));
            let error = error.with_label(self.symbols[id].span, "declared here");
            return Err(error.with_help("reach it through a procedure of its module").into());
        }
        self.record(Referent::Symbol(id), Role::Use, name.span);
        if self.symbols[id].is_broken { Err(REPORTED) } else { Ok(id) }
    }

    /// `base%name(list)`. It is a constant if the base is, and otherwise a variable.
    pub fn select(
        &mut self,
        base: Expr,
        name: &ast::Name,
        list: Option<&'a [ast::Expr]>,
        span: Span,
    ) -> Checked<Expr> {
        if !base.ty.is_record() {
            return self.intrinsic_part(base, name, list.is_some(), span);
        }
        let (id, base) = (self.member_of(base.ty, name)?, self.read(base)?);
        let (own, outer) = (self.symbols[id].attributes, base.rank);
        if own.callable {
            return self.misuse(id, name.span, "a variable");
        }
        if outer > 0 && own.described {
            let message = format!("each element has a `{}` of its own", name.text);
            return fail(span, message, "give the array its subscripts");
        }
        let base = self.ancestor_with(base, id);
        if list.is_none()
            && let Some(value) = self.constant_component(&base, id)
        {
            return Ok(Expr { span, ..value });
        }
        let designator = Designator { parent: Some(base.into()), ..Designator::whole(id, span) };
        let selected = self.subscripted(designator, name, list)?;
        if outer > 0 && selected.rank > outer {
            return fail(span, "only one part of this can be an array", "give the other its subscripts");
        }
        Ok(selected)
    }

    /// `%RE`, `%IM`, `%KIND` or `%LEN`.
    fn intrinsic_part(&mut self, base: Expr, name: &ast::Name, has_list: bool, span: Span) -> Checked<Expr> {
        let (int, real) = (self.options.default_int(), types::part(base.ty));
        match (name.text.as_str(), base.ty) {
            _ if has_list => mismatch(base.span, base.ty, "a value of a derived type"),
            ("kind", _) => Ok(Expr::int(int, self.kind_of(&base), span)),
            ("len", Type::Char) => {
                let length = self.characters_of(base);
                Ok(self.convert(length, int))
            }
            ("re" | "im", Type::Complex(_)) if base.designator().is_some() => {
                // Each is a component, of a type that has no other use.
                let scope = self.symbols.add_scope(ScopeKind::Type, None);
                let [re, im] = ["re", "im"].map(|part| self.symbols.declare(scope, part, name.span));
                let id = if name.text == "re" { re } else { im };
                self.symbols[id].entity = Entity::Variable(Variable::scalar(real));
                let parent = Some(self.read(base)?.into());
                Ok(self.designate(Designator { parent, ..Designator::whole(id, span) }))
            }
            ("re", Type::Complex(_)) => Ok(self.convert(base, real)),
            ("im", Type::Complex(_)) => {
                let (function, rank) =
                    (intrinsic::function("aimag").expect("`AIMAG` is an intrinsic"), base.rank);
                let kind = ExprKind::Intrinsic(function, vec![Some(Argument::Value(base))]);
                Ok(self.folded(Expr { ty: real, rank, kind, span }))
            }
            _ => mismatch(base.span, base.ty, "a value of a derived type"),
        }
    }

    /// The address in `base%name`, if that is a pointer to a procedure.
    pub fn callable_component(&mut self, base: Expr, name: &ast::Name, span: Span) -> Checked<Option<Expr>> {
        if !self.find_component(base.ty, &name.text).is_some_and(|id| self.symbols[id].attributes.callable) {
            return Ok(None);
        }
        if base.rank > 0 {
            return fail(span, "each element has a pointer of its own", "give the array its subscripts");
        }
        let id = self.member_of(base.ty, name)?;
        let parent = Some(self.ancestor_with(base, id).into());
        Ok(Some(self.designate(Designator { parent, ..Designator::whole(id, span) })))
    }

    /// The part of a value whose own type declares a component.
    fn ancestor_with(&mut self, mut base: Expr, component: SymbolId) -> Expr {
        while let members = self.symbols.components(base.ty)
            && !members.contains(&component)
        {
            let (parent, span) = (members[0], base.span);
            base = self.constant_component(&base, parent).unwrap_or_else(|| {
                self.designate(Designator { parent: Some(base.into()), ..Designator::whole(parent, span) })
            });
        }
        base
    }

    fn constant_component(&self, base: &Expr, id: SymbolId) -> Option<Expr> {
        let ExprKind::Structure(values) = &base.kind else { return None };
        let (variable, members) = (self.var(id), &self.symbols[self.symbols[id].scope].members);
        let value = values[members.iter().position(|&member| member == id)?].as_ref()?;
        let fits = !self.symbols[id].attributes.described
            && value.rank == variable.dims.len()
            && value.as_string().is_none_or(|bytes| Some(bytes.len() as u64) == variable.element_bytes());
        fits.then(|| value.clone())
    }
}
