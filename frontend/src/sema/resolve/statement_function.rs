//! Statement functions. The body is resolved in the scope of its dummies, once, when it is first used.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::failure::{Checked, fail};
use super::resolver::{Progress, Resolver, Size};
use crate::sema::expr::{Expr, ExprKind};
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::{Entity, StatementFunction};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast;

impl<'a> Resolver<'a> {
    /// Takes an assignment as the definition of a statement function, if that is what it is.
    pub fn define_statement_function(&mut self, head: &'a ast::Expr, body: &'a ast::Expr) -> bool {
        let ast::ExprKind::Apply(name, dummies) = &head.kind else { return false };
        let id = self.symbol(name);
        let symbol = &mut self.symbols[id];
        let has_form = dummies.iter().all(|dummy| dummy.as_name().is_some());
        if self.executing || !has_form || !symbol.is_undecided() || symbol.attributes.external {
            return false;
        }
        symbol.entity = Entity::StatementFunction(None);
        self.record(Referent::Symbol(id), Role::Defined, name.span);
        let scope = self.symbols.add_scope(ScopeKind::StatementFunction, Some(self.unit_scope));
        for dummy in dummies.iter().filter_map(ast::Expr::as_name) {
            // It has the type that its name has in the unit.
            let declared = self.find(&dummy.text).and_then(|outer| self.pending(outer).declared);
            let own = self.symbols.declare(scope, &dummy.text, dummy.span);
            self.pending_mut(own).declared = declared;
            self.record(Referent::Symbol(own), Role::Listed, dummy.span);
        }
        self.pending_mut(id).definition = Some((dummies, scope, body));
        self.pending_mut(id).progress = Progress::Due;
        self.own().unresolved.push((body.span, scope));
        true
    }

    pub fn statement_function_reference(
        &mut self,
        id: SymbolId,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let (pending, name) = (self.pending(id), &self.symbols[id].name);
        let (written, scope, body) = pending.definition.expect("a statement function has one");
        if pending.progress == Progress::Begun {
            let message = format!("the statement function `{name}` uses itself");
            return fail(span, message, "if it is an array, give it dimensions");
        }
        if written.len() != list.len() {
            let message = format!("`{name}` has {} dummy arguments, not {}", written.len(), list.len());
            return Err(Diagnostic::error(span, message).with_label(body.span, "defined here").into());
        }
        let names = written.iter().filter_map(ast::Expr::as_name);
        let dummies: Vec<_> = names.filter_map(|dummy| self.symbols.own(scope, &dummy.text)).collect();
        let mut args = Vec::new();
        for (&dummy, item) in dummies.iter().zip(list) {
            let (declared, value) = (self.type_of(dummy), self.value(item)?);
            self.symbols[dummy].entity = Entity::Associate(declared.ty);
            self.symbols[dummy].attributes.ucs4 = declared.is_ucs4;
            args.push(self.conform(value, declared)?);
        }
        if self.pending(id).progress == Progress::Due {
            self.resolve_body(id, dummies, scope, body).inspect_err(|_| self.symbols[id].is_broken = true)?;
        }
        self.grow(self.pending(id).size)?;
        let rank = args.iter().map(|arg| arg.rank).max().unwrap_or(0);
        Ok(Expr { ty: self.type_of(id).ty, rank, kind: ExprKind::StatementFunction(id, args), span })
    }

    fn resolve_body(
        &mut self,
        id: SymbolId,
        dummies: Vec<SymbolId>,
        scope: ScopeId,
        body: &'a ast::Expr,
    ) -> Checked<()> {
        self.pending_mut(id).progress = Progress::Begun;
        let outer = std::mem::take(&mut self.at.expanded);
        let value = self.within(scope, |this| this.value(body))?;
        let Size { operands, depth } = std::mem::replace(&mut self.at.expanded, outer);
        let declared = self.type_of(id);
        let body = self.conform(value, declared)?;
        let size = Size { operands, depth: depth - self.at.depth };
        (self.pending_mut(id).size, self.pending_mut(id).progress) = (size, Progress::Done);
        self.symbols[id].entity = Entity::StatementFunction(Some(StatementFunction { dummies, body }));
        Ok(())
    }
}
