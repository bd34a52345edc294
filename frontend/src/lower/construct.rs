//! `DO`, block `IF` and `SELECT CASE`.

use oxyc_ir::BinaryOp::{Add, Div, Gt, Lt, Ne, Sub};
use oxyc_ir::{
    Block, Do, Expr, LoopDirective, Place, ReduceClause, Stmt, StmtKind, Type, VarId, build, fold,
};

use super::lowerer::Lowerer;
use crate::builder::Value;
use crate::sema::{self, Arm, Construct, ConstructId, Counter, Jump};

impl Lowerer<'_> {
    pub fn construct(&mut self, id: ConstructId, construct: &Construct) {
        match construct {
            Construct::Do(counter, directive, reductions, body) => {
                let control = self.control(counter);
                let directive = directive.as_ref().and_then(|directive| self.loop_directive(directive));
                let reductions = self.reductions(reductions);
                let body = self.loop_body(id, body);
                self.counted_loop(control, directive, reductions, body);
            }
            Construct::While(condition, body) => self.while_loop(id, condition, body),
            Construct::Choice { selector, arms, otherwise } => {
                if let Some((selector, value)) = selector {
                    let value = match self.value(value) {
                        Value::Number(number) if number.as_var().is_none() => {
                            self.code.keep("case", number).into()
                        }
                        other => other,
                    };
                    self.values.insert(*selector, value);
                }
                self.choice(arms, otherwise);
            }
            Construct::Scoped(scope, body) => self.scoped(*scope, body),
            Construct::Where(branches) => self.where_construct(branches, None),
            Construct::Forall(header, body) => self.forall(header, body),
            Construct::Concurrent(header, directive, body) => {
                self.do_concurrent(id, header, directive.as_ref(), body)
            }
            Construct::ParBlock(body) => {
                let body = self.block(body);
                self.code.emit(StmtKind::ParBlock(body));
            }
            Construct::On(home, body) => {
                match (home.as_ref().and_then(|home| self.section(home)), self.block(body)) {
                    (Some(home), body) => self.code.emit(StmtKind::On(home, body)),
                    (None, mut body) => self.code.block.append(&mut body),
                }
            }
        }
        self.label_if_used(Jump::Exit(id));
    }

    fn label_if_used(&mut self, jump: Jump) {
        if let Some(&label) = self.labels.get(&jump) {
            self.code.emit(StmtKind::Label(label));
        }
    }

    pub fn loop_body(&mut self, id: ConstructId, body: &[sema::Stmt]) -> Block {
        let mut body = self.block(body);
        body.extend(self.capture(|this| this.label_if_used(Jump::Cycle(id))).0);
        body
    }

    fn while_loop(&mut self, id: ConstructId, condition: &sema::Expr, body: &[sema::Stmt]) {
        let (mut calls, condition) = self.capture(|this| this.settled(condition));
        let mut body = self.loop_body(id, body);
        if calls.is_empty() {
            return self.code.emit(StmtKind::While(condition, body));
        }
        let exit = self.label(Jump::Exit(id));
        calls.extend(self.code.capture(|code| code.emit_if(fold::not(condition), StmtKind::Goto(exit))));
        calls.append(&mut body);
        self.code.emit(StmtKind::While(Expr::bool(true), calls));
    }

    /// A counted loop's variable, and its start, end and step.
    pub fn control(&mut self, counter: &Counter) -> (VarId, [Expr; 3]) {
        (self.var(counter.variable), counter.bounds.each_ref().map(|bound| self.number(bound)))
    }

    pub fn counted_loop(
        &mut self,
        (var, [start, end, step]): (VarId, [Expr; 3]),
        directive: Option<LoopDirective>,
        reductions: Vec<ReduceClause>,
        mut body: Block,
    ) {
        let code = &mut self.code;
        if start.ty.is_int() && code.unit.vars[var].is_indirect() {
            let counter = code.unit.new_temporary("counter", start.ty);
            body.insert(0, build::assign(code.span, Place::of(var), code.unit.load(counter)));
            self.counted_loop((counter, [start, end, step]), directive, reductions, body);
            return self.code.set(var, self.code.unit.load(counter));
        }
        if start.ty.is_int() {
            return code.emit(StmtKind::Do(Do { var, start, end, step, body, directive, reductions }.into()));
        }
        // A real variable. The trips are counted as gfortran counts them.
        let [start, end, step] =
            [("start", start), ("end", end), ("step", step)].map(|(name, value)| code.keep(name, value));
        let compare = |op| fold::binary(op, end.clone(), start.clone());
        let empty =
            fold::select(fold::binary(Gt, step.clone(), fold::zero(step.ty)), compare(Lt), compare(Gt));
        let last = fold::convert(fold::binary(Div, compare(Sub), step.clone()), Type::LONG);
        let end = fold::select(empty, Expr::long(-1), last);
        // Zero where the real step is, so that it draws the same error.
        let by = fold::convert(fold::binary(Ne, step.clone(), fold::zero(step.ty)), Type::LONG);
        code.set(var, start);
        body.push(Stmt::new(
            code.span,
            StmtKind::Assign(Place::of(var), Expr::binary(Add, code.unit.load(var), step)),
        ));
        let trip = code.unit.new_temporary("trip", Type::LONG);
        code.emit_loop(trip, [Expr::long(0), end, by], body);
    }

    /// Each arm is the `else` of the one before, with the calls that its condition needs.
    fn choice(&mut self, arms: &[Arm], otherwise: &[sema::Stmt]) {
        let lower = |arm: &Arm| {
            let (calls, condition) = self.capture(|this| {
                this.code.span = arm.span;
                this.number(&arm.condition)
            });
            (calls, condition, self.block(&arm.body), arm.span)
        };
        let arms: Vec<_> = arms.iter().map(lower).collect();
        let chain =
            arms.into_iter().rfold(self.block(otherwise), |otherwise, (mut calls, condition, body, span)| {
                calls.push(Stmt::new(span, StmtKind::If(condition, body, otherwise)));
                calls
            });
        self.code.block.extend(chain);
    }
}
