//! The jumps and calls that a loop may hold and still be understood.

use std::collections::HashSet;

use oxyc_analysis::cfg;
use oxyc_ir::{Block, Callee, Effect, Stmt, StmtKind, visit};

use super::scalars;

/// Whether only its assignments and `DO`s change variables. It may print values, stop, return and jump ahead.
pub fn is_quiet(block: &[Stmt]) -> bool {
    let (mut quiet, mut passed) = (true, HashSet::new());
    visit::stmts(block, &mut |stmt| {
        quiet &= !scalars::calls_runtime(stmt)
            && match &stmt.kind {
                StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Do(_) | StmtKind::Return => true,
                StmtKind::ParBlock(_) | StmtKind::On(..) | StmtKind::Broadcast(_) => true,
                StmtKind::Label(label) => passed.insert(*label),
                StmtKind::Goto(label) => !passed.contains(label),
                StmtKind::Call(call) => {
                    matches!(call.callee, Callee::Runtime(function) if matches!(function.effect, Effect::Output | Effect::Stop))
                        && call.result.is_none()
                        && call.args.iter().all(|arg| arg.place().is_none())
                }
                _ => false,
            }
    });
    quiet
}

/// A unit's body with each `IF (c) RETURN` turned into an `IF` around the rest. Other `RETURN`s stay.
pub fn without_returns(block: &[Stmt]) -> Block {
    let returns = |branch: &[Stmt]| branch.last().is_some_and(|last| last.kind == StmtKind::Return);
    let mut kept = Vec::new();
    for (at, stmt) in block.iter().enumerate() {
        let rest = &block[at + 1..];
        match &stmt.kind {
            StmtKind::Return if cfg::labels(rest).is_empty() => break,
            StmtKind::If(condition, then, otherwise)
                if rest.is_empty() || returns(then) || returns(otherwise) =>
            {
                let [then, otherwise] = [then, otherwise].map(|branch| {
                    without_returns(&[&branch[..], if returns(branch) { &[] } else { rest }].concat())
                });
                kept.push(Stmt::new(stmt.span, StmtKind::If(condition.clone(), then, otherwise)));
                break;
            }
            _ => kept.push(stmt.clone()),
        }
    }
    kept
}
