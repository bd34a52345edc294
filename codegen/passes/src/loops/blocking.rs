//! Blocking of factorisations. Each step of an outer loop updates all the columns to its right.
//!
//! The steps are taken a block at a time. A column that none of the block's steps needs is left alone until
//! the block ends, and then gets all its updates, in their order, while it is in the cache.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::cfg;
use oxyc_analysis::dependence::first;
use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::build;
use oxyc_ir::source::Span;
use oxyc_ir::{Block, Do, Expr, Place, Stmt, StmtKind, Type, VarId, visit};

use super::dependence::distance;
use super::nest::{Form, Joining, Motion, Nest, Variable, is_fixed};
use super::scope::Scope;
use super::{cost, flow, scalars, terms};

/// This many columns stay in the second-level cache, and every factor of a jam divides it.
pub const STEPS: i64 = 24;

pub fn description() -> String {
    format!("blocked, so that a column gets {STEPS} updates while it is in the cache")
}

/// The blocked loop, if that pays and is legal.
pub fn apply(scope: &mut Scope, span: Span, outer: &Do) -> Option<Block> {
    if outer.step.as_int() != Some(1)
        || outer.start.ty.bytes() < 4
        || scalars::depth(&outer.body) != 2
        || cost::trips(outer).is_some_and(|trips| trips < STEPS)
        || !flow::is_quiet(&outer.body)
    {
        return None;
    }
    let is_scalar = |var| !scope.unit.vars[var].is_array() && !scope.unit.vars[var].ty.is_record();
    let nest = Nest::new(scope.unit, &scope.regions, &scope.around, outer, is_scalar, Joining::None)?;
    let mut sweeps = (1..nest.levels.len()).filter(|&at| scalars::has_loop(&nest.levels[at].counted.body));
    let (Some(level), None) = (sweeps.next(), sweeps.next()) else { return None };
    let update = nest.levels[level].counted;
    let own_scalars = scalars::written(&update.body).into_iter().filter(|&var| is_scalar(var));
    let possible = scope.may_transform(update.var)
        && update.step.as_int() == Some(1)
        && [&update.start, &update.end].into_iter().all(terms::cannot_trap)
        && own_scalars.into_iter().all(|var| scope.is_private(update.var, var));
    if !possible || !pays(scope, &nest, level) || !keeps_order(&nest, level)? {
        return None;
    }
    let differs = |var: &VarId| is_scalar(*var) && nest.written.contains(var);
    let mut kept: BTreeSet<_> = exposed_by_name(&update.body).into_iter().filter(differs).collect();
    kept.retain(|&var| var != outer.var && var != update.var);
    Some(Blocked::new(scope, span, outer, update, kept).build(scope))
}

/// Whether every step goes through the same columns of a large array.
fn pays(scope: &Scope, nest: &Nest, level: usize) -> bool {
    nest.accesses_in(level).any(|access| {
        let motions: Vec<_> = access.levels.iter().map(|&level| nest.motion(access, level)).collect();
        access.writes
            && cost::is_large(scope.unit, access.place.var)
            && matches!(motions[..], [Motion::Still | Motion::Next, Motion::Strided, Motion::Next])
    })
}

/// Whether an update that is put off touches nothing in common with what then runs before it.
fn keeps_order(nest: &Nest, level: usize) -> Option<bool> {
    let [Some(start), Some(end)] = &nest.levels[level].bounds else { return None };
    (is_fixed(end) && (is_fixed(start) || is_fixed(&(start.clone() - Form::symbol(Variable::Index(0))))))
        .then_some(())?;
    let mut late = nest.pairs()?.into_iter().filter(|(a, _)| a.levels.contains(&level));
    Some(!late.any(|(a, b)| {
        let meeting = nest.meeting(a, b);
        let is_far = first(&Form::symbol(Variable::Index(level))) - meeting.second(start);
        let is_update = b.levels.contains(&level);
        let follows = !is_update && b.loops_before > level;
        let known =
            [Some(is_far), is_update.then(|| -distance(level) - 1), Some(distance(0) - i64::from(!follows))];
        known
            .into_iter()
            .flatten()
            .fold(meeting, |meeting, value| meeting.with_not_negative(value))
            .is_possible()
    }))
}

struct Blocked<'a> {
    span: Span,
    outer: &'a Do,
    update: &'a Do,
    /// The block's first step and its last.
    first: VarId,
    last: VarId,
    /// The scalars that the update reads, each with the array that holds its value at every step.
    kept: Vec<(VarId, VarId)>,
    /// Which steps reached the update, unless all do.
    reached: Option<VarId>,
}

impl<'a> Blocked<'a> {
    fn new(scope: &mut Scope, span: Span, outer: &'a Do, update: &'a Do, kept: BTreeSet<VarId>) -> Self {
        let mut certain = outer.body.iter().any(|stmt| is_loop_over(stmt, update.var));
        visit::stmts(&outer.body, &mut |stmt| {
            certain &= !matches!(stmt.kind, StmtKind::Goto(_) | StmtKind::Return)
        });
        let reached = (!certain).then(|| {
            let flag = scope.new_scratch("reached", Type::BOOL);
            scope.new_array(flag, STEPS)
        });
        let [first, last] = ["first", "last"].map(|name| scope.unit.new_temporary(name, outer.start.ty));
        let kept = kept.into_iter().map(|var| (var, scope.new_array(var, STEPS))).collect();
        Blocked { span, outer, update, first, last, kept, reached }
    }

    fn build(&self, scope: &mut Scope) -> Block {
        let Blocked { span, outer, update, .. } = *self;
        let [first, last, step] = [self.first, self.last, outer.var].map(|var| scope.unit.load(var));
        let mark = |scope: &Scope, value| {
            self.reached.map(|flags| build::assign(span, self.slot(scope, flags, &step), Expr::bool(value)))
        };
        let own_labels = cfg::labels(&outer.body);
        let mut body = outer.body.clone();
        visit::rewrite(&mut body, &mut |mut stmt, block| {
            let leaves = stmt.targets().iter().any(|label| !own_labels.contains(label));
            if leaves || stmt.kind == StmtKind::Return {
                block.extend(self.catch_up(scope, Some(&step)));
                scope.retire(&block[block.len() - 1..]);
            } else if is_loop_over(&stmt, update.var) {
                block.extend(mark(scope, true));
                for &(var, array) in &self.kept {
                    block.push(build::assign(span, self.slot(scope, array, &step), scope.unit.load(var)));
                }
                let near = terms::min(&update.end, &build::plus(self.first_far(scope), -1));
                stmt.kind = StmtKind::Do(Box::new(Do { end: near, ..update.clone() }));
            }
            block.push(stmt);
        });
        body.splice(0..0, mark(scope, false));
        let mut block = vec![
            build::assign(
                span,
                Place::of(self.last),
                terms::min(&outer.end, &build::plus(&first, STEPS - 1)),
            ),
            build::counted(span, outer.var, [first, last, outer.step.clone()], body),
        ];
        block.extend(self.catch_up(scope, None));
        scope.retire(&block[1..2]);
        let bounds = [outer.start.clone(), outer.end.clone(), Expr::int(outer.start.ty, STEPS)];
        // The step's variable must end as it did, also if there is no step.
        vec![
            build::assign(span, Place::of(outer.var), outer.start.clone()),
            build::counted(span, self.first, bounds, block),
        ]
    }

    /// The first column whose updates wait.
    fn first_far(&self, scope: &Scope) -> Expr {
        terms::substituted(&self.update.start, self.outer.var, &scope.unit.load(self.last))
    }

    fn slot(&self, scope: &Scope, array: VarId, step: &Expr) -> Place {
        Place::element(array, vec![build::sub(step, scope.unit.load(self.first))])
    }

    /// The waiting updates of the block's steps, or of those up to `until`.
    fn catch_up(&self, scope: &mut Scope, until: Option<&Expr>) -> Block {
        let Blocked { span, outer, update, .. } = *self;
        let var = scope.loop_variable(outer.var);
        let mut private = scalars::written(&update.body);
        private.retain(|&own| scope.is_private(update.var, own));
        scope.set_privates(var, private.iter().copied());
        let step = scope.unit.load(var);
        let (mut body, mut names) = (Vec::new(), HashMap::from([(outer.var, var)]));
        // What is private to the update where it stands may hold a value by the time that the block ends.
        private.retain(|&own| !scope.may_transform(own));
        names.extend(private.into_iter().map(|own| (own, scope.copy(own))));
        for &(scalar, array) in &self.kept {
            let declared = scope.unit.vars[scalar].clone();
            let copy = scope.new_scratch(&declared.name, declared.ty);
            let value = Expr::load(declared.ty, self.slot(scope, array, &step));
            body.push(build::assign(span, Place::of(copy), value));
            names.insert(scalar, copy);
        }
        body.extend(update.body.iter().cloned());
        terms::rename(&mut body, &names);
        let reached = self.reached.map(|flags| Expr::load(Type::BOOL, self.slot(scope, flags, &step)));
        let body = build::guarded(span, reached.into_iter().collect(), body);
        // The planner of shared loops knows that no step lies beyond the block only if the bounds say so.
        let body =
            build::guarded(span, until.iter().map(|until| terms::at_most(&step, until)).collect(), body);
        let bounds = [scope.unit.load(self.first), scope.unit.load(self.last), outer.step.clone()];
        let steps = build::counted(span, var, bounds, body);
        let columns = Do { start: self.first_far(scope), body: vec![steps], ..update.clone() };
        let mut sweep = span;
        visit::stmts(&outer.body, &mut |stmt| {
            sweep = if is_loop_over(stmt, update.var) { stmt.span } else { sweep }
        });
        scope.duplicate(&[Stmt::new(sweep, StmtKind::Do(Box::new(columns)))])
    }
}

fn is_loop_over(stmt: &Stmt, var: VarId) -> bool {
    matches!(&stmt.kind, StmtKind::Do(counted) if counted.var == var)
}
