//! `DO`, block `IF` and `SELECT CASE`. An error in the first statement does not hide those in the body.

use super::*;
use ast::{Branch, LoopControl, Opening};

/// A construct around the current statement, with the labels that `CYCLE` and `EXIT` have asked for.
pub struct Open<'a> {
    block: &'a nest::Block,
    cycle: Option<LabelId>,
    exit: Option<LabelId>,
}

/// The variable of a counted loop, and its start, end and step.
pub struct Counter {
    var: VarId,
    bounds: [Expr; 3],
}

/// A branch of an `IF` chain: the calls that its condition needs, the condition, and its body.
struct Arm {
    calls: Block,
    condition: Expr,
    body: Block,
    span: Span,
}

impl<'a> Lowerer<'a> {
    pub(super) fn construct(&mut self, block: &'a nest::Block) {
        self.open.push(Open { block, cycle: None, exit: None });
        match &block.opening {
            Opening::Do(_, control) => self.do_loop(block, control),
            Opening::If(condition) => self.block_if(block, condition),
            Opening::Select(selector) => self.select_case(block, selector),
            Opening::ParBlock => {
                let body = self.body(&block.body);
                self.emit(StmtKind::ParBlock(body));
            }
            Opening::On(sections) => {
                let home = self.attempt(|this| this.home(sections));
                let mut body = self.body(&block.body);
                match home {
                    Some(section) => self.emit(StmtKind::On(section, body)),
                    None => self.code.append(&mut body),
                }
            }
        }
        if let Some(exit) = self.open.pop().and_then(|open| open.exit) {
            self.emit(StmtKind::Label(exit));
        }
    }

    fn body(&mut self, nodes: &'a [nest::Node]) -> Block {
        self.executing = true;
        self.capture(|this| this.nodes(nodes)).0
    }

    fn loop_body(&mut self, block: &'a nest::Block) -> Block {
        let mut body = self.body(&block.body);
        body.extend(
            self.open
                .last()
                .and_then(|open| open.cycle)
                .map(|cycle| Stmt::new(self.span, StmtKind::Label(cycle))),
        );
        body
    }

    /// A condition with the calls that it needs. After an error it is false.
    fn test(&mut self, step: impl FnOnce(&mut Self) -> Lowered<Expr>) -> (Block, Expr) {
        self.capture(|this| this.attempt(step).unwrap_or(Expr::bool(false)))
    }

    fn do_loop(&mut self, block: &'a nest::Block, control: &'a LoopControl) {
        let (mut calls, condition) = match control {
            LoopControl::Counted(name, bounds) => match self.attempt(|this| this.counter(name, bounds)) {
                Some(counter) => {
                    let mut directive = block.directive.as_ref();
                    if !self.unit.vars[counter.var].ty.is_int() {
                        self.ignore_directive(directive.take(), "its variable is not an integer");
                    }
                    let directive = directive
                        .and_then(|(written, span)| self.attempt(|this| this.loop_directive(written, *span)));
                    self.attempt(|this| {
                        this.counted_loop(counter, directive, |this| Ok(this.loop_body(block)))
                    });
                    return;
                }
                None => (Vec::new(), Expr::bool(false)),
            },
            LoopControl::While(condition) => self.test(|this| this.condition(condition)),
            LoopControl::Forever => (Vec::new(), Expr::bool(true)),
        };
        if !matches!(
            control,
            LoopControl::Counted(..) | LoopControl::While(ast::Expr { kind: ast::ExprKind::Broken, .. })
        ) {
            self.ignore_directive(
                block.directive.as_ref(),
                "the number of its iterations is not known when it starts",
            );
        }
        let mut body = self.loop_body(block);
        if calls.is_empty() {
            return self.emit(StmtKind::While(condition, body));
        }
        let exit = self.construct_label(self.open.len() - 1, false);
        calls.append(&mut self.capture(|this| this.emit_if(fold::not(condition), StmtKind::Goto(exit))).0);
        calls.append(&mut body);
        self.emit(StmtKind::While(Expr::bool(true), calls));
    }

    fn ignore_directive(&mut self, directive: Option<&(ast::LoopDirective, Span)>, cause: &str) {
        if let Some((_, span)) = directive {
            let warning = Diagnostic::warning(*span, format!("this loop is replicated on every PE: {cause}"));
            self.diagnostics.push(
                warning.with_help("count its iterations with an integer variable, as in `DO i = 1, n`"),
            );
        }
    }

    pub(super) fn counter(
        &mut self,
        name: &'a ast::Name,
        written: impl IntoIterator<Item = &'a ast::Expr>,
    ) -> Lowered<Counter> {
        let var = self.variable(name)?;
        let ty = self.unit.vars[var].ty;
        if self.unit.vars[var].is_array() {
            return self.misuse(self.names[name.text.as_str()], name.span, "a scalar");
        }
        if !ty.is_int() && !value::is_real(ty) {
            return value::mismatch(name.span, ty, "an integer or a real");
        }
        self.check_not_counter(var, name.span)?;
        let mut bounds = [(); 3].map(|()| fold::convert(Expr::long(1), ty));
        for (position, bound) in written.into_iter().enumerate().take(3) {
            bounds[position] = fold::convert(self.ordered(bound)?, ty);
            if bounds[2] == fold::zero(ty) {
                return fail(bound.span, "the step of this loop is zero", "give a step that is not");
            }
        }
        Ok(Counter { var, bounds })
    }

    pub(super) fn check_not_counter(&self, var: VarId, span: Span) -> Lowered<()> {
        let Some(&(_, counted)) = self.counters.iter().find(|(counter, _)| *counter == var) else {
            return Ok(());
        };
        let error = Diagnostic::error(
            span,
            format!("`{}` cannot be changed inside its loop", self.unit.vars[var].name),
        );
        Err(error.with_label(counted, "it counts this loop").with_help("use another variable").into())
    }

    pub(super) fn counted_loop(
        &mut self,
        Counter { var, bounds: [start, end, step] }: Counter,
        directive: Option<LoopDirective>,
        body: impl FnOnce(&mut Self) -> Lowered<Block>,
    ) -> Lowered<()> {
        use BinaryOp::*;
        self.counters.push((var, self.span));
        let body = body(self);
        self.counters.pop();
        let mut body = body?;
        if start.ty.is_int() {
            self.emit(StmtKind::Do(Do { var, start, end, step, body, directive }.into()));
            return Ok(());
        }
        // A real variable. The trips are counted as gfortran counts them.
        let [start, end, step] =
            [("start", start), ("end", end), ("step", step)].map(|(name, value)| self.keep(name, value));
        let compare = |op| fold::binary(op, end.clone(), start.clone());
        let empty =
            fold::select(fold::binary(Gt, step.clone(), fold::zero(step.ty)), compare(Lt), compare(Gt));
        let last = fold::convert(fold::binary(Div, compare(Sub), step.clone()), Type::LONG);
        let end = fold::select(empty, Expr::long(-1), last);
        // Zero where the real step is, so that it draws the same error.
        let by = fold::convert(fold::binary(Ne, step.clone(), fold::zero(step.ty)), Type::LONG);
        self.set(var, start);
        body.push(Stmt::new(
            self.span,
            StmtKind::Assign(Place::of(var), Expr::binary(Add, self.unit.load(var), step)),
        ));
        let var = self.unit.new_temporary("trip", Type::LONG);
        self.emit(StmtKind::Do(Do { var, start: Expr::long(0), end, step: by, body, directive }.into()));
        Ok(())
    }

    fn construct_label(&mut self, depth: usize, cycle: bool) -> LabelId {
        let open = &mut self.open[depth];
        *(if cycle { &mut open.cycle } else { &mut open.exit }).get_or_insert_with(|| self.unit.new_label())
    }

    /// `CYCLE` or `EXIT`.
    pub(super) fn leave(&mut self, name: Option<&ast::Name>, cycle: bool) -> Lowered<()> {
        let is_meant = |Open { block, .. }: &Open| {
            let is_loop = matches!(block.opening, Opening::Do(..));
            let is_named = |name: &ast::Name| block.name.as_ref().is_some_and(|own| own.text == name.text);
            name.map_or(is_loop, |name| is_named(name) && (is_loop || !cycle))
        };
        let Some(depth) = self.open.iter().rposition(is_meant) else {
            return match name {
                Some(name) => {
                    fail(name.span, format!("this is in no loop named `{}`", name.text), "correct the name")
                }
                None => fail(self.span, "this is in no loop", "use `GO TO` or `RETURN`"),
            };
        };
        let label = self.construct_label(depth, cycle);
        self.emit(StmtKind::Goto(label));
        Ok(())
    }

    /// Where loops end on one `CONTINUE`, a jump to it from an outer one goes on with that loop.
    pub(super) fn shared_terminal(&mut self, number: u32) -> Option<LabelId> {
        let depth = self.open.iter().rposition(|open| open.block.terminal() == Some(number))?;
        self.open[depth].block.shares_continue.then(|| self.construct_label(depth, true))
    }

    fn arm(
        &mut self,
        span: Span,
        test: impl FnOnce(&mut Self) -> Lowered<Expr>,
        nodes: &'a [nest::Node],
    ) -> Arm {
        let outer = std::mem::replace(&mut self.span, span);
        let (calls, condition) = self.test(test);
        self.span = outer;
        Arm { calls, condition, body: self.body(nodes), span }
    }

    fn emit_chain(&mut self, arms: Vec<Arm>, otherwise: Block) {
        self.code.extend(arms.into_iter().rfold(
            otherwise,
            |otherwise, Arm { mut calls, condition, body, span }| {
                calls.push(Stmt::new(span, StmtKind::If(condition, body, otherwise)));
                calls
            },
        ));
    }

    fn block_if(&mut self, block: &'a nest::Block, condition: &'a ast::Expr) {
        let mut arms = vec![self.arm(block.span, |this| this.condition(condition), &block.body)];
        let mut otherwise = Vec::new();
        for (branch, span, nodes) in &block.branches {
            match branch {
                Branch::When(condition) => {
                    arms.push(self.arm(*span, |this| this.condition(condition), nodes))
                }
                _ => otherwise.append(&mut self.body(nodes)),
            }
        }
        self.emit_chain(arms, otherwise);
    }

    fn select_case(&mut self, block: &'a nest::Block, written: &'a ast::Expr) {
        if let Some(first) = block.body.first() {
            let error = Diagnostic::error(first.span, "this comes before the first `CASE`");
            self.diagnostics.push(error.with_help("move it before the `SELECT CASE`"));
            self.nodes(&block.body);
        }
        let selector = self.attempt(|this| {
            Ok(match this.value(written)? {
                Value::Number(number) if number.as_var().is_none() => {
                    Value::Number(this.keep("case", number))
                }
                other => other,
            })
        });
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for (branch, span, nodes) in &block.branches {
            let Branch::Case(cases) = branch else {
                otherwise.append(&mut self.body(nodes));
                continue;
            };
            let selector = selector.as_ref().map(|selector| (selector, written.span));
            arms.push(self.arm(*span, |this| this.matches(selector.ok_or(Failure(None))?, cases), nodes));
        }
        self.emit_chain(arms, otherwise);
    }

    /// Whether the selector is among the values and ranges of a `CASE`.
    fn matches(&mut self, selector: (&Value, Span), cases: &'a [ast::Expr]) -> Lowered<Expr> {
        let [case] = cases else {
            let (first, second) = cases.split_at(cases.len() / 2);
            return Ok(fold::binary(
                BinaryOp::Or,
                self.matches(selector, first)?,
                self.matches(selector, second)?,
            ));
        };
        let mut test = |op, bound: &'a ast::Expr| {
            expr::comparison(op, [(selector.0.clone(), selector.1), (self.constant(bound)?, bound.span)])
        };
        match &case.kind {
            ast::ExprKind::Range([Some(low), Some(high), None]) => {
                Ok(fold::binary(BinaryOp::And, test(BinaryOp::Ge, low)?, test(BinaryOp::Le, high)?))
            }
            ast::ExprKind::Range([Some(low), None, None]) => test(BinaryOp::Ge, low),
            ast::ExprKind::Range([None, Some(high), None]) => test(BinaryOp::Le, high),
            _ => test(BinaryOp::Eq, case),
        }
    }
}
