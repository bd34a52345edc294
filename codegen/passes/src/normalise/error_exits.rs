//! Moves error exits into the shared loops that jump to them.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::effects::Effects;
use oxyc_ir::{Block, Call, Callee, LabelId, Program, Stmt, StmtKind, UnitId, UnitKind, library, visit};

/// `IF (bad) GO TO 90`, where 90 prints and stops, becomes a branch that does that itself.
pub fn inline(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let exits: Vec<_> =
        program.units.iter().map(|(id, unit)| exits_by_label(&effects, id, &unit.body)).collect();
    for (unit, exits) in program.units.values_mut().zip(exits).filter(|(_, exits)| !exits.is_empty()) {
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            let body = match &mut stmt.kind {
                StmtKind::Do(counted) if counted.directive.is_some() => &mut counted.body,
                StmtKind::On(_, body) => body,
                _ => return,
            };
            visit::rewrite(body, &mut |stmt, block| match &stmt.kind {
                StmtKind::Goto(label) if exits.contains_key(label) => {
                    block.extend(exits[label].iter().cloned())
                }
                _ => block.push(stmt),
            });
        });
    }
}

/// The code that follows each label, where it is short, straight, and ends the program.
fn exits_by_label<'p>(effects: &Effects, unit: UnitId, body: &'p Block) -> HashMap<LabelId, Block> {
    const LONGEST: usize = 64;
    let mut after: HashMap<LabelId, &[Stmt]> = HashMap::new();
    // What the program also runs on into is its ordinary end, and a jump there just ends a search.
    let mut apart = BTreeSet::new();
    let mut blocks = vec![body];
    visit::stmts(body, &mut |stmt| blocks.extend(stmt.blocks()));
    for block in blocks {
        for (at, stmt) in block.iter().enumerate() {
            if let StmtKind::Label(label) = stmt.kind {
                after.insert(label, &block[at + 1..]);
                let before = block[..at].last();
                let ends = |stmt: &Stmt| {
                    matches!(stmt.kind, StmtKind::Goto(_) | StmtKind::Return)
                        || effects.never_returns(unit, stmt)
                };
                apart.extend(before.filter(|stmt| ends(stmt)).map(|_| label));
            }
        }
    }
    let is_main = effects.program.units[unit].kind == UnitKind::Main;
    let follow = |mut rest: &'p [Stmt]| {
        let mut exit = Block::new();
        for _ in 0..LONGEST {
            let Some(stmt) = rest.split_off_first() else {
                let ends_program = is_main && std::ptr::eq(rest.as_ptr(), body.as_ptr_range().end);
                let stop = Call { callee: Callee::Runtime(&library::STOP), args: Vec::new(), result: None };
                exit.extend(exit.last().map(|last| Stmt::new(last.span, StmtKind::Call(stop))));
                return (ends_program && !exit.is_empty()).then_some(exit);
            };
            let alone = std::slice::from_ref(stmt);
            let mut has_label = false;
            visit::stmts(alone, &mut |inner| has_label |= matches!(inner.kind, StmtKind::Label(_)));
            let side_effects = effects.side_effects(unit, alone);
            match &stmt.kind {
                StmtKind::Label(_) => {}
                StmtKind::Goto(label) => rest = after[label],
                _ if has_label
                    || cfg::escape(alone).is_some()
                    || side_effects.outside.or(side_effects.foreign).or(side_effects.directive).is_some() =>
                {
                    break;
                }
                _ => exit.push(stmt.clone()),
            }
            if effects.never_returns(unit, stmt) {
                return Some(exit);
            }
        }
        None
    };
    let only_prints =
        |exit: &Block| exit.iter().all(|stmt| matches!(stmt.kind, StmtKind::Call(_) | StmtKind::Do(_)));
    let exits = after.iter().filter(|(label, _)| apart.contains(label));
    exits.filter_map(|(&label, &rest)| Some((label, follow(rest).filter(only_prints)?))).collect()
}
