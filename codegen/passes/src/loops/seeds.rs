//! Moves the step of a carried scalar, such as a seed, ahead of the inner loops that do not use it.
//!
//! An iteration then needs nothing from the inner loops of the one before, so several can be jammed.

use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::{Block, Do, Stmt, VarId};

use super::scalars;
use super::scope::Scope;

/// The loop with its statements in that order, if there is such a step. The order rests on names, so it holds
/// only if [`Scope::nest`] accepts the result: then no subscript strays into a scalar.
pub fn stepped_first(scope: &Scope, outer: &Do) -> Option<Do> {
    let first_loop = outer.body.iter().position(|stmt| scalars::has_loop(std::slice::from_ref(stmt)))?;
    let (before, rest) = outer.body.split_at(first_loop);
    let (mut moved, mut passed) = (Block::new(), Block::new());
    for stmt in rest {
        if may_pass(scope, stmt, &passed) { &mut moved } else { &mut passed }.push(stmt.clone());
    }
    let carried = exposed_by_name(before);
    let steps = scalars::written(&moved).iter().any(|var| carried.contains(var));
    steps.then(|| Do { body: [before, &moved, &passed].concat(), ..outer.clone() })
}

/// Whether a statement works on scalars alone, and may run before some others instead of after them.
fn may_pass(scope: &Scope, stmt: &Stmt, others: &[Stmt]) -> bool {
    let own = std::slice::from_ref(stmt);
    let (named, written) = (scalars::mentioned(own), scalars::written(own));
    if scalars::has_loop(own) || named.iter().any(|&var| scope.unit.vars[var].is_array()) {
        return false;
    }
    let (named_there, written_there) = (scalars::mentioned(others), scalars::written(others));
    let clashes = |&var: &VarId| {
        let rivals = if written.contains(&var) { &named_there } else { &written_there };
        scope.regions.any_overlaps(scope.unit, rivals, var)
    };
    !named.iter().any(clashes)
}
