//! Puts a program with directives in the form that planning expects. Its meaning is unchanged.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::visit;
use oxyc_ir::{
    Area, Block, Call, Callee, LabelId, Program, Stmt, StmtKind, Storage, UnitId, UnitKind, Var, VarId,
    library,
};

use crate::call_graph::Surroundings;
use crate::cells::{Loc, same_layout};
use crate::cfg;
use crate::effects::Effects;
use crate::footprint::Footprint;
use crate::scene::{Context, Scene};

/// gfortran keeps local arrays above this size in static storage.
const LARGEST_ON_STACK: u64 = 32768;

/// Moves error exits into the loops that jump to them, uncovers reductions, keeps the arrays that
/// gfortran would keep between calls, and gives each unit a variable for every cell that it touches
/// through calls.
pub fn prepare(program: &mut Program, surroundings: &Surroundings) {
    crate::exposure::note(program, surroundings);
    cover_nested_loops(program, surroundings);
    inline_error_exits(program, surroundings);
    crate::updates::uncover(program, surroundings);
    crate::elements::reduce_into_scalars(program, surroundings);
    share_statics(program);
    import_cells(program, surroundings);
    if keep_large_arrays(program, surroundings) {
        share_statics(program);
        import_cells(program, surroundings);
    }
}

/// Gives a loop's clauses to the `LOOP`s nested in it: `INDEPENDENT` to all of them, and `PRIVATE` to
/// one that alone uses the variable. Scratch space that is filled outside a loop is not its own.
fn cover_nested_loops(program: &mut Program, surroundings: &Surroundings) {
    let effects = Effects::new(program, surroundings);
    let mut covered: HashMap<(UnitId, usize), (bool, Vec<VarId>)> = HashMap::new();
    for (id, unit) in program.units.iter() {
        let mut loops = Vec::new();
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::Do(counted) = &stmt.kind {
                loops.extend(counted.directive.as_ref().map(|directive| (&counted.body, directive)));
            }
        });
        let uses = |block: &[Stmt], var: VarId| {
            let mut count = 0;
            visit::stmts(block, &mut |stmt| {
                count +=
                    effects.of_stmt(id, stmt).all().filter(|&loc| loc == effects.cells.loc(id, var)).count()
            });
            count
        };
        for (at, (body, outer)) in loops.iter().enumerate() {
            let mut nested = 0;
            visit::stmts(body, &mut |stmt| {
                nested +=
                    usize::from(matches!(&stmt.kind, StmtKind::Do(counted) if counted.directive.is_some()))
            });
            for (number, (inner, _)) in loops.iter().enumerate().skip(at + 1).take(nested) {
                let (independent, private) = covered.entry((id, number)).or_default();
                *independent |= outer.independent;
                private.extend(outer.private.iter().filter(|&&var| uses(inner, var) == uses(body, var)));
            }
        }
    }
    for id in program.units.keys() {
        let mut number = 0;
        visit::stmts_mut(&mut program.units[id].body, &mut |stmt| {
            if let StmtKind::Do(counted) = &mut stmt.kind
                && let Some(directive) = &mut counted.directive
            {
                let (independent, private) = covered.remove(&(id, number)).unwrap_or_default();
                directive.independent |= independent;
                directive.private.extend(private);
                number += 1;
            }
        });
    }
}

/// `IF (bad) GO TO 90`, where 90 prints and stops, becomes a branch that does that itself.
fn inline_error_exits(program: &mut Program, surroundings: &Surroundings) {
    let effects = Effects::new(program, surroundings);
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
            let conduct = effects.conduct(unit, alone);
            match &stmt.kind {
                StmtKind::Label(_) => {}
                StmtKind::Goto(label) => rest = after[label],
                _ if has_label
                    || cfg::escape(alone).is_some()
                    || conduct.outside.or(conduct.foreign).or(conduct.directive).is_some() =>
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

/// Copies of a unit, and its callers, must be able to name its static variables.
fn share_statics(program: &mut Program) {
    for unit in program.units.values_mut().filter(|unit| unit.kind != UnitKind::Main) {
        for var in unit.vars.values_mut() {
            if let (Some(bytes), Storage::Static(initial)) = (var.bytes(), &mut var.storage) {
                let area = program.areas.push(Area { common: None, bytes, initial: std::mem::take(initial) });
                var.storage = Storage::Area(area, 0);
            }
        }
    }
}

fn import_cells(program: &mut Program, surroundings: &Surroundings) {
    let effects = Effects::new(program, surroundings);
    let declared = |&(unit, var): &(UnitId, VarId)| &program.units[unit].vars[var];
    let mut imports: Vec<Vec<Var>> = Vec::new();
    for (id, unit) in program.units.iter() {
        let mut new: Vec<Var> = Vec::new();
        let touched: BTreeSet<Loc> = effects[id].touches.all().collect();
        for (_, cell) in effects.cells.all.iter().filter(|(cell, _)| touched.contains(&Loc::Cell(*cell))) {
            for var in cell.members.iter().map(declared) {
                let mut own = cell.members.iter().filter(|member| member.0 == id).map(declared);
                if !own.any(|known| same_layout(known, var))
                    && !new.iter().any(|known| same_layout(known, var))
                {
                    new.push(Var { temporary: true, distribution: None, span: unit.span, ..var.clone() });
                }
            }
        }
        imports.push(new);
    }
    for (unit, imports) in program.units.values_mut().zip(imports) {
        imports.into_iter().for_each(|var| _ = unit.vars.push(var));
    }
}

/// A large local array that may be read before it is written keeps its values between calls.
fn keep_large_arrays(program: &mut Program, surroundings: &Surroundings) -> bool {
    let (effects, context) = (Effects::new(program, surroundings), Context::default());
    let mut kept = Vec::new();
    for (id, unit) in
        program.units.iter().filter(|(_, unit)| unit.kind == UnitKind::Procedure && !unit.recursive)
    {
        let is_large = |var: &Var| {
            var.storage == Storage::Local && var.bytes().is_some_and(|bytes| bytes > LARGEST_ON_STACK)
        };
        let large: Vec<VarId> = unit.vars.keys().filter(|&var| is_large(&unit.vars[var])).collect();
        if !large.is_empty() {
            let footprint = Footprint::of(&Scene::new(&effects, id, &context), &unit.body);
            let is_exposed = |&var: &VarId| {
                let cover = footprint.cover(var);
                footprint
                    .references
                    .iter()
                    .any(|(read, each)| each.var == var && !each.writes && !cover.reads.contains_key(&read))
            };
            kept.extend(large.into_iter().filter(is_exposed).map(|var| (id, var)));
        }
    }
    kept.iter().for_each(|&(unit, var)| program.units[unit].vars[var].storage = Storage::Static(Vec::new()));
    !kept.is_empty()
}
