//! Unroll-and-jam: several iterations of an outer loop share one pass of the loops inside it.
//!
//! With a lag, each runs that far behind the one before, which turns a wavefront into independent chains.

use std::collections::HashMap;

use oxyc_ir::build::{self, add, mul, plus, sub};
use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Block, Do, Expr, Stmt, StmtKind, UnaryOp, VarId};

use super::cost::{self, Gain};
use super::dependence::Avoided;
use super::nest::{Nest, Variable};
use super::registers::Registers;
use super::scope::Scope;
use super::terms::{self, at_most, max, min};

/// How far each column of a wavefront runs behind the last. It is enough for a 9-point stencil, and more
/// would waste the short strips of a pipeline.
const WAVEFRONT_LAG: i64 = 2;

pub struct Jam<'n, 'a> {
    nest: &'n Nest<'a>,
    pub gain: Gain,
    pub count: i64,
    pub lag: i64,
    avoided: Avoided,
}

/// One of the iterations that run together.
struct Copy {
    /// The value of the outer variable.
    value: Expr,
    /// Its own private scalars and work arrays.
    names: HashMap<VarId, VarId>,
}

impl<'n, 'a> Jam<'n, 'a> {
    /// `None` unless jamming the nest both pays and is legal.
    pub fn plan(scope: &Scope, nest: &'n Nest<'a>) -> Option<Self> {
        let (count, gain) = cost::jam_factor(scope, nest)?;
        let is_unit = |level: usize| nest.levels[level].counted.step.as_int() == Some(1);
        let skews =
            gain == Gain::Latency && is_unit(0) && nest.kernels().all(is_unit) && cost::is_wavefront(nest);
        let mut lags = skews.then_some(WAVEFRONT_LAG).into_iter().chain([0]);
        lags.find_map(|lag| Some(Jam { nest, gain, count, lag, avoided: nest.may_run_together(count, lag)? }))
    }

    /// The jammed loop, and the plain one for the iterations that are left over.
    pub fn apply(mut self, scope: &mut Scope, span: Span) -> Block {
        let outer = self.nest.levels[0].counted;
        let Do { start, end, step, .. } = outer;
        let number = |value| Expr::int(start.ty, value);
        let var = scope.loop_variable(outer.var);
        let is_own = |scope: &Scope, var| scope.is_private(outer.var, var) && !scope.may_transform(var);
        let own: Vec<_> = self.nest.written.iter().copied().filter(|&var| is_own(scope, var)).collect();
        let copies: Vec<_> = (0..self.count)
            .map(|copy| Copy {
                value: add(scope.unit.load(var), mul(step, number(copy))),
                names: (own.iter().chain(&self.nest.work_arrays))
                    .map(|&var| (var, if own.contains(&var) { scope.copy(var) } else { scope.new_like(var) }))
                    .collect(),
            })
            .collect();
        let body = self.block(scope, &outer.body, &copies);

        let stride = mul(step, number(self.count));
        // The last iteration leaves the work arrays as they must be left.
        let beyond = if self.nest.work_arrays.is_empty() { add(end, step) } else { end.clone() };
        let groups = max(&build::div(sub(&beyond, start), &stride), &number(0));
        let clear = self.clear_of_avoided();
        let groups = clear.clone().map_or(groups.clone(), |clear| Expr::select(clear, groups, number(0)));
        let mut rest = add(start, mul(&groups, &stride));
        let mut last = sub(&rest, &stride);
        if clear.is_none() && step.as_int() == Some(1) {
            // The same bounds, in a form that shows dependence analysis that they lie in the old range.
            (last, rest) = (sub(&beyond, &stride), max(start, &rest));
        }
        let jammed = build::counted(span, var, [start.clone(), last, stride], body);
        let remainder =
            build::counted(span, outer.var, [rest, end.clone(), step.clone()], outer.body.clone());
        let is_empty = matches!(&remainder.kind, StmtKind::Do(counted) if cost::trips(counted).is_some_and(|trips| trips <= 0));
        scope.duplicate(&[jammed]).into_iter().chain((!is_empty).then_some(remainder)).collect()
    }

    /// The test that the outer variable takes none of the values to avoid.
    fn clear_of_avoided(&mut self) -> Option<Expr> {
        let Do { start, end, .. } = self.nest.levels[0].counted;
        self.avoided.sort();
        self.avoided.dedup();
        let fixed = &mut |symbol: &Variable| match symbol {
            Variable::Fixed(number) => self.nest.fixed[*number].clone(),
            _ => unreachable!("a value to avoid is fixed"),
        };
        let clear = self.avoided.iter().map(|value| {
            let value = value.to_expr(fixed);
            let beyond = |op, bound: Expr| Expr::binary(op, value.clone(), bound.to(value.ty));
            Expr::binary(
                BinaryOp::Or,
                beyond(BinaryOp::Lt, min(start, end)),
                beyond(BinaryOp::Gt, max(start, end)),
            )
        });
        clear.reduce(|a, b| Expr::binary(BinaryOp::And, a, b))
    }

    fn block(&mut self, scope: &mut Scope, block: &[Stmt], copies: &[Copy]) -> Block {
        let nest = self.nest;
        let mut jammed = Vec::new();
        for run in nest.runs(block) {
            match &run[0].kind {
                StmtKind::Do(inner) if nest.joins(&run[0]) => {
                    jammed.extend(self.inner_loop(scope, run[0].span, inner, copies))
                }
                StmtKind::If(condition, then, otherwise) if nest.joins(&run[0]) => {
                    let [then, otherwise] = [then, otherwise].map(|branch| self.block(scope, branch, copies));
                    let kind = match nest.is_uniform(condition) {
                        true => StmtKind::If(condition.clone(), then, otherwise),
                        false => self.if_all_agree(scope, run, copies, [then, otherwise]),
                    };
                    jammed.push(Stmt::new(run[0].span, kind));
                }
                _ => jammed.extend(copies.iter().flat_map(|copy| self.instance(scope, run, copy))),
            }
        }
        jammed
    }

    /// For an `IF` with one branch, given that jammed: it runs where all iterations take it, and they part otherwise.
    fn if_all_agree(
        &self,
        scope: &mut Scope,
        run: &[Stmt],
        copies: &[Copy],
        [then, otherwise]: [Block; 2],
    ) -> StmtKind {
        let apart: Block = copies.iter().flat_map(|copy| self.instance(scope, run, copy)).collect();
        scope.retire(&apart);
        let takes = apart.iter().map(|stmt| match &stmt.kind {
            StmtKind::If(condition, ..) if otherwise.is_empty() => condition.clone(),
            StmtKind::If(condition, ..) => Expr::unary(UnaryOp::Not, condition.clone()),
            _ => unreachable!("these are copies of an IF"),
        });
        let all = takes.reduce(|a, b| Expr::binary(BinaryOp::And, a, b)).expect("there are copies");
        StmtKind::If(all, [then, otherwise].concat(), apart)
    }

    fn instance(&self, scope: &mut Scope, block: &[Stmt], copy: &Copy) -> Block {
        let mut block = scope.duplicate(block);
        terms::rename(&mut block, &copy.names);
        terms::substitute(&mut block, self.nest.levels[0].counted.var, &copy.value);
        block
    }

    fn inner_loop(&mut self, scope: &mut Scope, span: Span, inner: &Do, copies: &[Copy]) -> Block {
        let level = self.nest.level_of(inner).expect("a joined loop is in its nest");
        let bounds = [inner.start.clone(), inner.end.clone(), inner.step.clone()];
        if !self.nest.kernels().any(|kernel| kernel == level) {
            return vec![build::counted(span, inner.var, bounds, self.block(scope, &inner.body, copies))];
        }
        let outer = self.nest.levels[0].counted.var;
        let of_copies = |bound: &Expr| {
            copies.iter().map(|copy| terms::substituted(bound, outer, &copy.value)).collect::<Vec<_>>()
        };
        let (starts, ends) = (of_copies(&inner.start), of_copies(&inner.end));
        let lag = self.lag;
        let shared = |bounds: &[Expr], pick: fn(&Expr, &Expr) -> Expr| {
            (bounds.iter().zip(0..))
                .map(|(bound, copy)| plus(bound, copy * lag))
                .reduce(|a, b| pick(&a, &b))
                .expect("there are copies")
        };
        let (low, high) = (shared(&starts, max), shared(&ends, min));

        let (mut before, mut together, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for (number, copy) in copies.iter().enumerate() {
            let (behind, start, end) = (number as i64 * lag, &starts[number], &ends[number]);
            let mut alone = |first: Expr, last: Expr| {
                let part =
                    build::counted(span, inner.var, [first, last, inner.step.clone()], inner.body.clone());
                self.instance(scope, &[part], copy)
            };
            if terms::difference(&plus(&low, -behind), start) != Some(0) {
                before.extend(alone(start.clone(), min(end, &plus(&low, -behind - 1))));
            }
            if terms::difference(&plus(&high, -behind), end) != Some(0) {
                after.extend(alone(max(&plus(&low, -behind), &plus(&high, 1 - behind)), end.clone()));
            }
            let mut body = self.instance(scope, &inner.body, copy);
            terms::substitute(&mut body, inner.var, &plus(scope.unit.load(inner.var), -behind));
            together.append(&mut body);
        }
        let mut hoisted = Vec::new();
        if lag == 0 && inner.step.as_int() == Some(1) {
            let values: Vec<_> = copies.iter().map(|copy| copy.value.clone()).collect();
            hoisted = Registers::choose(self.nest, level, &mut self.avoided).apply(
                scope,
                span,
                &values,
                &mut together,
            );
        }
        let runs = if hoisted.is_empty() || self.nest.always_runs(level) {
            Vec::new()
        } else {
            vec![at_most(&low, &high)]
        };
        hoisted.push(build::counted(span, inner.var, [low, high, inner.step.clone()], together));
        [before, build::guarded(span, runs, hoisted), after].concat()
    }
}
