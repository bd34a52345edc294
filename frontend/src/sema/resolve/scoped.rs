//! `BLOCK` and `ASSOCIATE`: constructs that have names of their own. Their variables are among the unit's.

use oxyc_ir::Type;

use super::allocation::deferred_dims;
use super::failure::{Checked, not_built};
use super::resolver::Resolver;
use crate::builder::Operation;
use crate::sema::expr::{Designator, Expr, ExprKind, Subscript};
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Block, Construct, Stmt, StmtKind};
use crate::sema::symbol::{Attributes, Entity, Intent, Variable};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast;

impl<'a> Resolver<'a> {
    pub fn block_construct(&mut self, block: &'a ast::Block) -> Construct {
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        self.within(scope, |this| {
            let specification = &block.specification;
            this.uses(specification);
            this.declarations(specification);
            this.shape_variables();
            this.data_directives(specification);
            let body = this.body(&block.body);
            this.data_statements(specification);
            Construct::Scoped(scope, body)
        })
    }

    pub fn is_in_block(&self, id: SymbolId) -> bool {
        self.symbols[self.symbols[id].scope].kind == ScopeKind::Construct
    }

    /// The innermost scope that may have declarations.
    pub fn declaring_scope(&self) -> ScopeId {
        let declares = |scope: &ScopeId| {
            !matches!(self.symbols[*scope].kind, ScopeKind::StatementFunction | ScopeKind::ImpliedDo)
        };
        self.symbols.visible(self.at.scope).find(declares).unwrap_or(self.unit_scope)
    }

    pub fn associate(&mut self, block: &'a ast::Block, list: &'a [ast::Association]) -> Construct {
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        let mut body = Vec::new();
        for ast::Association { name, selector } in list {
            let id =
                self.attempt(|this| this.selector(scope, name, selector, &mut body)).unwrap_or_else(|| {
                    let id = self.symbols.unnamed(scope, &name.text, name.span);
                    self.symbols[id].is_broken = true;
                    id
                });
            self.symbols.alias(scope, &name.text, id);
            self.record(Referent::Symbol(id), Role::Listed, name.span);
        }
        body.append(&mut self.within(scope, |this| this.body(&block.body)));
        Construct::Scoped(scope, body)
    }

    /// The symbol that an associate name stands for. What must be evaluated at the start is added to `first`.
    fn selector(
        &mut self,
        scope: ScopeId,
        name: &ast::Name,
        written: &'a ast::Expr,
        first: &mut Block,
    ) -> Checked<SymbolId> {
        let value = match self.reference(written)? {
            Some(variable) => variable,
            None => self.operand(written).and_then(|value| self.as_typed(value))?,
        };
        let attributes = |part: &Designator| self.symbols[part.symbol].attributes;
        // What may move, or has elements that no declaration counts, needs a dope vector.
        let stays =
            value.designator().is_some_and(|part| part.path().all(|part| !attributes(part).is_movable()));
        let entity = match &value.kind {
            ExprKind::Designator(whole) if stays && value.as_whole().is_some() => return Ok(whole.symbol),
            ExprKind::Designator(whole) if stays && whole.has_own_bounds() => {
                Entity::Alias(self.pinned(scope, value, first))
            }
            _ if stays && value.rank == 0 => Entity::Alias(self.pinned(scope, value, first)),
            ExprKind::Constant(_) => Entity::Constant(value),
            ExprKind::Operation(Operation::Substring, _) if value.rank > 0 => {
                return not_built(value.span, "`ASSOCIATE` with a substring of each element is");
            }
            _ if value.rank == 0
                && value.ty.is_value()
                && value.designator().is_none()
                && !self.symbols.attributes_of(&value).pointer =>
            {
                let id = self.symbols.unnamed(scope, &name.text, name.span);
                self.symbols[id].entity = Entity::Associate(value.ty);
                self.symbols[id].attributes.ucs4 = self.symbols.is_ucs4(&value);
                first.push(Stmt { kind: StmtKind::Hold(id, value), span: self.span });
                return Ok(id);
            }
            _ => {
                let id = self.associate_variable(
                    scope,
                    name,
                    &value,
                    value.ty,
                    self.symbols.is_polymorphic(&value),
                );
                first.push(Stmt { kind: StmtKind::Associate(id, value), span: self.span });
                return Ok(id);
            }
        };
        let id = self.symbols.unnamed(scope, &name.text, name.span);
        self.symbols[id].entity = entity;
        Ok(id)
    }

    /// A variable that is to lie over a selector. Its name does not lead to it yet.
    pub fn associate_variable(
        &mut self,
        scope: ScopeId,
        name: &ast::Name,
        selector: &Expr,
        ty: Type,
        polymorphic: bool,
    ) -> SymbolId {
        let (whole, variable) = (self.symbols.attributes_of(selector), selector.designator());
        let is_definable =
            variable.map_or(whole.pointer, |part| self.check_variable(part, name.span).is_ok());
        let attributes = Attributes {
            associate: true,
            described: true,
            polymorphic,
            deferred_length: ty == Type::Char,
            ucs4: self.symbols.is_ucs4(selector),
            contiguous: (whole.allocatable || whole.contiguous) && !whole.polymorphic,
            target: self.check_target(selector).is_ok(),
            intent: (!is_definable).then_some(Intent::In),
            ..Attributes::default()
        };
        let id = self.symbols.unnamed(scope, &name.text, name.span);
        let dims = deferred_dims(id, selector.rank, name.span);
        let symbol = &mut self.symbols[id];
        symbol.entity = Entity::Variable(Variable { dims, ..Variable::scalar(ty) });
        (symbol.attributes, symbol.rank) = (attributes, selector.rank);
        self.own().variables.push(id);
        id
    }

    /// The same part of a variable, whatever is assigned later.
    fn pinned(&mut self, scope: ScopeId, mut part: Expr, first: &mut Block) -> Expr {
        match &mut part.kind {
            ExprKind::Operation(Operation::Substring, operands) => {
                operands[0] = self.pinned(scope, operands[0].clone(), first);
                operands[1..].iter_mut().for_each(|end| self.pin(scope, end, first));
            }
            ExprKind::Designator(Designator { parent, subscripts, .. }) => {
                parent.iter_mut().for_each(|parent| **parent = self.pinned(scope, (**parent).clone(), first));
                for subscript in subscripts {
                    if let Subscript::Index(index) = subscript {
                        self.pin(scope, index, first);
                    }
                }
            }
            _ => unreachable!("a reference is a designator or a substring"),
        }
        part
    }

    fn pin(&mut self, scope: ScopeId, index: &mut Expr, first: &mut Block) {
        if index.as_constant().is_none() {
            let id = self.symbols.unnamed(scope, "index", index.span);
            self.symbols[id].entity = Entity::Associate(index.ty);
            let value = std::mem::replace(index, Expr::scalar(index.ty, ExprKind::Associate(id), index.span));
            first.push(Stmt { kind: StmtKind::Hold(id, value), span: self.span });
        }
    }
}
