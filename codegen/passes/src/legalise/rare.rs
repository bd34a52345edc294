//! Finds the branches that are seldom taken, and that hold enough code to slow down the loop round them.
//!
//! Such a branch follows a new record, as in `IF (x(i) .GT. least(1))` when a list of the greatest values is kept.
//! Among n values in no order there are about log n records. If LLVM took the branch for a common one, it would
//! keep all that the branch touches in registers, and move those about in every iteration. So it would for the calls
//! that checks make.

use oxyc_ir::library::{NOTE_TAGGED, SHADOW_RESUME, spmd::GIVE_UP};
use oxyc_ir::{BinaryOp, Callee, Expr, ExprKind, Program, Stmt, StmtKind, visit};

use super::Tables;

pub fn find_rare_branches(program: &Program, tables: &mut Tables) {
    for unit in program.units.values() {
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::If(condition, then, _) = &stmt.kind
                && (sets_record(condition, then) && is_bulky(then) || then.first().is_some_and(is_check))
            {
                tables.rare.insert(stmt.id);
                tables.slow_paths.extend(then.iter().filter(|inner| is_check(inner)).map(|inner| inner.id));
                visit::stmts(then, &mut |inner| {
                    tables.rare.extend(matches!(inner.kind, StmtKind::Call(_)).then_some(inner.id))
                });
            }
        });
    }
}

/// Whether it is the slow path of a note for a shadow, or gives up a speculative nest.
fn is_check(stmt: &Stmt) -> bool {
    let StmtKind::Call(call) = &stmt.kind else { return false };
    let checks = [&NOTE_TAGGED, &SHADOW_RESUME, &GIVE_UP];
    checks.into_iter().any(|function| call.callee == Callee::Runtime(function))
}

/// Whether the branch assigns one side of its comparison to the other.
fn sets_record(condition: &Expr, branch: &[Stmt]) -> bool {
    let ExprKind::Binary(BinaryOp::Gt | BinaryOp::Lt, a, b) = &condition.kind else { return false };
    branch.iter().any(|stmt| {
        let StmtKind::Assign(place, value) = &stmt.kind else { return false };
        let replaces = |old: &Expr, new: &Expr| {
            matches!(&old.kind, ExprKind::Load(held) if held == place) && value == new
        };
        replaces(a, b) || replaces(b, a)
    })
}

/// A branch of plain assignments is better made a selection.
fn is_bulky(branch: &[Stmt]) -> bool {
    let mut bulky = false;
    visit::stmts(branch, &mut |stmt| {
        bulky |= matches!(stmt.kind, StmtKind::Call(_) | StmtKind::Do(_) | StmtKind::While(..))
    });
    bulky
}
