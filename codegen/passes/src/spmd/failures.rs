//! Nests in which one PE may meet a run-time error that the others do not. PE 0 must not print on past those.

use oxyc_analysis::operands::loads;
use oxyc_ir::visit;
use oxyc_ir::{Expr, Stmt, UnitId};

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
        instance.reached(body).into_iter().any(|(unit, block)| {
            let is_own = std::ptr::eq(block, body);
            let varies = |divisor: &Expr| {
                if is_own { !running.is_steady(instance, divisor) } else { !loads(divisor).is_empty() }
            };
            is_checked(unit) || divisors(block).into_iter().any(varies)
        })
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
