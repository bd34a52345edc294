//! Which statements of a block are no longer reached once one of them can go only one way.

use std::collections::HashMap;

use oxyc_ir::{LabelId, Stmt, StmtKind, visit};

/// Where control may go from some code.
#[derive(PartialEq)]
pub struct Ways {
    pub labels: Vec<LabelId>,
    pub runs_on: bool,
}

impl Ways {
    pub fn of(code: &[Stmt]) -> Ways {
        let mut labels = Vec::new();
        visit::stmts(code, &mut |stmt| labels.extend(stmt.targets()));
        Ways { labels, runs_on: runs_on(code) }
    }
}

fn runs_on(code: &[Stmt]) -> bool {
    code.last().is_none_or(|last| match &last.kind {
        StmtKind::If(_, then, otherwise) => runs_on(then) || runs_on(otherwise),
        kind => !matches!(kind, StmtKind::Goto(_) | StmtKind::Return),
    })
}

/// The positions after `at` that are lost if the statement there keeps only these ways. Labels are left out, for
/// code that was never reached may name them.
pub fn lost(block: &[Stmt], at: usize, kept: &Ways) -> Vec<usize> {
    let label = |(at, stmt): (usize, &Stmt)| {
        if let StmtKind::Label(label) = stmt.kind { Some((label, at)) } else { None }
    };
    let labels: HashMap<LabelId, usize> = block.iter().enumerate().filter_map(label).collect();
    let reached = |narrowed: Option<&Ways>| {
        let (mut reached, mut pending) = (vec![false; block.len()], vec![0]);
        while let Some(next) = pending.pop() {
            if next < block.len() && !std::mem::replace(&mut reached[next], true) {
                let own = Ways::of(&block[next..=next]);
                let ways = narrowed.filter(|_| next == at).unwrap_or(&own);
                pending.extend(ways.labels.iter().filter_map(|label| labels.get(label)));
                pending.extend(ways.runs_on.then_some(next + 1));
            }
        }
        reached
    };
    let (before, after) = (reached(None), reached(Some(kept)));
    (at + 1..block.len())
        .filter(|&at| before[at] && !after[at] && !matches!(block[at].kind, StmtKind::Label(_)))
        .collect()
}
