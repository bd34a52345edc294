//! Cuts a very long routine into parts. LLVM's time grows with the square of the number of branches in a function.

use std::collections::HashMap;
use std::ops::Range;

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_analysis::regions::{Region, Regions};
use oxyc_ir::{Block, Call, Callee, Program, Stmt, StmtId, StmtKind, Storage, UnitId, VarId, visit};

use super::Tables;
use crate::one_pe;
use crate::outline::{Outlined, Source, outline};
use crate::spmd::runtime as rt;

/// A routine with more branches than this is cut into parts that have at most that many.
const LONG: usize = 400;
const PART: usize = 100;

/// By their first statements: how many statements each stands for, and its routine.
type Parts = HashMap<StmtId, (usize, Outlined)>;

pub fn split_long_routines(program: &mut Program, analyses: &Analyses, tables: &mut Tables) {
    let is_long = |&id: &UnitId| {
        let unit = &program.units[id];
        unit.flags.level >= 2 && !unit.has_records() && !unit.has_indirection() && branches(&unit.body) > LONG
    };
    let long: Vec<UnitId> = program.units.keys().filter(is_long).collect();
    if long.is_empty() || one_pe::has_hidden_names(program) {
        return;
    }
    let (effects, context) = (analyses.effects(program), CallingContext::default());
    let parts_of = |&id: &UnitId| {
        let (unit, instance) = (&program.units[id], Instance::new(&effects, id, &context));
        let liveness =
            Liveness::new(&effects, id, &unit.body, &unit.result.map(Loc::Var).into_iter().collect());
        let regions = Regions::new(unit);
        let has_views = unit.vars.values().any(|var| var.storage == Storage::View);
        let has_open_dummy = unit.params.iter().any(|&param| regions.of(unit, param) == Region::Passed);
        let is_exclusive = |var: VarId| match regions.of(unit, var) {
            Region::Own(_) | Region::Exclusive(_) => !has_views,
            Region::Static(_) => !has_views && !has_open_dummy,
            Region::Passed | Region::Unknown => false,
        };
        let source = Source {
            instance: &instance,
            liveness: &liveness,
            is_exclusive: &is_exclusive,
            is_constant: &|_| false,
        };
        let mut parts = Parts::new();
        find(&source, &unit.body, &mut parts);
        (id, parts)
    };
    let all: Vec<_> = long.iter().map(parts_of).collect();
    for (id, mut parts) in all {
        let mut body = std::mem::take(&mut program.units[id].body);
        replace(program, &mut body, &mut parts, tables);
        program.units[id].body = body;
    }
}

fn count(block: &[Stmt], is_counted: impl Fn(&StmtKind) -> bool) -> usize {
    let mut count = 0;
    visit::stmts(block, &mut |stmt| count += usize::from(is_counted(&stmt.kind)));
    count
}

fn branches(block: &[Stmt]) -> usize {
    let mut count = 0;
    visit::stmts(block, &mut |stmt| {
        count += match &stmt.kind {
            StmtKind::If(..) | StmtKind::Do(_) | StmtKind::While(..) => 1,
            StmtKind::Switch(_, cases) => cases.len(),
            _ => 0,
        }
    });
    count
}

/// The runs of a block that no jump leads into: those that jumps tie together, and each other statement.
fn pieces(block: &[Stmt]) -> impl Iterator<Item = Range<usize>> {
    let (mut tangles, mut at) = (cfg::tangles(block).into_iter().map(|tangle| tangle.0).peekable(), 0);
    std::iter::from_fn(move || {
        let piece = tangles.next_if(|tangle| tangle.start == at).unwrap_or(at..at + 1);
        at = piece.end;
        (at <= block.len()).then_some(piece)
    })
}

fn find<'p>(source: &Source<'_, '_, 'p>, block: &'p [Stmt], parts: &mut Parts) {
    let add = |run: &'p [Stmt], parts: &mut Parts| {
        // A few branches alone would not repay a call.
        if count(run, |kind| matches!(kind, StmtKind::Do(_) | StmtKind::While(..))) > 0
            || branches(run) > PART / 2
        {
            parts.insert(run[0].id, (run.len(), outline(source, run)));
        }
    };
    let (mut start, mut size) = (0, 0);
    for piece in pieces(block) {
        let (stmts, own) = (&block[piece.clone()], branches(&block[piece.clone()]));
        let stays =
            |kind: &StmtKind| matches!(kind, StmtKind::Call(_) | StmtKind::Bind(..) | StmtKind::Allocate(_));
        let can_move = own <= PART && count(stmts, stays) == 0 && cfg::escape(stmts).is_none();
        if !can_move || size + own > PART {
            add(&block[start..piece.start], parts);
            (start, size) = (if can_move { piece.start } else { piece.end }, 0);
        }
        if can_move {
            size += own;
            continue;
        }
        let runs_nest = |kind: &StmtKind| matches!(kind, StmtKind::Call(call) if call.callee == Callee::Runtime(&rt::EXECUTOR_NEXT));
        if own > PART || count(stmts, runs_nest) > 0 {
            stmts.iter().flat_map(Stmt::blocks).for_each(|inner| find(source, inner, parts));
        }
    }
    add(&block[start..], parts);
}

fn replace(program: &mut Program, block: &mut Block, parts: &mut Parts, tables: &mut Tables) {
    let mut rest = std::mem::take(block).into_iter();
    while let Some(mut first) = rest.next() {
        let Some((count, Outlined { mut unit, args })) = parts.remove(&first.id) else {
            first.blocks_mut().for_each(|inner| replace(program, inner, parts, tables));
            block.push(first);
            continue;
        };
        rest.by_ref().take(count - 1).for_each(drop);
        // No Fortran name has a dot.
        unit.name = format!("{}.{}", unit.name, tables.parts.len() + 1);
        let id = program.units.push(unit);
        tables.parts.insert(id);
        block.push(Stmt::new(
            first.span,
            StmtKind::Call(Call { callee: Callee::Unit(id), args, result: None }),
        ));
    }
}
