//! Tells the runtime which line the program is at. Marks stand only in code that communicates anyway,
//! so they cost nothing that shows, and leave computing loops to the optimiser.

use oxyc_ir::build;
use oxyc_ir::library::IO_END;
use oxyc_ir::library::TRACE_SITE;
use oxyc_ir::{Block, Callee, Effect, PrimaryMap, Program, RuntimeFn, Stmt, StmtKind, UnitId, visit};

use super::int;
use super::sites::Sites;
use crate::spmd::runtime as rt;

/// These only take notes, for each element.
static WITHIN_HANDLER: [&RuntimeFn; 5] = [
    &rt::HANDLER_ITERATION,
    &rt::HANDLER_TOUCH,
    &rt::HANDLER_TOUCH_SECTION,
    &rt::HANDLER_HAVE,
    &rt::HANDLER_SAVE,
];

/// Where speed does not matter, `for_model`, input, output and inner loops' reductions are marked too.
pub fn insert(program: &mut Program, sites: &mut Sites, for_model: bool) {
    let is_transfer = |function: &RuntimeFn| {
        function.effect == Effect::Communicate && !WITHIN_HANDLER.contains(&function)
            || for_model && [&IO_END, &rt::MERGE_ACROSS].contains(&function)
    };
    let communicates = units_that_communicate(program, &is_transfer);
    let main = program.main();
    for id in program.units.keys().filter(|&id| communicates[id] || Some(id) == main) {
        mark(&mut program.units[id].body, &is_transfer, &communicates, sites);
    }
}

type IsTransfer<'a> = &'a dyn Fn(&RuntimeFn) -> bool;

fn callee(stmt: &Stmt) -> Option<&Callee> {
    match &stmt.kind {
        StmtKind::Call(call) => Some(&call.callee),
        _ => None,
    }
}

fn units_that_communicate(program: &Program, is_transfer: IsTransfer) -> PrimaryMap<UnitId, bool> {
    let mut callers: PrimaryMap<UnitId, Vec<UnitId>> = program.units.keys().map(|_| Vec::new()).collect();
    let mut found = Vec::new();
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| match callee(stmt) {
            Some(Callee::Unit(unit)) => callers[*unit].push(id),
            Some(Callee::Runtime(function)) if is_transfer(function) => found.push(id),
            _ => {}
        });
    }
    let mut communicates: PrimaryMap<UnitId, bool> = program.units.keys().map(|_| false).collect();
    while let Some(id) = found.pop() {
        if !std::mem::replace(&mut communicates[id], true) {
            found.extend(&callers[id]);
        }
    }
    communicates
}

fn holds(stmt: &Stmt, wanted: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    visit::stmts(std::slice::from_ref(stmt), &mut |stmt| found |= wanted(stmt));
    found
}

fn mark(
    block: &mut Block,
    is_transfer: IsTransfer,
    communicates: &PrimaryMap<UnitId, bool>,
    sites: &mut Sites,
) {
    let calls_marked_unit =
        |stmt: &Stmt| matches!(callee(stmt), Some(Callee::Unit(unit)) if communicates[*unit]);
    let transfers = |stmt: &Stmt| {
        calls_marked_unit(stmt)
            || matches!(callee(stmt), Some(Callee::Runtime(function)) if is_transfer(function))
    };
    let takes_time =
        |stmt: &Stmt| matches!(stmt.kind, StmtKind::Call(_) | StmtKind::Do(_) | StmtKind::While(..));
    let mut current = None;
    for mut stmt in std::mem::take(block) {
        // A loop that only asks for single elements keeps one mark, or its trace would grow with each.
        let is_loop = matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..));
        let is_element = |stmt: &Stmt| callee(stmt) == Some(&Callee::Runtime(&rt::NEED_ELEMENT));
        if stmt.blocks().next().is_some()
            && holds(&stmt, |inner| transfers(inner) && !(is_loop && is_element(inner)))
        {
            stmt.blocks_mut().for_each(|inner| mark(inner, is_transfer, communicates, sites));
            current = None;
        } else if holds(&stmt, takes_time) {
            let site = sites.of(stmt.span);
            if site != 0 && current.replace(site) != Some(site) {
                block.push(build::call(stmt.span, &TRACE_SITE, [int(site)], None));
            }
        }
        if matches!(callee(&stmt), Some(Callee::Runtime(function)) if **function == IO_END) {
            sites.note_io(stmt.span);
        }
        if calls_marked_unit(&stmt) || holds(&stmt, |stmt| matches!(stmt.kind, StmtKind::Label(_))) {
            current = None;
        }
        block.push(stmt);
    }
}
