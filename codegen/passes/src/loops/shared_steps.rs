//! Blocking of factorisations whose columns are shared out. It comes before SPMD lowering, which
//! then plans the messages of the blocked loops like those of any others.

use oxyc_analysis::analyses::Analyses;
use oxyc_ir::build::{self, relabel};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Do, Expr, Program, RuntimeFn, Sharing, Stmt, StmtKind, Type, visit,
};

use super::candidates::Transformations;
use super::inline::Callees;
use super::scope::{Privates, Scope, is_local_scalar};
use super::{Transformed, blocking, cost, scalars, terms};
use crate::ranges;

/// A PE's share of a square matrix with fewer elements than this stays in its cache anyway.
const SMALLEST_SHARE: i64 = 128 << 10;

/// The loop with a directive in the body, if there is just one and it has no clause.
fn shared_update(outer: &Do) -> Option<&Stmt> {
    let mut shared = Vec::new();
    visit::stmts(&outer.body, &mut |stmt| {
        if let StmtKind::Do(counted) = &stmt.kind {
            shared.extend(counted.directive.iter().map(|directive| (stmt, directive)));
        }
    });
    let [(stmt, directive)] = shared[..] else { return None };
    let has_clause =
        directive.independent || !directive.private.is_empty() || !directive.reductions.is_empty();
    (matches!(directive.sharing, Sharing::Distributed(_)) && !has_clause).then_some(stmt)
}

fn is_candidate(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Do(outer) if outer.directive.is_none()
        && cost::trips(outer).is_none_or(|trips| trips.saturating_mul(trips) >= SMALLEST_SHARE)
        && [&outer.start, &outer.end].into_iter().all(terms::cannot_trap)
        && scalars::depth(&outer.body) <= 2
        && shared_update(outer).is_some())
}

fn candidates(block: &[Stmt]) -> Vec<&Stmt> {
    let mut found = Vec::new();
    visit::stmts(block, &mut |stmt| found.extend(is_candidate(stmt).then_some(stmt)));
    found
}

/// A quick test of whether [`block`] may find anything.
pub fn may_block(program: &Program) -> bool {
    program.units.values().any(|unit| !candidates(&unit.body).is_empty())
}

/// Gives each such loop a blocked version for large sizes, and says which shared loops that splits.
/// `team_size` is the runtime's count of the PEs along some axes.
pub fn block(program: &mut Program, analyses: &Analyses, team_size: &'static RuntimeFn) -> Vec<Transformed> {
    let callees = Callees::new(program);
    let mut originals = Vec::new();
    for id in program.units.keys() {
        let unit = &mut program.units[id];
        if unit.flags.level >= 2 && !candidates(&unit.body).is_empty() {
            let inlined = callees.inlined_into(unit, &is_candidate).unwrap_or_else(|| unit.clone());
            originals.push((id, std::mem::replace(unit, inlined)));
        }
    }
    let units: Vec<_> = originals.iter().map(|original| original.0).collect();
    let tests = ranges::test(program, analyses, &units, &Transformations(is_candidate));
    let effects = analyses.effects(program);
    let privates = |id| Privates::new(&effects, id).within(&program.units[id].body, &is_candidate);
    let privates: Vec<_> = originals.iter().map(|&(id, _)| privates(id)).collect();
    let mut done = Vec::new();
    for (((id, original), privates), tests) in originals.into_iter().zip(privates).zip(tests) {
        let (mut scope, mut body) = Scope::new(&mut program.units[id], privates);
        let before = done.len();
        scope.retire_untested(&mut body, &tests);
        visit::rewrite(&mut body, &mut |stmt, block| match both_ways(&mut scope, &stmt, team_size) {
            Some((versions, note)) => {
                block.extend(versions);
                done.push(note);
            }
            None => block.push(stmt),
        });
        if done.len() == before {
            program.units[id] = original;
        } else {
            program.units[id].body = body;
        }
    }
    done
}

fn both_ways(scope: &mut Scope, stmt: &Stmt, team_size: &'static RuntimeFn) -> Option<(Block, Transformed)> {
    let mut copy = vec![is_candidate(stmt).then(|| stmt.clone())?];
    relabel(scope.unit, &mut copy);
    scalars::spell_out_subscripts(&mut copy, &|var| is_local_scalar(scope.unit, var), &mut Vec::new());
    let StmtKind::Do(outer) = &copy[0].kind else { return None };
    let update = shared_update(outer)?.span;
    let blocked = blocking::apply(scope, stmt.span, outer)?;

    let pes = scope.unit.new_temporary("pes", Type::LONG);
    let every_axis = Arg::Value(Expr::long(3));
    let count = Call { callee: Callee::Runtime(team_size), args: vec![every_axis], result: Some(pes) };
    let steps = build::trips(build::range(outer));
    let least = build::mul(Expr::long(SMALLEST_SHARE), scope.unit.load(pes));
    let is_large = Expr::binary(BinaryOp::Ge, build::mul(steps.clone(), steps), least);
    let versions = [StmtKind::Call(count), StmtKind::If(is_large, blocked, vec![stmt.clone()])];
    let note = Transformed { span: update, how: blocking::description() };
    Some((versions.map(|kind| Stmt::new(stmt.span, kind)).into(), note))
}
