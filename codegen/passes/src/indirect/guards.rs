//! Takes out of a nest what would keep it from a version: tests for storage that may be missing, and jumps that leave it.

use oxyc_analysis::cfg;
use oxyc_ir::build::{self, relabel};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    BinaryOp, Block, Callee, Const, Expr, ExprKind, Field, Place, Records, Stmt, StmtKind, Type, Unit,
};

use super::algebra::refolded;
use super::names;
use super::reach::moves_address;
use super::sharing::holds_several;

/// The most tests that one nest has a copy for each outcome of.
const MOST_TESTS: usize = 2;

/// With `copies`, a nest also gets a copy for each outcome of `PRESENT` and `ALLOCATED`.
pub fn simplify_nests(records: &Records, unit: &mut Unit, copies: bool) {
    let mut body = std::mem::take(&mut unit.body);
    nests(records, unit, &mut body, if copies { MOST_TESTS } else { 0 });
    unit.body = body;
}

fn nests(records: &Records, unit: &mut Unit, block: &mut Block, tests: usize) {
    let mut rest = std::mem::take(block).into_iter().peekable();
    while let Some(mut stmt) = rest.next() {
        let mut is_addressed = false;
        if matches!(stmt.kind, StmtKind::Do(_)) && !holds_several(&stmt) {
            let is_reached = |var: oxyc_ir::VarId| unit.vars[var].is_indirect() || unit.vars[var].addressed;
            names::each(std::slice::from_ref(&stmt), &mut |var| is_addressed |= is_reached(var));
        }
        if !is_addressed {
            stmt.blocks_mut().for_each(|inner| nests(records, unit, inner, tests));
            block.push(stmt);
            continue;
        }
        let is_directed = stmt.has_directive();
        let mut run = vec![stmt];
        let is_exit = |next: &Stmt| {
            let mut found = false;
            visit::stmts(&run, &mut |inner| {
                found |= inner.targets().iter().any(|&to| next.kind == StmtKind::Label(to))
            });
            found
        };
        let label = rest.next_if(is_exit);
        let leaves = cfg::escape(&[&run[..], label.as_slice()].concat()).is_some();
        let is_switched = tests > 0 && storage_test(records, unit, &run).is_some();
        let must_stay = is_directed && leaves || is_switched && label.is_some();
        let after = if must_stay { stay_within(unit, &mut run) } else { Block::new() };
        block.extend(unswitched(records, unit, run, tests).into_iter().chain(after).chain(label));
    }
}

/// Has each jump out of a loop note where it leads, and go to the loop's end. Gives the code that goes on from there.
fn stay_within(unit: &mut Unit, run: &mut Block) -> Block {
    let (span, own) = (run[0].span, cfg::labels(run));
    let (chosen, end, mut exits) = (unit.new_temporary("exit", Type::LONG), unit.new_label(), Vec::new());
    visit::rewrite(run, &mut |stmt, block| match stmt.kind {
        StmtKind::Goto(label) if own.contains(&label) => block.push(stmt),
        StmtKind::Goto(_) | StmtKind::Return => {
            exits.push(stmt.clone());
            block.push(build::assign(stmt.span, Place::of(chosen), Expr::long(exits.len() as i64)));
            block.push(Stmt::new(stmt.span, StmtKind::Goto(end)));
        }
        _ => block.push(stmt),
    });
    run.insert(0, build::assign(span, Place::of(chosen), Expr::long(0)));
    run.push(Stmt::new(span, StmtKind::Label(end)));
    let take = |(exit, number)| {
        build::guarded(
            span,
            vec![Expr::binary(BinaryOp::Eq, unit.load(chosen), Expr::long(number))],
            vec![exit],
        )
    };
    exits.into_iter().zip(1..).flat_map(take).collect()
}

/// A test in some statements of whether a variable has storage, which they cannot change and which is safe to make first.
fn storage_test(records: &Records, unit: &Unit, block: &[Stmt]) -> Option<Expr> {
    let (mut may_move, mut found) = (false, Vec::new());
    visit::stmts(block, &mut |stmt| {
        may_move |= moves_address(records, unit, stmt)
            || matches!(&stmt.kind, StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)));
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| {
                if let ExprKind::Binary(BinaryOp::Ne, tested, zero) = &expr.kind
                    && zero.as_int() == Some(0)
                {
                    found.push((expr.clone(), &tested.kind));
                }
            });
        }
    });
    let is_steady = |tested: &ExprKind| match tested {
        &ExprKind::Field(var, Field::Present) => unit.vars[var].optional,
        ExprKind::Load(word) => {
            let dope = &unit.vars[word.var];
            let is_first = word.indices().map(Expr::as_int).eq([Some(0)]);
            !may_move
                && is_first
                && !dope.optional
                && !dope.is_indirect()
                && records.dope_at(dope, word).is_some()
        }
        _ => false,
    };
    found.into_iter().find(|each| is_steady(each.1)).map(|each| each.0)
}

fn unswitched(records: &Records, unit: &mut Unit, run: Block, tests: usize) -> Block {
    let Some(test) = storage_test(records, unit, &run).filter(|_| tests > 0) else { return run };
    let [then, otherwise] = [true, false].map(|outcome| {
        let mut copy = run.clone();
        relabel(unit, &mut copy);
        visit::stmts_mut(&mut copy, &mut |stmt| {
            for part in visit::parts_mut(stmt).into_iter().filter(|part| matches!(part, PartMut::Expr(_))) {
                visit::exprs_mut(part, &mut |expr| match &expr.kind {
                    _ if *expr == test => *expr = Expr::bool(outcome),
                    ExprKind::Select(..) => *expr = refolded(expr.clone()),
                    _ if expr.ty == Type::BOOL => *expr = refolded(expr.clone()),
                    _ => {}
                });
            }
        });
        visit::rewrite(&mut copy, &mut |stmt, block| match stmt.kind {
            StmtKind::If(condition, then, otherwise) if let Some(truth) = condition.as_const() => {
                block.extend(if truth == Const::Logical(true) { then } else { otherwise })
            }
            _ => block.push(stmt),
        });
        unswitched(records, unit, copy, tests - 1)
    });
    vec![Stmt::new(run[0].span, StmtKind::If(test, then, otherwise))]
}
