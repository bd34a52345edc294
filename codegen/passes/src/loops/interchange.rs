//! Interchange by strips: the outer loop is cut into strips, and a strip becomes the innermost loop.
//!
//! The nest need not be perfect. A private scalar that lives across an inner loop becomes an array
//! with an element for each iteration of the strip, so sums keep their order and still vectorise.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::build;
use oxyc_ir::source::Span;
use oxyc_ir::{Block, Expr, Stmt, StmtKind, VarId, visit};

use super::nest::Nest;
use super::scope::Scope;
use super::{scalars, terms};

/// Long enough for the prefetcher, and short enough for a few arrays to stay in the first-level cache.
const STRIP: i64 = 512;
/// Where each iteration of a strip needs a whole work array.
const SHORT_STRIP: i64 = 64;

pub fn strip(nest: &Nest) -> i64 {
    if nest.work_arrays.is_empty() { STRIP } else { SHORT_STRIP }
}

/// The outer loop must have the step 1. The loop over the strips comes first in the result.
pub fn apply(scope: &mut Scope, span: Span, nest: &Nest) -> Block {
    let outer = nest.levels[0].counted;
    let mut segments = Vec::new();
    find_segments(nest, &outer.body, &mut segments);
    let (mut seen, mut lasting) = (BTreeSet::new(), BTreeSet::new());
    for segment in segments {
        lasting.extend(exposed_by_name(segment));
        lasting.extend(scalars::mentioned(segment).into_iter().filter(|&var| !seen.insert(var)));
    }
    let is_private = |scope: &Scope, var| {
        nest.written.contains(&var) && scope.is_private(outer.var, var) && !scope.may_transform(var)
    };
    lasting.retain(|&var| is_private(scope, var));
    lasting.extend(&nest.work_arrays);
    let strip = strip(nest);
    let arrays = lasting.into_iter().map(|var| (var, scope.new_array(var, strip))).collect();

    // The last iteration leaves the work arrays as they must be left.
    let peeled = !nest.work_arrays.is_empty();
    let end = build::plus(&outer.end, -i64::from(peeled));

    let var = scope.loop_variable(outer.var);
    let first = scope.unit.load(var);
    let last = terms::min(&end, &build::plus(&first, strip - 1));
    let body = Strip { nest, span, first, last, arrays }.block(scope, &outer.body);
    let mut interchanged =
        vec![build::counted(span, var, [outer.start.clone(), end, Expr::int(outer.start.ty, strip)], body)];
    if peeled {
        let bounds = [terms::max(&outer.start, &outer.end), outer.end.clone(), outer.step.clone()];
        interchanged.extend(scope.duplicate(&[build::counted(span, outer.var, bounds, outer.body.clone())]));
    }
    interchanged
}

fn find_segments<'b>(nest: &Nest, block: &'b [Stmt], found: &mut Vec<&'b [Stmt]>) {
    for run in nest.runs(block) {
        if nest.joins(&run[0]) {
            run[0].blocks().for_each(|inner| find_segments(nest, inner, found));
        } else {
            found.push(run);
        }
    }
}

struct Strip<'n, 'a> {
    nest: &'n Nest<'a>,
    span: Span,
    first: Expr,
    last: Expr,
    arrays: HashMap<VarId, VarId>,
}

impl Strip<'_, '_> {
    fn block(&self, scope: &mut Scope, block: &[Stmt]) -> Block {
        let mut interchanged = Vec::new();
        for run in self.nest.runs(block) {
            if !self.nest.joins(&run[0]) {
                interchanged.push(self.segment(scope, run));
                continue;
            }
            let mut stmt = run[0].clone();
            stmt.blocks_mut().zip(run[0].blocks()).for_each(|(new, old)| *new = self.block(scope, old));
            if let StmtKind::Do(inner) = &stmt.kind {
                // Every scalar that is left is private to its strip loop, or else to no loop.
                let outer = self.nest.levels[0].counted.var;
                let private: Vec<_> = scalars::written(&inner.body)
                    .into_iter()
                    .filter(|&var| scope.is_private(outer, var))
                    .collect();
                scope.set_privates(inner.var, private);
            }
            interchanged.push(stmt);
        }
        interchanged
    }

    fn segment(&self, scope: &mut Scope, segment: &[Stmt]) -> Stmt {
        let outer = self.nest.levels[0].counted;
        let var = scope.loop_variable(outer.var);
        let lane = build::sub(scope.unit.load(var), &self.first);
        let mut body = segment.to_vec();
        terms::rename(&mut body, &HashMap::from([(outer.var, var)]));
        visit::block_places_mut(&mut body, &mut |place| {
            if let Some(&array) = self.arrays.get(&place.var) {
                place.var = array;
                place.set_subscripts([std::slice::from_ref(&lane), place.subscripts()].concat());
            }
        });
        build::counted(self.span, var, [self.first.clone(), self.last.clone(), outer.step.clone()], body)
    }
}
