//! The front end takes function calls out of expressions, which hides the updates of reductions that
//! hold them. This puts those back in the forms that [`reduction`](oxyc_analysis::reduction) knows.

use std::collections::HashMap;

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::effects::{Effects, SideEffects};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    BinaryOp, Block, Call, Const, Expr, ExprKind, Place, Program, Stmt, StmtKind, Storage, Type, UnaryOp,
    Unit, UnitId, VarId,
};

pub fn uncover(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let tidied = |(id, unit): (UnitId, &Unit)| {
        let mut body = unit.body.clone();
        Tidier { effects: &effects, id, unit }.block(&mut body);
        body
    };
    let bodies: Vec<Block> = program.units.iter().map(tidied).collect();
    program.units.values_mut().zip(bodies).for_each(|(unit, body)| unit.body = body);
}

struct Tidier<'a, 'p> {
    effects: &'a Effects<'p>,
    id: UnitId,
    unit: &'a Unit,
}

/// `test = left; IF (test) THEN; calls; test = right; END IF`, or the same for `.OR.`.
struct ShortCircuit<'s> {
    op: BinaryOp,
    left: &'s Expr,
    calls: &'s [Stmt],
    right: &'s Expr,
}

/// What remains of `place .AND. x` or `place .OR. x` without the place.
fn without(value: &Expr, op: BinaryOp, place: &Place) -> Option<Expr> {
    match &value.kind {
        ExprKind::Load(own) if own == place => {
            Some(Expr::constant(value.ty, Const::Logical(op == BinaryOp::And)))
        }
        ExprKind::Binary(own, a, b) if *own == op => {
            Some(Expr::binary(op, without(a, op, place)?, (**b).clone()))
        }
        _ => None,
    }
}

impl Tidier<'_, '_> {
    fn block(&self, block: &mut Block) {
        for stmt in std::mem::take(block) {
            block.push(stmt);
            while self.nest_tests(block).is_some() {}
            self.join_late(block);
        }
        for at in 0..block.len() {
            let (before, rest) = block.split_at_mut(at);
            if let StmtKind::If(_, then, _) = &mut rest[0].kind {
                self.reuse_results(before, then);
            }
            rest[0].blocks_mut().for_each(|inner| self.block(inner));
        }
    }

    /// The one that ends a block and leaves its outcome in `test`.
    fn short_circuit<'s>(&self, block: &'s [Stmt], test: &Expr) -> Option<ShortCircuit<'s>> {
        let var =
            test.as_var().filter(|&var| self.is_temporary(var) && matches!(test.ty, Type::Logical(_)))?;
        let value = |stmt: &'s Stmt| match &stmt.kind {
            StmtKind::Assign(place, value) if place.var == var => Some(value),
            _ => None,
        };
        let [.., first, Stmt { kind: StmtKind::If(condition, then, otherwise), .. }] = block else {
            return None;
        };
        let op = match &condition.kind {
            _ if condition == test => BinaryOp::And,
            ExprKind::Unary(UnaryOp::Not, inner) if **inner == *test => BinaryOp::Or,
            _ => return None,
        };
        let (last, calls) = then.split_last().filter(|_| otherwise.is_empty())?;
        Some(ShortCircuit { op, left: value(first)?, calls, right: value(last)? })
    }

    fn is_temporary(&self, var: VarId) -> bool {
        self.unit.vars[var].temporary && self.unit.vars[var].storage == Storage::Local
    }

    /// Whether running the statements more often, or less, changes nothing but temporaries.
    fn is_pure(&self, stmts: &[Stmt]) -> bool {
        let writes = self.effects.of_block(self.id, stmts).writes;
        SideEffects { directive: None, ..self.effects.side_effects(self.id, stmts) } == SideEffects::default()
            && writes.iter().all(|loc| matches!(*loc, Loc::Var(var) if self.is_temporary(var)))
    }

    /// A last statement `IF (a .AND. f(x))` becomes `IF (a)` around `IF (f(x))`.
    fn nest_tests(&self, block: &mut Block) -> Option<()> {
        let (Stmt { kind: StmtKind::If(test, then, otherwise), span, .. }, before) = block.split_last()?
        else {
            return None;
        };
        let only_assigns = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign(place, _) => Some(place.var) != test.as_var(),
            kind => matches!(kind, StmtKind::Call(_) | StmtKind::If(..)),
        };
        let found = self.short_circuit(before, test).filter(|found| found.op == BinaryOp::And)?;
        if !otherwise.is_empty() || !then.iter().all(only_assigns) {
            return None;
        }
        let inner = Stmt::new(*span, StmtKind::If(found.right.clone(), then.clone(), Block::new()));
        let outer = Stmt::new(
            *span,
            StmtKind::If(found.left.clone(), [found.calls, &[inner]].concat(), Block::new()),
        );
        block.splice(block.len() - 3.., [outer]);
        Some(())
    }

    /// A last statement `q = q .AND. f(x)` gets to look at `q` only once it has the rest.
    fn join_late(&self, block: &mut Block) -> Option<()> {
        let StmtKind::Assign(place, outcome) = &block.last()?.kind else { return None };
        let mut at = block.len() - 1;
        let (op, mut test) = (self.short_circuit(&block[..at], outcome)?.op, outcome);
        while let Some(found) = self.short_circuit(&block[..at], test).filter(|found| found.op == op) {
            (at, test) = (at - 2, found.left);
        }
        let rest = without(test, op, place).filter(|_| self.is_pure(&block[at..block.len() - 1]))?;
        let joined = Expr::binary(op, Expr::load(outcome.ty, place.clone()), outcome.clone());
        for (at, new) in [(at, rest), (block.len() - 1, joined)] {
            if let StmtKind::Assign(_, value) = &mut block[at].kind {
                *value = new;
            }
        }
        Some(())
    }

    /// In `IF (f(x) .GT. big) big = f(x)`, the second call gives way to the result of the first.
    fn reuse_results(&self, before: &[Stmt], then: &mut Block) {
        let is_pure_call =
            |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Call(_)) && self.is_pure(std::slice::from_ref(stmt));
        let earlier = &before[before.len() - before.iter().rev().take_while(is_pure_call).count()..];
        let mut is_straight = true;
        visit::stmts(then, &mut |stmt| {
            is_straight &= matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Call(_))
        });
        if earlier.is_empty() || !is_straight {
            return;
        }
        let used = self.effects.of_block(self.id, earlier).reads;
        let (mut same, mut is_valid) = (HashMap::<VarId, VarId>::new(), true);
        for mut stmt in std::mem::take(then) {
            for part in visit::parts_mut(&mut stmt) {
                rename(part, &same);
            }
            if let StmtKind::Call(call @ Call { result: Some(result), .. }) = &stmt.kind
                && let Some(known) =
                    earlier.iter().find_map(|other| result_of(other, call)).filter(|_| is_valid)
            {
                if self.is_temporary(*result) {
                    same.insert(*result, known);
                    continue;
                }
                stmt.kind = StmtKind::Assign(Place::of(*result), self.unit.load(known));
            }
            // Only a local is sure to have no other name.
            let is_apart = |loc: &Loc| {
                !used.contains(loc)
                    && matches!(*loc, Loc::Var(var) if self.unit.vars[var].storage == Storage::Local)
            };
            is_valid &= self.effects.of_stmt(self.id, &stmt).writes.iter().all(is_apart);
            then.push(stmt);
        }
    }
}

fn rename(part: PartMut, same: &HashMap<VarId, VarId>) {
    visit::places_mut(part, &mut |place| place.var = same.get(&place.var).copied().unwrap_or(place.var));
}

/// Where a statement leaves its result, if it makes the same call.
fn result_of(stmt: &Stmt, call: &Call) -> Option<VarId> {
    match &stmt.kind {
        StmtKind::Call(own) if own.callee == call.callee && own.args == call.args => own.result,
        _ => None,
    }
}
