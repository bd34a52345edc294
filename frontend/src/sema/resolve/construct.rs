//! `DO`, block `IF` and `SELECT CASE`. An error in the first statement does not hide those in the body.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Const, Type, fold};

use super::constant::from_ir;
use super::failure::{Checked, REPORTED, fail, mismatch};
use super::resolver::Resolver;
use crate::sema::expr::{Expr, ExprKind};
use crate::sema::ids::ConstructId;
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Arm, Block, Construct, Counter, StmtKind};
use crate::sema::symbol::Entity;
use crate::syntax::ast::{self, Branch, LoopControl, Opening};
use crate::types::{LOGICAL, ORDERED};

impl<'a> Resolver<'a> {
    /// Statements that have no place in the construct are added to those `before` it, for the labels among them.
    pub fn construct(&mut self, block: &'a ast::Block, before: &mut Block) -> Option<StmtKind> {
        if let (Opening::SelectCase(_), Some(first)) = (&block.opening, block.body.first()) {
            self.report(first.span, "this comes before the first `CASE`", "move it before the `SELECT CASE`");
            before.append(&mut self.block(&block.body));
        }
        let id = ConstructId(self.constructs);
        self.constructs += 1;
        self.open.push((id, block));
        let construct = match &block.opening {
            Opening::Do(terminal, control) => {
                terminal.iter().for_each(|label| self.record_label(*label));
                self.do_loop(block, control)
            }
            Opening::If(condition) => Some(self.block_if(block, condition)),
            Opening::SelectCase(selector) => Some(self.select_case(block, selector)),
            Opening::SelectType(association) => self.select_type(block, association),
            Opening::SelectRank(association) => self.select_rank(block, association),
            Opening::Where(mask) => self.where_construct(block, mask),
            Opening::Forall(header) => self.forall_construct(block, header),
            Opening::Block => Some(self.block_construct(block)),
            Opening::Associate(list) => Some(self.associate(block, list)),
            Opening::Critical(_) => {
                self.attempt(|this| this.check_coarrays(block.span));
                let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
                Some(Construct::Scoped(scope, self.body(&block.body)))
            }
            Opening::ChangeTeam(_) => self.refuse_construct(block, "teams are"),
            Opening::OpenMp => {
                let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
                Some(Construct::Scoped(scope, self.body(&block.body)))
            }
            Opening::ParBlock => Some(Construct::ParBlock(self.body(&block.body))),
            Opening::On(sections) => {
                Some(Construct::On(self.attempt(|this| this.home(sections)), self.body(&block.body)))
            }
        };
        self.open.pop();
        Some(StmtKind::Construct(id, construct?.into()))
    }

    /// Its statements are resolved only so that an editor knows their names.
    fn refuse_construct(&mut self, block: &'a ast::Block, what: &str) -> Option<Construct> {
        self.refuse(block.span, what);
        for nodes in [&block.body].into_iter().chain(block.branches.iter().map(|branch| &branch.2)) {
            self.body(nodes);
        }
        None
    }

    pub fn body(&mut self, nodes: &'a [ast::Node]) -> Block {
        self.executing = true;
        self.block(nodes)
    }

    fn truth(&self, value: bool) -> Expr {
        Expr::number(Type::BOOL, Const::Logical(value), self.span)
    }

    /// After an error it is false.
    fn test(&mut self, span: Span, condition: impl FnOnce(&mut Self) -> Checked<Expr>) -> Expr {
        self.attempt_at(span, condition).unwrap_or_else(|| self.truth(false))
    }

    fn do_loop(&mut self, block: &'a ast::Block, control: &'a LoopControl) -> Option<Construct> {
        let mut directive = block.directive.as_ref();
        let condition = match control {
            LoopControl::Counted(name, bounds) => match self.attempt(|this| this.counter(name, bounds)) {
                Some(counter) => {
                    if !counter.bounds[0].ty.is_int() {
                        self.ignore_directive(directive.take(), "its variable is not an integer");
                    }
                    let mut directive = directive.and_then(|(written, span)| {
                        self.attempt_at(*span, |this| this.loop_directive(written, *span))
                    });
                    let mut reductions = self.lone_clauses(&block.clauses, counter.bounds[0].ty.is_int());
                    self.mark_loop(block, &mut directive, &mut reductions);
                    let body = self.counted(&counter, |this| this.body(&block.body));
                    return Some(Construct::Do(counter.into(), directive, reductions, body));
                }
                None => self.truth(false),
            },
            LoopControl::While(condition) => self.test(self.span, |this| this.number(condition, LOGICAL)),
            LoopControl::Concurrent(header, locality) => return self.do_concurrent(block, header, locality),
            LoopControl::Forever => self.truth(true),
        };
        if !matches!(
            control,
            LoopControl::Counted(..) | LoopControl::While(ast::Expr { kind: ast::ExprKind::Broken, .. })
        ) {
            self.ignore_directive(directive, "the number of its iterations is not known when it starts");
            self.lone_clauses(&block.clauses, false);
        }
        Some(Construct::While(condition, self.body(&block.body)))
    }

    fn ignore_directive(&mut self, directive: Option<&(ast::LoopDirective, Span)>, cause: &str) {
        if let Some((_, span)) = directive {
            let warning = Diagnostic::warning(*span, format!("this loop is replicated on every PE: {cause}"));
            self.diagnostics.push(
                warning.with_help("count its iterations with an integer variable, as in `DO i = 1, n`"),
            );
            self.leave_unresolved(*span);
        }
    }

    pub fn counter(
        &mut self,
        name: &ast::Name,
        written: impl IntoIterator<Item = &'a ast::Expr>,
    ) -> Checked<Counter> {
        let variable = self.variable(name)?;
        let ty = self.var(variable).ty;
        if self.symbols[variable].rank > 0 {
            return self.misuse(variable, name.span, "a scalar");
        }

        if !(ORDERED.fits)(ty) {
            return mismatch(name.span, ty, ORDERED.name);
        }
        self.check_definable(variable, name.span)?;
        self.note_use(variable, name.span);
        let [zero, one] =
            [0, 1].map(|value| from_ir(fold::convert(oxyc_ir::Expr::long(value), ty), name.span));
        let mut bounds = [one.clone(), one.clone(), one];
        for (position, bound) in written.into_iter().enumerate().take(3) {
            let value = self.number(bound, ORDERED)?;
            bounds[position] = self.convert(value, ty);
            if bounds[2].as_constant() == zero.as_constant() {
                return fail(bound.span, "the step of this loop is zero", "give a step that is not");
            }
        }
        Ok(Counter { variable, bounds })
    }

    /// Resolves a loop's body, which must not change its variable.
    pub fn counted<T>(&mut self, counter: &Counter, body: impl FnOnce(&mut Self) -> T) -> T {
        self.counters.push((counter.variable, self.span));
        let body = body(self);
        self.counters.pop();
        body
    }

    /// The construct that a `CYCLE` or an `EXIT` means.
    pub fn enclosing(&self, name: Option<&ast::Name>, must_be_loop: bool) -> Checked<ConstructId> {
        let is_meant = |block: &ast::Block| {
            let is_loop = matches!(block.opening, Opening::Do(..));
            let is_named = |name: &ast::Name| block.name.as_ref().is_some_and(|own| own.text == name.text);
            name.map_or(is_loop, |name| is_named(name) && (is_loop || !must_be_loop))
        };
        match (self.open.iter().rfind(|(_, block)| is_meant(block)), name) {
            (Some(&(id, _)), _) => Ok(id),
            (None, Some(name)) => {
                fail(name.span, format!("this is in no loop named `{}`", name.text), "correct the name")
            }
            (None, None) => fail(self.span, "this is in no loop", "use `GO TO` or `RETURN`"),
        }
    }

    fn arm(
        &mut self,
        span: Span,
        test: impl FnOnce(&mut Self) -> Checked<Expr>,
        nodes: &'a [ast::Node],
    ) -> Arm {
        Arm { condition: self.test(span, test), body: self.body(nodes), span }
    }

    fn block_if(&mut self, block: &'a ast::Block, condition: &'a ast::Expr) -> Construct {
        let mut arms = vec![self.arm(block.span, |this| this.number(condition, LOGICAL), &block.body)];
        let mut otherwise = Vec::new();
        for (branch, span, nodes) in &block.branches {
            match branch {
                Branch::When(condition) => {
                    arms.push(self.arm(*span, |this| this.number(condition, LOGICAL), nodes))
                }
                _ => otherwise.append(&mut self.body(nodes)),
            }
        }
        Construct::Choice { selector: None, arms, otherwise }
    }

    fn select_case(&mut self, block: &'a ast::Block, written: &'a ast::Expr) -> Construct {
        let mut selector = None;
        let compared = self.attempt(|this| this.value(written)).map(|value| {
            if value.as_constant().is_some() {
                return value;
            }
            let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
            let (id, ty) = (self.symbols.declare(scope, "", written.span), value.ty);
            self.symbols[id].entity = Entity::Associate(ty);
            self.symbols[id].attributes.ucs4 = self.symbols.is_ucs4(&value);
            selector = Some((id, value));
            Expr::scalar(ty, ExprKind::Associate(id), written.span)
        });
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for (branch, span, nodes) in &block.branches {
            match branch {
                Branch::Case(cases) => arms.push(self.arm(
                    *span,
                    |this| this.matches(compared.as_ref().ok_or(REPORTED)?, cases),
                    nodes,
                )),
                _ => otherwise.append(&mut self.body(nodes)),
            }
        }
        Construct::Choice { selector, arms, otherwise }
    }

    /// Whether the selector is among the values and ranges of a `CASE`.
    fn matches(&mut self, selector: &Expr, cases: &'a [ast::Expr]) -> Checked<Expr> {
        let [case] = cases else {
            let (first, second) = cases.split_at(cases.len() / 2);
            let (first, second) = (self.matches(selector, first)?, self.matches(selector, second)?);
            return Ok(self.binary(BinaryOp::Or, first, second));
        };
        let mut test = |op, bound: &'a ast::Expr| {
            let bound = self.constant(bound)?;
            self.comparison(op, [selector.clone(), bound])
        };
        match &case.kind {
            ast::ExprKind::Range([Some(low), Some(high), None]) => {
                let (above, below) = (test(BinaryOp::Ge, low)?, test(BinaryOp::Le, high)?);
                Ok(self.binary(BinaryOp::And, above, below))
            }
            ast::ExprKind::Range([Some(low), None, None]) => test(BinaryOp::Ge, low),
            ast::ExprKind::Range([None, Some(high), None]) => test(BinaryOp::Le, high),
            _ => test(BinaryOp::Eq, case),
        }
    }
}
