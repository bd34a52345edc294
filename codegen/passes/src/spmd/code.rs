//! Takes the directives out of code.

use oxyc_ir::build::strip_directives;
use oxyc_ir::{Block, Do, Stmt, StmtKind, visit};

/// Statements as they would run serially.
pub fn serial(stmts: &[Stmt]) -> Block {
    let mut copy = stmts.to_vec();
    strip_directives(&mut copy);
    copy
}

/// A copy of a statement, with no directive and with the blocks that `lower` makes of its own. A tentative
/// loop goes, as in [`strip_directives`].
pub fn rebuilt<'p>(stmt: &'p Stmt, mut lower: impl FnMut(&'p [Stmt]) -> Block) -> Block {
    let kind = match &stmt.kind {
        StmtKind::ParBlock(body) | StmtKind::On(_, body) => return lower(body),
        StmtKind::Broadcast(_) | StmtKind::Distribute(_) => return Block::new(),
        StmtKind::If(condition, then, otherwise) => {
            StmtKind::If(condition.clone(), lower(then), lower(otherwise))
        }
        StmtKind::While(condition, body) => StmtKind::While(condition.clone(), lower(body)),
        StmtKind::Do(_) if stmt.tentative().is_some() => return Block::new(),
        StmtKind::Do(counted) => {
            let [start, end, step] = oxyc_ir::build::range(counted);
            StmtKind::Do(Box::new(Do {
                var: counted.var,
                start,
                end,
                step,
                body: lower(&counted.body),
                directive: None,
                reductions: Vec::new(),
            }))
        }
        other => other.clone(),
    };
    vec![Stmt::new(stmt.span, kind)]
}

/// Drops the labels that nothing jumps to.
pub fn tidy_labels(block: &mut Block) {
    let mut targets = Vec::new();
    visit::stmts(block, &mut |stmt| targets.extend(stmt.targets()));
    visit::rewrite(block, &mut |stmt, block| match stmt.kind {
        StmtKind::Label(label) if !targets.contains(&label) => {}
        _ => block.push(stmt),
    });
}
