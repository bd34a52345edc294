//! The calls that say when a loop's terms are made.

use oxyc_ir::{Arg, Block, Call, Callee, RuntimeFn, Stmt, StmtKind, visit};

use crate::spmd::runtime as rt;

/// The number of the loop, if a statement calls this function for its sums.
fn loop_of(stmt: &Stmt, wanted: &'static RuntimeFn) -> Option<usize> {
    let StmtKind::Call(Call { callee, args, .. }) = &stmt.kind else { return None };
    let Some(Arg::Value(number)) = args.first().filter(|_| *callee == Callee::Runtime(wanted)) else {
        return None;
    };
    number.as_int().map(|number| number as usize)
}

pub fn is_mark(stmt: &Stmt, number: usize) -> bool {
    loop_of(stmt, &rt::SUMS_TIME) == Some(number)
}

pub fn remove_calls(block: &mut Block, function: &'static RuntimeFn, number: usize) {
    visit::rewrite(block, &mut |stmt, block| {
        block.extend((loop_of(&stmt, function) != Some(number)).then_some(stmt))
    });
}

/// Takes from the start of a `DO` loop's body the marks for some loops' sums. Gives code that makes them for its
/// first iteration, to stand before it.
pub fn lift_marks(stmt: &mut Stmt, is_wanted: impl Fn(usize) -> bool) -> Block {
    let StmtKind::Do(counted) = &mut stmt.kind else { return Block::new() };
    let leading = counted.body.iter().take_while(|stmt| loop_of(stmt, &rt::SUMS_TIME).is_some()).count();
    let is_lifted = |stmt: &mut Stmt| loop_of(stmt, &rt::SUMS_TIME).is_some_and(&is_wanted);
    let mut lifted = Block::from_iter(counted.body.extract_if(..leading, is_lifted));
    let (index, first) = (counted.var, &counted.start);
    visit::block_exprs_mut(&mut lifted, &mut |expr| {
        if expr.as_var() == Some(index) {
            *expr = first.clone();
        }
    });
    lifted
}
