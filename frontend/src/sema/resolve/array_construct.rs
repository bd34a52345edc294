//! `WHERE`, `FORALL` and `DO CONCURRENT`.

use oxyc_ir::Type;

use super::array_intrinsic::require_array;
use super::failure::{Checked, fail, mismatch, not_built};
use super::resolver::Resolver;
use crate::sema::expr::{Actual, Call, Designator, Expr, ExprKind, IndexRange};
use crate::sema::ids::{ConstructId, ScopeId};
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Block, Concurrent, Construct, Pointing, Stmt, StmtKind};
use crate::sema::symbol::Entity;
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, Action, Branch, Locality};
use crate::types::{INTEGER, LOGICAL};

/// Labels in these constructs cannot be jumped to.
fn without_labels(mut body: Block) -> Block {
    body.retain(|stmt| !matches!(stmt.kind, StmtKind::Label(_)));
    body
}

fn check_in_forall(stmt: &Stmt) -> Checked<()> {
    let is_assignment = |body: &Block| matches!(body[..], [Stmt { kind: StmtKind::Assign(..), .. }]);
    match &stmt.kind {
        StmtKind::Assign(..) | StmtKind::Staged(..) => Ok(()),
        StmtKind::Construct(_, inner) if let Construct::Forall(..) = **inner => Ok(()),
        StmtKind::Construct(_, inner) if let Construct::Where(branches) = &**inner => match &branches[..] {
            [(_, body)] if is_assignment(body) => Ok(()),
            _ => not_built(stmt.span, "a `WHERE` of several statements in a `FORALL` is"),
        },
        _ => {
            fail(stmt.span, "a `FORALL` holds only assignments, `WHERE` and `FORALL`", "use `DO CONCURRENT`")
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn as_statement(&mut self, construct: Construct) -> StmtKind {
        self.constructs += 1;
        StmtKind::Construct(ConstructId(self.constructs - 1), construct.into())
    }

    fn only_statement(&mut self, action: &'a Action) -> Checked<Block> {
        Ok(Vec::from_iter(self.action(action)?.map(|kind| Stmt { kind, span: self.span })))
    }

    fn mask(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        self.numbers(written, LOGICAL).and_then(require_array)
    }

    pub fn where_statement(&mut self, mask: &'a ast::Expr, action: &'a Action) -> Checked<StmtKind> {
        let (mask, body) = (self.mask(mask)?, self.only_statement(action)?);
        self.check_masked(&mask, &body)?;
        Ok(self.as_statement(Construct::Where(vec![(Some(mask), body)])))
    }

    pub fn where_construct(&mut self, block: &'a ast::Block, mask: &'a ast::Expr) -> Option<Construct> {
        let first = self.attempt(|this| this.mask(mask));
        let mut branches = vec![Some((first.clone(), without_labels(self.body(&block.body))))];
        for (branch, span, nodes) in &block.branches {
            let mask = match branch {
                Branch::ElseWhere(Some(mask)) => self.attempt_at(*span, |this| this.mask(mask)).map(Some),
                _ => Some(None),
            };
            branches.push(mask.zip(Some(without_labels(self.body(nodes)))));
        }
        let (first, branches) = (first?, branches.into_iter().collect::<Option<Vec<_>>>()?);
        self.attempt(|this| this.check_branches(&first, &branches)).map(|()| Construct::Where(branches))
    }

    fn check_branches(&mut self, outer: &Expr, branches: &[(Option<Expr>, Block)]) -> Checked<()> {
        branches.iter().try_for_each(|(mask, body)| {
            self.check_conform([outer].into_iter().chain(mask))?;
            self.check_masked(outer, body)
        })
    }

    fn check_masked(&mut self, mask: &Expr, body: &[Stmt]) -> Checked<()> {
        body.iter().try_for_each(|stmt| match &stmt.kind {
            StmtKind::Assign(target, _) if target.rank > 0 => self.check_conform([mask, target]),
            StmtKind::Call(call, _)
                if call.interface(self.symbols).is_some_and(|own| own.is_elemental)
                    && let [Actual::Reference(target @ Expr { rank: 1.., .. }), _] = &call.args[..] =>
            {
                self.check_conform([mask, target])
            }
            StmtKind::Staged(..) => not_built(stmt.span, "such an assignment in a `WHERE` in a `FORALL` is"),
            StmtKind::Construct(_, inner) if let Construct::Where(branches) = &**inner => {
                self.check_branches(mask, branches)
            }
            _ => fail(stmt.span, "a `WHERE` holds only assignments to arrays", "move this out of it"),
        })
    }

    /// Declares an index in a scope of its own. Unless it is given a type, it has that of its name outside.
    pub fn index_range(
        &mut self,
        scope: ScopeId,
        spec: Option<&'a ast::TypeSpec>,
        name: &ast::Name,
        written: impl IntoIterator<Item = &'a ast::Expr>,
    ) -> Checked<IndexRange> {
        let ty = match spec {
            Some(spec) => self.type_spec(spec, None)?.ty,
            None => self.type_outside(scope, name),
        };
        if !ty.is_int() {
            return mismatch(name.span, ty, INTEGER.name);
        }
        let mut bounds = [0; 3].map(|_| Expr::int(ty, 1, name.span));
        for (bound, written) in bounds.iter_mut().zip(written) {
            *bound = self.number(written, INTEGER).map(|value| self.convert(value, ty))?;
        }
        if bounds[2].as_int() == Some(0) {
            return fail(bounds[2].span, "the step of this loop is zero", "give a step that is not");
        }
        let index = self.symbols.declare(scope, &name.text, name.span);
        self.symbols[index].entity = Entity::Associate(ty);
        self.record(Referent::Symbol(index), Role::Listed, name.span);
        Ok(IndexRange { index, bounds })
    }

    /// An index gives its unit no name, which an internal procedure would share.
    fn type_outside(&mut self, scope: ScopeId, name: &ast::Name) -> Type {
        let id = match self.find(&name.text) {
            Some(_) => self.symbol(name),
            None => self.symbols.unnamed(scope, &name.text, name.span),
        };
        match &self.symbols[id].entity {
            Entity::Associate(ty) => *ty,
            Entity::Variable(variable) => variable.ty,
            _ => self.type_of(id).ty,
        }
    }

    /// With the scope of its indices.
    fn concurrent(&mut self, header: &'a ast::Concurrent) -> Checked<(ScopeId, Concurrent)> {
        let scope = self.symbols.add_scope(ScopeKind::ImpliedDo, Some(self.at.scope));
        let ranges = header
            .indices
            .iter()
            .map(|(name, bounds)| self.index_range(scope, header.ty.as_deref(), name, bounds));
        let ranges = ranges.collect::<Checked<_>>()?;
        let mask = header.mask.as_ref().map(|mask| self.within(scope, |this| this.number(mask, LOGICAL)));
        Ok((scope, Concurrent { ranges, mask: mask.transpose()? }))
    }

    pub fn is_in_forall(&self) -> bool {
        self.is_forall_statement
            || self.open.iter().any(|(_, block)| matches!(block.opening, ast::Opening::Forall(_)))
    }

    /// Whether an assignment to it writes elements of one array, and gives nothing new storage.
    pub fn is_fixed_in_forall(&self, target: &Expr) -> bool {
        let path = target.designator().into_iter().flat_map(Designator::path);
        let mut holders = path.skip_while(|part| !self.symbols[part.symbol].attributes.described).skip(1);
        let is_index = |part: &Expr| matches!(part.kind, ExprKind::Associate(_));
        holders.all(|holder| holder.parts().all(|index| index.find(&is_index).is_none()))
            && !self.symbols.has_deep_assignment(target.ty)
            && !self.symbols.attributes_of(target).allocatable
            && !target.has_own_variable()
    }

    /// Any other assignment of any kind, as it stands here.
    pub fn staged(&mut self, mut kind: StmtKind, target: &Expr) -> Checked<StmtKind> {
        if !self.is_in_forall() {
            return Ok(kind);
        }
        let variable = target.designator().expect("it is a variable");
        let is_own = |part: &Expr| part.designator().is_some_and(|part| part.root() == variable.root());
        let mut indices = variable.path().flat_map(Designator::parts).collect::<Vec<_>>();
        let (value, needs_variable) = match &mut kind {
            StmtKind::Assign(_, value) => (Some(value), false),
            StmtKind::Point(pointing) => {
                let Pointing { target, lowers, uppers, .. } = &mut **pointing;
                indices.extend(lowers.iter().chain(&*uppers));
                (Some(target), false)
            }
            StmtKind::Call(Call { callee, args }, _) => {
                let value = match args.last_mut() {
                    Some(Actual::Reference(value) | Actual::Value(value)) => Some(value),
                    _ => None,
                };
                (value, callee.symbol().is_some_and(|id| self.takes_variable(id)))
            }
            _ => (None, false),
        };
        if needs_variable || indices.iter().any(|index| index.find(&is_own).is_some()) {
            return not_built(
                self.span,
                "in a `FORALL`, such an assignment that reads its own variable for a subscript, or passes on its right side, is",
            );
        }
        let held = value.map(|value| {
            let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
            let name = ast::Name { text: "value".to_owned(), span: value.span };
            let id =
                self.associate_variable(scope, &name, value, value.ty, self.symbols.is_polymorphic(value));
            (id, std::mem::replace(value, self.designate(Designator::whole(id, name.span))))
        });
        Ok(StmtKind::Staged(held, Stmt { kind, span: self.span }.into()))
    }

    pub fn forall_statement(&mut self, header: &'a ast::Concurrent, action: &'a Action) -> Checked<StmtKind> {
        let (scope, header) = self.concurrent(header)?;
        let body = self.within(scope, |this| this.only_statement(action))?;
        body.iter().try_for_each(check_in_forall)?;
        Ok(self.as_statement(Construct::Forall(header, body)))
    }

    pub fn forall_construct(
        &mut self,
        block: &'a ast::Block,
        header: &'a ast::Concurrent,
    ) -> Option<Construct> {
        let (scope, header) = self.attempt(|this| this.concurrent(header))?;
        let body = without_labels(self.within(scope, |this| this.body(&block.body)));
        self.attempt(|_| body.iter().try_for_each(check_in_forall)).map(|()| Construct::Forall(header, body))
    }

    pub fn do_concurrent(
        &mut self,
        block: &'a ast::Block,
        header: &'a ast::Concurrent,
        locality: &[Locality],
    ) -> Option<Construct> {
        if locality.iter().any(|each| matches!(each, Locality::Local(_) | Locality::LocalInit(_))) {
            self.refuse(block.span, "`LOCAL` and `LOCAL_INIT` are");
        }
        let (scope, header) = self.attempt(|this| this.concurrent(header))?;
        self.within(scope, |this| {
            let directive = block.directive.as_ref();
            let directive = directive.and_then(|(written, span)| {
                this.attempt_at(*span, |this| this.loop_directive(written, *span))
            });
            Some(Construct::Concurrent(header, directive, this.body(&block.body)))
        })
    }
}
