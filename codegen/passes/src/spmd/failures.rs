//! Nests in which one PE may meet a run-time error that the others do not. PE 0 must not print on past those.

use std::collections::BTreeSet;

use oxyc_analysis::operands::loads;
use oxyc_ir::visit;
use oxyc_ir::{Expr, Stmt, StmtKind, UnitId};

use super::hazards;
use super::running::Running;
use super::version::Lowerer;

impl Lowerer<'_, '_, '_> {
    pub fn may_fail(&self, running: &Running) -> bool {
        let (instance, units) = (self.instance, &self.instance.effects.program.units);
        let is_checked = |unit: UnitId| {
            let flags = &units[unit].flags;
            flags.check || flags.checks_overflow || flags.traps != 0
        };
        let body = running.nest.loops[0].body();
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![(instance.id, body)]);
        while let Some((unit, block)) = waiting.pop() {
            let is_own = std::ptr::eq(block, body);
            let varies = |divisor: &Expr| {
                if is_own { !running.is_steady(instance, divisor) } else { !loads(divisor).is_empty() }
            };
            if is_checked(unit) || divisors(block).into_iter().any(varies) {
                return true;
            }
            visit::stmts(block, &mut |stmt| {
                let StmtKind::Call(call) = &stmt.kind else { return };
                let callees = instance.effects.calls.targets(unit, &call.callee).units.into_iter();
                waiting.extend(callees.filter(|&id| seen.insert(id)).map(|id| (id, &units[id].body[..])));
            });
        }
        false
    }
}

/// The integers that a block divides by.
fn divisors(block: &[Stmt]) -> Vec<&Expr> {
    let mut found = Vec::new();
    visit::stmts(block, &mut |stmt| {
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| found.extend(hazards::divisor(expr)));
        }
    });
    found
}
