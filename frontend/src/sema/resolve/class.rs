//! Objects whose type or rank is known only at run time: assignment, `SELECT TYPE`, `SELECT RANK` and the inquiries.

use std::cmp::Reverse;

use oxyc_ir::limits::RANK;
use oxyc_ir::{BinaryOp, Type};

use super::actuals::Actuals;
use super::failure::{Checked, fail, mismatch, not_built};
use super::resolver::Resolver;
use crate::sema::expr::{Designator, Expr, ExprKind, Kinship};
use crate::sema::ids::SymbolId;
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Arm, Block, Construct, Stmt, StmtKind};
use crate::sema::symbol::{Attributes, Intent};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, Branch};

impl<'a> Resolver<'a> {
    /// The type that `CLASS(*)` declares.
    pub fn unlimited(&mut self) -> Type {
        let known = self.symbols.unlimited.or_else(|| self.add_record("unlimited", Vec::new()));
        *self.symbols.unlimited.insert(known.expect("it has no components"))
    }

    pub fn is_abstract(&self, ty: Type) -> bool {
        self.symbols.derived(ty).is_some_and(|derived| derived.is_abstract)
    }

    /// A value as it is assigned to a variable.
    pub fn assigned(&mut self, target: &Expr, value: Expr) -> Checked<Expr> {
        self.check_assignable(target, &value)?;
        let Some(variable) = target.designator().filter(|_| self.symbols.is_polymorphic(target)) else {
            return self.coerce(value, target.ty).map(|value| self.in_kind_of(target, value));
        };
        if !self.symbols.attributes_of(target).allocatable {
            let help = "find its type with `SELECT TYPE`, or define the assignment with an interface";
            return fail(target.span, "this is polymorphic, and is not all of an allocatable", help);
        }
        let value = self.as_typed(value)?;
        self.check_polymorphic_string(&value)?;
        if !self.symbols.admits(variable.symbol, value.ty) {
            return self.coerce(value, target.ty);
        }
        Ok(value)
    }

    /// `SAME_TYPE_AS` and `EXTENDS_TYPE_OF`.
    pub fn kinship(&mut self, args: &Actuals<'a>, kinship: Kinship) -> Checked<Expr> {
        let pair = [self.operand(args.at(0))?, self.operand(args.at(1))?];
        for object in &pair {
            if !object.ty.is_record() {
                return mismatch(object.span, object.ty, "an object of a derived type");
            }
        }
        let holds = Expr::scalar(Type::BOOL, ExprKind::IsTypeOf(pair.into(), kinship), args.span);
        Ok(self.convert(holds, self.options.default_logical()))
    }

    /// The selector gets a variable of its own, and so does each branch's name for it.
    pub fn select_type(
        &mut self,
        block: &'a ast::Block,
        association: &'a ast::Association,
    ) -> Option<Construct> {
        let ast::Association { name, selector } = association;
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        if let Some(first) = block.body.first() {
            self.report(first.span, "this comes before the first guard", "move it before the `SELECT TYPE`");
        }
        let selector = self.attempt(|this| match this.operand(selector)? {
            value if this.symbols.is_polymorphic(&value) => Ok(value),
            value => fail(value.span, "this is not polymorphic", "declare it with `CLASS`"),
        })?;
        let whole = self.associate_variable(scope, name, &selector, selector.ty, true);
        let object = self.designate(Designator::whole(whole, name.span));
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for (branch, span, nodes) in &block.branches {
            let (spec, kinship) = match branch {
                Branch::TypeIs(spec) => (spec, Kinship::Same),
                Branch::ClassIs(spec) => (spec, Kinship::Extends),
                _ => {
                    otherwise = self.guarded(name, &object, object.ty, true, nodes);
                    continue;
                }
            };
            let Some(ty) = self.attempt_at(*span, |this| this.guard(whole, spec)) else { continue };
            let condition =
                Expr::scalar(Type::BOOL, ExprKind::IsType(object.clone().into(), kinship, ty), *span);
            let body = self.guarded(name, &object, ty, kinship == Kinship::Extends, nodes);
            // The closest fit wins, wherever it is written.
            let order = (kinship == Kinship::Extends, Reverse(self.symbols.ancestors(ty).count()));
            arms.push((order, Arm { condition, body, span: *span }));
        }
        arms.sort_by_key(|(order, _)| *order);
        let arms = arms.into_iter().map(|(_, arm)| arm).collect();
        let choice = self.as_statement(Construct::Choice { selector: None, arms, otherwise });
        let body = [StmtKind::Associate(whole, selector), choice].map(|kind| Stmt { kind, span: block.span });
        Some(Construct::Scoped(scope, body.into()))
    }

    /// The rank of a dummy of assumed rank.
    pub fn assumed_rank(&self, value: &Expr) -> Option<Expr> {
        let dummy = value.as_whole().filter(|whole| self.symbols[whole.symbol].attributes.assumed_rank)?;
        Some(Expr::scalar(Type::LONG, ExprKind::Rank(dummy.symbol), value.span))
    }

    pub fn select_rank(
        &mut self,
        block: &'a ast::Block,
        association: &'a ast::Association,
    ) -> Option<Construct> {
        let ast::Association { name, selector } = association;
        let (object, rank) = self.attempt(|this| match this.operand(selector)? {
            object if let Some(rank) = this.assumed_rank(&object) => Ok((object, rank)),
            object => fail(object.span, "this has no assumed rank", "declare it as a dummy, with `(..)`"),
        })?;
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for (branch, span, nodes) in &block.branches {
            let Branch::Rank(written) = branch else {
                let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
                self.symbols.alias(scope, &name.text, object.designator()?.symbol);
                otherwise = self.within(scope, |this| this.body(nodes));
                continue;
            };
            let wanted = self.attempt_at(*span, |this| match written.is_star() {
                true => not_built(written.span, "`RANK(*)` is"),
                false => this.constant_int(written).map(|wanted| wanted.clamp(0, RANK as i64)),
            });
            let Some(wanted) = wanted else { continue };
            let condition = self.binary(BinaryOp::Eq, rank.clone(), Expr::int(Type::LONG, wanted, *span));
            let ranked = Expr { rank: wanted as usize, ..object.clone() };
            let body = self.guarded(name, &ranked, object.ty, self.symbols.is_polymorphic(&object), nodes);
            arms.push(Arm { condition, body, span: *span });
        }
        Some(Construct::Choice { selector: None, arms, otherwise })
    }

    fn guard(&mut self, selector: SymbolId, spec: &'a ast::TypeSpec) -> Checked<Type> {
        let ty = self.type_spec(spec, None)?.ty;
        if self.symbols.admits(selector, ty) {
            return Ok(ty);
        }
        let [own, wanted] = [ty, self.var(selector).ty].map(|ty| self.describe_value(ty, 0));
        fail(spec.span, format!("{own} does not extend {wanted}"), "name a type that the selector can have")
    }

    /// In a branch of `SELECT RANK`, the name of an allocatable or a pointer is one too.
    fn share_handle(&mut self, name: SymbolId, dummy: SymbolId) {
        let own = self.symbols[dummy].attributes;
        let Attributes { allocatable, pointer, deferred_length, intent, .. } = own;
        if own.is_movable() {
            let attributes = &mut self.symbols[name].attributes;
            let intent = intent.filter(|&intent| intent == Intent::In);
            *attributes = Attributes { allocatable, pointer, deferred_length, intent, ..*attributes };
        }
    }

    /// A branch, in which the name has a type or a rank of its own.
    fn guarded(
        &mut self,
        name: &ast::Name,
        object: &Expr,
        ty: Type,
        is_class: bool,
        nodes: &'a [ast::Node],
    ) -> Block {
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        let id = self.associate_variable(scope, name, object, ty, is_class);
        if let Some(dummy) = self.assumed_rank(object).and(object.as_whole()).map(|whole| whole.symbol) {
            self.share_handle(id, dummy);
        }
        self.symbols.alias(scope, &name.text, id);
        self.record(Referent::Symbol(id), Role::Use, name.span);
        let mut body = vec![Stmt { kind: StmtKind::Associate(id, object.clone()), span: self.span }];
        body.append(&mut self.within(scope, |this| this.body(nodes)));
        body
    }
}
