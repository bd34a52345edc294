//! Replaces forward jumps by `if`, `while` and `return` where those say the same.

use std::collections::{HashMap, HashSet};

use oxyc_ir::{BinaryOp, Block, Call, Callee, Effect, Expr, LabelId, Stmt, StmtKind, Unit, fold, visit};

/// Every label that the statements, or those inside them, jump to.
pub fn targets(block: &[Stmt]) -> Vec<LabelId> {
    let mut found = Vec::new();
    visit::stmts(block, &mut |stmt| found.extend(stmt.targets()));
    found
}

pub fn retarget(block: &mut [Stmt], changes: &HashMap<LabelId, LabelId>) {
    let change = |label: &mut LabelId| *label = *changes.get(label).unwrap_or(label);
    visit::stmts_mut(block, &mut |stmt| match &mut stmt.kind {
        StmtKind::Goto(label) => change(label),
        StmtKind::Switch(_, cases) => cases.iter_mut().for_each(|(_, label)| change(label)),
        _ => {}
    });
}

/// Whether control never passes from the statement to the next.
pub fn ends_flow(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Goto(_) | StmtKind::Return => true,
        StmtKind::Call(Call { callee: Callee::Runtime(function), .. }) => function.effect == Effect::Stop,
        StmtKind::If(_, then, otherwise) => {
            [then, otherwise].iter().all(|arm| arm.last().is_some_and(ends_flow))
        }
        StmtKind::While(condition, _) => *condition == Expr::bool(true),
        _ => false,
    }
}

pub fn label_of(stmt: &Stmt) -> Option<LabelId> {
    match stmt.kind {
        StmtKind::Label(label) => Some(label),
        _ => None,
    }
}

/// Where control goes from some point.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Label(LabelId),
    Return,
    Other,
}

/// Needs every jump to go forward.
pub fn simplify(unit: &mut Unit) {
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        if let StmtKind::Switch(value, cases) = &stmt.kind
            && let [(number, label)] = cases[..]
        {
            let test = Expr::binary(BinaryOp::Eq, value.clone(), Expr::int(value.ty, number));
            stmt.kind = StmtKind::If(test, vec![Stmt::new(stmt.span, StmtKind::Goto(label))], Block::new());
        }
    });
    loop {
        let mut same = HashMap::new();
        find_same(&unit.body, Next::Return, &mut same);
        let merged = same.iter().filter_map(|(&label, &next)| match next {
            Next::Label(other) => Some((label, other)),
            _ => None,
        });
        let merged: HashMap<LabelId, LabelId> = merged.collect();
        for (&label, &other) in &merged {
            unit.labels[other] = unit.labels[other].max(unit.labels[label]);
        }
        retarget(&mut unit.body, &merged);
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if matches!(stmt.kind, StmtKind::Goto(label) if same.get(&label) == Some(&Next::Return)) {
                stmt.kind = StmtKind::Return;
            }
        });
        let used = targets(&unit.body).into_iter().collect();
        if !tidy(&mut unit.body, Next::Return, &used) {
            return;
        }
    }
}

/// Where control goes on reaching a statement.
fn reaching(stmt: &Stmt) -> Next {
    match stmt.kind {
        StmtKind::Label(label) | StmtKind::Goto(label) => Next::Label(label),
        StmtKind::Return => Next::Return,
        _ => Next::Other,
    }
}

/// Finds the labels that only lead on to another label, or to a return.
fn find_same(block: &[Stmt], mut next: Next, same: &mut HashMap<LabelId, Next>) {
    for stmt in block.iter().rev() {
        let inner = if matches!(stmt.kind, StmtKind::If(..)) { next } else { Next::Other };
        stmt.blocks().for_each(|block| find_same(block, inner, same));
        if let Some(label) = label_of(stmt).filter(|_| next != Next::Other) {
            let onward = if let Next::Label(other) = next { same.get(&other).copied() } else { None };
            // A `Switch` needs a label even where a `Goto` can return.
            same.insert(label, onward.filter(|&onward| onward != Next::Return).unwrap_or(next));
        }
        next = reaching(stmt);
    }
}

/// One round over a block that `after` follows. Returns whether anything changed.
fn tidy(block: &mut Block, after: Next, used: &HashSet<LabelId>) -> bool {
    let count = block.len();
    let mut reachable = true;
    block.retain(|stmt| {
        let keep = label_of(stmt).map_or(reachable, |label| used.contains(&label));
        reachable = if keep { !ends_flow(stmt) } else { reachable };
        keep
    });
    let mut changed = block.len() != count;

    // What follows the statement in hand, last first.
    let mut rest = Block::new();
    while let Some(mut stmt) = block.pop() {
        let next = rest.last().map_or(after, reaching);
        let is_idle = reaching(&stmt) == next;
        match &mut stmt.kind {
            StmtKind::Goto(_) | StmtKind::Return if is_idle => {
                changed = true;
                continue;
            }
            StmtKind::If(condition, then, otherwise) => {
                changed |= tidy(then, next, used) | tidy(otherwise, next, used);
                // The statements that the jump skips become the other arm.
                let skipped = rest.iter().rev().take_while(|stmt| label_of(stmt).is_none()).count();
                let landing = rest[..rest.len() - skipped].last().map_or(after, reaching);
                if let Some(Stmt { kind: StmtKind::Goto(label), .. }) = then.last()
                    && landing == Next::Label(*label)
                {
                    then.pop();
                    otherwise.extend(rest.drain(rest.len() - skipped..).rev());
                    changed = true;
                }
                if then.is_empty() && !otherwise.is_empty() {
                    std::mem::swap(then, otherwise);
                    *condition = fold::not(condition.clone());
                }
            }
            StmtKind::While(condition, body) => {
                changed |= tidy(body, Next::Other, used);
                if let Some(Stmt { kind: StmtKind::If(test, then, otherwise), .. }) = body.first_mut()
                    && *condition == Expr::bool(true)
                {
                    let leaves = |arm: &Block| matches!(&arm[..], [only] if next != Next::Other && reaching(only) == next && ends_flow(only));
                    if leaves(then) || leaves(otherwise) {
                        *condition = if leaves(then) { fold::not(test.clone()) } else { test.clone() };
                        let stays = std::mem::take(if leaves(then) { otherwise } else { then });
                        body.splice(..1, stays);
                        changed = true;
                    }
                }
            }
            StmtKind::Do(counted) => changed |= tidy(&mut counted.body, Next::Other, used),
            _ => {}
        }
        rest.push(stmt);
    }
    block.extend(rest.into_iter().rev());
    changed
}
