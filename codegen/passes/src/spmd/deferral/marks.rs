//! The calls that say when a loop's terms are made.

use oxyc_analysis::operands::loads;
use oxyc_ir::{Arg, Block, Call, Callee, Do, RuntimeFn, Stmt, StmtKind, visit};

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

pub fn is_any_mark(stmt: &Stmt) -> bool {
    loop_of(stmt, &rt::SUMS_TIME).is_some()
}

/// If each iteration of a loop starts with a mark for some sums: the word of its stamp that goes with the loop's variable.
pub fn rising_word(counted: &Do, number: usize) -> Option<usize> {
    let mark = counted.body.iter().take_while(|stmt| is_any_mark(stmt)).find(|stmt| is_mark(stmt, number))?;
    let StmtKind::Call(Call { args, .. }) = &mark.kind else { return None };
    let Some(Arg::Words(words)) = args.last() else { return None };
    words.iter().position(|word| loads(word).iter().any(|place| place.var == counted.var))
}

/// Takes the marks from the start of a `DO` loop's body. Gives them as they are in its first iteration, to stand before it.
pub fn lift_marks(stmt: &mut Stmt) -> Block {
    let StmtKind::Do(counted) = &mut stmt.kind else { return Block::new() };
    let leading = counted.body.iter().take_while(|stmt| is_any_mark(stmt)).count();
    let mut lifted = Block::from_iter(counted.body.drain(..leading));
    visit::block_exprs_mut(&mut lifted, &mut |expr| {
        if expr.as_var() == Some(counted.var) {
            *expr = counted.start.clone();
        }
    });
    lifted
}
