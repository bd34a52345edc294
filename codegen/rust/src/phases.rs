//! Gives shared loops the form that they are read in: a symbol handler and an executor, each a named
//! block, whose runs of iterations come from `while let`.
//!
//! The result breaks two of the IR's rules. A phase is a [`StmtKind::ParBlock`], and the test of a
//! `While` may be a runtime call with effects.

use oxyc_ir::{
    Arg, Block, Call, Callee, Expr, ExprKind, Intent, Param, Place, RuntimeFn, Stmt, StmtKind, Type, Unit,
    VarId, visit,
};

use oxyc_ir::fold::zero;
use oxyc_passes::spmd::runtime::{EXECUTOR_NEXT, NEST_BEGIN, NEST_END, NEST_START, SCHEDULE_STALE};
use oxyc_passes::structure::label_of;

/// Every jump must go forward already.
pub fn arrange(unit: &mut Unit) {
    let mut body = std::mem::take(&mut unit.body);
    name_runs(unit, &body);
    arrange_block(unit, &mut body);
    unit.body = body;
}

/// The label of a phase.
pub fn name(phase: &[Stmt]) -> &'static str {
    if phase.first().is_some_and(|first| calls(first, &NEST_BEGIN)) { "symbol_handler" } else { "executor" }
}

/// The runtime call that the statement is, or that its loop tests.
pub fn runtime_call(stmt: &Stmt) -> Option<(&'static RuntimeFn, &[Arg])> {
    match &stmt.kind {
        StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. })
        | StmtKind::While(Expr { kind: ExprKind::Runtime(function, args), .. }, _) => Some((function, args)),
        _ => None,
    }
}

/// The variables in which a call leaves the first value, last value and step of a run of iterations.
pub fn run_variables(stmt: &Stmt) -> Option<[VarId; 3]> {
    let (function, args) = runtime_call(stmt).filter(|(function, _)| gives_run(function))?;
    let is_whole_call = function.result.is_none() || matches!(stmt.kind, StmtKind::While(..));
    let [first, last, step] = args.last_chunk().filter(|_| is_whole_call)?.each_ref().map(Arg::place);
    Some([first?.var, last?.var, step?.var])
}

fn gives_run(function: &RuntimeFn) -> bool {
    function.names.ends_with(&["first", "last", "step"])
        && function.params.ends_with(&[Param::Address(Intent::Out); 3])
}

fn calls(stmt: &Stmt, function: &RuntimeFn) -> bool {
    runtime_call(stmt).is_some_and(|(called, _)| called == function)
}

/// `first` becomes `j_first`, after the loop that it starts.
fn name_runs(unit: &mut Unit, body: &[Stmt]) {
    visit::stmts(body, &mut |stmt| {
        let StmtKind::Do(counted) = &stmt.kind else { return };
        for bound in [&counted.start, &counted.end, &counted.step] {
            let bound = if let ExprKind::Convert(inner) = &bound.kind { inner } else { bound };
            if let Some(var) = bound.as_var().filter(|&var| unit.vars[var].temporary)
                && matches!(unit.vars[var].name.as_str(), "first" | "last" | "step")
            {
                unit.vars[var].name = format!("{}_{}", unit.vars[counted.var].name, unit.vars[var].name);
            }
        }
    });
}

fn arrange_block(unit: &Unit, block: &mut Block) {
    let mut done = Block::new();
    for mut stmt in std::mem::take(block) {
        fold_question(unit, &mut done, &mut stmt);
        stmt.blocks_mut().for_each(|inner| arrange_block(unit, inner));
        done.extend(declarations(unit, &stmt));
        let ends_nest = calls(&stmt, &NEST_END);
        done.push(stmt);
        if ends_nest {
            enclose(&mut done);
        }
    }
    *block = done;
}

/// A loop whose test is asked for before it and again at its end asks in the test itself.
fn fold_question(unit: &Unit, before: &mut Block, stmt: &mut Stmt) {
    let StmtKind::While(test, body) = &mut stmt.kind else { return };
    let Some(Stmt { kind: asking @ StmtKind::Call(call), .. }) = before.last() else { return };
    if let Call { callee: Callee::Runtime(function), args, result: Some(more) } = call
        && gives_run(function)
        && unit.vars[*more].temporary
        && test.as_var() == Some(*more)
        && body.last().is_some_and(|last| last.kind == *asking)
    {
        *test = Expr { ty: Type::BOOL, kind: ExprKind::Runtime(function, args.clone()) };
        body.pop();
        before.pop();
    }
}

/// Sets the temporary that a call is about to overwrite, so that it can be declared there.
fn declarations(unit: &Unit, stmt: &Stmt) -> Option<Stmt> {
    let (function, args) = runtime_call(stmt)?;
    let ([Param::Address(Intent::Out)], [Arg::Ref(place)]) = (function.params, args) else { return None };
    let var = &unit.vars[place.var];
    let is_number = var.temporary && !var.is_array() && var.ty.is_value();
    is_number.then(|| Stmt::new(stmt.span, StmtKind::Assign(Place::of(place.var), zero(var.ty))))
}

/// Makes two phases of the nest that the block has just ended.
fn enclose(block: &mut Block) {
    let Some(begin) = block.iter().rposition(|stmt| calls(stmt, &NEST_BEGIN)) else { return };
    let nest = &block[begin..];
    let find = |function| nest.iter().position(|stmt| calls(stmt, function));
    let running = find(&EXECUTOR_NEXT).unwrap_or(nest.len() - 1);
    let inspecting =
        nest[..running].iter().rposition(|stmt| calls(stmt, &SCHEDULE_STALE)).map(|asked| asked + 1);
    let Some(last) = inspecting.or(find(&NEST_START)).filter(|&last| last < running) else { return };
    if nest.iter().all(|stmt| label_of(stmt).is_none()) {
        let (span, executor) = (nest[0].span, block.split_off(begin + last + 1));
        let handler = block.split_off(begin);
        block.extend([handler, executor].map(|phase| Stmt::new(span, StmtKind::ParBlock(phase))));
    }
}
