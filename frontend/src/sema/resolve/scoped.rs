//! `BLOCK` and `ASSOCIATE`: constructs that have names of their own. Their variables are among the unit's.

use super::failure::{Checked, not_built};
use super::resolver::Resolver;
use crate::builder::Operation;
use crate::sema::expr::{Designator, Expr, ExprKind, Subscript};
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Block, Construct, Stmt, StmtKind};
use crate::sema::symbol::Entity;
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
            if let Some((_, placement)) = specification.placements.first() {
                this.refuse(placement.span, "a data directive in a `BLOCK` is");
            }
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
        let entity = match self.reference(written)? {
            Some(Expr { kind: ExprKind::Designator(whole), .. })
                if whole.subscripts.is_empty() && whole.parent.is_none() =>
            {
                return Ok(whole.symbol);
            }
            Some(part)
                if part.rank > 0
                    && !matches!(&part.kind, ExprKind::Designator(whole) if whole.has_own_bounds()) =>
            {
                return not_built(part.span, "`ASSOCIATE` with a section is");
            }
            Some(part) => Entity::Alias(self.pinned(scope, part, first)),
            None => match self.operand(written).and_then(|value| self.as_typed(value))? {
                value if value.rank > 0 => {
                    return not_built(value.span, "`ASSOCIATE` with an array expression is");
                }
                value if value.as_constant().is_some() => Entity::Constant(value),
                value => {
                    let id = self.symbols.unnamed(scope, &name.text, name.span);
                    self.symbols[id].entity = Entity::Associate(value.ty);
                    first.push(Stmt { kind: StmtKind::Hold(id, value), span: self.span });
                    return Ok(id);
                }
            },
        };
        let id = self.symbols.unnamed(scope, &name.text, name.span);
        self.symbols[id].entity = entity;
        Ok(id)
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
