//! Inlines into a `LOOP` the routines that both work and count, as in `k = k + 1; list(k) = x`. The counting can
//! then be deferred without the work.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::reduction;
use oxyc_ir::{Block, Call, Callee, Program, ReduceOp, Stmt, StmtKind, Unit, UnitId, VarId, visit};

use crate::loops::inlined;

/// No more statements than these are added to one loop.
const MOST_STATEMENTS: usize = 2000;

/// The program's units must name all the static storage that they touch.
pub fn inline(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let (mut counted, mut changed) = (HashMap::<UnitId, BTreeSet<Loc>>::new(), Vec::new());
    for &id in effects.calls.groups.iter().flatten().filter(|&&id| !effects.calls.is_recursive(id)) {
        let own = counters(&effects, id, &counted);
        counted.extend((!own.is_empty()).then_some((id, own)));
    }
    let counts = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Call(Call { callee: Callee::Unit(callee), .. }) => {
            let is_plain = effects[*callee].side_effects.directive.is_none();
            Some(*callee).filter(|callee| is_plain && counted.contains_key(callee))
        }
        _ => None,
    };
    for (id, original) in program.units.iter().filter(|&(id, _)| effects[id].side_effects.directive.is_some())
    {
        let mut has_any = false;
        visit::stmts(&original.body, &mut |stmt| has_any |= counts(stmt).is_some());
        if !has_any {
            continue;
        }
        let mut unit = original.clone();
        let mut body = std::mem::take(&mut unit.body);
        visit::stmts_mut(&mut body, &mut |stmt| match &mut stmt.kind {
            StmtKind::Do(own) if own.directive.is_some() => {
                expand(&effects, &mut unit, &mut own.body, &counts, &mut { MOST_STATEMENTS })
            }
            _ => {}
        });
        changed.push((id, Unit { body, ..unit }));
    }
    changed.into_iter().for_each(|(id, unit)| program.units[id] = unit);
}

/// The dummies and statics that a unit counts in, or keeps an extreme in, and whose running values are used.
fn counters(effects: &Effects, id: UnitId, known: &HashMap<UnitId, BTreeSet<Loc>>) -> BTreeSet<Loc> {
    let (unit, mut found) = (&effects.program.units[id], BTreeSet::new());
    let (mut updates, mut mentions) = (HashMap::<VarId, usize>::new(), HashMap::<VarId, usize>::new());
    let mut set = BTreeSet::new();
    visit::block_places(&unit.body, &mut |place| *mentions.entry(place.var).or_default() += 1);
    visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
        StmtKind::Call(call @ Call { callee: Callee::Unit(callee), .. }) => {
            let passed = |var: VarId| {
                call.args.get(effects.program.units[*callee].params.iter().position(|&param| param == var)?)
            };
            found.extend(known.get(callee).into_iter().flatten().filter_map(|&loc| match loc {
                Loc::Var(var) => Some(effects.classes.loc(id, passed(var)?.place()?.var)),
                Loc::Class(_) => Some(loc),
            }));
        }
        _ if let Some((place, update)) = reduction::update(stmt) => {
            let runs = place.is_whole() && matches!(update.op, ReduceOp::Sum | ReduceOp::Max | ReduceOp::Min);
            *updates.entry(place.var).or_default() +=
                2 * usize::from(runs && matches!(stmt.kind, StmtKind::Assign(..)));
        }
        StmtKind::Assign(place, _) => _ = set.insert(place.var),
        _ => {}
    });
    // A seed has additions too, among its other steps.
    updates.retain(|var, _| !set.contains(var));
    let used = updates.into_iter().filter(|(var, count)| (1..mentions[var]).contains(count));
    found.extend(used.map(|(var, _)| effects.classes.loc(id, var)));
    let outer = &effects[id].mod_ref;
    found.retain(|loc| outer.writes.contains(loc) && outer.exposed.contains(loc));
    found
}

fn expand(
    effects: &Effects,
    unit: &mut Unit,
    block: &mut Block,
    counts: &dyn Fn(&Stmt) -> Option<UnitId>,
    room: &mut usize,
) {
    visit::rewrite(block, &mut |stmt, block| {
        let expanded = counts(&stmt).and_then(|id| {
            let (StmtKind::Call(call), callee) = (&stmt.kind, &effects.program.units[id]) else {
                return None;
            };
            visit::stmts(&callee.body, &mut |_| *room = room.saturating_sub(1));
            let writes = effects.of_block(id, &callee.body).writes;
            let assigned =
                callee.vars.keys().filter(|&var| writes.contains(&effects.classes.loc(id, var))).collect();
            (*room > 0).then(|| inlined(unit, stmt.span, call, callee, &assigned))?
        });
        match expanded {
            Some(mut body) => {
                expand(effects, unit, &mut body, counts, room);
                block.append(&mut body);
            }
            None => block.push(stmt),
        }
    });
}
